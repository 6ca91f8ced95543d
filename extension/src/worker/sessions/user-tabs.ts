import { TabreinError } from "#protocol/errors.ts";
import type { UserTab } from "../policy/authorize.ts";
import { originOf } from "../policy/session-limits.ts";
import { markBorrowed } from "./borrowed-group.ts";
import type { Consent } from "./consent.ts";
import { coveredBy } from "./front-tab.ts";
import { type Lease, newLeaseRecord, targetIds } from "./lease.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import { storedState } from "./stored-state.ts";
import { userWindows } from "./tab-placement.ts";

/** The tab that the person left in front, in the window that they used last. */
export async function activeTab(sessions: Sessions): Promise<chrome.tabs.Tab | undefined> {
  const [window] = await userWindows(sessions.all);
  const front = window?.tabs?.find(({ active }) => active);
  const covered = coveredBy([...sessions.all, ...sessions.closing], front?.id ?? -1);
  return window?.tabs?.find(({ id }) => id === covered?.tab.id) ?? front;
}

/** One of the person's tabs, as `authorize` needs to know it. */
export function describeUserTab(tab: chrome.tabs.Tab, active: chrome.tabs.Tab | undefined, consent: Consent): UserTab {
  const { id = -1, title = "" } = tab;
  const url = tab.url || tab.pendingUrl || "";
  return {
    id,
    url,
    title,
    isActive: id === active?.id,
    isShared: consent.isShared(id, url),
    wasHeld: consent.wasHeld(id),
  };
}

/** By tab id, with the origin that it had. */
const offered = storedState<Record<number, string>>("offeredTabs");

/** Shares a tab with one session alone, as the person does by sending it comments. */
export function offerTab(session: Session, tabId: number, origin: string): void {
  offered.set(session, { ...offered.get(session), [tabId]: origin });
}

export function withdrawTab(sessions: Sessions, tabId: number): void {
  for (const session of sessions.all) if (offered.get(session)?.[tabId]) offerTab(session, tabId, "");
}

/** The person's tabs that a session has, or has been offered. */
export const lentTabIds = (sessions: Sessions): number[] =>
  sessions.all.flatMap((session) => [
    ...Object.entries(offered.get(session) ?? {}).flatMap(([id, origin]) => (origin ? Number(id) : [])),
    ...[...session.leases].flatMap(([id, { record }]) => (record.owner === "person" ? id : [])),
  ]);

export const isOffered = (session: Session, { id, url }: UserTab): boolean =>
  (offered.get(session)?.[id] || undefined) === originOf(url);

export interface FoundUserTab {
  tab: UserTab;
  /** Leases it where it is: in the Agent Window it would be lost when that closes. */
  lease(session: Session): Promise<Lease>;
}

/** A tab that no session has leased, by its id or its target id. By default the active one. */
export async function findUserTab(
  wanted: number | string | undefined,
  sessions: Sessions,
  consent: Consent,
): Promise<FoundUserTab> {
  const [active, targets] = await Promise.all([activeTab(sessions), targetIds()]);
  const id =
    (typeof wanted === "string"
      ? targets.entries().find(([, target]) => target === wanted)?.[0]
      : (wanted ?? active?.id)) ?? -1;
  const found = id < 0 ? undefined : await chrome.tabs.get(id).catch(() => undefined);
  if (!found)
    throw new TabreinError(
      "not_found",
      wanted === undefined ? "the person has no window open" : `there is no tab ${JSON.stringify(wanted)}`,
      "`tab list` shows the tabs",
    );
  const checkFree = (): void => {
    const holder = sessions.leaseOf(id)?.session;
    if (holder)
      throw new TabreinError(
        "tab_leased",
        `tab ${id} belongs to session ${holder.id}`,
        "use another tab, or wait until that session ends",
        { session_id: holder.id },
      );
  };
  checkFree();
  const tab = describeUserTab(found, active, consent);
  const lease = async (session: Session): Promise<Lease> => {
    checkFree();
    if (tab.wasHeld) consent.markHeld(id, false);
    const record = newLeaseRecord(id, targets.get(id) ?? "", "person", tab.url);
    if (found.discarded || found.width === 0)
      record.fallbackSize = { width: active?.width || 1280, height: active?.height || 720 };
    const leased = session.add(record);
    await markBorrowed(leased);
    if (found.discarded) await chrome.tabs.reload(id);
    return leased;
  };
  return { tab, lease };
}
