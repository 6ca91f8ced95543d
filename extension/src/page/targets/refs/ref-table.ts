import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, formatRef } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { RefNumbers } from "../../../common/ref-numbers.ts";
import { CONTROL_SELECTOR, roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { isDisabled } from "../../aria/states.ts";
import { changes } from "../../dom/changes.ts";
import { Pass, perPass, queryAll } from "../../dom/pass.ts";
import { isRendered } from "../../dom/visibility.ts";
import { contextOf, labelOf } from "../../structure/context.ts";
import { addName, type Binding, isStillValid, isUntouched, keepsName } from "./binding.ts";
import { followAction } from "./own-action.ts";
import { surroundingsOf } from "./record.ts";
import { nameKey } from "./renames.ts";
import { enabledSuccessorOf } from "./successor.ts";
import { changeOf, type Memory, memoryOf } from "./verdict.ts";

/** Stale refs that are kept so that their error can say what they were. */
const MAX_STALE = 2000;

const changeCount = perPass((_: Document): number => changes.count);

class RefTable {
  #numbers = new RefNumbers();
  readonly #byNumber = new Map<number, Binding>();
  #byElement = new WeakMap<Element, Binding>();
  #action = new AbortController();
  #pruneAt = MAX_STALE;
  #deferred: Map<Binding, () => Memory> | undefined;

  /** As `RefNumbers.beginCall`. */
  beginCall(sessionNext: number): () => number | undefined {
    return this.#numbers.beginCall(sessionNext, (number) => this.#forget(number));
  }

  confirm(next: number): void {
    this.#numbers.confirm(next);
  }

  /** The element's ref: its existing one, or a new one if that has gone stale. */
  bind(element: Element, pass: Pass): string {
    this.#numbers.noteUse();
    const known = this.#byElement.get(element);
    if (known && isStillValid(known, element, pass)) return formatRef(known.number);
    const binding: Binding = {
      number: this.#numbers.take(),
      element: new WeakRef(element),
      role: roleOf(element),
      names: [nameKey(element, pass)],
      wasDisabled: roleOf(element) === "button" && isDisabled(element),
    };
    this.#remember(binding, element, pass);
    this.#byNumber.set(binding.number, binding);
    this.#byElement.set(element, binding);
    if (this.#byNumber.size > this.#pruneAt) this.#prune();
    return formatRef(binding.number);
  }

  /** Like `bind`, for a snapshot. The agent then knows the surroundings as they are now. */
  refresh(element: Element, pass: Pass): string {
    this.#numbers.noteUse();
    const known = this.#byElement.get(element);
    const now = changeCount(document, pass);
    const isAsSeen =
      known?.seenAt !== undefined &&
      known.stale === undefined &&
      isUntouched(known, element, known.seenAt, pass) &&
      known.names.includes(nameKey(element, pass));
    if (isAsSeen) {
      known.seenAt = now;
      return formatRef(known.number);
    }
    const ref = this.bind(element, pass);
    const binding = this.#byElement.get(element);
    if (binding) binding.seenAt = now;
    if (known && known === binding) {
      this.#remember(known, element, pass);
      addName(known, nameKey(element, pass));
    }
    return ref;
  }

  /**
   * Runs `compute` and calls `reply`, and only then notes the surroundings of the elements that were bound, so that a
   * snapshot is sent sooner. All of it is one task, so the page cannot change in between.
   */
  replyFirst<Result>(compute: () => Result, reply: (result: Result) => void): void {
    const deferred = new Map<Binding, () => Memory>();
    this.#deferred = deferred;
    try {
      reply(compute());
    } finally {
      this.#deferred = undefined;
      // If this throws, the bindings that have no memory yet must not count as valid.
      for (const binding of deferred.keys()) binding.stale = "";
      for (const [binding, memory] of deferred) Object.assign(binding, { memory: memory(), stale: undefined });
    }
  }

  #remember(binding: Binding, element: Element, pass: Pass): void {
    const memory = (): Memory => memoryOf(surroundingsOf(element, binding.memory, pass), pass);
    if (this.#deferred) this.#deferred.set(binding, memory);
    else binding.memory = memory();
  }

  summarize(element: Element, pass: Pass): ElementSummary {
    return {
      ref: this.bind(element, pass),
      role: roleOf(element),
      name: clip(maskText(labelOf(element, pass)), 200),
      context: clip(contextOf(element, pass), 200),
    };
  }

  knows(number: number): boolean {
    return this.#byNumber.has(number);
  }

  /** The element of a ref, or `undefined` if the ref is unknown or stale. */
  peek(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    const element = binding?.element.deref();
    return binding && element?.isConnected && isStillValid(binding, element, pass) ? element : undefined;
  }

  /** As `peek`, but a stale ref is an error. Only a button that has been enabled is looked up again by its name. */
  resolve(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    const element = this.peek(number, pass) ?? (binding && enabledSuccessorOf(binding, pass));
    if (binding && !element) throw this.#staleRefError(binding, pass);
    return element;
  }

  /**
   * Returns a function that checks whether the element's role, name and record are still as they are now. `renamed`
   * allows its own name and address to differ.
   */
  pin(element: Element, pass: Pass): (renamed: boolean) => boolean {
    this.bind(element, pass);
    const binding = this.#byElement.get(element);
    const pinned = binding?.memory;
    return (renamed) => {
      // After the press, what the press itself did has been noted.
      const memory = renamed ? binding?.memory : pinned;
      if (!binding || !memory) return false;
      const now = new Pass();
      const around = surroundingsOf(element, memory, now);
      if (renamed) return !changeOf(memory, { ...around, target: memory.target }, now);
      return !changeOf(memory, around, now) && keepsName(binding, element, now);
    };
  }

  /** Keeps refs valid through what the action that is starting does to its element, and to the controls beside it. */
  followAction(element: Element, setsValue: boolean = false): void {
    this.#action.abort();
    this.#action = new AbortController();
    followAction(element, setsValue, { byElement: this.#byElement, byNumber: this.#byNumber }, this.#action.signal);
  }

  clear(): void {
    this.#numbers = new RefNumbers();
    this.#byNumber.clear();
    this.#byElement = new WeakMap();
    this.#action.abort();
  }

  #forget(number: number): void {
    const binding = this.#byNumber.get(number);
    if (binding) binding.stale = "";
    this.#byNumber.delete(number);
  }

  #staleRefError(
    { number, element: weak, role, names: [name = ""], memory, stale }: Binding,
    pass: Pass,
  ): TabreinError {
    const was = describeElement({ ref: "", role, name: maskText(name), context: maskText(memory?.label ?? "") });
    const element = weak.deref();
    const lookalikes = (): Element[] =>
      queryAll(CONTROL_SELECTOR, pass).filter(
        (other) => roleOf(other) === role && nameKey(other, pass) === name && isRendered(other, pass),
      );
    const now = (element?.isConnected ? [element] : lookalikes().slice(0, 5)).map((other) =>
      this.summarize(other, pass),
    );
    const listed = now.map(describeElement).join(", ");
    return new TabreinError(
      "stale_ref",
      `${formatRef(number)} was ${was}, and ${element?.isConnected ? `is now ${listed}${stale ? `: ${stale}` : ""}` : "has left the page"}`,
      now.length > 0 && !element?.isConnected
        ? `nothing was done; the page now has ${listed}`
        : `nothing was done; ${now[0] ? `use ${now[0].ref} if you still mean it, or ` : ""}take a snapshot, or \`find\` ${quote(maskText(name || role), 40)}`,
      { ref: formatRef(number), now },
    );
  }

  #prune(): void {
    const stale = [...this.#byNumber.values()].filter(
      ({ stale, element }) => stale !== undefined || !element.deref()?.isConnected,
    );
    for (const { number } of stale.slice(0, -MAX_STALE / 2)) this.#forget(number);
    this.#pruneAt = this.#byNumber.size * 1.5 + MAX_STALE;
  }
}

export const refs = new RefTable();
