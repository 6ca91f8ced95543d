/** What the extension's own pages and its toolbar badge show. */
import { SETUP_CLIENT } from "#protocol/client-names.ts";
import { isDecision } from "../../../common/log-rows.ts";
import type { SessionView, StopState, UiState } from "../../../common/ui-messages.ts";
import type { Session } from "../../sessions/session.ts";
import { lentTabIds } from "../../sessions/user-tabs.ts";
import { proxyOf } from "../proxy.ts";
import type { Services } from "../services.ts";

const POPUP_LOG = 100;
const WINDOW_LOG = 20;

export function uiState(services: Services): UiState {
  const { host, identity, settings, consent, sessions, questions, log, comments } = services;
  const { recent } = log.pages;
  return {
    host: host.state,
    browserName: identity.name,
    refusedName: host.refusedName,
    settings: settings.current,
    stop: consent.stop,
    sharedTabIds: [...consent.sharedTabIds, ...lentTabIds(sessions)],
    sessions: sessions.started.map((session) => sessionView(session, consent.stop)),
    questions: questions.all.map(({ question }) => question),
    log: log.rows(POPUP_LOG),
    canUndoClear: log.undoClear !== undefined,
    lastAgent: recent.findLast((entry) => !isDecision(entry) && entry.client !== SETUP_CLIENT)?.client,
    hasHadTask: recent.some(({ site, status, client }) => site && status === "success" && client !== SETUP_CLIENT),
    comments: comments.all.map(({ id, tabId, number, text, name, region, isSent, pictured }) => ({
      ...{ id, tabId, number, text, name, isSent },
      ...{ isRegion: region !== undefined, isCurrent: id === comments.currentId, hasPicture: pictured !== undefined },
    })),
  };
}

function sessionView(session: Session, stop: StopState): SessionView {
  const { clientName: agent, task, grants } = session.record;
  return {
    ...{ id: session.id, agent, task, grants: grants.sites, readsPublic: grants.readsPublic },
    proxy: proxyOf.get(session),
    hold: session.hold.kind,
    refusedAddresses: session.refusedAddresses,
    isStopped: stop.agents.includes(agent),
    tabs: [...session.leases.values()].map(({ tab: { id, url } }) => ({ id, site: URL.parse(url)?.host || url })),
  };
}

/** What the Agent Window of one session shows. */
export function windowState(sessionId: string, state: UiState, services: Services): UiState {
  const sessions = state.sessions.filter(({ id }) => id === sessionId);
  const task = services.sessions.live(sessionId)?.record;
  return { ...state, sessions, questions: [], comments: [], log: task ? services.log.rows(WINDOW_LOG, task) : [] };
}

const BADGES = {
  down: ["!", "#b3261e"],
  off: ["off", "#5f6368"],
  asking: ["?", "#8a5300"],
  working: ["", "#5b3df5"],
} as const;

let badgeText: string | undefined;

export function updateBadge({ host, settings, questions, sessions }: Services): void {
  const kind = !settings.current.enabled
    ? "off"
    : host.state.state === "down" && host.state.reason !== "starting"
      ? "down"
      : questions.all.length > 0
        ? "asking"
        : "working";
  const [sign, color] = BADGES[kind];
  const text = sign || String(sessions.started.length || "");
  if (badgeText === text) return;
  badgeText = text;
  void chrome.action.setBadgeText({ text });
  void chrome.action.setBadgeBackgroundColor({ color });
}
