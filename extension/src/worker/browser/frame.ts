import { TabreinError } from "../../protocol/errors.ts";
import type { Delivery, FromPage, PageArgs, PageMethod, PageValue, ToPage } from "../../protocol/page-api.ts";
import type { Progress } from "../pipeline/progress.ts";

/** The document went away under a call. Whoever has not acted yet tries the next one. */
export class FrameGone extends TabreinError {
  constructor() {
    super("cdp_failed", "the page was replaced while it was being used", "take a snapshot to see where it stands");
  }
}

export interface RefCounter {
  readonly nextRef: number;
  takeRefsUpTo(next: number): void;
}

export interface FrameOwner {
  refs: RefCounter;
  onChange(): void;
  /** The page is about to wait for frames. */
  needsPaint(): void;
}

const WAITS_FOR_PAINT = new Set<PageMethod>(["nextChange", "nextFrame", "settle", "scroll", "throughFrame"]);

/** The page script of one document, through its port. */
export class Frame {
  readonly id: number;
  readonly documentId: string;
  readonly origin: string;
  /** The frames in this document, by the key of their element. */
  readonly childIds = new Map<number, number>();
  /** What the page last told of the input that it got. */
  delivery: Delivery = { verdict: "unseen" };
  gone = false;
  readonly #port: chrome.runtime.Port;
  readonly #owner: FrameOwner;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #calls = 0;
  #changes = 0;

  constructor(port: chrome.runtime.Port, owner: FrameOwner) {
    const { frameId = 0, documentId = "", origin = "null" } = port.sender ?? {};
    this.id = frameId;
    this.documentId = documentId;
    this.origin = origin;
    this.#port = port;
    this.#owner = owner;
    port.onMessage.addListener((message: FromPage) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.drop();
    });
  }

  async ask<Method extends PageMethod>(
    method: Method,
    args: PageArgs<Method>,
    progress: Progress,
  ): Promise<PageValue<Method>> {
    progress.signal.throwIfAborted();
    if (this.gone) throw new FrameGone();
    if (WAITS_FOR_PAINT.has(method)) this.#owner.needsPaint();
    const id = ++this.#calls;
    const { nextRef } = this.#owner.refs;
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(id, answer);
    this.post({ type: "call", id, method, args, nextRef, expiresAt: progress.deadline });
    try {
      return (await progress.race(answer.promise)) as PageValue<Method>;
    } finally {
      if (this.#pending.delete(id)) this.post({ type: "abandon", id, nextRef });
    }
  }

  post(message: ToPage): void {
    try {
      if (!this.gone) this.#port.postMessage(message);
    } catch {
      this.drop();
    }
  }

  drop(): void {
    this.gone = true;
    this.#port.disconnect();
    for (const { reject } of this.#pending.values()) reject(new FrameGone());
    this.#pending.clear();
  }

  #receive(message: FromPage): void {
    if (message.type === "delivery") {
      this.delivery = message.delivery;
      return;
    }
    const answer = this.#pending.get(message.id);
    if (!answer) return;
    this.#pending.delete(message.id);
    this.#owner.refs.takeRefsUpTo(message.nextRef);
    if (message.changes !== this.#changes) this.#owner.onChange();
    this.#changes = message.changes;
    if ("error" in message) answer.reject(TabreinError.fromWire(message.error));
    else answer.resolve(message.value);
  }
}
