/** How the lines inside a block are put together. */
import { nameOf } from "../aria/name.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { isRow } from "../structure/rows.ts";
import { withName } from "./lines.ts";
import { nodeOf, noteOn, type OutlineNode } from "./node.ts";
import { inOrder } from "./table-row.ts";
import { declaredRest, hasUndrawnRoom } from "./undrawn.ts";

/** Roles that get a line when there is something in them, and those that need a name as well. */
export const STRUCTURE =
  /^(?:list|table|grid|treegrid|dialog|alertdialog|alert|status|navigation|main|banner|contentinfo|complementary|search|article|tablist|tabpanel|menu|menubar|listbox|tree|radiogroup|toolbar|blockquote|tooltip|log|feed)$/;
const NAMED_STRUCTURE = /^(?:form|region|group)$/;

/** The lines of a block that is not a row or a control: below a line of its own if that tells something, or else as they are. */
export function blockNodes(element: Element, role: string, lines: OutlineNode[], pass: Pass): OutlineNode[] {
  const structural = STRUCTURE.test(role);
  const inner = withRest(element, role, lines, pass);
  const name = structural || NAMED_STRUCTURE.test(role) ? normalizeText(nameOf(element, pass)) : "";
  // A legend or caption is already the name.
  if (name && inner.length > 1 && inner[0]?.kind === "text" && inner[0].words === name && !inner[0].links?.length)
    inner.shift();
  if (name || (structural && (inner.length > 1 || role !== "list" || inner[0]?.kind === "structure")))
    return [{ ...nodeOf("structure", element, withName(role, name), inner), words: name }];
  if (inner.length > 1 && role === "listitem") return [nodeOf("structure", element, role, inner)];
  const isCard =
    inner.length > 1 &&
    inner.length <= 20 &&
    inner.some(({ kind }) => kind === "control") &&
    inner.some(({ kind }) => kind !== "control") &&
    isRow(element, pass);
  return isCard ? [nodeOf("structure", element, "group", inner)] : inner;
}

/** Adds a note on what is not drawn. */
function withRest(element: Element, role: string, inner: OutlineNode[], pass: Pass): OutlineNode[] {
  const declared = role === "generic" ? undefined : declaredRest(element, role, pass);
  if (declared) {
    const drawn = inner.filter(({ kind }) => kind !== "note");
    return [...inOrder(drawn, "aria-rowindex"), noteOn(element, declared)];
  }
  if (!hasUndrawnRoom(element, inner, pass)) return role.endsWith("grid") ? inOrder(inner, "aria-rowindex") : inner;
  return [...inner, noteOn(element, "only the part near the view is drawn; `scroll` gets more")];
}

/** Drops a text line that a nameless control next to it already prints as its `near` text. */
export function withoutRepeatedText(nodes: OutlineNode[]): OutlineNode[] {
  if (nodes.length < 2) return nodes;
  const repeats = (node: OutlineNode, neighbour: OutlineNode | undefined): boolean =>
    neighbour?.near === node.words && (node.words?.length ?? 0) <= 80 && !node.links?.length;
  return nodes.filter(
    (node, index) =>
      node.kind !== "text" || !node.words || !(repeats(node, nodes[index - 1]) || repeats(node, nodes[index + 1])),
  );
}

/** Puts a column of line numbers on one line. */
export function withNumbersJoined(nodes: OutlineNode[]): OutlineNode[] {
  const [first] = nodes;
  if (!first || nodes.length < 2 || !nodes.every(({ line }) => /^"\d+(?: \d+)*"$/.test(line))) return nodes;
  const words = nodes
    .map((node) => node.words ?? "")
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .join(" ");
  return [{ ...first, line: `"${words}"`, words }];
}
