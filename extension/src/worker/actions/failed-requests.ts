/** What became of the requests that the agent's actions have caused. */

import { clip } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Writes } from "../../common/work.ts";
import { BLOCKED } from "../cdp/load-failures.ts";
import { isByScript, type TabRequest } from "../cdp/requests.ts";
import type { Tab } from "../cdp/tab.ts";
import { canSee, denialReason, hostOf } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { describeRequest, workOf } from "./work.ts";

const CANCELLED = "net::ERR_ABORTED";

const told = new WeakSet<TabRequest>();

export const isWrite = ({ method }: TabRequest): boolean => !/^(?:GET|HEAD|OPTIONS)$/.test(method);

/** A page may try again, as after renewing a login. It cancels what it no longer needs, and blockers stop trackers. */
function hasFailed(request: TabRequest, { requests, url: pageUrl }: Tab): boolean {
  const { status = 0, error, number, method, url, type } = request;
  if (status < 400 && error === undefined) return false;
  if (error === CANCELLED && (!isWrite(request) || type === "Document")) return false;
  if (error?.startsWith(BLOCKED) && hostOf(url) !== hostOf(pageUrl)) return false;
  const isRetry = (later: TabRequest): boolean =>
    later.number > number && later.method === method && later.url === url && later.cause === request.cause;
  const isDone = ({ status = 400, bodyHash }: TabRequest): boolean => status < 400 && bodyHash === request.bodyHash;
  return !requests.recent.some((later) => isRetry(later) && (error === CANCELLED || isDone(later)));
}

/** An app may save on a ticker, which no action has started. Such a write is new, and goes to the app's own host. */
function mayBeAutosave(request: TabRequest, tab: Tab): boolean {
  const { lastInputAt } = workOf(tab);
  const isSoonAfter = request.startedAt > lastInputAt && request.startedAt < lastInputAt + 3 * TIMES.stalled;
  const isFirst = (): boolean => tab.requests.recent.find(({ url }) => url === request.url) === request;
  return isWrite(request) && isSoonAfter && hostOf(request.url) === hostOf(tab.url) && isFirst();
}

/** Of the requests after the first `count`. */
export function writesSince(count: number, tab: Tab): { writes: Writes; doubt: string | undefined } {
  const own = tab.requests.recent.filter((each) => each.number > count && each.cause === "action" && isWrite(each));
  const failed = own.find((request) => hasFailed(request, tab));
  if (failed) return { writes: "failed", doubt: `${describeRequest(failed)} failed, so the app may not have saved it` };
  const diverted = own.find(
    (each) => isByScript(each) && ![each.url, tab.url].map(bareUrl).includes(bareUrl(each.lastUrl)),
  );
  return {
    writes: own.some(({ status }) => status !== undefined) ? "done" : "none",
    doubt:
      diverted && `${describeRequest(diverted)} was sent on to another address, as happens when a login has expired`,
  };
}

/** Hands the lease those that have failed since its last reply. */
export function reportFailedRequests({ session, lease, tab }: Omit<TabContext, "progress">): void {
  for (const request of tab.requests.recent) {
    const { cause, method, url, status = null, error } = request;
    if (told.has(request) || !hasFailed(request, tab)) continue;
    if (cause !== "action" && cause !== "earlier" && !mayBeAutosave(request, tab)) continue;
    told.add(request);
    if (!denialReason(session.limits, url) && canSee(session.limits, tab.url))
      lease.report("failed_requests", { method, url: clip(url, 4000), status, ...(error && { error }) });
  }
}
