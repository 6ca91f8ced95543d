/**
 * Runs in the page's main world, from its source text, so it can use nothing outside itself. During an action it
 * reports to the page script the short timers that the action's event handlers set. That is the only way to know
 * whether a page that has not changed yet is about to.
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
      // A toast's own timer tells that it is shown anew.
      if (delay > 1000) dispatchEvent(new CustomEvent(`${channel}:long`, { detail: delay }));
      // A timer that is set outside any event handler is the page's background work, and so is a long chain of timers.
      const isCausedByEvent = depth > 0 ? depth < 4 : window.event !== undefined;
      if (typeof callback !== "function" || delay > 1000 || !isCausedByEvent)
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

  const onCommand = (event: Event): void => {
    const command: unknown = Reflect.get(event, "detail");
    event.preventDefault();
    pending.clear();
    if (command === "watch") restore ??= watch();
    else if (command !== "present") {
      restore?.();
      restore = undefined;
    }
    if (command === "leave") removeEventListener(channel, onCommand);
  };
  if (dispatchEvent(new CustomEvent(channel, { detail: "present", cancelable: true })))
    addEventListener(channel, onCommand);
}
