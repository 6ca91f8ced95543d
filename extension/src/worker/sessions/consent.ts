import { createNanoEvents } from "nanoevents";
import { TabreinError } from "#protocol/errors.ts";
import type { Answer, NewQuestion, StopState } from "../../common/ui-messages.ts";
import type { Progress } from "../base/progress.ts";
import { stateChanged } from "../base/state-changes.ts";
import { originOf } from "../policy/session-limits.ts";
import type { Questions } from "./questions.ts";

/** After a Deny nothing is asked for this long, so that an agent cannot flood the person with questions. */
const PAUSE_AFTER_DENY_MS = 60_000;

/** A question that nobody answers is taken back after this long, however long its request would wait. */
const ANSWER_MS = 600_000;

/** Why a question did not end in Allow, as the end of a sentence. */
export const REFUSALS = {
  denied: "they said no",
  no_answer: "they did not answer",
  denied_recently: "they have just refused a question, or left it unanswered",
  unattended: "this browser runs unattended",
};

/** How a hint begins while a question is open. */
export const TELL_OF_QUESTION = 'tell them: "Tabrein has a question for you in your browser."';

const ENDED_WITH_ANOTHER: Answer = { allow: false };

/** What an agent asks for by itself, and so could flood the person with. One Deny ends all of those. */
const isAgentsOwn = (question: NewQuestion): boolean =>
  question.kind === "site" ? question.cause === "agent" : question.kind !== "help" && question.kind !== "send";

/** When the person last refused a question, or left it unanswered. */
export class Refusals {
  #at: number;
  readonly #onNote: ((at: number) => void) | undefined;

  constructor(at: number = 0, onNote?: (at: number) => void) {
    this.#at = at;
    this.#onNote = onNote;
  }

  get isRecent(): boolean {
    return Date.now() - this.#at < PAUSE_AFTER_DENY_MS;
  }

  note(): void {
    this.#at = Date.now();
    this.#onNote?.(this.#at);
  }
}

/** What lasts until the browser closes. */
interface ConsentState {
  deniedAt: number;
  /** Tabs that the person has shared, each with the origin that it had then. */
  shared: Record<number, string>;
  /** Tabs that the person held when their session ended. */
  held: number[];
}

/** What the person has allowed and refused. Any failure here counts as Deny. */
export class Consent {
  /** The browser was launched without a window, so there is nobody to ask. */
  unattended = false;
  readonly events = createNanoEvents<{
    /** Without an answer, the question has run out. */
    decided(question: NewQuestion, answer: Answer | undefined): void;
  }>();
  readonly #questions: Questions;
  readonly #refusals: Refusals;
  #state: ConsentState;
  #stop: StopState;

  constructor(questions: Questions, state: ConsentState, stop: StopState) {
    this.#questions = questions;
    this.#state = state;
    this.#refusals = new Refusals(state.deniedAt, (deniedAt) => this.#change({ deniedAt }));
    this.#stop = stop;
  }

  static async load(questions: Questions): Promise<Consent> {
    const [{ consent = { deniedAt: 0, shared: {}, held: [] } }, { stop = { agents: [], newSessions: false } }] =
      await Promise.all([
        chrome.storage.session.get<{ consent?: ConsentState }>("consent"),
        chrome.storage.local.get<{ stop?: StopState }>("stop"),
      ]);
    return new Consent(questions, consent, stop);
  }

  get stop(): Readonly<StopState> {
    return this.#stop;
  }

  get sharedTabIds(): number[] {
    return Object.keys(this.#state.shared).map(Number);
  }

  stopAgents(names: string[]): void {
    this.#setStop({ ...this.#stop, agents: [...new Set([...this.#stop.agents, ...names])], newSessions: true });
  }

  /** Agents choose their names, so these domains need an Allow whatever an agent is called. */
  stopAt(domains: string[], agent?: string): void {
    this.#setStop({
      ...this.#stop,
      sites: [...(this.#stop.sites ?? []), ...domains.map((domain) => ({ domain, agent }))],
    });
  }

  /** Without an origin, the tab is no longer shared. */
  share(tabId: number, origin: string | undefined): void {
    const { [tabId]: _, ...others } = this.#state.shared;
    this.#change({ shared: origin === undefined ? others : { ...others, [tabId]: origin } });
    if (origin !== undefined) this.markHeld(tabId, false);
  }

  isShared(tabId: number, url: string): boolean {
    return this.#state.shared[tabId] === originOf(url);
  }

  wasHeld(tabId: number): boolean {
    return this.#state.held.includes(tabId);
  }

  markHeld(tabId: number, held: boolean): void {
    this.#change({ held: [...this.#state.held.filter((id) => id !== tabId), ...(held ? [tabId] : [])] });
  }

  forgetTab(tabId: number): void {
    if (tabId in this.#state.shared) this.share(tabId, undefined);
    if (this.wasHeld(tabId)) this.markHeld(tabId, false);
  }

  /** Resolves only on Allow. `what` begins the sentence "… needs the person's consent". */
  async ask(
    question: NewQuestion,
    what: string,
    progress: Progress,
    refusals: Refusals = this.#refusals,
  ): Promise<Answer> {
    const refusal = (reason: keyof typeof REFUSALS): TabreinError =>
      consentError(question, what, REFUSALS[reason], reason);
    if (this.unattended) throw refusal("unattended");
    if (refusals.isRecent) throw refusal("denied_recently");
    const open = this.#questions.open(question);
    const expiry = Promise.withResolvers<undefined>();
    const timer = setTimeout(expiry.resolve, ANSWER_MS);
    try {
      const answer = await progress.waitForAnswer(Promise.race([open.show().then(() => open.answer), expiry.promise]));
      this.events.emit("decided", question, answer);
      if (!answer) {
        refusals.note();
        throw refusal("no_answer");
      }
      if (answer.allow) {
        if (question.kind === "resume") this.resume(question);
        return answer;
      }
      if (answer === ENDED_WITH_ANOTHER) throw refusal("denied_recently");
      refusals.note();
      if (isAgentsOwn(question))
        for (const other of this.#questions.all) if (isAgentsOwn(other.question)) other.settle(ENDED_WITH_ANOTHER);
      throw refusal("denied");
    } finally {
      clearTimeout(timer);
      open.settle({ allow: false });
    }
  }

  /** The person's Allow after Stop, for an agent or a site. Another agent that was stopped still needs one of its own. */
  resume({ agent, site }: { agent?: string; site?: string }): void {
    const sites = this.#stop.sites?.filter((each) => (site ? each.domain !== site : !agent || each.agent !== agent));
    const agents = this.#stop.agents.filter((name) => name !== agent);
    this.#setStop(site ? { ...this.#stop, sites } : { agents, newSessions: false, sites });
    for (const { question, settle } of this.#questions.all)
      if (question.kind === "resume" && question.site === site && (site || !agents.includes(question.agent)))
        settle({ allow: true });
  }

  #setStop(stop: StopState): void {
    this.#stop = stop;
    void chrome.storage.local.set({ stop });
    stateChanged();
  }

  #change(changes: Partial<ConsentState>): void {
    this.#state = { ...this.#state, ...changes };
    void chrome.storage.session.set({ consent: this.#state });
    stateChanged();
  }
}

/** The error of a request that did not get the person's consent. `why` ends its message. */
export function consentError({ kind }: NewQuestion, what: string, why: string, reason: string): TabreinError {
  return new TabreinError(
    kind === "resume" ? "user_aborted" : "permission_denied",
    `${what} needs the person's consent, and ${why}`,
    reason === "unattended"
      ? "use a profile that `tabrein launch` has made, or launch this one with a window and allow it in Tabrein's popup"
      : "do not ask again by yourself; tell them what you need",
    { reason },
  );
}
