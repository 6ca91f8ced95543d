/** The matches of `all()`. Each is a ref, and can be found again when a new page has made that stale. */
import { hasCode } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import type { Link } from "./guest.ts";
import { type Found, type Match, targetOfChain } from "./locators.ts";
import type { Steps } from "./steps.ts";

const identityOf = ({ text, row }: Found): string => JSON.stringify([text, row]);

async function list(chain: Link[], steps: Steps): Promise<Found[]> {
  const { value } = await onLocator(steps, chain, (target) =>
    steps.send("get", { what: "element", all: true, target }),
  );
  return value as Found[];
}

export async function allMatches(chain: Link[], steps: Steps): Promise<{ $chain: Link[] }[]> {
  const all = await list(chain, steps);
  for (const [found, twin] of Map.groupBy(all, identityOf).values())
    if (found && !twin && (found.text || found.row)) steps.matches.set(found.ref, { found, chain, url: steps.url });
  return all.map(({ ref }) => ({ $chain: [{ name: "ref", args: [ref] }] }));
}

/** A list may come back with more in its address, such as a message. What is in no row needs the very same address. */
function isSamePage({ found, url }: Match, address: string): boolean {
  const [then, now] = [URL.parse(url), URL.parse(address)];
  if (!then || !now || !found.row) return url === address;
  return (
    then.origin + then.pathname === now.origin + now.pathname &&
    [now.hash, ""].includes(then.hash) &&
    [...then.searchParams].every(([name, value]) => now.searchParams.has(name, value))
  );
}

/** Gives the stale ref a new one, if just one element on the same page has its text and all the text of its row. */
async function findAgain(stale: string, steps: Steps): Promise<boolean> {
  const first = [...steps.newRefs].find(([, ref]) => ref === stale)?.[0] ?? stale;
  const match = steps.matches.get(first);
  if (!match || !isSamePage(match, steps.url)) return false;
  const all = await list(match.chain, steps);
  const [found, twin] = all.filter((each) => identityOf(each) === identityOf(match.found));
  if (!found || twin || found.ref === stale) return false;
  steps.newRefs.set(first, found.ref);
  return true;
}

/** Does the work with the chain's target, and again if a stale match in it has been found anew. Nothing was done with that. */
export async function onLocator<T>(steps: Steps, chain: Link[], work: (target: Target) => Promise<T>): Promise<T> {
  try {
    return await work(targetOfChain(chain, steps.newRefs) as Target);
  } catch (error) {
    if (!hasCode(error, "stale_ref") || !(await findAgain(String(error.data.ref), steps))) throw error;
    return onLocator(steps, chain, work);
  }
}
