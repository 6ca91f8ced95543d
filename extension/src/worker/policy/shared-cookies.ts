import { isWithin, splitSite } from "#protocol/site-rules.ts";
import { mayScript, type SessionLimits } from "./session-limits.ts";

/**
 * Whether a cookie of a page is also one of a site where the session may not have cookies. A cookie goes to every port of
 * its host, and with a leading dot in its domain, to every subdomain.
 */
export function isSharedWithStricterSite(limits: SessionLimits, cookieDomain: string): boolean {
  const domain = cookieDomain.replace(/^\./, "");
  const hasSubdomains = domain !== cookieDomain;
  const reached = limits.settings.sites.flatMap(({ site }) => {
    const { host, port } = splitSite(site);
    if (hasSubdomains) return isWithin(host, domain) ? site : [];
    return port && isWithin(domain, host) ? `${domain}:${port}` : [];
  });
  const sites = hasSubdomains ? [...reached, domain, `any-other.${domain}`] : reached;
  return sites.some((site) => !mayScript(limits, `http://${site}`));
}
