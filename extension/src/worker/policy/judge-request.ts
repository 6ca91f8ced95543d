/** The one decision on a request that an agent's tab is about to send. */

import { bareUrl } from "#protocol/url.ts";
import { actionRequestReason, actionUrlReason, hasAntiForgeryToken } from "../../common/action-like.ts";
import { isAmong } from "../../common/sending.ts";
import { domainAt } from "./domains.ts";
import type { RequestContent } from "./request-content.ts";
import { denialReason, isAllowedAddress, levelAt, ownLevel, type SessionLimits, usesLevel } from "./session-limits.ts";
import { isTracker } from "./trackers.ts";

export interface Outgoing {
  url: string;
  /** CDP's resource type. */
  type: string;
  /** The addresses of the tab and of the frame that send it. */
  senders: string[];
  content: RequestContent;
  /** Whether the agent has sent any input or script to the document. */
  isAfterInput: boolean;
  /** It is the tab's next page, or may come from a script of the agent's. Any other is the page's own business. */
  needsSite?: boolean;
  /** A form sends it, and not for a search. Only a GET needs this to tell. */
  isSubmission?: boolean;
}

/**
 * `drop` fails it without a word, and `tracker` with a note. `hold` keeps it until the person has answered, and `ask` until
 * they have decided on its site. `persons` refuses it since they have stepped in there.
 */
export type Verdict = "send" | "drop" | "tracker" | "hold" | "ask" | "refuse" | "persons";

export function isSafeMethod(method: string): boolean {
  return /^(?:GET|HEAD|OPTIONS)$/.test(method);
}

const BEACON = /^(?:Ping|CSPViolationReport)$/;

/** The addresses whose rules apply to a request. Where a tab was does not matter to a page that it goes to. */
export function sitesOf({ url, type, content, senders, isSubmission }: Outgoing): string[] {
  return type === "Document" && isSafeMethod(content.kind.method) && !isSubmission ? [url] : [url, ...senders];
}

/** The strictest level applies, of the site that it goes to and of those that send it: a shop's API may be on another. */
export function judgeRequest(request: Outgoing, limits: SessionLimits): Verdict {
  const { url, type, content, isAfterInput, needsSite, isSubmission, senders } = request;
  if (denialReason(limits, url)) return "refuse";
  if (needsSite && levelAt(limits, url) === "undecided") return "ask";
  const [isDocument, isSafe] = [type === "Document", isSafeMethod(content.kind.method)];
  const isToHeldDomain = limits.heldDomains?.some((domain) => domain === domainAt(url));
  if (isToHeldDomain && (needsSite || (!isSafe && domainAt(url) !== domainAt(senders[0] ?? "")))) return "persons";
  // To read any public site limits its pages, and not the hosts that another site's page works with.
  const isPage = (index: number): boolean => (index === 0 ? needsSite === true : index === 1);
  const levels = sitesOf(request).map((site, index) => (isPage(index) ? levelAt : ownLevel)(limits, site));
  const isReadOnly = limits.profile === "research" || levels.includes("read") || levels.includes("block");
  if (isReadOnly && looksLikeChange(request, limits)) return "refuse";
  if (!levels.includes("confirm")) return "send";
  if (isSafe && !(isDocument && (isSubmission || hasAntiForgeryToken(url)))) return "send";
  if (BEACON.test(type)) return "drop";
  if (isAmong(content.kind, limits.settings.alwaysSent)) return "send";
  if (isDocument) return "hold";
  if (!isAfterInput || content.graphql === "query") return "send";
  return isTracker(url, senders[0] ?? url) ? "tracker" : "hold";
}

/** A script's POST does not count by itself, since many pages fetch their text with one. */
function looksLikeChange({ url, type, content }: Outgoing, limits: SessionLimits): boolean {
  const { method } = content.kind;
  const isSafe = isSafeMethod(method);
  if (!isSafe && (type === "Document" || method !== "POST" || content.graphql === "mutation")) return true;
  if (isAllowedAddress(limits, url)) return false;
  if (type === "Document") return actionUrlReason(url) !== undefined;
  // A GET of `/posts/1/like` may ask for a count, and a POST there does not.
  return actionRequestReason(url) !== undefined || (!isSafe && actionUrlReason(bareUrl(url)) !== undefined);
}

/** Whether what a session's action sends can come to wait for the person. */
export function mayHold(limits: SessionLimits): boolean {
  return usesLevel(limits, "confirm");
}

/** Which of a session's requests have to be judged: all, those that can carry data, its pages, or none. */
export function requestsToJudge(limits: SessionLimits): "all" | "sending" | "documents" | undefined {
  const { profile, sites, hasRoutes } = limits;
  if (profile === "research" || sites || hasRoutes || usesLevel(limits, "read")) return "all";
  if (mayHold(limits) || limits.heldDomains?.length) return "sending";
  return usesLevel(limits, "undecided") ? "documents" : undefined;
}

/** Whether any of a session's requests can be kept back, be it only by the browser's own filter. */
export function limitsRequests(limits: SessionLimits): boolean {
  return requestsToJudge(limits) !== undefined || usesLevel(limits, "block");
}
