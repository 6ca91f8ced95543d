import { TabreinError } from "#protocol/errors.ts";
import type { Delivery, FromPage, PageArgs, PageMethod, PageValue, ToPage } from "../../common/page-api.ts";
import { hear } from "../person/reins.ts";
import type { Progress } from "../pipeline/progress.ts";
import { isReadOnly, mayAsk } from "../policy/clearance.ts";
import type { Tab } from "./tab.ts";

/** The document went away under a call. Whoever has not acted yet tries the next one. */
export class FrameGone extends TabreinError {
  constructor() {
    super("cdp_failed", "the page was replaced while it was being used", "take a snapshot to see where it stands");
  }
}

/** These only wind up input that was sent before a hold began. */
const CLOSES_ACTION = new Set<PageMethod>([
  "finish",
  "readBack",
  "readChecked",
  "readSelection",
  "hideOverlay",
  "removeExtensionFrames",
]);

const WAITS_FOR_PAINT = new Set<PageMethod>(["nextChange", "nextFrame", "settle", "scroll", "throughFrame"]);

/** The page script of one document, through its port. */
export class Frame {
  readonly id: number;
  readonly documentId: string;
  /** The address whose rule holds here. A document without one of its own has that of the page. */
  readonly site: string;
  /** The frames in this document, by the key of their element. */
  readonly childIds = new Map<number, number>();
  /** What the page last told of the input that it got. */
  delivery: Delivery = { verdict: "unseen" };
  gone = false;
  readonly #port: chrome.runtime.Port;
  readonly #tab: Tab;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #calls = 0;
  #changes = 0;

  constructor(port: chrome.runtime.Port, tab: Tab) {
    const { frameId = 0, documentId = "", origin = "", url = "" } = port.sender ?? {};
    this.id = frameId;
    this.documentId = documentId;
    this.site = [origin, url].find((address) => address.startsWith("http")) ?? tab.url;
    this.#port = port;
    this.#tab = tab;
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
    if (!CLOSES_ACTION.has(method)) this.#tab.hold.check();
    if (WAITS_FOR_PAINT.has(method)) this.#tab.painter.wake();
    const id = ++this.#calls;
    const { nextRef } = this.#tab.session;
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(id, answer);
    this.post({
      type: "call",
      id,
      method,
      args,
      nextRef,
      expiresAt: progress.deadline,
      readOnly: isReadOnly(this.#tab.session, this.site) && !mayAsk(this.#tab.session, this.site),
    });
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
    if (message.type !== "answer") {
      hear(message, this, this.#tab, this.#tab.session.core);
      return;
    }
    const answer = this.#pending.get(message.id);
    if (!answer) return;
    this.#pending.delete(message.id);
    this.#tab.session.takeRefsUpTo(message.nextRef);
    if (message.changes !== this.#changes) this.#tab.lease.version++;
    this.#changes = message.changes;
    if ("error" in message) answer.reject(TabreinError.fromWire(message.error));
    else answer.resolve(message.value);
  }
}
