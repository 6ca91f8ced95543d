import { isPrivateAddress } from "../policy/private-hosts.ts";
import { originOf } from "../policy/session-limits.ts";
import { tabFeature } from "./tab-feature.ts";

/** Notes the public names that lead to a private address, which the profile `research` may then not see. */
export const privateOrigins = tabFeature(({ session, tab }) => {
  if (session.profile !== "research") return;
  tab.cdp.on("Network.responseReceived", ({ type, response: { url, remoteIPAddress = "" } }) => {
    if (type !== "Document" || !isPrivateAddress(remoteIPAddress)) return;
    const { record } = session;
    record.privateOrigins = [...new Set([...(record.privateOrigins ?? []), originOf(url)])];
    session.save();
  });
});
