import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, formatRef } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { RefNumbers } from "../../../common/ref-numbers.ts";
import { CONTROL_SELECTOR, roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { changes } from "../../dom/changes.ts";
import { Pass, perPass, queryAll } from "../../dom/pass.ts";
import { closest, contains } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { contextOf } from "../../structure/context.ts";
import { titleOf } from "../../structure/labels.ts";
import { isDialogBox, isLayer } from "../../structure/layers.ts";
import { leadOf } from "../../structure/pieces.ts";
import { addName, type Binding, changeIn, isUntouched, keepsName } from "./binding.ts";
import { heirOf, isOfDropdown, kindOf, type RecentInput } from "./heir.ts";
import { likenessOf } from "./likeness.ts";
import { followAction } from "./own-action.ts";
import { surroundingsOf } from "./record.ts";
import { nameKey } from "./renames.ts";
import { changeOf, memoryOf } from "./verdict.ts";

/** Stale refs that are kept so that their error can say what they were. */
const MAX_STALE = 2000;

const changeCount = perPass((_: Document): number => changes.count);

/** How many refs of one kind and record are tried for a new element. */
const MAX_ALIKE = 8;

/** The refs whose heir has been looked for. */
const searchedIn = perPass((_: Document): Set<Binding> => new Set());

function recordKey({ target, key }: { target: string; key: string }, lead: { text: string } | undefined): string {
  return `${target} ${key || (lead?.text ?? "")}`;
}

class RefTable {
  #numbers = new RefNumbers();
  readonly #byNumber = new Map<number, Binding>();
  #byElement = new WeakMap<Element, Binding>();
  #action = new AbortController();
  #pruneAt = MAX_STALE;
  #deferred: Map<Binding, () => void> | undefined;
  /** By their kind, and then by their record. An element that is new may show one of them. */
  readonly #byKind = new Map<string, Map<string, Binding[]>>();
  #recent: RecentInput = { actedOn: undefined, opener: 0 };

  /** As `RefNumbers.beginCall`. */
  beginCall(sessionNext: number): () => number | undefined {
    return this.#numbers.beginCall(sessionNext, (number) => this.#forget(number));
  }

  confirm(next: number): void {
    this.#numbers.confirm(next);
  }

  /** The ref of the control that the element shows: the one that it had, in this element or another, or a new one. */
  bind(element: Element, pass: Pass): string {
    this.#numbers.noteUse();
    const known = this.#byElement.get(element);
    if (known && this.#elementOf(known, pass) === element) return formatRef(known.number);
    const [role, name] = [roleOf(element), nameKey(element, pass)];
    const binding = this.#inherited(element, kindOf(role, name), pass) ?? this.#add(element, role, name, pass);
    this.#byElement.set(element, binding);
    return formatRef(binding.number);
  }

  #add(element: Element, role: string, name: string, pass: Pass): Binding {
    const binding: Binding = { number: this.#numbers.take(), element: new WeakRef(element), role, names: [name] };
    this.#remember(binding, element, pass);
    this.#byNumber.set(binding.number, binding);
    if (this.#byNumber.size > this.#pruneAt) this.#prune();
    return binding;
  }

  #inherited(element: Element, kind: string, pass: Pass): Binding | undefined {
    const byRecord = this.#byKind.get(kind);
    if (!byRecord) return undefined;
    const around = surroundingsOf(element, undefined, pass);
    return byRecord
      .get(recordKey(around, leadOf(around.pieces)))
      ?.findLast((binding) => this.#elementOf(binding, pass) === element);
  }

  /** The element that shows the ref's control now. Once its own has shown another, and none shows it, the ref is stale for good. */
  #elementOf(binding: Binding, pass: Pass): Element | undefined {
    if (binding.stale !== undefined) return undefined;
    const element = binding.element.deref();
    const change = element?.isConnected ? changeIn(binding, element, pass) : "";
    if (change === undefined) return element;
    const searched = searchedIn(document, pass);
    const found = searched.has(binding) ? undefined : heirOf(binding, this.#recent, pass);
    const heir = found === "doubt" ? undefined : found;
    searched.add(binding);
    const owner = heir && this.#byElement.get(heir);
    const isTaken = heir && owner && owner !== binding && owner.stale === undefined && owner.element.deref() === heir;
    if (!heir || (isTaken && changeIn(owner, heir, pass) === undefined)) {
      if (element?.isConnected || found) binding.stale = change;
      return undefined;
    }
    Object.assign(binding, { element: new WeakRef(heir), memory: undefined, seenAt: undefined });
    this.#byElement.set(heir, binding);
    this.#remember(binding, heir, pass);
    addName(binding, nameKey(heir, pass));
    return heir;
  }

  /** Like `bind`, for a snapshot. The agent then knows the surroundings as they are now. */
  refresh(element: Element, pass: Pass): string {
    this.#numbers.noteUse();
    const known = this.#byElement.get(element);
    const now = changeCount(document, pass);
    const isAsSeen =
      known?.seenAt !== undefined &&
      known.stale === undefined &&
      known.element.deref() === element &&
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
    const deferred = new Map<Binding, () => void>();
    this.#deferred = deferred;
    try {
      reply(compute());
    } finally {
      this.#deferred = undefined;
      // If this throws, the bindings that have no memory yet must not count as valid.
      for (const binding of deferred.keys()) binding.stale = "";
      for (const [binding, note] of deferred) {
        note();
        binding.stale = undefined;
      }
    }
  }

  #remember(binding: Binding, element: Element, pass: Pass): void {
    const note = (): void => {
      const around = surroundingsOf(element, binding.memory, pass);
      binding.memory = memoryOf(around, pass);
      binding.likeness = likenessOf(element, around, this.#recent.opener, pass);
      this.#index(binding);
    };
    if (this.#deferred) this.#deferred.set(binding, note);
    else note();
  }

  #index(binding: Binding): void {
    const { role, names, memory } = binding;
    if (!memory) return;
    const [kind, record] = [
      kindOf(role, names.at(-1) ?? ""),
      recordKey(
        memory,
        memory.pieces.find(({ isLead }) => isLead),
      ),
    ];
    const byRecord = this.#byKind.get(kind) ?? new Map<string, Binding[]>();
    const others = byRecord.get(record)?.filter((other) => other !== binding && other.stale === undefined) ?? [];
    this.#byKind.set(kind, byRecord.set(record, [...others.slice(1 - MAX_ALIKE), binding]));
  }

  summarize(element: Element, pass: Pass): ElementSummary {
    return {
      ref: this.bind(element, pass),
      role: roleOf(element),
      name: clip(maskText(titleOf(element, pass)), 200),
      context: clip(contextOf(element, pass), 200),
    };
  }

  knows(number: number): boolean {
    return this.#byNumber.has(number);
  }

  /** The element of a ref, or `undefined` if the ref is unknown or stale. */
  peek(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    return binding && this.#elementOf(binding, pass);
  }

  /** The element that has inherited the ref of one that has left the page. */
  successorOf(element: Element, pass: Pass): Element | undefined {
    const binding = element.isConnected ? undefined : this.#byElement.get(element);
    return binding && this.#elementOf(binding, pass);
  }

  /** As `peek`, but a stale ref is an error. */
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
      return !changeOf(memory, around, now) && keepsName(binding, element, now);
    };
  }

  /** Keeps refs valid through what the action that is starting does to its element, and to the controls beside it. */
  followAction(element: Element, setsValue: boolean = false): void {
    this.#action.abort();
    this.#action = new AbortController();
    const [recent, actedOn] = [this.#recent, this.#byElement.get(element)];
    const opener = actedOn?.likeness?.opener === undefined ? (actedOn?.number ?? 0) : recent.opener;
    if (actedOn !== recent.actedOn) this.#recent = { actedOn, actedOnBefore: recent.actedOn, opener };
    const bindings = { byElement: this.#byElement, byNumber: this.#byNumber };
    followAction(element, setsValue, bindings, this.#action.signal);
    // A click in the list that a dropdown has opened gives that its value.
    const dropdown = isOfDropdown(recent.actedOn) ? recent.actedOn?.element.deref() : undefined;
    const pass = new Pass();
    const list = dropdown && closest(element, (outer) => isLayer(outer, pass));
    if (list && !contains(list, dropdown) && !isDialogBox(list, pass))
      followAction(dropdown, true, bindings, this.#action.signal);
  }

  clear(): void {
    this.#numbers = new RefNumbers();
    this.#byNumber.clear();
    this.#byKind.clear();
    this.#recent = { actedOn: undefined, opener: 0 };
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
        : `nothing was done; ${now[0] ? `use ${now[0].ref} if you still mean it, or ` : ""}take a snapshot, or \`find\` ${quote(maskText(name || memory?.label || role), 40)}`,
      { ref: formatRef(number), now },
    );
  }

  #prune(): void {
    const stale = [...this.#byNumber.values()].filter(
      ({ stale, element }) => stale !== undefined || !element.deref()?.isConnected,
    );
    for (const { number } of stale.slice(0, -MAX_STALE / 2)) this.#forget(number);
    this.#byKind.clear();
    for (const binding of this.#byNumber.values()) this.#index(binding);
    this.#pruneAt = this.#byNumber.size * 1.5 + MAX_STALE;
  }
}

export const refs = new RefTable();
