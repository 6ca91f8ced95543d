/** Which part of the page a wheel would move. */

import { isFrame } from "../dom/frames.ts";
import { boxOf, type Pass, queryAll, styleOf } from "../dom/pass.ts";
import { closest, contains, elementAt, matches, pageScroller, parentOf, shadowOf } from "../dom/tree.ts";
import { isOnScreen, isVisibleToUser, openModal } from "../dom/visibility.ts";
import { layerAround } from "../structure/layers.ts";

export interface Areas {
  /** A box that cuts its content off or is a picture, and that the page may scroll by script. It is tried first. */
  scripted?: Element;
  /** One that the browser scrolls, or a frame. */
  native?: Element;
}

const MIN_SIZE = 40;

/** A part of an element stands for it if it has this share of its size. */
const MAIN_SHARE = 0.3;

export function overflows(area: Element, isSideways: boolean): boolean {
  return isSideways ? area.scrollWidth > area.clientWidth + 1 : area.scrollHeight > area.clientHeight + 1;
}

export function areasFor(target: Element | undefined, isSideways: boolean, pass: Pass): Areas {
  const page = pageScroller();
  const overflowOf = (area: Element): string => styleOf(area, pass)[isSideways ? "overflowX" : "overflowY"];
  // The body's overflow applies to the page, unless the root has one of its own.
  const pageOverflow = overflowOf(document.documentElement) === "visible" ? document.body : document.documentElement;
  const isPage = (area: Element): boolean => area === document.documentElement || area === pageOverflow;
  const pageScrolls = overflows(page, isSideways) && !/hidden|clip/.test(overflowOf(pageOverflow ?? page));
  const scrolls = (area: Element): boolean =>
    isFrame(area) || (!isPage(area) && overflows(area, isSideways) && /auto|scroll/.test(overflowOf(area)));
  const mayBeScripted = (area: Element): boolean =>
    !isPage(area) &&
    Math.min(area.clientWidth, area.clientHeight) >= MIN_SIZE &&
    (matches(area, "canvas") || /hidden|clip/.test(overflowOf(area)));
  const size = (area: Element): number => {
    const { left, right, top, bottom } = boxOf(area, pass);
    return (Math.min(right, innerWidth) - Math.max(left, 0)) * (Math.min(bottom, innerHeight) - Math.max(top, 0));
  };
  const largest = (parts: Element[], test: (area: Element) => boolean): Element | undefined =>
    parts
      .filter((part) => test(part) && isOnScreen(part, pass) && isVisibleToUser(part, pass))
      .sort((a, b) => size(b) - size(a))[0];
  const partsOf = (outer: Element): Element[] => [outer, ...(shadowOf(outer) ?? outer).querySelectorAll("*")];

  if (target) {
    const { width, height } = boxOf(target, pass);
    const isMain = (part: Element): boolean => part.clientWidth * part.clientHeight >= width * height * MAIN_SHARE;
    const inner = partsOf(target).filter(isMain);
    const native = inner.find(scrolls);
    if (native) return { native };
    const outer = closest(target, (area) => scrolls(area) || styleOf(area, pass).position === "fixed");
    const scripted = inner.find(mayBeScripted) ?? closest(target, (area) => area === outer || mayBeScripted(area));
    const behind = outer && !scrolls(outer) && layerAround(outer, pass) ? undefined : closest(outer ?? null, scrolls);
    return {
      scripted: scripted && mayBeScripted(scripted) ? scripted : undefined,
      native: behind ?? (pageScrolls ? page : undefined),
    };
  }
  const modal = topDialog(pass);
  if (!modal && pageScrolls) return { native: page };
  const parts = modal ? partsOf(modal) : queryAll("*", pass);
  const native = largest(parts, scrolls) ?? (modal && closest(parentOf(modal), scrolls));
  const scripted = largest(parts, (part) => mayBeScripted(part) && !(native && contains(part, native)));
  return {
    native,
    scripted:
      scripted && (!native || size(scripted) > size(native)) && !(native && contains(native, scripted))
        ? scripted
        : undefined,
  };
}

/** The dialog that keeps the page behind it from being used. */
function topDialog(pass: Pass): Element | undefined {
  const declared = queryAll("[aria-modal=true]", pass).findLast((dialog) => isVisibleToUser(dialog, pass));
  const layer = layerAround(elementAt(2, innerHeight / 2), pass);
  const overLayer =
    layer && queryAll("dialog,[role$=dialog]", pass).findLast((dialog) => isVisibleToUser(dialog, pass));
  return openModal(pass) ?? declared ?? overLayer;
}
