import { ACTION_PARAMS, FORUM_ACTIONS, TOKEN_PARAMS, URL_VERBS } from "../../common/action-like.ts";
import { specificity } from "../../common/site-rules.ts";
import type { Settings } from "../../common/ui-messages.ts";
import type { Core } from "../core.ts";
import { PRIVATE_PATTERNS } from "./private-hosts.ts";

type Condition = chrome.declarativeNetRequest.RuleCondition;
type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;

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

function siteRules({ defaultRule, sites }: Settings, tabIds: number[]): Rule[] {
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

function rulesFor({ sessions, settings }: Core): Rule[] {
  const unlimited = settings.now.defaultRule === "act" && settings.now.sites.length === 0;
  // While the person holds a tab, it goes wherever they like.
  const tabs = sessions.all.flatMap((session) =>
    unlimited && session.profile !== "research" ? [] : [...session.tabs.values()].filter(({ lease }) => !lease.hold),
  );
  const ids = (test: (tab: (typeof tabs)[number]) => boolean): number[] => tabs.filter(test).map(({ id }) => id);
  const research = ids(({ session }) => session.profile === "research");
  const guarded = ids(({ session }) => session.profile === "research" && !session.record.allowPrivate);
  const read = readSites(settings.now);
  if (tabs.length === 0) return [];
  return [
    ...siteRules(
      settings.now,
      ids(() => true),
    ),
    ...(read ? readOnlyRules({ ...read, tabIds: ids(() => true) }) : []),
    ...(research.length > 0 ? readOnlyRules({ tabIds: research }) : []),
    ...(guarded.length > 0
      ? PRIVATE_PATTERNS.map((regexFilter) =>
          rule("block", PROFILE_PRIORITY, { ...DOCUMENTS, tabIds: guarded, regexFilter }),
        )
      : []),
  ];
}

/** Has the browser hold the redirects and frames of leased tabs to the limits that requests are held to. */
export class NetRules {
  #wanted: string | undefined;
  #inForce: Promise<void> = Promise.resolve();

  /** Resolves when the rules for the present state are in force. If they cannot be, it rejects, and the request with it. */
  sync(core: Core): Promise<void> {
    const rules = rulesFor(core);
    const wanted = JSON.stringify(rules);
    if (wanted === this.#wanted) return this.#inForce;
    this.#wanted = wanted;
    this.#inForce = this.#inForce
      .catch(() => {})
      .then(async () => {
        const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
        await chrome.declarativeNetRequest.updateSessionRules({
          removeRuleIds,
          addRules: rules.map((each, index) => ({ ...each, id: index + 1 })),
        });
      });
    return this.#inForce;
  }
}
