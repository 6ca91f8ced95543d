/** Waits for a table's next page after the click that asked for it. */
import { hasCode } from "#protocol/errors.ts";
import type { TableView } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import type { TabCounts } from "../../actions/deliver.ts";
import { FrameGone } from "../../cdp/frame.ts";
import { isLoading, textOfRow } from "./drawn-rows.ts";
import { type OpenTable, tablesOf, viewOf } from "./open-table.ts";

export interface TablePage {
  table: OpenTable;
  view: TableView;
}

/** How long the rows get to change while no request is under way. */
const CHANGE_MS = 3000;

/** The same while one is, or while the table says that it is busy. */
const REQUEST_MS = 30_000;

/** How long rows that have changed get to change again, by a request or a timer that the click has started. */
const SETTLE_MS = 1000;

const POLL_MS = 20;

const hasSameHeadings = (a: OpenTable, b: OpenTable): boolean => a.headings.join("\n") === b.headings.join("\n");
const isSameElement = (a: OpenTable, b: OpenTable): boolean => a.frame === b.frame && a.key === b.key;
const textOfView = ({ body }: TableView): string => body.map(textOfRow).join();

/** Gives the function that finds a table again: as the same element, or by its place among those with its headings. */
export async function rememberTable(
  table: OpenTable,
  context: TabContext,
): Promise<(context: TabContext) => Promise<OpenTable | undefined>> {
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
  for (let busyAt = startedAt; ; await progress.sleep(POLL_MS)) {
    try {
      const page = await look();
      if (navigation.documents > turn.counts.documents && (navigation.status ?? 0) >= 400) return page;
      if (page && isNew(page.view)) {
        await progress.withTimeout(SETTLE_MS, (limited) =>
          tab.until(() => !requests.isWaitingSince(turn.counts.requests), limited),
        );
        await page.table.frame.read("settle", { ms: SETTLE_MS }, progress);
        const settled = await look();
        const isStill = settled && textOfView(settled.view) === textOfView(page.view);
        if (isStill || (settled && isNew(settled.view) && Date.now() - startedAt > SETTLE_MS)) return settled;
      }
      const isBusy = requests.isWaitingSince(turn.counts.requests) || page?.view.isBusy;
      if (isBusy && Date.now() - startedAt < REQUEST_MS) busyAt = Date.now();
      if (Date.now() - busyAt > Math.max(CHANGE_MS, 2 * turn.slowestMs)) return page;
    } catch (error) {
      if (!(error instanceof FrameGone) && !hasCode(error, "stale_ref")) throw error;
    }
  }
}
