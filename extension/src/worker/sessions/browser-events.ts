import { siteOf } from "#protocol/site-rules.ts";
import { PAGE_PORT } from "../../common/page-api.ts";
import type { ToPage } from "../../common/page-messages.ts";
import type { WhenReady } from "../base/when-ready.ts";
import { debuggerOf } from "../cdp/debugger.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import type { BrowserStep } from "../cdp/navigation.ts";
import type { Consent } from "./consent.ts";
import { Focus } from "./focus.ts";
import { takePopup } from "./popups.ts";
import type { Sessions } from "./sessions.ts";
import { closeStrayTabs, dropDiscarded } from "./tab-placement.ts";

/** Keeps sessions in step with the browser. It has to be called as the worker starts, or these events would not wake it. */
export function followBrowser(whenReady: WhenReady<{ sessions: Sessions; consent: Consent }>): void {
  const focus = new Focus(whenReady);

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== PAGE_PORT) return;
    whenReady(({ sessions }) => {
      const tab = sessions.leaseOf(port.sender?.tab?.id)?.lease.tab;
      if (!tab) port.postMessage({ type: "release" } satisfies ToPage);
      else if (port.sender?.documentLifecycle === "active") tab.frames.accept(port);
      else port.disconnect();
    });
  });

  chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) =>
    whenReady(() => debuggerOf(tabId)?.dispatch(method, params, sessionId)),
  );

  chrome.debugger.onDetach.addListener(({ tabId }, reason) =>
    whenReady(({ sessions }) => {
      debuggerOf(tabId)?.onDetached();
      // Cancel on the banner detaches every tab, and means every agent.
      if (reason === "canceled_by_user") sessions.stopByPerson(sessions.all);
    }),
  );

  const follow =
    (step: BrowserStep["step"]) =>
    ({ tabId, frameId, ...details }: Omit<BrowserStep, "step"> & { tabId: number; frameId: number }): void => {
      if (frameId !== MAIN_FRAME) return;
      whenReady(({ sessions }) => {
        const tab = sessions.leaseOf(tabId)?.lease.tab;
        tab?.navigation.onBrowserStep({ ...details, step });
        tab?.events.notify();
      });
    };
  chrome.webNavigation.onBeforeNavigate.addListener(follow("start"));
  chrome.webNavigation.onCommitted.addListener(follow("commit"));
  chrome.webNavigation.onHistoryStateUpdated.addListener(follow("same-document"));
  chrome.webNavigation.onReferenceFragmentUpdated.addListener(follow("same-document"));
  chrome.webNavigation.onDOMContentLoaded.addListener(follow("domcontentloaded"));
  chrome.webNavigation.onCompleted.addListener(follow("load"));
  chrome.webNavigation.onErrorOccurred.addListener(follow("error"));

  chrome.webNavigation.onCommitted.addListener((details) =>
    whenReady(({ sessions }) => {
      const { tabId, frameId, documentId, documentLifecycle, url } = details;
      const lease = documentLifecycle === "active" ? sessions.leaseOf(tabId)?.lease : undefined;
      lease?.tab.frames.documentStarted(frameId, documentId);
      if (!lease || frameId !== MAIN_FRAME) return;
      lease.record.url = url;
      lease.tab.events.emit("navigation", details);
      lease.save();
    }),
  );

  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) =>
    whenReady(async ({ sessions, consent }) => {
      // What the person opens, such as a window to log in, is theirs.
      const held = sessions.all.find(
        ({ leases, hold }) => leases.get(sourceTabId)?.isHeld || hold.hasPopup(sourceTabId),
      );
      held?.hold.notePopup(tabId, siteOf(url));
      held?.save();
      if (held) consent.markHeld(tabId, true);
      const opener = sessions.leaseOf(sourceTabId);
      if (!opener) return;
      const { session, lease } = opener;
      if (!lease.isHeld) await takePopup({ sessions, session, opener: lease }, tabId, url, focus);
      lease.tab.popups.seen++;
      lease.tab.events.notify();
    }),
  );

  const onDiscarded = (standInId: number, tabId: number): void =>
    whenReady(({ sessions }) => {
      const leased = sessions.leaseOf(tabId);
      return leased && dropDiscarded(leased.session, leased.lease, standInId);
    });
  chrome.tabs.onReplaced.addListener(onDiscarded);
  chrome.tabs.onUpdated.addListener((tabId, change) => void (change.discarded && onDiscarded(tabId, tabId)));

  chrome.tabs.onRemoved.addListener((tabId, { windowId, isWindowClosing }) =>
    whenReady(({ sessions, consent }) => {
      consent.forgetTab(tabId);
      const inWindow = isWindowClosing ? sessions.all.find(({ record }) => record.window?.id === windowId) : undefined;
      if (inWindow) {
        sessions.events.emit("windowClosed", inWindow, windowId);
        void sessions.end(inWindow, "window_closed");
      }
      const leased = sessions.leaseOf(tabId);
      void leased?.session.remove(leased.lease);
    }),
  );
}

/** Catches up with what happened while the worker was stopped. */
export async function catchUp(sessions: Sessions): Promise<void> {
  const tabs = await chrome.tabs.query({});
  void closeStrayTabs([...sessions.all, ...sessions.closing], tabs);
  for (const session of sessions.all) {
    const { window, current } = session.record;
    if (!current) void sessions.end(session, "not_started");
    else if (window && !tabs.some(({ windowId }) => windowId === window.id))
      void sessions.end(session, "window_closed");
    for (const lease of session.ended.aborted ? [] : [...session.leases.values()]) {
      const now = tabs.find(({ id }) => id === lease.tab.id);
      if (!now) void session.remove(lease);
      else {
        lease.record.url = now.url || lease.record.url;
        lease.tab.cdp.attach().catch(() => {});
      }
    }
  }
}
