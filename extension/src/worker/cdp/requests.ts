import type { TabDebugger } from "./debugger.ts";

/** These stay open by design, or show nothing when they end. */
const ENDLESS = /^(?:EventSource|WebSocket|Media|Ping|CSPViolationReport|Prefetch|Preflight)$/;

/** Requests whose end may change what the page says. */
const CHANGES_PAGE = /^(?:XHR|Fetch|Document|Script)$/;

/** The page's `load` event does not wait for these. */
const BY_SCRIPT = /^(?:XHR|Fetch)$/;

/** A body that may be unread counts as that when nothing of it has arrived for this long. */
const UNREAD_MS = 1000;

export interface OpenRequest {
  number: number;
  /** CDP's resource type. */
  type: string;
  url: string;
  isAnswered?: boolean;
  activeAt: number;
  /** The browser tells of the end of a fetched `no-store` response only when the page reads it, which it need not do. */
  mayBeUnread?: boolean;
}

/** The tab's requests that are under way. */
export class Requests {
  /** How many have started. */
  started = 0;
  /** Those of them whose end may change the page. */
  startedChanging = 0;
  lastActiveAt = 0;
  /** The same for those that the `load` event waits for. */
  lastLoadingAt = 0;
  /** Whether a script of this document has fetched another script. */
  hasLoader = false;
  readonly #open = new Map<string, OpenRequest>();

  constructor(cdp: TabDebugger) {
    const touch = (requestId: string): OpenRequest | undefined => {
      const request = this.#open.get(requestId);
      if (!request) return undefined;
      request.activeAt = this.lastActiveAt = Date.now();
      if (!BY_SCRIPT.test(request.type)) this.lastLoadingAt = request.activeAt;
      return request;
    };
    const end = (requestId: string): void => void (touch(requestId) && this.#open.delete(requestId));
    cdp.on("Network.requestWillBeSent", ({ requestId, type = "Other", request, loaderId, initiator }) => {
      // A worker's script has no loader, and its end is told to the worker alone.
      if (ENDLESS.test(type) || !loaderId || !request.url.startsWith("http")) return;
      this.#open.set(requestId, { number: ++this.started, type, url: request.url, activeAt: 0 });
      if (CHANGES_PAGE.test(type)) this.startedChanging++;
      this.hasLoader ||= type === "Script" && initiator.type === "script";
      touch(requestId);
    });
    cdp.on("Network.responseReceived", ({ requestId, type, response }) => {
      const request = touch(requestId);
      if (request) request.isAnswered = true;
      // A frame's document may end in another process, before we are attached to that.
      if (type === "Document") end(requestId);
      else if (request && type === "Fetch")
        request.mayBeUnread = Object.entries(response.headers).some(
          ([name, value]) => /^cache-control$/i.test(name) && /no-store/i.test(value),
        );
    });
    cdp.on("Network.dataReceived", ({ requestId }) => {
      // The page's own document is no longer among the open requests while it arrives.
      if (!touch(requestId)) this.lastLoadingAt = Date.now();
    });
    cdp.on("Page.frameNavigated", ({ frame }, child) => !child && !frame.parentId && this.#forgetAll());
    cdp.on("Network.loadingFinished", ({ requestId }) => end(requestId));
    cdp.on("Network.loadingFailed", ({ requestId }) => end(requestId));
    cdp.whenDetached(() => this.#forgetAll());
  }

  /** Those that the `load` event waits for. */
  get loading(): OpenRequest[] {
    return [...this.#open.values()].filter(({ type }) => !BY_SCRIPT.test(type));
  }

  get isIdle(): boolean {
    return this.#open.values().every(isUnread);
  }

  get hasUnread(): boolean {
    return this.#open.values().some(isUnread);
  }

  /** Whether one that started after the first `count` may still change the page. */
  isWaitingSince(count: number): boolean {
    return (
      this.started > count &&
      this.#open
        .values()
        .some((request) => request.number > count && CHANGES_PAGE.test(request.type) && !isUnread(request))
    );
  }

  /** Whether a script from a page's own host is on its way. Those of other hosts are mostly advertising and statistics. */
  awaitsOwnScript(pageUrl: string): boolean {
    const host = URL.parse(pageUrl)?.host;
    return this.#open.values().some(({ type, url }) => type === "Script" && URL.parse(url)?.host === host);
  }

  awaitsAnswerFrom(url: string): boolean {
    return this.#open.values().some((request) => request.url === url && !request.isAnswered);
  }

  /** Whether a script's request has been without an answer for this long. */
  isUnansweredFor(ms: number): boolean {
    return this.#open
      .values()
      .some(({ type, activeAt, mayBeUnread }) => BY_SCRIPT.test(type) && !mayBeUnread && Date.now() - activeAt >= ms);
  }

  #forgetAll(): void {
    this.#open.clear();
    this.hasLoader = false;
    this.lastLoadingAt = this.lastActiveAt = Date.now();
  }
}

function isUnread({ mayBeUnread, activeAt }: OpenRequest): boolean {
  return mayBeUnread === true && Date.now() - activeAt >= UNREAD_MS;
}
