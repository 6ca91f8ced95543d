import { TabreinError } from "#protocol/errors.ts";
import { siteOf } from "#protocol/site-rules.ts";
import type { Progress } from "../../base/progress.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import { siteRefused } from "../../policy/authorize.ts";
import { canSee, isUndecided } from "../../policy/session-limits.ts";
import { Refusals } from "../../sessions/consent.ts";
import { askForGrant, stillAsking } from "../../sessions/grants.ts";
import type { LeasedTab } from "../tab-feature.ts";

/** A page can try one site after another. Further ones are refused while this many questions are open. */
const MAX_ASKED = 3;

/** What a tab sends to undecided sites: its next page, and the requests of an agent's script. Each waits for the person. */
export class Hops {
  /** The person has allowed a sign-in, so the tab may pass through undecided sites until it is back on one that was given. */
  isSigningIn = false;
  readonly #leased: LeasedTab;
  /** To refuse where a page leads does not keep the agent from asking for what it needs. */
  readonly #refusals = new Refusals();
  readonly #waiting = new Map<PausedRequest, string>();
  #command: Progress | undefined;

  constructor(leased: LeasedTab) {
    const { session, tab } = leased;
    this.#leased = leased;
    tab.events.on("navigation", ({ url }) => {
      if (canSee(session.limits, url)) this.isSigningIn = false;
    });
  }

  /** Runs a command in the tab. It waits with what waits, and fails with what is refused. */
  async during<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    // The browser takes no call while the next page is held.
    for (const request of this.#waiting.keys()) if (request.type === "Document") await this.#waitFor(request, progress);
    if (canSee(this.#leased.session.limits, this.#leased.tab.url)) this.isSigningIn = false;
    this.#command = progress;
    try {
      return await work();
    } finally {
      this.#command = undefined;
      for (const site of new Set(this.#waiting.values()))
        this.#leased.lease.report("notes", `a request to ${site} waits for the person's answer, and is not sent yet`);
    }
  }

  /** Takes a request that is parked, and tells whether it may go on. If not, it has failed. */
  async ask(request: PausedRequest, isNextPage: boolean): Promise<boolean> {
    const { session, services } = this.#leased;
    const site = siteOf(request.url) ?? "";
    const what = isNextPage ? `going on to ${site}` : `a script's request to ${site}`;
    try {
      const isTooMany = new Set([...this.#waiting.values(), site]).size > MAX_ASKED;
      if (isTooMany || session.limits.grants.refused.includes(site)) throw siteRefused(site);
      this.#waiting.set(request, site);
      void request.outcome.then(() => this.#waiting.delete(request));
      if (this.#command) this.#waitFor(request, this.#command).catch(() => {});
      const agent = session.record.clientName;
      const cause = isNextPage ? "hop" : "script";
      const { level } = await askForGrant(
        session,
        { kind: "site", agent, cause, sites: [site] },
        what,
        services,
        this.#refusals,
      );
      this.isSigningIn ||= isNextPage && level === "sign-in";
      if (isUndecided(session.limits, request.url) && !(isNextPage && this.isSigningIn)) throw siteRefused(site);
      return true;
    } catch (thrown) {
      const error = TabreinError.from(thrown, "permission_denied");
      this.refuse(error, isNextPage);
      await request.fail("Aborted");
      return false;
    }
  }

  /** Tells the agent of a request that is not sent, by its command's error if that rests on it. */
  refuse(error: TabreinError, endsCommand: boolean): void {
    if (endsCommand && this.#command?.request.hasActed) this.#command.abort(error);
    else this.#leased.lease.report("notes", `a request of the page's was not sent: ${error.message}`);
  }

  #waitFor(request: PausedRequest, progress: Progress): Promise<boolean> {
    const what = `going on to ${this.#waiting.get(request)}`;
    return progress.waitForAnswer(request.outcome, () => stillAsking(what, "take a snapshot"));
  }
}
