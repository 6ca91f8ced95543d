import type { SessionInfo } from "#protocol/commands/session.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Core } from "../core.ts";
import { describeStarted } from "./start.ts";

/** Every live session, with its current tab as the browser has it right now. */
export function describeSessions(core: Core): Promise<SessionInfo[]> {
  return Promise.all(
    core.sessions.started.map(async (session) => {
      const { clientName, ownerId, startedAt } = session.record;
      const started = describeStarted(session, core);
      const tab = started.tab_id === null ? undefined : await chrome.tabs.get(started.tab_id).catch(() => undefined);
      return {
        ...started,
        client: clientName,
        owned: ownerId !== undefined,
        tab_ids: [...session.tabs.keys()],
        url: tab ? bareUrl(session.tab().describe(tab).url) : null,
        user_in_control: session.record.leases.some(({ hold }) => hold),
        binding: tab ? "bound" : "tab_gone",
        started_at: new Date(startedAt).toISOString(),
      };
    }),
  );
}
