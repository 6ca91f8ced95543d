/** From the strictest to the most open. `ask-scripts` is what `ask` becomes when the person answers "always". */
export const SITE_RULES = ["block", "read", "ask", "ask-scripts", "act"] as const;
export type SiteRule = (typeof SITE_RULES)[number];

export interface SiteRules {
  defaultRule: SiteRule;
  /** A host matches itself and its subdomains, on every port. With a port, it matches that port alone. */
  sites: { site: string; rule: SiteRule }[];
}

/** The site in whatever a person types or pastes: `Example.com`, `*.example.com`, `https://example.com/inbox`. */
export function parseSite(typed: string): string | undefined {
  const text = typed.trim().replace(/^(\w+:\/\/)?\*?\./, "$1");
  const url = URL.parse(/^https?:\/\//i.test(text) ? text : `http://${text}`);
  if (
    !url ||
    /\s/.test(text) ||
    !/^(?:[a-z\d_-]+(?:\.[a-z\d_-]+)*\.?|\[[\da-f:]+\])$/.test(url.hostname) ||
    /^(?!https?:)\w+:\/\//i.test(text)
  )
    return undefined;
  // Browsers hide "www.", so people mean the whole site with it and without it.
  return url.hostname.replace(/^www\.(?=.+\.)|\.$/g, "") + (url.port && `:${url.port}`);
}

/** When two sites both match, the rule of the one with the higher number applies. */
export function specificity(site: string): number {
  return site.split(".").length * 2 + (/:\d+$/.test(site) ? 1 : 0);
}

export function ruleFor({ defaultRule, sites }: SiteRules, address: string): SiteRule {
  if (defaultRule === "act" && sites.length === 0) return "act";
  const url = URL.parse(address.replace(/^blob:/, ""));
  if (!url?.protocol.startsWith("http")) return "act";
  const host = `.${url.hostname.replace(/\.$/, "")}`;
  const withPort = `${host}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
  const matching = sites.filter(({ site }) => host.endsWith(`.${site}`) || withPort.endsWith(`.${site}`));
  return matching.sort((a, b) => specificity(b.site) - specificity(a.site))[0]?.rule ?? defaultRule;
}
