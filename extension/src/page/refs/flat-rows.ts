import { nameOf } from "../aria/name.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { tidy } from "../dom/text.ts";
import { textBox } from "../dom/visibility.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { stablePart } from "./volatile.ts";

/** The texts of a row that has no element of its own, as in a CSS grid or a `<dl>`: those beside the control. */
export function flatRowOf(control: Element, pass: Pass): Piece[] | undefined {
  const parent = control.parentElement;
  for (const list of [parent, parent?.parentElement]) {
    const row = list && flatRowsIn(list, pass).get(control);
    if (row) return row;
  }
  return undefined;
}

const flatRowsIn = perPass((list: Element, pass): Map<Element, Piece[]> => {
  const rowOf = new Map<Element, Piece[]>();
  if (/^(?:p|ul|ol|tbody|tr)$/.test(list.localName) || !repeatsControls(list)) return rowOf;
  const places = placesIn(list, pass);
  for (const alike of Map.groupBy(places, ({ control }) => `${roleOf(control)} ${nameOf(control, pass)}`).values()) {
    const [first] = alike;
    if (!first || new Set(alike.map(({ before }) => before)).size < Math.max(alike.length, 2)) continue;
    const leads = first.before.pieces.length === 0 || (alike.at(-1)?.after.pieces.length !== 0 && leadsItsText(first));
    // The list's title and column heads come before the first row's own texts.
    const length = alike[1]?.before.pieces.length ?? 0;
    for (const { control, before, after } of alike) {
      const pieces = leads ? after.pieces : control === first.control ? before.pieces.slice(-length) : before.pieces;
      if (pieces.length > 0) rowOf.set(control, pieces);
    }
  }
  return rowOf;
});

/** The children between two controls. */
interface Run {
  nodes: Node[];
  pieces: Piece[];
}

interface Place {
  control: Element;
  before: Run;
  after: Run;
}

/** The controls that a child is, or is a cell for. Links that lead somewhere are text. */
function controlsOf(child: Node): Element[] {
  if (!(child instanceof Element) || /^(?:li|tr|article)$/.test(child.localName)) return [];
  const acts = (element: Element): boolean =>
    isControl(element) && (element.localName !== "a" || element.matches("[href='#'],[href^=javascript],[onclick]"));
  return acts(child) ? [child] : child.firstElementChild ? [...child.children].filter(acts) : [];
}

function repeatsControls(list: Element): boolean {
  const roles = new Set<string>();
  for (let child = list.firstElementChild; child; child = child.nextElementSibling) {
    const inChild = controlsOf(child).map(roleOf);
    if (inChild.some((role) => roles.has(role))) return true;
    for (const role of inChild) roles.add(role);
  }
  return false;
}

function placesIn(list: Element, pass: Pass): Place[] {
  const places: Place[] = [];
  let run: Run = { nodes: [], pieces: [] };
  let before = run;
  for (const child of list.childNodes) {
    const inCell = controlsOf(child);
    const pieces = inCell[0] === child ? [] : piecesOfChild(child, list, pass);
    // A cell with both is a row of its own.
    if (inCell.length > 0 && pieces.length > 0) return [];
    if (inCell.length > 0 && (run.pieces.length > 0 || places.length === 0))
      [before, run] = [run, { nodes: [], pieces: [] }];
    for (const control of inCell) places.push({ control, before, after: run });
    if (pieces.length > 0) run.nodes.push(child);
    run.pieces.push(...pieces);
  }
  return places;
}

/** With text on both sides, the line that the control stands in decides. A box to tick usually comes first. */
function leadsItsText({ control, before, after }: Place): boolean {
  const { top, bottom } = control.getBoundingClientRect();
  const [withBefore, withAfter] = [before.nodes.at(-1), after.nodes[0]].map(
    (node) => node !== undefined && textBox(node).top < bottom - 2 && textBox(node).bottom > top + 2,
  );
  return withBefore === withAfter ? control.matches("[type=checkbox],[type=radio]") : withAfter === true;
}

function piecesOfChild(child: Node, list: Element, pass: Pass): Piece[] {
  if (child instanceof Element) return child.checkVisibility() ? piecesOf(child, pass) : [];
  const text = child instanceof Text ? tidy(child.data) : "";
  return /[\p{L}\p{N}]/u.test(text) ? [{ element: list, text, stable: stablePart(text), kind: "text" }] : [];
}
