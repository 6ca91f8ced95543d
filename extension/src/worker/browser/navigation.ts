import type { LoadState } from "#protocol/commands/navigation.ts";
import { TabreinError } from "#protocol/errors.ts";
import { bareUrl } from "#protocol/url.ts";
import { isReadOnly, whyUnseeable } from "../policy/clearance.ts";
import type { Tab } from "./tab.ts";

const CAUSES: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, "check the host name"],
  [/CONNECTION_REFUSED/, "nothing listens there; check the port, and that the server runs"],
  [/CERT|SSL/, "the site's certificate is not trusted; only the person can accept it"],
  [/BLOCKED_BY_CLIENT/, "another extension blocks it"],
  [/UNSAFE_PORT/, "the browser refuses this port; use another"],
];

export function navigationFailed(url: string, cause: string, tab: Tab): TabreinError {
  const { session } = tab;
  const isOurDoing =
    cause.includes("BLOCKED_BY_CLIENT") &&
    (whyUnseeable(session, url) ||
      session.profile === "research" ||
      session.core.settings.now.sites.length > 0 ||
      isReadOnly(session, url));
  if (isOurDoing)
    return new TabreinError(
      "permission_denied",
      "the page led to an address that this session may not open",
      "the person's site rules or the session's profile keep it out",
      { cause },
    );
  const hint = CAUSES.find(([pattern]) => pattern.test(cause))?.[1] ?? "check the address, or try again later";
  return new TabreinError("navigation_failed", `${bareUrl(url) || "the page"} did not load: ${cause}`, hint, {
    url: bareUrl(url),
    cause,
  });
}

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
  readonly #tab: Tab;
  #response: { requestId: string; status?: number; error?: string } | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    const { debuggee, lease } = tab;
    const isMain = (frameId: string | undefined): boolean => frameId === lease.targetId;
    const depart = (url: string): void => {
      if (this.pendingUrl === undefined) this.departures++;
      this.pendingUrl = url;
    };
    debuggee.on(
      "Page.frameRequestedNavigation",
      ({ frameId, url, disposition }) =>
        isMain(frameId) && disposition === "currentTab" && /^https?:/.test(url) && depart(url),
    );
    debuggee.on("Page.frameStartedNavigating", ({ frameId, url }) => isMain(frameId) && depart(url));
    debuggee.on("Network.requestWillBeSent", ({ frameId, type, requestId, request }) => {
      if (!isMain(frameId) || type !== "Document") return;
      this.#response = { requestId };
      depart(request.url);
    });
    debuggee.on("Network.responseReceived", ({ requestId, response }) => {
      if (this.#response?.requestId === requestId) this.#response.status = response.status;
    });
    debuggee.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      if (this.#response?.requestId !== requestId) return;
      this.#response.error = errorText;
      // A download, a 204 or a stop: the tab stays where it is.
      if (canceled || errorText === "net::ERR_ABORTED") this.pendingUrl = undefined;
    });
    debuggee.on("Page.frameNavigated", ({ frame, type }, child) => {
      if (child || frame.parentId) return;
      const restored = type === "BackForwardCacheRestore";
      const response = this.#response?.requestId === frame.loaderId ? this.#response : undefined;
      this.documents++;
      this.crashed = false;
      this.reached = restored ? "load" : "commit";
      this.status = response?.status ?? null;
      this.failure = frame.unreachableUrl ? (response?.error ?? "the browser shows its error page") : undefined;
      lease.targetId = frame.id;
      tab.frames.dropAll();
      tab.requests.forgetAll();
      this.#arrive(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ""));
    });
    debuggee.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (!isMain(frameId)) return;
      // Apps rewrite their history entry all the time, without going anywhere.
      if (url !== lease.url || this.pendingUrl === url)
        this.#arrive(
          url,
          this.pendingUrl !== url && this.#response?.status === undefined && this.#response !== undefined,
        );
    });
    debuggee.on("Page.domContentEventFired", (_, child) => {
      if (!child && this.reached === "commit") this.reached = "domcontentloaded";
    });
    debuggee.on("Page.loadEventFired", (_, child) => {
      if (child) return;
      this.reached = "load";
      this.loadedAt = Date.now();
    });
    debuggee.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (!isMain(frameId)) return;
      this.pendingUrl = undefined;
      this.reached = "load";
    });
    debuggee.on("Page.javascriptDialogClosed", ({ result }) => {
      if (!result && tab.dialogs.lastType === "beforeunload") this.pendingUrl = undefined;
    });
    debuggee.on("Inspector.targetCrashed", (_, child) => {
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
    return navigationFailed(this.#tab.url, this.failure ?? "the browser shows its error page", this.#tab);
  }

  #arrive(url: string, isStillLeaving: boolean = false): void {
    this.arrivals++;
    if (!isStillLeaving) this.pendingUrl = undefined;
    this.#tab.lease.url = url;
    this.#tab.lease.version++;
  }
}
