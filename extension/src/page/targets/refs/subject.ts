/** The texts that say whose control this is, beyond its own row: those that head each container around it. */
import { isTextField } from "../../aria/states.ts";
import { type Pass, perPass } from "../../dom/pass.ts";
import { contains, parentOf } from "../../dom/tree.ts";
import { CHOSEN_CLASS } from "../../structure/drawn-toggle.ts";
import { isDialogBox, isLayer } from "../../structure/layers.ts";
import { isBefore, type Piece, piecesOf } from "../../structure/pieces.ts";
import { ownTextsOf, regionOf } from "../../structure/regions.ts";
import { isDeclaredRow, peersOf } from "../../structure/rows.ts";
import type { Surroundings } from "./record.ts";

/** A container's first texts name it. Later ones are its content, which changes while the record stays. */
const HEAD_TEXTS = 6;

/** A form is known by what its first fields hold. */
const HEAD_VALUES = 2;

/** With fewer alike, they are a page's sections and no list. */
const MIN_LIST_ITEMS = 3;

/** The heads of all containers around a part of the page, up to its region's. */
const headsAround = perPass((part: Element, pass): Piece[] => {
  const parent = parentOf(part);
  if (!parent) return [];
  const outer = parent === regionOf(part, pass) ? [] : headsAround(parent, pass);
  const peers = peersOf(part, pass);
  const isInOtherItem = ({ element }: Piece): boolean =>
    peers.length >= MIN_LIST_ITEMS &&
    peers.some((peer) => contains(peer, element)) &&
    peers.every((peer) => peer.firstElementChild?.className === part.firstElementChild?.className);
  const own = ownTextsOf(parent, pass)
    .slice(0, HEAD_TEXTS)
    .filter((piece) => isBefore(piece, part) && !isInOtherItem(piece));
  return own.length > 0 ? [...outer, ...own] : outer;
});

/** What is below a row of tabs changes with the tab. What is below a toolbar is the record that it acts on. */
function isTab(control: Element, pass: Pass): boolean {
  const peers = peersOf(control, pass);
  return (
    peers.length > 1 &&
    peers.some((peer) => peer.ariaSelected === "true" || CHOSEN_CLASS.test(peer.getAttribute("class") ?? ""))
  );
}

/** All texts of the smallest container that has any, and the first heading of the smallest that has one. */
function textsBeside(control: Element, region: Element, pass: Pass): Piece[] {
  let nearest: Piece[] = [];
  for (let outer = parentOf(control); outer; outer = outer === region ? null : parentOf(outer)) {
    const texts = ownTextsOf(outer, pass).filter((piece) => !contains(control, piece.element));
    const heading = texts.find(({ kind }) => kind === "heading");
    if (nearest.length === 0) nearest = texts;
    else if (heading) return [...nearest, heading];
    if (heading) break;
  }
  return nearest;
}

export function subjectAround(element: Element, { row, isListed }: Surroundings, pass: Pass): Piece[] {
  // Nothing around a popup says what it is for.
  if (isLayer(element, pass)) return isDialogBox(element, pass) ? [] : piecesOf(element, pass).slice(0, 1);
  const region = regionOf(row ?? element, pass);
  // In a flat list, the texts before a control are other rows'.
  const heads = headsAround(row ?? ((isListed && parentOf(element)) || element), pass);
  const isOfForm = isTextField(element) && !(row && isDeclaredRow(row));
  if ((isListed && !isOfForm) || isTab(element, pass)) return heads;
  const values = ownTextsOf(region, pass)
    .filter(({ kind }) => kind === "value")
    .slice(0, HEAD_VALUES);
  const beside = isOfForm ? [] : textsBeside(element, region, pass).filter(({ kind }) => kind !== "value");
  const isHead = (piece: Piece): boolean => heads.some((head) => head.element === piece.element);
  return [...heads, ...[...values, ...beside].filter((piece) => !isHead(piece))];
}
