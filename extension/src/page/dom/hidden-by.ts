/**
 * Why an element that is laid out cannot be seen. How it is painted holds for all that is in it. Where its box is does not:
 * a panel that is fixed in the viewport shows, though its parent has no height or is far above the page.
 */
import { boxOf, cutsOverflow, displayOf, type Pass, perPass, positionOf, styleOf } from "./pass.ts";
import { isAnimated, isOutOfReach, TOP_LAYER } from "./reach.ts";
import { childrenOf, contains, matches, parentOf } from "./tree.ts";

export type HiddenBy = "transparent" | "collapsed" | "offscreen";

const REPLACED = /^(?:img|svg|iframe|video|canvas|object|embed)$/;
const EMPTY_CLIP_PATH = /^(?:inset\((?:50|100)%|circle\(0|polygon\((?:0(?:px|%) 0(?:px|%)(?:, )?)+\))/;

/** How the element hides itself, whatever its ancestors do. `shownParts` has what shows of it even so. */
export const hiddenBy = perPass((element: Element, pass): HiddenBy | undefined => {
  const style = styleOf(element, pass);
  if (displayOf(element, pass) === "contents") return undefined;
  if (style.opacity !== "1" && opacityOf(element, pass) < 0.05 && !isAnimated(element)) return "transparent";
  // Most elements are static and inline, so they can be neither sized nor moved. Measuring each would be slow.
  if (
    displayOf(element, pass) === "inline" &&
    positionOf(element, pass) === "static" &&
    !REPLACED.test(element.localName)
  )
    return undefined;
  return hiddenByEffect(element, pass) ?? hiddenByBox(element, pass);
});

/** Layers of opacity multiply. One that is fading in counts as it will be. */
function opacityOf(element: Element, pass: Pass): number {
  let opacity = Number(styleOf(element, pass).opacity);
  for (
    let outer = parentOf(element);
    outer && opacity >= 0.05 && !matches(element, TOP_LAYER);
    outer = parentOf(outer)
  ) {
    const own = Number(styleOf(outer, pass).opacity);
    if (own < 1 && own >= 0.05 && !isAnimated(outer)) opacity *= own;
  }
  return opacity;
}

/** By a filter, a transform or a clip path. */
function hiddenByEffect(element: Element, pass: Pass): HiddenBy | undefined {
  const style = styleOf(element, pass);
  if (/opacity\(0(?:\.0[0-4]\d*)?\)/.test(style.filter) && !isAnimated(element)) return "transparent";
  const { width, height } = boxOf(element, pass);
  if (
    (width < 1 || height < 1) &&
    (style.transform !== "none" || style.scale !== "none") &&
    hasRoomUntransformed(element, pass) &&
    !isAnimated(element)
  )
    return "collapsed";
  const isClipped =
    EMPTY_CLIP_PATH.test(style.clipPath) ||
    (positionOf(element, pass) !== "static" && /^rect\([01]px,? [01]px,? [01]px/.test(style.clip));
  return isClipped ? "offscreen" : undefined;
}

const hasRoomUntransformed = perPass(
  (element: Element) => element instanceof HTMLElement && element.offsetWidth * element.offsetHeight > 1,
);

/** By having no room, or by lying where no scrolling leads. */
function hiddenByBox(element: Element, pass: Pass): HiddenBy | undefined {
  const { width, height } = boxOf(element, pass);
  if ((width <= 1 || height <= 1) && clips(element, pass)) return width <= 1 && height <= 1 ? "offscreen" : "collapsed";
  return isOutOfReach(element, pass) && !isAnimated(element) ? "offscreen" : undefined;
}

function clips(element: Element, pass: Pass): boolean {
  return (
    element !== document.body &&
    element !== document.documentElement &&
    !/^(?:inline|contents)$/.test(displayOf(element, pass)) &&
    cutsOverflow(element, pass)
  );
}

/** How the element is hidden: by its own style, or else by that of the nearest ancestor that hides it. */
export const hiddenByAncestors = perPass((element: Element, pass): HiddenBy | undefined => {
  const own = hiddenBy(element, pass);
  const parent = parentOf(element);
  if (own || !parent) return own;
  const inherited = hiddenByAncestors(parent, pass);
  return inherited && !showsOutsideParent(element, parent, pass) ? inherited : undefined;
});

/** For an element whose parent is hidden. */
function showsOutsideParent(element: Element, parent: Element, pass: Pass): boolean {
  if (matches(element, TOP_LAYER)) return true;
  return !isUnpainted(parent, pass) && !isClippedAway(element, pass) && isWithinReach(element, pass);
}

/** Whether the element or an ancestor is painted so that nothing in it shows. */
const isUnpainted = perPass((element: Element, pass): boolean => {
  const own = hiddenBy(element, pass);
  if (own && (own === "transparent" || hiddenByEffect(element, pass))) return true;
  const parent = parentOf(element);
  return parent !== null && isUnpainted(parent, pass) && !matches(element, TOP_LAYER);
});

/** Whether a hidden box cuts the element off. Only its containing blocks can. */
const isClippedAway = perPass((element: Element, pass): boolean => {
  const isOutOfFlow = /^(?:fixed|absolute)$/.test(styleOf(element, pass).position);
  const block = isOutOfFlow && element instanceof HTMLElement ? element.offsetParent : parentOf(element);
  return (
    block !== null && hiddenByAncestors(block, pass) !== undefined && (clips(block, pass) || isClippedAway(block, pass))
  );
});

function isWithinReach(element: Element, pass: Pass): boolean {
  const { width, height } = boxOf(element, pass);
  return width > 1 && height > 1 && !isOutOfReach(element, pass);
}

const topLayerOf = perPass((_: Document): Element[] => [...document.querySelectorAll(TOP_LAYER)]);

/** The outermost descendants of a hidden element that can be seen. */
export function shownParts(hidden: Element, pass: Pass): Element[] {
  if (isUnpainted(hidden, pass) && !topLayerOf(document, pass).some((element) => contains(hidden, element))) return [];
  return childrenOf(hidden).flatMap((child) => {
    if (!(child instanceof Element) || displayOf(child, pass) === "none" || child.hasAttribute("inert")) return [];
    if (hiddenByAncestors(child, pass)) return shownParts(child, pass);
    return child.checkVisibility() ? child : [];
  });
}
