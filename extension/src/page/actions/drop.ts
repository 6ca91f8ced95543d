/** Where to let go of an element so that it lands before or after another, and whether it did. */
import { TabreinError } from "#protocol/errors.ts";
import type { Point } from "../../common/input.ts";
import type { NotYet } from "../../common/page-api.ts";
import { changes } from "../dom/changes.ts";
import { boxOf, Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { aim } from "./aim.ts";
import { roleAndName } from "./not-yet.ts";

type Position = "before" | "after";

/** How far from an item's edge the pointer lets go, as a share of its size. Its middle may mean "into". */
const EDGE = 0.2;

/** How long a list may take to show its new order. */
const REORDER_MS = 1500;

let grabbed: Element | undefined;
let wanted: { list: Element; item: string; neighbour: string; position: Position; name: string } | undefined;

const siblingsOf = (item: Element, pass: Pass): Element[] =>
  [...(item.parentElement?.children ?? [])].filter(
    (child) => isRendered(child, pass) && styleOf(child, pass).position !== "fixed",
  );

export function noteGrabbed(element: Element | undefined): void {
  [grabbed, wanted] = [element, undefined];
}

/** The item of a list that an element is or is in: the one beside the dragged item, or else the first with a like peer. */
function itemAround(element: Element, other: Element | undefined, pass: Pass): Element {
  const isPeer = (a: Element, b: Element): boolean =>
    a !== b && a.localName === b.localName && a.classList[0] === b.classList[0];
  const isItem = (outer: Element): boolean =>
    outer.getAttribute("draggable") === "true" ||
    matches(outer, "li,tr,[role=listitem],[role=row],[role=option],[role=treeitem],[role=tab]") ||
    (shownText(outer, pass) !== "" && siblingsOf(outer, pass).some((sibling) => isPeer(sibling, outer)));
  const item = closest(element, isItem);
  return item && !(other && contains(item, other)) ? item : element;
}

export async function aimBeside(target: Element, position: Position, pass: Pass): Promise<Point | NotYet> {
  const neighbour = itemAround(target, grabbed, pass);
  const dragged = grabbed && itemAround(grabbed, target, pass);
  const items = siblingsOf(neighbour, pass);
  const [from, to] = [dragged ? items.indexOf(dragged) : -1, items.indexOf(neighbour)];
  const list = parentOf(neighbour);
  if (dragged && list)
    wanted ??= {
      list,
      item: shownText(dragged, pass),
      neighbour: shownText(neighbour, pass),
      position,
      name: roleAndName(target, pass),
    };
  // Some lists put an item on the far side of the one that it is over, whichever half that is. So it is dropped on the
  // last item that it has to pass.
  const step = from < 0 ? 0 : from < to && position === "before" ? -1 : from > to && position === "after" ? 1 : 0;
  const over = items[to + step] ?? neighbour;
  const isFirstHalf = (position === "before") === (over === neighbour);
  const peer = items.find((item) => item !== over);
  const [box, peerBox] = [boxOf(over, pass), peer && boxOf(peer, pass)];
  const isRow = peerBox !== undefined && Math.abs(peerBox.top - box.top) < box.height / 2;
  const isAtStart = isFirstHalf !== (isRow && styleOf(over, pass).direction === "rtl");
  const along = over === dragged ? 0.5 : isAtStart ? EDGE : 1 - EDGE;
  // The item's middle decides in some lists, so the pointer stays as far across as where it grabbed.
  const across = from >= 0 && grabbed ? middleOf(grabbed, dragged as Element, isRow, pass) : 0.5;
  const at = { x: box.width * (isRow ? along : across), y: box.height * (isRow ? across : along) };
  return (await aim(over, { purpose: "drop", at }, pass)) as Point | NotYet;
}

function middleOf(inner: Element, outer: Element, isRow: boolean, pass: Pass): number {
  const [part, whole] = [boxOf(inner, pass), boxOf(outer, pass)];
  const share = isRow
    ? (part.top + part.height / 2 - whole.top) / whole.height
    : (part.left + part.width / 2 - whole.left) / whole.width;
  return Math.min(Math.max(share, 0.02), 0.98);
}

/** Fails if the list does not have the two beside each other. False if that cannot be told. */
export async function checkOrder(): Promise<boolean> {
  if (!wanted?.item || !wanted.neighbour) return false;
  const { list, item, neighbour, position, name } = wanted;
  for (const deadline = performance.now() + REORDER_MS; ; await changes.next(50)) {
    const pass = new Pass();
    const texts = [...list.children].map((child) => shownText(child, pass)).filter(Boolean);
    // An item may show its place in the list.
    const isNumbered = !texts.includes(neighbour) || !texts.includes(item);
    const key = (text: string | undefined): string | undefined => (isNumbered ? text?.replace(/^\d+/, "") : text);
    const offset = position === "before" ? -1 : 1;
    if (texts.some((text, index) => key(text) === key(neighbour) && key(texts[index + offset]) === key(item)))
      return true;
    if (!list.isConnected || !texts.some((text) => key(text) === key(neighbour))) return false;
    if (performance.now() > deadline)
      throw new TabreinError(
        "value_rejected",
        `the element was dragged, but is not right ${position} ${name}`,
        "take a snapshot to see where it is; the list may have a handle to drag it by",
      );
  }
}
