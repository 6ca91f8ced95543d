import { TIMES } from "#protocol/times.ts";
import { isSameKind, type RequestKind } from "../../../common/sending.ts";
import { keepFromWorkers } from "../../../page/main-world/keep-from-workers.ts";
import { inBackground, type Progress } from "../../base/progress.ts";
import type { Credentials } from "../../cdp/interception.ts";
import { MainWorldScript } from "../../cdp/main-world-script.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import {
  isSafeMethod,
  judgeRequest,
  limitsRequests,
  mayHold,
  type Outgoing,
  requestsToJudge,
  sitesOf,
  type Verdict,
} from "../../policy/judge-request.ts";
import { hostsOf, type LimitedTab } from "../../policy/network-rules.ts";
import { readRequest } from "../../policy/request-content.ts";
import { canSee, denialReason, limitsWhatIsSent, usesLevel } from "../../policy/session-limits.ts";
import { toolbar } from "../person/toolbar.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { approvalsOf } from "./approvals.ts";
import { DocumentUse } from "./document-use.ts";
import { Hops } from "./hops.ts";
import { loginsOf } from "./http-logins.ts";
import type { FilteredTab } from "./network-rules.ts";
import { describeSending, notSent } from "./not-sent.ts";
import { routesOf } from "./routes.ts";

/** A page that hangs must still be left, so a command waits only this long for the interception. */
const SET_UP_MS = 1000;

/** After the lease, a page that is being closed, or that tries a refused request again, is kept from sending for this long. */
const LINGER_MS = 2000;

/** The page script's word that an action has begun may come this long after the request that the action has caused. */
const LATE_WORD_MS = 30;

/** Holds each request of a leased tab to the limits of its session. */
class RequestWatch implements FilteredTab {
  readonly use: DocumentUse;
  readonly hops: Hops;
  readonly #leased: LeasedTab;
  /** While the person has the same site open, the request of a worker of that site may be theirs, and cannot be blocked. */
  readonly #guard: MainWorldScript;
  /** What was kept back in this document. */
  #held: RequestKind[] = [];

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { session, lease, tab, services } = leased;
    const sync = (): Promise<void> => services.networkRules.sync();
    const syncSoon = (): void => void sync().catch(() => {});
    this.use = new DocumentUse(leased, syncSoon);
    this.hops = new Hops(leased);
    this.#guard = new MainWorldScript(tab, tab.frames.sourceOf("workers", keepFromWorkers));
    tab.interception.interceptor = {
      onRequest: (request): void => void this.#decide(request).catch(() => request.fail("Aborted")),
      onLogin: (origin, wasTried): Credentials | "cancel" | undefined =>
        lease.isHeld ? undefined : loginsOf(session).answer(origin, wasTried),
      onChange: sync,
    };
    const remove = services.networkRules.add(tab.id, this);
    lease.signal.addEventListener("abort", () => {
      const lingers = this.limited && !lease.isHeld && (lease.record.owner === "agent" || this.#held.length > 0);
      if (lingers) setTimeout(remove, LINGER_MS);
      else tab.released.then(remove);
    });
    this.update([]);

    const watchAgain = (): void => {
      if (this.limited && !session.ended.aborted && !lease.signal.aborted) tab.cdp.attach().catch(() => {});
    };
    tab.cdp.whenDetached(() => setTimeout(watchAgain));
    lease.onHeldChange(() => {
      syncSoon();
      watchAgain();
    });
    tab.events.on("frame", syncSoon);
    tab.events.on("navigation", () => {
      this.#held = [];
      watchAgain();
    });
  }

  /** While the person holds a tab, it goes wherever they like, unless a script of the agent's may be running in it. */
  get limited(): LimitedTab | undefined {
    const { session, lease, tab } = this.#leased;
    const { limits } = session;
    if (!limitsRequests(limits) || (lease.isHeld && !this.use.hasScript)) return undefined;
    const urls = [tab.url, ...tab.frames.connected.map(({ site }) => site)];
    return {
      id: tab.id,
      limits,
      urls,
      destination: tab.navigation.destination,
      isOnFirstLoad: lease.isOnFirstLoad,
      hasOpaqueOrigin: tab.frames.connected.some((frame) => frame.hasOpaqueOrigin),
      isWatched: tab.interception.isOn,
      hostsBeforeScript: this.use.hostsBeforeScript,
    };
  }

  update(otherHosts: string[]): void {
    const { session, lease, tab } = this.#leased;
    if (lease.signal.aborted) return;
    this.#intercept();
    const urls = [...(this.limited?.urls ?? []), tab.navigation.pendingUrl ?? ""];
    const { limits } = session;
    const isStrict =
      this.use.hasScript ||
      limits.hasRoutes ||
      usesLevel(limits, "block") ||
      urls.some((url) => limitsWhatIsSent(limits, url));
    this.#guard.want(this.limited !== undefined && isStrict && hostsOf(urls).some((host) => otherHosts.includes(host)));
  }

  /** Resolves when the session's limits are in force for the tab. */
  async ready(progress: Progress): Promise<void> {
    const { session, tab, services } = this.#leased;
    await progress.race(services.networkRules.sync());
    // The error page of a blocked popup stays until its second load, which has waited for the person, has arrived.
    const { navigation } = tab;
    if (navigation.failure && navigation.pendingUrl !== undefined && tab.interception.pending.size === 0)
      await progress.withTimeout(TIMES.brief, (limited) =>
        tab.until(() => navigation.pendingUrl === undefined, limited),
      );
    // A script reaches into the session's other tabs of its site.
    const others = this.use.hasScript
      ? [...session.leases.values()].map((each) => each.tab.interception.applied())
      : [];
    if (others.length > 1) await progress.withTimeout(SET_UP_MS, (limited) => limited.race(Promise.all(others)));
    const { hasAny: hasLogins } = loginsOf(session);
    if (hasLogins) this.#intercept();
    if (!(this.limited || hasLogins) || tab.interception.isOn) return;
    const setUp = tab.cdp.attach().then(
      () => tab.interception.applied(),
      () => {},
    );
    await progress.withTimeout(SET_UP_MS, (limited) => limited.race(setUp));
  }

  #intercept(): void {
    const { session, tab } = this.#leased;
    const { limits } = session;
    const answersLogins = loginsOf(session).hasAny;
    const needsAll = answersLogins || (this.use.hasScript && usesLevel(limits, "undecided"));
    const requests = needsAll ? "all" : (requestsToJudge(limits) ?? (limitsRequests(limits) ? "none" : undefined));
    tab.interception.want(requests && { requests, skipsCache: limits.hasRoutes === true, answersLogins });
  }

  async #decide(request: PausedRequest): Promise<void> {
    const { session, lease, tab, services } = this.#leased;
    const { url, type, method } = request;
    const [isDocument, isSafe] = [type === "Document", isSafeMethod(method)];
    const isNextPage = isDocument && request.frameId === tab.state.targetId;
    const content = await readRequest(request);
    const wasKeptBack = !isDocument && this.#held.some((kind) => isSameKind(kind, content.kind));
    if (isNextPage) await toolbar.of(lease).checked();
    if (this.use.isPersons({ isVisit: isDocument && isSafe, wasKeptBack })) return request.send();
    const approvals = approvalsOf(session, services);
    const mayBeForm = isDocument && isSafe && url.includes("?") && mayHold(session.limits) && !this.use.isFormTo(url);
    if (approvals.isActing && (mayBeForm || (!isSafe && !this.use.hasInput)))
      await new Promise((resolve) => setTimeout(resolve, LATE_WORD_MS));
    const isOfLeftPage = request.networkId === undefined && !isDocument && this.use.isLeavingUsedPage;
    const senders = [
      tab.url,
      request.header("origin"),
      request.header("referer"),
      isOfLeftPage && tab.navigation.previousUrl,
    ].flatMap((each) => each || []);
    const mayBeScripts = this.use.hostsBeforeScript?.includes(new URL(url).host) === false;
    const outgoing: Outgoing = {
      ...{ url, type, content, senders },
      isAfterInput: this.use.hasInput || isOfLeftPage,
      needsSite: isNextPage || mayBeScripts,
      isSubmission: isDocument && this.use.isFormTo(url) && !approvals.isSearch(content),
    };
    const judge = (): Verdict => {
      const verdict = judgeRequest(outgoing, session.limits);
      if (!isNextPage || !this.hops.isSigningIn) return verdict;
      // A page of the sign-in may post its answer on, and the agent has had no hand in that.
      if (verdict === "hold" && !canSee(session.limits, tab.url)) return "send";
      return verdict === "ask" ? judgeRequest({ ...outgoing, needsSite: false }, session.limits) : verdict;
    };
    const report = (why: string): void =>
      lease.report(
        "notes",
        request.mayHaveLeft
          ? notSent(content.kind, "may_have_left").message
          : `${describeSending(content.kind)} was not sent: ${why}`,
      );
    /** Tells whether it can wait for the person. If not, it has failed. */
    const park = async (): Promise<boolean> => {
      // A page that has been left takes no redirect, so its request could not be released.
      if (tab.interception.canPark && !isOfLeftPage) request.park();
      else {
        await request.failInTime();
        report(
          `it needs the person's consent, and ${isOfLeftPage ? "its page was being left" : "could not wait for it"}`,
        );
      }
      return request.isParked;
    };

    if (judge() === "ask" && !((await park()) && (await this.hops.ask(request, isNextPage)))) return;
    const verdict = judge();
    // The rules for a new page have to be in force before it runs.
    if (isDocument && verdict === "send") await services.networkRules.sync();
    if (verdict !== "refuse" && routesOf(session).answer(request, sitesOf(outgoing), lease)) return;
    if (verdict === "hold" && approvals.isUntraced(request, lease)) {
      if (!(await park())) return;
      await inBackground(TIMES.reflex, (progress) => tab.until(() => !approvals.isUntraced(request, lease), progress));
    }
    if (verdict === "send" || (verdict === "hold" && approvals.isAllowedEdit(request, lease))) {
      request.coversRedirects = false;
      return request.isParked ? request.release() : request.send();
    }
    if (verdict === "refuse") {
      const isVisible = !denialReason(session.limits, url);
      if (isVisible && isDocument && isSafe) session.noteRefusedAddress(url);
      else if (isVisible) report("this session may only read there");
      return request.fail("BlockedByClient");
    }
    if (verdict === "persons") this.hops.refuse(notSent(content.kind, "stepped_in"), isNextPage || !isSafe);
    if (verdict === "tracker")
      lease.report("notes", `what the page sends to the tracker ${content.kind.host} is dropped`);
    if (verdict !== "hold") return request.fail("Aborted");
    if (!(await park())) return;
    if (!wasKeptBack) this.#held.push(content.kind);
    approvals.add(request, content, lease, () => ["hold", "send"].includes(judge()));
  }
}

export const requestWatch = tabFeature((leased) => new RequestWatch(leased));
