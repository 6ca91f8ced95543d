/** A row is one line: its texts and its controls, in their order. */

import { boxOf, type Pass } from "../dom/pass.ts";
import { MAX_ROW_HEIGHT } from "../structure/regions.ts";
import { isDeclaredRow } from "../structure/rows.ts";
import { OPTIONS } from "./lines.ts";
import { nodeOf, type OutlineNode, type Part } from "./node.ts";

const MAX_PARTS = 40;
const MAX_LENGTH = 700;

/** A plain block with more controls than this is a toolbar. */
const MAX_CONTROLS = 8;

/** A block with more rows than this in it is their list. */
const MAX_INNER_ROWS = 2;

/** Lines that only hold others together. */
const GROUPING = /^(?:cell|group|list|listitem|row|toolbar|status)$/;

export const isControlPart = ({ node }: Part): boolean => node.kind === "control";

/** What a row says apart from its controls. */
export const textsOf = (parts: Part[]): string =>
  parts.flatMap((part) => (isControlPart(part) ? [] : part.node.line)).join();

/** The node and what is below it, side by side. `undefined` if that would lose their structure. */
export function partsOf(node: OutlineNode): OutlineNode[] | undefined {
  if (node.kind === "note" || node.kind === "frame" || node.isLayer) return undefined;
  const inner = [...(node.row?.parts.map((part) => part.node) ?? []), ...node.children];
  const head = node.row?.head ?? node.line;
  if (inner.length === 0) return [node];
  if (node.kind === "structure" && !GROUPING.test(head) && !head.startsWith("@")) return undefined;
  const below = inner.map(partsOf);
  if (below.includes(undefined) || (head === "list" && inner.length > 6)) return undefined;
  const own = GROUPING.test(head) ? [] : [{ ...node, line: head, children: [], row: undefined }];
  return [...own, ...below.flatMap((each) => each ?? [])];
}

/** In a row, a control needs no `near`: the row's texts say what it is for. A field keeps the label beside it. */
function withoutNear(node: OutlineNode): OutlineNode[] {
  const { bare, replaced } = node;
  if (!bare || (replaced && /^\S* ?(?:textbox|searchbox|combobox|spinbutton|slider)/.test(bare))) return [node];
  const control = { ...node, line: bare, bare: undefined, replaced: undefined };
  return !replaced ? [control] : replaced.isBefore ? [replaced.node, control] : [control, replaced.node];
}

export function rowNode(element: Element, head: string, given: Part[], children: OutlineNode[] = []): OutlineNode {
  const parts = given.flatMap(({ node, column }) => withoutNear(node).map((each) => ({ node: each, column })));
  const texts = parts.filter((part) => !isControlPart(part) || part.node.links?.length);
  return {
    ...nodeOf("structure", element, rowLine(head, parts), children),
    row: { head, parts },
    words: texts.map(({ node }) => node.words ?? "").join(" "),
  };
}

/**
 * A cell with several parts is in braces, so that the columns line up. A comma keeps a text from reading as a name.
 * With `joinsTexts`, texts that follow each other share their quotes, as in `"Ann | Oslo"`, which takes fewer tokens.
 */
export function rowLine(
  head: string,
  parts: Part[],
  lineOf: (node: OutlineNode) => string = ({ line }) => line,
  joinsTexts: boolean = false,
): string {
  const words = parts.map((part, index) => {
    const [before, after] = [parts[index - 1], parts[index + 1]];
    const isInCell = (other: Part | undefined): boolean => part.column !== undefined && other?.column === part.column;
    const isBraced = part.column !== parts.at(-1)?.column && (isInCell(before) || isInCell(after));
    const [opens, closes] = [isBraced && !isInCell(before), isBraced && !isInCell(after)];
    const comma = !closes && after?.node.line.startsWith('"') && !part.node.line.startsWith('"') ? "," : "";
    return `${opens ? "{" : ""}${lineOf(part.node)}${closes ? "}" : comma}`;
  });
  const isText = (word: string | undefined): boolean => joinsTexts && /^"[^|]+"$/.test(word ?? "");
  const joined = words.map((word, index) =>
    word
      .slice(Number(isText(word) && isText(words[index - 1])))
      .replace(/"$/, isText(word) && isText(words[index + 1]) ? " |" : '"'),
  );
  return [head, ...joined].join(" ");
}

export function fitsOnLine(parts: OutlineNode[]): boolean {
  // A row keeps its form when a choice takes the options away.
  const lengthOf = ({ kind, line }: OutlineNode): number =>
    (kind === "control" ? line.replace(OPTIONS, "$1") : line).length;
  return parts.length <= MAX_PARTS && parts.reduce((sum, part) => sum + lengthOf(part), 0) <= MAX_LENGTH;
}

/** The lines of a row or a card as one, with what has opened in it below. `undefined` for anything larger. */
export function asOneLine(element: Element, head: string, inner: OutlineNode[], pass: Pass): OutlineNode | undefined {
  const isBelow = (node: OutlineNode): boolean => node.isLayer === true || (node.line === "list" && !partsOf(node));
  const own = inner.filter((node) => !isBelow(node));
  const innerRows = own.filter(({ row }) => row);
  const withControls = innerRows.filter(({ row }) => row?.head.startsWith("@") || row?.parts.some(isControlPart));
  if (innerRows.length > MAX_INNER_ROWS || withControls.length > 1 || own.length > MAX_PARTS) return undefined;
  const below = [...inner.filter(isBelow), ...innerRows.flatMap(({ children }) => children)];
  const nested = own.map((node) => partsOf(node.row ? { ...node, children: [] } : node));
  const parts = nested.flatMap((each) => each ?? []);
  if (
    nested.includes(undefined) ||
    parts.length < (head.startsWith("@") && parts[0]?.replaced ? 1 : 2) ||
    !fitsOnLine(parts)
  )
    return undefined;
  const hasText = parts.some(({ kind, replaced }) => kind !== "control" || replaced);
  // Controls without any text are a toolbar or a menu, unless they stand for a record as a link to it does.
  if (!hasText && !head.startsWith("@") && !(parts[0]?.links && parts.some(({ links }) => !links))) return undefined;
  if (parts.every(({ kind }) => kind === "control") && parts.filter(({ replaced }) => replaced).length > 1)
    return undefined;
  const controlCount = parts.filter(({ kind }) => kind === "control").length;
  // A heading with its subtitle is no row, nor is a column of line numbers.
  const isTitle =
    controlCount === 0 &&
    (parts.some(({ kind }) => kind === "heading") || parts.every(({ line }) => /^"\d+"$/.test(line)));
  if (!head.startsWith("@") && !isDeclaredRow(element) && (isTitle || controlCount > MAX_CONTROLS)) return undefined;
  if (below.length === 0 && boxOf(element, pass).height > MAX_ROW_HEIGHT) return undefined;
  return rowNode(
    element,
    head,
    parts.map((node) => ({ node })),
    below,
  );
}
