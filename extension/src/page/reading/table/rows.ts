/** Puts a table's rows and cells into the order that they are shown in, and gives each cell its column. */
import { LIMITS } from "#protocol/limits.ts";
import { asksForMoreText } from "../../../common/action-label.ts";
import { CONTROL_SELECTOR } from "../../aria/roles.ts";
import { boxOf, displayOf, type Pass, styleOf } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { contains, parentOf } from "../../dom/tree.ts";
import { listRowsOf, rowSelectorOf } from "./lists.ts";
import { cellsOf, isHeaderRow, rowBox, rowsOf, sectionOf, type Table } from "./structure.ts";

/** One row as a person sees it. With pinned columns, it is made of several elements. */
export interface ShownRow {
  elements: [Element, ...Element[]];
  index: number | undefined;
  /** In the viewport. */
  top: number;
}

export interface PlacedCell {
  element: Element;
  column: number;
  span: number;
}

/** An empty row that is higher than this only holds the room of rows that are not drawn. */
const MAX_EMPTY_HEIGHT = 200;

export function numberIn(element: Element | null, ...attributes: string[]): number | undefined {
  return attributes.map((name) => Number.parseInt(element?.getAttribute(name) ?? "", 10)).find(Number.isFinite);
}

function isSpacer(row: Element, pass: Pass): boolean {
  const { height } = rowBox(row, pass);
  if (height < 1) return true;
  if (row.hasAttribute("aria-rowindex") || row.textContent.trim() !== "") return false;
  const cells = cellsOf(row, pass);
  const isEmpty = cells.every((cell) => cell.childElementCount === 0);
  return isEmpty && (cells.length < 2 || height > MAX_EMPTY_HEIGHT || row.ariaHidden === "true");
}

/** One cell across the table that has nothing but a pager's buttons, or a control that brings more rows. */
function isToolbar(row: Element, pass: Pass): boolean {
  const cell = row.childElementCount === 1 ? row.firstElementChild : null;
  if (!cell || (numberIn(cell, "colspan", "aria-colspan") ?? 1) < 2) return false;
  const buttons = [...cell.querySelectorAll("button,input[type=submit],input[type=button],[role=button]")];
  if (cell.querySelector(CONTROL_SELECTOR) && asksForMoreText(shownText(cell, pass))) return true;
  const lengthOf = (element: Element): number => shownText(element, pass).replace(/\s/g, "").length;
  return buttons.length > 1 && buttons.reduce((sum, button) => sum + lengthOf(button), 0) >= lengthOf(cell);
}

/** The rows in shown order, with the elements of one row put together. */
function inShownOrder(elements: Element[], pass: Pass, mayHaveParts: boolean = true): ShownRow[] {
  const rows: ShownRow[] = [];
  for (const element of elements) {
    const index = numberIn(element, "aria-rowindex") ?? numberIn(element.firstElementChild, "aria-rowindex");
    // A sticky row is shown away from its place, which is after the row before it.
    const isSticky = styleOf(element, pass).position === "sticky";
    const top = isSticky ? (rows.at(-1)?.top ?? Number.NEGATIVE_INFINITY) : rowBox(element, pass).top;
    rows.push({ elements: [element], index, top });
  }
  const byIndex = rows.every(({ index }) => index !== undefined);
  const keyOf = ({ index = 0, top }: ShownRow): number => (byIndex ? index : Math.round(top));
  const joined: ShownRow[] = [];
  for (const row of rows.sort((a, b) => keyOf(a) - keyOf(b) || 0)) {
    const last = joined.at(-1);
    const [element] = row.elements;
    const isPart = last && keyOf(last) === keyOf(row) && (byIndex || parentOf(last.elements[0]) !== parentOf(element));
    if (isPart && mayHaveParts) last.elements.push(element);
    else joined.push({ ...row, index: byIndex ? row.index : undefined });
  }
  return joined;
}

export function shownRows(table: Table, pass: Pass): Record<"header" | "body" | "footer", ShownRow[]> {
  if (rowSelectorOf(table[0]))
    return { header: [], body: inShownOrder(listRowsOf(table[0], pass), pass, false), footer: [] };
  const all = rowsOf(table, pass).filter((row) => !isSpacer(row, pass) && !isToolbar(row, pass));
  const hasHead = all.some((row) => sectionOf(row) === "thead");
  // Header rows come first among their siblings. Later ones head a group of rows, and are kept as rows.
  const parentsWithData = new Set<Element | null>();
  const kindOf = (row: Element): "header" | "body" | "footer" => {
    const section = sectionOf(row);
    if (section === "tfoot") return "footer";
    if (section === "thead") return "header";
    const isFirst = section ? !hasHead && parentsWithData.size === 0 : !parentsWithData.has(parentOf(row));
    if (isFirst && (isHeaderRow(row, pass) ? !isGroupHeading(row, all, pass) : isFilterRow(row, all, pass)))
      return "header";
    parentsWithData.add(parentOf(row));
    return "body";
  };
  const { header = [], body = [], footer = [] } = Object.groupBy(all, kindOf);
  const headings = new Set(header.map((row) => shownText(row, pass)));
  const isNoRepeat = (row: Element): boolean =>
    !(isHeaderRow(row, pass) || sectionOf(row) === "tfoot") || !headings.has(shownText(row, pass));
  return {
    header: inShownOrder(header, pass),
    body: inShownOrder(body.filter(isNoRepeat), pass),
    footer: inShownOrder(footer.filter(isNoRepeat), pass),
  };
}

/** One cell across the table, below the row that has the headings. */
function isGroupHeading(row: Element, all: Element[], pass: Pass): boolean {
  const before = all[all.indexOf(row) - 1];
  return sectionOf(row) !== undefined && cellsOf(row, pass).length === 1 && cellsOf(before ?? row, pass).length > 1;
}

/** A row without text in the box that holds a grid's headings, and none of its data. */
function isFilterRow(row: Element, all: Element[], pass: Pass): boolean {
  const [first = row, last = row] = [all[0], all.at(-1)];
  const isBesideHeadings = isHeaderRow(first, pass) && parentOf(first) === parentOf(row);
  return !sectionOf(row) && isBesideHeadings && parentOf(last) !== parentOf(row) && shownText(row, pass) === "";
}

function cellsInShownOrder({ elements }: ShownRow, pass: Pass): Element[] {
  const [first] = elements;
  if (elements.length === 1 && displayOf(first, pass) === "table-row") return cellsOf(first, pass);
  const sign = styleOf(first, pass).direction === "rtl" ? -1 : 1;
  const byLeft = (a: Element, b: Element): number => sign * (boxOf(a, pass).left - boxOf(b, pass).left);
  const containerOf = (row: Element): Element => {
    const outer = parentOf(row);
    return outer && !elements.some((other) => other !== row && contains(outer, other)) ? containerOf(outer) : row;
  };
  const inOrder =
    elements.length === 1 ? elements : elements.toSorted((a, b) => byLeft(containerOf(a), containerOf(b)));
  return inOrder.flatMap((row) => {
    const cells = cellsOf(row, pass);
    const { bottom } = boxOf(cells[0] ?? row, pass);
    const isInPlace = (cell: Element): boolean =>
      boxOf(cell, pass).top < bottom && styleOf(cell, pass).position !== "sticky";
    return cells.every(isInPlace) ? cells.toSorted(byLeft) : cells;
  });
}

/** The cells of each row. One that spans rows is in each of them. */
export function placeCells(rows: ShownRow[], pass: Pass): PlacedCell[][] {
  let fromAbove: (PlacedCell & { lastRow: number; group: Element | null })[] = [];
  return rows.map((row, rowNumber) => {
    // A span ends with its `tbody`.
    const group = sectionOf(row.elements[0]) ? parentOf(row.elements[0]) : null;
    fromAbove = fromAbove.filter((cell) => cell.lastRow >= rowNumber && cell.group === group);
    const carried = [...fromAbove].sort((a, b) => a.column - b.column);
    const cells: PlacedCell[] = [];
    let next = 0;
    for (const element of cellsInShownOrder(row, pass)) {
      for (const above of carried)
        if (next >= above.column && next < above.column + above.span) next = above.column + above.span;
      const column = Math.max(0, (numberIn(element, "aria-colindex") ?? next + 1) - 1);
      const span = Math.min(LIMITS.tableColumns, Math.max(1, numberIn(element, "colspan", "aria-colspan") ?? 1));
      const rowSpan = numberIn(element, "rowspan", "aria-rowspan") ?? 1;
      cells.push({ element, column, span });
      if (rowSpan > 1 || rowSpan === 0)
        fromAbove.push({ element, column, span, group, lastRow: rowNumber + (rowSpan || rows.length) - 1 });
      next = column + span;
    }
    // A grid may draw an empty cell below one that spans it.
    const own = cells.filter(({ column }) => !carried.some((above) => above.column === column));
    return [...carried, ...own].sort((a, b) => a.column - b.column);
  });
}
