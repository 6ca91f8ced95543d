import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, formatRef } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { changes } from "../dom/changes.ts";
import { Pass, perPass, queryAll } from "../dom/pass.ts";
import { isRendered } from "../dom/visibility.ts";
import { type Anchor, anchorsHold, anchorsOf, followCounts } from "./anchors.ts";
import { contextOf, labelOf, nameKey } from "./meaning.ts";
import { isDecisive } from "./volatile.ts";

/** One node with one meaning. */
interface Binding {
  number: number;
  element: WeakRef<Element>;
  role: string;
  /** The name that it was bound with, and those that the agent's own actions gave it. */
  names: string[];
  anchors: Anchor[];
  /** The document's count of changes when a snapshot last looked at it. */
  seenAt?: number;
  /** Its node has been seen to mean something else. That is for good. */
  spent: boolean;
}

/** For how long after an action a new name is that action's doing. */
const OWN_RENAME_MS = 2000;
const MAX_NAMES = 4;

/** Stale refs that are kept so that their error can say what they were. */
const MAX_STALE = 2000;

const changeCount = perPass((_: Document): number => changes.count);

class RefTable {
  /** The session's counter, lent for the length of a call. */
  next = 1;
  readonly #byNumber = new Map<number, Binding>();
  #byElement = new WeakMap<Element, Binding>();
  #renames = new AbortController();
  #pruneAt = MAX_STALE;
  #later: Map<Binding, () => Anchor[]> | undefined;

  /** The element's ref: the one that it has, or a new one if it means something else now. */
  bind(element: Element, pass: Pass): string {
    const known = this.#byElement.get(element);
    if (known && this.#holds(known, element, pass)) return formatRef(known.number);
    const binding: Binding = {
      number: this.next++,
      element: new WeakRef(element),
      role: roleOf(element),
      names: [nameKey(element, pass)],
      anchors: [],
      spent: false,
    };
    this.#anchor(binding, element, pass);
    this.#byNumber.set(binding.number, binding);
    this.#byElement.set(element, binding);
    if (this.#byNumber.size > this.#pruneAt) this.#prune();
    return formatRef(binding.number);
  }

  /** As `bind`, and takes in what has come to stand around the element, such as a twin of its row. */
  refresh(element: Element, pass: Pass): string {
    const known = this.#byElement.get(element);
    const now = changeCount(document, pass);
    // Only a style sheet or a field's value can differ then, and `peek` looks at both before any action.
    if (known?.seenAt === now && !known.spent && known.names.includes(nameKey(element, pass)))
      return formatRef(known.number);
    const ref = this.bind(element, pass);
    const binding = this.#byElement.get(element);
    if (binding) binding.seenAt = now;
    if (known && !known.spent) this.#anchor(known, element, pass);
    return ref;
  }

  /**
   * Takes note of what stands around the elements that `look` binds only after `reply`, so that a snapshot is on its
   * way meanwhile. All of it is one task, so the page cannot change in between.
   */
  replyFirst<Seen>(look: () => Seen, reply: (seen: Seen) => void): void {
    const later = new Map<Binding, () => Anchor[]>();
    this.#later = later;
    try {
      reply(look());
    } finally {
      this.#later = undefined;
      // Should one of them fail, none that is left may pass for a ref that holds.
      for (const binding of later.keys()) binding.spent = true;
      for (const [binding, anchors] of later) Object.assign(binding, { anchors: anchors(), spent: false });
    }
  }

  #anchor(binding: Binding, element: Element, pass: Pass): void {
    if (this.#later) this.#later.set(binding, () => anchorsOf(element, pass));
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

  /** The element of a ref that still means what it did. */
  peek(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    const element = binding?.element.deref();
    return binding && element?.isConnected && this.#holds(binding, element, pass) ? element : undefined;
  }

  /** As `peek`, but a stale ref is an error. A ref is never looked up again by its name. */
  resolve(number: number, pass: Pass): Element | undefined {
    const binding = this.#byNumber.get(number);
    const element = this.peek(number, pass);
    if (binding && !element) throw this.#stale(binding, pass);
    return element;
  }

  /** A test of whether the element still is what it is now. `renamed` lets its own name and address differ. */
  pin(element: Element, pass: Pass): (renamed: boolean) => boolean {
    this.bind(element, pass);
    const binding = this.#byElement.get(element);
    return (renamed) =>
      binding !== undefined &&
      (renamed
        ? anchorsHold(
            binding.anchors.filter(({ kind }) => kind !== "address"),
            element,
            new Pass(),
          )
        : this.#holds(binding, element, new Pass()));
  }

  /** Lets the ref follow the name that an action is about to give its element, as when Play becomes Pause. */
  followRenames(element: Element): void {
    this.#renames.abort();
    this.#renames = new AbortController();
    const binding = this.#byElement.get(element);
    if (!binding) return;
    const follow = (): void => {
      const pass = new Pass();
      if (element.isConnected) followCounts(binding.anchors, element, pass);
      const name = element.isConnected ? nameKey(element, pass) : undefined;
      if (name === undefined || binding.names.includes(name) || this.#movedHere(name, binding, pass)) return;
      if (namesAnotherRecord(binding.names[0] ?? "", name)) return;
      binding.names = [...binding.names.slice(0, 1), ...binding.names.slice(1).slice(2 - MAX_NAMES), name];
    };
    changes.subscribe(follow, AbortSignal.any([this.#renames.signal, AbortSignal.timeout(OWN_RENAME_MS)]));
  }

  forgetFrom(number: number): void {
    for (const binding of this.#byNumber.values()) {
      if (binding.number < number) continue;
      binding.spent = true;
      this.#byNumber.delete(binding.number);
    }
  }

  clear(): void {
    this.#byNumber.clear();
    this.#byElement = new WeakMap();
    this.#renames.abort();
  }

  #holds(binding: Binding, element: Element, pass: Pass): boolean {
    binding.spent ||=
      binding.role !== roleOf(element) ||
      !binding.names.includes(nameKey(element, pass)) ||
      !anchorsHold(binding.anchors, element, pass);
    return !binding.spent;
  }

  /** A name that another element has just lost is no rename: the list has moved its records up. */
  #movedHere(name: string, to: Binding, pass: Pass): boolean {
    return this.#byNumber.values().some((other) => {
      if (other === to || other.spent || other.role !== to.role || other.names[0] !== name || other.names.length > 1)
        return false;
      const element = other.element.deref();
      return !element?.isConnected || nameKey(element, pass) !== name;
    });
  }

  #stale({ number, element: weak, role, names: [name = ""], anchors }: Binding, pass: Pass): TabreinError {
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
    const stale = [...this.#byNumber.values()].filter(({ spent, element }) => spent || !element.deref()?.isConnected);
    for (const binding of stale.slice(0, -MAX_STALE / 2)) {
      binding.spent = true;
      this.#byNumber.delete(binding.number);
    }
    this.#pruneAt = this.#byNumber.size * 1.5 + MAX_STALE;
  }
}

/** "Delete Bob" that has become "Delete Carol" is the same question about the next record. */
function namesAnotherRecord(before: string, after: string): boolean {
  const [verb, ...record] = before.split(" ");
  return record.length > 0 && isDecisive(before) && after.startsWith(`${verb} `) && !after.startsWith(before);
}

export const refs = new RefTable();
