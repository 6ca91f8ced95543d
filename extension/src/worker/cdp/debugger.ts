import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import type { Progress } from "../base/progress.ts";
import { explained, failureOf, wasDetached } from "./errors.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type CdpParams<Method extends keyof Commands> = Commands[Method]["paramsType"][0];
export type CdpResult<Method extends keyof Commands> = Commands[Method]["returnType"];
export type CdpEvent<Name extends keyof Events> = Events[Name][0];

export interface DebuggerHooks {
  /** Prepares the tab, or a frame that has a process of its own, each time that it is attached. */
  setUp(sessionId: string | undefined): Promise<unknown>;
  /** Tells whether it removed any. */
  removeExtensionFrames(): Promise<boolean>;
  /** An earlier worker has left the tab attached, and it is about to be detached. */
  beforeReattach(): Promise<void>;
  afterEvent(): void;
  onCall(method: string, params: unknown, handled: Promise<unknown>): void;
}

const debuggers = new Map<number | undefined, TabDebugger>();

/** It gets the tab's events until it has been released, which is a moment after its lease has ended. */
export function debuggerOf(tabId: number | undefined): TabDebugger | undefined {
  return debuggers.get(tabId);
}

/** The CDP connection to one tab and its out-of-process frames. It attaches again when the browser has detached it. */
export class TabDebugger {
  /** The sessions of out-of-process frames. */
  readonly children = new Set<string>();
  readonly #tabId: number;
  readonly #hooks: DebuggerHooks;
  readonly #listeners = new Map<string, ((params: never, sessionId: string | undefined) => void)[]>();
  readonly #detachListeners: (() => void)[] = [];
  #attaching: Promise<void> | undefined;
  #attached = false;
  #isSetUp = false;
  #released = false;

  constructor(tabId: number, hooks: DebuggerHooks) {
    this.#tabId = tabId;
    this.#hooks = hooks;
    debuggers.set(tabId, this);
    this.on("Target.attachedToTarget", ({ sessionId, targetInfo, waitingForDebugger }) => {
      if (targetInfo.type === "iframe") {
        this.children.add(sessionId);
        hooks.setUp(sessionId).catch(() => {});
      }
      if (waitingForDebugger) this.insist("Runtime.runIfWaitingForDebugger", undefined, sessionId).catch(() => {});
    });
    this.on("Target.detachedFromTarget", ({ sessionId }) => this.children.delete(sessionId));
  }

  on<Name extends keyof Events>(
    name: Name,
    listener: (params: CdpEvent<Name>, sessionId: string | undefined) => void,
  ): void {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  /** From then until it is attached again, no event arrives. */
  whenDetached(listener: () => void): void {
    this.#detachListeners.push(listener);
  }

  dispatch(name: string, params: unknown, sessionId: string | undefined): void {
    const listeners = this.#listeners.get(name);
    if (!listeners) return;
    for (const listener of listeners) listener(params as never, sessionId);
    this.#hooks.afterEvent();
  }

  get isAttached(): boolean {
    return this.#attached;
  }

  /** Whether the calls that prepare the tab have been made, even if it has not answered them yet. */
  get isSetUp(): boolean {
    return this.#isSetUp;
  }

  attach(): Promise<void> {
    this.#attaching ??= this.#attach().catch((error) => {
      this.#attaching = undefined;
      throw explained(error);
    });
    return this.#attaching;
  }

  /** The browser has detached us. */
  onDetached(): void {
    // An attempt that is under way notices by itself.
    if (this.#attached) this.#attaching = undefined;
    this.#attached = this.#isSetUp = false;
    this.children.clear();
    for (const listener of this.#detachListeners) listener();
    this.#hooks.afterEvent();
  }

  /** Detaches for good, which undoes every emulation and interception, and removes all listeners. */
  async release(): Promise<void> {
    this.#released = true;
    if (debuggers.get(this.#tabId) === this) debuggers.delete(this.#tabId);
    this.#listeners.clear();
    this.onDetached();
    await chrome.debugger.detach({ tabId: this.#tabId }).catch(() => {});
  }

  /** Checked by the request's gate. Once attached, calls leave in the order that they are made, without waiting for each other. */
  async send<Method extends keyof Commands>(
    method: Method,
    params: CdpParams<Method>,
    progress: Progress,
    sessionId?: string,
  ): Promise<CdpResult<Method>> {
    if (!this.#attached) await progress.race(this.attach());
    progress.signal.throwIfAborted();
    progress.gate?.checkUse();
    const sentAt = performance.now();
    try {
      const handled = this.post(method, params, sessionId);
      this.#hooks.onCall(method, params, handled);
      return await progress.race(handled);
    } catch (error) {
      if (wasDetached(error) && sessionId === undefined) this.onDetached();
      throw progress.signal.aborted ? progress.signal.reason : explained(error, method);
    } finally {
      progress.request.addCdpCall(sentAt);
    }
  }

  /** A call that belongs to no request, and so passes no gate. */
  post<Method extends keyof Commands>(
    method: Method,
    params: CdpParams<Method>,
    sessionId?: string,
  ): Promise<CdpResult<Method>> {
    return chrome.debugger.sendCommand(
      { tabId: this.#tabId, sessionId },
      method,
      params as Record<string, unknown>,
    ) as Promise<CdpResult<Method>>;
  }

  /** For a call that the page is paused for. Beside another extension's frame, the browser goes on pausing and takes no call. */
  async insist<Method extends keyof Commands>(
    method: Method,
    params: CdpParams<Method>,
    sessionId?: string,
  ): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return void (await this.post(method, params, sessionId));
      } catch (error) {
        if (attempt > 4 || failureOf(error) !== "extension_frame") throw error;
        await this.#hooks.removeExtensionFrames();
      }
    }
  }

  async #attach(): Promise<void> {
    const target = { tabId: this.#tabId };
    for (let attempt = 1; !this.#released; attempt++) {
      try {
        await chrome.debugger.attach(target, "1.3");
        this.#isSetUp = !this.#released;
        if (this.#isSetUp) await this.#hooks.setUp(undefined);
        break;
      } catch (error) {
        if (attempt > 4) throw error;
        // After a worker restart the attachment is our own, but its frames' sessions are no longer known.
        if (failureOf(error) === "already_attached") {
          await this.#hooks.beforeReattach();
          await chrome.debugger.detach(target);
        } else if (!wasDetached(error)) throw error;
        else if (!(await this.#hooks.removeExtensionFrames()) && attempt > 2) throw error;
      }
    }
    if (this.#released) {
      await chrome.debugger.detach(target).catch(() => {});
      throw new Error("the tab was released");
    }
    this.#attached = true;
  }
}
