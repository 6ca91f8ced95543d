// The extension's service worker, which owns all state. This file only wires its parts together.
import type { ToExtension } from "#protocol/native-messages.ts";
import { onStateChange, stateChanged } from "./changes.ts";
import { HANDLERS } from "./commands/index.ts";
import type { Core } from "./core.ts";
import { Clients } from "./link/clients.ts";
import { loadIdentity } from "./link/identity.ts";
import { NativeLink, type Send } from "./link/native-link.ts";
import { OperationLog } from "./log/operation-log.ts";
import { Consent } from "./person/consent.ts";
import { Questions } from "./person/questions.ts";
import { StoredSettings } from "./person/settings.ts";
import { servePerson } from "./person/ui-ports.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import { NetRules } from "./policy/net-rules.ts";
import { catchUp, followBrowser, type WithCore } from "./sessions/browser-events.ts";
import { Sessions } from "./sessions/sessions.ts";
import { openStorage } from "./storage-format.ts";

async function start(): Promise<Core> {
  await openStorage();
  const questions = new Questions();
  const [identity, log, settings, consent] = await Promise.all([
    loadIdentity(),
    OperationLog.load(),
    StoredSettings.load(),
    Consent.load(questions),
    Questions.clearStrays(),
  ]);
  const core: Core = {
    ...{ identity, log, settings, questions, consent },
    clients: new Clients(),
    netRules: new NetRules(),
    sessions: new Sessions(() => core),
    pipeline: new Pipeline(() => core, HANDLERS),
    link: new NativeLink(identity, {
      onMessage: (message, send) => receive(message, send, core),
      onDown: (wasUp) => lose(wasUp, core),
    }),
  };
  await core.sessions.restore();
  await catchUp(core);
  onStateChange(20, () => core.netRules.sync(core).catch(() => {}));
  stateChanged();
  core.link.connect();
  return core;
}

function receive(message: ToExtension, send: Send, { clients, pipeline, sessions, consent }: Core): void {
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
  } else if (message.type === "reading") clients.noteReading(message.connection, message.isBehind);
  else if (message.type === "ready") consent.unattended = message.unattended;
}

function lose(wasUp: boolean, { clients, sessions }: Core): void {
  clients.closeAll();
  if (wasUp) sessions.awaitOwners();
}

let loaded: Core | undefined;
const started = start();
void started.then((core) => {
  loaded = core;
});
const withCore: WithCore = (work) => void (loaded ? work(loaded) : started.then(work));

followBrowser(withCore);
servePerson(withCore);

// A stopped worker stays down until an event. These two see to it that one comes.
const wake = (): void => withCore(({ link }) => link.connect());
chrome.runtime.onStartup.addListener(wake);
chrome.alarms.onAlarm.addListener(wake);
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
