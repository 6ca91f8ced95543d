import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Cause, RequestClaim } from "../../common/work.ts";
import type { TabDebugger } from "./debugger.ts";

/** These stay open by design, or show nothing when they end. */
const ENDLESS = /^(?:EventSource|WebSocket|Media|Ping|CSPViolationReport|Prefetch|Preflight)$/;

/** Requests whose end may change what the page says. */
const CHANGES_PAGE = /^(?:XHR|Fetch|Document|Script)$/;

/** The page's `load` event does not wait for these. */
const BY_SCRIPT = /^(?:XHR|Fetch)$/;

const MAX_REMEMBERED = 200;

/** The page script and the browser read the same clock, but round it differently. */
const CLOCK_SLACK = 3;

export interface TabRequest {
  number: number;
  /** CDP's resource type. */
  type: string;
  /** Those that it began with, before any redirect. */
  method: string;
  url: string;
  /** Where it has been redirected to. */
  lastUrl: string;
  startedAt: number;
  activeAt: number;
  cause: Cause;
  /** The page script has named the cause. Otherwise it is what was going on when the request began. */
  isClaimed?: boolean;
  bodyHash?: string;
  answeredAt?: number;
  status?: number;
  error?: string;
  hasData?: boolean;
  endedAt?: number;
  /** It asks again for what has kept an earlier request waiting: see `isLongPoll`. */
  isRenewal?: boolean;
  /** The browser tells of the end of a fetched `no-store` response only when the page reads it, which it need not do. */
  mayBeUnread?: boolean;
}

/** The tab's requests, each with what caused it. */
export class Requests {
  /** How many have started. */
  started = 0;
  lastActiveAt = 0;
  /** The same for those that the `load` event waits for. */
  lastLoadingAt = 0;
  /** Whether a script of this document has fetched another script. */
  hasLoader = false;
  /** The latest of those whose end may change the page, whether or not they have ended. */
  recent: TabRequest[] = [];
  /** Gives the cause of a request that begins now, until the page script says better. */
  presumedCause: () => Cause = () => "page";
  readonly #open = new Map<string, TabRequest>();
  #claims: RequestClaim[] = [];

  constructor(cdp: TabDebugger) {
    const touch = (requestId: string): TabRequest | undefined => {
      const request = this.#open.get(requestId);
      if (!request) return undefined;
      request.activeAt = this.lastActiveAt = Date.now();
      if (!BY_SCRIPT.test(request.type)) this.lastLoadingAt = request.activeAt;
      return request;
    };
    const end = (requestId: string): void => {
      const request = touch(requestId);
      if (request) request.endedAt = request.activeAt;
      this.#open.delete(requestId);
    };
    cdp.on("Network.requestWillBeSent", ({ requestId, type = "Other", request, loaderId, initiator, wallTime }) => {
      const { method, url } = request;
      const redirected = touch(requestId);
      if (redirected) redirected.lastUrl = url;
      // A worker's script has no loader, and its end is told to the worker alone.
      if (redirected || ENDLESS.test(type) || !loaderId || !url.startsWith("http")) return;
      const begun: TabRequest = {
        number: ++this.started,
        type,
        method,
        url,
        lastUrl: url,
        startedAt: wallTime * 1000,
        activeAt: 0,
        cause: this.presumedCause(),
      };
      begun.isRenewal =
        method === "GET" && this.recent.some((earlier) => isLongPoll(earlier) && bareUrl(earlier.url) === bareUrl(url));
      this.#open.set(requestId, begun);
      if (CHANGES_PAGE.test(type)) this.recent = [...this.recent.slice(1 - MAX_REMEMBERED), begun];
      for (const claim of this.#claims) applyClaim(claim, begun);
      this.hasLoader ||= type === "Script" && initiator.type === "script";
      touch(requestId);
    });
    cdp.on("Network.responseReceived", ({ requestId, type, response }) => {
      const request = touch(requestId);
      if (request) Object.assign(request, { answeredAt: Date.now(), status: response.status });
      // A frame's document may end in another process, before we are attached to that.
      if (type === "Document" || response.mimeType === "text/event-stream") end(requestId);
      else if (request && type === "Fetch")
        request.mayBeUnread = Object.entries(response.headers).some(
          ([name, value]) => /^cache-control$/i.test(name) && /no-store/i.test(value),
        );
    });
    cdp.on("Network.dataReceived", ({ requestId }) => {
      const request = touch(requestId);
      if (request) request.hasData = true;
      // The page's own document is no longer among the open requests while it arrives.
      else this.lastLoadingAt = Date.now();
    });
    cdp.on("Page.frameNavigated", ({ frame }, child) => !child && !frame.parentId && this.#forgetOpen());
    cdp.on("Network.loadingFinished", ({ requestId }) => end(requestId));
    cdp.on("Network.loadingFailed", ({ requestId, errorText }) => {
      const request = touch(requestId);
      // The browser reports a response that cannot have a body as cancelled.
      if (request && request.status === undefined) request.error = errorText;
      end(requestId);
    });
    cdp.whenDetached(() => this.#forgetOpen());
  }

  /** The page script's word and CDP's event come in either order. */
  claim(claim: RequestClaim): void {
    this.#claims = [...this.#claims.slice(1 - MAX_REMEMBERED).filter(({ at }) => at > claim.at - TIMES.brief), claim];
    for (const request of this.recent) applyClaim(claim, request);
  }

  /** While it is under way. */
  byId(requestId: string = ""): TabRequest | undefined {
    return this.#open.get(requestId);
  }

  /** Those that the `load` event waits for. */
  get loading(): TabRequest[] {
    return [...this.#open.values()].filter(({ type }) => !BY_SCRIPT.test(type));
  }

  /** Those whose end may change the page. A poll or a stream has no end. */
  get awaited(): TabRequest[] {
    return [...this.#open.values()].filter(
      (request) => CHANGES_PAGE.test(request.type) && !isPoll(request) && !isStream(request),
    );
  }

  get isIdle(): boolean {
    return this.#open.values().every(isUnread);
  }

  get hasUnread(): boolean {
    return this.#open.values().some(isUnread);
  }

  /** Whether one that started after the first `count` may still change the page. */
  isWaitingSince(count: number): boolean {
    return this.started > count && this.awaited.some(({ number }) => number > count);
  }

  /** The number of the last one that may change the page, and is no poll. */
  get lastChanging(): number {
    return this.recent.findLast((request) => !isPoll(request))?.number ?? 0;
  }

  /** A script from a page's own host that is on its way. Those of other hosts are mostly advertising and statistics. */
  ownScript(pageUrl: string): TabRequest | undefined {
    const host = URL.parse(pageUrl)?.host;
    return this.#open.values().find(({ type, url }) => type === "Script" && URL.parse(url)?.host === host);
  }

  awaitsAnswerFrom(url: string): boolean {
    return this.#open.values().some(({ lastUrl, answeredAt }) => lastUrl === url && answeredAt === undefined);
  }

  #forgetOpen(): void {
    for (const request of this.#open.values()) request.endedAt = Date.now();
    this.#open.clear();
    this.hasLoader = false;
    this.lastLoadingAt = this.lastActiveAt = Date.now();
  }
}

/** A claim comes just before its request, so of several the last one that fits is the request's own. */
function applyClaim({ method, url, cause, bodyHash, at }: RequestClaim, request: TabRequest): void {
  const lead = request.startedAt - at;
  if (lead > -CLOCK_SLACK && lead < TIMES.brief && request.url === url && request.method.toUpperCase() === method)
    Object.assign(request, { cause, bodyHash, isClaimed: true });
}

export const isByScript = ({ type }: TabRequest): boolean => BY_SCRIPT.test(type);

const isPoll = ({ cause, isClaimed, isRenewal }: TabRequest): boolean =>
  isRenewal || (cause === "page" && isClaimed === true);

/** An action's own request may be only slow, so it counts as a long poll only if it was never answered. */
function isLongPoll(request: TabRequest): boolean {
  const { method, cause, startedAt, answeredAt, endedAt = Date.now() } = request;
  if (method !== "GET" || !isByScript(request)) return false;
  return cause === "action"
    ? answeredAt === undefined && endedAt - startedAt >= TIMES.stalled
    : (answeredAt ?? endedAt) - startedAt >= TIMES.budget;
}

/** When a page waits for the whole of a fetched body, the page script knows that, and waits too. */
function isStream({ type, answeredAt = Number.POSITIVE_INFINITY, mayBeUnread, hasData }: TabRequest): boolean {
  return type === "Fetch" && Date.now() - answeredAt >= (mayBeUnread && !hasData ? TIMES.tick : TIMES.brief);
}

function isUnread({ mayBeUnread, activeAt }: TabRequest): boolean {
  return mayBeUnread === true && Date.now() - activeAt >= TIMES.brief;
}
