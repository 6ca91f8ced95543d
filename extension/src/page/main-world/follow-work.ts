import type { TIMES } from "#protocol/times.ts";
import type { Hooks } from "./hooks.ts";

/**
 * Follows each chain of timers, requests and messages back to what began it, which the browser does not tell. That is
 * the only way to know that a page which has not changed yet is about to, and to tell an action's work from a poll.
 */
export function followWork({ signal, send, on, wrap: wrapAlways }: Hooks, times: typeof TIMES): void {
  /** A page that was there first may have replaced anything that this relies on. Its own call must work all the same. */
  const wrap: Hooks["wrap"] = (owner, name, call) =>
    wrapAlways(owner, name, (proceed, args, self) => {
      let own: { result: unknown } | "failed" | undefined;
      const tracked = (given?: unknown[]): unknown => {
        own = "failed";
        own = { result: proceed(given) };
        return own.result;
      };
      try {
        return call(tracked, args, self);
      } catch (error) {
        if (own === "failed") throw error;
        return own ? own.result : proceed();
      }
    });

  /** A chain that is longer than one of these never ends: it is a ticker or a poll. */
  const [maxSteps, maxTimersInARow, maxLikeRequests] = [100, 4, 2];
  /** How many promise continuations after a callback still count as a part of it. */
  const maxContinuations = 100;

  interface Chain {
    /** 0 is the loading of the document. */
    action: number;
    steps: number;
    timersInARow: number;
    /** The sum of its timers. */
    delay: number;
    requests: string[];
  }
  /** `null` is the page's own background work, and `undefined` is not known. */
  type Known = Chain | null | undefined;

  const now = performance.now.bind(performance);
  const schedule = setTimeout.bind(window);
  const pending = new Map<unknown, number>();
  const chains = new WeakMap<object, Known>();
  let [action, inputAt, openUntil, reported] = [0, 0, 0, -1];
  let strayRequests: string[] = [];
  let current: Known;
  let continuationsLeft = 0;

  const report = (): void => {
    const shortest = pending.size > 0 ? Math.min(...pending.values()) : -1;
    if (shortest !== reported) send("work-pending", shortest);
    reported = shortest;
  };
  const add = (key: unknown, chain: Known, delay: number): void => {
    if (chain?.action !== action || delay > times.stalled) return;
    pending.set(key, delay);
    report();
  };
  const remove = (key: unknown): void => void (pending.delete(key) && report());

  /** For the rest of this task. */
  const enter = async (chain: Known): Promise<void> => {
    const isFollowing = continuationsLeft > 0;
    [current, continuationsLeft] = [chain ?? null, maxContinuations];
    if (isFollowing) return;
    while (--continuationsLeft > 0) await null;
    current = undefined;
  };

  const isLoading = (): boolean => {
    const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    // Each of these is 0 until it has happened, so the end is 0 in a handler of `load`.
    const { domComplete = 0, loadEventStart = 0, loadEventEnd = 0 } = entry ?? {};
    if (document.readyState !== "complete" || loadEventStart > loadEventEnd) return true;
    return now() < Math.max(domComplete, loadEventEnd) + times.lag;
  };

  const chainNow = (): Known => {
    if (current !== undefined) return current;
    const { event } = window;
    const source = event?.target;
    if (source && chains.has(source)) return chains.get(source);
    if (source instanceof WebSocket || source instanceof EventSource || source instanceof Worker) return null;
    if (source instanceof MessagePort && lastPost) return lastPost.chain;
    if (action === 0 ? !isLoading() : now() > openUntil) return undefined;
    // What has no known source may be the page's own after all, and must not keep an action waiting for ever.
    const isInput = event?.isTrusted === true && event instanceof UIEvent;
    const delay = isInput || action === 0 || event?.isTrusted === false ? 0 : now() - inputAt;
    return { action, steps: 0, timersInARow: 0, delay, requests: delay === 0 ? [] : strayRequests };
  };

  const next = (from: Known, more: Partial<Chain>): Chain | null =>
    from && from.steps < maxSteps ? { ...from, steps: from.steps + 1, ...more } : null;

  for (const [start, stop, kind] of [
    ["setTimeout", "clearTimeout", "timer"],
    ["setInterval", "clearInterval", "ticker"],
    ["requestAnimationFrame", "cancelAnimationFrame", "frame"],
  ] as const) {
    const keyOf = (id: unknown): string => `${kind === "frame"} ${id}`;
    wrap(window, start, (proceed, [callback, ...rest]) => {
      if (typeof callback !== "function") return proceed();
      const from = kind === "ticker" ? null : chainNow();
      const ms = kind === "frame" ? 0 : Number(rest[0]) || 0;
      // A toast's own timer tells that it is shown anew.
      if (from && ms > times.brief) send("work-long-timer", ms);
      const chain =
        from && from.timersInARow < maxTimersInARow
          ? next(from, { timersInARow: from.timersInARow + 1, delay: from.delay + ms })
          : null;
      const setAt = now();
      function run(this: unknown, ...args: unknown[]): unknown {
        // A debounce that finds new input sets its timer again, and is no ticker for that.
        void enter(
          chain && chain.action === action && inputAt > setAt ? { ...chain, timersInARow: 0, delay: 0 } : chain,
        );
        try {
          return Reflect.apply(callback as () => unknown, this, args);
        } finally {
          remove(keyOf(id));
        }
      }
      const id = proceed([run, ...rest]);
      add(keyOf(id), chain, chain?.delay ?? 0);
      return id;
    });
    wrap(window, stop, (proceed, args) => {
      remove(keyOf(args[0]));
      return proceed();
    });
  }

  /** Tells requests to one address apart. A body that cannot be read at once is like no other. */
  const printOf = (body: unknown): string => {
    const isFields = body instanceof URLSearchParams || body instanceof FormData;
    const text = isFields ? [...body].join() : (body ?? "");
    if (typeof text !== "string") return `#${now()}`;
    let hash = 0;
    for (const character of text.slice(0, 5000).replace(/\d{10,}/g, ""))
      hash = (hash * 31 + character.charCodeAt(0)) | 0;
    return String(hash);
  };

  /** Tells the page script whose request this is, and gives the chain of its answer. */
  const claim = (method: string, address: string, body: unknown, isOneWay: boolean = false): Chain | null => {
    const url = new URL(address, document.baseURI);
    // What goes to another site without a way to read the answer is for statistics.
    const from = isOneWay && url.origin !== location.origin ? null : chainNow();
    if (from === undefined) return null;
    const print = printOf(body);
    const kind = `${method} ${url.origin}${url.pathname} ${print.replace(/^#.*/, "")}`;
    const isPoll = (from?.requests.filter((earlier) => earlier === kind).length ?? 0) >= maxLikeRequests;
    const chain = from && !isPoll ? next(from, { timersInARow: 0, requests: [...from.requests, kind] }) : null;
    if (chain && from?.requests === strayRequests) strayRequests.push(kind);
    const cause = !chain ? "page" : chain.action === 0 ? "load" : chain.action === action ? "action" : "earlier";
    url.hash = "";
    send("work-request", `${cause} ${method.toUpperCase()} ${url} ${print}`);
    return chain;
  };

  /** The worker sees the requests of the document's loading by itself, and has less patience with them. */
  const addRequest = (key: unknown, chain: Known): void => add(key, action > 0 ? chain : null, 0);

  /** For a request, it is pending only until the worker has heard of it, which knows better how long to wait. */
  const following = (promise: unknown, chain: Known, isRequest: boolean = false): Promise<unknown> => {
    addRequest(promise, chain);
    if (isRequest) schedule(() => remove(promise), times.lag);
    const onEnd = (): void => {
      void enter(chain);
      remove(promise);
    };
    return (promise as Promise<unknown>).then(
      (value) => {
        onEnd();
        if (value instanceof Response) chains.set(value, chain);
        return value;
      },
      (error) => {
        onEnd();
        throw error;
      },
    );
  };
  wrap(window, "fetch", (proceed, args) => {
    const [input, init] = args as Parameters<typeof fetch>;
    const request = input instanceof Request ? input : undefined;
    const {
      method = "GET",
      mode,
      keepalive,
    } = { method: request?.method, mode: request?.mode, keepalive: request?.keepalive, ...init };
    const body = init?.body ?? (/^(?:GET|HEAD)$/i.test(method) ? undefined : request);
    const chain = claim(String(method), request?.url ?? String(input), body, mode === "no-cors" || keepalive);
    return following(proceed(), chain, true);
  });
  for (const name of ["json", "text", "blob", "arrayBuffer"])
    wrap(Response.prototype, name, (proceed, _, self) =>
      chains.has(self) ? following(proceed(), chains.get(self)) : proceed(),
    );

  wrap(Response.prototype, "clone", (proceed, _, self) => {
    const copy = proceed() as Response;
    if (chains.has(self)) chains.set(copy, chains.get(self));
    return copy;
  });

  const opened = new WeakMap<object, string[]>();
  wrap(XMLHttpRequest.prototype, "open", (proceed, args, self) => {
    const result = proceed();
    opened.set(self, args.slice(0, 2).map(String));
    return result;
  });
  wrap(XMLHttpRequest.prototype, "send", (proceed, args, self) => {
    const [method = "", address = ""] = opened.get(self) ?? [];
    const request = self as XMLHttpRequest;
    chains.set(request, claim(method, address, args[0]));
    const result = proceed();
    if (request.readyState === XMLHttpRequest.DONE) return result;
    addRequest(request, chains.get(request));
    schedule(() => remove(request), times.lag);
    request.addEventListener("readystatechange", () => remove(request), { once: true });
    return result;
  });

  // What is sent to a socket or a worker need not be answered. The next message is taken for the answer.
  for (const [prototype, name] of [
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
  ] as const)
    wrap(prototype, name, (proceed, _, self) => {
      const [result, peer, chain] = [proceed(), self as EventTarget, chainNow()];
      if (!chain || pending.has(peer)) return result;
      const answer = next(chain, { delay: chain.delay + times.tick });
      chains.set(peer, answer);
      // It is no part of handling the input, which is waited for between keys.
      add(peer, chain, chain.delay + times.reflex + 1);
      const answered = new AbortController();
      const end = (): void => {
        if (answered.signal.aborted) return;
        answered.abort();
        schedule(() => chains.get(peer) === answer && chains.delete(peer));
        remove(peer);
      };
      peer.addEventListener("message", end, { signal: answered.signal });
      schedule(end, times.brief);
      return result;
    });

  // Frameworks queue their rendering with a message to themselves. One of ours, sent after it, arrives after it.
  let lastPost: { chain: Known } | undefined;
  let postsLeft = 0;
  const { port1, port2 } = new MessageChannel();
  const postOwn = port2.postMessage.bind(port2);
  port1.onmessage = (): void => {
    if (--postsLeft > 0) return;
    lastPost = undefined;
    remove(port1);
  };
  wrap(MessagePort.prototype, "postMessage", (proceed) => {
    const [result, chain] = [proceed(), next(chainNow(), {})];
    lastPost = { chain: chain ?? lastPost?.chain ?? null };
    add(port1, chain, 0);
    postsLeft++;
    postOwn(null);
    return result;
  });

  on("work-listening", () => send("work-pending", reported));
  on("work-begin", () => {
    [action, strayRequests] = [action + 1, []];
    pending.clear();
    report();
  });
  on("work-input", () => {
    [inputAt, openUntil] = [now(), now() + times.stalled];
  });
  addEventListener(
    "input",
    () => {
      if (now() < openUntil) inputAt = now();
    },
    { capture: true, signal },
  );
  on("work-end", () => {
    openUntil = Math.min(openUntil, now() + times.lag);
  });
}
