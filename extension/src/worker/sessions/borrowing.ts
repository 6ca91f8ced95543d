import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl, isWebUrl } from "#protocol/url.ts";
import type { Tab } from "../browser/tab.ts";
import type { Core } from "../core.ts";
import type { SessionContext } from "../pipeline/handler.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import { newLease, targetIds } from "./lease.ts";
import { personsWindows } from "./places.ts";

/** The active tab of the window that the person used last. */
export async function activeTab({ sessions }: Core): Promise<chrome.tabs.Tab | undefined> {
  const [window] = await personsWindows(sessions.all);
  return window?.tabs?.find(({ active }) => active);
}

/** Leases one of the person's tabs where it is, by default the active one. They are asked unless it is active or shared. */
export async function leasePersonsTab(
  wanted: number | string | undefined,
  { session, core, progress }: SessionContext,
): Promise<Tab> {
  const { consent } = core;
  if (session.tabs.size >= LIMITS.tabsPerSession)
    throw new TabreinError(
      "limit_exceeded",
      `the session has ${LIMITS.tabsPerSession} tabs`,
      "close some with `tab close`",
    );
  const [active, targets] = await Promise.all([activeTab(core), targetIds()]);
  const id =
    (typeof wanted === "string"
      ? targets.entries().find(([, target]) => target === wanted)?.[0]
      : (wanted ?? active?.id)) ?? -1;
  const leasable = async (): Promise<chrome.tabs.Tab & { url: string }> => {
    const tab = id < 0 ? undefined : await chrome.tabs.get(id).catch(() => undefined);
    if (!tab)
      throw new TabreinError(
        "not_found",
        wanted === undefined ? "the person has no window open" : `there is no tab ${JSON.stringify(wanted)}`,
        "`tab list` shows the tabs",
      );
    const url = tab.url || tab.pendingUrl || "";
    if (!isWebUrl(url))
      throw new TabreinError(
        "permission_denied",
        `tab ${id} shows a ${bareUrl(url)} page, which is off limits to agents`,
        "use an http or https page, or a tab of the session's own",
      );
    const unseeable = whyUnseeable(session, url);
    if (unseeable) throw unseeable;
    const holder = core.sessions.holderOf(id)?.session;
    if (holder)
      throw new TabreinError(
        "tab_leased",
        `tab ${id} belongs to session ${holder.id}`,
        "use another tab, or wait until that session ends",
        { session_id: holder.id },
      );
    return { ...tab, url };
  };
  let tab = await leasable();
  if (consent.standing.held.includes(id) || (id !== active?.id && !consent.isShared(tab))) {
    if (session.profile === "research" && id !== active?.id) {
      throw new TabreinError(
        "permission_denied",
        "the profile research takes only a tab that is active or shared",
        "ask the person to choose Share this tab in Tabrein's popup",
      );
    }
    const site = new URL(tab.url).host;
    await consent.ask(
      { kind: "tab", agent: session.record.clientName, title: clip(tab.title ?? "", 200), site },
      `using tab ${id}`,
      progress,
    );
    tab = await leasable();
    if (new URL(tab.url).host !== site)
      throw new TabreinError(
        "permission_denied",
        `tab ${id} went to another site while the person was being asked`,
        "ask again if you still need it",
      );
    consent.markHeld(id, false);
  }
  progress.signal.throwIfAborted();
  const lease = newLease(id, targets.get(id) ?? "", "person", tab.url);
  // A tab that was discarded has no size until it is shown again, and nothing in it could be clicked.
  if (tab.discarded || tab.width === 0)
    lease.viewport = {
      width: active?.width || 1280,
      height: active?.height || 720,
      deviceScaleFactor: 0,
      mobile: false,
    };
  const leased = session.add(lease);
  if (tab.discarded) await chrome.tabs.reload(id);
  return leased;
}

/** Moves a borrowed tab into the Agent Window. A window's only tab stays, since the window would close behind it. */
export async function fetchIntoWindow({ id, lease, session }: Tab): Promise<void> {
  const { window } = session.record;
  const { windowId, index, pinned, groupId, active } = await chrome.tabs.get(id);
  if (!window || (await chrome.tabs.query({ windowId })).length === 1) return;
  lease.home = { windowId, index, pinned, groupId, active };
  session.save();
  await chrome.tabs.move(id, { windowId: window.id, index: -1 });
}
