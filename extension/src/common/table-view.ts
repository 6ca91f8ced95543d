/** What the page script tells the worker about a table. Positions are in pixels from the start of its scrolled content. */
import type { ElementSummary } from "#protocol/target.ts";

export interface DrawnCell {
  /** From 0: by `aria-colindex`, or else by the cells before it. */
  column: number;
  /** In a list, where other views may have other columns: what tells this one in all of them. */
  slot?: string;
  span: number;
  /** From the side that the text starts on. */
  left: number;
  text: string;
}

export interface DrawnRow {
  /** Its `aria-rowindex`. */
  index?: number;
  top: number;
  height: number;
  cells: DrawnCell[];
}

export interface ScrollRange {
  position: number;
  max: number;
  /** How much is in view. */
  size: number;
}

/** The rows that are in the document right now, in the order that they are shown. */
export interface TableView {
  header: DrawnRow[];
  body: DrawnRow[];
  footer: DrawnRow[];
  /** How many rows follow `body` that were not asked for. */
  unread: number;
  /** `aria-rowcount`, which is -1 when the page does not know it either. */
  rowCount?: number;
  /** `aria-colcount`. */
  columnCount?: number;
  hasColumnIndexes: boolean;
  isBusy: boolean;
  /** It has text, but nothing that is marked as a row. */
  hasUnmarkedRows: boolean;
  /** The table keeps empty room there, for rows or columns that it has not drawn. */
  room: { above: boolean; below: boolean; beside: boolean };
  /** The vertical position at which its first row is in view. */
  start: number;
  vertical: ScrollRange;
  horizontal: ScrollRange;
}

export interface TableViewOptions {
  /** What the scroll starts is followed as an action's work is. */
  isAction?: boolean;
  key: number;
  /** Scrolls first, and lets the page draw. */
  scroll?: { top: number; left: number };
  /** Leaves out the rows that are more than a screen above the view. */
  fromView?: boolean;
  maxRows: number;
}

export interface ListedTable {
  /** Names it in later calls to the same document. */
  key: number;
  /** The texts of its last header row. */
  headings: string[];
  /** For a list of like rows: what finds it again on its next page, where it may have only one. */
  list?: { css: string; rows: string };
}

export interface TableSummary {
  element: ElementSummary;
  rows: number;
}

/** What a table's pager, count or button for more says of the rows that it does not show. */
export interface Paging {
  hasRowsBefore: boolean;
  hasRowsAfter: boolean;
  /** How many rows there are on all pages. */
  total?: number;
  /** The control that brings the next ones. */
  next?: ElementSummary;
  /** Only its place under the table speaks for it. */
  isGuessed?: boolean;
}
