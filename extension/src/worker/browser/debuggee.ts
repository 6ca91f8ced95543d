import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import type { Progress } from "../pipeline/progress.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type CdpParams<Method extends keyof Commands> = Commands[Method]["paramsType"][0];
export type CdpResult<Method extends keyof Commands> = Commands[Method]["returnType"];
export type CdpEvent<Name extends keyof Events> = Events[Name][0];

/** The browser's words for a tab that holds another extension's frame. */
const FOREIGN_FRAME = /different extension/;

export interface DebuggeeOwner {
  /** Readies the tab, or a frame that has a process of its own, each time that it is attached. */
  setUp(sessionId: string | undefined): Promise<unknown>;
  /** Tells whether it removed any. */
  removeExtensionFrames(): Promise<boolean>;
  afterEvent(): void;
  /** Throws when a request may not make the call now. */
  beforeCall(method: string): void;
  onCall(method: string, params: unknown, handled: Promise<unknown>): void;
}

/** The CDP connection to one tab and its out-of-process frames. It attaches again when it was thrown out. */
export class Debuggee {
  /** The sessions of out-of-process frames. */
  readonly children = new Set<string>();
  readonly #tabId: number;
  readonly #owner: DebuggeeOwner;
  readonly #listeners = new Map<string, ((params: never, sessionId: string | undefined) => void)[]>();
  #attaching: Promise<void> | undefined;
  #attached = false;
  #released = false;

  constructor(tabId: number, owner: DebuggeeOwner) {
    this.#tabId = tabId;
    this.#owner = owner;
    this.on("Target.attachedToTarget", ({ sessionId }) => {
      this.children.add(sessionId);
      owner.setUp(sessionId).catch(() => {});
    });
    this.on("Target.detachedFromTarget", ({ sessionId }) => this.children.delete(sessionId));
  }

  on<Name extends keyof Events>(
    name: Name,
    listener: (params: CdpEvent<Name>, sessionId: string | undefined) => void,
  ): void {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  dispatch(name: string, params: unknown, sessionId: string | undefined): void {
    const listeners = this.#listeners.get(name);
    if (!listeners) return;
    for (const listener of listeners) listener(params as never, sessionId);
    this.#owner.afterEvent();
  }

  get isAttached(): boolean {
    return this.#attached;
  }

  attach(): Promise<void> {
    this.#attaching ??= this.#attach().catch((error) => {
      this.#attaching = undefined;
      throw explained(error);
    });
    return this.#attaching;
  }

  /** The browser has detached us. */
  lost(): void {
    // An attempt that is under way notices by itself.
    if (this.#attached) this.#attaching = undefined;
    this.#attached = false;
    this.children.clear();
  }

  /** For good. It undoes every emulation and interception. */
  async release(): Promise<void> {
    this.#released = true;
    this.lost();
    await chrome.debugger.detach({ tabId: this.#tabId }).catch(() => {});
  }

  /** Once attached, calls leave in the order that they are made, without waiting for each other. */
  async send<Method extends keyof Commands>(
    method: Method,
    params: CdpParams<Method>,
    progress: Progress,
    sessionId?: string,
  ): Promise<CdpResult<Method>> {
    if (!this.#attached) await progress.race(this.attach());
    progress.signal.throwIfAborted();
    this.#owner.beforeCall(method);
    const sentAt = performance.now();
    try {
      const handled = this.post(method, params, sessionId);
      this.#owner.onCall(method, params, handled);
      return await progress.race(handled);
    } catch (error) {
      if (wasThrownOut(error) && sessionId === undefined) this.lost();
      throw progress.signal.aborted ? progress.signal.reason : explained(error, method);
    } finally {
      progress.trail.addCdpCall(sentAt);
    }
  }

  /** A call that belongs to no request. */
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

  async #attach(): Promise<void> {
    const target = { tabId: this.#tabId };
    for (let attempt = 1; !this.#released; attempt++) {
      try {
        await chrome.debugger.attach(target, "1.3");
        if (!this.#released) await this.#owner.setUp(undefined);
        break;
      } catch (error) {
        if (attempt > 4) throw error;
        // After a worker restart the attachment is our own, but its frames' sessions are no longer known.
        if (/already attached/.test(messageOf(error))) await chrome.debugger.detach(target);
        else if (!wasThrownOut(error)) throw error;
        else if (!(await this.#owner.removeExtensionFrames()) && attempt > 2) throw error;
      }
    }
    if (this.#released) {
      await chrome.debugger.detach(target).catch(() => {});
      throw new Error("the tab is no longer leased");
    }
    this.#attached = true;
  }
}

/** Whether a call failed because the browser had taken the debugger off the tab. */
export function wasThrownOut(error: unknown): boolean {
  return (
    FOREIGN_FRAME.test(messageOf(error)) ||
    /Detached while|Debugger is not attached|another extension/.test(messageOf(error))
  );
}

function explained(error: unknown, method?: string): TabreinError {
  if (error instanceof TabreinError) return error;
  const message = messageOf(error).replace(/^\{"code":-?\d+,"message":"(.*?)".*\}$/, "$1");
  if (FOREIGN_FRAME.test(message)) {
    return new TabreinError(
      "cdp_failed",
      "another extension's frame is in the page, and the browser keeps Tabrein out while it is there",
      "ask the person to switch that extension (often a password manager) off for this site",
      { reason: "foreign_frame" },
    );
  }
  if (/Cannot access|cannot be scripted|Cannot attach to this/.test(message)) {
    return new TabreinError(
      "permission_denied",
      `the browser keeps extensions out of this page: ${message}`,
      "navigate to an ordinary web page, or use another tab",
    );
  }
  return new TabreinError(
    "cdp_failed",
    method ? `${method} failed: ${message}` : `cannot attach to the tab: ${message}`,
    "take a snapshot to see where the page stands",
  );
}
