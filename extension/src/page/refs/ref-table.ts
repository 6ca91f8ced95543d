import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, formatRef } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { RefNumbers } from "../../common/ref-numbers.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { changes } from "../dom/changes.ts";
import { Pass, perPass, queryAll } from "../dom/pass.ts";
import { isRendered } from "../dom/visibility.ts";
import { type Anchor, anchorsOf, anchorsUnchanged, updateCounters } from "./anchors.ts";
import { contextOf, labelOf, nameKey } from "./meaning.ts";
import { isConsequentialAction } from "./volatile.ts";

/** Ties a ref to one element, and to the role, names and anchors that identify it. */
interface Binding {
  number: number;
  element: WeakRef<Element>;
  role: string;
  /** The name that it was bound with, and those that the agent's own actions gave it. */
  names: string[];
  anchors: Anchor[];
  /** The document's change count when a snapshot last checked it. */
  seenAt?: number;
  /** The element was found to have changed its role, name or anchors. A stale ref never becomes valid again. */
  isStale: boolean;
}

/** For how long after an action a change of name is attributed to that action. */
const OWN_RENAME_MS = 2000;
const MAX_NAMES = 4;

/** Stale refs that are kept so that their error can say what they were. */
const MAX_STALE = 2000;

const changeCount = perPass((_: Document): number => changes.count);

class RefTable {
  #numbers = new RefNumbers();
  readonly #byNumber = new Map<number, Binding>();
  #byElement = new WeakMap<Element, Binding>();
  #renames = new AbortController();
  #pruneAt = MAX_STALE;
  #deferredAnchors: Map<Binding, () => Anchor[]> | undefined;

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
      anchors: [],
      isStale: false,
    };
    this.#setAnchors(binding, element, pass);
    this.#byNumber.set(binding.number, binding);
    this.#byElement.set(element, binding);
    if (this.#byNumber.size > this.#pruneAt) this.#prune();
    return formatRef(binding.number);
  }

  /** Like `bind`, but also recomputes the anchors, since the page may have gained, say, a row with the same text. */
  refresh(element: Element, pass: Pass): string {
    this.#numbers.noteUse();
    const known = this.#byElement.get(element);
    const now = changeCount(document, pass);
    // Without a DOM change, only a style sheet or a field's value can differ, and `peek` checks both before any action.
    if (known?.seenAt === now && !known.isStale && known.names.includes(nameKey(element, pass)))
      return formatRef(known.number);
    const ref = this.bind(element, pass);
    const binding = this.#byElement.get(element);
    if (binding) binding.seenAt = now;
    if (known && !known.isStale) this.#setAnchors(known, element, pass);
    return ref;
  }

  /**
   * Runs `compute` and calls `reply`, and only then works out the anchors of the elements that were bound, so that a
   * snapshot is sent sooner. All of it is one task, so the page cannot change in between.
   */
  replyFirst<Result>(compute: () => Result, reply: (result: Result) => void): void {
    const deferred = new Map<Binding, () => Anchor[]>();
    this.#deferredAnchors = deferred;
    try {
      reply(compute());
    } finally {
      this.#deferredAnchors = undefined;
      // If working out an anchor throws, the bindings that have no anchors yet must not count as valid.
      for (const binding of deferred.keys()) binding.isStale = true;
      for (const [binding, anchors] of deferred) Object.assign(binding, { anchors: anchors(), isStale: false });
    }
  }

  #setAnchors(binding: Binding, element: Element, pass: Pass): void {
    if (this.#deferredAnchors) this.#deferredAnchors.set(binding, () => anchorsOf(element, pass));
    else binding.anchors = anchorsOf(element, pass);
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
   * Returns a function that checks whether the element's role, name and anchors are still as they are now. `renamed`
   * allows its own name and URL to differ.
   */
  pin(element: Element, pass: Pass): (renamed: boolean) => boolean {
    this.bind(element, pass);
    const binding = this.#byElement.get(element);
    return (renamed) =>
      binding !== undefined &&
      (renamed
        ? anchorsUnchanged(
            binding.anchors.filter(({ kind }) => kind !== "address"),
            element,
            new Pass(),
          )
        : this.#isStillValid(binding, element, new Pass()));
  }

  /** Keeps the ref valid when the action that is starting renames its element, as when Play becomes Pause. */
  trackRenames(element: Element): void {
    this.#renames.abort();
    this.#renames = new AbortController();
    const binding = this.#byElement.get(element);
    if (!binding) return;
    const follow = (): void => {
      const pass = new Pass();
      if (element.isConnected) updateCounters(binding.anchors, element, pass);
      const name = element.isConnected ? nameKey(element, pass) : undefined;
      if (name === undefined || binding.names.includes(name) || this.#nameMovedFromOtherRef(name, binding, pass))
        return;
      if (namesAnotherRecord(binding.names[0] ?? "", name)) return;
      binding.names = [...binding.names.slice(0, 1), ...binding.names.slice(1).slice(2 - MAX_NAMES), name];
    };
    changes.subscribe(follow, AbortSignal.any([this.#renames.signal, AbortSignal.timeout(OWN_RENAME_MS)]));
  }

  clear(): void {
    this.#numbers = new RefNumbers();
    this.#byNumber.clear();
    this.#byElement = new WeakMap();
    this.#renames.abort();
  }

  #forget(number: number): void {
    const binding = this.#byNumber.get(number);
    if (binding) binding.isStale = true;
    this.#byNumber.delete(number);
  }

  #isStillValid(binding: Binding, element: Element, pass: Pass): boolean {
    binding.isStale ||=
      binding.role !== roleOf(element) ||
      !binding.names.includes(nameKey(element, pass)) ||
      !anchorsUnchanged(binding.anchors, element, pass);
    return !binding.isStale;
  }

  /** A name that another element has just lost is not a rename: the list has reused its elements for other records. */
  #nameMovedFromOtherRef(name: string, to: Binding, pass: Pass): boolean {
    return this.#byNumber.values().some((other) => {
      if (other === to || other.isStale || other.role !== to.role || other.names[0] !== name || other.names.length > 1)
        return false;
      const element = other.element.deref();
      return !element?.isConnected || nameKey(element, pass) !== name;
    });
  }

  #staleRefError({ number, element: weak, role, names: [name = ""], anchors }: Binding, pass: Pass): TabreinError {
    const was = describeElement({ ref: "", role, name: maskText(name), context: maskText(anchors[0]?.label ?? "") });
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
      `${formatRef(number)} was ${was}, and ${element?.isConnected ? `is now ${listed}` : "has left the page"}`,
      now.length > 0 && !element?.isConnected
        ? `nothing was done; the page now has ${listed}`
        : `nothing was done; take a snapshot, or \`find\` ${quote(maskText(name || role), 40)}`,
      { ref: formatRef(number), now },
    );
  }

  #prune(): void {
    const stale = [...this.#byNumber.values()].filter(
      ({ isStale, element }) => isStale || !element.deref()?.isConnected,
    );
    for (const { number } of stale.slice(0, -MAX_STALE / 2)) this.#forget(number);
    this.#pruneAt = this.#byNumber.size * 1.5 + MAX_STALE;
  }
}

/** "Delete Bob" that has become "Delete Carol" is not a rename: it is the same action for the next record. */
function namesAnotherRecord(before: string, after: string): boolean {
  const [verb, ...record] = before.split(" ");
  return (
    record.length > 0 && isConsequentialAction(before) && after.startsWith(`${verb} `) && !after.startsWith(before)
  );
}

export const refs = new RefTable();
