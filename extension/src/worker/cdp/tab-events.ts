import { createNanoEvents } from "nanoevents";
import type { PageMessage } from "../../common/page-messages.ts";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "./frame.ts";

/** What is known of a tab as plain data, which outlives the worker. */
export interface TabState {
  tabId: number;
  targetId: string;
  /** Tells the page script when the tab has passed to another user of it, whose refs are different. */
  key: string;
  url: string;
  /** Counts the changes that were seen in the tab, across its documents. */
  version: number;
}

/** What a tab tells its listeners, beside the events of CDP. */
interface Events {
  /**
   * The debugger is being attached to the tab, or to the out-of-process frame with this session id. Detaching undoes all
   * settings, so a listener makes its own again, and hands each call to `waitFor`.
   */
  attach(sessionId: string | undefined, waitFor: (call: Promise<unknown>) => void): void;
  /** A document's page script has connected. */
  frame(frame: Frame): void;
  message(message: PageMessage, frame: Frame): void;
  /** The main frame has a new document. `details` says how the browser was asked for it. */
  navigation(details: chrome.webNavigation.WebNavigationTransitionCallbackDetails): void;
  extensionFramesRemoved(): void;
}

/** A tab's events, and waits for any condition that they can change. */
export class TabEmitter {
  readonly #emitter = createNanoEvents<Events>();
  readonly #waiters = new Set<() => void>();
  readonly #closed: AbortSignal;

  /** When `closed` is aborted, all listeners are removed and all waits fail. */
  constructor(closed: AbortSignal) {
    this.#closed = closed;
    closed.addEventListener("abort", () => {
      this.#emitter.events = {};
      this.notify();
    });
  }

  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void {
    this.#emitter.on(name, listener);
  }

  emit<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): void {
    this.#emitter.emit(name, ...args);
  }

  /** Resolves with the first value of `test` that is not false or undefined. It is called again after each event. */
  async until<T>(test: () => T | false | undefined, progress: Progress): Promise<T> {
    for (;;) {
      const value = test();
      if (value !== false && value !== undefined) return value;
      this.#closed.throwIfAborted();
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#waiters.add(resolve);
      await progress.race(promise).finally(() => this.#waiters.delete(resolve));
    }
  }

  /** Has every wait test its condition again. */
  notify(): void {
    for (const wake of this.#waiters) wake();
  }
}
