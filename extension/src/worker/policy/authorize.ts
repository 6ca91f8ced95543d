import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { type Effect, PROFILE_NAMES, profileAllows } from "#protocol/profiles.ts";
import { isOnSite, siteOf } from "#protocol/site-rules.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl, isWebUrl } from "#protocol/url.ts";
import { type Verb, verbOf } from "#protocol/verbs.ts";
import { actionUrlReason } from "../../common/action-like.ts";
import type { NewQuestion, StopState } from "../../common/ui-messages.ts";
import { domainOf } from "./domains.ts";
import {
  denialReason,
  hostOf,
  isAllowedAddress,
  isReadOnly,
  levelAt,
  mayScript,
  mayUseProxy,
  originOf,
  ownLevel,
  type SessionLimits,
} from "./session-limits.ts";
import { isSharedWithStricterSite } from "./shared-cookies.ts";

/** What a request is about to do. */
export interface Intent {
  /** As errors and questions name it. */
  name: string;
  effect: Effect | "none";
  script?: string;
  /** Of the secret that it brings. */
  secretId?: string;
  /** What the person is told that it does. */
  verb?: Verb;
  worksWhenOff?: boolean;
}

/** One of the person's own tabs. */
export interface UserTab {
  id: number;
  url: string;
  title: string;
  isActive: boolean;
  isShared: boolean;
  /** The person held it when its last session ended. */
  wasHeld: boolean;
}

/** What it is about to touch. */
export type Subject =
  /** Tabrein's own state, and no page. */
  | { kind: "browser" }
  | { kind: "new-session" }
  | { kind: "session" }
  /** A leased tab as a whole. Unlike a document, it can be left whatever its site's rule is. */
  | { kind: "tab"; url: string }
  | { kind: "document"; url: string }
  /** An address that a tab is to be sent to. */
  | { kind: "destination"; url: string }
  | { kind: "cookies"; domain: string }
  /** The proxy of the whole browser. */
  | { kind: "proxy" }
  | { kind: "user-tab"; tab: UserTab };

/** One of their tabs that the person has let a request take, on the origin that they were shown. */
export interface TabGrant {
  tabId: number;
  origin: string;
}

/** All that the decision depends on. */
export interface Situation {
  limits: SessionLimits;
  /** The name of the client that asks. */
  agent: string;
  /** The name that the session was started under, if there is a session. */
  sessionAgent?: string;
  stop: StopState;
  /** Whether the person holds the session, or else holds this domain against every agent. */
  isHeld(domain: string | undefined): boolean;
  tabGrants: readonly TabGrant[];
  /** For a step of a recipe. */
  onlySite?: string;
}

export type Decision =
  | { verdict: "allow" }
  | { verdict: "deny"; error: TabreinError }
  /** Until the person's hold is over. */
  | { verdict: "wait" }
  /** `what` begins the sentence "… needs the person's consent". On Allow, `grant` is added to the situation. */
  | { verdict: "ask"; question: NewQuestion; what: string; grant?: TabGrant };

const ALLOW: Decision = { verdict: "allow" };

function deny(message: string, hint: string, data?: TabreinError["data"]): Decision {
  return { verdict: "deny", error: new TabreinError("permission_denied", message, hint, data) };
}

/** The one decision on whether a request may go on: from settings, profile, Stop, the hold, site rules and consent. */
export function authorize(intent: Intent, subject: Subject, situation: Situation): Decision {
  const refusal = bySettings(intent, subject, situation.limits) ?? byRecipe(intent, subject, situation.onlySite);
  if (refusal || subject.kind === "browser") return refusal ?? ALLOW;
  if (subject.kind === "cookies" || subject.kind === "proxy") return forShared(subject, situation.limits);
  const url = "url" in subject ? subject.url : subject.kind === "user-tab" ? subject.tab.url : "";
  // A tab can be left wherever it is. Where it is undecided, the person can still be asked to sign in.
  const ignoresSite =
    subject.kind === "tab" &&
    (intent.effect === "navigate" || (intent.verb === "help" && levelAt(situation.limits, url) === "undecided"));
  const pause = byPerson(subject, ignoresSite ? undefined : siteOf(url), situation);
  if (pause || ignoresSite || subject.kind === "session" || subject.kind === "new-session") return pause ?? ALLOW;
  if (subject.kind === "user-tab") return forUserTab(subject.tab, situation);
  // The agent may not know where a tab is, so only an address of its own is named to it.
  const unseen = bySite(url, subject.kind === "destination" ? hostOf(url) : "the site that this page is on", situation);
  return unseen ?? (subject.kind === "destination" ? forDestination : forDocument)(intent, url, situation);
}

/** For what one site has in common with others, whose rules therefore count too. */
function forShared(subject: Extract<Subject, { kind: "cookies" | "proxy" }>, limits: SessionLimits): Decision {
  const data = { reason: "site_rules" };
  if (subject.kind === "cookies")
    return isSharedWithStricterSite(limits, subject.domain)
      ? deny(
          "a cookie goes to every port of its host, and one of those has a stricter rule",
          "only the person can change the rule",
          data,
        )
      : ALLOW;
  return mayUseProxy(limits)
    ? ALLOW
    : deny(
        "a proxy would get the requests of every tab, which the person's settings or --sites do not allow",
        "use a browser from `tabrein launch`, without site rules and --sites",
        data,
      );
}

function bySettings(
  { name, effect, worksWhenOff }: Intent,
  subject: Subject,
  { settings, profile }: SessionLimits,
): Decision | undefined {
  if (!settings.enabled && !worksWhenOff)
    return deny("the person has switched Tabrein off in this browser", "only they can switch it on, in its popup", {
      reason: "switched_off",
    });
  if (subject.kind !== "browser" && settings.disabledProfiles.includes(profile))
    return deny(
      `the person does not allow the profile ${profile}`,
      "start the session with another --profile, or ask them",
      { reason: "profile_disabled" },
    );
  if (profileAllows(profile, effect)) return undefined;
  const others = PROFILE_NAMES.filter((other) => profileAllows(other, effect));
  return deny(
    `the profile ${profile} does not allow ${name}`,
    `a session keeps its profile; ${name} needs one started with ${others.join(" or ")}`,
    { profile, effect },
  );
}

/** Code in a page could send to any site. */
function byRecipe({ name, effect }: Intent, subject: Subject, site: string | undefined): Decision | undefined {
  const isElsewhere = (subject.kind === "document" || subject.kind === "destination") && !isOnSite(subject.url, site);
  if (site === undefined || (effect !== "script" && !isElsewhere)) return undefined;
  const message = `a recipe of ${site} cannot use ${isElsewhere ? "another site" : name}`;
  return deny(message, "do that with a command of your own", { reason: "outside_recipe" });
}

function byPerson(subject: Subject, site: string | undefined, situation: Situation): Decision | undefined {
  const { agent, sessionAgent, stop } = situation;
  const isNewSession = subject.kind === "new-session";
  const domain = site && domainOf(site);
  const stopped = stop.agents.find((name) => name === agent || name === sessionAgent);
  if (stopped !== undefined || (isNewSession && stop.newSessions))
    return {
      verdict: "ask",
      question: { kind: "resume", agent: stopped ?? agent, isNewSession },
      what: isNewSession ? "a new session after Stop" : "going on after Stop",
    };
  if (situation.isHeld(domain)) return { verdict: "wait" };
  if (!domain || !stop.sites?.some((each) => each.domain === domain)) return undefined;
  const question = { kind: "resume", agent: sessionAgent ?? agent, isNewSession, site: domain } as const;
  return { verdict: "ask", question, what: "a site where the person has stepped in" };
}

/** Undefined when the session may see the site. */
function bySite(url: string, named: string, situation: Situation, title?: string): Decision | undefined {
  const { limits, agent, sessionAgent = agent } = situation;
  const error = denialReason(limits, url);
  if (error) return { verdict: "deny", error };
  if (levelAt(limits, url) !== "undecided") return undefined;
  const site = siteOf(url) ?? "";
  if (limits.grants.refused.includes(site)) return { verdict: "deny", error: siteRefused(named) };
  const question: NewQuestion = { kind: "site", agent: sessionAgent, cause: "agent", sites: [site], title };
  return { verdict: "ask", question, what: `using ${named}` };
}

export function siteRefused(named: string): TabreinError {
  return new TabreinError(
    "permission_denied",
    `the person has not given this task ${named}`,
    "do without it, and tell them; they can give it a level in Tabrein's popup",
    { reason: "site_refused" },
  );
}

function forDocument(intent: Intent, url: string, situation: Situation): Decision {
  const { name, effect, script } = intent;
  const { limits, agent, sessionAgent = agent } = situation;
  const [site = "", level] = [siteOf(url), levelAt(limits, url)];
  if (profileAllows("research", effect)) return ALLOW;
  if (level === "read")
    return deny(
      `the person lets agents only read ${site}, so ${name} is not allowed there`,
      ownLevel(limits, url) === "undecided"
        ? `\`ask-sites ${site}\` asks them for more`
        : "ask them with `request-help` to do it, or to change the rule",
      { reason: "site_read_only" },
    );
  if (effect !== "script") return (effect === "interact" && bySecret(intent, url, situation)) || ALLOW;
  if (mayScript(limits, url)) return ALLOW;
  if (level === "confirm")
    return deny(
      `${name} needs the level Act, and ${site} has Ask before sending`,
      "use the page as a person would; only they can change the level",
      { reason: "scripts_need_act" },
    );
  if (script !== undefined && script.length > LIMITS.askedScriptCharacters) {
    const message = `the person has to read the first script for ${site}, and this one has more than ${LIMITS.askedScriptCharacters} characters`;
    return { verdict: "deny", error: new TabreinError("limit_exceeded", message, "send a shorter one") };
  }
  const question = { kind: "script", agent: sessionAgent, site, script, deed: { verb: verbOf(intent) } } as const;
  return { verdict: "ask", question, what: `${name} on ${site}` };
}

function bySecret(
  intent: Intent,
  url: string,
  { limits, agent, sessionAgent = agent }: Situation,
): Decision | undefined {
  const [{ secretId }, site, { secrets }] = [intent, siteOf(url), limits.settings];
  if (!secretId || !site || secrets === "any") return undefined;
  if ([...secrets, ...limits.grants.secrets].some((use) => use.id === secretId && use.site === site)) return undefined;
  const question = { kind: "secret", agent: sessionAgent, site, secretId, deed: { verb: verbOf(intent) } } as const;
  return { verdict: "ask", question, what: `giving a secret to ${site}` };
}

function forDestination(intent: Intent, url: string, situation: Situation): Decision {
  const { limits } = situation;
  const why = isReadOnly(limits, url) && !isAllowedAddress(limits, url) ? actionUrlReason(url) : undefined;
  if (!why) return bySecret(intent, url, situation) ?? ALLOW;
  return deny(
    `${bareUrl(url)} may change something, since ${why}`,
    "this session may only read here; leave it to the person, who can also allow this address in Tabrein's popup",
    { reason: "action_url" },
  );
}

function forUserTab({ id, url, title, isActive, isShared, wasHeld }: UserTab, situation: Situation): Decision {
  const { limits, tabGrants, agent, sessionAgent = agent } = situation;
  if (!isWebUrl(url))
    return deny(
      `tab ${id} shows a ${bareUrl(url)} page, which is off limits to agents`,
      "use an http or https page, or a tab of the session's own",
    );
  const grant = { tabId: id, origin: originOf(url) };
  const given = tabGrants.find(({ tabId }) => tabId === id);
  if (given && given.origin !== grant.origin)
    return deny(
      "the page went to another site after the person was asked, so their answer does not apply",
      "ask again if you still need it",
      { reason: "origin_changed" },
    );
  const isOffered = given !== undefined || (!wasHeld && (isActive || isShared));
  const unseen = bySite(url, `the site of tab ${id}`, situation, clip(title, 200));
  if (unseen?.verdict !== "deny" && !isOffered && !isActive && limits.profile === "research")
    return deny(
      "the profile research takes only a tab that is active or shared",
      "ask the person to choose Share this tab in Tabrein's popup",
    );
  if (unseen) return unseen.verdict === "ask" ? { ...unseen, grant } : unseen;
  if (isOffered) return ALLOW;
  const question = { kind: "tab", agent: sessionAgent, title: clip(title, 200), site: hostOf(url) } as const;
  return { verdict: "ask", question, what: `using tab ${id}`, grant };
}
