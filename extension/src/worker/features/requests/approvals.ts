import { hasCode, type TabreinError } from "#protocol/errors.ts";
import type { Effect } from "#protocol/profiles.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { clip } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { Verb } from "#protocol/verbs.ts";
import {
  type Deed,
  describeKind,
  forAnyItem,
  type HeldRequest,
  isAmong,
  isSameKind,
  type RequestKind,
} from "../../../common/sending.ts";
import type { Answer, NewQuestion } from "../../../common/ui-messages.ts";
import type { Cause } from "../../../common/work.ts";
import { Progress } from "../../base/progress.ts";
import { stateChanged } from "../../base/state-changes.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import { domainAt } from "../../policy/domains.ts";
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
  /** A script sends it to another company, so the action may well work without it. */
  isAside: boolean;
  /** Whether the rules still let the person allow it. */
  mayGo(): boolean;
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
  /** When the last action ended that was no edit. */
  #submittedAt = 0;
  #asking: Progress | undefined;
  #count = 0;

  constructor(session: Session, services: Services) {
    this.#session = session;
    this.#services = services;
  }

  get isActing(): boolean {
    return this.#command?.isAction === true;
  }

  get #action(): Command | undefined {
    return this.#command?.isAction ? this.#command : this.#lastAction?.command;
  }

  get #question(): NewQuestion {
    const { id: sessionId, record } = this.#session;
    const picture = this.#shown.some(({ isBackground, after }) => after && !isBackground)
      ? this.#action?.progress.request.scene?.picture
      : undefined;
    return { kind: "send", agent: record.clientName, sessionId, task: record.task, requests: this.#shown, picture };
  }

  /** Whether these are the fields of a search form. */
  isSearch({ kind, fields }: RequestContent): boolean {
    const searches = this.#action?.progress.request.scene?.forms?.searches ?? [];
    return searches.some(({ path, names }) => path === kind.path && fields.every(({ name }) => names.includes(name)));
  }

  isAllowedEdit(request: PausedRequest, lease: Lease): boolean {
    return this.#session.limits.grants.edits.includes(siteOf(lease.tab.url) ?? "") && this.#isEdit(request, lease);
  }

  /** Whether it may be an edit, and the page script has yet to say what has caused it. */
  isUntraced(request: PausedRequest, lease: Lease): boolean {
    return this.#action?.progress.request.isEdit === true && !this.#isEdit(request, lease) && !causeOf(request, lease);
  }

  /** A click may send something late, while the agent is already typing. So it has to be traced, or long past. */
  #isEdit(request: PausedRequest, lease: Lease): boolean {
    if (request.type === "Document" || !this.#action?.progress.request.isEdit) return false;
    return causeOf(request, lease) === "action" || Date.now() > this.#submittedAt + TIMES.stalled;
  }

  /** Takes a request that is parked. */
  add(request: PausedRequest, { kind, fields }: RequestContent, lease: Lease, mayGo: () => boolean): void {
    const [command, action] = [this.#command, this.#action];
    const isBackground = !command?.isAction && Date.now() - (this.#lastAction?.endedAt ?? 0) > AFTER_ACTION_MS;
    const isUnwanted =
      isBackground && request.type !== "Document" && this.#unwanted.some((each) => isSameKind(each, kind));
    const { patterns } = this.#services.secrets;
    const shown = {
      id: ++this.#count,
      kind,
      isBackground,
      after: action && this.#deedOf(action),
      isEdit: this.#isEdit(request, lease),
      ...shownFields(fields, action?.progress.request.scene?.forms?.labels ?? [], patterns),
    };
    const isAside = request.type !== "Document" && domainAt(request.url) !== domainAt(lease.tab.url);
    const held: Held = { request, shown, lease, command, mayGo, isAside };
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
      if (this.#held.size > 0) await this.#waitForEarlier(lease, isAction, progress);
      this.#command = command;
      if (!isAction || !mayHold(this.#session.limits)) return await work();
      const { documents } = lease.tab.navigation;
      return await work().finally(() => this.#untilAnswered(command, lease, documents));
    } finally {
      this.#command = undefined;
      if (isAction && progress.request.hasActed) this.#lastAction = { command, endedAt: Date.now() };
      if (isAction && progress.request.hasActed && !progress.request.isEdit) this.#submittedAt = Date.now();
      if (isAction && progress.signal.reason?.data?.reason !== "waiting") this.#giveUp(command);
      for (const { shown } of this.#held)
        if (!command.held.some((own) => own.shown === shown && own.unsent))
          lease.report("notes", `${describeSending(shown.kind)} waits for the person's answer, and is not sent yet`);
      for (const note of this.#notes) lease.report("notes", note);
      if (!lease.isHeld) this.#notes.clear();
    }
  }

  /** Another action could lose or repeat what a page is waiting to send, and the browser takes no call while a form is held. */
  async #waitForEarlier(lease: Lease, isAction: boolean, progress: Progress): Promise<void> {
    const earlier = [...this.#held].filter(
      ({ request, shown, lease: of }) =>
        of === lease && (request.type === "Document" || (isAction && !shown.isBackground)),
    );
    const [first] = earlier;
    if (first)
      await progress.waitForAnswer(Promise.all(earlier.map(({ request }) => request.outcome)), () =>
        notSent(first.shown.kind, "waiting"),
      );
  }

  async #untilAnswered(command: Command, { tab }: Lease, documentsBefore: number): Promise<void> {
    const { progress, held } = command;
    // The request of a worker, or of a script that has returned, may not have been seen yet.
    if (progress.request.hasActed && held.length === 0 && limitsWhatIsSent(this.#session.limits, tab.url))
      await progress.sleep(Math.min(GATHER_MS, progress.remainingMs / 2));
    while (command.waiting) await command.waiting;
    // The browser tells only afterwards that it was the person who has cancelled the debugging.
    if (held.some(({ unsent }) => unsent === "interrupted"))
      await progress.sleep(Math.min(TIMES.lag, progress.remainingMs / 2));
    progress.signal.throwIfAborted();
    const [hasLeft, hasSent] = [tab.navigation.documents > documentsBefore, held.some(({ unsent }) => !unsent)];
    // A search box takes back each request when it makes the next one, and a link those that only count its click.
    const matters = ({ unsent, isAside }: Held): boolean =>
      isAside ? !hasLeft && !hasSent : unsent !== "withdrawn" || !(hasSent || (hasLeft && tab.navigation.wasByLink));
    const lost = held.findLast((each) => each.unsent && matters(each));
    if (lost?.unsent) throw notSent(lost.shown.kind, lost.unsent);
  }

  #wait(command: Command): void {
    const open = (): Held[] => command.held.filter((held) => this.#held.has(held));
    const [first] = open();
    if (command.waiting || !first) return;
    const answered = async (): Promise<void> => {
      while (open().length > 0) await Promise.all(open().map(({ request }) => request.outcome));
    };
    const stillOpen = (): TabreinError => notSent((open()[0] ?? first).shown.kind, "waiting");
    command.waiting = command.progress
      .waitForAnswer(answered(), stillOpen)
      .catch(() => {})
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
      // The last action is not to be named for what an earlier one has set going.
      for (const { request, lease, shown } of this.#held)
        if (causeOf(request, lease) === "earlier") shown.after = undefined;
      // Refusing what a page sends by itself, or on the side, does not hold the agent up.
      const isMinor = [...this.#held].every(({ shown, isAside }) => shown.isBackground || isAside);
      const refusals = isMinor ? new Refusals() : this.#refusals;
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
  #allow({ seen, always, refused, allowsEdits }: Answer): void {
    const { settings, log } = this.#services;
    const unanswered = (): Held[] => [...this.#held].filter(({ isAnswered }) => !isAnswered);
    const [leftOut, forbidden] = [
      unanswered().filter(({ shown }) => refused?.includes(shown.id)),
      unanswered().filter(({ mayGo }) => !mayGo()),
    ];
    const open = unanswered().filter((held) => !leftOut.includes(held) && !forbidden.includes(held));
    for (const { shown, lease } of open) {
      const site = siteOf(lease.tab.url) ?? "";
      if (allowsEdits && shown.isEdit) this.#session.grant(({ edits }) => ({ edits: [...new Set([...edits, site])] }));
      if (!always?.includes(shown.id)) continue;
      settings.setAlwaysSent(forAnyItem(shown.kind), true);
      log.addDecision("always", { task: this.#session.record, detail: describeKind(forAnyItem(shown.kind)) });
    }
    for (const held of open) {
      const { id, kind, isEdit } = held.shown;
      if (seen?.includes(id) === false && !isAmong(kind, settings.current.alwaysSent) && !(allowsEdits && isEdit))
        continue;
      held.isAnswered = true;
      void held.request.release();
    }
    // The action fails only once the rest has been sent.
    this.#refuse(leftOut, "denied", false);
    this.#refuse(forbidden, "rule_changed");
  }

  #refuse(all: Held[], why: Unsent, endsAction: boolean = true): void {
    for (const held of all.filter((each) => this.#held.has(each) && !each.isAnswered)) {
      const { request, shown, command } = held;
      Object.assign(held, { isAnswered: true, unsent: why });
      if (shown.isBackground) this.#unwanted.push(shown.kind);
      void request.fail("Aborted");
      if (endsAction && command === this.#command && !shown.isBackground && !held.isAside && !this.#session.hold.kind)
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

function causeOf({ networkId }: PausedRequest, { tab }: Lease): Cause | undefined {
  const known = tab.requests.byId(networkId);
  return known?.isClaimed ? known.cause : undefined;
}

export const approvalsOf = perSession((session, services: Services) => new Approvals(session, services));
