/** The large parts of a screen, each of which shows one thing: a dialog, a landmark, a column, the bar at the top. */
import { isClickable } from "../aria/clickable.ts";
import { CONTROL_SELECTOR, isControl, roleOf } from "../aria/roles.ts";
import { boxOf, type Pass, perPass, positionOf, viewportOf } from "../dom/pass.ts";
import { parentOf } from "../dom/tree.ts";
import { floats, isDialogBox } from "./layers.ts";
import { collectPieces, type Piece } from "./pieces.ts";
import { isBoundary, isDeclaredRow, isRow } from "./rows.ts";

/** A list's row is no taller than this. Anything taller is a section. */
export const MAX_ROW_HEIGHT = 280;

const MAX_ROW_ELEMENTS = 20;

function isRegion(element: Element, parent: Element, pass: Pass): boolean {
  if (element === document.body || roleOf(element) === "main" || isBoundary(element) || isDialogBox(element, pass))
    return true;
  const { top, width, height } = boxOf(element, pass);
  const [viewWidth, viewHeight] = viewportOf(document, pass);
  const isColumn = height > viewHeight * 0.6 && width < boxOf(parent, pass).width - 100;
  const isAtTop = top === -scrollY || (top === 0 && /fixed|sticky/.test(positionOf(element, pass)));
  const isTopBar = isAtTop && width > viewWidth * 0.95 && height > 0 && height < 100;
  return isColumn || isTopBar || floats(element, pass);
}

export const regionOf = perPass((element: Element, pass): Element => {
  const parent = parentOf(element);
  const outer = parent && parentOf(parent);
  if (!parent || !outer) return parent ?? element;
  return isRegion(parent, outer, pass) ? parent : regionOf(parent, pass);
});

/** A container's first texts, apart from those of its controls and of its lists' rows. */
export const ownTextsOf = perPass((container: Element, pass): Piece[] => {
  const isOwnRecord = (inner: Element): boolean =>
    isRow(inner, pass) &&
    boxOf(inner, pass).height <= MAX_ROW_HEIGHT &&
    (isDeclaredRow(inner) ? inner.querySelector(CONTROL_SELECTOR) !== null : holdsOnlyButtons(inner, pass));
  return collectPieces(container, pass, (inner) => {
    if (/^(?:textbox|searchbox|spinbutton)$/.test(roleOf(inner))) return false;
    return (
      isControl(inner) ||
      isBoundary(inner) ||
      positionOf(inner, pass) === "fixed" ||
      isClickable(inner, pass) ||
      isOwnRecord(inner)
    );
  }).filter(({ kind, text }) => kind !== "live" && /[\p{L}\p{N}]/u.test(text));
});

/** The rows of a form are alike too, but all their fields are of one record. */
function holdsOnlyButtons(row: Element, pass: Pass): boolean {
  return (
    (row.querySelector(CONTROL_SELECTOR) !== null ||
      row
        .querySelectorAll("*")
        .values()
        .take(MAX_ROW_ELEMENTS)
        .some((inner) => isClickable(inner, pass))) &&
    !row.querySelector("h1,h2,textarea,input:not([type=checkbox],[type=radio])")
  );
}
