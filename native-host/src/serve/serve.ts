import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { RequestId } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { Client } from "../client/client.ts";
import { homeFolder } from "../client/home.ts";
import { errnoOf, type KnownBrowser, knownBrowsers } from "../client/records.ts";
import { FirstMessage } from "./first-message.ts";

export interface ServeOptions {
  port: string;
  host: string;
  browser?: string;
}

export interface Serving {
  /** What TABREIN_SOCKET takes. */
  socket: string;
  port: number;
  /** Left out when it came from the environment. */
  token?: string;
  browser_instance_id: string;
  loopback: boolean;
}

const MIN_TOKEN_LENGTH = 16;
const HOST_RESTART_MS = 3000;

/** Forwards a TCP port to one browser's host, across restarts of either, until the process ends. */
export async function serve({ port, host, browser }: ServeOptions): Promise<Serving> {
  const given = process.env.TABREIN_TOKEN;
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535)
    throw new TabreinError("invalid_params", `${quote(port, 40)} is not a port`, "give 1 to 65535, or 0 for any");
  // Node takes an empty host for every interface.
  if (host.trim() === "")
    throw new TabreinError("invalid_params", "--host is empty", "give an address, or leave it out for loopback");
  if (process.env.TABREIN_SOCKET)
    throw new TabreinError("invalid_params", "TABREIN_SOCKET is set", "run serve beside the browser, with it unset");
  if (given && given.length < MIN_TOKEN_LENGTH)
    throw new TabreinError(
      "invalid_params",
      `TABREIN_TOKEN has fewer than ${MIN_TOKEN_LENGTH} characters`,
      "use a longer one, or unset it to get a random one",
    );
  const token = given || randomBytes(32).toString("hex");
  const browserId = await chosenBrowser(browser);
  const server = createServer({ noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
  server.on("connection", (client) => void forward(client, token, browserId));
  server.maxConnections = LIMITS.connections;
  await once(server.listen(Number(port), host), "listening").catch((error) => {
    throw new TabreinError(
      "invalid_params",
      `cannot listen on ${quote(host, 80)}, port ${port} (${errnoOf(error)})`,
      "choose a free --port, and a --host that is an address of this machine",
    );
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    socket: `${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    port: bound,
    token: given ? undefined : token,
    browser_instance_id: browserId,
    loopback: address.startsWith("127.") || address === "::1",
  };
}

async function chosenBrowser(browser: string | undefined): Promise<string> {
  const client = new Client({ name: "tabrein serve", browser });
  const handshakeResult = await client.ensureConnected().finally(() => client.close());
  return handshakeResult?.browser_instance_id ?? "";
}

async function forward(client: Socket, token: string, browserId: string): Promise<void> {
  client.on("error", () => {});
  const first = new FirstMessage(client);
  let id: RequestId | null = null;
  try {
    const handshake = await first.read();
    id = handshake.id;
    // The browser's own token is accepted too, since it already gives access to the socket. The token of `serve` stays
    // valid when the browser restarts.
    if (![token, recordOf(browserId)?.token].some((known) => known && sameSecret(known, handshake.params.token)))
      throw new TabreinError("permission_denied", "the token is wrong", "use the one that `tabrein serve` printed");
    const { host, record } = await reachHost(browserId);
    host.write(first.framing.encode({ ...handshake, params: { ...handshake.params, token: record.token } }));
    host.on("error", () => client.destroy());
    client.on("close", () => host.destroy());
    if (client.destroyed) host.destroy();
    client.pipe(host).pipe(client);
  } catch (error) {
    client.resume().end(first.framing.encode({ id, error: TabreinError.from(error, "protocol_error").toWire() }));
    setTimeout(() => client.destroy(), 500);
  }
}

function recordOf(browserId: string): KnownBrowser | undefined {
  return knownBrowsers(homeFolder("run")).find(({ id }) => id === browserId);
}

async function reachHost(browserId: string): Promise<{ host: Socket; record: KnownBrowser }> {
  for (const deadline = Date.now() + HOST_RESTART_MS; Date.now() < deadline; await sleep(25)) {
    const record = recordOf(browserId);
    if (!record) break;
    if (record.isRestarting) continue;
    const host = connect(record.socket);
    if (await once(host, "connect").catch(() => undefined)) return { host, record };
  }
  throw new TabreinError(
    "no_browser_connected",
    "the browser that `tabrein serve` forwards to is not connected",
    "start that browser again; `tabrein doctor` on its machine tells more",
  );
}

function sameSecret(known: string, offered: unknown): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return typeof offered === "string" && timingSafeEqual(digest(known), digest(offered));
}
