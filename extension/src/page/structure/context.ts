import { isClickable, isDrawnDropdown, isUsable } from "../aria/clickable.ts";
import { boxAroundControl } from "../aria/control-box.ts";
import { faceOf } from "../aria/face.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { boxOf, type Pass, perPass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { flatRowOf } from "./flat-rows.ts";
import { labelOf } from "./labels.ts";
import { isBefore, leadOf, legibleOf, type Piece, piecesOf } from "./pieces.ts";
import { headingAbove, isBoundary, isDeclaredRow, isRow, peersOf, rowsAround } from "./rows.ts";

const MAX_ROWS = 4;
const MAX_CARD_HEIGHT = 600;
const MAX_CARD_CONTROLS = 3;
const MAX_CELL_HEIGHT = 100;
const MAX_BOX_DEPTH = 3;
const MAX_BOX_ELEMENTS = 40;

/** A row or a card that is itself the control. Its name is all of its text, so it is checked as a row instead. */
export function isOwnRow(element: Element, pass: Pass): boolean {
  if (element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") || isDrawnDropdown(element, pass))
    return false;
  return (
    isDeclaredRow(element) ||
    (element.childElementCount > 1 &&
      /^(?:generic|link|option)$/.test(roleOf(element)) &&
      piecesOf(element, pass).length > 1)
  );
}

/** The rows around an element that have some text of their own, from the inside out. */
function rowsWithText(element: Element, pass: Pass): IteratorObject<Element, undefined> {
  const hasText = (row: Element): boolean =>
    piecesOf(row, pass).some((piece) => piece.kind !== "button" && !contains(element, piece.element));
  return rowsAround(element, pass).values().filter(hasText).take(MAX_ROWS);
}

/** The `given` container, or else a small container with text before the element, such as a card without peers. */
export function boxAround(
  element: Element,
  pass: Pass,
  given?: Element,
): { box: Element; before: Piece[] } | undefined {
  let box = given ?? parentOf(element);
  for (let depth = 0; box && box !== document.body && depth < MAX_BOX_DEPTH; depth++) {
    if (box !== given && (box.getElementsByTagName("*")[MAX_BOX_ELEMENTS] || box.querySelector("article"))) break;
    const before = piecesOf(box, pass).filter(
      (piece) => !/button|value/.test(piece.kind) && isBefore(piece, element) && !isInPeerOf(element, piece, pass),
    );
    if (before.length > 0) return { box, before };
    box = isBoundary(box) ? null : parentOf(box);
  }
  return undefined;
}

/** The other entries of a menu say nothing of this one. */
function isInPeerOf(element: Element, piece: Piece, pass: Pass): boolean {
  const other = closest(piece.element, (outer) => contains(outer, element) || isClickable(outer, pass));
  return other !== undefined && !contains(other, element) && peersOf(other, pass).length > 1;
}

/** The container by which a person would say where the element is: its row, dialog, labelled group or section. */
export const contextOf = perPass((element: Element, pass): string => {
  const ownName = labelOf(element, pass);
  // The text around an editor's hidden field is its content.
  const face = roleOf(element) === "textbox" ? faceOf(element, pass) : undefined;
  if (face) return contextOf(face, pass);
  const isItem = ownName !== "" && /^(?:option|tab|menuitem\w*)$/.test(roleOf(element));
  const [beside] = isItem ? [] : legibleOf(flatRowOf(element, pass)?.pieces ?? [], pass);
  if (beside) return maskText(beside.text);
  const named = namedPartAround(element, pass);
  const section = closest(named ?? null, (outer) => roleOf(outer) === "region" && nameOf(outer, pass) !== "");
  for (const row of rowsWithText(element, pass)) {
    // The panes of an app are alike too, and are no rows of a list.
    if (section && row !== section && contains(row, section) && !isDeclaredRow(row)) break;
    if (!isDeclaredRow(row) && boxOf(row, pass).height > MAX_CARD_HEIGHT) break;
    if (isCell(row, pass)) continue;
    if (isItem && named && !(isDeclaredRow(row) && contains(row, named))) continue;
    const label = normalizeText(row.getAttribute("aria-label") ?? "") || rowLabel(element, row, ownName, pass);
    if (label) return maskText(label);
  }
  return contextOutsideRows(element, ownName, named, pass);
});

/** The boxes that stand side by side in a row are alike too, and are no rows themselves. */
function isCell(box: Element, pass: Pass): boolean {
  const [parent, other] = [parentOf(box), peersOf(box, pass).find((peer) => peer !== box)];
  if (isDeclaredRow(box) || !parent || !other || !isRow(parent, pass)) return false;
  const [own, beside] = [boxOf(box, pass), boxOf(other, pass)];
  return boxOf(parent, pass).height < MAX_CELL_HEIGHT && own.top < beside.bottom && beside.top < own.bottom;
}

function namedPartAround(element: Element, pass: Pass): Element | undefined {
  const parent = parentOf(element);
  return parent ? namedPartAt(parent, pass) : undefined;
}

const namedPartAt = perPass((element: Element, pass): Element | undefined =>
  /^(?:region|form|group|navigation|dialog|alertdialog|toolbar|listbox)$/.test(roleOf(element)) &&
  nameOf(element, pass) !== ""
    ? element
    : namedPartAround(element, pass),
);

function contextOutsideRows(element: Element, ownName: string, named: Element | undefined, pass: Pass): string {
  const heading = headingAbove(element, pass);
  if (named && !(heading && contains(named, heading))) return maskText(normalizeText(nameOf(named, pass)));
  const box = boxAround(element, pass)?.box;
  const isCard = box && !isBoundary(box) && box.querySelectorAll(CONTROL_SELECTOR).length <= MAX_CARD_CONTROLS;
  const isNamedByBox = box && (isCard || isDialog(box)) && !(heading && contains(box, heading));
  const label = isNamedByBox && rowLabel(element, box, ownName, pass);
  if (label) return maskText(label);
  return heading && isVisibleToUser(heading, pass) ? maskText(shownText(heading, pass)) : "";
}

/** A row's lead, and as many of its other texts as tell it from the peers that have the same lead. */
function rowLabel(element: Element, row: Element, ownName: string, pass: Pass): string {
  const own = matches(element, "input[role=combobox]") ? boxAroundControl(element, pass) : element;
  const legible = legibleOf(piecesOf(row, pass), pass).filter(
    (piece) =>
      !contains(own, piece.element) &&
      piece.text !== ownName &&
      piece.kind !== "button" &&
      !namesSibling(piece, element, row, pass),
  );
  const lead = leadOf(legible);
  if (!lead) return "";
  // Highlighting cuts a line of code into pieces that mean nothing by themselves.
  const code = lead.element.closest("code,pre");
  if (code && contains(row, code) && !code.textContent.trim().includes("\n")) return shownText(code, pass);
  const texts = [lead.text];
  const [pieces, ranks] = [piecesOf(row, pass), rarityOfPieces(row, pass)];
  const rankOf = (piece: Piece): number => ranks[pieces.indexOf(piece)] ?? 0;
  let rarest = rankOf(lead);
  for (const piece of legible) {
    if (rankOf(piece) < rarest) texts.push(piece.text);
    rarest = Math.min(rarest, rankOf(piece));
  }
  return texts.join(" ");
}

/**
 * Whether a text is only the name of another control, as in a menu or a form. It names the row instead where the rows
 * around have other such texts for the same control, where it is in a cell of its own, or where it heads a nested list.
 */
function namesSibling(piece: Piece, element: Element, row: Element, pass: Pass): boolean {
  const isOfOther = (inner: Element): boolean =>
    inner instanceof HTMLLabelElement
      ? inner.control !== element && (inner.control !== null || labelOf(element, pass) !== "")
      : isUsable(inner, pass);
  const other = closest(piece.element, (inner) => contains(inner, element) || isOfOther(inner));
  if (!other || contains(other, element) || piece.kind === "heading") return false;
  const ownPart = closest(element, (outer) => outer === row || matches(outer, "td,th,li,[role$=cell]"));
  if (ownPart !== row && isDeclaredRow(row) && !contains(ownPart ?? row, other)) return false;
  const byText = rowsByText(peersOf(row, pass), pass);
  if ((byText.get(piece.text)?.size ?? 1) > 1 && byText.get(piece.text)?.size === peersOf(row, pass).length)
    return true;
  const name = labelOf(element, pass);
  const isRepeated = name === "" || (byText.get(name)?.size ?? 0) > 1;
  return !isRepeated && !(isDeclaredRow(row) && roleOf(other) !== roleOf(element) && !isDialog(row));
}

/** For each text of a row, how many of the others are shared by fewer of its peers. */
const rarityOfPieces = perPass((row: Element, pass): number[] => {
  const byText = rowsByText(peersOf(row, pass), pass);
  const counts = piecesOf(row, pass).map(({ text }) => byText.get(text)?.size ?? 1);
  return counts.map((count) => counts.reduce((rarer, other) => rarer + Number(other < count), 0));
});

export const rowsByText = perPass((rows: Element[], pass): Map<string, Set<Element>> => {
  const byText = new Map<string, Set<Element>>();
  for (const row of rows)
    for (const { text } of piecesOf(row, pass)) byText.set(text, (byText.get(text) ?? new Set<Element>()).add(row));
  return byText;
});
