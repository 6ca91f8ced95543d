import type { ElementSummary } from "#protocol/target.ts";
import type { Steps } from "../steps.ts";

/** How many rows are compared to tell titles from commands. */
const [MIN_ROWS, MAX_ROWS] = [3, 12];

/**
 * A row may look clickable all over, while only the link with its first words opens it. That link is its title, and no
 * command, if each row has other words there.
 */
export async function titleLinkOf(row: ElementSummary | null, steps: Steps): Promise<ElementSummary | undefined> {
  if (row?.role !== "row") return undefined;
  const firstLinks = (rows: string): Promise<ElementSummary[]> =>
    steps.get({ what: "element", all: true, target: { xpath: `${rows}/descendant::a[1]`, within: row.ref } });
  const [own] = await firstLinks(".");
  if (!own?.name || !row.name.startsWith(own.name)) return undefined;
  const names = (await firstLinks(`../*[position() <= ${MAX_ROWS}]`)).map(({ name }) => name);
  return names.length >= MIN_ROWS && new Set(names).size === names.length ? own : undefined;
}
