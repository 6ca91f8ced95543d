import type { LoadState } from "#protocol/commands/navigation.ts";
import { TabreinError } from "#protocol/errors.ts";
import { bareUrl } from "#protocol/url.ts";
import type { TabDebugger } from "./debugger.ts";
import type { TabState } from "./tab-events.ts";

/** Hints by the browser's network error code. */
const HINTS: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, "check the host name"],
  [/CONNECTION_REFUSED/, "nothing listens there; check the port, and that the server runs"],
  [/CERT|SSL/, "the site's certificate is not trusted; only the person can accept it"],
  [/BLOCKED_BY_CLIENT/, "another extension blocks it"],
  [/UNSAFE_PORT/, "the browser refuses this port; use another"],
];

/** Follows a tab's main frame through CDP's events. */
export class Navigation {
  /** Navigations that have arrived, in a new document or in the same one. */
  arrivals = 0;
  /** Those of them that brought a new document. */
  documents = 0;
  /** Navigations that have begun, whether or not they arrived. */
  departures = 0;
  /** Where the tab is going, while it has not arrived. */
  pendingUrl: string | undefined;
  reached: Exclude<LoadState, "networkidle"> = "load";
  loadedAt = 0;
  status: number | null = null;
  /** Why the browser shows its error page. */
  failure: string | undefined;
  crashed = false;
  /** `arrivals` when the last action began. */
  arrivalsBeforeAction: number | undefined;
  /** How many times the page asked whether to leave, and was told to stay. */
  stays = 0;
  /** Set by the code that blocks addresses in this tab, so that the error can say why one was blocked. */
  explainBlock: ((url: string) => TabreinError | undefined) | undefined;
  readonly #state: TabState;
  #isAskingToLeave = false;
  #response: { requestId: string; status?: number; error?: string } | undefined;

  constructor(cdp: TabDebugger, state: TabState) {
    this.#state = state;
    const isMain = (frameId: string | undefined): boolean => frameId === state.targetId;
    const depart = (url: string): void => {
      if (this.pendingUrl === undefined) this.departures++;
      this.pendingUrl = url;
    };
    cdp.on(
      "Page.frameRequestedNavigation",
      ({ frameId, url, disposition }) =>
        isMain(frameId) && disposition === "currentTab" && /^https?:/.test(url) && depart(url),
    );
    cdp.on("Page.frameStartedNavigating", ({ frameId, url }) => isMain(frameId) && depart(url));
    cdp.on("Network.requestWillBeSent", ({ frameId, type, requestId, request }) => {
      if (!isMain(frameId) || type !== "Document") return;
      this.#response = { requestId };
      depart(request.url);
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
      const restored = type === "BackForwardCacheRestore";
      const response = this.#response?.requestId === frame.loaderId ? this.#response : undefined;
      this.documents++;
      this.crashed = false;
      this.reached = restored ? "load" : "commit";
      this.status = response?.status ?? null;
      this.failure = frame.unreachableUrl ? (response?.error ?? "the browser shows its error page") : undefined;
      state.targetId = frame.id;
      this.#arrive(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ""));
    });
    cdp.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (!isMain(frameId)) return;
      // Apps rewrite their history entry all the time, without going anywhere.
      if (url !== state.url || this.pendingUrl === url)
        this.#arrive(
          url,
          this.pendingUrl !== url && this.#response?.status === undefined && this.#response !== undefined,
        );
    });
    cdp.on("Page.domContentEventFired", (_, child) => {
      if (!child && this.reached === "commit") this.reached = "domcontentloaded";
    });
    cdp.on("Page.loadEventFired", (_, child) => {
      if (child) return;
      this.reached = "load";
      this.loadedAt = Date.now();
    });
    cdp.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (!isMain(frameId)) return;
      this.pendingUrl = undefined;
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
  }

  /** Fails when the tab shows no page to work in. */
  checkUsable(): void {
    if (this.pendingUrl !== undefined) return;
    if (this.crashed)
      throw new TabreinError("cdp_failed", "the tab has crashed", "`reload` brings it back", { reason: "tab_crashed" });
    if (this.failure) throw this.errorPage();
  }

  errorPage(): TabreinError {
    return this.failed(this.#state.url, this.failure ?? "the browser shows its error page");
  }

  /** `cause` is the browser's network error code, or a sentence of ours. */
  failed(url: string, cause: string): TabreinError {
    const ownBlock = cause.startsWith("net::ERR_BLOCKED_BY_CLIENT") ? this.explainBlock?.(url) : undefined;
    if (ownBlock) return ownBlock.withData({ cause });
    const hint = HINTS.find(([pattern]) => pattern.test(cause))?.[1] ?? "check the address, or try again later";
    return new TabreinError("navigation_failed", `${bareUrl(url) || "the page"} did not load: ${cause}`, hint, {
      url: bareUrl(url),
      cause,
    });
  }

  #arrive(url: string, isStillLeaving: boolean = false): void {
    this.arrivals++;
    if (!isStillLeaving) this.pendingUrl = undefined;
    this.#state.url = url;
    this.#state.version++;
  }
}
