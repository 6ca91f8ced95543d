import type { SessionInfo } from "../../protocol/commands/session.ts";
import { bareUrl } from "../../protocol/url.ts";
import type { Core } from "../core.ts";
import { describeStarted } from "./start.ts";

/** Every live session, with its current tab as the browser has it right now. */
export function describeSessions(core: Core): Promise<SessionInfo[]> {
  return Promise.all(
    core.sessions.all.map(async (session) => {
      const { clientName, ownerId, startedAt } = session.record;
      const started = describeStarted(session, core);
      const tab = started.tab_id === null ? undefined : await chrome.tabs.get(started.tab_id).catch(() => undefined);
      return {
        ...started,
        client: clientName,
        owned: ownerId !== undefined,
        tab_ids: [...session.tabs.keys()],
        url: tab ? bareUrl(tab.url || tab.pendingUrl || "") : null,
        binding: tab ? "bound" : "tab_gone",
        started_at: new Date(startedAt).toISOString(),
      };
    }),
  );
}
