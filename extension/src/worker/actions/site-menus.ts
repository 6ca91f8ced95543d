/** Carries what the agent has been shown of a site's menus from one document of a tab to the next. */
import type { Frame } from "../cdp/frame.ts";
import type { Tab } from "../cdp/tab.ts";

/** About five pages' worth. The oldest go first. */
const MAX_PAIRS = 500;

const known = new WeakMap<Tab, { site: string; documentId: string; pairs: string[] }>();

/** Only a document's first outline needs it: later ones start from that. */
export function earlierMenus(tab: Tab, { site, documentId }: Frame): string[] {
  const last = known.get(tab);
  return last?.site === site && last.documentId !== documentId ? last.pairs : [];
}

export function noteMenus(tab: Tab, { site, documentId }: Frame, shown: string[]): void {
  const last = known.get(tab);
  if (last?.documentId === documentId && shown.length === 0) return;
  const pairs = [...new Set([...shown, ...(last?.site === site ? last.pairs : [])])].slice(0, MAX_PAIRS);
  known.set(tab, { site, documentId, pairs });
}
