import { boxOf, type Pass, perPass, queryAll } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { contains, parentOf } from "../../dom/tree.ts";
import { blockerOf, isVisibleToUser } from "../../dom/visibility.ts";
import { listAt } from "./lists.ts";
import {
  displayedChildren,
  isHeaderRow,
  markedRowsOf,
  rowsOf,
  sectionOf,
  type Table,
  tableAround,
} from "./structure.ts";

/** The parts of one table are at most this many pixels apart, which leaves room for a scroll bar. */
const MAX_GAP = 20;

/** The element that is shown directly below a table. */
function boxBelow(part: Element, pass: Pass): Element | undefined {
  for (let branch = part, outer = parentOf(part); outer; branch = outer, outer = parentOf(outer)) {
    const siblings = displayedChildren(outer, pass);
    const next = siblings.slice(siblings.indexOf(branch) + 1).find((sibling) => shownText(sibling, pass) !== "");
    if (next) return Math.abs(boxOf(next, pass).top - boxOf(branch, pass).bottom) <= MAX_GAP ? next : undefined;
  }
  return undefined;
}

/** A table with the parts below it: the body for one that is only a header, and then a table that is only a footer. */
function withLowerParts(first: Element, later: Element[], pass: Pass): Table {
  const rowsWithText = (part: Element): Element[] => markedRowsOf(part, pass).filter((row) => shownText(row, pass));
  const isHeader = (row: Element): boolean => isHeaderRow(row, pass);
  const tableStarting = (box: Element | undefined): Element | undefined =>
    later.find((part) => box && contains(box, part) && shownText(box, pass).startsWith(shownText(part, pass)));
  if (!markedRowsOf(first, pass).every(isHeader)) return [first];
  const below = boxBelow(first, pass);
  const body = tableStarting(below);
  if (!body) return below && rowsOf([first, below], pass).some((row) => !isHeader(row)) ? [first, below] : [first];
  if (rowsWithText(body).slice(0, 1).some(isHeader)) return [first];
  const footer = tableStarting(boxBelow(body, pass));
  const isFooter = footer && rowsWithText(footer).every((row) => sectionOf(row) === "tfoot");
  return isFooter ? [first, body, footer] : [first, body];
}

const allTables = perPass((_: Document, pass): Table[] => {
  const parts = queryAll("table,[role~=table],[role~=grid],[role~=treegrid]", pass).filter(
    (element) => tableAround(element) === element && isVisibleToUser(element, pass),
  );
  const tables: Table[] = [];
  for (const [index, part] of parts.entries())
    if (!tables.at(-1)?.includes(part)) tables.push(withLowerParts(part, parts.slice(index + 1), pass));
  return tables;
});

/** A table without a header that has another in it only lays the page out. */
function isLayout(table: Table, pass: Pass): boolean {
  return (
    !rowsOf(table, pass).some((row) => isHeaderRow(row, pass)) &&
    allTables(document, pass).some((other) => other !== table && contains(table[0], other[0]))
  );
}

/** Where there is no table, a list of like rows stands for one. */
export function tablesAt(element: Element | undefined, pass: Pass): Table[] {
  const tables = markedTablesAt(element, pass);
  const list = tables.length === 0 && listAt(element, pass);
  return list ? [[list]] : tables;
}

/** The table that an element is; or else those in it; or else the one that it is in. Without an element, all tables. */
function markedTablesAt(element: Element | undefined, pass: Pass): Table[] {
  const all = allTables(document, pass);
  if (!element) return all.filter((table) => !blockerOf(table[0], pass) && !isLayout(table, pass));
  const own = all.filter((table) => table.includes(element));
  if (own.length > 0) return own;
  const around = tableAround(element);
  if (element.localName === "table" && !contains(around ?? element, parentOf(element))) return [[element]];
  const inside = all.filter((table) => table.some((part) => contains(element, part)) && !isLayout(table, pass));
  if (inside.length > 0) return inside;
  return all.filter((table) => table.some((part) => part === around || (!around && contains(part, element))));
}
