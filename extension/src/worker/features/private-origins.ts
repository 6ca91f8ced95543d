import { isPrivatePeer } from "../policy/private-hosts.ts";
import { originOf } from "../policy/session-limits.ts";
import { tabFeature } from "./tab-feature.ts";

/** Notes the public names that lead to a private address, which a session that reads public sites may then not see. */
export const privateOrigins = tabFeature(({ session, tab }) => {
  tab.cdp.on("Network.responseReceived", ({ type, response: { url, remoteIPAddress = "", remotePort } }) => {
    const { record } = session;
    if (record.profile !== "research" && !record.grants.readsPublic) return;
    if (type !== "Document" || !isPrivatePeer(remoteIPAddress)) return;
    // On another port, the address is that of the person's proxy.
    if (remotePort !== Number(new URL(url).port || (url.startsWith("https") ? 443 : 80))) return;
    record.privateOrigins = [...new Set([...(record.privateOrigins ?? []), originOf(url)])];
    session.save();
  });
});
