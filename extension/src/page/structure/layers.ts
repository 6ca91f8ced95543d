/** What lies over the page: a modal dialog, a menu or a list. Each is told by how it is drawn, with or without ARIA. */

import { isClickable } from "../aria/clickable.ts";
import { isControl, isDialog, roleOf } from "../aria/roles.ts";
import { backgroundAlpha, hasBackground } from "../dom/colour.ts";
import { boxOf, displayOf, type Pass, perPass, positionOf, styleOf, viewportOf } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { childrenOf, closest, contains, elementAt, ownElements, parentOf } from "../dom/tree.ts";
import { isOnScreen, isVisibleToUser, openModal } from "../dom/visibility.ts";

export interface Modal {
  dialog: Element;
  /** All that can be used while it is open: the dialog, and the menus and bars that lie over its backdrop too. */
  layers: Element[];
}

const DIALOGS = "dialog[open],[role=dialog],[role=alertdialog]";

/** Pages put what floats near the end of its parent, and in few wrappers. */
const MAX_SIBLINGS = 30;
const MAX_WRAPPERS = 5;

function fillsViewport(element: Element, pass: Pass): boolean {
  const { width, height } = boxOf(element, pass);
  const [viewWidth, viewHeight] = viewportOf(document, pass);
  return width > viewWidth * 0.9 && height > viewHeight * 0.9;
}

/** The layer around an element that is fixed over the whole viewport. */
export function layerAround(element: Element | null, pass: Pass): Element | undefined {
  return closest(element, (outer) => positionOf(outer, pass) === "fixed" && fillsViewport(outer, pass));
}

/** The topmost elements at points all over the viewport. */
export const elementsOnTop = perPass((_: Document, pass): Element[] => {
  const [width, height] = viewportOf(document, pass);
  const shares = [0.08, 0.5, 0.92];
  return shares.flatMap((x) => shares.flatMap((y) => elementAt(x * width, y * height) ?? []));
});

/** What dims or covers the page. A menu's backdrop that only catches clicks is none, nor is an app's own frame. */
function backdropOf(pass: Pass): Element | undefined {
  const dims = (cover: Element): boolean => {
    const style = styleOf(cover, pass);
    const isSeeThrough = backgroundAlpha(style) < 1 || Number(style.opacity) < 1;
    return isSeeThrough ? !(Number(style.zIndex) < 0) : closest(cover, isDialog) !== undefined;
  };
  // What dims the page may take no pointer events, and lie under a clear wrapper that does.
  const holdsModal = (cover: Element): boolean =>
    cover.querySelector(":scope > [aria-modal=true]")?.checkVisibility({ visibilityProperty: true }) === true;
  return document
    .elementsFromPoint(2, viewportOf(document, pass)[1] - 20)
    .find(
      (hit) =>
        !ownElements.has(hit) &&
        fillsViewport(hit, pass) &&
        layerAround(hit, pass) &&
        (hasBackground(hit, pass) ? dims(hit) : holdsModal(hit)),
    );
}

function lastElementsOf(parent: Element, pass: Pass): Element[] {
  return childrenOf(parent)
    .filter((child) => child instanceof Element)
    .slice(-MAX_SIBLINGS)
    .filter((child) => displayOf(child, pass) !== "none");
}

function isOnTop(element: Element, pass: Pass): boolean {
  const { left, top, right, bottom } = boxOf(element, pass);
  const [width, height] = viewportOf(document, pass);
  const between = (from: number, to: number, size: number, share: number): number =>
    Math.max(from, 0) * (1 - share) + Math.min(to, size) * share;
  return (
    isOnScreen(element, pass) &&
    [0.5, 0.1, 0.9].some((share) =>
      contains(element, elementAt(between(left, right, width, share), between(top, bottom, height, share))),
    )
  );
}

/** The element if it is on top, or what is on top in it if it only holds or centres that. */
function layersIn(element: Element, depth: number, pass: Pass): Element[] {
  const { width, height } = boxOf(element, pass);
  const isWrapper =
    width * height === 0 || (fillsViewport(element, pass) && !hasBackground(element, pass) && !isDialog(element));
  if (!isWrapper) return isOnTop(element, pass) ? [element] : [];
  return depth < MAX_WRAPPERS ? lastElementsOf(element, pass).flatMap((child) => layersIn(child, depth + 1, pass)) : [];
}

export const modalOf = perPass((_: Document, pass): Modal | undefined => {
  const native = openModal(pass);
  if (native) return { dialog: native, layers: [native] };
  const backdrop = backdropOf(pass);
  if (!backdrop) return undefined;
  const hasOwnText = childrenOf(backdrop).some((child) => child instanceof Text && /\S/.test(child.data));
  const own = closest(backdrop, isDialog) ?? (hasOwnText ? backdrop : undefined);
  const layers = own
    ? [own]
    : childrenOf(backdrop).filter(
        (child): child is Element => child instanceof Element && isVisibleToUser(child, pass),
      );
  let coversSomething = false;
  for (let inner = own ?? backdrop, outer = parentOf(inner); outer; inner = outer, outer = parentOf(inner))
    for (const sibling of lastElementsOf(outer, pass).filter((each) => each !== inner)) {
      const onTop = layersIn(sibling, 0, pass);
      layers.push(...onTop);
      coversSomething ||= onTop[0] !== sibling && isVisibleToUser(sibling, pass) && /\S/.test(sibling.textContent);
    }
  // A dialog may be anywhere in the markup, far from its backdrop.
  for (const hit of elementsOnTop(document, pass)) {
    if (contains(hit, backdrop) || layers.some((layer) => contains(layer, hit) || contains(hit, layer))) continue;
    const fixed = closest(hit, (outer) => positionOf(outer, pass) === "fixed");
    if (fixed && !contains(fixed, backdrop)) layers.push(...layersIn(fixed, 0, pass));
  }
  const inUse = layers.filter(
    (layer) => /\S/.test(layer.textContent) || layer.querySelector("input,textarea,button,iframe"),
  );
  const area = (layer: Element): number => boxOf(layer, pass).width * boxOf(layer, pass).height;
  const declared = inUse.flatMap((layer) => (isDialog(layer) ? layer : (layer.querySelector(DIALOGS) ?? [])));
  const dialog =
    declared.findLast((each) => isVisibleToUser(each, pass)) ?? inUse.toSorted((a, b) => area(b) - area(a))[0];
  if (!dialog || !coversSomething) return undefined;
  const follows = (a: Element, b: Element): number =>
    a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  return { dialog, layers: [...new Set(inUse)].sort(follows) };
});

const isLifted = perPass((element: Element, pass): boolean => {
  const parent = parentOf(element);
  return /^(?:absolute|fixed)$/.test(positionOf(element, pass)) || (parent !== null && isLifted(parent, pass));
});

/** A dialog by its role, or the box that lies on a backdrop. */
export function isDialogBox(element: Element, pass: Pass): boolean {
  // Finding the dialog takes hit tests, and what lies in the page's flow is none.
  return isDialog(element) || (isLifted(element, pass) && modalOf(document, pass)?.dialog === element);
}

export function isBehindModal(element: Element, pass: Pass): boolean {
  return modalOf(document, pass)?.layers.every((layer) => !contains(layer, element)) === true;
}

/** Whether an element floats over what is around it, as a menu, a list of suggestions or a toast does. */
export const floats = perPass((element: Element, pass): boolean => {
  if (!/^(?:absolute|fixed)$/.test(positionOf(element, pass))) return false;
  // A row's tools are part of the row, whether or not the pointer happens to be over it.
  if (appearsOnHover(element, pass)) return false;
  const style = styleOf(element, pass);
  const isRaised =
    style.boxShadow !== "none" || (Number(style.zIndex) > 0 && Number.parseFloat(style.borderLeftWidth) > 0);
  const { width, height } = boxOf(element, pass);
  const [viewWidth, viewHeight] = viewportOf(document, pass);
  return (
    isRaised && backgroundAlpha(style) > 0.5 && width > 20 && width < viewWidth * 0.9 && height < viewHeight * 0.95
  );
});

/** A dialog, a menu or a list that lies over the page. What it holds changes, and it stays the same one. */
export function isLayer(element: Element, pass: Pass): boolean {
  if (element.childElementCount === 0 || isControl(element)) return false;
  return (
    isDialogBox(element, pass) || roleOf(element) === "menu" || (floats(element, pass) && !isClickable(element, pass))
  );
}
