/**
 * Which tab of a window is in front, for sessions that have an Agent Window. A click in a window's active tab takes the
 * keyboard from wherever the person is, so an agent's tab stays in front only while they are in its window. While they
 * are, a change of tab would take their keys from the address bar, whose focus no API tells, and close any popup.
 */
import type { Lease } from "./lease.ts";
import type { Session } from "./session.ts";
import { storedState } from "./stored-state.ts";

/** The worker's global, which the DOM's types lack. */
declare const clients: { matchAll(): Promise<{ url: string; focused?: boolean }[]> };

export const NO_WINDOW = chrome.windows.WINDOW_ID_NONE;

/** The id of the tab that was put in front of a leased one, until the person has been in that window. */
const cover = storedState<number>("cover");

/** Whether the toolbar's popup is open, or still opening. */
export async function isPopupOpen(): Promise<boolean> {
  return (await chrome.runtime.getContexts({ contextTypes: ["POPUP"] })).length > 0;
}

/** The window that the person is in. One whose toolbar popup is open says that it does not have the focus. */
export async function windowInUse(): Promise<{ windowId: number; hasPopup: boolean }> {
  const [window, hasPopup] = await Promise.all([chrome.windows.getLastFocused().catch(() => undefined), isPopupOpen()]);
  return { windowId: (window?.focused || hasPopup ? window?.id : undefined) ?? NO_WINDOW, hasPopup };
}

/**
 * If an agent's tab is in front in this window, puts our own page there, or else the tab that the person used last. A
 * window of the person's also seems to be left while one of the browser's menus is open, so it changes only for input.
 */
export async function coverAgentTab(sessions: Session[], windowId: number, isForInput: boolean = false): Promise<void> {
  const tabs = await chrome.tabs.query({ windowId });
  const holderOf = ({ id = -1 }: chrome.tabs.Tab): Session | undefined => sessions.find(({ leases }) => leases.has(id));
  const front = tabs.find(({ active }) => active);
  const session = front && holderOf(front);
  const lease = session?.leases.get(front?.id ?? -1);
  // During a hold the person may be looking something up elsewhere, and expects to find the tab as they left it.
  if (!lease || !session?.record.window || session.hold.kind) return;
  const { id: agentWindowId, pageTabId } = session.record.window;
  if (windowId !== agentWindowId && !isForInput) return;
  const free = tabs.filter((tab) => !holderOf(tab)).sort((a, b) => b.lastAccessed - a.lastAccessed);
  const id = (free.find((tab) => tab.id === pageTabId) ?? free[0])?.id;
  if (id === undefined) return;
  if (id !== pageTabId) cover.set(lease, id);
  await activate(id);
}

/** The same for one of the person's tabs that is about to get input. */
export async function coverBorrowedTab(sessions: Session[], { tab, record }: Lease): Promise<void> {
  if (record.owner !== "person") return;
  const [{ windowId: inUse }, { active, windowId }] = await Promise.all([windowInUse(), chrome.tabs.get(tab.id)]);
  if (active && windowId !== inUse) await coverAgentTab(sessions, windowId, true);
}

/** The same for each window that the person is not in. */
export async function coverUnwatchedTabs(sessions: Session[]): Promise<void> {
  const [{ windowId: inUse }, fronts] = await Promise.all([windowInUse(), chrome.tabs.query({ active: true })]);
  const unwatched = fronts.filter(
    ({ id = -1, windowId }) => windowId !== inUse && sessions.some(({ leases }) => leases.has(id)),
  );
  await Promise.all(unwatched.map(({ windowId }) => coverAgentTab(sessions, windowId)));
}

/** The leased tab that the person left in front, if this one only covers it. */
export function coveredBy(sessions: Session[], tabId: number): Lease | undefined {
  return sessions.flatMap(({ leases }) => [...leases.values()]).find((lease) => cover.get(lease) === tabId);
}

/** What is in front in a window that the person has been in is their own choice. */
export async function forgetCovers(sessions: Session[], windowId: number): Promise<void> {
  for (const { id = -1 } of await chrome.tabs.query({ windowId })) {
    const lease = coveredBy(sessions, id);
    if (lease) cover.set(lease, undefined);
  }
}

/** Brings a tab back to the front, if its window is still as it was covered. */
export async function uncover(lease: Lease): Promise<void> {
  const coverId = cover.get(lease);
  if (coverId === undefined) return;
  const [{ windowId }, tab] = await Promise.all([windowInUse(), chrome.tabs.get(coverId).catch(() => undefined)]);
  if (tab?.active && tab.windowId !== windowId) await activate(lease.tab.id);
}

/** For a person who has just come into the Agent Window. Only our own page gives way, and only if it has the keyboard. */
export async function showCurrentTab({ record: { window, current }, leases, hold }: Session): Promise<void> {
  if (!window || !current || !leases.has(current.tabId) || hold.kind) return;
  const [tabs, ourPages] = await Promise.all([chrome.tabs.query({ windowId: window.id }), clients.matchAll()]);
  const front = tabs.find(({ active }) => active);
  const hasKeyboard =
    front?.id === window.pageTabId && ourPages.some(({ url, focused }) => focused && url === front.url);
  if (hasKeyboard && tabs.some(({ id }) => id === current.tabId)) await activate(current.tabId);
}

export async function activate(tabId: number): Promise<void> {
  await chrome.tabs.update(tabId, { active: true }).catch(() => {});
}
