import { displayOf, type Pass } from "../dom/pass.ts";
import type { OutlineNode } from "./node.ts";

const MAX_PARTS = 30;

/**
 * The cells of a row on one line, in which an empty cell keeps its place. `undefined` unless they hold only text and
 * links.
 */
export function cellsInline(row: Element, inner: OutlineNode[], pass: Pass): string | undefined {
  if (inner.length > MAX_PARTS || inner.some((node) => inline(node) === undefined)) return undefined;
  const cells = [...row.children]
    .filter((cell) => displayOf(cell, pass) !== "none")
    .map((cell) => inner.filter(({ element }) => cell.contains(element)));
  return cells.flat().length === inner.length
    ? cells.map((nodes) => `"${nodes.map(inline).join(" ")}"`).join(" ")
    : undefined;
}

function inline({ kind, line, children }: OutlineNode): string | undefined {
  if (children.length > 0) return undefined;
  if (kind === "text") return line.slice(1, -1);
  const [, ref, name] = /^(@e\d+) link "((?:[^"\\]|\\.)*)"$/.exec(line) ?? [];
  return ref && `[${name}](${ref})`;
}
