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
import type { TabEvents } from "#protocol/schemas.ts";
import { parseWebUrl } from "#protocol/url.ts";
import { goTo } from "../actions/load.ts";
import { beforeClosing } from "../features/closing.ts";
import { handle } from "../pipeline/handler.ts";
import { leaseUserTab } from "../pipeline/lease-user-tab.ts";
import { onTab } from "../pipeline/on-tab.ts";
import type { Intent } from "../policy/authorize.ts";
import { groupBorrowed, ungroupBorrowed } from "../sessions/borrowed-group.ts";
import { describeLeasedTab } from "../sessions/describe.ts";
import { type Lease, targetIds } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";
import { editTabs } from "../sessions/tab-edits.ts";
import { closeOwnTab, openOwnTab, returnTab } from "../sessions/tab-placement.ts";
import { activeTab, describeUserTab } from "../sessions/user-tabs.ts";

const LIST_USER_TABS: Intent = { name: "listing the person's tabs", effect: "adopt" };

function checkHasTabs({ record }: Session): void {
  if (record.mode === "attach")
    throw new TabreinError(
      "permission_denied",
      "a session in attach mode has exactly one tab",
      "start a session in isolated or group mode to work with tabs",
    );
}

/** One of the tabs of a session that can have several. */
function leaseIn(session: Session, id: number | string | undefined): Lease {
  checkHasTabs(session);
  return session.lease(id);
}

type TabPlace = { tab_id: number; window_id: number };

async function locationOf(lease: Lease): Promise<TabPlace> {
  const { windowId } = await chrome.tabs.get(lease.tab.id).catch(() => Promise.reject(lease.goneError()));
  return { tab_id: lease.tab.id, window_id: windowId };
}

export const tabListHandler = handle(tabList, async ({ scope }, { services, session, gate, client }) => {
  const { consent, sessions, identity } = services;
  // Without a session, the person's tabs are listed for whoever could start one and take them.
  const decision = gate.decide({ kind: session ? "session" : "new-session" }, LIST_USER_TABS);
  if (scope === "user" && decision.verdict === "deny") throw decision.error;
  const listsUserTabs = scope !== "agent" && decision.verdict === "allow" && session?.record.mode !== "attach";
  const [tabs, targets, front] = await Promise.all([
    chrome.tabs.query({}),
    targetIds(),
    listsUserTabs ? activeTab(sessions) : undefined,
  ]);
  let undecided = 0;
  const listed = tabs.flatMap((tab): TabInfo[] => {
    const { id = -1, windowId, active } = tab;
    const ids = { tab_id: id, target_id: targets.get(id) ?? "", window_id: windowId, browser_instance_id: identity.id };
    const holder = sessions.leaseOf(id)?.session;
    if (holder) {
      if (scope === "user" || (session ?? holder) !== holder) return [];
      const isCurrent = holder.record.current?.tabId === id;
      return [
        { ...ids, ...describeLeasedTab(holder, tab, client), active: isCurrent, scope: "agent", session_id: holder.id },
      ];
    }
    const own = describeUserTab(tab, front, consent);
    if (!listsUserTabs || own.wasHeld) return [];
    const taking = gate.decide({ kind: "user-tab", tab: own }, LIST_USER_TABS);
    const kind = taking.verdict === "ask" ? taking.question.kind : taking.verdict;
    const isListed = kind === "allow" || kind === "tab" || (kind === "site" && own.isShared);
    if (kind === "site" && !isListed) undecided++;
    return isListed ? [{ ...ids, title: own.title, url: own.url, active, scope: "user" }] : [];
  });
  return { tabs: listed, undecided: undecided || undefined };
});

export const tabCreateHandler = handle(tabCreate, async (params, context) => {
  const { session, services, gate, progress } = context;
  checkHasTabs(session);
  const url = params.url === undefined ? undefined : parseWebUrl(params.url);
  if (url) await gate.pass({ kind: "destination", url }, progress);
  const lease = await openOwnTab(session, services.sessions.all, params.index);
  let events: TabEvents = {};
  try {
    await progress.race(lease.tab.cdp.attach());
    if (url)
      events = await onTab(context, lease, tabCreate, params, (onPage) =>
        goTo(url, undefined, onPage).then(() => ({})),
      );
  } catch (error) {
    if (!lease.isHeld) await closeOwnTab(session, lease);
    throw error;
  }
  if (params.active) session.select(lease);
  return { ...events, ...(await locationOf(lease)), url: lease.tab.url };
});

export const tabSelectHandler = handle(tabSelect, async ({ tab_id: id }, { session }) => {
  const lease = leaseIn(session, id);
  session.select(lease);
  return locationOf(lease);
});

export const tabCloseHandler = handle(tabClose, async ({ tab_id: id }, { session }) => {
  const lease = leaseIn(session, id);
  const location = await locationOf(lease);
  const events = await beforeClosing(session, lease);
  await (lease.record.owner === "agent" ? closeOwnTab(session, lease) : returnTab(session, lease));
  return { ...location, ...events };
});

export const tabBorrowHandler = handle(tabBorrow, async ({ tab_id: id }, context) => {
  const { session, progress } = context;
  checkHasTabs(session);
  const lease = await leaseUserTab(id === "active" ? undefined : id, context);
  try {
    await progress.race(lease.tab.cdp.attach());
  } catch (error) {
    await returnTab(session, lease);
    throw error;
  }
  session.select(lease);
  return locationOf(lease);
});

export const tabReturnHandler = handle(tabReturn, async ({ tab_id: id }, { session }) => {
  const lease = leaseIn(session, id);
  if (lease.record.owner === "agent")
    throw new TabreinError(
      "invalid_params",
      `tab ${lease.tab.id} is the session's own, not a borrowed one`,
      "use `tab close`",
    );
  const events = await beforeClosing(session, lease);
  await returnTab(session, lease);
  return { ...(await locationOf(lease)), ...events };
});

async function groupOwn(
  session: Session,
  { tab_id: tabIds, window_id: windowId }: TabPlace,
  title: string,
): Promise<number> {
  const [members, groups] = await Promise.all([chrome.tabs.query({ windowId }), chrome.tabGroups.query({ windowId })]);
  // Tabs are never added to a group of the person's that has the same title.
  const own = groups.find(
    (group) =>
      group.title === title &&
      members.some(
        (member) => member.groupId === group.id && session.leases.get(member.id ?? -1)?.record.owner === "agent",
      ),
  );
  return editTabs(() =>
    chrome.tabs.group(own ? { tabIds, groupId: own.id } : { tabIds, createProperties: { windowId } }),
  );
}

export const tabGroupHandler = handle(tabGroup, async ({ tab_id: id, title = "Tabrein", color }, { session }) => {
  const lease = leaseIn(session, id);
  const location = await locationOf(lease);
  const groupId = await (lease.record.owner === "agent" ? groupOwn(session, location, title) : groupBorrowed(lease));
  await editTabs(() => chrome.tabGroups.update(groupId, { title, color }));
  return { ...location, group_id: groupId };
});

export const tabUngroupHandler = handle(tabUngroup, async ({ tab_id: id }, { session }) => {
  const lease = leaseIn(session, id);
  await (lease.record.owner === "agent" ? editTabs(() => chrome.tabs.ungroup(lease.tab.id)) : ungroupBorrowed(lease));
  return locationOf(lease);
});
