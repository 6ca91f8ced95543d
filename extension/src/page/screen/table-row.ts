import { isClickable } from "../aria/clickable.ts";
import { roleOf } from "../aria/roles.ts";
import { displayOf, type Pass } from "../dom/pass.ts";
import { childrenOf, closest } from "../dom/tree.ts";
import { nodeOf, type OutlineNode } from "./node.ts";
import { asOneLine, fitsOnLine, isControlPart, partsOf, rowNode } from "./row-line.ts";

/** A row with more lines than this only lays the page out. */
const MAX_TEXTS = 60;

export const CELL_ROLES = /^(?:cell|gridcell|columnheader|rowheader)$/;

interface Cell {
  element: Element;
  nodes: OutlineNode[];
}

/** A table's row is one line, unless a cell holds a list or a table. Then each cell has one, so that the columns line up. */
export function rowNodes(row: Element, head: string, inner: OutlineNode[], pass: Pass): OutlineNode[] {
  const own = inner.filter(({ isLayer }) => !isLayer);
  const cells = cellsOf(row, own, pass);
  const columns = cells?.map(partsOfCell) ?? [undefined];
  const parts = columns.flatMap((nodes, column) => nodes?.map((node) => ({ node, column })) ?? []);
  if (
    !columns.includes(undefined) &&
    fitsOnLine(parts.filter(isControlPart).map(({ node }) => node)) &&
    own.length <= MAX_TEXTS
  )
    return [
      rowNode(
        row,
        head,
        parts,
        inner.filter(({ isLayer }) => isLayer),
      ),
    ];
  const line = cells ? undefined : asOneLine(row, head, inner, pass);
  if (line) return [line];
  const lines = cells && cells.length > 1 ? [...cells.map(cellNode), ...inner.filter(({ isLayer }) => isLayer)] : inner;
  return lines.length > 1 || head.startsWith("@") ? [nodeOf("structure", row, head, lines)] : lines;
}

/** Texts and links that follow each other in a cell are one part. */
function partsOfCell({ element, nodes }: Cell): OutlineNode[] | undefined {
  const nested = nodes.map(partsOf);
  if (nested.includes(undefined) || nodes.filter(({ row }) => row).length > 1) return undefined;
  const parts: OutlineNode[] = [];
  for (const node of nested.flatMap((each) => each ?? [])) {
    const [text, last] = [inline(node), parts.at(-1)];
    if (text === undefined) parts.push(node);
    else if (last?.kind !== "text") parts.push({ ...node, kind: "text", line: `"${text}"` });
    else {
      const links = [...(last.links ?? []), ...(node.links ?? [])];
      const joined = {
        line: `${last.line.slice(0, -1)}; ${text}"`,
        words: `${last.words} ${node.words}`,
        short: undefined,
      };
      parts[parts.length - 1] = { ...last, ...joined, links };
    }
  }
  // A label's text is in the line of its field.
  return parts.length > 0 || element.querySelector(":scope > label[for]")?.textContent
    ? parts
    : [nodeOf("text", element, '""')];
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
