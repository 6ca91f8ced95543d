import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { messageOf } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Hello, ToHost } from "#protocol/native-messages.ts";
import { VERSION } from "#protocol/version.ts";
import { homeFolder } from "../client/home.ts";
import { type BrowserRecord, knownBrowsers, markAway, publishRecord } from "../client/records.ts";
import { pidBehindCmd } from "./browser-pid.ts";
import { ClientSocket } from "./client-socket.ts";
import { keepHeapSmall } from "./memory.ts";
import { openNativePort } from "./native-port.ts";
import { RequestLog } from "./request-log.ts";
import { makePrivateFolder, removeSocket, restrictSocket, socketPath } from "./socket-path.ts";

/** The lane of the host's own messages. Connections are numbered from 1. */
const HOST_LANE = 0;

/** The native-messaging host: a relay between the extension that launched it and the clients on its socket. */
export function runHost(): void {
  process.umask(0o077);
  keepHeapSmall();
  const run = homeFolder("run");
  const clients = new Map<number, ClientSocket>();
  const send = openNativePort(receive, shutDown);
  let record: BrowserRecord | undefined;
  let extensionHello: Hello | undefined;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, shutDown);

  function receive(message: ToHost): void {
    if (message.type === "frame") clients.get(message.connection)?.deliver(message.frame, message.bytesAt);
    else if (message.type === "rename") rename(message.name);
    else if (isTaken(message.browser)) {
      void send(HOST_LANE, { type: "refused", reason: "duplicate_name", message: message.browser.name });
    } else {
      extensionHello = message;
      const [unattended, isAgentsOwn] = [
        process.env.TABREIN_UNATTENDED === "1",
        process.env.TABREIN_OWN_PROFILE === "1",
      ];
      listen(message).then(
        () => send(HOST_LANE, { type: "ready", version: VERSION, unattended, isAgentsOwn }),
        (error) => send(HOST_LANE, { type: "refused", reason: "cannot_listen", message: messageOf(error) }),
      );
    }
  }

  function isTaken({ id, name }: Hello["browser"]): boolean {
    return knownBrowsers(run).some(
      (other) => other.id !== id && [other.name.toLowerCase(), other.id].includes(name.toLowerCase()),
    );
  }

  function rename(name: string): void {
    const accepted = record !== undefined && !isTaken({ id: record.id, name });
    if (accepted && record && extensionHello) {
      record.name = name;
      extensionHello.browser.name = name;
      publishRecord(run, record);
    }
    void send(HOST_LANE, { type: "renamed", name, accepted });
  }

  async function listen(hello: Hello): Promise<void> {
    makePrivateFolder(run);
    const socket = socketPath(run, hello.browser.id);
    if (await isListening(socket)) throw new Error("another browser with a copy of this profile is connected");
    removeSocket(socket);
    const log = new RequestLog(join(homeFolder("logs"), `${hello.browser.id}.log`));
    let connections = 0;
    const server = createServer((accepted) => {
      const number = ++connections;
      clients.set(number, new ClientSocket(accepted, number, hello, send, log, clients.size >= LIMITS.connections));
      accepted.on("close", () => clients.delete(number));
    });
    // Connections over the limit are accepted for long enough to get an error that says so.
    server.maxConnections = LIMITS.connections + 64;
    await once(server.listen(socket), "listening");
    restrictSocket(socket);
    record = {
      ...hello.browser,
      pid: process.pid,
      socket,
      token: hello.token,
      version: VERSION,
      browser_pid: process.ppid,
      launch_id: process.env.TABREIN_LAUNCH_ID,
    };
    publishRecord(run, record);
    // PowerShell takes a second to start, which no client should wait for.
    if (process.platform === "win32") correctBrowserPid(record).catch(() => {});
  }

  async function correctBrowserPid(published: BrowserRecord): Promise<void> {
    const pid = await pidBehindCmd();
    if (pid === undefined) return;
    published.browser_pid = pid;
    publishRecord(run, published);
  }

  function shutDown(): void {
    if (record) {
      markAway(run, record);
      removeSocket(record.socket);
    }
    process.exit(0);
  }
}

function isListening(path: string): Promise<boolean> {
  const probe = connect(path);
  return once(probe, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}
