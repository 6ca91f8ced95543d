// The extension's service worker, which owns all state. This file only wires its parts together.
import type { ToExtension } from "../protocol/link.ts";
import { HANDLERS } from "./commands/index.ts";
import type { Core } from "./core.ts";
import { Clients } from "./link/clients.ts";
import { loadIdentity } from "./link/identity.ts";
import { NativeLink, type Send } from "./link/native-link.ts";
import { OperationLog } from "./log/operation-log.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import { catchUp, followBrowser, type WithCore } from "./sessions/browser-events.ts";
import { Sessions } from "./sessions/sessions.ts";
import { openStorage } from "./storage-format.ts";

async function start(): Promise<{ core: Core; link: NativeLink }> {
  await openStorage();
  const clients = new Clients();
  const [identity, sessions, log] = await Promise.all([loadIdentity(), Sessions.load(clients), OperationLog.load()]);
  const core: Core = { identity, sessions, log };
  await catchUp(core);
  const pipeline = new Pipeline(core, HANDLERS);
  let wasUp = false;

  function onMessage(message: ToExtension, send: Send): void {
    if (message.type === "request") {
      const client = clients.get(message.connection);
      if (client) void pipeline.answer(message.frame, client);
    } else if (message.type === "opened") {
      const { connection } = message;
      clients.open(connection, message.client, (frame, bytesAt) =>
        send(connection, { type: "frame", connection, frame, bytesAt }),
      );
    } else if (message.type === "closed") {
      const client = clients.close(message.connection);
      if (client?.ownsSessions) sessions.endOrphans(client.id);
    } else wasUp = message.type === "ready";
  }

  function onDown(): void {
    clients.closeAll();
    if (wasUp) sessions.awaitOwners();
    wasUp = false;
  }

  const link = new NativeLink(identity, { onMessage, onDown });
  link.connect();
  return { core, link };
}

let loaded: Core | undefined;
const started = start();
void started.then(({ core }) => {
  loaded = core;
});
const withCore: WithCore = (work) => void (loaded ? work(loaded) : started.then(({ core }) => work(core)));

followBrowser(withCore);

// A stopped worker stays down until an event. These two see to it that one comes.
const wake = (): void => void started.then(({ link }) => link.connect());
chrome.runtime.onStartup.addListener(wake);
chrome.alarms.onAlarm.addListener(wake);
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
