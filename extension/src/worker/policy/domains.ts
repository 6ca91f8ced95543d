import { getDomain } from "tldts";
import { splitSite } from "../../common/site-rules.ts";

/** All that has the same owner as a site: its registrable domain. A machine, such as `localhost:3000`, stands for itself. */
export function domainOf(site: string): string {
  return getDomain(splitSite(site).host, { allowPrivateDomains: true }) ?? site;
}
