import { DEFAULT_TIMEOUT_MS } from "#protocol/command.ts";
import type { TableResult } from "#protocol/commands/table.ts";
import { type ErrorCode, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { describeElement, describeTarget, type Target } from "#protocol/target.ts";
import { plural } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { Paging } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { countsOf } from "../../actions/work.ts";
import { trafficCapture } from "../capture/traffic.ts";
import { declaredRows, drawnColumns, isLoading, isMessage, lacksColumns } from "./drawn-rows.ts";
import { growsAtEnd } from "./growth.ts";
import { nextPageOf, rememberTable, type TablePage } from "./next-page.ts";
import { type OpenTable, viewOf } from "./open-table.ts";
import { Pager } from "./pager.ts";
import { type Cells, Sheet } from "./sheet.ts";
import { Sweep } from "./sweep.ts";

export interface TableOptions {
  all: boolean;
  next: Target | undefined;
  maxRows: number;
  /** Throws unless the request may send input. */
  beforeInput(): void;
  /** Called once a page has been turned. */
  afterTurn(): void;
}

/** After these, the rows that were read are still given. Any other error says that the request must not go on. */
const PAGE_FAULTS: ErrorCode[] = ["stale_ref", "ambiguous_target", "not_found", "navigation_failed", "cdp_failed"];

const OBSTACLES = {
  stalled: "the table stopped drawing rows as it was scrolled; bring it into view and try again, or filter it",
  columns:
    "some columns that the table declares were never drawn; the app may have switched them off, in a menu of columns",
};

const textOfRows = (rows: Cells[]): string =>
  JSON.stringify(rows.map((cells) => [...cells.values()].map(({ text }) => text)));

/** One request's reading of a table: its pages, what it has of them, and what it knows to be missing. */
export class TableReading {
  readonly #options: TableOptions;
  readonly #sheet: Sheet;
  #page: TablePage;
  #pages = 1;
  /** Why rows may be missing, and how to get them. */
  #shortfall: string | undefined;
  /** What the page says of rows that were not read. */
  #paging: Paging | undefined;

  private constructor(page: TablePage, options: TableOptions) {
    this.#page = page;
    this.#options = options;
    this.#sheet = new Sheet(options.maxRows);
  }

  static async start(table: OpenTable, options: TableOptions, context: TabContext): Promise<TableReading> {
    const { progress } = context;
    const giveUpAt = Date.now() + Math.min(TIMES.brief, progress.remainingMs / 2);
    for (;;) {
      const view = await viewOf(table, { maxRows: options.maxRows + 1 }, context);
      if (!isLoading(view) || Date.now() > giveUpAt) return new TableReading({ table, view }, options);
      await table.frame.read("nextChange", { ms: TIMES.tick }, progress);
    }
  }

  /** Reads until there is no more, or until shortly before the request's deadline. */
  async read(context: TabContext): Promise<Omit<TableResult, "tab_id">> {
    const { progress } = context;
    const { next } = this.#options;
    try {
      const ms = progress.remainingMs - Math.min(2000, progress.remainingMs / 4);
      const isDone = await progress.withTimeout(ms, async (limited) => {
        const inTime = { ...context, progress: limited };
        await (next ? this.#readPages(next, inTime) : this.#readOnePage(inTime));
        return true;
      });
      if (!isDone) this.#shortfall = "the time ran out; a longer --timeout gets more";
    } catch (error) {
      const isFault = error instanceof TabreinError && PAGE_FAULTS.includes(error.code);
      if (!isFault || this.#sheet.rows.length === 0 || progress.signal.aborted) throw error;
      this.#shortfall = `reading stopped: ${error.message}; ${error.hint}`;
    }
    return this.#result(context);
  }

  async #readOnePage(context: TabContext): Promise<void> {
    const { table, view } = this.#page;
    await this.#readPage(context);
    this.#paging = await this.#pagingNow(context);
    const isCounted = this.#paging.total !== undefined || view.rowCount !== undefined;
    const isInDoubt =
      !this.#options.all && !this.#shortfall && this.#sheet.room > 0 && !isCounted && !this.#paging.hasRowsAfter;
    if (isInDoubt && (await growsAtEnd(table, view, context)))
      this.#shortfall = "the page loads more rows when the table's end comes into view; --all scrolls through them";
  }

  #pagingNow({ progress }: TabContext): Promise<Paging> {
    const { frame, key } = this.#page.table;
    return frame.read("tablePaging", { key }, progress);
  }

  async #readPage(context: TabContext): Promise<void> {
    const { table, view } = this.#page;
    const { all, next } = this.#options;
    const lacksRows = view.room.above || view.room.below;
    if (next ? lacksRows || lacksColumns(view) : all && view.body.length > 0) {
      const obstacle = await new Sweep(table, view, this.#sheet, context).run(!next);
      if (obstacle) this.#shortfall ??= OBSTACLES[obstacle];
      return;
    }
    this.#sheet.mergeHeader(view.header);
    this.#sheet.add([...view.body, ...(view.unread > 0 ? [] : view.footer)].map((row) => this.#sheet.merge(row)));
    if (view.isBusy) this.#shortfall ??= "the table says that it is still loading; try again";
    else if (view.hasUnmarkedRows) this.#shortfall ??= "the table has text that is in no row; `read --within` gives it";
    else if (lacksRows) this.#shortfall ??= "the table draws only the rows in view; --all scrolls through it";
    else if (lacksColumns(view))
      this.#shortfall ??= `the table draws only ${plural(drawnColumns(view), "column")} at a time; --all scrolls through it`;
  }

  async #readPages(next: Target, context: TabContext): Promise<void> {
    const { tab, progress } = context;
    const { rows } = this.#sheet;
    const pager = new Pager(next);
    // A control that cannot be what was meant fails the request before anything is read.
    await pager.find(context);
    const findTable = await rememberTable(this.#page.table, context);
    // The pages after this one are about to be read.
    this.#paging = { ...(await this.#pagingNow(context)), hasRowsAfter: false, next: undefined };
    const seen = new Set<string>();
    let [slowestMs, clickedAt, previous] = [0, "", { text: "", length: 0 }];
    for (;;) {
      const start = rows.length;
      await this.#readPage(context);
      const own = rows.slice(start);
      const text = textOfRows(own);
      const [first] = this.#page.view.body;
      const isEmpty = !first || (own.length === 1 && isMessage(first, this.#page.view));
      if (this.#pages > 1 && (seen.has(text) || isEmpty)) {
        this.#sheet.remove(start, own.length);
        this.#pages--;
        this.#endWithoutNewRows(clickedAt, context);
        return;
      }
      // A button such as "Show more" keeps the earlier rows.
      if (textOfRows(own.slice(0, previous.length)) === previous.text) this.#sheet.remove(start, previous.length);
      seen.add(text);
      const { footer } = this.#page.view;
      previous = { text: textOfRows(own.slice(0, own.length - footer.length)), length: own.length - footer.length };
      if (this.#sheet.room === 0) return;

      const control = await this.#control(pager, next, context);
      if (!control) {
        this.#paging = { ...(await this.#pagingNow(context)), hasRowsBefore: this.#paging.hasRowsBefore };
        return;
      }
      const maxRows = this.#sheet.room + own.length;
      const before = await viewOf(this.#page.table, { maxRows }, context);
      const turn = { before, counts: countsOf(tab), slowestMs, maxRows, findTable };
      clickedAt = new Date().toISOString();
      const wasClicked = await progress.withTimeout(DEFAULT_TIMEOUT_MS, async (limited) => {
        await pager.click(control, this.#options.beforeInput, { ...context, progress: limited });
        return true;
      });
      if (!wasClicked) {
        const { message = "the page did not answer", hint = "try again" } = progress.request.search?.notYet ?? {};
        this.#shortfall = `page ${this.#pages + 1} was not reached: ${message}; ${hint}`;
        return;
      }
      this.#options.afterTurn();
      const page = await nextPageOf(turn, context);
      slowestMs = Math.max(slowestMs, Math.min(DEFAULT_TIMEOUT_MS, Date.now() - Date.parse(clickedAt)));
      if (!page) {
        this.#shortfall = `the table is not on page ${this.#pages + 1}; take a snapshot to see what is`;
        return;
      }
      this.#page = page;
      this.#pages++;
    }
  }

  /** Undefined on the last page. */
  async #control(pager: Pager, next: Target, context: TabContext): Promise<Target | undefined> {
    let control = await pager.find(context);
    if (typeof control === "object") return control;
    // A pager may be drawn a moment after its table.
    await context.progress.sleep(TIMES.lag);
    control = await pager.find(context);
    if (typeof control === "object") return control;
    if (control === "lost")
      this.#shortfall ??= `${describeTarget(next)} was not found again on page ${this.#pages}; if that is not the last one, give --next a CSS selector`;
    else if (control === "gone" && this.#pages === 1)
      this.#shortfall ??= `nothing matches ${describeTarget(next)}, so only this page was read; if there are more, \`find\` shows their control`;
    return undefined;
  }

  /** The control could be clicked, but brought nothing new. That is the end, unless something went wrong. */
  #endWithoutNewRows(clickedAt: string, { lease }: TabContext): void {
    const failed = trafficCapture
      .of(lease)
      .exchanges.all.some(
        ({ at, type, state, status }) =>
          at >= clickedAt && /^(?:document|xhr|fetch)$/.test(type) && (state !== "finished" || (status ?? 0) >= 400),
      );
    const what = `the click after page ${this.#pages} brought no new rows`;
    if (failed) this.#shortfall ??= `${what}, and a request failed or is still open; try again from here`;
    else if (this.#pages === 1) this.#shortfall ??= `${what}; if there are more pages, name their control with --next`;
    else lease.report("notes", `${what}, so that is taken to be the last page`);
  }

  #result({ lease }: TabContext): Omit<TableResult, "tab_id"> {
    const { all, next } = this.#options;
    const { view } = this.#page;
    const { columns, rows, width, cut } = this.#sheet.toTable();
    const read = this.#sheet.rows.length;
    const declared = declaredRows(view) ?? this.#paging?.total;
    const cutNotes = {
      rows: `only the first ${plural(rows.length, "row")} are given; ${rows.length < LIMITS.tableRows ? "raise --max-rows" : "that is the limit, so filter the table"}`,
      columns: `only the first ${columns.length} of ${width} columns are given, which is the limit; hide some in the page`,
      characters: `the rows have more than ${LIMITS.tableCharacters} characters, which is the limit; filter the table`,
    };
    const lacksDeclared = view.rowCount === -1 ? !all && !next : read < (declared ?? 0);
    const otherPages = this.#paging && otherPagesNote(this.#paging, all);
    const hint = next ? "start on its first page" : all ? "--next turns its pages" : "try --all, or --next";
    const missing =
      this.#shortfall ??
      otherPages ??
      (lacksDeclared && !cut ? `the table says that it has ${declared ?? "more"} rows; ${hint}` : undefined);
    const why = (cut && cutNotes[cut]) ?? missing;
    if (why) lease.report("notes", why);
    if (otherPages && otherPages !== why && !next) lease.report("notes", otherPages);
    const isCounted = !why || (!all && !next && !missing && view.rowCount === undefined);
    const counted = isCounted ? read + (view.unread > 0 && !all && !next ? view.unread + view.footer.length : 0) : null;
    const total = declared !== undefined && declared >= read ? declared : counted;
    return { columns, rows, row_count: rows.length, total_rows: total, complete: !why };
  }
}

function otherPagesNote(
  { hasRowsBefore, hasRowsAfter, next, isGuessed }: Paging,
  hasScrolled: boolean | undefined,
): string | undefined {
  const does = isGuessed
    ? "stands under it, and may do anything; only if its words ask for more rows,"
    : "leads to more rows:";
  const turn = next
    ? `${describeElement({ ...next, context: "" })} ${does} \`table --next ${next.ref}\` reads them all`
    : `the page shows that more rows follow; give the control that brings them to --next${hasScrolled ? "" : ", or try --all"}`;
  const start = "earlier pages have rows too; go to the first one, and use --next from there";
  return [hasRowsAfter && turn, hasRowsBefore && start].filter(Boolean).join("; ") || undefined;
}
