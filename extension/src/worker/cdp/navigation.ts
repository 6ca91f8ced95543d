import type { LoadState } from "#protocol/commands/navigation.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Prompt } from "#protocol/schemas.ts";
import { TIMES } from "#protocol/times.ts";
import { BLANK, bareUrl } from "#protocol/url.ts";
import { inBackground } from "../base/progress.ts";
import type { TabDebugger } from "./debugger.ts";
import { failureOf } from "./errors.ts";
import { hintFor, promptFor, type WarningSigns } from "./load-failures.ts";
import type { TabEmitter, TabState } from "./tab-events.ts";

const ERROR_PAGE = "the browser shows its error page";

type Reached = Exclude<LoadState, "networkidle">;

/** An event of `chrome.webNavigation` for the main frame. */
export interface BrowserStep {
  step: "start" | "commit" | "same-document" | "domcontentloaded" | "load" | "error";
  url: string;
  documentId?: string;
  error?: string;
}

/**
 * Follows a tab's main frame. CDP's events tell the most, but the browser detaches the debugger when another extension's
 * frame begins to load, and its PDF viewer is one. The events of `chrome.webNavigation` fill those gaps.
 */
export class Navigation {
  /** Where a command has last sent the tab. */
  destination = "";
  /** The last page that the page asked for was that of a link. */
  wasByLink = false;
  /** Navigations that have arrived, in a new document or in the same one. */
  arrivals = 0;
  /** Those of them that brought a new document. */
  documents = 0;
  /** Navigations that have begun, whether or not they arrived. */
  departures = 0;
  /** Where the tab is going, while it has not arrived. */
  pendingUrl: string | undefined;
  reached: Reached = "load";
  /** When the document got that far. */
  reachedAt = 0;
  status: number | null = null;
  /** Why the browser shows its error page. */
  failure: string | undefined;
  /** The address before the current one. */
  previousUrl = BLANK;
  crashed = false;
  /** Whether loading the page again would send a form again. Undefined when that was not seen. */
  isPosted: boolean | undefined;
  /** `arrivals` when the last action began. */
  arrivalsBeforeAction: number | undefined;
  /** How many times the page asked whether to leave, and was told to stay. */
  stays = 0;
  /** Set by the code that blocks addresses in this tab, so that the error can say why one was blocked. */
  explainBlock: ((url: string) => TabreinError | undefined) | undefined;
  /** The debugger has missed a part of this document's loading, and so some of its requests. */
  hasGap = false;
  readonly #cdp: TabDebugger;
  readonly #state: TabState;
  /** Which of the two has told of the last new document, while the other has not. */
  #toldBy: "cdp" | "browser" | undefined;
  /** CDP's id for the last document that the browser told of first. */
  #toldLoader: string | undefined;
  /** The address of a document that CDP has told of, and the browser had not when the next navigation began. */
  #untoldUrl: string | undefined;
  /** The current document, as `chrome.webNavigation` knows it. */
  #document: { id: string | undefined; reached: Reached } | undefined;
  /** Stands for the navigation that the page has asked for, while the browser has not begun it. */
  #asked: symbol | undefined;
  #signs: WarningSigns = {};
  #isAskingToLeave = false;
  #response: { requestId: string; method: string; status?: number; error?: string } | undefined;

  constructor(cdp: TabDebugger, state: TabState, events: TabEmitter) {
    this.#cdp = cdp;
    this.#state = state;
    const isMain = (frameId: string | undefined): boolean => frameId === state.targetId;
    cdp.on("Page.frameRequestedNavigation", ({ frameId, url, disposition, reason }) => {
      if (!isMain(frameId) || disposition !== "currentTab" || !/^https?:/.test(url)) return;
      this.wasByLink = reason === "anchorClick";
      const isBegun = this.pendingUrl !== undefined && this.#asked === undefined;
      this.#depart(url);
      if (!isBegun) void this.#expectStart().then(() => events.notify());
    });
    cdp.on("Page.frameStartedNavigating", ({ frameId, url }) => isMain(frameId) && this.#depart(url));
    cdp.on("Network.requestWillBeSent", ({ frameId, type, requestId, request, redirectResponse }) => {
      if (!isMain(frameId) || type !== "Document") return;
      this.#response = { requestId, method: request.method };
      if (!redirectResponse) this.#signs = {};
      else if (redirectResponse.headers["Non-Authoritative-Reason"] === "HttpsUpgrades") this.#signs.wasUpgraded = true;
      this.#depart(request.url);
    });
    cdp.on("Network.responseReceived", ({ requestId, response }) => {
      if (this.#response?.requestId === requestId) this.#response.status = response.status;
    });
    cdp.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      if (this.#response?.requestId !== requestId) return;
      this.#response.error = errorText;
      // A download, a 204 or a stop: the tab stays where it is.
      if (canceled || errorText === "net::ERR_ABORTED") this.pendingUrl = undefined;
    });
    cdp.on("Page.frameNavigated", ({ frame, type }, child) => {
      if (child || frame.parentId) return;
      const response = this.#response?.requestId === frame.loaderId ? this.#response : undefined;
      // A busy page tells of its arrival late, even after the next navigation has begun.
      if (!response && frame.loaderId === this.#toldLoader && type === "Navigation") return;
      this.#commit("cdp", frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ""));
      if (type === "BackForwardCacheRestore") this.reached = "load";
      this.status = response?.status ?? null;
      this.isPosted = response && response.method !== "GET";
      this.failure = frame.unreachableUrl ? (response?.error ?? this.failure ?? ERROR_PAGE) : undefined;
      state.targetId = frame.id;
    });
    cdp.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (!isMain(frameId)) return;
      // A new entry of the history has no form, unless only its fragment is new.
      if (this.isPosted)
        this.isPosted = url.split("#")[0] === state.url.split("#")[0] && url !== state.url ? true : undefined;
      // Apps rewrite their history entry all the time, without going anywhere.
      if (url !== state.url || this.pendingUrl === url)
        this.#arrive(
          url,
          this.pendingUrl !== url &&
            (this.#asked !== undefined || (this.#response !== undefined && this.#response.status === undefined)),
        );
    });
    cdp.on("Page.domContentEventFired", (_, child) => {
      if (!child) this.#reach("domcontentloaded");
    });
    cdp.on("Page.loadEventFired", (_, child) => {
      if (!child) this.#reach("load");
    });
    cdp.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (!isMain(frameId)) return;
      // A page that submits a form as it loads stops loading first.
      if (this.#asked === undefined) this.pendingUrl = undefined;
      this.reached = "load";
    });
    cdp.on("Page.javascriptDialogOpening", ({ type }) => {
      this.#isAskingToLeave = type === "beforeunload";
    });
    cdp.on("Page.javascriptDialogClosed", ({ result }) => {
      if (result || !this.#isAskingToLeave) return;
      this.stays++;
      this.pendingUrl = undefined;
    });
    cdp.on("Inspector.targetCrashed", (_, child) => {
      this.crashed ||= !child;
    });
    cdp.whenDetached(() => {
      this.hasGap ||= this.reached !== "load";
      this.#catchUp();
    });
  }

  onBrowserStep({ step, url, documentId, error }: BrowserStep): void {
    // These come late for a new tab, and would be taken for its first navigation.
    if (url === BLANK && this.#state.url === BLANK) return;
    const isDetached = !this.#cdp.isAttached;
    const document = documentId !== undefined && documentId === this.#document?.id ? this.#document : undefined;
    if (step === "start") {
      this.#untoldUrl = this.#toldBy === "cdp" && url !== this.#state.url ? this.#state.url : undefined;
      this.#toldBy = undefined;
      if (isDetached) this.#response = undefined;
      if (isDetached) this.#depart(url);
    } else if (step === "same-document") {
      if (isDetached && url !== this.#state.url) this.#arrive(url);
    } else if (step === "commit" || (step === "error" && !document && error !== "net::ERR_ABORTED")) {
      if (url !== this.#untoldUrl) this.#commit("browser", url);
      this.#untoldUrl = undefined;
      this.#document = { id: documentId, reached: error ? "load" : "commit" };
      this.failure = error;
    } else if (document) document.reached = step === "domcontentloaded" ? step : "load";
    else if (step === "error" && isDetached) this.pendingUrl = undefined;
    this.#catchUp();
  }

  /** Fails when the tab shows no page to work in. */
  checkUsable(): void {
    if (this.pendingUrl !== undefined) return;
    if (this.crashed)
      throw new TabreinError("cdp_failed", "the tab has crashed", "`reload` brings it back", { reason: "tab_crashed" });
    if (this.failure) throw this.errorPage();
  }

  /** What the browser asks of the person in place of the page. */
  get prompt(): Prompt | undefined {
    return this.failure && this.pendingUrl === undefined ? promptFor(this.failure, this.#signs) : undefined;
  }

  /** Finds out whether the error page that has arrived is one of the browser's warnings. */
  async examineFailure(): Promise<void> {
    if (this.prompt) return;
    const signs = this.#signs;
    await this.#cdp.post("Page.getNavigationHistory", undefined).catch((error) => {
      signs.isGuarded = failureOf(error) === "restricted_page";
    });
  }

  errorPage(): TabreinError {
    return this.failed(this.#state.url, this.failure ?? ERROR_PAGE);
  }

  /** `cause` is the browser's network error code, or a sentence of ours. */
  failed(url: string, cause: string): TabreinError {
    const ownBlock = cause.startsWith("net::ERR_BLOCKED_BY_CLIENT") ? this.explainBlock?.(url) : undefined;
    if (ownBlock) return ownBlock.withData({ cause });
    const prompt = promptFor(cause, this.#signs);
    const message = `${bareUrl(url) || "the page"} did not load: ${prompt ? `${prompt.message} (${cause})` : cause}`;
    return new TabreinError("navigation_failed", message, prompt?.hint ?? hintFor(cause), {
      url: bareUrl(url),
      cause,
    });
  }

  #depart(url: string): void {
    if (this.pendingUrl === undefined) this.departures++;
    this.pendingUrl = url;
    this.#asked = undefined;
  }

  /** A form is submitted in a later task, and nothing tells of it if the page calls that off. */
  async #expectStart(): Promise<void> {
    const asked = Symbol();
    this.#asked = asked;
    await inBackground(TIMES.stalled, async (progress) => {
      await progress.sleep(TIMES.tick);
      if (this.#asked !== asked) return;
      // The answer comes when the page is no longer busy.
      await this.#cdp.post("Page.getFrameTree", undefined);
      await progress.sleep(TIMES.lag);
    });
    if (this.#asked === asked) [this.pendingUrl, this.#asked] = [undefined, undefined];
  }

  /** Both tell of a new document, in either order, and it counts once. */
  #commit(source: "cdp" | "browser", url: string): void {
    const isKnown = this.#toldBy !== undefined && this.#toldBy !== source;
    this.#toldBy = isKnown ? undefined : source;
    if (isKnown) {
      if (source === "cdp") this.hasGap = false;
      return;
    }
    this.documents++;
    this.crashed = false;
    this.reached = "commit";
    this.reachedAt = Date.now();
    this.hasGap = source === "browser";
    if (source === "browser") this.#toldLoader = this.#response?.requestId;
    this.status = this.#response?.status ?? null;
    this.isPosted = this.#response?.method === "POST" || undefined;
    this.failure = undefined;
    this.#document = undefined;
    if (url !== this.#state.url) this.previousUrl = this.#state.url;
    this.#arrive(url);
  }

  #reach(state: Reached): void {
    if (this.reached === "load" || this.reached === state || state === "commit") return;
    this.reached = state;
    this.reachedAt = Date.now();
  }

  /** Without a gap CDP's word counts, since it comes in order with the requests that the page's `load` handlers make. */
  #catchUp(): void {
    if (this.hasGap && this.#document) this.#reach(this.#document.reached);
  }

  #arrive(url: string, isStillLeaving: boolean = false): void {
    this.arrivals++;
    if (!isStillLeaving) this.pendingUrl = undefined;
    this.#state.url = url;
    this.#state.version++;
  }
}
