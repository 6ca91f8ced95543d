import type { Delivery, Point } from "../../common/input.ts";
import { changes } from "../dom/changes.ts";
import { elementAt, focusedElement, shadowOf } from "../dom/tree.ts";

/** Checks the trusted events of one action before the page sees them. */
export interface Guard {
  readonly delivery: Delivery;
  /** Whether the event may reach the page. */
  allows(event: Event): boolean;
}

export const POINTER_EVENTS = [
  "pointermove",
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
export const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];

export interface IntendedTarget {
  /** Whether input on `hit` counts as input on the intended element. */
  accepts(hit: Element | null): boolean;
  /**
   * Whether the element still has the same role, name and identifying text around it. `renamed` allows its own name to
   * differ.
   */
  isUnchanged(renamed: boolean): boolean;
  /** Whether it is still in the page, but no longer at the point. */
  hasMovedFrom(point: Point): boolean;
  /** The same control, if the page has drawn it anew. */
  redrawn?(): IntendedTarget | undefined;
}

/** For a frame other than the action's: input that arrives here has missed its target, and is blocked. */
export class InputBlocker implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };

  allows(): boolean {
    this.delivery.verdict = "missed";
    return false;
  }
}

/** A mouse move that misses does no harm, so it is reported but not blocked. */
export class HoverGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  readonly #intended: IntendedTarget;

  constructor(intended: IntendedTarget) {
    this.#intended = intended;
  }

  allows(event: Event): boolean {
    if (event instanceof MouseEvent && this.delivery.verdict !== "hit")
      this.delivery.verdict = this.#intended.accepts(eventTargetOf(event)) ? "hit" : "missed";
    return true;
  }
}

export class PointerGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  #intended: IntendedTarget;
  /** Only the press is checked, because a drag is meant to end on another element. */
  readonly #pressOnly: boolean;
  #releasesLeft: number;
  #presses = 0;
  #isHeld = false;
  /** The first of several clicks has put something else under the pointer, which must not get the others. */
  #isCutShort = false;
  #changesAtPress = 0;
  #changesAtFocus = Number.POSITIVE_INFINITY;
  #reactedToPress: boolean | undefined;

  constructor(intended: IntendedTarget, clicks: number, pressOnly: boolean) {
    this.#intended = intended;
    this.#releasesLeft = clicks;
    this.#pressOnly = pressOnly;
  }

  /**
   * Call when the press has been dispatched. Later DOM changes, such as a field's reaction to losing focus, do not
   * count as the target's reaction to it.
   */
  onPressDispatched(): void {
    if (this.#presses > 0) this.#reactedToPress ??= changes.count > this.#changesAtPress;
  }

  /** What the page has done while the button was held down is its reaction to the press. */
  onHeld(): void {
    this.#reactedToPress = true;
    this.#isHeld = true;
  }

  /** A target that the press has focused may react to that, and has then been used. */
  onFocus(focused: Element | null): void {
    if (this.#presses > 0 && this.#intended.accepts(focused)) this.#changesAtFocus = changes.count;
  }

  allows(event: Event): boolean {
    if (!(event instanceof MouseEvent)) return true;
    const { verdict } = this.delivery;
    if (event.type === "pointerdown" && verdict !== "missed" && verdict !== "cut") this.#checkPress(event);
    if (this.#isCutShort || verdict === "missed" || verdict === "cut") return false;
    if (event.type === "pointerdown") return this.delivery.verdict === "hit";
    if (this.#isHeld) this.delivery.unfinished = false;
    else if (event.type === "pointerup" && verdict === "hit" && !this.#pressOnly) this.#checkRelease(event);
    // The menu that this opens may lie under the release.
    else if (event.type === "contextmenu" && verdict === "hit" && this.#releasesLeft === 1) {
      this.#releasesLeft = 0;
      this.delivery.unfinished = false;
    }
    // The page's own handlers for the release come before the click, and may have put another record in the row.
    else if (event.type === "click" && verdict === "hit" && this.#releasesLeft === 0 && !this.#pressOnly) {
      this.#releasesLeft--;
      if (this.#intended.accepts(eventTargetOf(event)) && !this.#intended.isUnchanged(true))
        this.delivery.verdict = "cut";
    }
    return this.delivery.verdict === "hit" || this.delivery.verdict === "unseen";
  }

  #checkPress(event: MouseEvent): void {
    if (this.#releasesLeft <= 0) return;
    const isFirst = ++this.#presses === 1;
    if (!isFirst) this.#intended = this.#intended.redrawn?.() ?? this.#intended;
    const isOnTarget = this.#intended.accepts(eventTargetOf(event)) && this.#intended.isUnchanged(!isFirst);
    if (!isFirst && !this.#intended.accepts(eventTargetOf(event)) && changes.count > this.#changesAtPress) {
      [this.#isCutShort, this.#releasesLeft, this.delivery.unfinished] = [true, 0, false];
      this.delivery.note = "the first click covered or replaced the element, so the page got no further one";
      return;
    }
    this.delivery.verdict = isOnTarget ? "hit" : isFirst ? "missed" : "cut";
    this.delivery.unfinished = true;
    this.#changesAtPress = changes.count;
    this.#changesAtFocus = Number.POSITIVE_INFINITY;
    this.#reactedToPress = undefined;
  }

  #checkRelease(event: MouseEvent): void {
    if (this.#releasesLeft-- <= 0) return;
    this.delivery.unfinished = this.#releasesLeft > 0;
    this.onPressDispatched();
    // A page that draws the same control anew in between, as when a toast goes, has not used it.
    this.#reactedToPress ||= changes.count > this.#changesAtFocus && !this.#intended.redrawn?.();
    const missed = this.#presses === 1 ? "missed" : "cut";
    const hit = elementAt(event.clientX, event.clientY);
    if (this.#intended.accepts(hit)) {
      if (!this.#intended.isUnchanged(true)) this.delivery.verdict = "cut";
    } else if (this.#intended.hasMovedFrom({ x: event.clientX, y: event.clientY }) || !this.#reactedToPress)
      this.delivery.verdict = missed;
    else
      this.delivery.note =
        "the page reacted to the press and covered or replaced the element, so it got no click event";
  }
}

/** `composedPath()` does not enter a closed shadow root, so there the element is found by a hit test. */
function eventTargetOf(event: MouseEvent): Element | null {
  const [first] = event.composedPath();
  return first instanceof Element && !shadowOf(first) ? first : elementAt(event.clientX, event.clientY);
}

export class KeyGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  readonly #intended: IntendedTarget;
  /** Whether all of the input has to reach the element. Otherwise the page may move the focus on, as Tab does. */
  readonly #mustKeepFocus: boolean;

  constructor(intended: IntendedTarget, mustKeepFocus: boolean) {
    this.#intended = intended;
    this.#mustKeepFocus = mustKeepFocus;
  }

  allows(event: Event): boolean {
    if (event instanceof MouseEvent) return true;
    const isModifier = event instanceof KeyboardEvent && /^(?:Shift|Control|Alt|Meta)$/.test(event.key);
    const { verdict } = this.delivery;
    if ((verdict === "unseen" || verdict === "hit") && /^(?:keydown|beforeinput|textupdate)$/.test(event.type)) {
      const isOnTarget = this.#intended.accepts(focusedElement());
      if (verdict === "unseen")
        this.delivery.verdict = isOnTarget && this.#intended.isUnchanged(false) ? "hit" : "missed";
      else if (!isOnTarget && this.#mustKeepFocus) this.delivery.verdict = "cut";
      else if (!isOnTarget && !isModifier)
        this.delivery.note = "the page moved the focus to another element, which got the rest of the keys";
    }
    return this.delivery.verdict === "hit" || this.delivery.verdict === "unseen";
  }
}
