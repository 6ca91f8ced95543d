import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, formatRef } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { RefNumbers } from "../../common/ref-numbers.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { checkedState, stateWords } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { Pass, perPass, queryAll } from "../dom/pass.ts";
import { isRendered } from "../dom/visibility.ts";
import { contextOf, labelOf } from "./meaning.ts";
import { legibleOf } from "./pieces.ts";
import { surroundingsOf } from "./record.ts";
import { hasSameName, isRename, nameKey } from "./renames.ts";
import { type Change, changeOf, type Memory, memoryOf, type OwnAction } from "./verdict.ts";

/** Ties a ref to one element, and to the role, names and surroundings that identify it. */
interface Binding {
  number: number;
  element: WeakRef<Element>;
  role: string;
  /** The name that it was bound with, and those that the agent's own actions gave it. */
  names: string[];
  /** Missing only until a snapshot's reply has been sent. */
  memory?: Memory;
  /** The document's change count when a snapshot last checked it. */
  seenAt?: number;
  /** What was found to have changed, in words that may be empty. A stale ref never becomes valid again. */
  stale?: string;
}

/** For how long after an action, or after its last key, a change is put down to that action. */
const OWN_CHANGE_MS = 2000;
const MAX_NAMES = 4;

/** How many controls around the one that is used are told of the action. */
const MAX_NEIGHBOURS = 20;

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
    if (known && this.#isStillValid(known, element, pass)) return formatRef(known.number);
    const binding: Binding = {
      number: this.#numbers.take(),
      element: new WeakRef(element),
      role: roleOf(element),
      names: [nameKey(element, pass)],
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
    // Without a DOM change, only a style sheet or a field's value can differ, and `peek` checks both before any action.
    if (known?.seenAt === now && known.stale === undefined && known.names.includes(nameKey(element, pass)))
      return formatRef(known.number);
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
    return binding && element?.isConnected && this.#isStillValid(binding, element, pass) ? element : undefined;
  }

  /** As `peek`, but a stale ref is an error. A ref is never looked up again by its name. */
  resolve(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    const element = this.peek(number, pass);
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
      return !changeOf(memory, around, now) && this.#keepsName(binding, element, now);
    };
  }

  /** Keeps refs valid through what the action that is starting does to its element, and to the controls beside it. */
  followAction(element: Element): void {
    this.#action.abort();
    this.#action = new AbortController();
    const { signal } = this.#action;
    const states = stateWords(element).join();
    let [until, isTyping] = [performance.now() + OWN_CHANGE_MS, false];
    const noteTyping = ({ target }: Event): void => {
      if (performance.now() > until || !(target instanceof Element) || checkedState(target) !== undefined) return;
      [until, isTyping] = [performance.now() + OWN_CHANGE_MS, true];
      follow();
    };
    const follow = (): void => {
      if (performance.now() > until || !element.isConnected) return;
      const pass = new Pass();
      for (const control of new Set([element, ...this.#neighboursOf(element)]))
        this.#adopt(control, { element, isOnIt: control === element, isTyping }, pass);
      this.#adoptName(element, isTyping || states !== stateWords(element).join(), pass);
    };
    addEventListener("input", noteTyping, { capture: true, signal });
    changes.subscribe(follow, signal);
  }

  #neighboursOf(element: Element): Element[] {
    const box = this.#byElement.get(element)?.memory?.row?.deref() ?? element.parentElement?.parentElement;
    const controls = box?.querySelectorAll(CONTROL_SELECTOR) ?? [];
    return controls.length > MAX_NEIGHBOURS ? [] : [...controls];
  }

  #adopt(control: Element, own: OwnAction, pass: Pass): void {
    const binding = this.#byElement.get(control);
    if (!binding?.memory || binding.stale !== undefined) return;
    const around = surroundingsOf(control, binding.memory, pass);
    if (!changeOf(binding.memory, around, pass, own)) binding.memory = memoryOf(around, pass);
  }

  #adoptName(element: Element, hasNewState: boolean, pass: Pass): void {
    const binding = this.#byElement.get(element);
    const name = nameKey(element, pass);
    if (!binding || binding.names.includes(name) || this.#nameMovedFromOtherRef(name, binding, pass)) return;
    if (hasNewState || isRename(binding.names[0] ?? "", name)) addName(binding, name);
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

  #keepsName({ memory, role, names }: Binding, element: Element, pass: Pass): boolean {
    const seconds = (Date.now() - (memory?.at ?? 0)) / 1000;
    const isSame = names.includes(nameKey(element, pass)) || hasSameName(names.at(-1) ?? "", element, seconds, pass);
    return role === roleOf(element) && isSame;
  }

  #isStillValid(binding: Binding, element: Element, pass: Pass): boolean {
    const { memory } = binding;
    if (binding.stale === undefined && memory) {
      const change = changeOf(memory, surroundingsOf(element, memory, pass), pass);
      if (change || !this.#keepsName(binding, element, pass))
        binding.stale = change ? describeChange(change, pass) : "";
    }
    return binding.stale === undefined;
  }

  /** A name that another element has just lost is not a rename: the list has reused its elements for other records. */
  #nameMovedFromOtherRef(name: string, to: Binding, pass: Pass): boolean {
    return this.#byNumber.values().some((other) => {
      if (
        other === to ||
        other.stale !== undefined ||
        other.role !== to.role ||
        other.names[0] !== name ||
        other.names.length > 1
      )
        return false;
      const element = other.element.deref();
      return !element?.isConnected || nameKey(element, pass) !== name;
    });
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

function addName(binding: Binding, name: string): void {
  const { names } = binding;
  if (!names.includes(name)) binding.names = [...names.slice(0, 1), ...names.slice(1).slice(2 - MAX_NAMES), name];
}

function describeChange({ was, now }: Change, pass: Pass): string {
  const shown = (text: string): string => quote(maskText(text), 80);
  if (!now) return was === undefined ? "its key or address has changed" : "a text of its row is gone";
  if (legibleOf([now], pass).length === 0) return "a hidden text beside it has changed";
  return was === undefined ? `${shown(now.text)} has appeared` : `${shown(was)} has become ${shown(now.text)}`;
}

export const refs = new RefTable();
