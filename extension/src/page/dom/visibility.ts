import { textMatchesBackground } from "./colour.ts";
import { boxOf, displayOf, isVisibleStyle, type Pass, perPass, styleOf } from "./pass.ts";
import { childrenOf, closest, parentOf } from "./tree.ts";

/** Whether the element takes up room on the page. It may still be transparent, covered or scrolled away. */
export const isRendered = perPass((element: Element, pass): boolean => {
  if (element instanceof HTMLOptionElement)
    return isRendered(element.closest("select") ?? document.documentElement, pass);
  if (displayOf(element, pass) !== "contents") {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const { width, height } = boxOf(element, pass);
    if (width > 0 && height > 0) return true;
    if (styleOf(element, pass).overflow !== "visible") return false;
  }
  return childrenOf(element).some((child) =>
    child instanceof Element ? isRendered(child, pass) : textBox(child).width > 0,
  );
});

export function textBox(node: Node): DOMRect {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

const REPLACED = /^(?:img|svg|iframe|video|canvas|object|embed)$/;
const EMPTY_CLIP_PATH = /^(?:inset\((?:50|100)%|circle\(0|polygon\((?:0(?:px|%) 0(?:px|%)(?:, )?)+\))/;

/** How an element that is laid out hides itself and its descendants. */
export type HiddenBy = "transparent" | "collapsed" | "offscreen";

export const hiddenBy = perPass((element: Element, pass): HiddenBy | undefined => {
  const style = styleOf(element, pass);
  if (Number(style.opacity) < 0.05 && !isFadingIn(element)) return "transparent";
  // Most elements are static and inline, so they can be neither sized nor moved. Measuring each would be slow.
  const { position } = style;
  if (position === "static" && displayOf(element, pass) === "inline" && !REPLACED.test(element.localName))
    return undefined;
  if (/opacity\(0(?:\.0[0-4]\d*)?\)/.test(style.filter) && !isFadingIn(element)) return "transparent";
  const { left, top, right, bottom, width, height } = boxOf(element, pass);
  if ((width <= 1 || height <= 1) && clips(element, pass)) return width <= 1 && height <= 1 ? "offscreen" : "collapsed";
  if (
    (width < 1 || height < 1) &&
    (style.transform !== "none" || style.scale !== "none") &&
    element instanceof HTMLElement &&
    element.offsetWidth * element.offsetHeight > 1 &&
    !isFadingIn(element)
  )
    return "collapsed";
  if (EMPTY_CLIP_PATH.test(style.clipPath)) return "offscreen";
  const isPositioned = position !== "static";
  if (isPositioned && /^rect\([01]px,? [01]px,? [01]px/.test(style.clip)) return "offscreen";
  // A carousel's track may be off to the left while the slides that overflow it are in view.
  const isOutsideScrollRange =
    (left < 0 &&
      Math.max(right, left + element.scrollWidth) + scrollX <= 0 &&
      !closest(element, (outer) => styleOf(outer, pass).direction === "rtl")) ||
    (isPositioned && top < 0 && bottom + scrollY <= 0) ||
    (position === "absolute" &&
      left > 9000 &&
      element instanceof HTMLElement &&
      element.offsetParent === document.body);
  const isFixedOutsideViewport = position === "fixed" && width > 0 && (left >= innerWidth || top >= innerHeight);
  return (isFixedOutsideViewport || (isOutsideScrollRange && !inScrolledArea(element))) && !isFadingIn(element)
    ? "offscreen"
    : undefined;
});

function clips(element: Element, pass: Pass): boolean {
  if (
    element === document.body ||
    element === document.documentElement ||
    /^(?:inline|contents)$/.test(displayOf(element, pass))
  )
    return false;
  return styleOf(element, pass).overflow !== "visible" && !hasUnclippedChild(element, element, pass);
}

/** A wrapper without height does not clip the fixed dialog or the toast inside it. */
function hasUnclippedChild(wrapper: Element, parent: Element, pass: Pass): boolean {
  const isOnly = parent.childElementCount === 1 && parent.textContent.trim() === parent.children[0]?.textContent.trim();
  return [...parent.children].some((child) => {
    const { position } = styleOf(child, pass);
    if (position === "fixed") return isOnly || parent === wrapper;
    if (position === "absolute")
      return (
        isOnly && child instanceof HTMLElement && child.offsetParent !== null && !wrapper.contains(child.offsetParent)
      );
    return isOnly && hasUnclippedChild(wrapper, child, pass);
  });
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
  const parent = parentOf(element);
  return hiddenBy(element, pass) ?? (parent ? hiddenByAncestors(parent, pass) : undefined);
});

/** Whether a person who scrolled to it would see the element. */
export function isVisibleToUser(element: Element, pass: Pass): boolean {
  return isRendered(element, pass) && hiddenByAncestors(element, pass) === undefined;
}

/** Whether the element's own text is too small to read, pushed out of its box, or the colour of its background. */
export const hasIllegibleText = perPass((element: Element, pass): boolean => {
  const style = styleOf(element, pass);
  if (
    !isVisibleStyle(element, pass) ||
    Number.parseFloat(style.fontSize) < 3 ||
    Number.parseFloat(style.textIndent) < -500
  )
    return true;
  if (element instanceof SVGElement) return style.fill === "none" && style.stroke === "none";
  return textMatchesBackground(element, pass);
});

const topModal = perPass((_: Document): Element | undefined => {
  const modals = [...document.querySelectorAll("dialog:modal")];
  // The top layer's order cannot be read, but the focus is always in its top dialog.
  const focused = document.activeElement?.closest("dialog:modal");
  return focused ?? modals.at(-1);
});

export function openModal(pass: Pass): Element | undefined {
  return topModal(document, pass);
}

/** The modal dialog or the inert ancestor that keeps the element from being used. */
export function blockerOf(element: Element, pass: Pass): Element | undefined {
  const modal = openModal(pass);
  const nearest = closest(
    element,
    (outer) => outer.hasAttribute("inert") || (outer.localName === "dialog" && outer.matches(":modal")),
  );
  if (nearest?.hasAttribute("inert")) return nearest;
  return nearest === modal || nearest?.getRootNode() instanceof ShadowRoot ? undefined : modal;
}
const viewportOf = perPass((_: Document): [number, number] => [innerWidth, innerHeight]);

export function isOnScreen(element: Element, pass: Pass): boolean {
  const { top, bottom, left, right } = boxOf(element, pass);
  const [width, height] = viewportOf(document, pass);
  return bottom > 0 && right > 0 && top < height && left < width;
}
