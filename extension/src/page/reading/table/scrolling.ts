/** Where a table scrolls, and whether it keeps room for more than it has drawn. */

import type { ScrollRange, TableView } from "../../../common/table-view.ts";
import { boxOf, cutsOverflow, type Pass, styleOf } from "../../dom/pass.ts";
import { closest, contains, pageScroller, parentOf } from "../../dom/tree.ts";
import { sidesByThumb } from "../../screen/drawn-scrollbar.ts";
import { cellsOf, displayedChildren, isTable, rowBox, type Table } from "./structure.ts";

export interface Scrollers {
  vertical: Element;
  horizontal: Element;
}

export function verticalRange(area: Element): ScrollRange {
  return { position: area.scrollTop, max: area.scrollHeight - area.clientHeight, size: area.clientHeight };
}

export function horizontalRange(area: Element): ScrollRange {
  return { position: Math.abs(area.scrollLeft), max: area.scrollWidth - area.clientWidth, size: area.clientWidth };
}

/** The areas that move these rows. Rows of pinned columns may lie outside them, so the one with most to scroll is taken. */
export function scrollersOf(rows: Element[], pass: Pass): Scrollers {
  const parents = [...new Set(rows.map(parentOf))];
  const find = (overflow: "overflowX" | "overflowY", rangeOf: (area: Element) => ScrollRange): Element => {
    const scrolls = (area: Element): boolean => {
      const style = styleOf(area, pass)[overflow];
      if (area === document.documentElement || !/auto|scroll|hidden/.test(style)) return false;
      const { max, size } = rangeOf(area);
      // A page that draws its own scroll bar hides the overflow. A few pixels of that are only cut off.
      return max > (style === "hidden" ? size / 4 : 1);
    };
    const areas = parents.flatMap((parent) => closest(parent, scrolls) ?? []);
    return areas.sort((a, b) => rangeOf(b).max - rangeOf(a).max)[0] ?? pageScroller();
  };
  return { vertical: find("overflowY", verticalRange), horizontal: find("overflowX", horizontalRange) };
}

function viewBox(area: Element, pass: Pass): DOMRect {
  return area === pageScroller() ? new DOMRect(0, 0, area.clientWidth, area.clientHeight) : boxOf(area, pass);
}

/** Turns a position in the viewport into one in the area's content. */
export function topIn(area: Element, y: number, pass: Pass): number {
  return y - viewBox(area, pass).top - area.clientTop + area.scrollTop;
}

export function isRightToLeft(area: Element, pass: Pass): boolean {
  return styleOf(area, pass).direction === "rtl";
}

/** Where a cell starts in the area's content. For a pinned cell, where it is while the area is scrolled to its side. */
export function leftIn(area: Element, cell: Element, pass: Pass): number {
  const [box, view] = [boxOf(cell, pass), viewBox(area, pass)];
  const { position, insetInlineStart, insetInlineEnd } = styleOf(cell, pass);
  const range = horizontalRange(area);
  const inView = isRightToLeft(area, pass) ? view.right - box.right : box.left - view.left;
  if (position === "sticky" && insetInlineStart !== "auto") return inView;
  if (position === "sticky" && insetInlineEnd !== "auto") return inView + range.max;
  const row = boxOf(parentOf(cell) ?? cell, pass);
  const isBeside = row.width > 0 && (row.right <= view.left + 1 || row.left >= view.right - 1) && !contains(area, cell);
  return inView + (isBeside ? (inView < 0 ? 0 : range.max) : range.position);
}

/** The top and bottom of the largest box that holds the table's body and nothing else. */
export function extentOf(table: Table, area: Element, pass: Pass): [top: number, bottom: number] {
  const hasOtherContent = (outer: Element, inner: Element): boolean =>
    displayedChildren(outer, pass).some((child) => child !== inner && child.textContent.trim() !== "");
  let box = table[1] ?? table[0];
  for (let outer = parentOf(box); outer && !contains(box, area); outer = parentOf(box)) {
    if (outer === document.body || hasOtherContent(outer, box)) break;
    box = outer;
  }
  if (contains(box, area)) return [0, area.scrollHeight];
  return [topIn(area, boxOf(box, pass).top, pass), topIn(area, contentBottom(box, pass), pass)];
}

/** Where a box would end if it were not stretched to the height of a column beside it. */
function contentBottom(box: Element, pass: Pass): number {
  const { bottom, top } = boxOf(box, pass);
  const { minHeight, paddingBottom } = styleOf(box, pass);
  const hasOwnHeight = /px$/.test(String(box.computedStyleMap().get("height"))) || Number.parseFloat(minHeight) > 0;
  const children = displayedChildren(box, pass);
  if (hasOwnHeight || isTable(box) || children.length === 0) return bottom;
  const end = children.reduce((most, child) => Math.max(most, contentBottom(child, pass)), top);
  return end + Number.parseFloat(paddingBottom);
}

/** Empty room of less than this share of the view may be padding. */
const MIN_ROOM = 0.5;

export function roomAround(
  table: Table,
  body: Element[],
  { vertical, horizontal }: Scrollers,
  pass: Pass,
): TableView["room"] {
  const [start, end] = extentOf(table, vertical, pass);
  const boxes = body.map((row) => rowBox(row, pass));
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Number.POSITIVE_INFINITY);
  const bottom = boxes.reduce((most, box) => Math.max(most, box.bottom), Number.NEGATIVE_INFINITY);
  const least = vertical.clientHeight * MIN_ROOM;
  // A box that only fills the view has no rows in its empty part.
  const isLong = body.length > 0 && end - start > vertical.clientHeight + least;
  const view = closest(body[0] ? parentOf(body[0]) : null, (outer) => cutsOverflow(outer, pass));
  const drawn = isLong || !view ? undefined : sidesByThumb(view, pass);
  return {
    above: drawn?.above ?? (isLong && vertical.scrollTop > 0 && topIn(vertical, top, pass) - start > least),
    below: drawn?.below ?? (isLong && end - topIn(vertical, bottom, pass) > least),
    beside: hasRoomBeside(body, horizontal, pass),
  };
}

/** Whether the first row is much wider than its cells. An empty cell as wide as that only holds the room. */
function hasRoomBeside(body: Element[], area: Element, pass: Pass): boolean {
  const [first] = body;
  if (!first) return false;
  const least = area.clientWidth * MIN_ROOM;
  const { top, width } = rowBox(first, pass);
  const drawn = body
    .filter((row) => rowBox(row, pass).top === top)
    .flatMap((row) => cellsOf(row, pass))
    .filter((cell) => cell.hasChildNodes() || boxOf(cell, pass).width < least)
    .reduce((sum, cell) => sum + boxOf(cell, pass).width, 0);
  return width > area.clientWidth && width - drawn > least;
}
