/** What can be told from the rows of one view: which of them are new, and which the page has finished drawing. */
import type { DrawnRow, TableView } from "../../../common/table-view.ts";

export const textOfRow = ({ cells }: DrawnRow): string =>
  JSON.stringify(cells.filter(({ slot, text }) => !slot || text).map(({ text }) => text));

/** How many columns the row fills. */
export const widthOf = ({ cells }: DrawnRow): number => cells.reduce((sum, { span }) => sum + span, 0);

const isBlank = ({ cells }: DrawnRow): boolean => cells.every(({ text }) => text === "");

/** The row among `rows` that is `known`, in a view in which it may have other cells. */
export function rowInPlaceOf(known: DrawnRow, rows: DrawnRow[]): DrawnRow | undefined {
  return rows.find(({ index, top }) =>
    known.index === undefined ? Math.abs(top - known.top) < known.height / 2 : index === known.index,
  );
}

/**
 * The rows after the last one that was read. Undefined when the view does not reach back to that one. A row without an
 * index is known by its text, since positions shift as the page measures or drops rows.
 */
export function rowsAfter(last: DrawnRow | undefined, { body }: TableView): DrawnRow[] | undefined {
  if (!last) return body;
  const { index: lastIndex, top } = last;
  if (lastIndex !== undefined && body.every(({ index }) => index !== undefined)) {
    const later = body.filter(({ index = 0 }) => index > lastIndex);
    return rowInPlaceOf(last, body) || later[0]?.index === lastIndex + 1 ? later : undefined;
  }
  const [alike] = body
    .filter((row) => textOfRow(row) === textOfRow(last))
    .sort((a, b) => Math.abs(a.top - top) - Math.abs(b.top - top));
  const anchor = alike ?? rowInPlaceOf(last, body);
  return anchor && body.slice(body.indexOf(anchor) + 1);
}

/** One cell across a table of several columns, such as "Loading" or "No results". */
export function isMessage(row: DrawnRow, { header, body }: TableView): boolean {
  return row.cells.length === 1 && [...header, ...body].some(({ cells }) => cells.length > 1);
}

/**
 * The first of these rows, up to one that may still change: after a gap, with fewer cells, or a placeholder. Those are
 * blank, or all alike, so the last row counts only when no more can follow it.
 */
export function finishedRows(rows: DrawnRow[], view: TableView): DrawnRow[] {
  const offset = view.body.indexOf(rows[0] as DrawnRow);
  const end = rows.findIndex((row, position) => {
    const [before, after] = [view.body[offset + position - 1], rows[position + 1]];
    if (isBlank(row) || (after ? textOfRow(after) === textOfRow(row) : view.room.below || isMessage(row, view)))
      return true;
    return before !== undefined && (isGap(before, row) || (row.cells.length > 1 && widthOf(row) < widthOf(before)));
  });
  return view.isBusy ? [] : rows.slice(0, end < 0 ? undefined : end);
}

function isGap(before: DrawnRow, row: DrawnRow): boolean {
  return row.index !== (before.index ?? Number.NaN) + 1 && row.top - before.top - before.height > row.height * 0.9;
}

/** Whether the table shows that its rows are still to come. */
export function isLoading(view: TableView): boolean {
  const [first, second] = view.body;
  if (!first || view.isBusy) return true;
  return second
    ? view.body.every((row) => textOfRow(row) === textOfRow(first))
    : isBlank(first) || isMessage(first, view);
}

/** How many columns have a cell in this view. */
export function drawnColumns({ header, body }: TableView): number {
  return [...header, ...body].reduce((most, row) => Math.max(most, widthOf(row)), 0);
}

export function lacksColumns(view: TableView): boolean {
  return view.room.beside || (view.body.length > 0 && drawnColumns(view) < (view.columnCount ?? 0));
}

/** How many rows the table says that it has, below its header. */
export function declaredRows({ rowCount, header }: TableView): number | undefined {
  return rowCount === undefined || rowCount < 0 ? undefined : Math.max(0, rowCount - header.length);
}
