import type { Delivery, Point } from "../../common/page-api.ts";
import { changes } from "../dom/changes.ts";
import { elementAt, focusedElement, shadowOf } from "../dom/tree.ts";

/** Judges the trusted events of one action before the page sees them. */
export interface Guard {
  readonly delivery: Delivery;
  /** Whether the page may have the event. */
  admits(event: Event): boolean;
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

export interface Mark {
  /** Whether input on this element is input on the one that was meant. */
  accepts(hit: Element | null): boolean;
  /** Whether the element still means what it did. */
  holds(renamed: boolean): boolean;
  /** Whether it is still in the page, but no longer at the point. */
  hasMovedFrom(point: Point): boolean;
}

/** For a frame that is not the action's: input that arrives here has gone missed. */
export class InputBlocker implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };

  admits(): boolean {
    this.delivery.verdict = "missed";
    return false;
  }
}

/** A move that misses does no harm, so it is only noted. */
export class HoverGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  readonly #mark: Mark;

  constructor(mark: Mark) {
    this.#mark = mark;
  }

  admits(event: Event): boolean {
    if (event instanceof MouseEvent && this.delivery.verdict !== "hit")
      this.delivery.verdict = this.#mark.accepts(hitBy(event)) ? "hit" : "missed";
    return true;
  }
}

export class PointerGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  readonly #mark: Mark;
  /** A drag is meant to end elsewhere. */
  readonly #pressOnly: boolean;
  #releasesLeft: number;
  #presses = 0;
  #changesAtPress = 0;
  #reactedToPress: boolean | undefined;

  constructor(mark: Mark, clicks: number, pressOnly: boolean) {
    this.#mark = mark;
    this.#releasesLeft = clicks;
    this.#pressOnly = pressOnly;
  }

  /** The press has been dispatched. What follows, such as a field's reaction to losing focus, is not the target's doing. */
  pressIsOver(): void {
    if (this.#presses > 0) this.#reactedToPress ??= changes.count > this.#changesAtPress;
  }

  admits(event: Event): boolean {
    if (!(event instanceof MouseEvent)) return true;
    const { verdict } = this.delivery;
    if (verdict === "missed" || verdict === "cut") return false;
    if (event.type === "pointerdown") this.#judgePress(event);
    else if (event.type === "pointerup" && verdict === "hit" && !this.#pressOnly) this.#judgeRelease(event);
    // The page's own handlers for the release come before the click, and may have put another record in the row.
    else if (event.type === "click" && verdict === "hit" && this.#releasesLeft === 0 && !this.#pressOnly) {
      this.#releasesLeft--;
      if (this.#mark.accepts(hitBy(event)) && !this.#mark.holds(true)) this.delivery.verdict = "cut";
    }
    return this.delivery.verdict === "hit" || this.delivery.verdict === "unseen";
  }

  #judgePress(event: MouseEvent): void {
    if (this.#releasesLeft <= 0) return;
    const isFirst = ++this.#presses === 1;
    const right = this.#mark.accepts(hitBy(event)) && this.#mark.holds(!isFirst);
    this.delivery.verdict = right ? "hit" : isFirst ? "missed" : "cut";
    this.delivery.unfinished = true;
    this.#changesAtPress = changes.count;
    this.#reactedToPress = undefined;
  }

  #judgeRelease(event: MouseEvent): void {
    if (this.#releasesLeft-- <= 0) return;
    this.delivery.unfinished = this.#releasesLeft > 0;
    this.pressIsOver();
    const missed = this.#presses === 1 ? "missed" : "cut";
    const hit = elementAt(event.clientX, event.clientY);
    if (this.#mark.accepts(hit)) {
      if (!this.#mark.holds(true)) this.delivery.verdict = "cut";
    } else if (this.#mark.hasMovedFrom({ x: event.clientX, y: event.clientY }) || !this.#reactedToPress)
      this.delivery.verdict = missed;
    else
      this.delivery.note =
        "the page reacted to the press and covered or replaced the element, so it got no click event";
  }
}

/** An event's path ends at a closed shadow root. */
function hitBy(event: MouseEvent): Element | null {
  const [first] = event.composedPath();
  return first instanceof Element && !shadowOf(first) ? first : elementAt(event.clientX, event.clientY);
}

export class KeyGuard implements Guard {
  readonly delivery: Delivery = { verdict: "unseen" };
  readonly #mark: Mark;
  /** Whether all of the input has to reach the element. Otherwise the page may move the focus on, as Tab does. */
  readonly #toTheEnd: boolean;

  constructor(mark: Mark, toTheEnd: boolean) {
    this.#mark = mark;
    this.#toTheEnd = toTheEnd;
  }

  admits(event: Event): boolean {
    if (event instanceof MouseEvent) return true;
    const isModifier = event instanceof KeyboardEvent && /^(?:Shift|Control|Alt|Meta)$/.test(event.key);
    const { verdict } = this.delivery;
    if ((verdict === "unseen" || verdict === "hit") && (event.type === "keydown" || event.type === "beforeinput")) {
      const right = this.#mark.accepts(focusedElement());
      if (verdict === "unseen") this.delivery.verdict = right && this.#mark.holds(false) ? "hit" : "missed";
      else if (!right && this.#toTheEnd) this.delivery.verdict = "cut";
      else if (!right && !isModifier)
        this.delivery.note = "the page moved the focus to another element, which got the rest of the keys";
    }
    return this.delivery.verdict === "hit" || this.delivery.verdict === "unseen";
  }
}
