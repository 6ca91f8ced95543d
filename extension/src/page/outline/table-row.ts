import { displayOf, type Pass } from "../dom/pass.ts";
import type { OutlineNode } from "./node.ts";

const MAX_PARTS = 30;

/** A row's lines by the cell that they are in. `undefined` if one is in none. */
export function cellsOf(
  row: Element,
  inner: OutlineNode[],
  pass: Pass,
): { cell: Element; nodes: OutlineNode[] }[] | undefined {
  const cells = [...row.children]
    .filter((cell) => displayOf(cell, pass) !== "none")
    .map((cell) => ({ cell, nodes: inner.filter(({ element }) => cell.contains(element)) }));
  return cells.flatMap(({ nodes }) => nodes).length === inner.length ? cells : undefined;
}

/**
 * The cells of a row on one line, in which an empty cell keeps its place. `undefined` unless they hold only text and
 * links.
 */
export function cellsInline(row: Element, inner: OutlineNode[], pass: Pass): string | undefined {
  if (inner.length > MAX_PARTS || inner.some((node) => inline(node) === undefined)) return undefined;
  return cellsOf(row, inner, pass)
    ?.map(({ nodes }) => `"${nodes.map(inline).join(" ")}"`)
    .join(" ");
}

function inline({ kind, line, children }: OutlineNode): string | undefined {
  if (children.length > 0) return undefined;
  if (kind === "text") return line.slice(1, -1);
  const [, ref, name] = /^(@e\d+) link "((?:[^"\\]|\\.)*)"$/.exec(line) ?? [];
  return ref && `[${name}](${ref})`;
}
