/**
 * The rules for the browser's own request filter, declarativeNetRequest. It works without the debugger and the worker,
 * but can only block. So it has what is certain, and stands in where `judgeRequest` cannot see a request.
 */

import { isWithin, type Permission, ruleFor, type SiteRule, splitSite, withoutWww } from "#protocol/site-rules.ts";
import { escapeRegExp } from "#protocol/text.ts";
import { URL_VERBS } from "../../common/action-like.ts";
import { PRIVATE_PATTERNS } from "./private-hosts.ts";
import { canSee, denialReason, levelAt, originOf, ownLevel, type SessionLimits } from "./session-limits.ts";

// biome-ignore-start lint/style/noRestrictedGlobals: only its types
type Condition = chrome.declarativeNetRequest.RuleCondition;
export type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;
// biome-ignore-end lint/style/noRestrictedGlobals: only its types

/** A tab that the rules are to hold for. */
export interface LimitedTab {
  id: number;
  limits: SessionLimits;
  /** The addresses of its page and its frames. */
  urls: string[];
  /** Where the agent has last sent it. */
  destination: string;
  /** Whether its requests reach `judgeRequest` right now. */
  isWatched: boolean;
  /** It is a popup whose first request may have begun before that, so that its redirects are not seen either. */
  isOnFirstLoad: boolean;
  /** One of its documents is sandboxed, so what that opens names no initiator. */
  hasOpaqueOrigin: boolean;
  /** If a script of the agent's has run in its page: the hosts that the page had used before. */
  hostsBeforeScript?: string[];
}

/** The tab id of a service worker's or a shared worker's request. */
const NO_TAB = -1;

/** A rule that names no types leaves out the main frame. */
const EVERY_TYPE: Condition = { excludedResourceTypes: ["webbundle"] };
const UNSAFE: Condition = { excludedRequestMethods: ["get", "head", "options", "connect"] };
const CHANGING: Condition = { requestMethods: ["put", "patch", "delete"] };
const WEB: Condition = { regexFilter: "^(http|ws)" };

/** Above any site's rule, so that allowing a site does not lift a session's own limits. */
const SESSION_PRIORITY = 1000;

const rule = (type: "block" | "allow", priority: number, ...conditions: Condition[]): Rule => {
  const condition: Condition = Object.assign({}, ...conditions);
  return {
    priority,
    action: { type },
    condition: condition.resourceTypes ? condition : { ...EVERY_TYPE, ...condition },
  };
};

const block = (...conditions: Condition[]): Rule => rule("block", SESSION_PRIORITY + 4, ...conditions);

const unique = <T>(items: T[]): T[] => [...new Set(items)];

export function hostsOf(urls: string[]): string[] {
  return unique(urls.flatMap((url) => (url.startsWith("http") && URL.parse(url)?.hostname.replace(/\.$/, "")) || []));
}

/** An address leaves out the port that its scheme has by default. */
function conditionsFor({ site, isWide }: Pick<SiteRule, "site" | "isWide">): Condition[] {
  const { host, port } = splitSite(site);
  if (!isWide) {
    const ending = port === undefined || port === "80" || port === "443" ? "" : `:${port}`;
    return [{ regexFilter: `^[a-z]+://(www\\.)?${escapeRegExp(withoutWww(host))}${ending}/` }];
  }
  if (!port) return [{ requestDomains: [host] }];
  const schemes = { 80: "(http|ws)", 443: "(https|wss)" }[port];
  const withoutPort = { requestDomains: [host], regexFilter: `^${schemes}://([^/]*@)?([^/:]+|[^/]*\\])/` };
  return [...["", "."].map((dot) => ({ urlFilter: `||${host}${dot}:${port}/` })), ...(schemes ? [withoutPort] : [])];
}

/** Block on all other sites yields to those that are named, and a site's own Block to nothing. */
function blockRules({ settings, grants }: SessionLimits): Rule[] {
  const blocksOthers = settings.otherSites.level === "block";
  return [
    ...(blocksOthers ? [rule("block", 1, WEB)] : []),
    ...[...settings.sites, ...grants.sites].flatMap((each) => {
      if (each.level === "block") return conditionsFor(each).map((to) => block(to));
      return blocksOthers ? conditionsFor(each).map((to) => rule("allow", 2, to)) : [];
    }),
  ];
}

function sessionRules({ profile, allowPrivate, sites }: SessionLimits): Rule[] {
  const isResearch = profile === "research";
  return [
    ...(isResearch ? [block(CHANGING)] : []),
    ...(isResearch && !allowPrivate ? PRIVATE_PATTERNS.map((regexFilter) => block({ regexFilter })) : []),
    ...(sites ? [block(WEB, { excludedRequestDomains: unique(sites.map((site) => splitSite(site).host)) })] : []),
  ];
}

/** `judgeRequest` checks the port of all other requests, but sees no WebSocket. */
function socketRules({ sites, settings }: SessionLimits): Rule[] {
  if (!sites?.some((site) => splitSite(site).port)) return [];
  const sockets: Condition = { resourceTypes: ["websocket"] };
  // An allow at this priority would lift a Block on all other sites.
  const allowed = sites.filter(
    (site) => settings.otherSites.level !== "block" || ruleFor(settings.sites, `http://${site}`),
  );
  return [
    rule("block", SESSION_PRIORITY, sockets),
    ...allowed
      .flatMap((site) => conditionsFor({ site, isWide: true }))
      .map((to) => rule("allow", SESSION_PRIORITY + 1, sockets, to)),
  ];
}

/** Which requests from pages at these addresses can come under a level. It ignores ports, and errs towards more. */
function reachOf(level: Permission["level"], limits: SessionLimits, urls: string[]): Condition | undefined {
  const { settings, grants } = limits;
  if (settings.otherSites.level === level || urls.some((url) => levelAt(limits, url) === level)) return {};
  const rules = [...settings.sites, ...grants.sites].filter((each) => each.level === level);
  return rules.length > 0
    ? { requestDomains: unique(rules.map(({ site }) => withoutWww(splitSite(site).host))) }
    : undefined;
}

/** A page of what may be an undecided site is blocked. A new tab is then loaded again, and judged. */
function hopRules({ limits, urls, destination }: LimitedTab): Rule[] {
  const undecided = reachOf("undecided", limits, []);
  if (!undecided) return [];
  const pages: Condition = { resourceTypes: ["main_frame"] };
  const ownOrigins = unique(
    [...urls, destination].filter((url) => url.startsWith("http") && canSee(limits, url)).map(originOf),
  );
  return [
    rule("block", 3, pages, undecided),
    ...limits.grants.sites.flatMap(conditionsFor).map((to) => rule("allow", 4, pages, to)),
    ...ownOrigins.map((origin) => rule("allow", 4, pages, { urlFilter: `|${origin}/` })),
  ];
}

/** What could have needed a judgement is blocked. */
function unwatchedRules({ limits, urls }: LimitedTab): Rule[] {
  const reading = limits.profile === "research" ? {} : reachOf("read", limits, urls);
  const confirming = limits.hasRoutes ? {} : reachOf("confirm", limits, urls);
  return [
    ...(confirming ? [block(confirming, UNSAFE)] : []),
    ...(reading
      ? [
          block(reading, CHANGING),
          block(reading, UNSAFE, { resourceTypes: ["main_frame", "sub_frame"] }),
          ...URL_VERBS.map((verb) => block(reading, { regexFilter: `/(${verb})(\\.(php|aspx?))?([/?#;]|$)` })),
        ]
      : []),
  ];
}

/** What a script of the agent's could send to an undecided site, where nothing can hold it. */
function scriptRules({ id, limits, hostsBeforeScript, isWatched }: LimitedTab, from: Condition): Rule[] {
  const undecided = hostsBeforeScript && reachOf("undecided", limits, []);
  if (!undecided) return [];
  const given = [...limits.settings.sites, ...limits.grants.sites].filter(
    ({ site }) => ownLevel(limits, `http://${site}`) !== "undecided",
  );
  const known = [...hostsBeforeScript.map((site) => ({ site })), ...given];
  const excludedRequestDomains = unique(known.map(({ site }) => splitSite(site).host));
  // Another port of a known host is another site, such as a debugger beside a development server.
  const sockets: Condition = { ...from, resourceTypes: ["websocket", "webtransport"] };
  const withPorts = known.filter(({ site }) => splitSite(site).port && !denialReason(limits, `http://${site}`));
  const isHeldElsewhere = isWatched && from.tabIds?.includes(id);
  return [
    block(isHeldElsewhere ? sockets : from, WEB, undecided, known.length > 0 ? { excludedRequestDomains } : {}),
    rule("block", SESSION_PRIORITY + 2, sockets, undecided, { regexFilter: "^[a-z]+://[^/]+:[0-9]+/" }),
    ...withPorts.flatMap(conditionsFor).map((to) => rule("allow", SESSION_PRIORITY + 3, sockets, to)),
  ];
}

/** `others` has the address of each open tab that the rules are not for. A tab that is in neither list is a new popup. */
export function networkRules(tabs: LimitedTab[], others: ReadonlyMap<number, string>): Rule[] {
  const otherHosts = hostsOf([...others.values()]);
  const excludedTabIds = [NO_TAB, ...others.keys(), ...tabs.map(({ id }) => id)];

  /** What pages cause outside their tabs: popups that have no lease yet, and workers that serve a whole site. */
  const outside = (some: LimitedTab[]): Condition[] => {
    const hosts = hostsOf(some.flatMap(({ urls }) => urls));
    // A worker that one of the person's tabs uses too may be sending their request.
    const unshared = hosts.filter((host) => !otherHosts.includes(host));
    const spared = otherHosts.filter((other) => unshared.some((host) => isWithin(other, host)));
    const workers = {
      tabIds: [NO_TAB],
      initiatorDomains: unshared,
      ...(spared.length > 0 && { excludedInitiatorDomains: spared }),
    };
    const named = [{ excludedTabIds, initiatorDomains: hosts }, workers].filter(
      (each) => each.initiatorDomains.length > 0,
    );
    const unnamed = { excludedTabIds, ...(otherHosts.length > 0 && { excludedInitiatorDomains: otherHosts }) };
    return some.some(({ hasOpaqueOrigin }) => hasOpaqueOrigin) ? [...named, unnamed] : named;
  };
  const inside = (some: LimitedTab[]): Condition[] => (some.length > 0 ? [{ tabIds: some.map(({ id }) => id) }] : []);
  /** The tabs that have a rule share it, since the browser takes only 1,000 with a regular expression. */
  const shared = (rulesOf: (tab: LimitedTab) => Rule[], sources: (some: LimitedTab[]) => Condition[]): Rule[] => {
    const all = tabs.flatMap((tab) => rulesOf(tab).map((each) => ({ tab, each })));
    return [...Map.groupBy(all, ({ each }) => JSON.stringify(each))].flatMap(([json, alike]) => {
      const each: Rule = JSON.parse(json);
      return sources(unique(alike.map(({ tab }) => tab))).map((from) => ({
        ...each,
        condition: { ...from, ...each.condition },
      }));
    });
  };
  const everywhere = (some: LimitedTab[]): Condition[] => [...inside(some), ...outside(some)];

  return [
    ...shared(({ limits }) => [blockRules, sessionRules, socketRules].flatMap((of) => of(limits)), everywhere),
    ...tabs.flatMap((tab) => everywhere([tab]).flatMap((from) => scriptRules(tab, from))),
    ...shared(hopRules, (some) => [
      ...inside(some.filter((tab) => !tab.isWatched || tab.isOnFirstLoad)),
      ...outside(some),
    ]),
    ...shared(unwatchedRules, (some) => [...inside(some.filter(({ isWatched }) => !isWatched)), ...outside(some)]),
  ];
}
