/** The page script's end of `main-world/timers.ts`. A page can make it lie, which costs a bounded wait at most. */
class Timers {
  /** The delay of the shortest timer that the action has set and that has not fired. */
  shortest: number | undefined;
  #channel = "";
  #onChange = (): void => {};

  start(channel: string, signal: AbortSignal): void {
    this.#channel = channel;
    const hear = (event: Event): void => {
      const delay: unknown = Reflect.get(event, "detail");
      this.shortest = typeof delay === "number" && delay >= 0 ? delay : undefined;
      this.#onChange();
    };
    addEventListener(`${channel}:pending`, hear, { signal });
    signal.addEventListener("abort", () => this.#order("leave"));
  }

  watch(): void {
    this.#order("watch");
  }

  stop(): void {
    this.#order("stop");
  }

  /** Resolves when no timer of up to `delayMs` is left, or after `maxMs`. */
  async drained(delayMs: number, maxMs: number): Promise<void> {
    const isDrained = (): boolean => this.shortest === undefined || this.shortest > delayMs;
    if (isDrained()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, maxMs);
    // A later task, so that what the timer queued has run too.
    this.#onChange = (): void => void setTimeout(() => isDrained() && resolve());
    await promise;
    clearTimeout(timer);
  }

  #order(order: string): void {
    this.shortest = undefined;
    dispatchEvent(new CustomEvent(this.#channel, { detail: order }));
  }
}

export const timers = new Timers();
