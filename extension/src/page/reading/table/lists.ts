/** Finds lists of like rows or cards, which `table` reads as it does a table. */
import { roleOf } from "../../aria/roles.ts";
import type { Pass } from "../../dom/pass.ts";
import { parentOf } from "../../dom/tree.ts";
import { blockerOf, isVisibleToUser } from "../../dom/visibility.ts";
import { isBoundary, isRow, peersOf, rowsAround } from "../../structure/rows.ts";
import { partsOf } from "./list-cells.ts";

/** For the element around a list: the selector of its rows, which begins with `>`. */
const rowSelectors = new WeakMap<Element, string>();

interface List {
  around: Element;
  selector: string;
  rows: number;
  /** How many kinds of text most of its rows have. */
  width: number;
}

const SAMPLE_ROWS = 8;
const MAX_WIDTH = 8;

export const rowSelectorOf = (element: Element): string | undefined => rowSelectors.get(element);

export function asList(around: Element, rowSelector: string): Element {
  rowSelectors.set(around, rowSelector);
  return around;
}

export function listRowsOf(around: Element, pass: Pass, selector: string = rowSelectorOf(around) ?? ""): Element[] {
  return [...around.querySelectorAll(`:scope ${selector}`)].filter((row) => isVisibleToUser(row, pass));
}

/** The tag, and the class that the element has in common with all of its like. */
export function templateOf(element: Element, pass: Pass): string {
  const shared = [...element.classList].find((name) =>
    peersOf(element, pass).every((peer) => peer.classList.contains(name)),
  );
  return CSS.escape(element.localName) + (shared ? `.${CSS.escape(shared)}` : "");
}

function measured(around: Element, selector: string, pass: Pass): List {
  const rows = listRowsOf(around, pass, selector);
  const sample = rows
    .slice(0, SAMPLE_ROWS)
    .map((row) => partsOf(row, pass).flatMap(({ slot, text }) => (text ? slot : [])));
  const isUsual = (slot: string): boolean =>
    slot !== "url" && sample.filter((slots) => slots.includes(slot)).length > sample.length / 2;
  const width = Math.max(0, ...sample.map((slots) => slots.filter(isUsual).length));
  return { around, selector, rows: rows.length, width: Math.min(MAX_WIDTH, width) };
}

/** A list may be split into groups that are alike, such as days or the lines of a grid. It ends at `limit`. */
function listOf(row: Element, limit: Element | undefined, pass: Pass): List[] {
  let [around, selector] = [parentOf(row), `> ${templateOf(row, pass)}`];
  if (!around || around !== row.parentElement) return [];
  const own = measured(around, selector, pass);
  for (let level = 0; level < 2 && around !== limit && around.parentElement; level++) {
    const isGroup = isRow(around, pass);
    [selector, around] = [`> ${templateOf(around, pass)} ${selector}`, around.parentElement];
    const whole = isGroup && own.width > 1 ? measured(around, selector, pass) : own;
    if (whole.rows > own.rows) return [whole];
  }
  return [own];
}

function listsIn(root: Element, pass: Pass): List[] {
  const lists: List[] = [];
  const visit = (element: Element): void => {
    const children = [...element.children].filter((child) => child.localName !== "svg" && child.checkVisibility());
    const rows = children.filter((child) => isRow(child, pass));
    const kinds = Map.groupBy(rows, (row) => templateOf(row, pass))
      .values()
      .toArray();
    for (const [first] of kinds) if (first) lists.push(...listOf(first, root, pass));
    // Of a long list, the first rows tell what is in all of them.
    const skipped = new Set(kinds.flatMap((alike) => alike.slice(SAMPLE_ROWS)));
    for (const child of children) if (!skipped.has(child) && !isBoundary(child)) visit(child);
  };
  visit(root);
  return lists.filter(({ around, width }) => width > 0 && !blockerOf(around, pass));
}

/** Of two that hold as much, the inner one has the records, and the outer one their groups. */
const largest = (lists: List[]): List | undefined =>
  lists.toReversed().toSorted((a, b) => b.rows * b.width - a.rows * a.width)[0];

/** The element around the list that an element holds, or else is in. Without one, around the page's largest list. */
export function listAt(element: Element | undefined, pass: Pass): Element | undefined {
  const inside = listsIn(element ?? document.querySelector("main,[role=main]") ?? document.body, pass);
  const wide = largest(inside.filter(({ rows, width }) => width > 1 && rows > (element ? 1 : 2)));
  const rows = element ? [element, ...rowsAround(element, pass)].filter((each) => isRow(each, pass)) : [];
  const outer = rows
    .slice(0, 4)
    .flatMap((row) => listOf(row, undefined, pass))
    .filter(({ width }) => width > 0);
  const declared = element && roleOf(element) === "list" ? inside.find(({ around }) => around === element) : undefined;
  const list =
    declared ??
    wide ??
    outer.find(({ rows, width }) => rows > 1 && width > 1) ??
    (element && largest(inside)) ??
    outer[0];
  return list && asList(list.around, list.selector);
}
