// The extension's service worker, which owns all state. This file only connects its layers.

import type { ToExtension } from "#protocol/native-messages.ts";
import { HostConnection, type Send } from "./base/host-connection.ts";
import { loadIdentity } from "./base/identity.ts";
import { onStateChange, stateChanged } from "./base/state-changes.ts";
import { openStorage } from "./base/storage.ts";
import { whenReadyFrom } from "./base/when-ready.ts";
import { HANDLERS } from "./commands/index.ts";
import { Comments } from "./features/comments/comments.ts";
import { followPointing } from "./features/comments/follow-tabs.ts";
import { Pointing } from "./features/comments/pointing.ts";
import { startFeatures } from "./features/index.ts";
import { LogPages } from "./features/log/log-pages.ts";
import { OperationLog } from "./features/log/operation-log.ts";
import { clearUnusedProxy } from "./features/proxy.ts";
import { NetworkRules } from "./features/requests/network-rules.ts";
import type { Services } from "./features/services.ts";
import { TypedSecrets } from "./features/typed-secrets.ts";
import { serveUi } from "./features/ui/ui-ports.ts";
import { openWelcomePage } from "./features/ui/welcome.ts";
import { Clients, type SendToClient } from "./pipeline/clients.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import { catchUp, followBrowser } from "./sessions/browser-events.ts";
import { Consent } from "./sessions/consent.ts";
import { Questions } from "./sessions/questions.ts";
import { Sessions } from "./sessions/sessions.ts";
import { StoredSettings } from "./sessions/settings.ts";
import { followSharedTabs } from "./sessions/sharing.ts";

async function start(): Promise<Services> {
  const needsWelcome = await openStorage();
  const questions = new Questions();
  const [identity, settings, consent, comments] = await Promise.all([
    loadIdentity(),
    StoredSettings.load(),
    Consent.load(questions),
    Comments.load(),
    Questions.closeStrayWindows(),
  ]);
  const sessions = new Sessions(settings, consent);
  const secrets = await TypedSecrets.load(sessions);
  const log = new OperationLog(await LogPages.load(settings), secrets, sessions);
  log.pages.eraseOldNames(false);
  const networkRules = new NetworkRules(sessions);
  const host = new HostConnection(identity, { onMessage, onDown });
  const pointing = new Pointing(comments, sessions, questions);
  const services = {
    identity,
    host,
    settings,
    questions,
    consent,
    sessions,
    secrets,
    networkRules,
    log,
    comments,
    pointing,
  };
  const clients = new Clients(services);
  const pipeline = new Pipeline(services, HANDLERS);

  function onMessage(message: ToExtension, send: Send): void {
    if (message.type === "ready") consent.unattended = message.unattended;
    if (message.type === "ready" && message.isAgentsOwn) settings.startAsAgentsOwn();
    if (!("connection" in message)) return;
    const { connection } = message;
    const client = clients.get(connection);
    const reply: SendToClient = (frame, bytesAt) => send(connection, { type: "frame", connection, frame, bytesAt });
    if (message.type === "request" && client) void pipeline.answer(message.frame, client, reply);
    else if (message.type === "opened") clients.open(connection, message.client, reply);
    else if (message.type === "closed") clients.close(connection);
    else if (message.type === "reading") clients.noteReading(connection, message.isBehind);
  }

  function onDown(wasUp: boolean): void {
    clients.closeAll();
    if (wasUp) clients.waitForOwners();
  }

  startFeatures(services);
  if (needsWelcome) openWelcomePage().catch(() => {});
  await networkRules.ready;
  await sessions.restore();
  clients.waitForOwners();
  await clearUnusedProxy(sessions);
  await catchUp(sessions);
  onStateChange(20, () => networkRules.sync().catch(() => {}));
  stateChanged();
  host.connect();
  return services;
}

const whenReady = whenReadyFrom(start());
followBrowser(whenReady);
followSharedTabs(whenReady);
followPointing(whenReady);
serveUi(whenReady);

// A stopped worker stays down until an event. These two make sure that one comes.
const wake = (): void =>
  whenReady(({ host, log }) => {
    host.connect();
    log.pages.eraseOldNames(false);
  });
chrome.runtime.onStartup.addListener(wake);
chrome.alarms.onAlarm.addListener(wake);
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
