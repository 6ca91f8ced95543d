/** Timers up to this long are awaited before a value is read back, because they may revert it. */
export const REVERT_MS = 200;

/**
 * The page script's side of `main-world/timers.ts`. A page can forge its events, which at worst causes a wait of
 * limited length.
 */
class Timers {
  /** The delay of the shortest timer that the action has set and that has not fired. */
  shortest: number | undefined;
  #channel = "";
  readonly #waiting = new Set<() => void>();

  start(channel: string, signal: AbortSignal): void {
    this.#channel = channel;
    const onPending = (event: Event): void => {
      const delay: unknown = Reflect.get(event, "detail");
      this.shortest = typeof delay === "number" && delay >= 0 ? delay : undefined;
      for (const check of this.#waiting) check();
    };
    addEventListener(`${channel}:pending`, onPending, { signal });
    signal.addEventListener("abort", () => this.#sendCommand("leave"));
  }

  watch(): void {
    this.#sendCommand("watch");
  }

  stop(): void {
    this.#sendCommand("stop");
  }

  /** Resolves when no timer of up to `delayMs` is left, or after `maxMs`. */
  async drained(delayMs: number, maxMs: number): Promise<void> {
    const isDrained = (): boolean => this.shortest === undefined || this.shortest > delayMs;
    if (isDrained()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, maxMs);
    // Checks in a later task, so that the work which the timer queued has run too.
    const check = (): void => void setTimeout(() => isDrained() && resolve());
    this.#waiting.add(check);
    await promise;
    this.#waiting.delete(check);
    clearTimeout(timer);
  }

  #sendCommand(command: string): void {
    this.shortest = undefined;
    dispatchEvent(new CustomEvent(this.#channel, { detail: command }));
  }
}

export const timers = new Timers();
