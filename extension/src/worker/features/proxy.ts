import { mayUseProxy } from "../policy/session-limits.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { storedState } from "../sessions/stored-state.ts";

/** The proxy that a session has set for the whole browser, without credentials. */
export const proxyOf = storedState<string>("proxy");

/** The browser keeps an extension's proxy setting across restarts, so it is cleared whenever no live session has set it. */
export async function clearUnusedProxy(sessions: Sessions): Promise<void> {
  if (!sessions.all.some((session) => proxyOf.get(session))) await chrome.proxy.settings.clear({ scope: "regular" });
}

/** For when the person has changed a rule. */
export async function clearForbiddenProxy(sessions: Sessions): Promise<void> {
  const session = sessions.all.find((each) => proxyOf.get(each) && !mayUseProxy(each.limits));
  if (!session) return;
  proxyOf.set(session, undefined);
  for (const lease of session.leases.values())
    lease.report("notes", "the proxy was cleared, since the person has set a site rule");
  await clearUnusedProxy(sessions);
}
