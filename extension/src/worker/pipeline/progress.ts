import { formatDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import type { NotYet } from "../../common/page-api.ts";

/** What a request has done and is waiting for. A part of a request shares it with the whole. */
export class Trail {
  readonly startedAt = performance.now();
  queueMs: number | undefined;
  /** The sum of all CDP calls, which is more than the time that they took when they were pipelined. */
  cdpMs = 0;
  cdpBusyMs = 0;
  firstCdpAt: number | undefined;
  lastCdpAt = 0;
  /** Something was sent to the page that cannot be taken back, so the request must not be run again. */
  committed = false;
  /** The origins for which the person has allowed this one request. */
  readonly grants = new Set<string>();
  /** What any error of the request is to carry. */
  data: Record<string, unknown> = {};
  /** In a flow, the time that the person takes does not count. */
  clocksStop = false;
  /** What the request is waiting for, as the end of "timed out while …". */
  doing = "waiting for the page";
  /** The search for an element, as it last stood. */
  search: { target: Target; attempts: number; matchCount: number; notYet?: NotYet } | undefined;
  /** A better error for a timeout than what the fields above give. */
  explain: (() => TabreinError) | undefined;

  addCdpCall(sentAt: number): void {
    const now = performance.now();
    this.cdpMs += now - sentAt;
    this.cdpBusyMs += now - Math.max(sentAt, this.lastCdpAt);
    this.firstCdpAt = Math.min(this.firstCdpAt ?? sentAt, sentAt);
    this.lastCdpAt = now;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }
}

/** Carries a request's deadline and abort signal through every wait and every call. */
export class Progress {
  readonly trail: Trail;
  readonly #controller = new AbortController();
  readonly #over = new AbortController();
  readonly #timeoutMs: number;
  readonly #parent: Progress | undefined;
  #deadline: number;
  #timer: ReturnType<typeof setTimeout>;

  constructor(timeoutMs: number, parent?: Progress, trail: Trail = parent?.trail ?? new Trail()) {
    this.trail = trail;
    this.#timeoutMs = timeoutMs;
    this.#parent = parent;
    this.#deadline = Date.now() + timeoutMs;
    this.#timer = setTimeout(() => this.abort(this.#timedOut()), timeoutMs);
    if (parent) this.follow(parent.signal);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** In the terms of `Date.now()`. */
  get deadline(): number {
    return Math.min(this.#deadline, this.#parent?.deadline ?? Number.POSITIVE_INFINITY);
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  /** Ends this when the signal does, with its reason. */
  follow(signal: AbortSignal, applies: () => boolean = () => true): void {
    const abort = (): void => void (applies() && this.abort(signal.reason));
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { signal: this.#over.signal });
  }

  race<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason);
      if (signal.aborted) abort();
      else signal.addEventListener("abort", abort);
      work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    });
  }

  async sleep(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await this.race(new Promise((resolve) => (timer = setTimeout(resolve, ms)))).finally(() => clearTimeout(timer));
  }

  /** Gives a piece of work at most `ms`, and gives nothing when that was too little. */
  async briefly<T>(ms: number, work: (progress: Progress) => Promise<T>): Promise<T | undefined> {
    const part = new Progress(ms, this);
    try {
      return await work(part);
    } catch (error) {
      if (this.signal.aborted || error !== part.signal.reason) throw error;
      return undefined;
    } finally {
      part.finish();
    }
  }

  /** Waits for something that is up to the person. */
  async waitForPerson<T>(work: Promise<T>): Promise<T> {
    const stopped: Progress[] = [];
    for (let each: Progress | undefined = this; each && this.trail.clocksStop; each = each.#parent) stopped.push(each);
    const restarts = stopped.map((each) => each.stopClock());
    try {
      return await this.race(work);
    } finally {
      for (const restart of restarts) restart();
    }
  }

  /** Returns the function that starts it again. */
  stopClock(): () => void {
    const leftMs = this.#deadline - Date.now();
    clearTimeout(this.#timer);
    this.#deadline = Number.POSITIVE_INFINITY;
    return () => {
      if (this.#over.signal.aborted || leftMs === Number.POSITIVE_INFINITY) return;
      this.#deadline = Date.now() + leftMs;
      this.#timer = setTimeout(() => this.abort(this.#timedOut()), leftMs);
    };
  }

  finish(): void {
    clearTimeout(this.#timer);
    this.#over.abort(OVER);
  }

  #timedOut(): TabreinError {
    const { explain, search, committed, doing, elapsedMs } = this.trail;
    if (explain) return explain();
    const waited = formatDuration(this.#timeoutMs);
    if (search?.notYet && !committed) {
      const { notYet: reason, message, hint } = search.notYet;
      return new TabreinError("timeout", `${message} (waited ${waited})`, hint, {
        reason,
        failed_check: FAILED_CHECKS[reason],
        elapsed_ms: elapsedMs,
        last_state: message,
      });
    }
    const hint = committed
      ? "the action may have run: take a snapshot before you repeat it"
      : "try again with a longer --timeout; if the page is stuck, close its tab";
    return new TabreinError("timeout", `timed out after ${waited} while ${doing}`, hint, {
      elapsed_ms: elapsedMs,
      last_state: doing,
    });
  }
}

/** Without a reason of ours, each abort would make an exception with a stack trace. */
const OVER = "over";

const FAILED_CHECKS: Record<NotYet["notYet"], string> = {
  locator_not_found: "attached",
  element_not_visible: "visible",
  element_not_stable: "stable",
  element_disabled: "enabled",
  element_not_editable: "editable",
  element_obscured: "receives_events",
  element_not_focusable: "focusable",
};

/** For work that no request is waiting for, such as cleaning up. It gives nothing when it fails. */
export async function unattended<T>(ms: number, work: (progress: Progress) => Promise<T>): Promise<T | undefined> {
  const progress = new Progress(ms);
  try {
    return await progress.race(work(progress));
  } catch {
    return undefined;
  } finally {
    progress.finish();
  }
}
