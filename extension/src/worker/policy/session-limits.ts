import { TabreinError } from "#protocol/errors.ts";
import { type Profile, profileAllows } from "#protocol/profiles.ts";
import { covers, type Permission, ruleFor, type SiteRule, siteOf } from "#protocol/site-rules.ts";
import type { SecretUse, Settings } from "../../common/ui-messages.ts";
import { isPrivateUrl } from "./private-hosts.ts";

/** What the person has decided for one task. It ends with the session. */
export interface TaskGrants {
  /** They count where the person's settings leave a site undecided. */
  sites: SiteRule[];
  /** Any other public site is Read only. */
  readsPublic?: boolean;
  /** They are not asked about these sites again. */
  refused: string[];
  /** The sites where what typing and choosing send needs no question. */
  edits: string[];
  secrets: SecretUse[];
}

export const NO_GRANTS: Readonly<TaskGrants> = { sites: [], refused: [], edits: [], secrets: [] };

/** All that decides what a session may do on a site. */
export interface SessionLimits {
  settings: Settings;
  grants: TaskGrants;
  profile: Profile;
  allowPrivate?: boolean;
  /** Public names that turned out to lead to a private address. */
  privateOrigins?: string[];
  /** Addresses that look like actions, and that the person has allowed it to open. */
  allowedAddresses?: readonly string[];
  /** The only sites that it may reach. */
  sites?: string[];
  /** Where the person has taken over or stopped another session. */
  heldDomains?: string[];
  /** It mocks some requests, and none of those may reach its server. */
  hasRoutes?: boolean;
}

export function originOf(url: string): string {
  return URL.parse(url)?.origin ?? "";
}

export function hostOf(url: string): string {
  return URL.parse(originOf(url))?.host ?? "";
}

const isPrivate = ({ privateOrigins }: SessionLimits, url: string): boolean =>
  isPrivateUrl(url) || privateOrigins?.includes(originOf(url)) === true;

/** The level that the person has given this very site. */
export function ownLevel({ settings, grants }: SessionLimits, url: string): Permission["level"] {
  if (siteOf(url) === undefined) return "act";
  const { level } = ruleFor(settings.sites, url) ?? settings.otherSites;
  return level === "undecided" ? (ruleFor(grants.sites, url)?.level ?? level) : level;
}

/** The same, or Read only for a public site if the task may read any. */
export function levelAt(limits: SessionLimits, url: string): Permission["level"] {
  const level = ownLevel(limits, url);
  const { settings, grants } = limits;
  if (level !== "undecided" || !grants.readsPublic) return level;
  const isKeptOut =
    ruleFor(settings.sites, url) || grants.refused.includes(siteOf(url) ?? "") || isPrivate(limits, url);
  return isKeptOut ? level : "read";
}

/** Whether any site may have one of these levels. */
export function usesLevel({ settings, grants }: SessionLimits, ...levels: Permission["level"][]): boolean {
  const all = [settings.otherSites, ...settings.sites, ...grants.sites];
  return all.some(({ level }) => levels.includes(level)) || (grants.readsPublic === true && levels.includes("read"));
}

export function mayScript(limits: SessionLimits, url: string): boolean {
  const { settings, grants } = limits;
  if (siteOf(url) === undefined) return true;
  const rules = [
    ruleFor(settings.sites, url) ?? settings.otherSites,
    ...grants.sites.filter((each) => covers(each, url)),
  ];
  return levelAt(limits, url) === "act" && rules.some(({ level, scripts }) => level === "act" && scripts);
}

/** Why nothing of the session's may even reach an address. Undefined when it may. */
export function denialReason(limits: SessionLimits, url: string): TabreinError | undefined {
  if (ownLevel(limits, url) === "block")
    return new TabreinError(
      "permission_denied",
      "the person has blocked this site for agents",
      "do without it; only they can change the rule",
      { reason: "site_blocked" },
    );
  if (limits.sites && siteOf(url) && !limits.sites.some((site) => covers({ site, isWide: true }, url)))
    return new TabreinError(
      "permission_denied",
      `${hostOf(url)} is not among the sites of this session`,
      `it was started with --sites ${limits.sites.join(",")}, which it keeps`,
      { reason: "outside_sites" },
    );
  if (limits.profile !== "research" || limits.allowPrivate || !isPrivate(limits, url)) return undefined;
  return new TabreinError(
    "permission_denied",
    `${hostOf(url)} is a private host, which the profile research keeps out`,
    "whoever starts the session can allow those with --allow-private",
    { reason: "private_host" },
  );
}

export function isUndecided(limits: SessionLimits, url: string): boolean {
  return levelAt(limits, url) === "undecided" && !denialReason(limits, url);
}

export function canSee(limits: SessionLimits, url: string): boolean {
  return levelAt(limits, url) !== "undecided" && !denialReason(limits, url);
}

/** A fragment is not sent, so it makes no other address. */
export function isAllowedAddress({ allowedAddresses = [] }: SessionLimits, url: string): boolean {
  const withoutFragment = (address: string): string => address.replace(/#.*/s, "");
  return allowedAddresses.some((allowed) => withoutFragment(allowed) === withoutFragment(url));
}

/** Whether the session may only read and follow links at an address. */
export function isReadOnly(limits: SessionLimits, url: string): boolean {
  return limits.profile === "research" || ["read", "block"].includes(levelAt(limits, url));
}

/** Whether a page at an address may not send all that it likes. */
export function limitsWhatIsSent(limits: SessionLimits, url: string): boolean {
  return limits.sites !== undefined || isReadOnly(limits, url) || levelAt(limits, url) === "confirm";
}

export function mayDownload(limits: SessionLimits, url: string): boolean {
  return profileAllows(limits.profile, "browser") && !isReadOnly(limits, url);
}

/** A proxy gets the requests of the whole browser, also those of the person's own tabs on a site that has a rule. */
export function mayUseProxy(limits: SessionLimits): boolean {
  return limits.settings.allowsProxy && !limits.sites && !usesLevel(limits, "block", "read", "confirm");
}
