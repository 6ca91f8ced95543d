import type { LogEntry } from "#protocol/commands/system.ts";
import type { OverlayState, SessionView, UiState } from "../../common/ui-messages.ts";
import { MAIN_FRAME } from "../browser/frames.ts";
import type { Tab } from "../browser/tab.ts";
import type { Core } from "../core.ts";
import type { Session } from "../sessions/session.ts";

const POPUP_LOG = 100;
const WINDOW_LOG = 20;
const OVERLAY_LOG = 8;

export function uiState({ link, identity, settings, consent, sessions, questions, log }: Core): UiState {
  return {
    link: link.state,
    browserName: identity.name,
    refusedName: link.refusedName,
    settings: settings.now,
    latched: consent.standing.latched,
    sharedTabIds: Object.keys(consent.standing.shared).map(Number),
    sessions: sessions.started.map(sessionView),
    questions: questions.all.map(({ question }) => question),
    log: log.entries.slice(-POPUP_LOG),
  };
}

function sessionView({ id, record, tabs }: Session): SessionView {
  const { clientName: agent, profile, mode, proxy } = record;
  const views = [...tabs.values()].map(({ id: tabId, lease }) => ({
    id: tabId,
    site: URL.parse(lease.url)?.host || lease.url,
    hold: lease.hold,
    recording: lease.recording !== undefined,
  }));
  return { id, agent, profile, mode, proxy, tabs: views };
}

/** What the Agent Window of one session shows. */
export function windowState(sessionId: string, state: UiState, { log }: Core): UiState {
  const sessions = state.sessions.filter(({ id }) => id === sessionId);
  return { ...state, sessions, log: latestOf(log.entries, sessionId, WINDOW_LOG) };
}

function latestOf(entries: readonly LogEntry[], sessionId: string, count: number): LogEntry[] {
  return entries.filter((entry) => entry.session_id === sessionId).slice(-count);
}

const lastShown = new WeakMap<object, string>();

export function updateOverlay({ session, lease, id, frames }: Tab, { questions, log }: Core): void {
  const main = frames.connected.find((frame) => frame.id === MAIN_FRAME);
  if (!main) return;
  const [help] = questions.all.flatMap(({ question }) =>
    question.kind === "help" && question.tabId === id ? question : [],
  );
  const layout = session.record.overlayLayout ?? { x: 1, y: 1, open: false };
  const state: OverlayState = {
    agent: session.record.clientName,
    hold: lease.hold,
    recording: lease.recording !== undefined,
    help: help && { title: help.title, prompt: help.prompt },
    log: layout.open ? latestOf(log.entries, session.id, OVERLAY_LOG) : [],
    layout,
  };
  const json = JSON.stringify(state);
  if (lastShown.get(main) !== json) main.post({ type: "overlay", state });
  lastShown.set(main, json);
}

const BADGES = {
  down: ["!", "#b3261e"],
  off: ["off", "#5f6368"],
  asking: ["?", "#8a5300"],
  working: ["", "#5b3df5"],
} as const;

export function updateBadge(core: Core): void {
  const { link, settings, questions, sessions } = core;
  const kind = !settings.now.enabled
    ? "off"
    : link.state.state === "down" && link.state.reason !== "starting"
      ? "down"
      : questions.all.length > 0
        ? "asking"
        : "working";
  const [sign, color] = BADGES[kind];
  const text = sign || String(sessions.started.length || "");
  if (lastShown.get(core) === text) return;
  lastShown.set(core, text);
  void chrome.action.setBadgeText({ text });
  void chrome.action.setBadgeBackgroundColor({ color });
}
