import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { tidy } from "../dom/text.ts";
import { textBox } from "../dom/visibility.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { stablePart } from "./volatile.ts";

/** The texts of a row that has no element of its own, as in a CSS grid or a `<dl>`: those beside the control. */
export function flatRowOf(control: Element, pass: Pass): Piece[] | undefined {
  const parent = control.parentElement;
  for (const list of [parent, parent?.parentElement]) {
    const row = list && list.childElementCount > 1 ? flatRowsIn(list, pass).get(control) : undefined;
    if (row) return row;
  }
  return undefined;
}

const CONTROLS_IN_CELLS = `:scope > :is(${CONTROL_SELECTOR}), :scope > :not(li,tr,article) > :is(${CONTROL_SELECTOR})`;

const flatRowsIn = perPass((list: Element, pass): Map<Element, Piece[]> => {
  const rowOf = new Map<Element, Piece[]>();
  if (/^(?:p|ul|ol|tbody|tr)$/.test(list.localName)) return rowOf;
  const controls = [...list.querySelectorAll(CONTROLS_IN_CELLS)].filter(
    (control) => !control.matches("a[href]:not([href='#'],[href^=javascript],[onclick])"),
  );
  if (controls.length < 2) return rowOf;
  const places = placesIn(list, controls, pass);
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

function placesIn(list: Element, controls: Element[], pass: Pass): Place[] {
  const cells = Map.groupBy<Node | null, Element>(controls, (control) =>
    control.parentNode === list ? control : control.parentNode,
  );
  const places: Place[] = [];
  let run: Run = { nodes: [], pieces: [] };
  let before = run;
  for (const child of list.childNodes) {
    const inCell = cells.get(child);
    const pieces = inCell?.[0] === child ? [] : piecesOfChild(child, list, pass);
    // A cell with both is a row of its own.
    if (inCell && pieces.length > 0) return [];
    if (inCell && (run.pieces.length > 0 || places.length === 0)) [before, run] = [run, { nodes: [], pieces: [] }];
    for (const control of inCell ?? []) places.push({ control, before, after: run });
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
