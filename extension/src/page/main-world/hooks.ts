/**
 * What the scripts of the page's main world share. Each of them, and this too, runs from its source text before the page's
 * own scripts, so it can use nothing outside itself. They talk to the page script with events on a channel.
 */

/** A page may declare its own `URL` or `Map` later. The scripts keep the browser's. */
export const KEPT_GLOBALS =
  "AbortController, CustomEvent, DOMException, Event, EventSource, EventTarget, FormData, Map, MessagePort, Promise, " +
  "Proxy, Reflect, Request, Response, UIEvent, URL, URLSearchParams, WebSocket, Worker, XMLHttpRequest, addEventListener, performance";

/** `proceed` calls the original, by default with the same arguments. */
type Call = (proceed: (args?: unknown[]) => unknown, args: unknown[], self: object) => unknown;

export interface Hooks {
  /** Aborted when the tab is released. */
  signal: AbortSignal;
  /** Tells whether the page script has answered yes. */
  send(name: string, detail?: unknown, to?: Window): boolean;
  on(name: string, listener: (event: Event) => void): void;
  /** Until the tab is released. Does nothing if there is no such method. */
  wrap(owner: object | undefined, name: string, call: Call): void;
}

/** Undefined if that script is there already. */
export function hooksFor(channel: string, script: string): Hooks | undefined {
  const ended = new AbortController();
  const { signal } = ended;
  const send: Hooks["send"] = (name, detail, to = window) =>
    !to.dispatchEvent(new CustomEvent(`${channel}:${name}`, { detail, cancelable: true }));
  const on: Hooks["on"] = (name, listener) => addEventListener(`${channel}:${name}`, listener, { signal });
  const wrap: Hooks["wrap"] = (owner, name, call) => {
    const original: unknown = owner && Reflect.get(owner, name);
    if (!owner || typeof original !== "function") return;
    const proxy = new Proxy(original, {
      apply(target, self, args): unknown {
        const proceed = (given: unknown[] = args): unknown => Reflect.apply(target, self, given);
        return signal.aborted ? proceed() : call(proceed, args, self);
      },
    });
    Reflect.set(owner, name, proxy);
    signal.addEventListener("abort", () => {
      // A window that has gone to another origin has no prototype, and may not be touched.
      if (Object.getPrototypeOf(owner) && Reflect.get(owner, name) === proxy) Reflect.set(owner, name, original);
    });
  };
  if (send(`has-${script}`)) return undefined;
  on(`has-${script}`, (event) => event.preventDefault());
  on("leave", () => ended.abort());
  return { signal, send, on, wrap };
}
