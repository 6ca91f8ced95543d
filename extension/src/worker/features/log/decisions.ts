/** The person's own decisions, as rows of the log. */
import { describeKind } from "../../../common/sending.ts";
import type { NewQuestion } from "../../../common/ui-messages.ts";
import type { Session } from "../../sessions/session.ts";
import type { Services } from "../services.ts";

const HOLDS = { taken: "take_over", input: "pause" } as const;

export function logDecisions({ log, consent, sessions }: Services): void {
  const inSession = ({ id, record }: Session): { client: string; session_id: string } => ({
    client: record.clientName,
    session_id: id,
  });
  consent.events.on("decided", (question, outcome) => {
    const { agent: client, sessionId: session_id } = question;
    const named =
      question.kind === "send"
        ? question.requests.map(({ kind }) => describeKind(kind))
        : "sites" in question
          ? question.sites
          : undefined;
    const detail = named?.join(", ");
    log.addDecision(outcome, { client, session_id, ...subjectOf(question) }, detail);
  });
  sessions.events.on("hold", (session, before) => {
    const { kind } = session.hold;
    if (kind === before?.kind || kind === "help") return;
    if (kind && (kind === "taken" || !before)) log.addDecision(HOLDS[kind], inSession(session));
    else if (!kind && before?.kind === "taken") log.addDecision("hand_back", inSession(session));
  });
  sessions.events.on("ended", (session, reason) => {
    if (reason === "user_aborted" || reason === "window_closed") log.addDecision("stop", inSession(session));
  });
}

/** The sites that were asked for, and that of one of the person's tabs, are left out, since agents can read the log. */
function subjectOf(question: NewQuestion): { target: string; site?: string } {
  if (question.kind === "send") return { target: "send", site: question.requests[0]?.kind.host };
  if (question.kind === "script" || question.kind === "secret") return { target: question.kind, site: question.site };
  return { target: question.kind };
}
