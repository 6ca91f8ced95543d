import { LIMITS } from "#protocol/limits.ts";
import { BLANK, isWebUrl } from "#protocol/url.ts";
import { actionUrlReason } from "../../common/action-like.ts";
import { PAGE_PORT, type ToPage } from "../../common/page-api.ts";
import type { Core } from "../core.ts";
import { takeNavigation } from "../flows/recording.ts";
import { stopByPerson } from "../person/reins.ts";
import { isReadOnly, whyUnseeable } from "../policy/clearance.ts";
import { clearOrphanedProxy } from "../qa/proxy.ts";
import { Focus } from "./focus.ts";
import { clearStrayTabs, dropDiscarded, takeIn } from "./places.ts";

/** Runs something once the state is loaded: at once when it is, and in the order of the calls when it is not yet. */
export type WithCore = (work: (core: Core) => unknown) => void;

/** Keeps sessions in step with the browser. It has to be called as the worker starts, or these events would not wake it. */
export function followBrowser(withCore: WithCore): void {
  const focus = new Focus(withCore);

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== PAGE_PORT) return;
    withCore(({ sessions }) => {
      const holder = sessions.holderOf(port.sender?.tab?.id);
      if (!holder) port.postMessage({ type: "release" } satisfies ToPage);
      else if (port.sender?.documentLifecycle === "active") holder.tab.frames.accept(port);
      else port.disconnect();
    });
  });

  chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) =>
    withCore(({ sessions }) => sessions.holderOf(tabId)?.tab.debuggee.dispatch(method, params, sessionId)),
  );

  chrome.debugger.onDetach.addListener(({ tabId }, reason) =>
    withCore((core) => {
      const { sessions } = core;
      // Cancel on the banner detaches every tab, and means every agent.
      if (reason === "canceled_by_user") stopByPerson(sessions.all, core);
      sessions.holderOf(tabId)?.tab.debuggee.lost();
    }),
  );

  chrome.webNavigation.onCommitted.addListener(
    ({ tabId, frameId, documentId, documentLifecycle, url, transitionType, transitionQualifiers }) =>
      withCore(({ sessions }) => {
        const holder = documentLifecycle === "active" ? sessions.holderOf(tabId) : undefined;
        holder?.tab.frames.documentStarted(frameId, documentId);
        if (!holder || frameId !== 0) return;
        holder.tab.lease.url = url;
        const isFromOutside =
          /^(?:typed|auto_bookmark|generated|keyword)$/.test(transitionType) ||
          transitionQualifiers.includes("forward_back");
        if (isFromOutside || transitionType === "reload")
          takeNavigation(holder.tab, url, isFromOutside ? "typed" : "reload");
        holder.session.save();
      }),
  );

  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) =>
    withCore(async ({ sessions }) => {
      const holder = sessions.holderOf(sourceTabId);
      // What the person opens, such as a window to log in, is theirs.
      if (!holder || holder.tab.hold.kind) return;
      const { session, tab: opener } = holder;
      const isActionLike = isWebUrl(url) && isReadOnly(session, url) && actionUrlReason(url) !== undefined;
      if (isActionLike || whyUnseeable(session, url)) {
        await chrome.tabs.remove(tabId).catch(() => {});
        opener.popups.seen++;
        opener.report("notes", "the page opened a tab that this session may not have, and it was closed");
        return;
      }
      opener.popups.lastUrl = url;
      const joins =
        session.record.mode !== "attach" && session.tabs.size < LIMITS.tabsPerSession && isWebUrl(url || BLANK);
      const opened = await chrome.tabs.get(tabId).catch(() => undefined);
      const tab = opened && joins ? await takeIn(session, opened).catch(() => undefined) : undefined;
      tab?.debuggee.attach().catch(() => {});
      if (opened) await focus.giveBack(opened, session);
      opener.popups.seen++;
      opener.report("opened_tabs", { tab_id: tabId, url: url || BLANK, joined: tab !== undefined });
    }),
  );

  const discarded = (standInId: number, tabId: number): void =>
    withCore(({ sessions }) => {
      const tab = sessions.holderOf(tabId)?.tab;
      return tab && dropDiscarded(tab, standInId);
    });
  chrome.tabs.onReplaced.addListener(discarded);
  chrome.tabs.onUpdated.addListener((tabId, change) => void (change.discarded && discarded(tabId, tabId)));

  chrome.tabs.onRemoved.addListener((tabId, { windowId, isWindowClosing }) =>
    withCore(({ sessions, consent }) => {
      consent.forgetTab(tabId);
      const inWindow = isWindowClosing ? sessions.all.find(({ record }) => record.window?.id === windowId) : undefined;
      if (inWindow) {
        sessions.announce(inWindow, "session.window_closed", { window_id: windowId });
        void sessions.end(inWindow, "window_closed");
      }
      const holder = sessions.holderOf(tabId);
      void holder?.session.remove(holder.tab);
    }),
  );
}

/** Catches up with what happened while the worker was stopped. */
export async function catchUp({ sessions }: Core): Promise<void> {
  await clearOrphanedProxy(sessions.all);
  const tabs = await chrome.tabs.query({});
  void clearStrayTabs([...sessions.all, ...sessions.closing], tabs);
  for (const session of sessions.all) {
    const { window, current } = session.record;
    if (!current) void sessions.end(session, "not_started");
    else if (window && !tabs.some(({ windowId }) => windowId === window.id))
      void sessions.end(session, "window_closed");
    for (const tab of session.ended.aborted ? [] : [...session.tabs.values()]) {
      const now = tabs.find(({ id }) => id === tab.id);
      if (!now) void session.remove(tab);
      else {
        tab.lease.url = now.url || tab.url;
        tab.debuggee.attach().catch(() => {});
      }
    }
  }
}
