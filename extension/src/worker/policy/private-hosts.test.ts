import { expect, test } from "vitest";
import { isPrivateAddress, isPrivatePeer, isPrivateUrl, PRIVATE_PATTERNS } from "./private-hosts.ts";

const PRIVATE =
  `127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 １２７.０.０.１ 0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1:8080 169.254.1.1 100.64.0.1
  [::1] [::] [::ffff:10.0.0.1] [::10.0.0.1] [fe80::1] [fd00::1] localhost LOCALHOST. app.localhost printer nas.local db.internal router.lan a.home.arpa example.com@10.0.0.1`.split(
    /\s+/,
  );
const PUBLIC =
  "example.com 8.8.8.8 172.32.0.1 100.128.0.1 [2001:4860:4860::8888] localhost.example.com 10.0.0.1@example.com ann.github.io 例え.jp".split(
    " ",
  );

test("knows private hosts in every spelling", () => {
  const isPrivate = (host) => isPrivateUrl(`http://${host}/`);
  expect([PRIVATE.filter((host) => !isPrivate(host)), PUBLIC.filter(isPrivate)]).toEqual([[], []]);
  expect(["::ffff:192.168.0.1", "[fe80::1]", "93.184.216.34"].map(isPrivateAddress)).toEqual([true, true, false]);
});

test("the browser's filter for redirects and frames agrees", () => {
  const isBlocked = (host) =>
    PRIVATE_PATTERNS.some((pattern) => new RegExp(pattern).test(new URL(`http://${host}/`).href));
  expect([PRIVATE.filter((host) => !isBlocked(host)), PUBLIC.filter(isBlocked)]).toEqual([[], []]);
});

test("takes neither a VPN's stand-in nor NAT64 for the private network", () => {
  const peers = ["198.19.0.7", "[64:ff9b::5db8:d822]", "[64:ff9b::a00:1]", "10.0.0.1", "[::1]"];
  expect(peers.map(isPrivatePeer)).toEqual([false, false, true, true, true]);
});
