import type { Box, NotYet, ScrollOptions, ScrollResult } from "../../common/page-api.ts";
import { nextFrame } from "../dom/changes.ts";
import { type Pass, queryAll, styleOf } from "../dom/pass.ts";
import { closest } from "../dom/tree.ts";
import { isOnScreen, isRendered, openModal } from "../dom/visibility.ts";
import { action } from "./action.ts";
import { notVisible } from "./not-yet.ts";

/** A little of the last screen stays in view, as with the Page Down key. */
const PAGE_FRACTION = 0.875;

export async function scroll(
  element: Element | undefined,
  options: ScrollOptions,
  pass: Pass,
): Promise<ScrollResult | NotYet> {
  if (element && !isRendered(element, pass)) return notVisible(element, pass);
  const { direction, pages, dx, dy } = options;
  const sideways = direction === "left" || direction === "right" || (dx !== undefined && !dy);
  const area = scrollingArea(element, sideways, pass);
  action.begin(undefined);
  if (element && [direction, pages, dx, dy].every((part) => part === undefined))
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  else if (direction === "top" || direction === "bottom")
    area.scrollBy({ top: direction === "top" ? -area.scrollHeight : area.scrollHeight, behavior: "instant" });
  else if (dx !== undefined || dy !== undefined) area.scrollBy({ left: dx, top: dy, behavior: "instant" });
  else {
    const distance =
      (direction === "up" || direction === "left" ? -1 : 1) *
      (pages ?? 1) *
      PAGE_FRACTION *
      (sideways ? area.clientWidth : area.clientHeight);
    area.scrollBy({ [sideways ? "left" : "top"]: distance, behavior: "instant" });
  }
  // Scroll events and intersection observers run with the next animation frames, and may load more.
  await nextFrame();
  await nextFrame();
  const backwards =
    direction === "up" || direction === "top" || direction === "left" || (sideways ? (dx ?? 0) : (dy ?? 0)) < 0;
  const [position, maxScroll] = sideways
    ? [area.scrollLeft, area.scrollWidth - area.clientWidth]
    : [area.scrollTop, area.scrollHeight - area.clientHeight];
  return {
    at_end: backwards ? Math.abs(position) < 1 : Math.abs(position) >= maxScroll - 1,
    scroll_x: Math.round(area.scrollLeft),
    scroll_y: Math.round(area.scrollTop),
  };
}

/**
 * The element's scroll container. Without an element: the page, or its largest scroll container if the page itself does
 * not scroll.
 */
function scrollingArea(element: Element | undefined, sideways: boolean, pass: Pass): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const overflows = (area: Element): boolean =>
    sideways ? area.scrollWidth > area.clientWidth + 1 : area.scrollHeight > area.clientHeight + 1;
  const scrolls = (area: Element): boolean =>
    area !== document.documentElement &&
    overflows(area) &&
    /auto|scroll/.test(styleOf(area, pass)[sideways ? "overflowX" : "overflowY"]);
  if (element) return closest(element, scrolls) ?? page;
  const modal = openModal(pass);
  if (!modal && overflows(page)) return page;
  const size = (area: Element): number => area.clientWidth * area.clientHeight;
  const parts = (modal ? [modal, ...modal.querySelectorAll("*")] : queryAll("*", pass)).filter(
    (area) => scrolls(area) && isOnScreen(area, pass),
  );
  return parts.sort((a, b) => size(b) - size(a))[0] ?? page;
}

/** Scrolls the element into view for a screenshot. */
export async function reveal(element: Element, pass: Pass): Promise<Box | NotYet> {
  if (!isRendered(element, pass)) return notVisible(element, pass);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await nextFrame();
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}
