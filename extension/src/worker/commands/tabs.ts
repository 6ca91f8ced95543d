import {
  type TabInfo,
  tabBorrow,
  tabClose,
  tabCreate,
  tabGroup,
  tabList,
  tabReturn,
  tabSelect,
  tabUngroup,
} from "#protocol/commands/tabs.ts";
import { TabreinError } from "#protocol/errors.ts";
import { isWebUrl, parseWebUrl } from "#protocol/url.ts";
import { ruleFor } from "../../common/site-rules.ts";
import type { Tab } from "../browser/tab.ts";
import { goTo } from "../engine/load.ts";
import { handle, type SessionContext } from "../pipeline/handler.ts";
import { onTab } from "../pipeline/on-tab.ts";
import { checkAdmitted, clearNavigation, whyUnseeable } from "../policy/clearance.ts";
import { allows, permit } from "../policy/profile.ts";
import { activeTab, fetchIntoWindow, leasePersonsTab } from "../sessions/borrowing.ts";
import { showRightTab } from "../sessions/focus.ts";
import { targetIds } from "../sessions/lease.ts";
import { closeOwnTab, giveBack, openOwnTab } from "../sessions/places.ts";
import type { Session } from "../sessions/session.ts";

function checkHasTabs({ record }: Session): void {
  if (record.mode === "attach")
    throw new TabreinError(
      "permission_denied",
      "a session in attach mode has exactly one tab",
      "start a session in isolated or group mode to work with tabs",
    );
}

async function placeOf(tab: Tab): Promise<{ tab_id: number; window_id: number }> {
  const { windowId } = await chrome.tabs.get(tab.id).catch(() => Promise.reject(tab.goneError()));
  return { tab_id: tab.id, window_id: windowId };
}

export const tabListHandler = handle(tabList, async ({ scope }, { core, session }) => {
  const { settings, consent, sessions } = core;
  const profile = session?.profile ?? "full";
  if (!session && (scope === "user" || !settings.now.enabled)) checkAdmitted(profile, settings.now);
  if (scope === "user") permit({ profile }, { name: "listing the person's tabs", effect: "adopt" });
  const isWelcome = session
    ? session.record.mode !== "attach"
    : !consent.standing.latched && !settings.now.disabledProfiles.includes(profile);
  const seesPersons = scope !== "agent" && isWelcome && allows(profile, "adopt");
  const [tabs, targets, front] = await Promise.all([
    chrome.tabs.query({}),
    targetIds(),
    profile === "research" ? activeTab(core) : undefined,
  ]);
  const listed = tabs.flatMap((tab): TabInfo[] => {
    const { id = -1, title = "", windowId, active } = tab;
    const holder = sessions.holderOf(id);
    const place = {
      tab_id: id,
      target_id: targets.get(id) ?? "",
      window_id: windowId,
      browser_instance_id: core.identity.id,
    };
    if (holder) {
      const { id: sessionId, record } = holder.session;
      const isListed = scope !== "user" && (session ?? holder.session) === holder.session;
      return isListed
        ? [
            {
              ...place,
              ...holder.tab.describe(tab),
              active: record.current?.tabId === id,
              scope: "agent",
              session_id: sessionId,
            },
          ]
        : [];
    }
    const url = tab.url || tab.pendingUrl || "";
    const isOffered = profile !== "research" || id === front?.id || consent.isShared(tab);
    const isHidden =
      !isWebUrl(url) ||
      ruleFor(settings.now, url) === "block" ||
      consent.standing.held.includes(id) ||
      (session && whyUnseeable(session, url));
    return seesPersons && isOffered && !isHidden ? [{ ...place, title, url, active, scope: "user" }] : [];
  });
  return { tabs: listed };
});

export const tabCreateHandler = handle(tabCreate, async (params, context) => {
  const { session, core, progress } = context;
  checkHasTabs(session);
  const url = params.url === undefined ? undefined : parseWebUrl(params.url);
  if (url) await clearNavigation(context, url);
  const tab = await openOwnTab(session, core.sessions.all, params.index);
  try {
    await progress.race(tab.debuggee.attach());
    if (url) await onTab(context, tab, tabCreate, params, (onPage) => goTo(url, "load", onPage));
  } catch (error) {
    if (!tab.hold.kind) await closeOwnTab(session, tab);
    throw error;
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

/** One of the session's tabs, once the person does not hold it. */
async function unheldTab(id: number | string | undefined, { session, progress }: SessionContext): Promise<Tab> {
  checkHasTabs(session);
  const tab = session.tab(id);
  await tab.hold.over(progress);
  return tab;
}

export const tabCloseHandler = handle(tabClose, async ({ tab_id: id }, context) => {
  const tab = await unheldTab(id, context);
  const place = await placeOf(tab);
  await (tab.lease.owner === "agent" ? closeOwnTab(context.session, tab) : giveBack(tab));
  return place;
});

export const tabBorrowHandler = handle(tabBorrow, async ({ tab_id: id }, context) => {
  const { session, progress } = context;
  checkHasTabs(session);
  const tab = await leasePersonsTab(id === "active" ? undefined : id, context);
  try {
    await fetchIntoWindow(tab);
    await progress.race(tab.debuggee.attach());
  } catch (error) {
    await giveBack(tab);
    throw error;
  }
  session.select(tab);
  await showRightTab(session);
  return placeOf(tab);
});

export const tabReturnHandler = handle(tabReturn, async ({ tab_id: id }, context) => {
  const tab = await unheldTab(id, context);
  if (tab.lease.owner === "agent")
    throw new TabreinError(
      "invalid_params",
      `tab ${tab.id} is the session's own, not a borrowed one`,
      "use `tab close`",
    );
  await giveBack(tab);
  return placeOf(tab);
});

export const tabGroupHandler = handle(tabGroup, async ({ tab_id: id, title = "Tabrein", color }, context) => {
  const tab = await unheldTab(id, context);
  const place = await placeOf(tab);
  const [members, namesakes] = await Promise.all([
    chrome.tabs.query({ windowId: place.window_id }),
    chrome.tabGroups.query({ windowId: place.window_id }),
  ]);
  // A group of the person's that happens to have the title is not ours to fill.
  const own = namesakes.find(
    (group) =>
      group.title === title &&
      members.some(
        (member) => member.groupId === group.id && context.session.tabs.get(member.id ?? -1)?.lease.owner === "agent",
      ),
  );
  const groupId = await chrome.tabs.group(
    own ? { tabIds: tab.id, groupId: own.id } : { tabIds: tab.id, createProperties: { windowId: place.window_id } },
  );
  await chrome.tabGroups.update(groupId, { title, color });
  return { ...place, group_id: groupId };
});

export const tabUngroupHandler = handle(tabUngroup, async ({ tab_id: id }, context) => {
  const tab = await unheldTab(id, context);
  await chrome.tabs.ungroup(tab.id);
  return placeOf(tab);
});
