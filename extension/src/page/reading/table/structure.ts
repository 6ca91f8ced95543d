/** Which elements are tables, rows and cells. */
import { roleOf } from "../../aria/roles.ts";
import { boxOf, displayOf, type Pass, perPass } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { childrenOf, closest, parentOf } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";

/** The elements that a person sees as one table, from top to bottom. A fixed header often is a table of its own. */
export type Table = [Element, ...Element[]];

export function isTable(element: Element): boolean {
  return /^(?:table|grid|treegrid)$/.test(roleOf(element));
}

export function isRow(element: Element): boolean {
  return roleOf(element) === "row";
}

function isCell(element: Element): boolean {
  return /^t[dh]$/.test(element.localName) || /^(?:cell|gridcell|columnheader|rowheader)$/.test(roleOf(element));
}

export function displayedChildren(element: Element, pass: Pass): Element[] {
  return childrenOf(element).filter(
    (child): child is Element => child instanceof Element && displayOf(child, pass) !== "none",
  );
}

const markedCellsOf = perPass((row: Element, pass): Element[] =>
  displayedChildren(row, pass).flatMap((child) => {
    if (isCell(child)) return child;
    return isRow(child) ? [] : markedCellsOf(child, pass);
  }),
);

/** In a row that marks none of its cells, each child is one. */
export function cellsOf(row: Element, pass: Pass): Element[] {
  const marked = markedCellsOf(row, pass);
  return marked.length > 0 || shownText(row, pass) === "" ? marked : displayedChildren(row, pass);
}

/** The visible rows, in the order of the document. Those of a table in a cell are not among them. */
export const markedRowsOf = perPass((part: Element, pass): Element[] =>
  displayedChildren(part, pass).flatMap((child) => {
    if (isCell(child)) return [];
    // Looking at each cell would take most of the time for a long table.
    if (child instanceof HTMLTableRowElement && child.cells.length > 0)
      return isRow(child) && isVisibleToUser(child, pass) ? child : [];
    const isShownRow = isRow(child) && isVisibleToUser(child, pass) && cellsOf(child, pass).length > 0;
    return [...(isShownRow ? [child] : []), ...markedRowsOf(child, pass)];
  }),
);

/** A row may have no box of its own, as in a CSS grid. */
export function rowBox(row: Element, pass: Pass): DOMRect {
  return boxOf(displayOf(row, pass) === "contents" ? (cellsOf(row, pass)[0] ?? row) : row, pass);
}

/** The `thead`, `tbody` or `tfoot` that the row is in. */
export function sectionOf(row: Element): string | undefined {
  return /^t(?:head|body|foot)$/.exec(parentOf(row)?.localName ?? "")?.[0];
}

export const isHeaderRow = perPass((row: Element, pass): boolean => {
  if (sectionOf(row) === "thead") return true;
  if (row instanceof HTMLTableRowElement && !row.querySelector("th,[role]")) return false;
  const cells = cellsOf(row, pass);
  if (cells.some((cell) => cell.matches("[role~=columnheader],th[scope^=col i]"))) return true;
  const headers = cells.filter((cell) => cell.matches("th:not([scope^=row i],[role~=rowheader])"));
  return (
    (headers.length > 1 || headers[0] === cells.at(-1)) &&
    cells.every((cell) => headers.includes(cell) || shownText(cell, pass) === "")
  );
});

/** The rows in an element that marks none, but has a table's header above it: boxes that line up with the headings. */
function alignedRowsOf(part: Element, headings: Element[], pass: Pass): Element[] {
  const children = displayedChildren(part, pass);
  const linesUp = (cell: Element, index: number): boolean =>
    Math.abs(boxOf(cell, pass).left - boxOf(headings[index] ?? part, pass).left) < 2;
  const isAligned = children.length > 1 && headings.length - children.length <= 1 && children.every(linesUp);
  if (isAligned) return isVisibleToUser(part, pass) ? [part] : [];
  return children.flatMap((child) => alignedRowsOf(child, headings, pass));
}

export const rowsOf = perPass((table: Table, pass): Element[] => {
  const lastHeader = markedRowsOf(table[0], pass).at(-1);
  return table.flatMap((part) =>
    part === table[0] || isTable(part) || !lastHeader
      ? markedRowsOf(part, pass)
      : alignedRowsOf(part, cellsOf(lastHeader, pass), pass),
  );
});

/** The table that an element is, or is in. A grid may be built of several `<table>` elements, which are not tables then. */
export function tableAround(element: Element): Element | undefined {
  const table = closest(element, isTable);
  const outer = table && closest(parentOf(table), (each) => isTable(each) || isRow(each));
  return outer && isTable(outer) ? tableAround(outer) : table;
}
