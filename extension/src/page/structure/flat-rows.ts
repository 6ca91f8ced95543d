import { nameOf } from "../aria/name.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { matches } from "../dom/tree.ts";
import { textBox } from "../dom/visibility.ts";
import { type Piece, piecesOf } from "./pieces.ts";

export interface FlatRow {
  pieces: Piece[];
  /** The texts of each row of its list. */
  list: Piece[][];
}

/** The texts of a row that has no element of its own, as in a CSS grid or a `<dl>`: those beside the control. */
export function flatRowOf(control: Element, pass: Pass): FlatRow | undefined {
  const parent = control.parentElement;
  for (const list of [parent, parent?.parentElement]) {
    const row = list && flatRowsIn(list, pass).get(control);
    if (row) return row;
  }
  return undefined;
}

const ROW_TAGS = /^(?:li|tr|article)$/;

const flatRowsIn = perPass((list: Element, pass): Map<Element, FlatRow> => {
  const rowOf = new Map<Element, FlatRow>();
  if (/^(?:p|ul|ol|tbody|tr)$/.test(list.localName) || !repeatsControls(list)) return rowOf;
  const positions = controlPositionsIn(list, pass);
  for (const alike of Map.groupBy(positions, ({ control }) => `${roleOf(control)} ${nameOf(control, pass)}`).values()) {
    const [first] = alike;
    if (!first || new Set(alike.map(({ before }) => before)).size < Math.max(alike.length, 2)) continue;
    const controlComesFirst =
      first.before.pieces.length === 0 || (alike.at(-1)?.after.pieces.length !== 0 && comesBeforeItsText(first));
    // The list's title and column heads come before the first row's own texts.
    const length = alike[1]?.before.pieces.length ?? 0;
    const rows: Piece[][] = [];
    for (const { control, before, after } of alike) {
      const pieces = controlComesFirst
        ? after.pieces
        : control === first.control
          ? before.pieces.slice(-length)
          : before.pieces;
      rows.push(pieces);
      if (pieces.length > 0) rowOf.set(control, { pieces, list: rows });
    }
  }
  return rowOf;
});

/** The children between two controls. */
interface Run {
  nodes: Node[];
  pieces: Piece[];
}

interface ControlPosition {
  control: Element;
  before: Run;
  after: Run;
}

/**
 * The child itself if it is a control, or else the controls directly inside it. Links with a real URL count as text.
 */
function controlsOf(child: Node): Element[] {
  if (!(child instanceof Element) || ROW_TAGS.test(child.localName)) return [];
  const isActionControl = (element: Element): boolean =>
    isControl(element) && (element.localName !== "a" || matches(element, "[href='#'],[href^=javascript],[onclick]"));
  return isActionControl(child) ? [child] : child.firstElementChild ? [...child.children].filter(isActionControl) : [];
}

function hasOtherText(cell: Element): boolean {
  const controls = controlsOf(cell);
  return (
    controls[0] !== cell &&
    [...cell.childNodes].some(
      (node) => !(node instanceof Comment) && !controls.includes(node as Element) && /\S/.test(node.textContent ?? ""),
    )
  );
}

function repeatsControls(list: Element): boolean {
  const roles = new Set<string>();
  for (let child = list.firstElementChild; child; child = child.nextElementSibling) {
    // A cell with both a control and text is a row of its own, and a long list of those is not read to its end.
    if (child.childElementCount > 1 && controlsOf(child).length > 0 && hasOtherText(child)) return false;
    const inChild = controlsOf(child).map(roleOf);
    if (inChild.some((role) => roles.has(role))) return true;
    for (const role of inChild) roles.add(role);
  }
  return false;
}

function controlPositionsIn(list: Element, pass: Pass): ControlPosition[] {
  const positions: ControlPosition[] = [];
  let run: Run = { nodes: [], pieces: [] };
  let before = run;
  for (const child of list.childNodes) {
    const inCell = controlsOf(child);
    const pieces = inCell[0] === child ? [] : piecesOfChild(child, list, pass);
    if (inCell.length > 0 && pieces.length > 0) return [];
    if (inCell.length > 0 && (run.pieces.length > 0 || positions.length === 0))
      [before, run] = [run, { nodes: [], pieces: [] }];
    for (const control of inCell) positions.push({ control, before, after: run });
    if (pieces.length > 0) run.nodes.push(child);
    run.pieces.push(...pieces);
  }
  return positions;
}

/**
 * With text on both sides, the control belongs to the text on the same line. If that does not decide it, a checkbox or
 * radio button is taken to come first.
 */
function comesBeforeItsText({ control, before, after }: ControlPosition): boolean {
  const { top, bottom } = control.getBoundingClientRect();
  const [withBefore, withAfter] = [before.nodes.at(-1), after.nodes[0]].map(
    (node) => node !== undefined && textBox(node).top < bottom - 2 && textBox(node).bottom > top + 2,
  );
  return withBefore === withAfter ? matches(control, "[type=checkbox],[type=radio]") : withAfter === true;
}

function piecesOfChild(child: Node, list: Element, pass: Pass): Piece[] {
  if (child instanceof Element) return child.checkVisibility() ? piecesOf(child, pass) : [];
  const text = child instanceof Text ? normalizeText(child.data) : "";
  return /[\p{L}\p{N}]/u.test(text) ? [{ element: list, text, kind: "text" }] : [];
}
