import { textMatchesBackground } from "./colour.ts";
import { hiddenByAncestors } from "./hidden-by.ts";
import { boxOf, cutsOverflow, displayOf, isVisibleStyle, type Pass, perPass, styleOf, viewportOf } from "./pass.ts";
import { childrenOf, closest, enclosing, matches } from "./tree.ts";

/** Whether the element takes up room on the page. It may still be transparent, covered or scrolled away. */
export const isRendered = perPass((element: Element, pass): boolean => {
  if (element instanceof HTMLOptionElement)
    return isRendered(enclosing(element, "select") ?? document.documentElement, pass);
  if (displayOf(element, pass) !== "contents") {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const { width, height } = boxOf(element, pass);
    if (width > 0 && height > 0) return true;
    if (cutsOverflow(element, pass)) return false;
  }
  // With `some`, each level would take twice the stack, which a page that nests thousands deep overflows.
  for (const child of childrenOf(element))
    if (child instanceof Element ? isRendered(child, pass) : textBox(child).width > 0) return true;
  return false;
});

export function textBox(node: Node): DOMRect {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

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
    (outer) => outer.hasAttribute("inert") || (outer.localName === "dialog" && matches(outer, ":modal")),
  );
  if (nearest?.hasAttribute("inert")) return nearest;
  return nearest === modal || nearest?.getRootNode() instanceof ShadowRoot ? undefined : modal;
}

export function isOnScreen(element: Element, pass: Pass): boolean {
  const { top, bottom, left, right } = boxOf(element, pass);
  const [width, height] = viewportOf(document, pass);
  return bottom > 0 && right > 0 && top < height && left < width;
}
