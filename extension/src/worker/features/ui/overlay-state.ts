import type { Notice, OverlayLayout, OverlayState } from "../../../common/ui-messages.ts";
import { levelAt } from "../../policy/session-limits.ts";
import { storedState } from "../../sessions/stored-state.ts";
import { isRecording } from "../flows/recording.ts";
import { sockets } from "../requests/sockets.ts";
import { requestWatch } from "../requests/watch.ts";
import type { LeasedTab } from "../tab-feature.ts";
import { isTakingVideo } from "../video/videos.ts";

const LOG_ENTRIES = 20;

const NOTICES: Notice[] = ["socket", "script", "mocks", "recording", "video"];

export const layoutOf = storedState<OverlayLayout>("overlayLayout");

/** What a tab's overlay has to show right now. */
export function overlayState({ session, lease, tab, services: { questions, consent, log } }: LeasedTab): OverlayState {
  const help = questions.helpIn(tab.id)?.question;
  const layout = layoutOf.get(session) ?? { x: 1, y: 1, open: false };
  const applies: Record<Notice, boolean> = {
    socket: sockets.of(lease).hasAny && !lease.isHeld && levelAt(session.limits, tab.url) === "confirm",
    script: session.hold.kind !== undefined && requestWatch.of(lease).use.hasScript,
    mocks: session.limits.hasRoutes === true,
    recording: isRecording(lease) && !session.hold.kind,
    video: isTakingVideo(session) && !session.hold.kind,
  };
  return {
    agent: session.record.clientName,
    hold: session.hold.kind,
    isHeld: lease.isHeld,
    isStopped: consent.stop.agents.includes(session.record.clientName),
    recording: isRecording(lease),
    isAsking: questions.all.some(({ question }) => question.sessionId === session.id),
    notices: NOTICES.filter((notice) => applies[notice]),
    help: help?.kind === "help" ? { id: help.id, title: help.title, prompt: help.prompt } : undefined,
    log: layout.open ? log.rows(LOG_ENTRIES, session.record) : [],
    layout,
  };
}
