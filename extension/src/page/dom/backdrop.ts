import { boxOf, type Pass, perPass, styleOf } from "./pass.ts";
import { closest, contains, elementAt, matches, parentOf } from "./tree.ts";

/** The layer around an element that is fixed over the whole viewport. */
export function backdropAround(element: Element | null, pass: Pass): Element | undefined {
  return closest(element, (outer) => {
    const box = boxOf(outer, pass);
    return styleOf(outer, pass).position === "fixed" && box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  });
}

const backdropOf = perPass(
  (_: Document, pass): Element | undefined =>
    backdropAround(elementAt(2, 2), pass) ?? backdropAround(elementAt(innerWidth - 20, innerHeight - 20), pass),
);

/**
 * Whether a menu or a dialog keeps the pointer from an element, by a backdrop or by making the page deaf to it. It is
 * asked only of what the page has marked `aria-hidden`, which alone does not hide anything from the eye.
 */
export function isBehindPopup(element: Element, pass: Pass): boolean {
  const backdrop = backdropOf(document, pass);
  const isDeaf = document.body !== null && styleOf(document.body, pass).pointerEvents === "none";
  if (!isDeaf && (!backdrop || contains(backdrop, element))) return false;
  if (closest(parentOf(element), (outer) => matches(outer, "dialog,[role$=dialog],[role=menu],[role=listbox]")))
    return false;
  const { left, right, top, bottom } = boxOf(element, pass);
  const hit = elementAt(
    (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  );
  // A wallpaper is fixed over the viewport too, but lies below.
  return hit
    ? !contains(element, hit) && hit !== parentOf(element)
    : isDeaf || Number(styleOf(backdrop ?? element, pass).zIndex) > 0;
}
