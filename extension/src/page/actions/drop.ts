/** Where to let go of an element so that it lands before or after another, and whether it did. */

import { TabreinError } from "#protocol/errors.ts";
import type { Point } from "../../common/input.ts";
import type { NotYet } from "../../common/page-api.ts";
import { boxOf, type Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { action } from "./action.ts";
import { aim } from "./aim.ts";
import { roleAndName } from "./not-yet.ts";
import { type Reading, readBack } from "./read-back.ts";

type Position = "before" | "after";

/** How far from an item's edge the pointer lets go, as a share of its size. Its middle may mean "into". */
const EDGE = 0.2;

/** What is being dragged, and where in the page that began. */
let grabbed: Element | undefined;
let origin: { parent: Element | null; x: number; y: number; isExpected: boolean } | undefined;

const siblingsOf = (item: Element, pass: Pass): Element[] =>
  [...(item.parentElement?.children ?? [])].filter(
    (child) => isRendered(child, pass) && styleOf(child, pass).position !== "fixed",
  );

function placeOf(element: Element): Point {
  const { x, y } = element.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY };
}

export function noteGrabbed(element: Element | undefined): void {
  grabbed = element;
  origin = element && { parent: parentOf(element), ...placeOf(element), isExpected: false };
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

/** Call while the element is held. It is read back by its words, since a list often draws it anew in its new place. */
export function expectDrop(target: Element, position: Position | undefined, pass: Pass): void {
  if (!grabbed || !origin || origin.isExpected || !action.isArmed) return;
  origin.isExpected = true;
  const dragged = itemAround(grabbed, target, pass);
  if (position) expectBeside(itemAround(target, grabbed, pass), dragged, position, pass);
  else expectOn(target, dragged, grabbed, origin, pass);
}

function expectBeside(neighbour: Element, dragged: Element, position: Position, pass: Pass): void {
  const [item, other, name] = [shownText(dragged, pass), shownText(neighbour, pass), roleAndName(neighbour, pass)];
  const read = (list: Element, now: Pass): Reading => {
    const texts = [...list.children].map((child) => shownText(child, now)).filter(Boolean);
    // An item may show its place in the list.
    const isNumbered = !texts.includes(other) || !texts.includes(item);
    const key = (text: string | undefined): string | undefined => (isNumbered ? text?.replace(/^\d+/, "") : text);
    const offset = position === "before" ? -1 : 1;
    if (!item || !texts.some((text) => key(text) === key(other))) return { doubt: "the new order could not be read" };
    if (texts.some((text, index) => key(text) === key(other) && key(texts[index + offset]) === key(item))) return {};
    const hint = "take a snapshot to see where it is; the list may have a handle to drag it by";
    return {
      refusal: new TabreinError(
        "value_rejected",
        `the element was dragged, but is not right ${position} ${name}`,
        hint,
      ),
    };
  };
  readBack.expect(parentOf(neighbour) ?? neighbour, { kind: "other", isOwnElement: true, read });
}

/** It has arrived if the target, or the list of which that is an item, has its words, or if it lies on the target. */
function expectOn(
  target: Element,
  dragged: Element,
  handle: Element,
  from: NonNullable<typeof origin>,
  pass: Pass,
): void {
  const [words, name] = [shownText(dragged, pass), roleAndName(target, pass)];
  const area = closest(
    target,
    (outer) => outer === parentOf(itemAround(target, handle, pass)) && !contains(outer, handle),
  );
  const countIn = (zone: Element | undefined, now: Pass): number =>
    zone && words ? shownText(zone, now).split(words).length - 1 : 0;
  const before = { inTarget: countIn(target, pass), inArea: countIn(area, pass), text: shownText(target, pass) };
  const start = boxOf(target, pass);
  const targetWas = placeOf(target);
  const read = (zone: Element, now: Pass): Reading => {
    if (countIn(zone, now) > before.inTarget || countIn(area, now) > before.inArea) return {};
    const isThere = handle.isConnected && isRendered(handle, now);
    const { x, y } = placeOf(handle);
    const hasMoved = isThere && (parentOf(handle) !== from.parent || Math.hypot(x - from.x, y - from.y) > 2);
    const { width, height } = boxOf(handle, now);
    const overlaps =
      x < targetWas.x + start.width &&
      x + width > targetWas.x &&
      y < targetWas.y + start.height &&
      y + height > targetWas.y;
    if (hasMoved && overlaps) return {};
    if (!isThere) return { doubt: `the element has left its place, and is not seen in ${name}` };
    const hasReacted = shownText(zone, now) !== before.text;
    return {
      doubt: hasMoved
        ? `the element has moved, but not to ${name}`
        : `the element is where it was${hasReacted ? "" : `, and ${name} shows nothing new`}`,
    };
  };
  readBack.expect(target, { kind: "other", isOwnElement: true, read });
}
