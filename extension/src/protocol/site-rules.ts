/** From the strictest to the most open. `confirm` is Ask before sending. */
export const LEVELS = ["block", "read", "confirm", "act"] as const;
export type Level = (typeof LEVELS)[number];

export interface Permission {
  /** An agent gets a site that is undecided only by asking. */
  level: Level | "undecided";
  /** Scripts, cookies and mocks. It counts only with `act`. */
  scripts?: boolean;
}

export interface SiteRule extends Permission {
  /** A host, with or without `www`, and its port unless that is the usual one. */
  site: string;
  /** It covers the host's subdomains instead, and every port unless it names one. */
  isWide?: boolean;
}

/** Why a text is not taken as a site: it is none, it is only a number, or it is one word, which could mean two things. */
export type SiteProblem = "invalid" | "number" | "word";

const TYPED_SITE =
  /^(?<scheme>https?:\/\/)?(?<wildcard>\*?\.)?(?<host>\[[^\]]+\]|[^\s/?#:@,\\]*)(?::(?<port>\d+))?(?:[/?#]\S*)?$/i;

/** The site in whatever a person types or pastes: `Example.com`, `*.example.com`, `https://example.com/inbox`. */
export function readSite(typed: string): { site: string } | { problem: SiteProblem } {
  const text = typed.normalize("NFKC").trim();
  if (/^:?\d+$/.test(text)) return { problem: "number" };
  const { scheme, wildcard, host: typedHost = "", port } = TYPED_SITE.exec(text)?.groups ?? {};
  const host = URL.parse(`http://${typedHost}:${port ?? ""}`)?.hostname.replace(/\.$/, "") ?? "";
  // A browser reads `10.1` as 10.0.0.1, which is not what whoever typed it meant.
  const isOtherNumber = /^[\d.]+$/.test(host) && host !== typedHost;
  if (!/^(?:[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[\da-f:]+\])$/.test(host) || isOtherNumber || Number(port) === 0)
    return { problem: "invalid" };
  if (!/[.:]|^localhost$/.test(host) && !scheme && !wildcard && !port) return { problem: "word" };
  return { site: port ? `${host}:${Number(port)}` : host };
}

export function splitSite(site: string): { host: string; port?: string } {
  const [, host = site, port] = /^(.*):(\d+)$/.exec(site) ?? [];
  return { host, port };
}

/** Whether a host is a domain or one of its subdomains. */
export function isWithin(host: string, domain: string): boolean {
  return `.${host}`.endsWith(`.${domain}`);
}

function webUrl(address: string): URL | undefined {
  const bare = address.replace(/^blob:/, "");
  // Clients call this too, and Node 20 has no `URL.parse`.
  const url = URL.canParse(bare) ? new URL(bare) : undefined;
  return url && /^(?:http|ws)s?:$/.test(url.protocol) ? url : undefined;
}

export const withoutWww = (site: string): string => site.replace(/^www\.(?=.+\.)/, "");

/** What the person is asked about for an address. Undefined for one that is on no site, such as `about:blank`. */
export function siteOf(address: string): string | undefined {
  const host = webUrl(address)?.host.replace(/\.(?=:|$)/, "");
  return host && withoutWww(host);
}

export function covers({ site, isWide }: Pick<SiteRule, "site" | "isWide">, address: string): boolean {
  const url = webUrl(address);
  if (!url) return false;
  const host = url.hostname.replace(/\.$/, "");
  const withPort = `${host}:${url.port || (url.protocol.endsWith("s:") ? 443 : 80)}`;
  if (isWide) return isWithin(host, site) || isWithin(withPort, site);
  return [siteOf(address), withoutWww(withPort)].includes(withoutWww(site));
}

/** Block wins, and otherwise the rule that covers the least. */
export function ruleFor(rules: readonly SiteRule[], address: string): SiteRule | undefined {
  const rank = ({ site, level, isWide }: SiteRule): number =>
    level === "block" ? 2000 : (isWide ? 0 : 1000) + site.split(".").length * 2 + (splitSite(site).port ? 1 : 0);
  return rules.filter((rule) => covers(rule, address)).sort((a, b) => rank(b) - rank(a))[0];
}

/** Whether an address is on no other site than this one. Without a site, any is. */
export function isOnSite(address: string, site: string | undefined): boolean {
  return site === undefined || (siteOf(address) ?? site) === site;
}
