import { TIMES } from "#protocol/times.ts";
import type { DrawnRow, TableView, TableViewOptions } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { declaredRows, finishedRows, isMessage, lacksColumns, rowInPlaceOf, rowsAfter, widthOf } from "./drawn-rows.ts";
import { scrollAsAction } from "./growth.ts";
import { type OpenTable, scrollBack, viewOf } from "./open-table.ts";
import type { Cells, Sheet } from "./sheet.ts";

/** A view also has rows from before the last one that was read. */
const OVERLAP_ROWS = 500;

/** After this many scrolls in a row that bring nothing, the rest is taken to be out of reach. */
const MAX_IDLE_SCROLLS = 4;

/** What kept a sweep from reading everything. */
export type Obstacle = "stalled" | "columns";

/** Scrolls through a table from its top, and adds each of its rows to a sheet once. */
export class Sweep {
  readonly #table: OpenTable;
  readonly #sheet: Sheet;
  readonly #context: TabContext;
  #view: TableView;
  #last: DrawnRow | undefined;
  #count = 0;
  #patienceMs: number = TIMES.brief;
  #scrollsSideways = false;
  /** The share of the view's width that each step sideways moves. Pinned columns leave less of it to the others. */
  #stride = 0.8;
  #obstacle: Obstacle | undefined;

  constructor(table: OpenTable, view: TableView, sheet: Sheet, context: TabContext) {
    this.#table = table;
    this.#view = view;
    this.#sheet = sheet;
    this.#context = context;
  }

  /** With `loadsMore`, it waits at the end for rows that the page may add. It leaves the table scrolled as it was. */
  async run(loadsMore: boolean): Promise<Obstacle | undefined> {
    try {
      await this.#toStart();
      await this.#readRows(loadsMore);
      if (this.#sheet.room > 0) await this.#add(this.#view.footer, "footer");
      return this.#obstacle;
    } finally {
      await scrollBack(this.#table, this.#context);
    }
  }

  async #toStart(): Promise<void> {
    const { start, room, vertical, horizontal } = this.#view;
    this.#scrollsSideways = horizontal.max > 0 && lacksColumns(this.#view);
    if (vertical.position > start || horizontal.position > 0) await this.#look({ top: start, left: 0 });
    if (room.above) await this.#until(({ body }) => (body[0]?.top ?? Infinity) < start + vertical.size / 2);
    if (horizontal.max > 0 && !this.#scrollsSideways && this.#view.columnCount === undefined) {
      const textsIn = ({ header, body }: TableView): Set<string> =>
        new Set([...header, ...body.slice(0, 1)].flatMap(({ cells }) => cells.map(({ text }) => text)));
      const atStart = textsIn(this.#view);
      const atEnd = textsIn(await this.#look({ top: start, left: horizontal.max }));
      this.#scrollsSideways = !atEnd.isSubsetOf(atStart);
      await this.#look({ top: start, left: 0 });
    }
    this.#sheet.isByPosition = this.#scrollsSideways && !this.#view.hasColumnIndexes;
    if (this.#sheet.isByPosition) this.#stride = 0.5;
  }

  async #readRows(loadsMore: boolean): Promise<void> {
    for (let idle = 0; this.#sheet.room > 0; ) {
      const rows = await this.#nextRows();
      const { vertical, room, footer, rowCount } = this.#view;
      const last = rows?.at(-1);
      if (rows && last) {
        await this.#add(rows, "body");
        [this.#last, idle] = [last, 0];
        this.#count += rows.length;
        await this.#look({ top: Math.max(vertical.position, last.top - 2 * last.height), left: 0 });
        continue;
      }
      const isAtEnd = rows !== undefined && !room.below && rowsAfter(this.#last, this.#view)?.length === 0;
      const hasAll = this.#count + footer.length === declaredRows(this.#view);
      if (isAtEnd && (hasAll || !(loadsMore || rowCount === -1) || !(await this.#grows()))) return;
      if (++idle > MAX_IDLE_SCROLLS) {
        this.#obstacle = "stalled";
        return;
      }
      // A view that has lost the last row has gone too far.
      if (!isAtEnd) await this.#look({ top: vertical.position + (vertical.size / 2) * (rows ? 1 : -1), left: 0 });
    }
  }

  /** The rows after the last one that was read, once they are drawn. Undefined when the view does not reach back to it. */
  async #nextRows(): Promise<DrawnRow[] | undefined> {
    const following = (): DrawnRow[] | undefined => rowsAfter(this.#last, this.#view);
    const finished = (): DrawnRow[] => finishedRows(following() ?? [], this.#view);
    if (following()?.length === 0 && !this.#view.room.below) return [];
    const looksUnfinished = (following()?.length ?? 0) > 1 && !this.#view.isBusy;
    if (await this.#until(() => finished().length > 0, looksUnfinished ? this.#patienceMs : TIMES.brief))
      return finished();
    // Waiting has changed nothing, so the rows are meant to look unfinished.
    if (looksUnfinished) this.#patienceMs = TIMES.tick;
    // A grid keeps the row that has the focus, however far away it is.
    const { vertical, room } = this.#view;
    return following()?.filter(({ top }) => !room.below || top < vertical.position + 2 * vertical.size);
  }

  /** Whether the page adds rows when it is scrolled to its end. */
  async #grows(): Promise<boolean> {
    const { position, max } = this.#view.vertical;
    if (max <= 0) return false;
    if (await scrollAsAction(this.#table, [max], 0, this.#context)) this.#obstacle = "stalled";
    await this.#look();
    const hasMore = (view: TableView): boolean => (rowsAfter(this.#last, view)?.length ?? 0) > 0 || view.room.below;
    if (!(await this.#until(hasMore, TIMES.silence))) return false;
    if (this.#obstacle === "stalled") this.#obstacle = undefined;
    await this.#look({ top: position, left: 0 });
    return true;
  }

  /** Adds rows of the view to the sheet, with the cells that are drawn only further to the side. */
  async #add(rows: DrawnRow[], part: "body" | "footer"): Promise<void> {
    const sheet = this.#sheet;
    const known = rows.map((row) => sheet.merge(row));
    sheet.mergeHeader(this.#view.header);
    const { vertical, horizontal, columnCount } = this.#view;
    const inView = (view: TableView): (DrawnRow | undefined)[] =>
      rows.map((row, index) => (part === "footer" ? view.footer[index] : rowInPlaceOf(row, view.body)));
    const columnsIn = (view: TableView): string[] =>
      inView(view).flatMap((row) =>
        row?.cells.length === 1
          ? []
          : `${row && widthOf(row)} ${row?.cells.map(({ column, left }) => (sheet.isByPosition ? left : column))}`,
      );
    const width = (cells: Cells): number => cells.values().reduce((sum, { span }) => sum + span, 0);
    const wide = known.filter((_, index) => !isMessage(rows[index] as DrawnRow, this.#view));
    const isWhole = (): boolean => wide.every((cells) => width(cells) >= (columnCount ?? Infinity));

    for (let left = 0; this.#scrollsSideways && !isWhole(); ) {
      if (left < horizontal.max) left += horizontal.size * this.#stride;
      else if (columnCount === undefined) break;
      else if (this.#stride > 0.25) [left, this.#stride] = [0, this.#stride / 2];
      else {
        this.#obstacle ??= "columns";
        break;
      }
      const [before] = columnsIn(this.#view);
      await this.#look({ top: vertical.position, left });
      const isRedrawn = (view: TableView): boolean =>
        !inView(view).includes(undefined) && new Set(columnsIn(view)).size <= 1 && columnsIn(view)[0] !== before;
      if (!(await this.#until(isRedrawn, this.#patienceMs))) this.#patienceMs = TIMES.tick;
      for (const [index, row] of inView(this.#view).entries()) if (row) sheet.merge(row, known[index]);
      sheet.mergeHeader(this.#view.header);
    }
    sheet.add(known);
  }

  /** Takes a new view. After a scroll, it waits for the requests that the scroll has caused. */
  async #look(scroll?: TableViewOptions["scroll"]): Promise<TableView> {
    const { tab, progress } = this.#context;
    const { started } = tab.requests;
    const options = { fromView: this.#last !== undefined, maxRows: this.#sheet.room + OVERLAP_ROWS };
    this.#view = await viewOf(this.#table, { ...options, scroll }, this.#context);
    if (!tab.requests.isWaitingSince(started)) return this.#view;
    await progress.withTimeout(TIMES.stalled, (limited) =>
      tab.until(() => !tab.requests.isWaitingSince(started), limited),
    );
    await this.#table.frame.read("nextFrame", null, progress);
    this.#view = await viewOf(this.#table, options, this.#context);
    return this.#view;
  }

  /** Whether a view passes the test in time. A table that says that it is busy gets longer. */
  async #until(test: (view: TableView) => boolean, ms: number = TIMES.brief): Promise<boolean> {
    const { tab, progress } = this.#context;
    const startedAt = Date.now();
    while (!test(this.#view)) {
      if (Date.now() - startedAt > (this.#view.isBusy ? TIMES.stalled : ms)) return false;
      const { version } = tab.state;
      await this.#table.frame.read("nextChange", { ms: TIMES.tick }, progress);
      if (tab.state.version !== version) await this.#look();
    }
    return true;
  }
}
