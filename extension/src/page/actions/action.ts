import { TIMES } from "#protocol/times.ts";
import type { Delivery, InputOutcome } from "../../common/input.ts";
import type { FromPage } from "../../common/page-messages.ts";
import { changes } from "../dom/changes.ts";
import { focusedElement } from "../dom/tree.ts";
import { work } from "../dom/work.ts";
import { overlay } from "../overlay/overlay.tsx";
import { refs } from "../targets/refs/ref-table.ts";
import { type Guard, HoverGuard, KEY_EVENTS, POINTER_EVENTS, PointerGuard } from "./guard.ts";

/**
 * The action that is in progress in this frame, from when its element is actionable until the worker has asked for the
 * outcome.
 */
class Action {
  #guard: Guard | undefined;
  #delivery: Delivery = { verdict: "unseen" };
  #extraCheck: ((event: Event) => boolean) | undefined;
  #changesBefore = 0;
  #leaving = false;
  #dropped = false;
  #lastKey: KeyboardEvent | undefined;
  #expiry: ReturnType<typeof setTimeout> | undefined;
  #report: (delivery: Delivery) => void = () => {};
  #beforeFirst: (() => void) | undefined;
  /** The deadline of the worker's request. Every guard is removed by then. */
  expiresAt = 0;
  /** The last field whose text an action has changed. */
  editedField: Element | null = null;
  #foreignPressAt = Number.NEGATIVE_INFINITY;

  start(post: (message: FromPage) => void, signal: AbortSignal): void {
    this.#report = (delivery): void => post({ type: "delivery", delivery });
    this.#beforeFirst = (): void => post({ type: "acting" });
    this.#listen(signal);
    signal.addEventListener("abort", () => this.disarm());
    // A document without an origin has no `navigation`.
    globalThis.navigation?.addEventListener(
      "navigate",
      (event) => {
        if (!event.destination.sameDocument) this.#leaving = true;
      },
      { signal },
    );
    globalThis.navigation?.addEventListener(
      "currententrychange",
      () => {
        this.#leaving = false;
      },
      { signal },
    );
    addEventListener(
      "dragend",
      (event) => {
        this.#dropped = event.dataTransfer?.dropEffect !== "none";
      },
      { capture: true, signal },
    );
    addEventListener(
      "submit",
      (event) => {
        this.#leaving ||=
          !event.defaultPrevented &&
          event.target instanceof HTMLFormElement &&
          event.target.getAttribute("method") !== "dialog";
      },
      { signal },
    );
  }

  /**
   * Whether the task that began the action is still running. An untrusted event in that time was dispatched by the page
   * script.
   */
  isInFirstTask = false;

  /** Whether the page has just got a press that belongs to no action, and so is the person's. */
  get wasLastPressForeign(): boolean {
    return performance.now() - this.#foreignPressAt < TIMES.budget;
  }

  /** Starts an action. From here on, DOM changes are attributed to it. */
  begin(element: Element | undefined): void {
    this.#beforeFirst?.();
    this.#beforeFirst = undefined;
    this.disarm();
    this.#delivery = { verdict: "hit" };
    this.#changesBefore = changes.count;
    this.#foreignPressAt = Number.NEGATIVE_INFINITY;
    this.#leaving = false;
    this.#dropped = false;
    this.#lastKey = undefined;
    this.isInFirstTask = true;
    queueMicrotask(() => {
      this.isInFirstTask = false;
    });
    work.noteInput();
    this.#extraCheck = undefined;
    if (!element) return;
    refs.followAction(element);
    overlay.mark(element, false);
  }

  arm(guard: Guard, forMs: number = this.expiresAt - Date.now()): void {
    this.#guard = guard;
    this.#delivery = guard.delivery;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.disarm(), forMs);
    // Text that is inserted into an editor with an EditContext comes with this event alone.
    (focusedElement() as { editContext?: EventTarget } | null)?.editContext?.addEventListener(
      "textupdate",
      this.#check,
    );
  }

  /** Adds a check that has to pass on `pointerdown` and on `click`. */
  require(test: (event: Event) => boolean): void {
    this.#extraCheck = test;
  }

  disarm(): void {
    this.#guard = undefined;
    overlay.setInert(false);
    clearTimeout(this.#expiry);
  }

  get isArmed(): boolean {
    return this.#guard !== undefined;
  }

  get lastKey(): string | undefined {
    return this.#lastKey?.key;
  }

  get hasArrived(): boolean {
    return this.#delivery.verdict === "hit";
  }

  /** A page may begin a drag only when the press has lasted a while. */
  async pickedUp(): Promise<Delivery> {
    if (!this.hasArrived) return this.#delivery;
    await work.drained(TIMES.brief, TIMES.brief);
    this.#changesBefore = changes.count;
    return this.#delivery;
  }

  /** For an action of several inputs, of which the first came at this count of changes. */
  outcomeSince(count: number): InputOutcome {
    this.disarm();
    this.#changesBefore = count;
    return { ...this.#outcome(), verdict: "hit" };
  }

  noteHeld(): void {
    if (this.#guard instanceof PointerGuard) this.#guard.onHeld();
  }

  finish(): InputOutcome {
    this.disarm();
    return this.#outcome();
  }

  #outcome(): InputOutcome {
    const changed = changes.count > this.#changesBefore;
    return {
      ...this.#delivery,
      changed,
      pending: work.has(TIMES.debounce) || (changed && work.animations().length > 0),
      leaving: this.#leaving,
      dropped: this.#dropped,
      isKeyCancelled: this.#lastKey?.defaultPrevented,
    };
  }

  async settle(delayMs: number, ms: number): Promise<InputOutcome> {
    const isSettled = await work.settled(delayMs, ms);
    return { ...this.#outcome(), pending: !isSettled };
  }

  #listen(signal: AbortSignal): void {
    for (const type of [...POINTER_EVENTS, ...KEY_EVENTS])
      addEventListener(type, this.#check, { capture: true, signal });
    addEventListener("mousedown", this.#afterPress, { signal });
    for (const type of ["blur", "focus"]) addEventListener(type, this.#afterPress, { capture: true, signal });
  }

  readonly #afterPress = ({ type }: Event): void => {
    if (!(this.#guard instanceof PointerGuard)) return;
    this.#guard.onPressDispatched();
    if (type === "focus") this.#guard.onFocus(focusedElement());
  };

  readonly #check = (event: Event): void => {
    const guard = this.#guard;
    if (!guard && event.isTrusted && /^(?:pointerdown|keydown)$/.test(event.type) && !overlay.owns(event))
      this.#foreignPressAt = performance.now();
    if (!guard || !event.isTrusted || (event.type === "pointermove") !== guard instanceof HoverGuard) return;
    const before = guard.delivery.verdict;
    if (event.type === "click") work.noteEvent();
    if (event.type === "keydown") this.#lastKey = event as KeyboardEvent;
    if (event.type === "beforeinput") this.editedField = focusedElement();
    // A Tab key from the agent must not move the focus into the overlay.
    if (event instanceof KeyboardEvent && event.key === "Tab") overlay.setInert(true);
    if (overlay.owns(event)) {
      if (before === "unseen" && event.type !== "pointermove") guard.delivery.verdict = "missed";
    } else if (/^(?:pointerdown|click)$/.test(event.type) && this.#extraCheck?.(event) === false) {
      guard.delivery.verdict = event.type === "click" ? "cut" : "missed";
    }
    if (!overlay.owns(event) && !guard.allows(event)) {
      event.stopImmediatePropagation();
      // Cancelling `pointerdown` would suppress the `mousedown` event that follows, so we could not stop its default
      // action from moving the focus.
      if (event.type !== "pointerdown") event.preventDefault();
    }
    if (guard.delivery.verdict !== before) this.#report(guard.delivery);
  };
}

export const action = new Action();
