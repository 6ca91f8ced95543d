import type { Sessions } from "../sessions/sessions.ts";
import { storedState } from "../sessions/stored-state.ts";

/** The proxy that a session has set for the whole browser, without credentials. */
export const proxyOf = storedState<string>("proxy");

/** The browser keeps an extension's proxy setting across restarts, so it is cleared whenever no live session has set it. */
export async function clearUnusedProxy(sessions: Sessions): Promise<void> {
  if (!sessions.all.some((session) => proxyOf.get(session))) await chrome.proxy.settings.clear({ scope: "regular" });
}
