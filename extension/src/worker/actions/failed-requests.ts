/** What became of the requests that the agent's actions have caused. */
import { clip } from "#protocol/text.ts";
import type { Writes } from "../../common/work.ts";
import { BLOCKED } from "../cdp/load-failures.ts";
import type { TabRequest } from "../cdp/requests.ts";
import type { Tab } from "../cdp/tab.ts";
import { canSee, hostOf } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";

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
  return !requests.recent.some(
    (later) => isRetry(later) && (error === CANCELLED || later.bodyLength === request.bodyLength),
  );
}

/** Of the requests after the first `count`. */
export function writesSince(count: number, tab: Tab): { writes: Writes; failed: TabRequest | undefined } {
  const own = tab.requests.recent.filter((each) => each.number > count && each.cause === "action" && isWrite(each));
  const failed = own.find((request) => hasFailed(request, tab));
  return { writes: failed ? "failed" : own.some(({ status }) => status !== undefined) ? "done" : "none", failed };
}

/** Hands the lease those that have failed since its last reply. */
export function reportFailedRequests({ session, lease, tab }: Omit<TabContext, "progress">): void {
  for (const request of tab.requests.recent) {
    const { cause, method, url, status = null, error } = request;
    if ((cause !== "action" && cause !== "earlier") || told.has(request) || !hasFailed(request, tab)) continue;
    told.add(request);
    if (canSee(session.limits, url) && canSee(session.limits, tab.url))
      lease.report("failed_requests", { method, url: clip(url, 4000), status, ...(error && { error }) });
  }
}
