/** How the lines inside a block are put together. */

import { nameOf } from "../aria/name.ts";
import type { Pass } from "../dom/pass.ts";
import { positionOf } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { drawnStates } from "../structure/drawn-state.ts";
import { floats, isDialogBox } from "../structure/layers.ts";
import { isRow } from "../structure/rows.ts";
import { withName } from "./lines.ts";
import { nodeOf, noteOn, type OutlineNode } from "./node.ts";
import { asOneLine } from "./row-line.ts";
import { inOrder } from "./table-row.ts";
import { declaredRest, hasUndrawnRoom } from "./undrawn.ts";

/** Roles that get a line when there is something in them, and those that need a name as well. */
export const STRUCTURE =
  /^(?:list|table|grid|treegrid|dialog|alertdialog|alert|status|navigation|main|banner|contentinfo|complementary|search|article|tablist|tabpanel|menu|menubar|listbox|tree|radiogroup|toolbar|blockquote|tooltip|log|feed)$/;
const NAMED_STRUCTURE = /^(?:form|region|group)$/;

const LAYER_ROLES = /^(?:dialog|alertdialog|menu|listbox)$/;

/**
 * The lines of a block that is not a table's row or a control: as one line if it is a row, below a line of its own if
 * that tells something, or else as they are. `refOf` gives the ref that a dialog, menu or list over the page gets.
 */
export function blockNodes(
  element: Element,
  declared: string,
  lines: OutlineNode[],
  refOf: () => string,
  pass: Pass,
): OutlineNode[] {
  const role = isDialogBox(element, pass) && !declared.endsWith("dialog") ? "dialog" : declared;
  const structural = STRUCTURE.test(role);
  const inner = withRest(element, role, lines, pass);
  const name = structural || NAMED_STRUCTURE.test(role) ? normalizeText(nameOf(element, pass)) : "";
  // A legend, a caption or a dialog's heading is already the name.
  const [first] = inner;
  const repeatsName =
    first?.kind === "text" || (first?.kind === "heading" && role.endsWith("dialog") && !first.children[0]);
  if (name && inner.length > 1 && repeatsName && first.words === name && !first.links?.length) inner.shift();
  const isPopup = /^(?:generic|list|none)$/.test(role) && isPopupOf(element, inner, pass);
  if (LAYER_ROLES.test(role) || isPopup) {
    const line = `${refOf()} ${withName(isPopup ? "popup" : role, name)}`.trimStart();
    return [{ ...nodeOf("structure", element, line, inner), words: name, isLayer: true }];
  }
  const isItem = inner.length > 1 && !name && (role === "article" || !structural) && isRow(element, pass);
  const row = isItem && asOneLine(element, ["row", ...drawnStates(element, pass)].join(" "), inner, pass);
  if (row) return [row];
  if (name || (structural && (inner.length > 1 || role !== "list" || first?.kind === "structure")))
    return [{ ...nodeOf("structure", element, withName(role, name), inner), words: name }];
  if (inner.length > 1 && role === "listitem") return [nodeOf("structure", element, role, inner)];
  const isCard =
    isItem &&
    inner.length <= 20 &&
    inner.some(({ kind }) => kind === "control") &&
    inner.some(({ kind }) => kind === "text") &&
    inner[0]?.kind !== "heading";
  return isCard ? [nodeOf("structure", element, "group", inner)] : inner;
}

/** A box that floats and offers a choice. One around a menu or a dialog that has a role adds nothing to that. */
function isPopupOf(element: Element, inner: OutlineNode[], pass: Pass): boolean {
  const isUsable = (node: OutlineNode): boolean => node.line.includes("@e") || node.children.some(isUsable);
  const count = inner.length + (inner[0]?.children.length ?? 0);
  const isToast = positionOf(element, pass) === "fixed" && inner.some(({ kind }) => kind === "text") && count <= 4;
  return floats(element, pass) && !inner.some(({ isLayer }) => isLayer) && inner.some(isUsable) && !isToast;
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
    neighbour?.near === node.words && !neighbour?.replaced && (node.words?.length ?? 0) <= 80 && !node.links?.length;
  return nodes.filter((node, index) => {
    const [before, after] = [nodes[index - 1], nodes[index + 1]];
    const control = node.kind === "text" && node.words && [before, after].find((other) => repeats(node, other));
    if (control) control.replaced = { node, isBefore: control === after };
    return !control;
  });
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
