import { TabreinError, type WireError } from "#protocol/errors.ts";
import { type OutlineOptions, PAGE_PORT } from "../common/page-api.ts";
import type { Appearance, FromPage, ToPage } from "../common/page-messages.ts";
import { action } from "./actions/action.ts";
import { listenForCopies } from "./actions/clipboard.ts";
import { prompts } from "./actions/prompts.ts";
import { readBack } from "./actions/read-back.ts";
import { routine } from "./actions/routine.ts";
import { watchSecretInput } from "./actions/secret-input.ts";
import { endUpload, listenForPickers } from "./actions/upload.ts";
import { API } from "./api.ts";
import { internals } from "./aria/internals.ts";
import { watchSecrets } from "./aria/secrets.ts";
import { changes } from "./dom/changes.ts";
import { letFocusEventsThrough } from "./dom/extension-frames.ts";
import { listenForFrameNonce } from "./dom/frames.ts";
import { mainWorld } from "./dom/main-world.ts";
import { Pass, roots } from "./dom/pass.ts";
import { work } from "./dom/work.ts";
import { overlay } from "./overlay/overlay.tsx";
import { watchPresses } from "./overlay/presses.ts";
import { record } from "./record/recorder.ts";
import { surveyForVideo } from "./record/video-survey.ts";
import { AnnouncementWatch } from "./screen/announcements/watch.ts";
import { appearance } from "./screen/appearance.ts";
import { shown } from "./screen/baseline.ts";
import { isLargePage } from "./screen/reach.ts";
import { refs } from "./targets/refs/ref-table.ts";
import { typed } from "./targets/refs/typed.ts";

const RECONNECT_MS = 200;

let port: chrome.runtime.Port | undefined;

/** Aborting `end` removes all of Tabrein's listeners and elements from the page. */
let lease: { key: string; end: AbortController } | undefined;

let announcements: AnnouncementWatch | undefined;

let recording = new AbortController();

/** The last call that the worker has given up on. */
let abandonedCallId = 0;
let lastOutlineId = 0;

/** Opens the port, unless it is open. Doing so also wakes a worker that was stopped. */
export function connect(): void {
  if (port) return;
  try {
    port = chrome.runtime.connect({ name: PAGE_PORT });
  } catch {
    // The extension was switched off or replaced.
    release();
    return;
  }
  abandonedCallId = 0;
  lastOutlineId = 0;
  port.onMessage.addListener(receive);
  port.onDisconnect.addListener((closed) => {
    void chrome.runtime.lastError;
    if (port !== closed) return;
    port = undefined;
    internals.take([]);
    routine.stop();
    action.disarm();
    if (lease) setTimeout(() => lease && connect(), RECONNECT_MS);
  });
}

function disconnect(): void {
  port?.disconnect();
  port = undefined;
}

export function post(message: FromPage): void {
  try {
    port?.postMessage(message);
  } catch {
    // The port has just closed, and its `onDisconnect` listener is about to run.
  }
}

function receive(message: ToPage): void {
  if (message.type === "call") void answer(message);
  else if (message.type === "confirm-refs") refs.confirm(message.nextRef);
  else if (message.type === "appearance") void answerAppearance(message.id);
  else if (message.type === "video-survey") answerVideoSurvey(message);
  else if (message.type === "internals") internals.take(message.answers);
  else if (message.type === "ping") post({ type: "pong" });
  else if (message.type === "lease") begin(message);
  else if (message.type === "disarm") action.disarm();
  else if (message.type === "overlay") overlay.show(message.state);
  else if (message.type === "stop-routine") routine.stop();
  else if (message.type === "begin-work") work.noteInput();
  else if (message.type === "end-work") endWork();
  else if (message.type === "hold") setHeld(message.isHeld);
  else if (message.type === "unmark") overlay.unmark();
  else if (message.type === "record") setRecording(message.on);
  else if (message.type === "release") {
    release();
    disconnect();
  } else {
    abandonedCallId = message.id;
    routine.stop();
    action.disarm();
    if (message.id === lastOutlineId) shown.restore();
  }
}

function endWork(): void {
  work.end();
  readBack.cancel();
  endUpload();
}

function setHeld(isHeld: boolean): void {
  prompts.isHeld = isHeld;
  if (!isHeld) return;
  routine.stop();
  readBack.clear();
}

async function answer({ id, method, args, nextRef, expiresAt }: Extract<ToPage, { type: "call" }>): Promise<void> {
  const callerPort = port;
  if (method !== "removeExtensionFrames") letFocusEventsThrough();
  const refreshed =
    /^(?:outline|step|list|countMatches)$/.test(method) &&
    internals.refresh(method === "list" || (method === "outline" && (args as OutlineOptions).view !== "news"));
  if (refreshed) await refreshed;
  const endRefs = refs.beginCall(nextRef);
  action.expiresAt = expiresAt;
  const reply = (outcome: { value: unknown } | { error: WireError }): void => {
    if (id === abandonedCallId && /^(?:step|resume)$/.test(method)) action.disarm();
    announcements?.look();
    if (port === callerPort) post({ type: "answer", id, nextRef: endRefs(), changes: changes.count, ...outcome });
  };
  const pass = new Pass();
  const call = (): unknown => (API[method] as (args: unknown, pass: Pass) => unknown)(args, pass);
  try {
    // A busy page handles its messages late. Past the deadline, the agent has already been told that nothing was done.
    if (Date.now() > expiresAt) throw new TabreinError("timeout", "the page was too busy to answer", "try again");
    if (method === "outline") {
      lastOutlineId = id;
      refs.replyFirst(call, (value) => reply({ value }));
      // That takes the whole page, which the news of an action on a large one must not wait for.
      if ((args as OutlineOptions).view !== "news" || !isLargePage())
        setTimeout(() => announcements?.findLateShadowRoots(roots(pass)));
    } else if (method === "read") refs.replyFirst(call, (value) => reply({ value }));
    else {
      const value = (await call()) ?? null;
      if (prompts.told) await prompts.told;
      reply({ value });
    }
  } catch (error) {
    reply({ error: TabreinError.from(error, "cdp_failed").toWire() });
  }
}

async function answerAppearance(id: number): Promise<void> {
  const callerPort = port;
  let value: Appearance = "shown";
  try {
    value = await appearance();
  } finally {
    if (port === callerPort) post({ type: "answer", id, changes: changes.count, value });
  }
}

function answerVideoSurvey({ id, withTexts }: Extract<ToPage, { type: "video-survey" }>): void {
  post({ type: "answer", id, changes: changes.count, value: surveyForVideo(withTexts, new Pass()) });
}

function begin({ key, channel }: Extract<ToPage, { type: "lease" }>): void {
  prompts.isHeld = false;
  if (lease?.key === key) return;
  release();
  lease = { key, end: new AbortController() };
  const { signal } = lease.end;
  changes.start(signal);
  mainWorld.start(channel, signal);
  watchSecrets(signal);
  internals.start((nonce) => post({ type: "read-internals", nonce }), signal);
  overlay.start(post, signal);
  announcements = new AnnouncementWatch((announcement) => post({ type: "announcement", announcement }), signal);
  let listening = new AbortController();
  let root: Element | null | undefined;
  // `document.open()` drops every listener, and gives the document a new root.
  const listen = (): void => {
    if (root === document.documentElement) return;
    if (!document.documentElement && root !== undefined) return;
    const isFirstRoot = root === null;
    root = document.documentElement;
    if (isFirstRoot) return;
    listening.abort(null);
    listening = new AbortController();
    listenToWindow(AbortSignal.any([signal, listening.signal]));
  };
  listen();
  changes.subscribe(listen, signal);
}

/**
 * The order matters: every press is reported to the worker, then the guard checks it, and only then does the overlay
 * get it.
 */
function listenToWindow(signal: AbortSignal): void {
  watchPresses(post, signal);
  action.start(post, signal);
  work.listen(post, signal);
  readBack.listen(() => routine.isRunning, signal);
  listenForCopies(post, signal);
  listenForPickers(signal);
  typed.start(signal);
  shown.start(signal);
  overlay.listen(signal);
  watchSecretInput(post, signal);
  listenForFrameNonce(signal);
  announcements?.listen(signal);
  prompts.listen(post, signal);
  // A page with an open port is kept out of the back/forward cache, or loses the port without a disconnect event.
  addEventListener("pagehide", disconnect, { signal });
  addEventListener(
    "pageshow",
    (event) => {
      if (event.persisted) shown.forget();
      connect();
    },
    { signal },
  );
}

function setRecording(on: boolean): void {
  recording.abort(null);
  recording = new AbortController();
  if (on && lease) record(post, AbortSignal.any([recording.signal, lease.end.signal]));
}

function release(): void {
  lease?.end.abort();
  lease = undefined;
  announcements = undefined;
  routine.stop();
  readBack.clear();
  refs.clear();
  shown.forget();
}
