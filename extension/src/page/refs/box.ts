import { type Pass, perPass } from "../dom/pass.ts";
import { parentOf } from "../dom/tree.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { isBoundary } from "./rows.ts";
import { isStatusMessage } from "./volatile.ts";

export const MAX_BOX_DEPTH = 3;
const MAX_BOX_ELEMENTS = 40;

/** The texts in a container that may identify the element's record, before or after the element. */
export function piecesAround(element: Element, box: Element, pass: Pass): Piece[] {
  const inOtherItem = ({ element: holder }: Piece): boolean =>
    holder.closest("li")?.parentElement?.contains(element) === true && box.contains(holder.closest("li"));
  return piecesOf(box, pass).filter(
    (piece) =>
      piece.stable !== "" &&
      piece.kind !== "value" &&
      !element.contains(piece.element) &&
      !inOtherItem(piece) &&
      !isStatusMessage(piece.element, piece.text),
  );
}

export function piecesBefore(element: Element, box: Element, pass: Pass): Piece[] {
  return piecesAround(element, box, pass).filter(({ element: holder }) =>
    holder === element.parentNode
      ? hasTextBefore(element)
      : (holder.compareDocumentPosition(element) &
          (Node.DOCUMENT_POSITION_FOLLOWING | Node.DOCUMENT_POSITION_DISCONNECTED)) !==
        0,
  );
}

function hasTextBefore(element: Element): boolean {
  for (let node = element.previousSibling; node; node = node.previousSibling)
    if (node instanceof Text && node.data.trim()) return true;
  return false;
}

export const isSmall = perPass(
  (box: Element): boolean => box.getElementsByTagName("*")[MAX_BOX_ELEMENTS] === undefined,
);

/**
 * A small container with text before the element, such as a card without similar siblings. Text after the element is
 * usually its output, so it does not count.
 */
export function boxAround(element: Element, pass: Pass): Element | undefined {
  let box = parentOf(element);
  for (let depth = 0; box && box !== document.body && depth < MAX_BOX_DEPTH && isSmall(box, pass); depth++) {
    if (piecesBefore(element, box, pass).length > 0) return box;
    box = isBoundary(box) ? null : parentOf(box);
  }
  return undefined;
}
