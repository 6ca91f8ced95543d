import { TIMES } from "#protocol/times.ts";
import { isSameKind, type RequestKind } from "../../../common/sending.ts";
import { inBackground } from "../../base/progress.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import {
  isSafeMethod,
  judgeRequest,
  mayHold,
  type Outgoing,
  sitesOf,
  type Verdict,
} from "../../policy/judge-request.ts";
import { type RequestContent, readRequest } from "../../policy/request-content.ts";
import { canSee, denialReason } from "../../policy/session-limits.ts";
import { toolbar } from "../person/toolbar.ts";
import type { LeasedTab } from "../tab-feature.ts";
import { approvalsOf } from "./approvals.ts";
import type { DocumentUse } from "./document-use.ts";
import type { Hops } from "./hops.ts";
import { describeSending, notSent } from "./not-sent.ts";
import { routesOf } from "./routes.ts";

/** The page script's notice that an action has begun may come this long after the request that the action has caused. */
const ACTION_NOTICE_DELAY_MS = 30;

interface Pending extends Outgoing {
  request: PausedRequest;
  isNextPage: boolean;
  isOfLeftPage: boolean;
}

/** Gathers the facts about each paused request of a tab for `judgeRequest`, and carries out its verdict. */
export class RequestDecisions {
  readonly #leased: LeasedTab;
  readonly #use: DocumentUse;
  readonly #hops: Hops;
  /** What was kept back in this document. */
  #held: RequestKind[] = [];

  constructor(leased: LeasedTab, use: DocumentUse, hops: Hops) {
    this.#leased = leased;
    this.#use = use;
    this.#hops = hops;
    leased.tab.events.on("navigation", () => {
      this.#held = [];
    });
  }

  get hasHeld(): boolean {
    return this.#held.length > 0;
  }

  async decide(request: PausedRequest): Promise<void> {
    const { session, lease, tab, services } = this.#leased;
    const isDocument = request.type === "Document";
    const isNextPage = isDocument && request.frameId === tab.state.targetId;
    const content = await readRequest(request);
    const wasKeptBack = !isDocument && this.#held.some((kind) => isSameKind(kind, content.kind));
    if (isNextPage) await toolbar.of(lease).checked();
    if (this.#use.isPersons({ isVisit: isDocument && isSafeMethod(request.method), wasKeptBack }))
      return request.send();

    const pending = await this.#describe(request, content, isNextPage);
    if (this.#judge(pending) === "ask" && !((await this.#park(pending)) && (await this.#hops.ask(request, isNextPage))))
      return;
    const verdict = this.#judge(pending);
    // The rules for a new page have to be in force before it runs.
    if (isDocument && verdict === "send") await services.networkRules.sync();
    if (verdict !== "refuse" && routesOf(session).answer(request, sitesOf(pending), lease)) return;
    if (verdict === "send") return send(request);
    return verdict === "hold" ? this.#hold(pending, wasKeptBack) : this.#refuse(pending, verdict);
  }

  async #describe(request: PausedRequest, content: RequestContent, isNextPage: boolean): Promise<Pending> {
    const { session, tab, services } = this.#leased;
    const [use, approvals, { url, type, method }] = [this.#use, approvalsOf(session, services), request];
    const [isDocument, isSafe] = [type === "Document", isSafeMethod(method)];
    const mayBeForm = isDocument && isSafe && url.includes("?") && mayHold(session.limits) && !use.isFormTo(url);
    if (approvals.isActing && (mayBeForm || (!isSafe && !use.hasInput)))
      await new Promise((resolve) => setTimeout(resolve, ACTION_NOTICE_DELAY_MS));
    const isOfLeftPage = request.networkId === undefined && !isDocument && use.isLeavingUsedPage;
    const senders = [
      tab.url,
      request.header("origin"),
      request.header("referer"),
      isOfLeftPage && tab.navigation.previousUrl,
    ].flatMap((each) => each || []);
    const mayBeScripts = use.hostsBeforeScript?.includes(new URL(url).host) === false;
    return {
      ...{ request, url, type, content, senders, isNextPage, isOfLeftPage },
      isAfterInput: use.hasInput || isOfLeftPage,
      needsSite: isNextPage || mayBeScripts,
      isSubmission: isDocument && use.isFormTo(url) && !approvals.isSearch(content),
    };
  }

  #judge(pending: Pending): Verdict {
    const { session, tab } = this.#leased;
    const verdict = judgeRequest(pending, session.limits);
    if (!pending.isNextPage || !this.#hops.isSigningIn) return verdict;
    // A page of the sign-in may post its answer on, and the agent has had no hand in that.
    if (verdict === "hold" && !canSee(session.limits, tab.url)) return "send";
    return verdict === "ask" ? judgeRequest({ ...pending, needsSite: false }, session.limits) : verdict;
  }

  async #hold(pending: Pending, wasKeptBack: boolean): Promise<void> {
    const { session, lease, tab, services } = this.#leased;
    const [{ request, content }, approvals] = [pending, approvalsOf(session, services)];
    if (approvals.isUntraced(request, lease)) {
      if (!(await this.#park(pending))) return;
      await inBackground(TIMES.reflex, (progress) => tab.until(() => !approvals.isUntraced(request, lease), progress));
    }
    if (approvals.isAllowedEdit(request, lease)) return send(request);
    if (!(await this.#park(pending))) return;
    if (!wasKeptBack) this.#held.push(content.kind);
    approvals.add(request, content, lease, () => ["hold", "send"].includes(this.#judge(pending)));
  }

  #refuse(pending: Pending, verdict: Verdict): Promise<void> {
    const { session, lease } = this.#leased;
    const { request, url, type, content, isNextPage } = pending;
    const isSafe = isSafeMethod(request.method);
    if (verdict === "refuse" && !denialReason(session.limits, url)) {
      if (type === "Document" && isSafe) session.noteRefusedAddress(url);
      else this.#report(pending, "this session may only read there");
    }
    if (verdict === "persons") this.#hops.refuse(notSent(content.kind, "stepped_in"), isNextPage || !isSafe);
    if (verdict === "tracker")
      lease.report("notes", `what the page sends to the tracker ${content.kind.host} is dropped`);
    return request.fail(verdict === "refuse" ? "BlockedByClient" : "Aborted");
  }

  /** Tells whether it can wait for the person. If not, it has failed. */
  async #park(pending: Pending): Promise<boolean> {
    const { request, isOfLeftPage } = pending;
    // A page that has been left takes no redirect, so its request could not be released.
    if (this.#leased.tab.interception.canPark && !isOfLeftPage) request.park();
    else {
      await request.failInTime();
      const obstacle = isOfLeftPage ? "its page was being left" : "could not wait for it";
      this.#report(pending, `it needs the person's consent, and ${obstacle}`);
    }
    return request.isParked;
  }

  #report({ request, content: { kind } }: Pending, why: string): void {
    const note = request.mayHaveLeft
      ? notSent(kind, "may_have_left").message
      : `${describeSending(kind)} was not sent: ${why}`;
    this.#leased.lease.report("notes", note);
  }
}

function send(request: PausedRequest): Promise<void> {
  request.coversRedirects = false;
  return request.isParked ? request.release() : request.send();
}
