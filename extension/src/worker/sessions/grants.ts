/** Asks the person for sites, scripts and secrets, and keeps their answers for the task or for good. */
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { SiteRule } from "#protocol/site-rules.ts";
import type { Answer, NewQuestion } from "../../common/ui-messages.ts";
import { Progress } from "../base/progress.ts";
import { domainOf } from "../policy/domains.ts";
import { denialReason, ownLevel } from "../policy/session-limits.ts";
import { type Consent, type Refusals, TELL_OF_QUESTION } from "./consent.ts";
import type { Session } from "./session.ts";
import { type StoredSettings, withItsReach } from "./settings.ts";

export type GrantQuestion = Extract<NewQuestion, { kind: "site" | "script" | "secret" }>;
type SiteQuestion = Extract<GrantQuestion, { kind: "site" }>;

interface Deciders {
  consent: Consent;
  settings: StoredSettings;
}

const openQuestions = new WeakMap<Session, Map<GrantQuestion, Promise<Answer>>>();

/** Those of these sites that the person has yet to decide on for the session. */
export function stillOpen({ limits }: Session, sites: readonly string[]): string[] {
  return [...new Set(sites)].filter((site) => {
    const url = `http://${site}`;
    return ownLevel(limits, url) === "undecided" && !denialReason(limits, url) && !limits.grants.refused.includes(site);
  });
}

/**
 * Resolves when the person has allowed something, which need not be all that was asked for. The question is the
 * session's and not a request's: it stays open, and its answer counts, when nobody waits for it any more.
 */
export function askForGrant(
  session: Session,
  asked: GrantQuestion,
  what: string,
  { consent, settings }: Deciders,
  refusals?: Refusals,
): Promise<Answer> {
  const open = openQuestions.get(session) ?? new Map<GrantQuestion, Promise<Answer>>();
  openQuestions.set(session, open);
  for (const [other, answer] of open) if (includes(other, asked)) return answer;
  const { id: sessionId, record } = session;
  const question = { ...(asked.kind === "site" ? withAllSites(asked, session) : asked), sessionId, task: record.task };
  const asking = new Progress({});
  asking.abortWith(session.ended);
  const answer = consent.ask(question, what, asking, refusals).then(
    (given) => {
      remember(question, given, session, settings);
      return given;
    },
    (error) => {
      if (question.kind === "site" && hasCode(error, "permission_denied") && error.data.reason === "denied")
        session.grant(({ refused }) => ({ refused: [...refused, ...question.sites] }));
      throw error;
    },
  );
  open.set(question, answer);
  const end = (): void => {
    open.delete(question);
    asking.finish();
  };
  answer.then(end, end);
  return answer;
}

/** Asks in one question for those of the sites that the agent has named and that are undecided. */
export async function askForNamedSites(session: Session, progress: Progress, deciders: Deciders): Promise<void> {
  const sites = stillOpen(session, session.record.namedSites ?? []);
  if (sites.length === 0) return;
  const what = `using ${sites.join(", ")}`;
  const answer = askForGrant(
    session,
    { kind: "site", agent: session.record.clientName, cause: "agent", sites },
    what,
    deciders,
  );
  await progress.waitForAnswer(answer, () => stillAsking(what));
}

export function stillAsking(what: string, next: string = "repeat this command"): TabreinError {
  return new TabreinError(
    "permission_denied",
    `${what} needs the person's consent, and they have not answered yet`,
    `${TELL_OF_QUESTION} It stays open; when they have answered, ${next}`,
    { reason: "waiting" },
  );
}

function includes(open: GrantQuestion, asked: GrantQuestion): boolean {
  if (open.kind === "site" || asked.kind === "site")
    return (
      open.kind === "site" &&
      asked.kind === "site" &&
      open.title === asked.title &&
      asked.sites.every((site) => open.sites.includes(site))
    );
  const secretOf = (question: GrantQuestion): string => (question.kind === "secret" ? question.secretId : "");
  return open.site === asked.site && secretOf(open) === secretOf(asked);
}

function withAllSites(asked: SiteQuestion, session: Session): SiteQuestion {
  const named = asked.cause === "agent" ? stillOpen(session, session.record.namedSites ?? []) : [];
  const sites = [...new Set([...asked.sites, ...named])];
  return { ...asked, sites, domains: [...new Set(sites.map(domainOf))], onlyReads: session.profile === "research" };
}

function remember(question: GrantQuestion, answer: Answer, session: Session, settings: StoredSettings): void {
  const isAlways = answer.span === "always";
  const add = (rule: SiteRule): void =>
    isAlways ? settings.setRule(rule) : session.grant(({ sites }) => ({ sites: [...sites, withItsReach(rule)] }));
  if (question.kind === "secret") {
    const [use, { secrets: stored }] = [{ id: question.secretId, site: question.site }, settings.current];
    if (isAlways && stored !== "any") settings.change({ secrets: [...stored, use] });
    else session.grant(({ secrets }) => ({ secrets: [...secrets, use] }));
    return;
  }
  // A rule that the person has set while the question was open stands.
  if (question.kind === "script") {
    if (ownLevel(session.limits, `http://${question.site}`) === "act")
      add({ site: question.site, level: "act", scripts: true });
    return;
  }
  const { level, isWide, readsPublic } = answer;
  if (level === undefined || level === "sign-in") return;
  const leftOut = question.sites.filter((site) => answer.refused?.includes(site));
  session.grant((grants) => ({
    refused: [...grants.refused, ...leftOut],
    readsPublic: grants.readsPublic || readsPublic,
  }));
  const permission = { level, ...(level === "act" && answer.scripts && { scripts: true }) };
  // Widening must not bring in a site that they have left out.
  const mayWiden = (site: string): boolean => !leftOut.some((other) => domainOf(other) === domainOf(site));
  for (const site of stillOpen(session, question.sites)) {
    if (isWide && mayWiden(site)) add({ site: domainOf(site), isWide, ...permission });
    if (stillOpen(session, [site]).length > 0) add({ site, ...permission });
  }
}
