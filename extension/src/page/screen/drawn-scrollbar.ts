/** A list that the page scrolls by script keeps no room for its other rows. Only the scroll bar that it draws tells of them. */
import { hasBackground } from "../dom/colour.ts";
import { boxOf, cutsOverflow, type Pass, positionOf } from "../dom/pass.ts";

const MAX_THUMB_WIDTH = 20;

/** How far from its box the parts of a scroll bar, and a wrapper that scrolls by itself, may be. */
const NEAR = ":scope > *, :scope > * > *, :scope > * > * > * > *:only-child, :scope > * > * > *:only-child";

/** A box with more elements than this near its top draws all of its rows. */
const MAX_NEAR = 600;

/** On which sides the thumb says that there is more, if the box has nothing there. */
export function sidesByThumb(box: Element, pass: Pass): { above: boolean; below: boolean } | undefined {
  if (!cutsOverflow(box, pass) || box.scrollHeight > box.clientHeight * 1.25) return undefined;
  const near = [...box.querySelectorAll(NEAR)];
  const view = boxOf(box, pass);
  const isThumb = (part: Element): boolean => {
    if (part.firstChild || positionOf(part, pass) !== "absolute" || !hasBackground(part, pass)) return false;
    const { width, height, right } = boxOf(part, pass);
    const isAtEdge = Math.abs(view.right - right) < MAX_THUMB_WIDTH / 2;
    return isAtEdge && width > 0 && width <= MAX_THUMB_WIDTH && height > 2 * width && height < view.height * 0.8;
  };
  const [thumb, another] = near.length > MAX_NEAR ? [] : near.filter(isThumb);
  if (!thumb || another || near.some((part) => part.scrollHeight > view.height * 1.25)) return undefined;
  const { top, bottom } = boxOf(thumb, pass);
  return { above: top - view.top > MAX_THUMB_WIDTH / 4, below: view.bottom - bottom > MAX_THUMB_WIDTH / 4 };
}
