import { hasBackground } from "./colour.ts";
import { boxOf, type Pass, perPass, styleOf } from "./pass.ts";
import { closest, contains, elementAt, matches, parentOf } from "./tree.ts";
import { isOnScreen } from "./visibility.ts";

/** The layer around an element that is fixed over the whole viewport. */
export function layerAround(element: Element | null, pass: Pass): Element | undefined {
  return closest(element, (outer) => styleOf(outer, pass).position === "fixed" && fillsViewport(outer, pass));
}

function fillsViewport(element: Element, pass: Pass): boolean {
  const { width, height } = boxOf(element, pass);
  return width > innerWidth * 0.9 && height > innerHeight * 0.9;
}

/** What dims or covers the page. A menu's backdrop that only catches clicks is none. */
const backdropOf = perPass((_: Element, pass): Element | undefined =>
  document
    .elementsFromPoint(2, 2)
    .find((hit) => fillsViewport(hit, pass) && hasBackground(hit, pass) && layerAround(hit, pass)),
);

/**
 * Whether an element is behind a dialog's backdrop. It is asked only of what the page has marked `aria-hidden`, which
 * alone hides nothing from the eye.
 */
export function isBehindBackdrop(element: Element, pass: Pass): boolean {
  const backdrop = backdropOf(document.documentElement, pass);
  if (!backdrop || contains(backdrop, element)) return false;
  if (closest(parentOf(element), (outer) => matches(outer, "dialog,[role$=dialog],[role=menu],[role=listbox]")))
    return false;
  // A wallpaper is fixed over the viewport too, but lies below.
  if (!isOnScreen(element, pass)) return Number(styleOf(backdrop, pass).zIndex) > 0;
  const { left, right, top, bottom } = boxOf(element, pass);
  const hit = elementAt(
    (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  );
  return !contains(element, hit) && hit !== parentOf(element);
}
