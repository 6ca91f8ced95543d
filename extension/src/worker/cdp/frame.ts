import { TabreinError } from "#protocol/errors.ts";
import type { Delivery } from "../../common/input.ts";
import type { PageArgs, PageMethod, PageValue } from "../../common/page-api.ts";
import type { Appearance, FromPage, PageMessage, ToPage } from "../../common/page-messages.ts";
import { RefClaims, type RefCounter } from "../../common/ref-numbers.ts";
import type { VideoSurvey } from "../../common/video-survey.ts";
import type { Progress } from "../base/progress.ts";

/** A frame that takes longer than this to answer a ping counts as hung. */
export const RESPONSE_MS = 1000;

/** The document went away during a call. A request that has not acted yet tries again in the next one. */
export class FrameGone extends TabreinError {
  constructor() {
    super("cdp_failed", "the page was replaced while it was being used", "take a snapshot to see where it stands");
  }
}

interface PendingCall extends PromiseWithResolvers<unknown> {
  claimRefs(next: number | undefined): boolean;
}

export interface FrameOptions {
  /** The address of the page, for a document that has none of its own. */
  pageUrl: string;
  refs: RefCounter;
  onMessage(message: PageMessage, frame: Frame): void;
  /** The document has changed since its last answer. */
  onChange(): void;
}

/** The page script of one document, through its port. */
export class Frame {
  readonly id: number;
  readonly documentId: string;
  /** The document's origin. For one that has none, such as a sandboxed frame, its address or else the page's. */
  readonly site: string;
  readonly hasOpaqueOrigin: boolean;
  /** The frames in this document, by the key of their element. */
  readonly childIds = new Map<number, number>();
  /** What the page last told of the input that it got. */
  delivery: Delivery = { verdict: "unseen" };
  gone = false;
  readonly #port: chrome.runtime.Port;
  readonly #options: FrameOptions;
  readonly #pending = new Map<number, PendingCall>();
  readonly #refClaims: RefClaims;
  #ping: { sentAt: number; pong: PromiseWithResolvers<true> } | undefined;
  #calls = 0;
  #changes = 0;

  constructor(port: chrome.runtime.Port, options: FrameOptions) {
    const { frameId = 0, documentId = "", origin = "", url = "" } = port.sender ?? {};
    this.id = frameId;
    this.documentId = documentId;
    this.site = [origin, url].find((address) => address.startsWith("http")) ?? options.pageUrl;
    this.hasOpaqueOrigin = origin === "null";
    this.#port = port;
    this.#options = options;
    this.#refClaims = new RefClaims(options.refs, (nextRef) => this.post({ type: "confirm-refs", nextRef }));
    port.onMessage.addListener((message: FromPage) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.drop();
    });
  }

  /** A call that does the command's work here, so the command's effect has to be allowed on this frame's site. */
  async call<M extends PageMethod>(method: M, args: PageArgs<M>, progress: Progress): Promise<PageValue<M>> {
    progress.gate?.checkUse(this.site);
    return this.callUnchecked(method, args, progress);
  }

  /** A call that only reads, so the session only has to be allowed to see this frame. */
  async read<M extends PageMethod>(method: M, args: PageArgs<M>, progress: Progress): Promise<PageValue<M>> {
    progress.gate?.checkView(this.site);
    return this.callUnchecked(method, args, progress);
  }

  /** Only for Tabrein's own needs: to find a frame, to keep input out of it, or to learn how sent input went. */
  async callUnchecked<M extends PageMethod>(method: M, args: PageArgs<M>, progress: Progress): Promise<PageValue<M>> {
    progress.signal.throwIfAborted();
    if (this.gone) throw new FrameGone();
    const id = ++this.#calls;
    const nextRef = this.#options.refs.next;
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(id, { ...answer, claimRefs: this.#refClaims.beginCall() });
    this.post({ type: "call", id, method, args, nextRef, expiresAt: progress.deadline });
    try {
      return (await progress.race(answer.promise)) as PageValue<M>;
    } finally {
      if (this.#pending.delete(id)) this.post({ type: "abandon", id });
    }
  }

  /** Answered once the document's scripts are idle. It tells nothing of what the page says. */
  appearance(progress: Progress): Promise<Appearance> {
    return this.#ask((id) => ({ type: "appearance", id }), progress);
  }

  surveyForVideo(withTexts: boolean, progress: Progress): Promise<VideoSurvey> {
    return this.#ask((id) => ({ type: "video-survey", id, withTexts }), progress);
  }

  async #ask<Answer>(message: (id: number) => ToPage, progress: Progress): Promise<Answer> {
    if (this.gone) throw new FrameGone();
    const id = ++this.#calls;
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(id, { ...answer, claimRefs: () => true });
    this.post(message(id));
    return (await progress.race(answer.promise).finally(() => this.#pending.delete(id))) as Answer;
  }

  /** A frame that has missed a ping is not waited for again until it has answered that one. */
  async isHung(progress: Progress): Promise<boolean> {
    if (this.gone) return false;
    const ping = this.#ping ?? { sentAt: Date.now(), pong: Promise.withResolvers<true>() };
    if (ping !== this.#ping) {
      this.#ping = ping;
      this.post({ type: "ping" });
    }
    const leftMs = ping.sentAt + RESPONSE_MS - Date.now();
    return leftMs <= 0 || !(await progress.withTimeout(leftMs, (limited) => limited.race(ping.pong.promise)));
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
    this.#ping?.pong.resolve(true);
    for (const { reject } of this.#pending.values()) reject(new FrameGone());
    this.#pending.clear();
  }

  #receive(message: FromPage): void {
    if (message.type === "answer") this.#takeAnswer(message);
    else if (message.type === "delivery") this.delivery = message.delivery;
    else if (message.type === "pong") {
      this.#ping?.pong.resolve(true);
      this.#ping = undefined;
    } else this.#options.onMessage(message, this);
  }

  #takeAnswer(message: Extract<FromPage, { type: "answer" }>): void {
    const answer = this.#pending.get(message.id);
    if (!answer) return;
    if (!answer.claimRefs(message.nextRef)) {
      // The call stays pending, so that it is abandoned.
      answer.reject(new TabreinError("cdp_failed", "two frames of the page gave out the same refs", "take a snapshot"));
      return;
    }
    this.#pending.delete(message.id);
    if (message.changes !== this.#changes) this.#options.onChange();
    this.#changes = message.changes;
    if ("error" in message) answer.reject(TabreinError.fromWire(message.error));
    else answer.resolve(message.value);
  }
}
