import { isClickable } from "../aria/clickable.ts";
import { roleOf } from "../aria/roles.ts";
import { displayOf, type Pass } from "../dom/pass.ts";
import { childrenOf, closest } from "../dom/tree.ts";
import { nodeOf, type OutlineNode } from "./node.ts";

/** A row with more parts than this gets a line for each cell. */
const MAX_INLINE_PARTS = 30;

export const CELL_ROLES = /^(?:cell|gridcell|columnheader|rowheader)$/;

interface Cell {
  element: Element;
  nodes: OutlineNode[];
}

/** A row is one line if its cells hold only text and links. Otherwise each cell has one, so that the columns line up. */
export function rowNodes(row: Element, ref: string | undefined, inner: OutlineNode[], pass: Pass): OutlineNode[] {
  const label = [ref, "row", row.getAttribute("aria-selected") === "true" && "selected"].filter(Boolean).join(" ");
  const cells = cellsOf(row, inner, pass);
  if (cells && inner.length <= MAX_INLINE_PARTS && inner.every((node) => inline(node) !== undefined)) {
    const line = [label, ...cells.map(({ nodes }) => `"${nodes.map(inline).join(" ")}"`)].join(" ");
    const links = inner.flatMap((node) => node.links ?? []);
    return [{ ...nodeOf("structure", row, line), words: inner.map((node) => node.words).join(" "), links }];
  }
  const lines = cells && cells.length > 1 ? cells.map(cellNode) : inner;
  return lines.length > 1 || ref ? [nodeOf("structure", row, label, lines)] : lines;
}

function cellNode({ element, nodes }: Cell): OutlineNode {
  const [only, second] = nodes;
  if (!only) return nodeOf("text", element, '""');
  return second ? nodeOf("structure", element, "cell", nodes) : only;
}

/** A row's lines by the cell that they are in. `undefined` if one is in none. */
function cellsOf(row: Element, inner: OutlineNode[], pass: Pass): Cell[] | undefined {
  const declared = declaredCells(row, pass);
  const elements = declared.length > 0 ? declared : shownChildren(row, pass);
  const cells = new Map(elements.map((element): [Element, Cell] => [element, { element, nodes: [] }]));
  for (const node of inner) {
    const cell = cells.get(closest(node.element, (outer) => outer === row || cells.has(outer)) ?? row);
    if (!cell) return undefined;
    cell.nodes.push(node);
  }
  return inOrder([...cells.values()], "aria-colindex");
}

function shownChildren(parent: Element, pass: Pass): Element[] {
  return childrenOf(parent).filter(
    (child): child is Element => child instanceof Element && displayOf(child, pass) !== "none",
  );
}

/** A grid may wrap some of a row's cells, and put spacers between them. */
function declaredCells(parent: Element, pass: Pass): Element[] {
  return shownChildren(parent, pass).flatMap((child) =>
    /^t[dh]$/.test(child.localName) || CELL_ROLES.test(roleOf(child)) ? child : declaredCells(child, pass),
  );
}

/** A grid that reuses its elements has them in any order, and tells the real one by an attribute. */
export function inOrder<Item extends { element: Element }>(items: Item[], attribute: string): Item[] {
  const indexOf = ({ element }: Item): number => Number(element.getAttribute(attribute));
  return items.every(indexOf) ? items.toSorted((a, b) => indexOf(a) - indexOf(b)) : items;
}

function inline({ kind, line, children, links }: OutlineNode): string | undefined {
  if (children.length > 0) return undefined;
  if (kind === "text") return line.slice(1, -1);
  const [, ref, name] = (links && /^(@e\d+) link "(.*)"$/.exec(line)) ?? [];
  return ref && `[${name}](${ref})`;
}

/** Whether a cell can itself be used: it takes the focus or a click, or it sorts its column. */
export function isUsableCell(cell: Element, pass: Pass): boolean {
  return (
    cell.hasAttribute("tabindex") || isClickable(cell, pass) || /cending$/.test(cell.getAttribute("aria-sort") ?? "")
  );
}
