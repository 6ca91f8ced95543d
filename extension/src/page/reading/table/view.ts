import { columnsOf } from "./list-cells.ts";
import { asList, rowSelectorOf, templateOf } from "./lists.ts";
/** The page's side of `table`: it lists tables, scrolls them, and tells what they have drawn. */

import { TabreinError } from "#protocol/errors.ts";
import type { PageValue } from "../../../common/page-api.ts";
import type { DrawnRow, Paging, TableSummary, TableView, TableViewOptions } from "../../../common/table-view.ts";
import { nextFrame } from "../../dom/changes.ts";
import { frameOf } from "../../dom/frames.ts";
import { boxOf, Pass } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { closest, contains, matches, pageScroller, parentOf } from "../../dom/tree.ts";
import { work } from "../../dom/work.ts";
import { shownFrames } from "../../targets/frames.ts";
import { refs } from "../../targets/refs/ref-table.ts";
import { cellText } from "./cell-text.ts";
import { tablesAt } from "./find.ts";
import { pagingOf } from "./paging.ts";
import { numberIn, placeCells, type ShownRow, shownRows } from "./rows.ts";
import {
  extentOf,
  horizontalRange,
  isRightToLeft,
  leftIn,
  roomAround,
  type Scrollers,
  scrollersOf,
  topIn,
  verticalRange,
} from "./scrolling.ts";
import { cellsOf, rowBox, type Table } from "./structure.ts";

interface Listed {
  table: Table;
  /** Known once the table has been scrolled, so that a moment without rows does not lose them. */
  scrollers?: Scrollers;
  /** Where everything around the rows was scrolled to before that. */
  origins?: Map<Element, { top: number; left: number }>;
}

/** How far above a view the cells are looked for that span down into it. */
const MAX_LEAD_ROWS = 1000;

const keys = new WeakMap<Element, number>();
let lastKey = 0;
const listed = new Map<number, Listed>();

export function listTables(element: Element | undefined, pass: Pass, rows?: string): PageValue<"listTables"> {
  for (const [key, { table }] of listed) if (!table[0].isConnected) listed.delete(key);
  const found: Table[] = element && rows ? [[asList(element, rows)]] : tablesAt(element, pass);
  const tables = found.map((table) => {
    const key = keys.get(table[0]) ?? ++lastKey;
    keys.set(table[0], key);
    listed.set(key, { table });
    const selector = rowSelectorOf(table[0]);
    if (selector)
      return { key, headings: [], list: { css: `${templateOf(table[0], pass)}:has(${selector})`, rows: selector } };
    const cells = placeCells(shownRows(table, pass).header, pass).at(-1) ?? [];
    return { key, headings: cells.map((cell) => cellText(cell.element, { isHeader: true, peer: undefined }, pass)) };
  });
  const isInTable = (frame: Element): boolean => found.some((table) => contains(table[0], frame));
  const frames = shownFrames(undefined, pass).map(({ owner }) => owner);
  return {
    tables,
    frames: frames.filter(({ key }) => !element || (contains(element, frameOf(key)) && !isInTable(frameOf(key)))),
  };
}

function listedTable(key: number): Listed {
  const known = listed.get(key);
  if (known?.table.every((part) => part.isConnected)) return known;
  throw new TabreinError("stale_ref", "the table left the page while it was being read", "try again");
}

export function summarizeTable(key: number, pass: Pass): TableSummary {
  const { table } = listedTable(key);
  return { element: refs.summarize(table[0], pass), rows: shownRows(table, pass).body.length };
}

export function tablePaging(key: number, pass: Pass): Paging {
  return pagingOf(listedTable(key).table, pass);
}

export async function viewTable({ key, scroll, isAction, ...range }: TableViewOptions, pass: Pass): Promise<TableView> {
  const known = listedTable(key);
  if (!scroll) return viewOf(known, range, pass);
  if (isAction) work.noteInput();
  scrollTo(known, scroll, pass);
  await untilDrawn();
  return viewOf(listedTable(key), range, new Pass());
}

export function scrollTableBack(key: number): Promise<void> {
  for (const [area, origin] of listed.get(key)?.origins ?? []) area.scrollTo({ ...origin, behavior: "instant" });
  return untilDrawn();
}

/** The page hears of a scroll with the next animation frame, and may draw in a task after that. */
async function untilDrawn(): Promise<void> {
  await nextFrame();
  await scheduler.postTask(() => {}, { priority: "background", signal: AbortSignal.timeout(50) }).catch(() => {});
}

const elementsOf = (rows: ShownRow[]): Element[] => rows.flatMap(({ elements }) => elements);

function scrollTo(known: Listed, { top, left }: { top: number; left: number }, pass: Pass): void {
  known.scrollers ??= scrollersOf(elementsOf(shownRows(known.table, pass).body), pass);
  const { vertical, horizontal } = known.scrollers;
  if (!known.origins) {
    known.origins = new Map();
    for (const start of [vertical, horizontal, pageScroller()])
      for (let area: Element | null = start; area; area = parentOf(area))
        known.origins.set(area, { top: area.scrollTop, left: area.scrollLeft });
    // A list that loads more when its end comes into view has to be in view itself.
    const below = vertical === pageScroller() ? 0 : boxOf(vertical, pass).bottom - innerHeight;
    if (below > 0) pageScroller().scrollBy({ top: below, behavior: "instant" });
  }
  vertical.scrollTo({ top, behavior: "instant" });
  horizontal.scrollTo({ left: isRightToLeft(horizontal, pass) ? -left : left, behavior: "instant" });
}

function viewOf(known: Listed, { fromView, maxRows }: Omit<TableViewOptions, "key">, pass: Pass): TableView {
  const { table } = known;
  const { header, body, footer } = shownRows(table, pass);
  const scrollers = known.scrollers ?? scrollersOf(elementsOf(body), pass);
  const { vertical, horizontal } = scrollers;
  const heightOf = (row: ShownRow): number => rowBox(row.elements[0], pass).height;
  const topOf = (row: ShownRow): number => topIn(vertical, rowBox(row.elements[0], pass).top, pass);
  const hasPointer = ({ elements }: ShownRow): boolean => elements.some((row) => matches(row, ":hover"));

  const drawn = (rows: ShownRow[], start: number = 0, end: number = rows.length): DrawnRow[] => {
    const lead = Math.min(start, MAX_LEAD_ROWS);
    const placed = placeCells(rows.slice(start - lead, end), pass);
    return rows.slice(start, end).map((row, offset) => {
      const peer = hasPointer(row) ? rows.find((other) => !hasPointer(other))?.elements[0] : undefined;
      const cells = (placed[lead + offset] ?? []).map(({ element, column, span }) => ({
        column,
        span,
        left: leftIn(horizontal, element, pass),
        text: cellText(element, { isHeader: rows === header, peer }, pass),
      }));
      return { index: row.index, top: topOf(row), height: heightOf(row), cells };
    });
  };
  const from = vertical.scrollTop - vertical.clientHeight;
  const start = fromView
    ? Math.max(
        0,
        body.findLastIndex((row) => topOf(row) + heightOf(row) < from),
      )
    : 0;
  const end = Math.min(body.length, start + maxRows);
  const drawnList = (rows: ShownRow[]): Pick<TableView, "header" | "body"> => {
    const { columns, textsOf } = columnsOf(elementsOf(rows), pass);
    const cellsWith = (texts: string[]): DrawnRow["cells"] =>
      columns.map(({ slot }, column) => ({ column, slot, span: 1, left: 0, text: texts[column] ?? "" }));
    return {
      header: [{ top: 0, height: 0, cells: cellsWith(columns.map(({ name }) => name)) }],
      body: rows.map((row) => ({
        index: row.index,
        top: topOf(row),
        height: heightOf(row),
        cells: cellsWith(textsOf(row.elements[0])),
      })),
    };
  };
  const declared = (attribute: string): number | undefined =>
    table.map((part) => numberIn(part, attribute)).findLast((count) => count !== undefined);
  const [sample] = elementsOf([...body.slice(0, 1), ...header]);
  const textLength = (elements: Element[]): number =>
    elements.reduce((sum, element) => sum + shownText(element, pass).replaceAll(" ", "").length, 0);
  const captions = table.flatMap((part) => [...part.querySelectorAll("caption,[role~=caption]")]);
  return {
    ...(rowSelectorOf(table[0])
      ? drawnList(body.slice(start, end))
      : { header: drawn(header), body: drawn(body, start, end) }),
    footer: drawn(footer),
    unread: body.length - end,
    rowCount: declared("aria-rowcount"),
    columnCount: declared("aria-colcount"),
    hasColumnIndexes: sample !== undefined && cellsOf(sample, pass).some((cell) => cell.hasAttribute("aria-colindex")),
    isBusy: table.some(
      (part) => part.querySelector("[aria-busy=true]") || closest(part, (outer) => outer.ariaBusy === "true"),
    ),
    hasUnmarkedRows:
      body.length === 0 && textLength(table) > textLength([...elementsOf([...header, ...footer]), ...captions]),
    room: roomAround(table, elementsOf(body), scrollers, pass),
    start: Math.max(0, extentOf(table, vertical, pass)[0]),
    vertical: verticalRange(vertical),
    horizontal: horizontalRange(horizontal),
  };
}
