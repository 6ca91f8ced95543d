import type { SessionInfo, Started } from "#protocol/session-schemas.ts";
import { bareUrl } from "#protocol/url.ts";
import { canSee } from "../policy/session-limits.ts";
import type { Session } from "./session.ts";

export function describeStarted({ id, record, leases }: Session, browserId: string): Started {
  const tabId = record.current?.tabId ?? null;
  return {
    session_id: id,
    browser_instance_id: browserId,
    mode: record.mode,
    profile: record.profile,
    agent_window_id: record.window?.id ?? null,
    attached_tab_id: record.mode === "attach" ? tabId : null,
    tab_id: leases.has(tabId ?? -1) ? tabId : null,
  };
}

/** With its current tab as the browser has it right now. */
export async function describeSession(
  session: Session,
  browserId: string,
  client: { id: string },
): Promise<SessionInfo> {
  const { clientName, ownerId, startedAt } = session.record;
  const started = describeStarted(session, browserId);
  const tab = started.tab_id === null ? undefined : await chrome.tabs.get(started.tab_id).catch(() => undefined);
  return {
    ...started,
    client: clientName,
    owned: ownerId !== undefined,
    tab_ids: [...session.leases.keys()],
    url: tab ? bareUrl(describeLeasedTab(session, tab, client).url) : null,
    user_in_control: session.hold.kind !== undefined,
    binding: tab ? "bound" : "tab_gone",
    started_at: new Date(startedAt).toISOString(),
  };
}

/** The title and the address that an agent may be told. */
export function describeLeasedTab(
  session: Session,
  { title = "", url, pendingUrl }: chrome.tabs.Tab,
  client: { id: string },
): { title: string; url: string } {
  const address = url || pendingUrl || "";
  return session.hold.kind || !canSee(session.limitsFor(client), address)
    ? { title: "", url: "" }
    : { title, url: address };
}
