import type { Session } from "../sessions/session.ts";

/** The browser keeps an extension's proxy setting across restarts, so it is cleared whenever no live session has set it. */
export async function clearOrphanedProxy(sessions: Session[]): Promise<void> {
  if (!sessions.some(({ record }) => record.proxy)) await chrome.proxy.settings.clear({ scope: "regular" });
}
