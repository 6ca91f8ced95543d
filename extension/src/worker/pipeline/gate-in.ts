import { TabreinError } from "#protocol/errors.ts";
import { clip } from "#protocol/text.ts";
import type { Gate } from "../base/gate.ts";
import { Progress } from "../base/progress.ts";
import { holdsEveryAgent } from "../features/person/user-control.ts";
import type { Services } from "../features/services.ts";
import { authorize, type Decision, type Intent, type Subject, type TabGrant } from "../policy/authorize.ts";
import { maskSecrets } from "../policy/secret-patterns.ts";
import { NO_GRANTS, type SessionLimits } from "../policy/session-limits.ts";
import { consentError } from "../sessions/consent.ts";
import { askForGrant, stillAsking } from "../sessions/grants.ts";
import { Interrupted } from "../sessions/hold.ts";
import type { Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";

type Ask = Extract<Decision, { verdict: "ask" }>;

const FIND_CONTROL_MS = 1000;

/** A call needs the person's consent. A request that has not acted yet asks for it, and then starts again. */
class ConsentNeeded extends TabreinError {
  readonly ask: Ask;

  constructor(ask: Ask) {
    const { code, message } = consentError(ask.question, ask.what, "the request was already under way", "");
    super(code, message, "take a snapshot: a part of it may have happened", {
      reason: "consent_needed",
      partly_done: true,
    });
    this.ask = ask;
  }
}

export interface GateScope {
  intent: Intent;
  session?: Session;
  lease?: Lease;
  /** The profile of the session that is about to be started. Without a session, it is `full`. */
  profile?: SessionLimits["profile"];
  onlySite?: string;
  /** Looks for the request's target, so that a question can name it. */
  findControl?(progress: Progress): Promise<unknown> | undefined;
}

/** The gate in, for one request. It gathers the facts for `authorize`, and carries out its decision. */
export class RequestGate implements Gate {
  readonly #services: Services;
  readonly #agent: string;
  readonly #grants: TabGrant[];
  readonly #scope: GateScope;
  #intent: Intent;
  /** The session whose hold the last decision waits for. */
  #held: Session | undefined;

  constructor(services: Services, agent: string, scope: GateScope, grants: TabGrant[] = []) {
    this.#services = services;
    this.#agent = agent;
    this.#scope = scope;
    this.#intent = scope.intent;
    this.#grants = grants;
  }

  /** The same request's gate for another session, tab or intent. What the person has allowed the request still holds. */
  with(scope: Partial<GateScope>): RequestGate {
    return new RequestGate(this.#services, this.#agent, { ...this.#scope, ...scope }, this.#grants);
  }

  /** For a tab that the person has given this request in another way than by an answer. */
  grantTab(grant: TabGrant): void {
    this.#grants.push(grant);
  }

  decide(subject: Subject, intent: Intent = this.#intent): Decision {
    const { settings, consent, sessions } = this.#services;
    const { session, profile = "full" } = this.#scope;
    const isHeld = (domain: string | undefined): boolean => {
      const holds = (other: Session): boolean =>
        other.hold.kind === "taken" && (holdsEveryAgent(other) || other.domains.includes(domain ?? ""));
      this.#held = session?.hold.kind ? session : sessions.all.find(holds);
      return this.#held !== undefined;
    };
    return authorize(intent, subject, {
      limits: session?.limits ?? { settings: settings.current, grants: NO_GRANTS, profile },
      agent: this.#agent,
      sessionAgent: session?.record.clientName,
      stop: consent.stop,
      isHeld,
      tabGrants: this.#grants,
      onlySite: this.#scope.onlySite,
    });
  }

  /** Throws unless the request may go on right now. */
  check(subject: Subject, intent?: Intent): void {
    const decision = this.decide(subject, intent);
    if (decision.verdict === "deny" && subject.kind === "destination" && decision.error.data.reason === "action_url")
      this.#scope.session?.noteRefusedAddress(subject.url);
    if (decision.verdict === "deny") throw decision.error;
    if (decision.verdict === "wait") throw new Interrupted(this.#held?.id);
    if (decision.verdict === "ask") throw new ConsentNeeded(decision);
  }

  checkUse(url?: string): void {
    this.check(url === undefined ? { kind: "tab", url: this.#scope.lease?.tab.url ?? "" } : { kind: "document", url });
  }

  checkView(url: string): void {
    this.check({ kind: "document", url }, { name: this.#intent.name, effect: "observe" });
  }

  checkNavigation(url: string): void {
    this.check({ kind: "destination", url });
  }

  /** For a command with a `leastEffect`, once its handler knows that it has its full one. */
  raiseEffect(effect: Intent["effect"]): void {
    this.#intent = { ...this.#intent, effect };
    this.checkUse();
  }

  /** Resolves when the request may go on, which may take waiting for the person or asking them. */
  pass(subject: Subject, progress: Progress): Promise<void> {
    return this.run(progress, async () => this.check(subject));
  }

  /**
   * Runs work whose calls are checked against this gate. When one needs the person before the request has acted, this
   * waits for them or asks them, and then runs the work again from its start, so that it finds the page as it is then.
   */
  async run<T>(progress: Progress, work: (attempt: Progress) => Promise<T>): Promise<T> {
    const { session } = this.#scope;
    const { request } = progress;
    for (;;) {
      progress.signal.throwIfAborted();
      const attempt = new Progress({ parent: progress, gate: this });
      if (session) attempt.abortWith(session.hold.nextBegins, () => !request.hasActed);
      this.#intent = this.#scope.intent;
      try {
        return await work(attempt);
      } catch (error) {
        if (request.hasActed) throw error;
        if (error instanceof Interrupted) await this.untilHoldEnds(progress, error.sessionId);
        else if (error instanceof ConsentNeeded) await this.#ask(error.ask, progress);
        else throw error;
      } finally {
        attempt.finish();
      }
    }
  }

  /** By default, that of the request's own session. */
  async untilHoldEnds(progress: Progress, sessionId?: string): Promise<void> {
    const session = sessionId === undefined ? this.#scope.session : this.#services.sessions.live(sessionId);
    const { request } = progress;
    if (!session?.hold.kind) return;
    const hint = request.hasActed
      ? "what was asked has been done; wait for them, then take a snapshot"
      : "nothing was done; wait, then try again";
    const what = session === this.#scope.session ? "" : "this site, having taken over ";
    await progress.waitForPerson(
      session.hold.ended(),
      () =>
        new TabreinError("user_in_control", `the person is in control of ${what}session ${session.id}`, hint, {
          hold: session.hold.kind,
          elapsed_ms: request.elapsedMs,
        }),
    );
  }

  async #ask({ question, what, grant }: Ask, progress: Progress): Promise<void> {
    const { session } = this.#scope;
    const { kind } = question;
    if (kind === "script" || kind === "secret") question.deed.control = await this.#controlName(progress);
    if (session && (kind === "site" || kind === "script" || kind === "secret"))
      await progress.waitForAnswer(askForGrant(session, question, what, this.#services), () => stillAsking(what));
    else
      await this.#services.consent.ask(
        { ...question, sessionId: session?.id, task: session?.record.task },
        what,
        progress,
      );
    if (grant) this.#grants.push(grant);
  }

  async #controlName(progress: Progress): Promise<string | undefined> {
    const gate = this.with({ intent: { name: this.#intent.name, effect: "observe" } });
    const looking = new Progress({ parent: progress, gate, timeoutMs: FIND_CONTROL_MS });
    await this.#scope.findControl?.(looking)?.catch(() => {});
    looking.finish();
    const { control } = progress.request;
    return control && clip(maskSecrets(control, this.#services.secrets.patterns), 200);
  }
}
