import { ACTION_PARAMS, FORUM_ACTIONS, TOKEN_PARAMS, URL_VERBS } from "../../common/action-like.ts";
import { specificity } from "../../common/site-rules.ts";
import type { Settings } from "../../common/ui-messages.ts";
import { PRIVATE_PATTERNS } from "./private-hosts.ts";
import type { SessionLimits } from "./session-limits.ts";

// biome-ignore-start lint/style/noRestrictedGlobals: only its types
type Condition = chrome.declarativeNetRequest.RuleCondition;
type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;
// biome-ignore-end lint/style/noRestrictedGlobals: only its types

const DOCUMENTS: Condition = { resourceTypes: ["main_frame", "sub_frame"] };
const WITH_SCRIPTS: Condition = {
  resourceTypes: ["main_frame", "sub_frame", "xmlhttprequest", "ping", "image", "other"],
};

/** Above any site's rule, so that allowing a site does not lift a profile's limits. */
const PROFILE_PRIORITY = 1000;

/** The filter sees an address with its fragment, and takes only small patterns. */
const ACTION_PATTERNS = [
  ...URL_VERBS.map((verb) => `/(${verb})(\\.(php|aspx?))?([/?#;]|$)`),
  ...[...ACTION_PARAMS, "mode|a"].flatMap((names) => URL_VERBS.map((verb) => `[?&](${names})=(${verb})([&#]|$)`)),
];

/** For pages and frames alone: a picture may well be `like.png`, and a script may carry a token to read. */
const DOCUMENT_PATTERNS = [
  ...URL_VERBS.flatMap((verb) => [`[^/]/(${verb})\\.\\w+([/?#;]|$)`, `[?&](${verb})([=&#]|$)`]),
  ...["post|comment|account", "user|item|thread|message"].map(
    (things) => `/(delete|remove|destroy)[-_]?(${things})s?([./?#;]|$)`,
  ),
  ...TOKEN_PARAMS.map((name) => `[?&](${name})=`),
  `[?&]${FORUM_ACTIONS}([&#]|$)`,
];

const rule = (type: "block" | "allow", priority: number, condition: Condition): Rule => ({
  priority,
  action: { type },
  condition,
});

function blockedSiteRules({ defaultRule, sites }: Settings, tabIds: number[]): Rule[] {
  if (defaultRule !== "block" && !sites.some((entry) => entry.rule === "block")) return [];
  const where = (site: string): Condition =>
    /:\d+$/.test(site) ? { urlFilter: `||${site}/` } : { requestDomains: [site] };
  return [
    ...(defaultRule === "block" ? [rule("block", 1, { ...DOCUMENTS, tabIds, urlFilter: "|http" })] : []),
    ...sites.map((entry) =>
      rule(entry.rule === "block" ? "block" : "allow", specificity(entry.site), {
        ...DOCUMENTS,
        tabIds,
        ...where(entry.site),
      }),
    ),
  ];
}

/** What a page itself could send, by a redirect, a frame, a form or a script, that looks as if it changed something. */
function readOnlyRules(where: Condition): Rule[] {
  const block = (condition: Condition): Rule => rule("block", PROFILE_PRIORITY, { ...where, ...condition });
  return [
    block({ ...DOCUMENTS, requestMethods: ["post"] }),
    block({ ...WITH_SCRIPTS, requestMethods: ["put", "patch", "delete"] }),
    ...ACTION_PATTERNS.map((regexFilter) => block({ ...WITH_SCRIPTS, regexFilter })),
    ...DOCUMENT_PATTERNS.map((regexFilter) => block({ ...DOCUMENTS, regexFilter })),
  ];
}

function readSites({ defaultRule, sites }: Settings): Condition | undefined {
  const hosts = (isRead: boolean): string[] =>
    sites.filter((entry) => (entry.rule === "read") === isRead).map(({ site }) => site.replace(/:\d+$/, ""));
  const [read, others] = [hosts(true), hosts(false)];
  if (defaultRule === "read") return others.length > 0 ? { excludedRequestDomains: others } : {};
  const exceptions = others.filter((host) => read.some((outer) => host.endsWith(`.${outer}`)));
  return read.length > 0
    ? { requestDomains: read, excludedRequestDomains: exceptions.length > 0 ? exceptions : undefined }
    : undefined;
}

/** A tab that the rules are to hold for. */
export interface LimitedTab {
  id: number;
  limits: SessionLimits;
}

/** The declarativeNetRequest rules that hold these tabs' redirects, frames and scripts to the limits of their sessions. */
export function networkRules(settings: Settings, tabs: LimitedTab[]): Rule[] {
  if (tabs.length === 0) return [];
  const idsOf = (some: LimitedTab[]): number[] => some.map(({ id }) => id);
  const research = tabs.filter(({ limits }) => limits.profile === "research");
  const publicOnly = idsOf(research.filter(({ limits }) => !limits.allowPrivate));
  const read = readSites(settings);
  return [
    ...blockedSiteRules(settings, idsOf(tabs)),
    ...(read ? readOnlyRules({ ...read, tabIds: idsOf(tabs) }) : []),
    ...(research.length > 0 ? readOnlyRules({ tabIds: idsOf(research) }) : []),
    ...(publicOnly.length > 0
      ? PRIVATE_PATTERNS.map((regexFilter) =>
          rule("block", PROFILE_PRIORITY, { ...DOCUMENTS, tabIds: publicOnly, regexFilter }),
        )
      : []),
  ];
}

/** Whether any of the rules can apply to a session. */
export function hasNetworkRules({ settings, profile }: SessionLimits): boolean {
  return profile === "research" || settings.defaultRule !== "act" || settings.sites.length > 0;
}
