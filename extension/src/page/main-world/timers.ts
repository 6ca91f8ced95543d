/**
 * Runs in the page's own world, from its source text, so it can use nothing outside itself. For the length of an
 * action it tells the page script of the short timers that the action's handlers set: only that shows whether a page
 * that has not changed yet is about to.
 */
export function reportTimers(channel: string): void {
  const pending = new Map<string, number>();
  let restore: (() => void) | undefined;
  let depth = 0;

  const report = (): void =>
    void dispatchEvent(
      new CustomEvent(`${channel}:pending`, { detail: pending.size > 0 ? Math.min(...pending.values()) : -1 }),
    );

  const tracking = (kind: string): ProxyHandler<(...args: never[]) => number> => ({
    apply(schedule, self, [callback, ...rest]: unknown[]): unknown {
      const delay = kind === "frame" ? 0 : Number(rest[0]) || 0;
      // A timer outside any event belongs to the page's own rhythm, and so does a long chain of them.
      const follows = depth > 0 ? depth < 4 : window.event !== undefined;
      if (typeof callback !== "function" || delay > 1000 || !follows)
        return Reflect.apply(schedule, self, [callback, ...rest]);
      const level = depth + 1;
      const run = function (this: unknown, ...args: unknown[]): unknown {
        depth = level;
        try {
          return Reflect.apply(callback, this, args);
        } finally {
          depth = 0;
          if (pending.delete(kind + id)) report();
        }
      };
      const id: number = Reflect.apply(schedule, self, [run, ...rest]);
      if (restore) pending.set(kind + id, delay);
      report();
      return id;
    },
  });

  const clearing = (kind: string): ProxyHandler<(...args: never[]) => void> => ({
    apply(clear, self, args: unknown[]): unknown {
      if (pending.delete(kind + args[0])) report();
      return Reflect.apply(clear, self, args);
    },
  });

  const watch = (): (() => void) => {
    const originals = { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame };
    const proxies: Record<string, unknown> = {
      setTimeout: new Proxy(setTimeout, tracking("timer")),
      clearTimeout: new Proxy(clearTimeout, clearing("timer")),
      requestAnimationFrame: new Proxy(requestAnimationFrame, tracking("frame")),
      cancelAnimationFrame: new Proxy(cancelAnimationFrame, clearing("frame")),
    };
    Object.assign(window, proxies);
    return () => {
      for (const [name, original] of Object.entries(originals))
        if (Reflect.get(window, name) === proxies[name]) Reflect.set(window, name, original);
    };
  };

  const obey = (event: Event): void => {
    const order: unknown = Reflect.get(event, "detail");
    event.preventDefault();
    pending.clear();
    if (order === "watch") restore ??= watch();
    else if (order !== "present") {
      restore?.();
      restore = undefined;
    }
    if (order === "leave") removeEventListener(channel, obey);
  };
  if (dispatchEvent(new CustomEvent(channel, { detail: "present", cancelable: true }))) addEventListener(channel, obey);
}
