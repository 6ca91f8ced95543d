import type { Announcement } from "../../../common/page-messages.ts";
import { mainWorld } from "../../dom/main-world.ts";
import { Pass } from "../../dom/pass.ts";
import { matches, ownElements, type Root, shadowOf } from "../../dom/tree.ts";
import { Causes } from "./causes.ts";
import { LIVE } from "./region.ts";
import { type Changed, Regions } from "./regions.ts";
import type { Outlet } from "./source.ts";
import { INVALID, Validation } from "./validation.ts";

const OBSERVED: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: [
    "class",
    "style",
    "hidden",
    "open",
    "data-state",
    "role",
    "aria-live",
    "aria-busy",
    "aria-hidden",
    "aria-invalid",
    "aria-describedby",
    "aria-errormessage",
  ],
};

/** The pause between two looks is many times as long as the last one took, within these bounds. */
const PAUSE = { minMs: 50, maxMs: 500, timesCost: 30 };

const MAX_REMOVED = 500;

const nothing = (): Changed => ({ added: new Set(), removed: new Set(), emptied: new Set(), restyled: new Set() });

/**
 * Notices what a document announces, for the length of a lease. Mutations are only collected as they come. They are looked
 * at a few times a second, and before each answer to the worker, so that a reply has what its own action brought.
 */
export class AnnouncementWatch {
  readonly #signal: AbortSignal;
  readonly #outlet: Outlet;
  readonly #regions: Regions;
  readonly #validation: Validation;
  readonly #causes = new Causes();
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  readonly #roots = new WeakSet<Root>();
  #changed = nothing();
  #changedAt: number | undefined;
  #hasStarted = false;
  #nextLookAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(send: (announcement: Announcement) => void, signal: AbortSignal) {
    this.#signal = signal;
    this.#outlet = {
      send: (announcement) => void (signal.aborted || send(announcement)),
      inputAt: 0,
      changedAt: 0,
      waiting: new Set(),
    };
    this.#regions = new Regions(this.#outlet);
    this.#validation = new Validation(this.#outlet);
    signal.addEventListener("abort", () => this.#observer.disconnect());
    if (document.readyState !== "loading") this.look();
  }

  /** To be called again when `document.open()` has dropped the listeners. */
  listen(signal: AbortSignal): void {
    const on = (type: string, listener: (event: Event) => void): void =>
      addEventListener(type, listener, { capture: true, signal });
    on("DOMContentLoaded", () => this.look());
    for (const type of ["pointerdown", "keydown", "input", "change"])
      on(type, () => {
        this.#outlet.inputAt = Date.now();
      });
    for (const type of ["click", "keydown"])
      on(type, (event) => {
        this.#validation.onPress(event);
        this.#causes.onPress(event);
      });
    mainWorld.on("work-long-timer", signal, (_, delay) => this.#causes.onTimer(delay));
    // A notice has its look only once the style sheets are there.
    on("load", ({ target }) => target === document && this.#regions.offerNotices(new Pass()));
    this.#listenIn(window, signal);
    const beforeLeaving = (): void => {
      this.look();
      for (const source of [...this.#outlet.waiting]) source.release();
    };
    on("pagehide", beforeLeaving);
    // The worker stops listening as soon as the next document is there, which may be before `pagehide`.
    globalThis.navigation?.addEventListener(
      "navigate",
      ({ destination }) => {
        if (destination.sameDocument) return;
        this.#nextLookAt = 0;
        beforeLeaving();
      },
      { signal },
    );
  }

  /** Tells of all that has been announced up to now. */
  look(): void {
    if (this.#signal.aborted) return;
    this.#collect(this.#observer.takeRecords());
    if (this.#hasStarted && this.#changedAt === undefined) return;
    const [changed, isFirst, startedAt] = [this.#changed, !this.#hasStarted, performance.now()];
    this.#hasStarted = true;
    clearTimeout(this.#timer);
    this.#outlet.changedAt = isFirst ? Date.now() - startedAt : (this.#changedAt ?? 0);
    this.#outlet.cause = this.#causes.take(this.#outlet.changedAt);
    [this.#changed, this.#changedAt, this.#timer] = [nothing(), undefined, undefined];
    try {
      this.#read(changed, isFirst, new Pass());
    } catch {
      // A page that breaks the reading must not fail the answer to an action that has been carried out.
    }
    const now = performance.now();
    this.#nextLookAt = now + Math.min(PAUSE.maxMs, Math.max(PAUSE.minMs, (now - startedAt) * PAUSE.timesCost));
  }

  /** No mutation tells of a shadow root that an element gets once it is in the document. */
  findLateShadowRoots(roots: Root[]): void {
    const late = roots.filter((root) => !this.#roots.has(root));
    if (this.#hasStarted && late.length > 0) this.#regions.adopt(this.#search(late), new Pass());
  }

  #read(changed: Changed, isFirst: boolean, pass: Pass): void {
    const live = this.#search(isFirst ? [document] : [...changed.added]);
    for (const node of changed.restyled) if (node instanceof Element) this.#sort(node, live);
    // A field's message that is in a live region too is better told with the field's name, so that comes first.
    this.#validation.look(pass);
    if (isFirst) this.#regions.start(live, pass);
    else this.#regions.look(changed, live, pass);
  }

  /** Gives the live regions in new subtrees, and begins to watch their invalid fields and their shadow roots. */
  #search(nodes: Node[]): Element[] {
    const live: Element[] = [];
    const enter = (host: Element, mayBeClosed: boolean): void => {
      const root = host.shadowRoot ?? (mayBeClosed || host.localName.includes("-") ? shadowOf(host) : null);
      if (root) nodes.push(root);
    };
    for (const node of nodes) {
      if (!node.isConnected || ownElements.has(node)) continue;
      if (node instanceof Element) {
        this.#sort(node, live);
        enter(node, nodes.length < 100);
      } else if (node instanceof Document || node instanceof ShadowRoot) this.#observe(node);
      else continue;
      if (!node.firstElementChild) continue;
      for (const element of node.querySelectorAll(`${LIVE},${INVALID}`)) this.#sort(element, live);
      const all = node.querySelectorAll("*");
      for (let index = 0, { length } = all; index < length; index++) enter(all[index] as Element, false);
    }
    return live;
  }

  #sort(element: Element, live: Element[]): void {
    if (matches(element, LIVE)) live.push(element);
    if (element.hasAttribute("aria-invalid") && matches(element, INVALID)) this.#validation.watch(element);
  }

  #observe(root: Root): void {
    if (this.#roots.has(root)) return;
    this.#roots.add(root);
    this.#observer.observe(root, OBSERVED);
    if (root instanceof ShadowRoot) this.#listenIn(root, this.#signal);
  }

  /** For the events that do not leave their shadow root. */
  #listenIn(target: EventTarget, signal: AbortSignal): void {
    const on = (type: string, listener: (event: Event) => void): void =>
      target.addEventListener(type, listener, { capture: true, signal });
    on("submit", () => this.#validation.onSubmit());
    on("invalid", (event) => {
      this.#validation.onInvalid(event);
      this.#lookLater();
    });
    for (const type of ["toggle", "animationstart", "animationend", "transitionend"])
      on(type, ({ target: element }) => {
        if (!(element instanceof Element) || ownElements.has(element)) return;
        this.#changed.restyled.add(element);
        this.#lookLater();
      });
  }

  #onMutations(records: MutationRecord[]): void {
    this.#collect(records);
    // A refusal is complete only when its task has ended.
    if (performance.now() >= this.#nextLookAt && !this.#validation.hasRefusals) this.look();
  }

  #collect(records: MutationRecord[]): void {
    const { added, removed, emptied, restyled } = this.#changed;
    // A busy page has thousands of records a second, and each list that is read from one is made anew.
    for (const record of records) {
      const { type, target } = record;
      if (ownElements.has(target)) continue;
      if (type === "attributes") restyled.add(target);
      else if (type === "characterData") added.add(target);
      else {
        const { addedNodes, removedNodes } = record;
        const { length } = addedNodes;
        if (length === 0) emptied.add(target);
        for (let index = 0; index < length; index++) added.add(addedNodes[index] as Node);
        for (let index = 0; index < removedNodes.length && removed.size < MAX_REMOVED; index++) {
          const node = removedNodes[index] as Node;
          // What came and went between two looks was never seen.
          if (!added.has(node)) removed.add(node);
        }
      }
    }
    if (added.size + emptied.size + restyled.size > 0) this.#lookLater();
  }

  #lookLater(): void {
    this.#changedAt ??= Date.now();
    this.#timer ??= setTimeout(() => this.look(), this.#nextLookAt - performance.now());
  }
}
