/**
 * Why an element that is laid out cannot be seen. How it is painted holds for all that is in it. Where its box is does not:
 * a panel that is fixed in the viewport shows, though its parent has no height or is far above the page.
 */
import { boxOf, cutsOverflow, displayOf, type Pass, perPass, positionOf, styleOf, viewportOf } from "./pass.ts";
import { childrenOf, closest, contains, matches, parentOf } from "./tree.ts";

export type HiddenBy = "transparent" | "collapsed" | "offscreen";

const REPLACED = /^(?:img|svg|iframe|video|canvas|object|embed)$/;
const EMPTY_CLIP_PATH = /^(?:inset\((?:50|100)%|circle\(0|polygon\((?:0(?:px|%) 0(?:px|%)(?:, )?)+\))/;

/** The top layer is painted apart from its elements' ancestors. */
const TOP_LAYER = ":modal,:popover-open";

/** How the element hides itself, whatever its ancestors do. `shownParts` has what shows of it even so. */
export const hiddenBy = perPass((element: Element, pass): HiddenBy | undefined => {
  const style = styleOf(element, pass);
  if (displayOf(element, pass) === "contents") return undefined;
  if (Number(style.opacity) < 0.05 && !isFadingIn(element)) return "transparent";
  // Most elements are static and inline, so they can be neither sized nor moved. Measuring each would be slow.
  if (
    displayOf(element, pass) === "inline" &&
    positionOf(element, pass) === "static" &&
    !REPLACED.test(element.localName)
  )
    return undefined;
  return hiddenByEffect(element, pass) ?? hiddenByBox(element, pass);
});

/** By a filter, a transform or a clip path. */
function hiddenByEffect(element: Element, pass: Pass): HiddenBy | undefined {
  const style = styleOf(element, pass);
  if (/opacity\(0(?:\.0[0-4]\d*)?\)/.test(style.filter) && !isFadingIn(element)) return "transparent";
  const { width, height } = boxOf(element, pass);
  if (
    (width < 1 || height < 1) &&
    (style.transform !== "none" || style.scale !== "none") &&
    hasRoomUntransformed(element, pass) &&
    !isFadingIn(element)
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
  const { left, width, height } = boxOf(element, pass);
  if ((width <= 1 || height <= 1) && clips(element, pass)) return width <= 1 && height <= 1 ? "offscreen" : "collapsed";
  const mayBeAway = left < 0 || positionOf(element, pass) !== "static" || isDocked(element, pass);
  return mayBeAway && isOutOfReach(element, pass) ? "offscreen" : undefined;
}

const isOutOfReach = perPass((element: Element, pass): boolean => {
  const position = positionOf(element, pass);
  const { left, top, right, bottom, width } = boxOf(element, pass);
  const isOutsideScrollRange =
    (left < 0 && right + scrollX <= 0 && !closest(element, (outer) => styleOf(outer, pass).direction === "rtl")) ||
    (position !== "static" && top < 0 && bottom + scrollY <= 0) ||
    (position === "absolute" &&
      left > 9000 &&
      element instanceof HTMLElement &&
      element.offsetParent === document.body);
  const [viewWidth, viewHeight] = viewportOf(document, pass);
  const isFixedOutsideViewport =
    width > 0 && (left >= viewWidth || top >= viewHeight) && (position === "fixed" || isDocked(element, pass));
  return (isFixedOutsideViewport || (isOutsideScrollRange && !inScrolledArea(element))) && !isFadingIn(element);
});

/** Whether the element is in a bar that is fixed low in the viewport, where nothing scrolls. */
function isDocked(element: Element, pass: Pass): boolean {
  const parent = parentOf(element);
  return parent !== null && docksContent(parent, pass);
}

const docksContent = perPass(
  (element: Element, pass): boolean =>
    (positionOf(element, pass) === "fixed" ? isLow(element, pass) : isDocked(element, pass)) &&
    !/auto|scroll/.test(styleOf(element, pass).overflow),
);

const isLow = perPass((bar: Element, pass) => boxOf(bar, pass).top > innerHeight / 2);

function clips(element: Element, pass: Pass): boolean {
  return (
    element !== document.body &&
    element !== document.documentElement &&
    !/^(?:inline|contents)$/.test(displayOf(element, pass)) &&
    cutsOverflow(element, pass)
  );
}

function isFadingIn(element: Element): boolean {
  return element.getAnimations().some(({ playState }) => playState === "running");
}

function inScrolledArea(element: Element): boolean {
  return (
    closest(
      parentOf(element),
      (outer) => outer !== document.scrollingElement && (outer.scrollTop !== 0 || outer.scrollLeft !== 0),
    ) !== undefined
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

/** Whether some of the element's own box is in the viewport or, unless it is fixed there, in the document. */
const isWithinReach = perPass((element: Element, pass): boolean => {
  const { left, top, right, bottom, width, height } = boxOf(element, pass);
  if (width <= 1 || height <= 1) return false;
  if (right > 0 && bottom > 0 && left < innerWidth && top < innerHeight) return true;
  return (
    right + scrollX > 0 &&
    bottom + scrollY > 0 &&
    left < innerWidth &&
    !closest(element, (outer) => styleOf(outer, pass).position === "fixed")
  );
});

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
