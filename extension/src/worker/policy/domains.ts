import { getDomain } from "tldts";
import { siteOf, splitSite } from "#protocol/site-rules.ts";

/** All that has the same owner as a site: its registrable domain. A machine, such as `localhost:3000`, stands for itself. */
export function domainOf(site: string): string {
  return getDomain(splitSite(site).host, { allowPrivateDomains: true }) ?? site;
}

/** The same for an address. Empty for one that is on no site. */
export function domainAt(url: string): string {
  return domainOf(siteOf(url) ?? "");
}
