import { clip } from "#protocol/text.ts";
import { isClickable } from "../aria/clickable.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { placeholderOf, shownValue, stateWords } from "../aria/states.ts";
import { boxOf, type Pass, perPass } from "../dom/pass.ts";
import { fold } from "../dom/text.ts";
import { contextOf } from "../structure/context.ts";
import { drawnStates } from "../structure/drawn-state.ts";
import { labelOf } from "../structure/labels.ts";
import { MAX_ROW_HEIGHT } from "../structure/regions.ts";
import { isRow, rowsAround } from "../structure/rows.ts";
import { shown } from "./baseline.ts";
import { linkNode } from "./lines.ts";
import type { OutlineNode } from "./node.ts";
import { type Line, linesOf } from "./reading.ts";
import { type Printed, printedLines } from "./repeats.ts";
import { isControlPart } from "./row-line.ts";
import { outlineTree } from "./walk.ts";

function queryTest(query: string): (text: string) => boolean {
  if (!query.includes("*")) {
    const words = fold(query).split(" ");
    return (text) => words.every((word) => text.includes(word));
  }
  const parts = fold(query).split("*");
  return (text) => {
    let from = 0;
    return parts.every((part) => {
      const at = text.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
}

function ownWordsOf({ element, line }: OutlineNode, pass: Pass): string {
  const printed = line.replace(/^ /, "").replace(/ options ".*/, "");
  return fold(
    `${roleOf(element)} ${maskText(labelOf(element, pass))} ${placeholderOf(element)} ${shownValue(element, pass) ?? ""} ${printed}`,
  );
}

/**
 * What `find WORDS` lists: the snapshot's elements that match. Those that match by their own text come before those
 * that match by their context.
 */
export function findByWords(query: string, pass: Pass): Element[] {
  const matchesQuery = queryTest(query);
  const byOwnText = new Set<Element>();
  const byContext = new Set<Element>();
  const words = fold(query).split(/[ *]/).filter(Boolean);
  const isPrintedWhole = ({ element, row }: OutlineNode): boolean =>
    [element, ...(row?.parts ?? []).map(({ node }) => node.element)].some(
      (match) => byOwnText.has(match) && rowNodeOf(match, pass)?.element === element,
    );
  const visit = (node: OutlineNode, rowWords?: string): void => {
    const isOfControl = node.kind === "control";
    const controls = isOfControl ? [node] : (node.links ?? []).map(linkNode);
    for (const control of controls) {
      const own = ownWordsOf(control, pass);
      if (matchesQuery(own)) byOwnText.add(control.element);
      // A row that matches is listed itself, with all of its controls.
      else if (rowWords !== undefined && !words.some((word) => own.includes(word))) continue;
      else if (matchesQuery(`${own} ${fold(rowWords ?? contextOf(control.element, pass))}`))
        byContext.add(control.element);
    }
    const matchedBefore = byOwnText.size;
    for (const part of node.row?.parts ?? []) visit(part.node, node.words);
    const isListed = byOwnText.size > matchedBefore || controls.some(({ element }) => byOwnText.has(element));
    if (!isOfControl && rowWords === undefined && !isListed && node.words && matchesQuery(fold(node.words)))
      byOwnText.add(node.element);
    // A row that is not printed whole does not show its texts with the control that has matched.
    const texts = isListed ? (node.row?.parts.filter((part) => !isControlPart(part)) ?? []) : [];
    for (const { node: text } of texts)
      if (matchesQuery(fold(text.words ?? "")) && !isPrintedWhole(node)) byOwnText.add(text.element);
    for (const child of node.children) visit(child);
  };
  for (const node of outlineTree({ standIn: "" }, pass)) visit(node);
  return [...byOwnText, ...byContext];
}

/** How many wrappers that look like rows may lie between an element and its row. */
const MAX_ROWS = 3;

const lineOfRow = perPass((row: Element, pass): OutlineNode | undefined => {
  if (boxOf(row, pass).height > MAX_ROW_HEIGHT) return undefined;
  const [node, second] = outlineTree({ root: row }, pass);
  return node?.row && node.element === row && !second ? node : undefined;
});

function rowNodeOf(element: Element, pass: Pass): OutlineNode | undefined {
  const rows = [...(isRow(element, pass) ? [element] : []), ...rowsAround(element, pass).slice(0, MAX_ROWS)];
  return rows.map((row) => lineOfRow(row, pass)).findLast(Boolean);
}

/**
 * For each match, the line of the row that it is or is in, as a look has it. The agent has then been shown those.
 * A row in which a control has matched keeps all of its controls.
 */
export function rowsOf(found: Element[], pass: Pass): (Printed | undefined)[] {
  const nodes = found.map((element) => rowNodeOf(element, pass));
  const rows = [...new Set(nodes)].filter((node) => node !== undefined);
  const lines = linesOf(
    rows.map((node) => ({ ...node, children: [] })),
    pass,
  );
  shown.add(lines);
  const isByControl = ({ node }: Line): boolean =>
    node.row?.parts.some((part) => isControlPart(part) && found.includes(part.node.element)) === true;
  const [whole, brief] = [lines.filter(isByControl), lines.filter((line) => !isByControl(line))];
  const printed = new Map([
    ...whole.flatMap((line) => [...printedLines([line], "look", pass)]),
    ...printedLines(brief, "look", pass),
  ]);
  return nodes.map((node) => node && printed.get(lines[rows.indexOf(node)] as Line));
}

/** What `find` tells of a control besides its name, as far as it has any. */
export function stateOf(element: Element, pass: Pass): { value?: string; states?: string[] } {
  if (!isControl(element) && !isClickable(element, pass)) return {};
  const [value, states] = [shownValue(element, pass), [...stateWords(element), ...drawnStates(element, pass)]];
  return { ...(value && { value: clip(value, 200) }), ...(states.length > 0 && { states }) };
}
