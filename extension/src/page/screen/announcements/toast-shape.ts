/** Tells a toast that has no role from the other things that float over a page. */
import { CONTROL_SELECTOR } from "../../aria/roles.ts";
import { boxOf, type Pass, perPass, styleOf } from "../../dom/pass.ts";
import { childrenOf, closest, enclosing, focusedElement, matches, ownElements, parentOf } from "../../dom/tree.ts";

const NO_TOAST =
  "dialog,nav,input,select,textarea,[contenteditable],[role=dialog],[role=alertdialog],[role=menu],[role=listbox],[role=tooltip],[role=navigation],[role=toolbar],[role=timer],[role=marquee]";

/** A tooltip or a menu lies at most this far from its element. */
const ANCHOR_GAP_PX = 24;

/** The fixed box that an element is in. */
export const fixedBoxOf = perPass((element: Element, pass): Element | undefined =>
  closest(element, (outer) => isFixed(outer, pass)),
);

const isFixed = perPass((element: Element, pass): boolean => styleOf(element, pass).position === "fixed");

/** The fixed boxes near the top of these subtrees, which is where pages put toasts. */
export function fixedBoxesIn(roots: Element[], maxElements: number, pass: Pass): Element[] {
  const elements = [...roots];
  for (const element of elements) {
    if (elements.length >= maxElements) break;
    elements.push(...atEnds(childrenOf(element).filter((child) => child instanceof Element)));
  }
  return elements.filter((element) => !ownElements.has(element) && isFixed(element, pass));
}

/** Of more children than this only the first and the last are searched, since the rest is a list. */
export const MAX_CHILDREN = 24;

export function atEnds<Item>(items: Item[]): Item[] {
  return items.length > MAX_CHILDREN ? [...items.slice(0, MAX_CHILDREN / 4), ...items.slice(-MAX_CHILDREN / 4)] : items;
}

/** Whether a fixed box is a bar along a whole edge of the viewport, as an app's header and sidebar are. */
export function isBar(box: Element, pass: Pass): boolean {
  const { left, right, top, bottom } = boxOf(box, pass);
  const edges = [left, top, document.documentElement.clientWidth - right, innerHeight - bottom].filter(
    (gap) => gap < 1,
  );
  const isLong = right - left > innerWidth * 0.7 || bottom - top > innerHeight * 0.7;
  return edges.length > 1 && isLong && styleOf(box, pass).pointerEvents !== "none";
}

/** How many controls with words a box has. One that only closes it usually has none. */
export function countChoices(box: Element): number {
  return [...box.querySelectorAll(CONTROL_SELECTOR)].filter(({ textContent }) => textContent.trim().length > 1).length;
}

/** Whether a box is small, is nothing to fill in or choose from, and does not belong to the element in use. */
export function isToastShaped(box: Element, text: Text, pass: Pass): boolean {
  if (enclosing(box, NO_TOAST) || box.querySelector(NO_TOAST)) return false;
  // Toasts are often stacked in a box as large as the page, which lets the pointer through.
  if (styleOf(box, pass).pointerEvents !== "none" && shareOfViewport(box, pass) > 0.25) return false;
  const own = boxOf(parentOf(text) ?? box, pass);
  return ![[...document.querySelectorAll(":hover")].at(-1), focusedElement()].some((anchor) => {
    // The pointer stays on the empty holder of a dialog that has just gone.
    const share = anchor ? shareOfViewport(anchor, pass) : 0;
    if (!anchor || share === 0 || share > 0.05 || matches(anchor, "html,body")) return false;
    const { left, right, top, bottom } = boxOf(anchor, pass);
    return Math.max(left - own.right, own.left - right, top - own.bottom, own.top - bottom) < ANCHOR_GAP_PX;
  });
}

function shareOfViewport(element: Element, pass: Pass): number {
  const { width, height } = boxOf(element, pass);
  return (width * height) / (innerWidth * innerHeight);
}
