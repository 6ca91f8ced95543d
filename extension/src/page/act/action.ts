import type { Delivery, InputOutcome } from "../../common/page-api.ts";
import { changes, nextFrame } from "../dom/changes.ts";
import { overlay } from "../overlay/overlay.tsx";
import { refs } from "../refs/ref-table.ts";
import { type Guard, HoverGuard, KEY_EVENTS, POINTER_EVENTS, PointerGuard } from "./guard.ts";
import { timers } from "./timers.ts";

/** Longer timers and animations are the page's own business. */
const MAX_PENDING_MS = 1000;

/** How long after an action its timers are still followed. */
const FOLLOW_UP_MS = 3000;

const MOVES_OR_HIDES =
  /^(?:opacity|transform|translate|scale|visibility|(?:max)?(?:height|width)|top|left|right|bottom|gridTemplateRows|clipPath)$/i;

/** The action that is under way in this frame, from the moment that its element is ready until the worker has asked how it went. */
class Action {
  #guard: Guard | undefined;
  #delivery: Delivery = { verdict: "unseen" };
  #isStillRight: ((event: Event) => boolean) | undefined;
  #changesBefore = 0;
  #startedAt = 0;
  #leaving = false;
  #dropped = false;
  #expiry: ReturnType<typeof setTimeout> | undefined;
  #report: (delivery: Delivery) => void = () => {};
  /** When the worker gives up on the request. No guard outlives that. */
  expiresAt = 0;

  start(report: (delivery: Delivery) => void, signal: AbortSignal): void {
    this.#report = report;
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

  /** Whether the task that began the action is still running, so that an event that is not trusted is our own. */
  isFresh = false;

  /** From here on, changes count as the action's. */
  begin(element: Element | undefined): void {
    this.disarm();
    this.#delivery = { verdict: "hit" };
    this.#changesBefore = changes.count;
    this.#startedAt = performance.now();
    this.#leaving = false;
    this.#dropped = false;
    this.isFresh = true;
    queueMicrotask(() => {
      this.isFresh = false;
    });
    timers.watch();
    this.#isStillRight = undefined;
    if (!element) return;
    refs.followRenames(element);
    overlay.mark(element, false);
  }

  arm(guard: Guard, forMs: number = this.expiresAt - Date.now()): void {
    this.#guard = guard;
    this.#delivery = guard.delivery;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.disarm(), forMs);
  }

  /** One more test, which has to hold at the press and at the click. */
  require(test: (event: Event) => boolean): void {
    this.#isStillRight = test;
  }

  disarm(): void {
    this.#guard = undefined;
    overlay.stepAside(false);
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => timers.stop(), FOLLOW_UP_MS);
  }

  pickedUp(): Delivery {
    if (this.#delivery.verdict === "hit") this.#changesBefore = changes.count;
    return this.#delivery;
  }

  async finish(patient: boolean): Promise<InputOutcome> {
    this.disarm();
    if (patient && changes.count === this.#changesBefore && !this.#leaving) await queuedTasks();
    return this.#outcome();
  }

  #outcome(): InputOutcome {
    const changed = changes.count > this.#changesBefore;
    return {
      ...this.#delivery,
      changed,
      pending: timers.shortest !== undefined || (changed && this.#animations().length > 0),
      leaving: this.#leaving,
      dropped: this.#dropped,
    };
  }

  async settle(ms: number): Promise<InputOutcome> {
    const deadline = performance.now() + ms;
    await queuedTasks();
    await timers.drained(MAX_PENDING_MS, deadline - performance.now());
    const over = Promise.allSettled(this.#animations().map(({ finished }) => finished));
    await Promise.race([over, new Promise((resolve) => setTimeout(resolve, deadline - performance.now()))]);
    return this.#outcome();
  }

  /** Those that began with the action, and whose end may show or hide something. */
  #animations(): Animation[] {
    return document.getAnimations().filter(({ effect, playState, startTime }) => {
      if (
        !(effect instanceof KeyframeEffect) ||
        playState !== "running" ||
        Number(startTime ?? this.#startedAt) < this.#startedAt - 20
      )
        return false;
      if (
        effect.pseudoElement ||
        !effect.target?.textContent.trim() ||
        Number(effect.getComputedTiming().endTime) > MAX_PENDING_MS
      )
        return false;
      return effect
        .getKeyframes()
        .some((frame) => Object.keys(frame).some((property) => MOVES_OR_HIDES.test(property)));
    });
  }

  #listen(signal: AbortSignal): void {
    for (const type of [...POINTER_EVENTS, ...KEY_EVENTS])
      addEventListener(type, this.#check, { capture: true, signal });
    addEventListener("mousedown", this.#afterPress, { signal });
    for (const type of ["blur", "focus"]) addEventListener(type, this.#afterPress, { capture: true, signal });
  }

  readonly #afterPress = (): void => {
    if (this.#guard instanceof PointerGuard) this.#guard.pressIsOver();
  };

  readonly #check = (event: Event): void => {
    const guard = this.#guard;
    if (!guard || !event.isTrusted || (event.type === "pointermove") !== guard instanceof HoverGuard) return;
    const before = guard.delivery.verdict;
    // Tab must not lead the agent's keys to the overlay.
    if (event instanceof KeyboardEvent && event.key === "Tab") overlay.stepAside(true);
    if (overlay.owns(event)) {
      if (before === "unseen" && event.type !== "pointermove") guard.delivery.verdict = "missed";
    } else if (/^(?:pointerdown|click)$/.test(event.type) && this.#isStillRight?.(event) === false) {
      guard.delivery.verdict = event.type === "click" ? "cut" : "missed";
    }
    if (!overlay.owns(event) && !guard.admits(event)) {
      event.stopImmediatePropagation();
      // Cancelling this one would keep the next `mousedown` from us, and its default action would move the focus.
      if (event.type !== "pointerdown") event.preventDefault();
    }
    if (guard.delivery.verdict !== before) this.#report(guard.delivery);
  };
}

/** After input, the browser holds the page's other tasks back until it has painted, but lets our messages through. */
async function queuedTasks(): Promise<void> {
  await nextFrame();
  await new Promise((resolve) => setTimeout(resolve));
}

export const action = new Action();
