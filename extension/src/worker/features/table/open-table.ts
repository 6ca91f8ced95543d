/** Finds the table that a request means, in whichever frame it is. */

import { TabreinError } from "#protocol/errors.ts";
import { describeElement, describeTarget, MAX_LISTED_MATCHES, type Target } from "#protocol/target.ts";
import { plural, quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { PageValue } from "../../../common/page-api.ts";
import type { ListedTable, TableView, TableViewOptions } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { allFrames, walkFrames } from "../../actions/frame-walk.ts";
import { takeStep, tryStep, untilChange } from "../../actions/locate.ts";
import { inBackground } from "../../base/progress.ts";
import type { Frame } from "../../cdp/frame.ts";

export interface OpenTable extends ListedTable {
  frame: Frame;
}

export function viewOf(
  { frame, key }: OpenTable,
  options: Omit<TableViewOptions, "key">,
  { tab, progress }: TabContext,
): Promise<TableView> {
  tab.painter.wake();
  return frame.read("viewTable", { key, ...options }, progress);
}

/** Scrolls everything back to where it was before `viewOf` moved it. */
export async function scrollBack({ frame, key }: OpenTable, { lease }: TabContext): Promise<void> {
  // While the person has the tab, it scrolls only as they like.
  if (!lease.isHeld)
    await inBackground(TIMES.brief, (limited) => frame.callUnchecked("scrollTableBack", { key }, limited));
}

async function withFrames(root: Frame, listed: PageValue<"listTables">, context: TabContext): Promise<OpenTable[]> {
  const tree = await walkFrames(
    root,
    listed,
    {
      framesIn: ({ frames }) => frames,
      visit: (frame, progress) => frame.read("listTables", null, progress),
      inParallel: true,
    },
    context,
  );
  const all = allFrames(tree).flatMap(({ frame, answer }) => answer.tables.map((table) => ({ ...table, frame })));
  // A list counts only where no frame has a table.
  return all.some(({ list }) => !list) ? all.filter(({ list }) => !list) : all;
}

export async function tablesOf(target: Target | undefined, context: TabContext): Promise<OpenTable[]> {
  const { tab, progress } = context;
  if (!target)
    return tab.frames.withMain(progress, async (main) =>
      withFrames(main, await main.read("listTables", null, progress), context),
    );
  const { frame, value } = await takeStep(context, target, "listTables", null);
  return withFrames(frame, value, context);
}

/** Of several, it is the one that has the control for the `next` page in it. */
export async function openTable(
  target: Target | undefined,
  next: Target | undefined,
  context: TabContext,
): Promise<OpenTable> {
  const giveUpAt = Date.now() + Math.min(TIMES.patience, context.progress.remainingMs / 2);
  for (let attempts = 1; ; attempts++) {
    const tables = await tablesOf(target, context);
    if (tables.length > 1) {
      const isThere = next && !target && (await tryStep(context, next, "find", null));
      const [paged, another] = isThere ? await tablesOf(next, context) : [];
      if (paged && !another) return paged;
      throw await severalTables(tables, target, context);
    }
    if (tables[0]) return tables[0];
    if (Date.now() > giveUpAt)
      throw new TabreinError(
        "not_found",
        target
          ? `no table, grid or list is shown in or around ${describeTarget(target)}`
          : "the page shows no table or grid",
        "name a row of a list, or `read` its text; `wait-for` waits for one that is still loading",
      );
    await untilChange(context, attempts);
  }
}

async function severalTables(
  tables: OpenTable[],
  target: Target | undefined,
  { progress }: TabContext,
): Promise<TabreinError> {
  const summaries = [];
  // One after the other, since each hands out a ref.
  for (const { frame, key, headings } of tables.slice(0, MAX_LISTED_MATCHES))
    summaries.push({ ...(await frame.read("summarizeTable", { key }, progress)), headings });
  const listed = summaries.map(({ element, rows, headings }) => {
    const columns = headings.some(Boolean) ? `, columns ${quote(headings.filter(Boolean).join(", "), 80)}` : "";
    return `${describeElement(element)} (${plural(rows, "row")}${columns})`;
  });
  if (tables.length > listed.length) listed.push(`and ${tables.length - listed.length} more`);
  return new TabreinError(
    "ambiguous_target",
    `${target ? describeTarget(target) : "the page"} has ${tables.length} tables`,
    `name one by its ref, or by anything in it: ${listed.join("; ")}`,
    { match_count: tables.length, matches: summaries.map(({ element }) => element) },
  );
}
