/** Where a session's own tabs are: in its Agent Window, or in its tab group in the person's window. */
import type { TabreinError } from "#protocol/errors.ts";
import { BLANK } from "#protocol/url.ts";
import { leaveAgentGroup } from "./borrowed-group.ts";
import { activate, uncover } from "./front-tab.ts";
import { type Lease, newLeaseRecord, targetIds } from "./lease.ts";
import type { Session } from "./session.ts";
import { editTabs } from "./tab-edits.ts";

export const AGENT_WINDOW_PAGE = chrome.runtime.getURL("src/ui/agent-window/index.html");

const CLOCKS_DIFFER_MS = 50;

/** The person's windows, the one that they last used first. */
export async function userWindows(sessions: Session[]): Promise<chrome.windows.Window[]> {
  const [windows, last, { lastWindowId }] = await Promise.all([
    chrome.windows.getAll({ populate: true, windowTypes: ["normal"] }),
    chrome.windows.getLastFocused().catch(() => undefined),
    chrome.storage.session.get<{ lastWindowId?: number }>("lastWindowId"),
  ]);
  const isAgents = ({ id, tabs = [] }: chrome.windows.Window): boolean =>
    sessions.some(({ record }) => record.window?.id === id) ||
    tabs.some(({ url, pendingUrl }) => (url || pendingUrl)?.startsWith(AGENT_WINDOW_PAGE));
  const rank = ({ id }: chrome.windows.Window): number => (id === last?.id ? 0 : id === lastWindowId ? 1 : 2);
  return windows.filter((window) => !isAgents(window)).sort((a, b) => rank(a) - rank(b));
}

/** Opens a blank background tab for the session, and its window or group if that is not there yet. */
export async function openOwnTab(session: Session, others: Session[], index?: number): Promise<Lease> {
  session.checkRoomForTab();
  const { windowId, first, count } =
    session.record.mode === "isolated" ? await agentWindow(session) : await groupPosition(session, others);
  session.record.openingSince = Date.now();
  session.save();
  const created = await editTabs(() =>
    chrome.tabs.create({
      windowId,
      url: BLANK,
      active: false,
      index: first === undefined ? undefined : first + Math.min(index ?? count, count),
    }),
  );
  const lease = await leaseAsOwn(session, created);
  session.record.openingSince = undefined;
  session.save();
  return lease;
}

/** Makes a new tab the session's own. */
export async function leaseAsOwn(
  session: Session,
  { id = -1, url, pendingUrl, windowId }: chrome.tabs.Tab,
): Promise<Lease> {
  const targetId = (await targetIds()).get(id) ?? "";
  if (session.ended.aborted) {
    await editTabs(() => chrome.tabs.remove(id));
    throw session.ended.reason;
  }
  const lease = session.add(newLeaseRecord(id, targetId, "agent", pendingUrl ?? url));
  void chrome.tabs.update(id, { autoDiscardable: false }).catch(() => {});
  if (session.record.mode === "group") await joinGroup(session, id, windowId).catch(() => {});
  else await joinAgentWindow(session, id, windowId).catch(() => {});
  return lease;
}

/** A borrowed tab opens its tabs in the person's window. */
async function joinAgentWindow({ record: { window } }: Session, tabId: number, windowId: number): Promise<void> {
  if (window && window.id !== windowId && (await chrome.windows.get(windowId)).type === "normal")
    await editTabs(() => chrome.tabs.move(tabId, { windowId: window.id, index: -1 }));
}

interface Position {
  windowId: number | undefined;
  /** The index of the session's first tab. */
  first?: number;
  count: number;
}

async function agentWindow(session: Session): Promise<Position> {
  const { record } = session;
  if (!record.window) {
    // Input to a window's active tab takes the keyboard away from the person, so the active one is a page of ours.
    const options = { url: `${AGENT_WINDOW_PAGE}#${encodeURIComponent(session.id)}`, focused: false };
    const window = await editTabs(() =>
      chrome.windows.create({ ...options, width: 1280, height: 900 }).catch(() => chrome.windows.create(options)),
    );
    const id = window?.id ?? -1;
    record.window = { id, pageTabId: window?.tabs?.[0]?.id ?? -1 };
    session.save();
    if (session.ended.aborted) await editTabs(() => chrome.windows.remove(id));
  }
  return { windowId: record.window.id, first: 1, count: record.leases.filter(({ owner }) => owner === "agent").length };
}

async function groupPosition({ record: { groupId } }: Session, sessions: Session[]): Promise<Position> {
  const members = groupId === undefined ? [] : await chrome.tabs.query({ groupId });
  if (members[0]) return { windowId: members[0].windowId, first: members[0].index, count: members.length };
  const [window] = await userWindows(sessions);
  return { windowId: (window ?? (await editTabs(() => chrome.windows.create({ focused: false }))))?.id, count: 0 };
}

async function joinGroup(session: Session, tabId: number, windowId: number): Promise<void> {
  const { record } = session;
  const group =
    record.groupId === undefined ? undefined : await chrome.tabGroups.get(record.groupId).catch(() => undefined);
  const groupId = await editTabs(() =>
    chrome.tabs.group(group ? { tabIds: tabId, groupId: group.id } : { tabIds: tabId, createProperties: { windowId } }),
  );
  record.groupId = groupId;
  session.save();
  if (!group)
    await editTabs(() => chrome.tabGroups.update(groupId, { title: `Tabrein ${session.id}`, color: "purple" }));
}

/** Closes the Agent Window's page, or the blank tab, that a worker was opening when it was stopped. */
export async function closeStrayTabs(sessions: Session[], tabs: chrome.tabs.Tab[]): Promise<void> {
  const known = sessions.flatMap(({ record, leases }) => [record.window?.pageTabId, ...leases.keys()]);
  const openingSince = Math.min(...sessions.flatMap(({ record }) => record.openingSince ?? []));
  for (const { record } of sessions) record.openingSince = undefined;
  const strays = tabs.filter(({ id, url, pendingUrl, active, lastAccessed }) => {
    const address = url || pendingUrl || BLANK;
    const isNewAndBlank = address === BLANK && !active && lastAccessed > openingSince - CLOCKS_DIFFER_MS;
    return !known.includes(id) && (isNewAndBlank || address.startsWith(AGENT_WINDOW_PAGE));
  });
  await Promise.allSettled(strays.map(({ id = -1 }) => editTabs(() => chrome.tabs.remove(id))));
}

/** Closes one of the session's own tabs, even if its page asks to stay. */
export async function closeOwnTab(session: Session, lease: Lease, reason?: TabreinError): Promise<void> {
  const { tab, record } = lease;
  const { window } = session.record;
  const now = window && (await chrome.tabs.get(tab.id).catch(() => undefined));
  // The browser would show the next tab, and give it what the person is typing into the address bar.
  if (window && now?.active && now.windowId === window.id) await activate(window.pageTabId);
  // The browser would keep a closed group among its saved ones.
  await Promise.all([editTabs(() => chrome.tabs.ungroup(tab.id)).catch(() => {}), tab.interception.close()]);
  await Promise.race([
    tab.cdp.post("Target.closeTarget", { targetId: record.targetId }).catch(() => {}),
    new Promise((resolve) => setTimeout(resolve, 500)),
  ]);
  await session.remove(lease, reason);
  await Promise.race([
    editTabs(() => chrome.tabs.remove(tab.id)).catch(() => {}),
    new Promise((resolve) => setTimeout(resolve, 1500)),
  ]);
}

/** Ends the lease of one of the person's tabs. */
export async function returnTab(session: Session, lease: Lease, reason?: TabreinError): Promise<void> {
  await Promise.all([uncover(lease), leaveAgentGroup(lease)]);
  await session.remove(lease, reason);
}

/** Ends the lease of a tab that the browser has unloaded. What stands in its place may have another id. */
export async function dropDiscarded(session: Session, lease: Lease, standInId: number): Promise<void> {
  const { record, isHeld } = lease;
  record.discarded = true;
  await session.remove(lease);
  if (record.owner === "person" || isHeld) return leaveAgentGroup(lease);
  await editTabs(() => chrome.tabs.ungroup(standInId)).catch(() => {});
  await editTabs(() => chrome.tabs.remove(standInId)).catch(() => {});
}

/** Closes the session's own tabs and returns the person's, whose ids it gives. */
export async function closeTabs(session: Session, cause: TabreinError): Promise<number[]> {
  // A tab that the person holds is theirs now, whoever opened it.
  const { agent = [], person = [] } = Object.groupBy(session.leases.values(), ({ isHeld, record }) =>
    isHeld ? "person" : record.owner,
  );
  await Promise.all([
    ...person.map((lease) => returnTab(session, lease, cause)),
    ...agent.map((lease) => closeOwnTab(session, lease, cause)),
  ]);
  const { window, groupId } = session.record;
  // What the person has put into the window or the group is theirs, and stays open.
  if (window) await editTabs(() => chrome.tabs.remove(window.pageTabId)).catch(() => {});
  const [first, ...rest] =
    groupId === undefined ? [] : (await chrome.tabs.query({ groupId })).flatMap(({ id }) => id ?? []);
  if (first !== undefined) await editTabs(() => chrome.tabs.ungroup([first, ...rest])).catch(() => {});
  return person.map(({ tab }) => tab.id);
}
