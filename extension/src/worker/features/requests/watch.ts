import { TIMES } from "#protocol/times.ts";
import { keepFromWorkers } from "../../../page/main-world/keep-from-workers.ts";
import type { Progress } from "../../base/progress.ts";
import type { Credentials } from "../../cdp/interception.ts";
import { MainWorldScript } from "../../cdp/main-world-script.ts";
import { limitsRequests, requestsToJudge } from "../../policy/judge-request.ts";
import { hostsOf, type LimitedTab } from "../../policy/network-rules.ts";
import { limitsWhatIsSent, usesLevel } from "../../policy/session-limits.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { RequestDecisions } from "./decisions.ts";
import { DocumentUse } from "./document-use.ts";
import { Hops } from "./hops.ts";
import { loginsOf } from "./http-logins.ts";
import type { FilteredTab } from "./network-rules.ts";

/** A page that hangs must still be left, so a command waits only this long for the interception. */
const SET_UP_MS = 1000;

/** After the lease, a page that is being closed, or that tries a refused request again, is kept from sending for this long. */
const LINGER_MS = 2000;

/** Keeps the interception and the browser's filter on for a leased tab, as far as its session's limits need them. */
class RequestWatch implements FilteredTab {
  readonly use: DocumentUse;
  readonly hops: Hops;
  readonly #leased: LeasedTab;
  /** While the person has the same site open, the request of a worker of that site may be theirs, and cannot be blocked. */
  readonly #guard: MainWorldScript;
  readonly #decisions: RequestDecisions;

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { session, lease, tab, services } = leased;
    const sync = (): Promise<void> => services.networkRules.sync();
    const syncSoon = (): void => void sync().catch(() => {});
    this.use = new DocumentUse(leased, syncSoon);
    this.hops = new Hops(leased);
    this.#decisions = new RequestDecisions(leased, this.use, this.hops);
    this.#guard = new MainWorldScript(tab, tab.frames.sourceOf("workers", keepFromWorkers));
    tab.interception.interceptor = {
      onRequest: (request): void => void this.#decisions.decide(request).catch(() => request.fail("Aborted")),
      onLogin: (origin, wasTried): Credentials | "cancel" | undefined =>
        lease.isHeld ? undefined : loginsOf(session).answer(origin, wasTried),
      onChange: sync,
    };
    const remove = services.networkRules.add(tab.id, this);
    lease.signal.addEventListener("abort", () => {
      const lingers = this.limited && !lease.isHeld && (lease.record.owner === "agent" || this.#decisions.hasHeld);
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
    tab.events.on("navigation", watchAgain);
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
}

export const requestWatch = tabFeature((leased) => new RequestWatch(leased));
