/** The page's side of `screenshot --full-page`: it scrolls, and tells what a picture would still lack. */
import { TIMES } from "#protocol/times.ts";
import type { PageArgs, PageValue } from "../../common/page-api.ts";
import { nextFrame } from "../dom/changes.ts";
import { hiddenBy } from "../dom/hidden-by.ts";
import { boxOf, Pass, queryAll, styleOf } from "../dom/pass.ts";
import { closest, contains, elementAt, pageScroller } from "../dom/tree.ts";
import { blockerOf, isOnScreen, isVisibleToUser } from "../dom/visibility.ts";
import { refs } from "../targets/refs/ref-table.ts";

/** The shares of the viewport from which a part is worth a note, and from which it is the page's content. */
const LARGE = 0.1;
const MAIN = 0.3;

/** An overflow of fewer pixels is only padding or a shadow. */
const MIN_OVERFLOW = 16;

/** What is being scrolled, and where it was before. */
let scrolled: { area: Element; origin: number } | undefined;

const overflowOf = (area: Element): number => area.scrollHeight - area.clientHeight;
const shareOf = (area: Element): number => (area.clientWidth * area.clientHeight) / (innerWidth * innerHeight);

/** The large parts that scroll by themselves, the largest first. */
function innerScrollers(pass: Pass): Element[] {
  const scrolls = (area: Element): boolean =>
    area !== document.documentElement &&
    area !== pageScroller() &&
    /auto|scroll/.test(styleOf(area, pass).overflowY) &&
    overflowOf(area) > MIN_OVERFLOW;
  return queryAll("*", pass)
    .filter((area) => scrolls(area) && shareOf(area) >= LARGE && isVisibleToUser(area, pass) && !blockerOf(area, pass))
    .sort((a, b) => shareOf(b) - shareOf(a));
}

/** Chooses what to scroll: the page, or its main part when the page itself does not scroll. */
export function beginFullPage({ mayJoin }: PageArgs<"beginFullPage">, pass: Pass): PageValue<"beginFullPage"> {
  const page = pageScroller();
  const [largest] = mayJoin && overflowOf(page) <= MIN_OVERFLOW ? innerScrollers(pass) : [];
  const box = largest && boxOf(largest, pass);
  const isMain = box && shareOf(largest) >= MAIN && box.top >= -1 && box.bottom <= innerHeight + MIN_OVERFLOW;
  const area = isMain ? largest : page;
  scrolled = { area, origin: area.scrollTop };
  const [width, height] = [area.clientWidth, area.clientHeight];
  const y = isMain ? box.y + area.clientTop : 0;
  return {
    isInner: area !== page,
    box: { x: isMain ? box.x + area.clientLeft : 0, y, width, height: Math.min(height, innerHeight - y) },
    overflow: overflowOf(area),
  };
}

/** How far something that stays in place, such as a sticky header, reaches into the area from its top or bottom. */
function coveredAt(area: Element, edge: "top" | "bottom", pass: Pass): number {
  const box = boxOf(area, pass);
  const staysInPlace = (element: Element): boolean => {
    const { position } = styleOf(element, pass);
    return !contains(element, area) && (/sticky|fixed/.test(position) || !contains(area, element));
  };
  let covered = 0;
  // One bar may stick below another.
  for (let bars = 0; bars < 3; bars++) {
    const y = edge === "top" ? box.top + covered + 2 : box.bottom - covered - 2;
    const bar = closest(elementAt(box.left + box.width / 2, y), staysInPlace);
    const reach = bar && (edge === "top" ? boxOf(bar, pass).bottom - box.top : box.bottom - boxOf(bar, pass).top);
    if (reach && reach < box.height / 3) covered = Math.max(covered, reach);
  }
  return covered;
}

export async function scrollFullPage({ top }: PageArgs<"scrollFullPage">): Promise<PageValue<"scrollFullPage">> {
  const { area, origin } = scrolled ?? { area: pageScroller(), origin: scrollY };
  // A list that starts at its bottom, as a chat does, has negative positions.
  const isReversed = getComputedStyle(area).flexDirection === "column-reverse";
  const start = isReversed ? -overflowOf(area) : 0;
  area.scrollTo({ top: top === "back" ? origin : start + top, behavior: "instant" });
  // Intersection observers run after the first frame, and what they show is drawn in the second.
  await nextFrame();
  await nextFrame();
  const pass = new Pass();
  const [above = 0, below = 0] =
    area === pageScroller() ? [] : [coveredAt(area, "top", pass), coveredAt(area, "bottom", pass)];
  return { top: area.scrollTop - start, covered: { above, below } };
}

/** Resolves when the animations that end soon have ended. */
export async function untilAnimated(): Promise<void> {
  const ending = document
    .getAnimations()
    .filter(
      ({ playState, effect }) =>
        playState === "running" && Number(effect?.getComputedTiming().endTime) <= 2 * TIMES.brief,
    );
  await Promise.race([
    Promise.allSettled(ending.map(({ finished }) => finished)),
    new Promise((resolve) => setTimeout(resolve, TIMES.brief)),
  ]);
}

export function gapsInFullPage(pass: Pass): PageValue<"gapsInFullPage"> {
  const isUndrawn = (element: Element): boolean => {
    const { position, visibility } = styleOf(element, pass);
    if (/absolute|fixed/.test(position) || shareOf(element) < LARGE / 2 || isOnScreen(element, pass)) return false;
    const isSkipped = element.checkVisibility() && !element.checkVisibility({ contentVisibilityAuto: true });
    return isSkipped || visibility === "hidden" || hiddenBy(element, pass) === "transparent";
  };
  const others = innerScrollers(pass).filter((area) => area !== scrolled?.area);
  return {
    scrollers: others.slice(0, 3).map((area) => refs.summarize(area, pass)),
    hasUndrawn: scrolled?.area === pageScroller() && queryAll("body *", pass).some(isUndrawn),
  };
}
