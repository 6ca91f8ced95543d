import { hasCode, type TabreinError } from "#protocol/errors.ts";
import type { Effect } from "#protocol/profiles.ts";
import { clip } from "#protocol/text.ts";
import type { Verb } from "#protocol/verbs.ts";
import { type Deed, describeKind, type HeldRequest, isSameKind, type RequestKind } from "../../../common/sending.ts";
import type { Answer, NewQuestion } from "../../../common/ui-messages.ts";
import { Progress } from "../../base/progress.ts";
import { stateChanged } from "../../base/state-changes.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import { mayHold } from "../../policy/judge-request.ts";
import type { RequestContent } from "../../policy/request-content.ts";
import { maskSecrets } from "../../policy/secret-patterns.ts";
import { limitsWhatIsSent } from "../../policy/session-limits.ts";
import { Refusals } from "../../sessions/consent.ts";
import type { Lease } from "../../sessions/lease.ts";
import type { Session } from "../../sessions/session.ts";
import { perSession } from "../per-session.ts";
import type { Services } from "../services.ts";
import { describeSending, notSent, type Unsent } from "./not-sent.ts";
import { shownFields } from "./shown-fields.ts";

/** The requests of one action come within this time of each other, and are one question. */
const GATHER_MS = 150;

/** A request that comes later than this after an action counts as the page's own. */
const AFTER_ACTION_MS = 2000;

/** A page can make requests without end. Those beyond this many are refused. */
const MAX_HELD = 50;
const MAX_NOTES = 10;

interface Command {
  verb: Verb;
  isAction: boolean;
  progress: Progress;
  /** The requests that were held while it ran. */
  held: Held[];
  waiting?: Promise<unknown>;
}

interface Held {
  request: PausedRequest;
  shown: HeldRequest;
  lease: Lease;
  command: Command | undefined;
  unsent?: Unsent;
  isAnswered?: boolean;
}

/** The requests of one session that wait for the person. They are one question, and the command that caused one waits too. */
class Approvals {
  readonly #session: Session;
  readonly #services: Services;
  /** An agent that was refused cannot ask again at once, and other agents are not held up by that. */
  readonly #refusals = new Refusals();
  readonly #held = new Set<Held>();
  readonly #notes = new Set<string>();
  /** The open question has this very list. */
  readonly #shown: HeldRequest[] = [];
  /** What pages sent by themselves and the person has not allowed. They are not asked about it again. */
  readonly #unwanted: RequestKind[] = [];
  #command: Command | undefined;
  #lastAction: { command: Command; endedAt: number } | undefined;
  #asking: Progress | undefined;
  #count = 0;

  constructor(session: Session, services: Services) {
    this.#session = session;
    this.#services = services;
  }

  get isActing(): boolean {
    return this.#command?.isAction === true;
  }

  get #question(): NewQuestion {
    const { id: sessionId, record } = this.#session;
    return { kind: "send", agent: record.clientName, sessionId, requests: this.#shown };
  }

  /** Takes a request that is parked. */
  add(request: PausedRequest, { kind, fields }: RequestContent, lease: Lease): void {
    const command = this.#command;
    const action = command?.isAction ? command : this.#lastAction?.command;
    const isBackground = !command?.isAction && Date.now() - (this.#lastAction?.endedAt ?? 0) > AFTER_ACTION_MS;
    const isUnwanted =
      isBackground && request.type !== "Document" && this.#unwanted.some((each) => isSameKind(each, kind));
    const { patterns } = this.#services.secrets;
    const shown = {
      id: ++this.#count,
      kind,
      isBackground,
      after: action && this.#deedOf(action),
      ...shownFields(fields, patterns),
    };
    const held: Held = { request, shown, lease, command };
    if (isUnwanted) {
      void request.fail("Aborted");
      return;
    }
    this.#held.add(held);
    command?.held.push(held);
    void request.outcome.then((wasSent) => this.#onOutcome(held, wasSent));
    if (this.#held.size > MAX_HELD) this.#refuse([held], "too_many");
    else if (command?.isAction) this.#wait(command);
    this.#updateQuestion();
    void this.#ask();
  }

  /** Runs a command in one of the session's tabs. It fails if a request that it has caused is not sent. */
  async during<T>(
    { verb, effect }: { verb: Verb; effect: Effect | "none" },
    lease: Lease,
    progress: Progress,
    work: () => Promise<T>,
  ): Promise<T> {
    const isAction = effect !== "observe" && effect !== "inspect";
    const command: Command = { verb, isAction, progress, held: [] };
    try {
      if (this.#held.size > 0) await this.#waitForEarlier(lease, effect === "navigate", progress);
      this.#command = command;
      if (!isAction || !mayHold(this.#session.limits)) return await work();
      return await work().finally(() => this.#untilAnswered(command, lease));
    } finally {
      this.#command = undefined;
      if (isAction && progress.request.hasActed) this.#lastAction = { command, endedAt: Date.now() };
      if (isAction) this.#giveUp(command);
      for (const { shown } of this.#held)
        if (!command.held.some((own) => own.shown === shown && own.unsent))
          lease.report("notes", `${describeSending(shown.kind)} waits for the person's answer, and is not sent yet`);
      for (const note of this.#notes) lease.report("notes", note);
      if (!lease.isHeld) this.#notes.clear();
    }
  }

  /** Leaving a page would lose what it is waiting to send, and the browser takes no call while a form is held. */
  async #waitForEarlier(lease: Lease, isLeaving: boolean, progress: Progress): Promise<void> {
    const earlier = [...this.#held].filter(
      ({ request, shown, lease: of }) =>
        of === lease && (request.type === "Document" || (isLeaving && !shown.isBackground)),
    );
    const [first] = earlier;
    if (first)
      await progress.waitForPerson(Promise.all(earlier.map(({ request }) => request.outcome)), () =>
        notSent(first.shown.kind, "waiting"),
      );
  }

  async #untilAnswered(command: Command, { tab }: Lease): Promise<void> {
    const { progress, held } = command;
    // The request of a worker, or of a script that has returned, may not have been seen yet.
    if (progress.request.hasActed && held.length === 0 && limitsWhatIsSent(this.#session.limits, tab.url))
      await progress.sleep(Math.min(GATHER_MS, progress.remainingMs / 2));
    while (command.waiting) await command.waiting;
    progress.signal.throwIfAborted();
    // A search box takes back each request when it makes the next one.
    const lost = held.findLast(({ unsent }) => unsent);
    if (lost?.unsent && (lost.unsent !== "withdrawn" || held.every(({ unsent }) => unsent)))
      throw notSent(lost.shown.kind, lost.unsent);
  }

  #wait(command: Command): void {
    const open = (): Held[] => command.held.filter((held) => this.#held.has(held));
    const [first] = open();
    if (command.waiting || !first) return;
    const answered = async (): Promise<void> => {
      while (open().length > 0) await Promise.all(open().map(({ request }) => request.outcome));
    };
    const timedOut = (): TabreinError => {
      const [{ shown, isAnswered } = first] = open();
      return notSent(shown.kind, isAnswered ? "not_resumed" : "no_answer");
    };
    command.waiting = command.progress
      .waitForPerson(answered(), timedOut)
      .catch((error) => {
        if (this.#shown.length > 0) this.#services.consent.noteIfUnanswered(error, this.#question, this.#refusals);
      })
      .finally(() => {
        command.waiting = undefined;
      });
  }

  async #ask(): Promise<void> {
    if (this.#asking) return;
    const asking = new Progress({});
    asking.abortWith(this.#session.ended);
    this.#asking = asking;
    try {
      await asking.sleep(GATHER_MS);
      // Refusing what a page sends by itself does not hold the agent up.
      const refusals = this.#shown.every(({ isBackground }) => isBackground) ? new Refusals() : this.#refusals;
      this.#allow(await this.#services.consent.ask(this.#question, "sending", asking, refusals));
    } catch (error) {
      const reason = hasCode(error, "permission_denied") ? (error.data.reason as Unsent) : "withdrawn";
      // Null means that nothing is left to ask about.
      if (error !== null) this.#refuse([...this.#held], reason);
    } finally {
      asking.finish();
      this.#asking = undefined;
    }
    if (this.#shown.length > 0) void this.#ask();
  }

  /** A request that came while the person was already answering is asked about again. */
  #allow({ span, seen, always }: Answer): void {
    const { settings, log } = this.#services;
    const open = [...this.#held].filter(({ isAnswered }) => !isAnswered);
    for (const { shown } of open.filter(({ shown }) => always?.includes(shown.id) ?? span === "always")) {
      settings.setAlwaysSent(shown.kind, true);
      log.addDecision("always", { session_id: this.#session.id }, describeKind(shown.kind));
    }
    for (const held of open) {
      const { id, kind } = held.shown;
      if (seen?.includes(id) === false && !settings.current.alwaysSent.some((each) => isSameKind(each, kind))) continue;
      held.isAnswered = true;
      void held.request.release();
    }
    this.#updateQuestion();
  }

  #refuse(all: Held[], why: Unsent): void {
    for (const held of all.filter((each) => this.#held.has(each) && !each.isAnswered)) {
      const { request, shown, command } = held;
      Object.assign(held, { isAnswered: true, unsent: why });
      if (shown.isBackground) this.#unwanted.push(shown.kind);
      void request.fail("Aborted");
      if (command === this.#command && !shown.isBackground && !this.#session.hold.kind)
        command?.progress.abort(notSent(shown.kind, why));
    }
    this.#updateQuestion();
  }

  /** Nobody would learn that they were sent, so even one that has just been allowed is not. */
  #giveUp({ held }: Command): void {
    this.#refuse(held, "no_answer");
    for (const each of held.filter((each) => this.#held.has(each))) {
      each.unsent ??= "not_resumed";
      void each.request.fail("Aborted");
    }
  }

  #onOutcome(held: Held, wasSent: boolean): void {
    const { command, shown, isAnswered, lease } = held;
    if (held.request.mayHaveLeft) held.unsent = "may_have_left";
    if (!wasSent) held.unsent ??= !lease.tab.cdp.isAttached ? "interrupted" : isAnswered ? "not_resumed" : "withdrawn";
    this.#held.delete(held);
    this.#updateQuestion();
    const isToldByError = held.unsent && command?.progress.signal.aborted;
    if (isToldByError || this.#notes.size >= MAX_NOTES) return;
    this.#notes.add(
      held.unsent ? notSent(shown.kind, held.unsent).message : `the person allowed ${describeSending(shown.kind)}`,
    );
  }

  #updateQuestion(): void {
    const open = [...this.#held].filter(({ isAnswered }) => !isAnswered);
    this.#shown.splice(0, Number.POSITIVE_INFINITY, ...open.map(({ shown }) => shown));
    if (open.length === 0) this.#asking?.abort(null);
    stateChanged();
  }

  #deedOf({ verb, progress: { request } }: Command): Deed {
    const control = request.control && clip(maskSecrets(request.control, this.#services.secrets.patterns), 200);
    return { verb, control };
  }
}

export const approvalsOf = perSession((session, services: Services) => new Approvals(session, services));
