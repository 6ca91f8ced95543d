/** The person's own decisions, as rows of the log. */
import { describeKind } from "../../../common/sending.ts";
import type { Answer, NewQuestion } from "../../../common/ui-messages.ts";
import type { Services } from "../services.ts";
import type { About } from "./operation-log.ts";

const HOLDS = { taken: "take_over", input: "pause" } as const;

export function logDecisions({ log, consent, sessions, pointing }: Services): void {
  consent.events.on("decided", (question, answer) => {
    const about = {
      client: question.agent,
      task: sessions.live(question.sessionId ?? "")?.record,
      ...subjectOf(question),
    };
    const parts = partsOf(question, answer);
    if (parts.length === 0) log.addDecision(outcomeOf(answer), about);
    // One answer may allow some of its parts and leave out others.
    for (const [outcome, alike] of Map.groupBy(parts, ({ isLeftOut }) => (isLeftOut ? "deny" : outcomeOf(answer)))) {
      const level = outcome === "allow" && answer?.level !== "sign-in" ? answer?.level : undefined;
      log.addDecision(outcome, { ...about, level, detail: alike.map(({ name }) => name).join(", ") });
    }
  });
  sessions.events.on("hold", (session, before) => {
    const [{ kind }, task, isPointing] = [session.hold, session.record, pointing.holds(session)];
    if (kind === before?.kind || kind === "help") return;
    if (kind && (kind === "taken" || !before)) log.addDecision(isPointing ? "pause" : HOLDS[kind], { task });
    else if (!kind && before?.kind === "taken" && !isPointing) log.addDecision("hand_back", { task });
  });
  sessions.events.on("ended", ({ record: task }, reason) => {
    if (reason === "user_aborted") log.addDecision("stop", { task });
    if (reason === "window_closed") log.addDecision("close_window", { task });
  });
}

function outcomeOf(answer: Answer | undefined): "allow" | "deny" | "no_answer" {
  if (!answer) return "no_answer";
  return answer.allow && answer.level !== "block" ? "allow" : "deny";
}

function partsOf(question: NewQuestion, answer: Answer | undefined): { name: string; isLeftOut: boolean }[] {
  const part = (key: string | number, name: string): { name: string; isLeftOut: boolean } => ({
    name,
    isLeftOut: answer?.refused?.includes(key) === true,
  });
  if (question.kind === "send") return question.requests.map(({ id, kind }) => part(id, describeKind(kind)));
  return question.kind === "site" ? question.sites.map((site) => part(site, site)) : [];
}

/** The sites that were asked for, and that of one of the person's tabs, are left out, since agents can read the log. */
function subjectOf(question: NewQuestion): About {
  if (question.kind === "send") return { target: "send", site: question.requests[0]?.kind.host };
  if (question.kind === "script" || question.kind === "secret") return { target: question.kind, site: question.site };
  return { target: question.kind };
}
