import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { type Effect, PROFILE_NAMES, profileAllows } from "#protocol/profiles.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl, isWebUrl } from "#protocol/url.ts";
import { type Verb, verbOf } from "#protocol/verbs.ts";
import { actionUrlReason } from "../../common/action-like.ts";
import type { HoldKind, NewQuestion, StopState } from "../../common/ui-messages.ts";
import {
  denialReason,
  hostOf,
  isAllowedAddress,
  isMoreThanReading,
  isReadOnly,
  isStrictlyReadOnly,
  mayUseProxy,
  originOf,
  ruling,
  type SessionLimits,
} from "./session-limits.ts";
import { isSharedWithStricterSite } from "./shared-cookies.ts";

/** What a request is about to do. */
export interface Intent {
  /** As errors and questions name it. */
  name: string;
  effect: Effect | "none";
  script?: string;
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
  /** The frame that a script is about to run in. */
  | { kind: "script-frame"; url: string }
  /** An address that a tab is to be sent to. */
  | { kind: "destination"; url: string }
  /** The cookies of a domain, as seen from a page. */
  | { kind: "cookies"; pageUrl: string; domain: string }
  /** The proxy of the whole browser. */
  | { kind: "proxy" }
  | { kind: "user-tab"; tab: UserTab };

/** Something that the person has allowed for one request. It is bound to the origin that they were shown. */
export interface Grant {
  origin: string;
  /** For a question about one of their tabs. */
  userTabId?: number;
  /** Where the leased tab was when they were asked. */
  tabOrigin?: string;
}

/** All that the decision depends on. */
export interface Situation {
  limits: SessionLimits;
  /** The name of the client that asks. */
  agent: string;
  /** The name that the session was started under, if there is a session. */
  sessionAgent?: string;
  stop: StopState;
  hold?: HoldKind;
  /** The address of the leased tab that the request works on. */
  tabUrl?: string;
  grants: readonly Grant[];
}

export type Decision =
  | { verdict: "allow" }
  | { verdict: "deny"; error: TabreinError }
  /** Until the person's hold is over. */
  | { verdict: "wait" }
  /** `what` begins the sentence "… needs the person's consent". On Allow, `grant` is added to the situation. */
  | { verdict: "ask"; question: NewQuestion; what: string; grant?: Grant };

const ALLOW: Decision = { verdict: "allow" };

function deny(message: string, hint: string, data?: TabreinError["data"]): Decision {
  return { verdict: "deny", error: new TabreinError("permission_denied", message, hint, data) };
}

/** The one decision on whether a request may go on: from settings, profile, Stop, the hold, site rules and consent. */
export function authorize(intent: Intent, subject: Subject, situation: Situation): Decision {
  const refusal = bySettings(intent, subject, situation.limits);
  if (refusal || subject.kind === "browser") return refusal ?? ALLOW;
  if (subject.kind === "cookies" || subject.kind === "proxy") return forShared(subject, situation.limits);
  const pause = byPerson(subject, situation);
  if (pause) return pause;
  switch (subject.kind) {
    case "tab":
      return intent.effect === "navigate" ? ALLOW : forDocument(intent, subject.url, situation);
    case "document":
      return forDocument(intent, subject.url, situation);
    case "script-frame":
      return forScriptFrame(intent, subject.url, situation);
    case "destination":
      return forDestination(subject.url, situation);
    case "user-tab":
      return forUserTab(subject.tab, situation);
    default:
      return ALLOW;
  }
}

/** For what one site has in common with others, whose rules therefore count too. */
function forShared(subject: Extract<Subject, { kind: "cookies" | "proxy" }>, limits: SessionLimits): Decision {
  const data = { reason: "site_rules" };
  if (subject.kind === "cookies")
    return isSharedWithStricterSite(limits, subject.pageUrl, subject.domain)
      ? deny(
          "a cookie goes to every port of its host, and one of those has a stricter rule",
          "only the person can change the rule",
          data,
        )
      : ALLOW;
  return mayUseProxy(limits)
    ? ALLOW
    : deny(
        "a proxy would get the requests of every tab, and this session may not see every site",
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

function byPerson(subject: Subject, { agent, sessionAgent, stop, hold }: Situation): Decision | undefined {
  const isNewSession = subject.kind === "new-session";
  const stopped = stop.agents.find((name) => name === agent || name === sessionAgent);
  if (stopped !== undefined || (isNewSession && stop.newSessions))
    return {
      verdict: "ask",
      question: { kind: "resume", agent: stopped ?? agent, isNewSession },
      what: isNewSession ? "a new session after Stop" : "going on after Stop",
    };
  return hold && { verdict: "wait" };
}

function forDocument({ name, effect, script, verb }: Intent, url: string, situation: Situation): Decision {
  const { limits, grants, tabUrl, agent, sessionAgent = agent } = situation;
  const error = denialReason(limits, url);
  if (error) return { verdict: "deny", error };
  if (!isMoreThanReading(effect)) return ALLOW;
  // What the person allowed for one site is not done on another, even where it would need no Allow.
  if (grants.some(({ tabOrigin }) => tabOrigin !== undefined && tabOrigin !== originOf(tabUrl ?? "")))
    return { verdict: "deny", error: originChanged() };
  const rule = ruling(limits, effect, url);
  if (rule === "allow") return ALLOW;
  const [origin, site] = [originOf(url), hostOf(url)];
  if (rule === "deny")
    return deny(
      `the person lets agents only read ${site}, so ${name} is not allowed there`,
      "ask them with `request-help` to do it, or to change the rule",
      { reason: "site_read_only" },
    );
  if (grants.some((grant) => grant.origin === origin && grant.userTabId === undefined)) return ALLOW;
  if (script !== undefined && script.length > LIMITS.askedScriptCharacters) {
    const message = `the person has to read each script for ${site}, and this one has more than ${LIMITS.askedScriptCharacters} characters`;
    return { verdict: "deny", error: new TabreinError("limit_exceeded", message, "send a shorter one") };
  }
  return {
    verdict: "ask",
    question: {
      kind: "site",
      agent: sessionAgent,
      site,
      command: name,
      effect,
      script,
      deed: { verb: verbOf({ verb, effect }) },
    },
    what: `${name} on ${site}`,
    grant: { origin, tabOrigin: tabUrl === undefined ? undefined : originOf(tabUrl) },
  };
}

/** If the person was asked about a frame, the script runs there or nowhere, even where it would need no Allow. */
function forScriptFrame(intent: Intent, url: string, situation: Situation): Decision {
  const asked = situation.grants.filter(({ origin, tabOrigin }) => tabOrigin !== undefined && origin !== tabOrigin);
  return asked.length > 0 && !asked.some(({ origin }) => origin === originOf(url))
    ? { verdict: "deny", error: originChanged() }
    : forDocument(intent, url, situation);
}

export function originChanged(): TabreinError {
  return new TabreinError(
    "permission_denied",
    "the page went to another site after the person was asked, so their answer does not apply",
    "take a snapshot, and ask again if you still need it",
    { reason: "origin_changed" },
  );
}

function forDestination(url: string, situation: Situation): Decision {
  const { limits } = situation;
  const error = denialReason(limits, url);
  if (error) return { verdict: "deny", error };
  const why = isReadOnly(limits, url) && !isAllowedAddress(limits, url) ? actionUrlReason(url) : undefined;
  if (!why) return ALLOW;
  // Where the tab is now does not matter to where it is sent.
  if (!isStrictlyReadOnly(limits, url))
    return forDocument({ name: "navigate", effect: "interact", verb: "open" }, url, {
      ...situation,
      tabUrl: undefined,
    });
  return deny(
    `${bareUrl(url)} may change something, since ${why}`,
    "this session may only read here; leave it to the person, who can also allow this address in Tabrein's popup",
    { reason: "action_url" },
  );
}

function forUserTab({ id, url, title, isActive, isShared, wasHeld }: UserTab, situation: Situation): Decision {
  const { limits, grants, agent, sessionAgent = agent } = situation;
  if (!isWebUrl(url))
    return deny(
      `tab ${id} shows a ${bareUrl(url)} page, which is off limits to agents`,
      "use an http or https page, or a tab of the session's own",
    );
  const error = denialReason(limits, url);
  if (error) return { verdict: "deny", error };
  const origin = originOf(url);
  const grant = grants.find(({ userTabId }) => userTabId === id);
  if (grant) return grant.origin === origin ? ALLOW : { verdict: "deny", error: originChanged() };
  if (!wasHeld && (isActive || isShared)) return ALLOW;
  if (limits.profile === "research" && !isActive)
    return deny(
      "the profile research takes only a tab that is active or shared",
      "ask the person to choose Share this tab in Tabrein's popup",
    );
  return {
    verdict: "ask",
    question: { kind: "tab", agent: sessionAgent, title: clip(title, 200), site: hostOf(url) },
    what: `using tab ${id}`,
    grant: { origin, userTabId: id },
  };
}
