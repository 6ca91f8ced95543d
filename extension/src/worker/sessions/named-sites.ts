/** The sites that an agent names for its task. */
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { readSite, type SiteProblem, withoutWww } from "#protocol/site-rules.ts";
import { quote } from "#protocol/text.ts";
import { stillOpen } from "./grants.ts";
import type { Session } from "./session.ts";

const SITE_PROBLEMS: Record<SiteProblem, (typed: string) => string> = {
  invalid: () => "write it like example.com or localhost:3000",
  number: (typed) => `a port needs its host, as in localhost:${typed.replace(":", "")}`,
  word: (typed) => `write the whole name, such as ${typed}.com, or http://${typed} for a machine of that name`,
};

/** `flag` is where they were given. */
export function sitesOf(given: string | string[], flag: string): string[] {
  const all = [given]
    .flat()
    .flatMap((each) => each.split(/[,\s]+/))
    .filter(Boolean);
  if (all.length === 0) throw new TabreinError("invalid_params", `${flag} names no site`, SITE_PROBLEMS.invalid(""));
  const sites = all.map((typed) => {
    const read = readSite(typed);
    if ("site" in read) return read.site;
    throw new TabreinError(
      "invalid_params",
      `${quote(typed, 80)} in ${flag} is not a site`,
      SITE_PROBLEMS[read.problem](typed),
    );
  });
  return [...new Set(sites)].sort();
}

/** They join the next question about a site. */
export function nameSites(session: Session, sites: string[], task?: string): void {
  const { record } = session;
  record.task = task ?? record.task;
  const all = [...sites.map(withoutWww), ...(record.namedSites ?? [])];
  record.namedSites = stillOpen(session, all).slice(0, LIMITS.askedSites);
  session.save();
}
