import { type TabInfo, tabClose, tabCreate, tabList, tabSelect } from "../../protocol/commands/tabs.ts";
import { TabreinError } from "../../protocol/errors.ts";
import { isWebUrl, parseWebUrl } from "../../protocol/url.ts";
import type { Tab } from "../browser/tab.ts";
import { goTo } from "../engine/load.ts";
import { handle } from "../pipeline/handler.ts";
import { onTab } from "../pipeline/on-tab.ts";
import { allows, permit } from "../policy/profile.ts";
import { showRightTab } from "../sessions/focus.ts";
import { targetIds } from "../sessions/lease.ts";
import { closeOwnTab, openOwnTab } from "../sessions/places.ts";
import type { Session } from "../sessions/session.ts";

function checkHasTabs({ record }: Session): void {
  if (record.mode === "attach")
    throw new TabreinError(
      "permission_denied",
      "a session in attach mode has exactly one tab",
      "start a session in isolated or group mode to work with tabs",
    );
}

async function placeOf({ id }: Tab): Promise<{ tab_id: number; window_id: number }> {
  return { tab_id: id, window_id: (await chrome.tabs.get(id)).windowId };
}

export const tabListHandler = handle(tabList, async ({ scope }, { core, session }) => {
  if (session && scope === "user") permit(session, { name: "listing the person's tabs", effect: "adopt" });
  const seesPersons =
    scope !== "agent" && (!session || (session.record.mode !== "attach" && allows(session.profile, "adopt")));
  const [tabs, targets] = await Promise.all([chrome.tabs.query({}), targetIds()]);
  const listed = tabs.flatMap(({ id = -1, title = "", url, pendingUrl, windowId, active }): TabInfo[] => {
    const holder = core.sessions.holderOf(id)?.session;
    const info = {
      tab_id: id,
      target_id: targets.get(id) ?? "",
      title,
      url: url || pendingUrl || "",
      window_id: windowId,
    };
    if (!holder) return seesPersons && isWebUrl(info.url) ? [{ ...info, active, scope: "user" }] : [];
    const isListed = scope !== "user" && (session ?? holder) === holder;
    return isListed
      ? [{ ...info, active: holder.record.current?.tabId === id, scope: "agent", session_id: holder.id }]
      : [];
  });
  return { tabs: listed };
});

export const tabCreateHandler = handle(tabCreate, async (params, context) => {
  const { session, core, progress } = context;
  checkHasTabs(session);
  const url = params.url === undefined ? undefined : parseWebUrl(params.url);
  const tab = await openOwnTab(session, core.sessions.all, params.index);
  try {
    await progress.race(tab.debuggee.attach());
    if (url) await onTab(context, tab, tabCreate, params, (onPage) => goTo(url, "load", onPage));
  } catch (error) {
    await closeOwnTab(session, tab);
    throw TabreinError.from(error, "cdp_failed").withData({ tab_closed: true });
  }
  if (params.active) session.select(tab);
  await showRightTab(session);
  return { ...(await placeOf(tab)), url: tab.url };
});

export const tabSelectHandler = handle(tabSelect, async ({ tab_id: id }, { session }) => {
  checkHasTabs(session);
  const tab = session.tab(id);
  session.select(tab);
  await showRightTab(session);
  return placeOf(tab);
});

export const tabCloseHandler = handle(tabClose, async ({ tab_id: id }, { session }) => {
  checkHasTabs(session);
  const tab = session.tab(id);
  const place = await placeOf(tab);
  await closeOwnTab(session, tab);
  return place;
});
