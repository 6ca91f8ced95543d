import { TIMES } from "#protocol/times.ts";
import { ownElements, parentOf, recheckShadowRoots, watchShadowRoots } from "./tree.ts";

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

const MAX_RECENT = 200;

/** Counts the document's changes, so that waits need not poll and replies can say whether anything happened. */
class Changes {
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  readonly #listeners = new Set<() => void>();
  readonly #restyledAt = new WeakMap<Node, number>();
  #watched = new WeakSet<ShadowRoot>();
  #count = 0;
  /** The nodes of the latest changes, each with the count that it brought. */
  #recent: [count: number, target: WeakRef<Node>][] = [];
  #forgottenUpTo = 0;
  #startedAt = 0;

  start(signal: AbortSignal): void {
    this.#startedAt = performance.now();
    this.#observer.observe(document, EVERYTHING);
    watchShadowRoots((root) => {
      if (this.#watched.has(root)) return;
      this.#watched.add(root);
      this.#observer.observe(root, EVERYTHING);
    });
    // Field values and the open state of popovers cause no DOM mutation, so their events are counted instead.
    for (const type of ["input", "change", "toggle"])
      addEventListener(type, (event) => this.#countChange(event.composedPath().slice(0, 1) as Node[]), {
        capture: true,
        signal,
      });
    signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      this.#watched = new WeakSet();
      watchShadowRoots(() => {});
      recheckShadowRoots();
    });
  }

  get count(): number {
    this.#onMutations(this.#observer.takeRecords());
    return this.#count;
  }

  /** The elements in which something has changed since `count`. `undefined` if that is too much to know. */
  touchedSince(count: number): Set<Node> | undefined {
    if (count < this.#forgottenUpTo) return undefined;
    const touched = new Set<Node>();
    for (const [at, weak] of this.#recent) {
      let node: Node | null | undefined = at > count ? weak.deref() : null;
      for (; node && !touched.has(node); node = node instanceof ShadowRoot ? node.host : parentOf(node))
        touched.add(node);
    }
    return touched;
  }

  /** Whether a script has recently written the element's inline style, which is how scripts animate elements. */
  wasRestyled(element: Element, withinMs: number): boolean {
    return performance.now() - (this.#restyledAt.get(element) ?? this.#startedAt) < withinMs;
  }

  subscribe(listener: () => void, signal: AbortSignal): void {
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** Resolves on the next change, or after `ms`. */
  next(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.#listeners.delete(done);
        resolve();
      };
      const timer = setTimeout(done, ms);
      this.#listeners.add(done);
    });
  }

  #onMutations(records: MutationRecord[]): void {
    const pageRecords = records.filter((record) => !isOurs(record));
    if (pageRecords.length === 0) return;
    const now = performance.now();
    for (const { attributeName, target } of pageRecords)
      if (attributeName === "style") this.#restyledAt.set(target, now);
    this.#countChange(pageRecords.slice(0, MAX_RECENT + 1).map(({ target }) => target));
  }

  #countChange(targets: Node[]): void {
    this.#count++;
    if (targets.length > MAX_RECENT) [this.#recent, this.#forgottenUpTo] = [[], this.#count];
    else for (const target of targets) this.#recent.push([this.#count, new WeakRef(target)]);
    if (this.#recent.length > 2 * MAX_RECENT) this.#forgottenUpTo = this.#recent.splice(0, MAX_RECENT).at(-1)?.[0] ?? 0;
    for (const listener of [...this.#listeners]) listener();
  }
}

function isOurs({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  if (ownElements.has(target)) return true;
  const moved = addedNodes[0] ?? removedNodes[0];
  return moved !== undefined && addedNodes.length + removedNodes.length === 1 && ownElements.has(moved);
}

export const changes = new Changes();

/**
 * Resolves on the next animation frame. The timeout is for an iframe that is out of view, where the browser runs no
 * animation frames.
 */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, TIMES.tick);
  });
}

/** Waits until the page's scripts have nothing queued, for at most `ms`. Tells whether they came to that. */
export async function untilIdle(ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  for (let startedAt = performance.now(); startedAt < deadline; startedAt = performance.now()) {
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: Math.ceil(deadline - startedAt) }));
    // An idle page takes up to a frame.
    if (performance.now() - startedAt <= TIMES.tick / 4) return true;
  }
  return false;
}
