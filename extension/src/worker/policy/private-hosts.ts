import ipaddr from "ipaddr.js";
import { parse } from "tldts";

/** Whether an IP address is anything but a public one. */
export function isPrivateAddress(text: string): boolean {
  const bare = text.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(bare) && ipaddr.process(bare).range() !== "unicast";
}

/** Some VPNs answer every name with an address from here. */
const STAND_INS = ipaddr.parseCIDR("198.18.0.0/15");

/** Whether the address that a name has led to is a private one. Behind NAT64, its last four bytes are the real address. */
export function isPrivatePeer(text: string): boolean {
  if (!isPrivateAddress(text)) return false;
  const address = ipaddr.process(text.replace(/^\[|\]$/g, ""));
  if (address.range() === "rfc6052") return isPrivateAddress(address.toByteArray().slice(-4).join("."));
  return address.kind() === "ipv6" || !address.match(STAND_INS);
}

/** Whether an address names this machine or its network. `URL` has already turned every spelling of an IP address into the usual one. */
export function isPrivateUrl(address: string): boolean {
  const url = URL.parse(address);
  if (!url?.protocol.startsWith("http")) return false;
  const host = url.hostname.replace(/\.+$/, "");
  const { isIp, isIcann } = parse(host);
  // `::a.b.c.d` is an old way to write an IPv4 address.
  if (isIp) return isPrivateAddress(host) || host.startsWith("[::");
  // A name that the public DNS cannot have is a local one: `printer`, `nas.lan`, `db.internal`.
  return !host.includes(".") || !isIcann || host.endsWith(".arpa");
}

/** The same for the browser's own filter, which takes only small patterns. What slips through here is still not read. */
export const PRIVATE_PATTERNS = [
  "(0|10|127)\\.[0-9]+\\.[0-9]+\\.[0-9]+",
  "(192\\.168|169\\.254)\\.[0-9]+\\.[0-9]+",
  "172\\.(1[6-9]|2[0-9]|3[01])\\.[0-9]+\\.[0-9]+",
  "100\\.(6[4-9]|[7-9][0-9]|1[01][0-9]|12[0-7])\\.[0-9]+\\.[0-9]+",
  "\\[(::|f)[0-9a-f:]*\\]",
  "[^./:\\[]+\\.?",
  "[^/]+\\.(localhost|local|localdomain)\\.?",
  "[^/]+\\.(internal|intranet|lan|home|corp|arpa)\\.?",
].map((host) => `^https?://([^/]*@)?${host}(:[0-9]+)?/`);
