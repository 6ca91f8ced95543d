import type { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Gate } from "./gate.ts";
import { RequestState } from "./request-state.ts";
import { stateChanged } from "./state-changes.ts";

/** Many clients give a call up after a minute. */
const TELL_AFTER_MS = 45_000;

export interface ProgressOptions {
  /** It is aborted with its parent, and by default has the parent's `request` and `gate`. */
  parent?: Progress;
  request?: RequestState;
  gate?: Gate;
  /** By default only the parent's deadline applies. */
  timeoutMs?: number;
}

/** Carries a request's deadline, abort signal and gate through every wait and every call. */
export class Progress {
  readonly request: RequestState;
  /** Missing only for Tabrein's own work in a page, such as cleaning up. */
  readonly gate: Gate | undefined;
  readonly #controller = new AbortController();
  /** Our own waits and children. A request has dozens, and a listener on the signal costs much more than an entry here. */
  readonly #onAbort = new Set<(reason: unknown) => void>();
  readonly #onFinish: (() => void)[] = [];
  readonly #timeoutMs: number;
  readonly #parent: Progress | undefined;
  #isFinished = false;
  #deadline = Number.POSITIVE_INFINITY;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor({ parent, request, gate, timeoutMs = Number.POSITIVE_INFINITY }: ProgressOptions) {
    this.request = request ?? parent?.request ?? new RequestState();
    this.gate = gate ?? parent?.gate;
    this.#timeoutMs = timeoutMs;
    this.#parent = parent;
    this.#startClock(timeoutMs);
    if (parent) this.#onFinish.push(parent.#whenAborted((reason) => this.abort(reason)));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** As `Date.now()` counts. It is finite even while the clock is stopped, since JSON would turn Infinity into null. */
  get deadline(): number {
    return Math.min(this.#deadline, this.#parent?.deadline ?? Date.now() + LIMITS.timeoutMs);
  }

  get remainingMs(): number {
    return this.deadline - Date.now();
  }

  abort(reason: unknown): void {
    if (this.signal.aborted) return;
    this.#controller.abort(reason);
    for (const listener of this.#onAbort) listener(this.signal.reason);
  }

  /** Aborts this when the signal is aborted, with its reason. */
  abortWith(signal: AbortSignal, applies: () => boolean = () => true): void {
    const abort = (): void => void (applies() && this.abort(signal.reason));
    if (signal.aborted) abort();
    else if (!this.#isFinished) {
      signal.addEventListener("abort", abort);
      this.#onFinish.push(() => signal.removeEventListener("abort", abort));
    }
  }

  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => void work.then(resolve, reject).finally(this.#whenAborted(reject)));
  }

  async sleep(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await this.race(new Promise((resolve) => (timer = setTimeout(resolve, ms)))).finally(() => clearTimeout(timer));
  }

  /** Gives a piece of work at most `timeoutMs`. Resolves with undefined when that was too little. */
  async withTimeout<T>(timeoutMs: number, work: (progress: Progress) => Promise<T>): Promise<T | undefined> {
    const part = new Progress({ parent: this, timeoutMs });
    try {
      return await work(part);
    } catch (error) {
      if (this.signal.aborted || error !== part.signal.reason) throw error;
      return undefined;
    } finally {
      part.finish();
    }
  }

  /** Waits for something that is up to the person. If the time runs out first, the request fails with `timeoutError`. */
  waitForPerson<T>(work: Promise<T>, timeoutError: () => TabreinError): Promise<T> {
    return this.#wait(work, this.request.pausesForPerson, timeoutError);
  }

  /**
   * Waits for the answer to a question, whose time counts towards no timeout. If the question stays open without the
   * request, that ends with `stillOpen` after a while, so that its agent can tell the person.
   */
  async waitForAnswer<T>(answer: Promise<T>, stillOpen?: () => TabreinError): Promise<T> {
    const { pausesForPerson, canBeRepeated } = this.request;
    const tells = stillOpen && canBeRepeated && !pausesForPerson;
    const timer = tells ? setTimeout(() => this.abort(stillOpen()), TELL_AFTER_MS) : undefined;
    return this.#wait(answer, true, this.request.timeoutError).finally(() => clearTimeout(timer));
  }

  async #wait<T>(work: Promise<T>, stopsClocks: boolean, timeoutError: RequestState["timeoutError"]): Promise<T> {
    const { request } = this;
    const line: Progress[] = [];
    for (let each: Progress | undefined = this; each; each = each.#parent) line.push(each);
    const restarts = stopsClocks ? line.map((each) => each.stopClock()) : [];
    const startedAt = performance.now();
    const usualError = request.timeoutError;
    request.timeoutError = timeoutError;
    request.waitsForPerson++;
    stateChanged();
    try {
      return await this.race(work);
    } finally {
      request.timeoutError = usualError;
      request.waitsForPerson--;
      for (const waited of new Set(line.map((each) => each.request))) waited.personMs += performance.now() - startedAt;
      stateChanged();
      for (const restart of restarts) restart();
    }
  }

  /** Returns the function that starts it again. */
  stopClock(): () => void {
    const leftMs = this.#deadline - Date.now();
    clearTimeout(this.#timer);
    this.#deadline = Number.POSITIVE_INFINITY;
    return () => this.#startClock(leftMs);
  }

  finish(): void {
    clearTimeout(this.#timer);
    this.#isFinished = true;
    for (const cleanUp of this.#onFinish.splice(0)) cleanUp();
  }

  /** Returns the function that removes the listener. */
  #whenAborted(listener: (reason: unknown) => void): () => void {
    if (this.signal.aborted) listener(this.signal.reason);
    else this.#onAbort.add(listener);
    return () => void this.#onAbort.delete(listener);
  }

  #startClock(ms: number): void {
    if (ms === Number.POSITIVE_INFINITY || this.#isFinished) return;
    this.#deadline = Date.now() + ms;
    this.#timer = setTimeout(() => this.abort(this.request.timedOut(this.#timeoutMs)), ms);
  }
}

/** For work that no request is waiting for, such as cleaning up. Resolves with undefined when it fails. */
export async function inBackground<T>(
  timeoutMs: number,
  work: (progress: Progress) => Promise<T>,
): Promise<T | undefined> {
  const progress = new Progress({ timeoutMs });
  try {
    return await progress.race(work(progress));
  } catch {
    return undefined;
  } finally {
    progress.finish();
  }
}
