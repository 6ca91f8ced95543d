/** What becomes of a tab that an agent's page opens. */
import { TIMES } from "#protocol/times.ts";
import { BLANK, bareUrl, isOfWebPage, isWebUrl } from "#protocol/url.ts";
import { actionUrlReason } from "../../common/action-like.ts";
import { inBackground } from "../base/progress.ts";
import { stateChanged } from "../base/state-changes.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import { BLOCKED } from "../cdp/load-failures.ts";
import { limitsRequests } from "../policy/judge-request.ts";
import { denialReason, isAllowedAddress, isReadOnly, limitsWhatIsSent, usesLevel } from "../policy/session-limits.ts";
import type { Focus } from "./focus.ts";
import type { Lease } from "./lease.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import { editTabs } from "./tab-edits.ts";
import { leaseAsOwn } from "./tab-placement.ts";

/** It joins the session, or is closed if the session may not go there. */
export async function takePopup(
  { sessions, session, opener }: { sessions: Sessions; session: Session; opener: Lease },
  tabId: number,
  url: string,
  focus: Focus,
): Promise<void> {
  const { limits } = session;
  const { lastActionAt } = opener;
  const close = async (why: string): Promise<void> => {
    await editTabs(() => chrome.tabs.remove(tabId)).catch(() => {});
    opener.report("notes", `the page opened a tab ${why}, and it was closed`);
  };
  const closeForbidden = (): Promise<void> => close("that this session may not have");
  const joins = session.record.mode !== "attach" && session.hasRoomForTab && isOfWebPage(url || BLANK);
  sessions.newPopups.add(tabId);
  stateChanged();
  const firstLoad = limitsRequests(limits) ? blockedFirstPage(tabId, limitsWhatIsSent(limits, url)) : undefined;
  const isActionLike =
    isWebUrl(url) && isReadOnly(limits, url) && !isAllowedAddress(limits, url) && actionUrlReason(url) !== undefined;
  let settled: Promise<unknown> | undefined;
  try {
    if (isActionLike || denialReason(limits, url)) return await closeForbidden();
    const needsWatching =
      usesLevel(limits, "undecided") || [opener.tab.url, url].some((address) => limitsWhatIsSent(limits, address));
    if (!joins && needsWatching)
      return await close(`for ${bareUrl(url || BLANK)}, where the session's limits would not hold`);
    opener.tab.popups.lastUrl = url;
    const opened = await chrome.tabs.get(tabId).catch(() => undefined);
    const lease = opened && joins ? await leaseAsOwn(session, opened).catch(() => undefined) : undefined;
    if (lease) lease.isOnFirstLoad = firstLoad !== undefined;
    void firstLoad?.then(() => {
      if (lease) lease.isOnFirstLoad = false;
      stateChanged();
    });
    lease?.tab.cdp.attach().catch(() => {});
    if (opened) await focus.restoreAfterPopup(opened, session, lastActionAt);
    settled = firstLoad?.then(async (blockedUrl) => {
      if (blockedUrl === undefined) return true;
      if (lease && !denialReason(session.limits, blockedUrl)) return loadAgain(lease);
      await closeForbidden();
      return false;
    });
    // The reply to the click waits for the first page. A blocked one fails much sooner.
    const isOpen = settled && (await inBackground(TIMES.silence, () => settled as Promise<boolean>));
    if (isOpen !== false)
      opener.report("opened_tabs", { tab_id: tabId, url: url || BLANK, joined: lease !== undefined });
  } finally {
    void Promise.resolve(settled).finally(() => {
      sessions.newPopups.delete(tabId);
      stateChanged();
    });
  }
}

/** A popup's first request leaves before it can be intercepted, so the browser's filter has blocked it in doubt. */
async function loadAgain({ tab }: Lease): Promise<true> {
  await inBackground(TIMES.budget, async (progress) => {
    await tab.untilSetUp(progress);
    await tab.interception.applied();
    await tab.interception.interceptor?.onChange();
    const { arrivals } = tab.navigation;
    await tab.cdp.post("Page.reload", {});
    await tab.until(() => tab.interception.pending.size > 0 || tab.navigation.arrivals > arrivals, progress);
  });
  return true;
}

/** Resolves when a new tab has got its first page, or none. With the address, if an extension has blocked it. */
function blockedFirstPage(id: number, isLimited: boolean): Promise<string | undefined> {
  const { onCommitted, onErrorOccurred } = chrome.webNavigation;
  return new Promise((resolve) => {
    const end = (blockedUrl?: string): void => {
      onCommitted.removeListener(onEnd);
      onErrorOccurred.removeListener(onEnd);
      chrome.tabs.onRemoved.removeListener(onRemoved);
      resolve(blockedUrl);
    };
    const onEnd = ({
      tabId,
      frameId,
      url,
      error,
    }: {
      tabId: number;
      frameId: number;
      url: string;
      error?: string;
    }): void => {
      // When a service worker fetches the page, its own request is the one that is blocked.
      const isBlocked = error === BLOCKED || (isLimited && error === "net::ERR_FAILED");
      if (tabId === id && frameId === MAIN_FRAME) end(isBlocked ? url : undefined);
    };
    const onRemoved = (tabId: number): void => void (tabId === id && end());
    onCommitted.addListener(onEnd);
    onErrorOccurred.addListener(onEnd);
    chrome.tabs.onRemoved.addListener(onRemoved);
  });
}
