import type { Protocol } from "devtools-protocol";
import { inBackground } from "../base/progress.ts";
import type { TabDebugger } from "./debugger.ts";
import { PausedRequest } from "./paused-request.ts";
import type { TabEmitter, TabState } from "./tab-events.ts";

/** `Fetch` has no filter by method. Only requests of these types can be anything but a GET. */
const SENDING: Protocol.Network.ResourceType[] = ["Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other"];

/** A page's workers learn of a change this much later than the page. */
const WORKERS_MS = 25;

const STOP_MS = 2000;
const GIVEN_UP_MS = 100;

/** How many requests are remembered after they were sent, for a server that redirects one or refuses its login. */
const IDS_KEPT = 100;

function dropOldest(ids: Set<string> | Map<string, unknown>): void {
  for (const old of ids.keys().take(Math.max(0, ids.size - IDS_KEPT))) ids.delete(old);
}

/** With `none`, no request is paused, but all are kept away from the site's service worker, as with the others. */
export type Intercepted = "all" | "sending" | "documents" | "none";

export interface Wanted {
  requests: Intercepted;
  /** What the page has in its memory cache is used without a request. */
  skipsCache: boolean;
  answersLogins: boolean;
}

export interface Credentials {
  username: string;
  password: string;
}

export interface Interceptor {
  /** It has to send, answer, fail or park each. */
  onRequest(request: PausedRequest): void;
  /** A server asks for an HTTP login. Without an answer, the browser asks the person. */
  onLogin(origin: string, wasTried: boolean): Credentials | "cancel" | undefined;
  /** `isOn` has changed. Resolves when the tab's requests are kept back in another way, if they have to be. */
  onChange(): Promise<unknown>;
}

/** Pauses a tab's requests, with those of its frames and its dedicated workers. It is off until somebody needs it. */
export class Interception {
  interceptor: Interceptor | undefined;
  /** Those that have been neither sent nor failed. */
  readonly pending = new Map<string, PausedRequest>();
  readonly #tabId: number;
  readonly #mainFrameId: string;
  readonly #cdp: TabDebugger;
  readonly #events: TabEmitter;
  /** The origin of each request that was released, by its id. */
  readonly #allowed = new Map<string, string>();
  /** Those that were released, and the redirects that have followed them. */
  readonly #resumed = new Map<string, PausedRequest>();
  /** The latest requests that were given a login. The server asks again for the same one when it refuses that. */
  readonly #loggingIn = new Set<string>();
  #wanted: Wanted | undefined;
  #inForce: Promise<unknown> | undefined;
  #isOn = false;
  #isDown = false;
  /** The network id of the last request for the tab's own page. */
  #nextPageId: string | undefined;
  #closing: Promise<void> | undefined;

  constructor({ tabId, targetId }: TabState, cdp: TabDebugger, events: TabEmitter) {
    this.#tabId = tabId;
    this.#mainFrameId = targetId;
    this.#cdp = cdp;
    this.#events = events;
    cdp.on("Fetch.requestPaused", (event, sessionId) => this.#onPaused(event, sessionId));
    cdp.on("Fetch.authRequired", (event, sessionId) => this.#onAuthRequired(event, sessionId));
    cdp.on("Network.loadingFailed", ({ requestId, errorText }) => {
      this.#lose(({ networkId }) => networkId === requestId);
      if (requestId === this.#nextPageId && /ERR_(?:CERT|SSL)/.test(errorText)) this.#standDown();
    });
    cdp.on("Target.detachedFromTarget", ({ sessionId }) => this.#lose((request) => request.sessionId === sessionId));
    cdp.on("Page.frameDetached", ({ frameId, reason }) => {
      if (reason === "remove") this.#lose((request) => request.frameId === frameId);
    });
    cdp.on("Page.frameNavigated", ({ frame, type }, child) => {
      const isMain = !child && !frame.parentId;
      this.#lose((request) => request.isParked && (isMain || request.frameId === frame.id));
      if (isMain && this.#isDown && !frame.unreachableUrl) this.#track(this.#apply(undefined));
      // A page that comes back may have been made before the interception began.
      if (isMain && type === "BackForwardCacheRestore" && this.#wanted) this.#apply(undefined).catch(() => {});
    });
    cdp.whenDetached(() => {
      this.#inForce = undefined;
      for (const request of [...this.pending.values()]) request.onDetached();
      if (this.#isOn) void this.#setOn(false);
    });
  }

  /** Whether every request that is wanted is being paused. */
  get isOn(): boolean {
    return this.#isOn;
  }

  /** Not when the debugger is about to be detached, as it is from an attachment that a stopped worker has left. */
  get canPark(): boolean {
    return this.#inForce !== undefined;
  }

  parkedSince(time: number): PausedRequest[] {
    return [...this.pending.values()].filter(({ isParked, at }) => isParked && at >= time);
  }

  /** Takes effect now if the debugger is attached, and again with each attachment. */
  want(wanted: Wanted | undefined): void {
    if (JSON.stringify(wanted) === JSON.stringify(this.#wanted)) return;
    this.#wanted = wanted;
    this.#isOn = false;
    if (!this.#inForce) return;
    this.#track(
      Promise.all([
        this.#apply(undefined),
        Promise.allSettled([...this.#cdp.children].map((child) => this.#apply(child))),
      ]),
    );
  }

  /** Resolves when the browser has answered the last change. */
  async applied(): Promise<void> {
    await this.#inForce;
  }

  /** For the tab or one of its out-of-process frames, as the debugger is attached to it. */
  setUp(sessionId: string | undefined): Promise<unknown> {
    const applied = this.#wanted ? this.#apply(sessionId) : this.#attachToFrames(sessionId);
    if (!sessionId) this.#track(applied);
    return applied;
  }

  /** The browser sends every paused request when the debugger detaches, so none may be paused by then. */
  async #beforeDetach(): Promise<void> {
    if (!this.#wanted) return;
    this.#inForce = undefined;
    await this.#setOn(false);
    // Its answer comes after the events of the requests that had already passed the browser's filter.
    await this.#cdp.post("Page.getNavigationHistory", undefined).catch(() => {});
    await Promise.all(
      [...this.pending.values()].map((request) => (request.isParked ? request.fail("Aborted") : request.outcome)),
    );
  }

  /** For an attachment that a stopped worker has left. It may have paused requests whose ids nobody knows any more. */
  async beforeReattach(): Promise<void> {
    if (!this.#wanted || this.#wanted.requests === "none") return;
    await this.#beforeDetach();
    await inBackground(STOP_MS, async (progress) => {
      await this.#cdp.post("Page.stopLoading", undefined);
      // The page answers this once it has given its requests up, and the browser learns of that a moment later.
      await this.#cdp.post("Page.getFrameTree", undefined);
      await progress.sleep(GIVEN_UP_MS);
    });
  }

  /** From now on nothing is sent that would have had to be judged, not even by a page that is being closed. */
  close(): Promise<void> {
    this.#closing ??= this.#beforeDetach();
    return this.#closing;
  }

  /**
   * On a certificate warning the browser goes on pausing requests, and takes no call to let them go or to detach. So this
   * stops just before one shows, and leaves the tab to the browser's filter until the next page.
   */
  #standDown(): void {
    if (!this.#wanted || this.pending.size > 0) return;
    this.#isDown = true;
    this.#cdp.post("Fetch.disable", undefined).catch(() => {});
    void this.#setOn(false);
  }

  #track(applied: Promise<unknown>): void {
    const inForce: Promise<unknown> = applied.then(
      () => (this.#inForce === inForce && this.#wanted && !this.#closing ? this.#setOn(true) : undefined),
      () => {},
    );
    this.#inForce = inForce;
  }

  async #setOn(isOn: boolean): Promise<void> {
    this.#isOn = isOn;
    await this.interceptor?.onChange().catch(() => {});
  }

  async #apply(sessionId: string | undefined): Promise<void> {
    const [cdp, wanted] = [this.#cdp, this.#wanted];
    const types = wanted?.requests === "documents" ? (["Document"] as const) : SENDING;
    const patterns = wanted?.requests === "all" ? [{}] : types.map((resourceType) => ({ resourceType }));
    // What a service worker fetches for a page belongs to no tab. While a page is on its way, this gets no answer.
    cdp.post("Network.setBypassServiceWorker", { bypass: wanted !== undefined }, sessionId).catch(() => {});
    cdp.post("Network.setCacheDisabled", { cacheDisabled: wanted?.skipsCache === true }, sessionId).catch(() => {});
    this.#attachToFrames(sessionId).catch(() => {});
    if (!wanted || wanted.requests === "none") return void (await cdp.post("Fetch.disable", undefined, sessionId));
    await cdp.post("Fetch.enable", { patterns, handleAuthRequests: wanted.answersLogins }, sessionId);
    if (sessionId) return;
    this.#isDown = false;
    await this.#untilPageHasChanged();
  }

  /** The browser answers before the page has, which until then makes requests that nothing pauses. */
  async #untilPageHasChanged(): Promise<void> {
    const { pendingUrl } = await chrome.tabs.get(this.#tabId);
    if (!pendingUrl) await this.#cdp.post("Page.getFrameTree", undefined);
    await new Promise((resolve) => setTimeout(resolve, WORKERS_MS));
  }

  /** A new frame waits for its own interception. A worker then waits too, and goes on only if it is attached and told to. */
  #attachToFrames(sessionId: string | undefined): Promise<unknown> {
    const waitForDebuggerOnStart = this.#wanted !== undefined;
    const filter = ["iframe", ...(waitForDebuggerOnStart ? ["worker", "worklet"] : [])].map((type) => ({ type }));
    const options = { autoAttach: true, waitForDebuggerOnStart, flatten: true, filter };
    return this.#cdp.post("Target.setAutoAttach", options, sessionId);
  }

  #onPaused(event: Protocol.Fetch.RequestPausedEvent, sessionId: string | undefined): void {
    const known = this.pending.get(event.requestId);
    const answered = this.#resumed.get(event.requestId);
    if (known) known.onParked();
    else if (answered) void answered.passOn(event);
    else this.#onNew(event, sessionId);
  }

  #onNew(event: Protocol.Fetch.RequestPausedEvent, sessionId: string | undefined): void {
    const { requestId, redirectedRequestId = "", responseErrorReason } = event;
    const request = new PausedRequest(this.#cdp, event, sessionId, () => {
      this.pending.delete(requestId);
      this.#events.notify();
    });
    this.pending.set(requestId, request);
    if (request.type === "Document" && request.frameId === this.#mainFrameId) this.#nextPageId = request.networkId;
    const released = this.pending.get(redirectedRequestId);
    const { origin } = new URL(request.url);
    const previous = this.#resumed.get(redirectedRequestId);
    if (previous && !released) request.follow(previous);
    if (previous || released) this.#resumed.set(requestId, request);
    dropOldest(this.#resumed);
    if (responseErrorReason) void request.fail("Aborted");
    else if (released || this.#allowed.get(redirectedRequestId) === origin) {
      if (released?.coversRedirects !== false) this.#allowed.set(requestId, origin);
      dropOldest(this.#allowed);
      if (released) released.resumeAs(request);
      else void request.send();
    } else if (this.interceptor) this.interceptor.onRequest(request);
    else void request.send();
  }

  #onAuthRequired({ requestId, authChallenge }: Protocol.Fetch.AuthRequiredEvent, sessionId: string | undefined): void {
    const { source, origin } = authChallenge;
    const answer = source === "Proxy" ? undefined : this.interceptor?.onLogin(origin, this.#loggingIn.has(requestId));
    this.#loggingIn.add(requestId);
    dropOldest(this.#loggingIn);
    const authChallengeResponse: Protocol.Fetch.AuthChallengeResponse =
      typeof answer === "object"
        ? { response: "ProvideCredentials", ...answer }
        : { response: answer ? "CancelAuth" : "Default" };
    this.#cdp.post("Fetch.continueWithAuth", { requestId, authChallengeResponse }, sessionId).catch(() => {});
  }

  #lose(isLost: (request: PausedRequest) => boolean): void {
    for (const request of [...this.pending.values()].filter(isLost)) void request.fail("Aborted");
  }
}
