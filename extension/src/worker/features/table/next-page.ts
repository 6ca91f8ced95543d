import { isNotYet } from "../../../common/page-api.ts";
/** Waits for a table's next page after the click that asked for it. */

import { DEFAULT_TIMEOUT_MS } from "#protocol/command.ts";
import { hasCode } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import type { TableView } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { tryStep, untilChange } from "../../actions/locate.ts";
import { type TabCounts, workOf } from "../../actions/work.ts";
import { FrameGone } from "../../cdp/frame.ts";
import { isLoading, textOfRow } from "./drawn-rows.ts";
import { type OpenTable, tablesOf, viewOf } from "./open-table.ts";

export interface TablePage {
  table: OpenTable;
  view: TableView;
}

const hasSameHeadings = (a: OpenTable, b: OpenTable): boolean => a.headings.join("\n") === b.headings.join("\n");
const isSameElement = (a: OpenTable, b: OpenTable): boolean => a.frame === b.frame && a.key === b.key;
const textOfView = ({ body }: TableView): string => body.map(textOfRow).join();

/** Gives the function that finds a table again: as the same element, or by its place among those with its headings. */
export async function rememberTable(
  table: OpenTable,
  context: TabContext,
): Promise<(context: TabContext) => Promise<OpenTable | undefined>> {
  const { list } = table;
  if (list)
    return async (now) => {
      const found = await tryStep(now, { css: list.css }, "listTables", { rows: list.rows });
      const [again] = found && !isNotYet(found.value) ? found.value.tables : [];
      return found && again && { ...again, frame: found.frame };
    };
  const twins = (await tablesOf(undefined, context)).filter((other) => hasSameHeadings(other, table));
  const place = twins.findIndex((other) => isSameElement(other, table));
  return async (now) => {
    const tables = await tablesOf(undefined, now);
    const alike = tables.filter((other) => hasSameHeadings(other, table));
    return (
      tables.find((other) => isSameElement(other, table)) ?? (alike.length === twins.length ? alike[place] : undefined)
    );
  };
}

export interface Turn {
  before: TableView;
  /** From before the click. */
  counts: TabCounts;
  /** The longest that an earlier page took. */
  slowestMs: number;
  maxRows: number;
  findTable(context: TabContext): Promise<OpenTable | undefined>;
}

/** The table once it shows other rows, or as it is when they have had their time. Undefined when it is gone. */
export async function nextPageOf(turn: Turn, context: TabContext): Promise<TablePage | undefined> {
  const { tab, progress } = context;
  const { navigation, requests } = tab;
  const known = new Set(turn.before.body.map(textOfRow));
  const isNew = (view: TableView): boolean => {
    const added = view.body.filter((row) => !known.has(textOfRow(row))).length;
    // A clock in one of the rows does not make a new page.
    return !isLoading(view) && (added * 2 > view.body.length || view.body.length > turn.before.body.length);
  };
  const look = async (): Promise<TablePage | undefined> => {
    await tab.until(() => navigation.pendingUrl === undefined && navigation.reached !== "commit", progress);
    const table = await turn.findTable(context);
    return table && { table, view: await viewOf(table, { maxRows: turn.maxRows }, context) };
  };
  const startedAt = Date.now();
  for (let busyAt = startedAt, attempts = 0; ; ) {
    try {
      const page = await look();
      if (navigation.documents > turn.counts.documents && (navigation.status ?? 0) >= 400) return page;
      if (page && isNew(page.view)) {
        // Rows that have changed may change again.
        const deadline = Date.now() + TIMES.brief;
        workOf(tab).ask(page.table.frame);
        await workOf(tab).wait(context, { deadline: () => deadline });
        const settled = await look();
        const isStill = settled && textOfView(settled.view) === textOfView(page.view);
        if (isStill || (settled && isNew(settled.view) && Date.now() - startedAt > TIMES.brief)) return settled;
      }
      const isBusy = requests.isWaitingSince(turn.counts.requests) || page?.view.isBusy;
      if (isBusy && Date.now() - startedAt < DEFAULT_TIMEOUT_MS) busyAt = Date.now();
      if (Date.now() - busyAt > Math.max(TIMES.patience, 2 * turn.slowestMs)) return page;
      await untilChange(context, ++attempts);
    } catch (error) {
      if (!(error instanceof FrameGone) && !hasCode(error, "stale_ref")) throw error;
    }
  }
}
