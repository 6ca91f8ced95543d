/**
 * What the last action, or the loading of the document, has set going in it: timers, requests and animations. This is the
 * page script's side of `main-world/follow-work.ts`. A page can forge its events, which at worst changes how long it is
 * waited for.
 */

import { TIMES } from "#protocol/times.ts";
import type { PageMessage } from "../../common/page-messages.ts";
import { CAUSES } from "../../common/work.ts";
import { changes, nextFrame } from "./changes.ts";
import { mainWorld } from "./main-world.ts";

/**
 * A page may draw a menu in steps, of which each sets the next going in a way that cannot be followed. So it is at rest
 * only after a frame without a change, or two once it has changed that late. One that always changes is given this many.
 */
const MAX_ROUNDS = 8;

const MOVES_OR_HIDES =
  /^(?:opacity|transform|translate|scale|visibility|(?:max)?(?:height|width)|top|left|right|bottom|gridTemplateRows|clipPath)$/i;

class Work {
  /** The least delay of what is pending. A request has none. */
  #shortest = Number.POSITIVE_INFINITY;
  #startedAt = Number.POSITIVE_INFINITY;
  #endedAt = 0;
  #isOpen = false;
  /** The worker knows that there is something to wait for here. */
  #isTold = false;
  /** The first frame after the last event of the input, with the count of changes then. Not if anything was pending since. */
  #firstFrame: { count: Promise<number>; askedAt: number } | undefined;
  readonly #waiting = new Set<() => void>();

  listen(post: (message: PageMessage) => void, signal: AbortSignal): void {
    [this.#isOpen, this.#shortest] = [false, Number.POSITIVE_INFINITY];
    mainWorld.on("work-pending", signal, (_, delay) => {
      this.#shortest = typeof delay === "number" && delay >= 0 ? delay : Number.POSITIVE_INFINITY;
      if (this.has(TIMES.debounce)) this.#firstFrame = undefined;
      for (const check of this.#waiting) check();
      if (this.#isOpen || this.#isTold || !this.has(TIMES.brief)) return;
      this.#isTold = true;
      post({ type: "working" });
    });
    mainWorld.on("work-request", signal, (_, detail) => {
      const [given, method = "", url = "", bodyHash = ""] = String(detail).split(" ", 4);
      const cause = CAUSES.find((each) => each === given);
      if (cause && url.startsWith("http"))
        post({ type: "request", claim: { method, url, cause, bodyHash, at: Date.now() } });
    });
    mainWorld.send("work-listening");
  }

  /** Call before each input. The first since `end` begins a new action. */
  noteInput(): void {
    if (!this.#isOpen) {
      [this.#isOpen, this.#startedAt, this.#shortest] = [true, performance.now(), Number.POSITIVE_INFINITY];
      mainWorld.send("work-begin");
    }
    this.#firstFrame = undefined;
    mainWorld.send("work-input");
  }

  /** The worker asks for `settled` two messages later, and so may just miss the frame that draws the input. */
  noteEvent(): void {
    this.#firstFrame = { count: nextFrame().then(() => changes.count), askedAt: performance.now() };
  }

  /** For an input that only completes the last action, whose work therefore still counts. */
  resume(): void {
    this.#isOpen = true;
  }

  /** The worker waits no longer. What begins from now on without a known source is the page's own. */
  end(): void {
    if (this.#isOpen) this.#endedAt = performance.now();
    [this.#isOpen, this.#isTold] = [false, false];
    mainWorld.send("work-end");
  }

  /** Whether a change can be put down to the last action. */
  get isUnderWay(): boolean {
    return this.#isOpen || this.has(TIMES.debounce) || performance.now() < this.#endedAt + TIMES.lag;
  }

  /** Whether a request, or a timer of up to `delayMs`, is pending. */
  has(delayMs: number): boolean {
    return this.#shortest <= delayMs;
  }

  /** Resolves when nothing of up to `delayMs` is pending, or after `maxMs`. */
  async drained(delayMs: number, maxMs: number): Promise<void> {
    if (!this.has(delayMs)) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, maxMs);
    // Checks in a later task, so that what the last callback has queued has run too.
    const check = (): void => void setTimeout(() => this.has(delayMs) || resolve());
    this.#waiting.add(check);
    await promise;
    this.#waiting.delete(check);
    clearTimeout(timer);
  }

  /** Waits for the timers with which a page handles an input. */
  reflexes(): Promise<void> {
    return this.drained(TIMES.reflex, TIMES.silence);
  }

  /** Waits until all is done and drawn, for at most `ms`. Tells whether it came to that. */
  async settled(delayMs: number, ms: number): Promise<boolean> {
    const deadline = performance.now() + ms;
    const leftMs = (): number => deadline - performance.now();
    for (let rounds = 0, quietRoundsLeft = 1; rounds < MAX_ROUNDS && quietRoundsLeft > 0; rounds++) {
      const seen = await this.#untilDrawn(delayMs, leftMs());
      await new Promise((resolve) => setTimeout(resolve));
      const finishes = this.animations().map(({ finished }) => finished);
      if (finishes.length > 0)
        await Promise.race([Promise.allSettled(finishes), new Promise((resolve) => setTimeout(resolve, leftMs()))]);
      if (leftMs() <= 0) break;
      quietRoundsLeft = seen === changes.count && !this.has(delayMs) ? quietRoundsLeft - 1 : 2;
      if (this.has(delayMs)) rounds--;
    }
    this.#isTold = this.has(delayMs);
    return !this.#isTold;
  }

  /** Gives the count of the changes that were there to be drawn. After input, the browser delays other tasks until it has painted. */
  async #untilDrawn(delayMs: number, ms: number): Promise<number> {
    const [first, seen] = [this.#firstFrame, changes.count];
    this.#firstFrame = undefined;
    if (first && !this.has(delayMs) && performance.now() < first.askedAt + TIMES.tick) return first.count;
    await this.drained(delayMs, ms);
    await nextFrame();
    return seen;
  }

  /** The running animations that began with the action, and that may show or hide something when they end. */
  animations(): Animation[] {
    const beganAt = this.#startedAt;
    if (performance.now() > beganAt + TIMES.stalled || beganAt > performance.now()) return [];
    return document.getAnimations().filter(({ effect, playState, startTime }) => {
      if (!(effect instanceof KeyframeEffect) || playState !== "running" || Number(startTime ?? beganAt) < beganAt - 20)
        return false;
      if (effect.pseudoElement || Number(effect.getComputedTiming().endTime) > TIMES.brief) return false;
      return (
        Boolean(effect.target?.textContent.trim()) &&
        effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVES_OR_HIDES.test(property)))
      );
    });
  }
}

export const work = new Work();
