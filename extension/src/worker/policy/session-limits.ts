import { TabreinError } from "#protocol/errors.ts";
import { type Effect, type Profile, profileAllows } from "#protocol/profiles.ts";
import { coverTest, ruleFor, SITE_RULES, usesRule } from "../../common/site-rules.ts";
import type { Settings } from "../../common/ui-messages.ts";
import { isPrivateUrl } from "./private-hosts.ts";

/** All that decides what a session may do on a site. */
export interface SessionLimits {
  settings: Settings;
  profile: Profile;
  allowPrivate?: boolean;
  /** Public names that turned out to lead to a private address. */
  privateOrigins?: string[];
  /** The origins on which the person has allowed the session to act, though their rule is to ask. */
  allowedOrigins?: string[];
  /** Those on which they have allowed it anything, be it only once. */
  grantedOrigins?: string[];
  /** Addresses that look like actions, and that the person has allowed it to open. */
  allowedAddresses?: readonly string[];
  /** The only sites that it may reach. */
  sites?: string[];
  /** It mocks some requests, and none of those may reach its server. */
  hasRoutes?: boolean;
}

export function originOf(url: string): string {
  return URL.parse(url)?.origin ?? "";
}

export function hostOf(url: string): string {
  return URL.parse(originOf(url))?.host ?? "";
}

/** Why the session may not even see what is at an address. Undefined when it may. */
export function denialReason(limits: SessionLimits, url: string): TabreinError | undefined {
  if (ruleFor(limits.settings, url) === "block")
    return new TabreinError(
      "permission_denied",
      "the person has blocked this site for agents",
      "do without it; only they can change the rule",
      { reason: "site_blocked" },
    );
  const covers = limits.sites && coverTest(url);
  if (covers && !limits.sites?.some(covers))
    return new TabreinError(
      "permission_denied",
      `${hostOf(url)} is not among the sites of this session`,
      `it was started with --sites ${limits.sites?.join(",")}, which it keeps`,
      { reason: "outside_sites" },
    );
  if (limits.profile !== "research" || limits.allowPrivate) return undefined;
  if (!isPrivateUrl(url) && !limits.privateOrigins?.includes(originOf(url))) return undefined;
  return new TabreinError(
    "permission_denied",
    `${hostOf(url)} is a private host, which the profile research keeps out`,
    "whoever starts the session can allow those with --allow-private",
    { reason: "private_host" },
  );
}

export function canSee(limits: SessionLimits, url: string): boolean {
  return denialReason(limits, url) === undefined;
}

/** A fragment is not sent, so it makes no other address. */
export function isAllowedAddress({ allowedAddresses = [] }: SessionLimits, url: string): boolean {
  const withoutFragment = (address: string): string => address.replace(/#.*/s, "");
  return allowedAddresses.some((allowed) => withoutFragment(allowed) === withoutFragment(url));
}

/** Whether a page at an address may not send all that it likes. */
export function limitsWhatIsSent(limits: SessionLimits, url: string): boolean {
  return limits.sites !== undefined || isReadOnly(limits, url) || ruleFor(limits.settings, url) === "confirm";
}

export function mayDownload(limits: SessionLimits, url: string): boolean {
  return profileAllows(limits.profile, "browser") && !isStrictlyReadOnly(limits, url);
}

/** Whether an effect is more than reading, and so is subject to the rules Read only and Ask. */
export function isMoreThanReading(effect: Effect | "none"): boolean {
  return !profileAllows("research", effect);
}

/** What the site's rule says of an effect. */
export function ruling(limits: SessionLimits, effect: Effect | "none", url: string): "allow" | "ask" | "deny" {
  if (!isMoreThanReading(effect)) return "allow";
  const rule = ruleFor(limits.settings, url);
  if (rule === "act") return "allow";
  if (rule === "read" || rule === "block") return "deny";
  const mayAct = rule === "ask-scripts" || rule === "confirm" || limits.allowedOrigins?.includes(originOf(url));
  return mayAct && effect !== "script" ? "allow" : "ask";
}

/** Whether the session may only read and follow links at an address, unless the person allows more. */
export function isReadOnly(limits: SessionLimits, url: string): boolean {
  return limits.profile === "research" || ruling(limits, "interact", url) !== "allow";
}

/** Whether it is read-only there, and the person cannot be asked for more either. */
export function isStrictlyReadOnly(limits: SessionLimits, url: string): boolean {
  return limits.profile === "research" || ruling(limits, "interact", url) === "deny";
}

/** A proxy gets the requests of the whole browser, also those of the person's own tabs on a site that has a rule. */
export function mayUseProxy({ settings, sites }: SessionLimits): boolean {
  return !sites && !usesRule(settings, ...SITE_RULES.filter((rule) => rule !== "act"));
}
