import type { LoadState, Navigated } from "#protocol/commands/navigation.ts";
import { TabreinError } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import { BLANK, bareUrl, isWebUrl } from "#protocol/url.ts";
import { failureOf, wasDetached } from "../cdp/errors.ts";
import { isReadOnly, mayDownload } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { beforeLeaving } from "./leave-page.ts";
import { refuseDownload } from "./refuse-download.ts";
import { reportLeft, untilDone } from "./settle.ts";
import { loaded, stillLoading } from "./until-loaded.ts";
import { countsOf, workOf } from "./work.ts";

export async function goTo(url: string, waitUntil: LoadState | undefined, context: TabContext): Promise<Navigated> {
  const { tab, progress } = context;
  // On a busy machine, a new tab's process takes seconds to start.
  if (tab.url === BLANK) await progress.withTimeout(progress.remainingMs / 2, (limited) => tab.untilSetUp(limited));
  return navigating(url, waitUntil, context, async () => {
    // The browser has detached the debugger from a page that is no web page, but can still be told to leave it.
    if (!isWebUrl(tab.url)) {
      await chrome.tabs.update(tab.id, { url });
      await tab.until(() => isWebUrl(tab.url), progress);
    }
    const sent = tab.cdp.send("Page.navigate", { url }, progress);
    return (await unlessKeptOut(sent, () => chrome.tabs.update(tab.id, { url }), context))?.errorText || undefined;
  });
}

function formNotSent(what: string): TabreinError {
  return new TabreinError(
    "navigation_failed",
    `the page is the answer to a form, and loading it again would send that again; ${what}`,
    "`navigate` to an address instead, or give --resubmit if it is meant to be sent twice",
    { reason: "would_resubmit" },
  );
}

export async function loadAgain(
  { hard, resubmit, wait_until: waitUntil }: { hard: boolean; resubmit: boolean; wait_until?: LoadState },
  context: TabContext,
): Promise<Navigated> {
  const { tab, progress } = context;
  const { navigation } = tab;
  if (navigation.isPosted && !resubmit) throw formNotSent("nothing was done");
  return navigating(tab.url, waitUntil, context, async () => {
    const asBrowserDoes = (): Promise<void> => {
      const asked = chrome.tabs.reload(tab.id, { bypassCache: hard });
      tab.presses.noteNavigation(asked);
      return asked;
    };
    if (resubmit || navigation.isPosted === false) {
      await unlessKeptOut(tab.cdp.send("Page.reload", { ignoreCache: hard }, progress), asBrowserDoes, context);
      return undefined;
    }
    // Unlike CDP, the browser's own reload asks the person before it sends a form again.
    const { departures, arrivals, stays } = navigation;
    // The debugger has to be there for a page that asks whether to leave.
    await unlessKeptOut(tab.cdp.send("Page.getNavigationHistory", undefined, progress), async () => {}, context);
    progress.gate?.checkUse();
    await asBrowserDoes();
    const hasBegun = (): boolean =>
      navigation.departures + navigation.arrivals + navigation.stays > departures + arrivals + stays;
    if (await progress.withTimeout(TIMES.brief, (limited) => tab.until(hasBegun, limited))) return undefined;
    if ((await chrome.tabs.get(tab.id)).status === "loading") return undefined;
    throw formNotSent("the browser is asking the person, and nothing was sent");
  });
}

/** The browser takes no CDP command on one of its warnings, or beside another extension's frame. The tab can still be left. */
async function unlessKeptOut<T>(
  sent: Promise<T>,
  instead: () => Promise<unknown>,
  { tab, progress }: TabContext,
): Promise<T | undefined> {
  const { departures } = tab.navigation;
  try {
    return await sent;
  } catch (error) {
    const isKeptOut = failureOf(error) === "restricted_page" || failureOf(error) === "extension_frame";
    if (!isKeptOut || tab.navigation.departures > departures) throw error;
    progress.gate?.checkUse();
    await instead();
    return undefined;
  }
}

export async function goThroughHistory(
  step: -1 | 1,
  waitUntil: LoadState | undefined,
  context: TabContext,
): Promise<Navigated> {
  const { tab, progress } = context;
  const asked = tab.cdp.send("Page.getNavigationHistory", undefined, progress);
  const { previousUrl } = tab.navigation;
  const canGoBack = step < 0 && previousUrl !== BLANK && isWebUrl(previousUrl);
  const history = await (canGoBack ? unlessKeptOut(asked, async () => {}, context) : asked);
  // On one of its warnings, the browser gives no history.
  if (!history) return goTo(previousUrl, waitUntil, context);
  const { currentIndex, entries } = history;
  const entry = entries[currentIndex + step];
  const isStartOfTab = entry?.url === BLANK && currentIndex + step === 0 && context.lease.record.owner === "agent";
  if (!entry || isStartOfTab)
    throw new TabreinError(
      "navigation_failed",
      `the tab has no ${step < 0 ? "earlier" : "later"} page`,
      "navigate to an address instead",
    );
  if (!isWebUrl(entry.url))
    throw new TabreinError(
      "permission_denied",
      `that is a ${bareUrl(entry.url)} page, which is off limits to agents`,
      "navigate to an address instead",
    );
  return navigating(
    entry.url,
    waitUntil,
    context,
    async () => {
      tab.navigation.pendingUrl = entry.url;
      await tab.cdp.send("Page.navigateToHistoryEntry", { entryId: entry.id }, progress);
      return undefined;
    },
    true,
  );
}

/** Starts a navigation and waits for it. `start` gives the browser's error, if it knows of one. */
async function navigating(
  url: string,
  waitUntil: LoadState | undefined,
  context: TabContext,
  start: () => Promise<string | undefined>,
  mayStay: boolean = url.includes("#"),
): Promise<Navigated> {
  const { tab, progress } = context;
  const { navigation } = tab;
  const { limits } = context.session;
  progress.gate?.checkNavigation(url);
  await beforeLeaving(context);
  navigation.destination = url;
  // Without the debugger, the browser's filter lets the tab go only where it is known to be allowed.
  if (!tab.interception.isOn) await tab.interception.interceptor?.onChange();
  const { arrivals, departures, stays } = navigation;
  const { lastDownload } = tab;
  // An app that stays in its document draws the new address as it would after a click.
  const [frame, before] = [mayStay ? tab.frames.connectedMain : undefined, countsOf(tab)];
  if (frame) workOf(tab).noteInput(frame, before);
  frame?.post({ type: "begin-work" });
  const startedAt = Date.now();
  Object.assign(progress.request, {
    hasActed: true,
    timeoutError: () => stillLoading(url, navigation.arrivals > arrivals ? (waitUntil ?? "load") : "commit", context),
  });
  navigation.arrivalsBeforeAction = undefined;
  const hasArrived = (): boolean => navigation.arrivals > arrivals;
  try {
    const error = await start().catch((thrown) => {
      // The page that is arriving may get the debugger detached before the browser has answered.
      if (wasDetached(thrown) && navigation.departures > departures) return undefined;
      throw thrown;
    });
    if (error !== "net::ERR_ABORTED" && error !== undefined) {
      await progress.withTimeout(Math.min(TIMES.budget, progress.remainingMs / 2), (limited) =>
        tab.until(hasArrived, limited),
      );
      await progress.race(navigation.examineFailure());
      throw navigation.failed(
        url,
        error === "net::ERR_HTTP_RESPONSE_CODE_FAILURE" && navigation.status
          ? `HTTP ${navigation.status} without a page`
          : error,
      );
    }
    const hasEnded = (): boolean =>
      navigation.stays > stays ||
      (navigation.pendingUrl === undefined && (error !== undefined || navigation.departures > departures));
    while (!hasArrived()) {
      await tab.until(() => hasArrived() || hasEnded(), progress);
      await progress.withTimeout(TIMES.lag, (limited) =>
        tab.until(() => hasArrived() || navigation.stays > stays || tab.lastDownload !== lastDownload, limited),
      );
      if (hasArrived() || !hasEnded()) continue;
      if (navigation.stays > stays)
        throw new TabreinError(
          "navigation_failed",
          "the page asked whether to leave, and was told to stay",
          isReadOnly(limits, tab.url)
            ? "it may have unsaved changes; use another tab, or ask the person with `request-help`"
            : "it may have unsaved changes; `--dialog accept` leaves all the same",
          { cause: "beforeunload" },
        );
      const download = tab.lastDownload === lastDownload ? undefined : tab.lastDownload;
      if (download && !context.lease.isHeld && (isReadOnly(limits, url) || !mayDownload(limits, tab.url)))
        throw await refuseDownload(download.url, startedAt, progress);
      if (download)
        throw new TabreinError(
          "navigation_failed",
          `${bareUrl(url)} is a download, not a page`,
          "the browser is saving it; the tab stays where it was",
          { cause: "download" },
        );
      throw navigation.failed(url, "the server sent no page, or the navigation was stopped");
    }
  } catch (error) {
    // While a navigation hangs, the browser holds back every other call to the tab.
    if (progress.signal.aborted && !hasArrived()) tab.cdp.post("Page.stopLoading", undefined).catch(() => {});
    throw error;
  }
  if (frame && navigation.documents === before.documents && waitUntil !== "commit") {
    const outcome = { verdict: "hit", changed: true, pending: true, leaving: false } as const;
    reportLeft(await untilDone({ frame, element: null, before, outcome }, {}, context), context);
  }
  return loaded(url, waitUntil, context);
}
