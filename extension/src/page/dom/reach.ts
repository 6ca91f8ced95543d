/**
 * Where a person can get to by scrolling. Each box that cuts its content off sets limits for what it contains.
 *
 * A box with `overflow: hidden` may be scrolled by the page's script, which cannot be seen from here. So what flows past its
 * edge counts as within reach, and only what the page has put outside it, as it does with a drawer, does not.
 */
import { boxOf, displayOf, type Pass, perPass, positionOf, styleOf, viewportOf } from "./pass.ts";
import { closest, matches, pageScroller, parentOf } from "./tree.ts";

/** A stretch of one axis, in the viewport's pixels. */
type Span = readonly [start: number, end: number];

interface Limit {
  /** For a box that is positioned or transformed. */
  placed: Span;
  /** For one that is where the flow has put it. It includes `placed`. */
  flowing: Span;
}

type Axis = "x" | "y";
type Limits = Record<Axis, Limit>;

/** The top layer is laid out and painted apart from its elements' ancestors. */
export const TOP_LAYER = ":modal,:popover-open";

/** Pages hide text this far to the right, though that gives them a scroll bar. */
const FAR_RIGHT = 9000;

/** Layout rounds to less than this. */
const SLACK = 0.5;

const ENDLESS = Number.POSITIVE_INFINITY;

const spanOf = (box: DOMRect, axis: Axis): Span => (axis === "x" ? [box.left, box.right] : [box.top, box.bottom]);
const lengthOf = ([start, end]: Span): number => end - start;
const common = (a: Span, b: Span): Span => [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
const around = (a: Span, b: Span): Span => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
const only = (span: Span): Limit => ({ placed: span, flowing: span });
const byAxis = (limitOf: (axis: Axis) => Limit): Limits => ({ x: limitOf("x"), y: limitOf("y") });

function isInside({ left, right, top, bottom }: DOMRect, { x, y }: Limits): boolean {
  return (
    left > x.placed[0] - SLACK &&
    right < x.placed[1] + SLACK &&
    top > y.placed[0] - SLACK &&
    bottom < y.placed[1] + SLACK
  );
}

/** A box without a size still shows what overflows it, so it may lie on the edge. */
function isOutside(span: Span, [start, end]: Span): boolean {
  const slack = lengthOf(span) > 1 ? SLACK : -SLACK;
  return span[1] < start + slack || span[0] > end - slack;
}

/** Whether no scrolling brings any of the element's own box into view. */
export function isOutOfReach(element: Element, pass: Pass): boolean {
  const [box, limits] = [boxOf(element, pass), limitsFor(element, pass)];
  // What is not laid out has an empty box at the origin.
  if (isInside(box, limits) || !(box.left || box.top || box.width || box.height)) return false;
  return (["x", "y"] as const).some((axis) => {
    const [span, { placed, flowing }] = [spanOf(box, axis), limits[axis]];
    if (!isOutside(span, placed)) return false;
    return isOutside(span, flowing) || (isPlaced(element, pass) && !isRow(element, axis, placed, pass));
  });
}

export function isAnimated(element: Element): boolean {
  return element.getAnimations().some(({ playState }) => playState === "running");
}

const isPlaced = perPass((element: Element, pass): boolean => {
  const { transform, translate, top, left, marginTop, marginLeft } = styleOf(element, pass);
  const position = positionOf(element, pass);
  if (position === "absolute" || position === "fixed" || transform !== "none" || translate !== "none") return true;
  const isShifted = position === "relative" && [top, left].some((offset) => Number.parseFloat(offset));
  return isShifted || [marginTop, marginLeft].some((margin) => Number.parseFloat(margin) < 0);
});

/** A list that is scrolled by script may position each of its rows, one after the other. */
function isRow(element: Element, axis: Axis, view: Span, pass: Pass): boolean {
  const [box, across] = [boxOf(element, pass), axis === "x" ? "y" : "x"] as const;
  const isNextRow = (other: Element | null): boolean =>
    other?.localName === element.localName &&
    other.classList[0] === element.classList[0] &&
    spanOf(boxOf(other, pass), across).join() === spanOf(box, across).join() &&
    spanOf(boxOf(other, pass), axis)[0] !== spanOf(box, axis)[0];
  return (
    lengthOf(spanOf(box, axis)) <= lengthOf(view) / 2 &&
    (isNextRow(element.previousElementSibling) || isNextRow(element.nextElementSibling))
  );
}

/** The limits that the element's containing block sets. */
function limitsFor(element: Element, pass: Pass): Limits {
  const position = positionOf(element, pass);
  const parent = parentOf(element);
  if (position !== "absolute" && position !== "fixed")
    return parent ? limitsIn(parent, pass) : pageLimits(document, pass);
  const holds = (outer: Element): boolean =>
    (position === "absolute" && positionOf(outer, pass) !== "static") || holdsFixed(outer, pass);
  const block = matches(element, TOP_LAYER) ? undefined : closest(parent, holds);
  if (block) return limitsIn(block, pass);
  const [width, height] = viewportOf(document, pass);
  if (position === "fixed") return { x: only([0, width]), y: only([0, height]) };
  const { x, y } = pageLimits(document, pass);
  return { x: { ...x, placed: common(x.placed, [-ENDLESS, FAR_RIGHT]) }, y };
}

const holdsFixed = perPass((element: Element, pass): boolean => {
  const { transform, translate, scale, rotate, perspective, filter, backdropFilter, contain, willChange } = styleOf(
    element,
    pass,
  );
  return (
    [transform, translate, scale, rotate, perspective, filter, backdropFilter].some((effect) => effect !== "none") ||
    /layout|paint|strict|content/.test(contain) ||
    /transform|translate|perspective|filter/.test(willChange)
  );
});

/** The limits for what is in the element. */
const limitsIn = perPass((element: Element, pass): Limits => {
  if (element === document.documentElement) return pageLimits(document, pass);
  const outer = limitsFor(element, pass);
  const display = displayOf(element, pass);
  if (display === "inline" || display === "contents") return outer;
  const own = isInside(boxOf(element, pass), outer) ? outer : limitsPastEdge(element, outer, pass);
  if (styleOf(element, pass).overflow === "visible" || element === overflowOwner(document, pass)) return own;
  return byAxis((axis) => limitOfOverflow(element, axis, own[axis], pass));
});

/**
 * For an element that sticks out. If it is placed there, as a list of options may be, it is cut off at the edge. If it
 * fills the view, it is the content that a script scrolls by moving it.
 */
function limitsPastEdge(element: Element, outer: Limits, pass: Pass): Limits {
  const box = boxOf(element, pass);
  if (!isPlaced(element, pass))
    return byAxis((axis) => {
      const { placed, flowing } = outer[axis];
      return { placed: around(placed, common(spanOf(box, axis), flowing)), flowing };
    });
  const cuts = styleOf(element, pass).overflow !== "visible";
  const extent = {
    x: spanOf(box, "x"),
    y: around(spanOf(box, "y"), [box.top, box.top + (cuts ? 0 : element.scrollHeight)]),
  };
  const fills = (axis: Axis): boolean => {
    const { placed } = outer[axis];
    const view = Math.min(lengthOf(placed), viewportOf(document, pass)[axis === "x" ? 0 : 1]);
    return lengthOf(common(extent[axis], placed)) >= view / 2;
  };
  const isContent = (fills("x") && fills("y")) || isAnimated(element);
  return byAxis((axis) => {
    const { placed, flowing } = outer[axis];
    if (isContent) return { placed: around(placed, extent[axis]), flowing: around(flowing, extent[axis]) };
    if (lengthOf(common(extent[axis], placed)) > lengthOf(extent[axis]) - SLACK) return outer[axis];
    return isRow(element, axis, placed, pass)
      ? { placed: around(placed, common(extent[axis], flowing)), flowing }
      : only(placed);
  });
}

function limitOfOverflow(element: Element, axis: Axis, outer: Limit, pass: Pass): Limit {
  const overflow = styleOf(element, pass)[axis === "x" ? "overflowX" : "overflowY"];
  if (overflow === "visible") return outer;
  const span = spanOf(boxOf(element, pass), axis);
  const placed = common(span, outer.placed);
  if (overflow === "clip" || !overflows(element, axis)) return { placed, flowing: common(span, outer.flowing) };
  const isScrolled = (axis === "x" ? element.scrollLeft : element.scrollTop) !== 0;
  const range: Span = [isScrolled || startsAtEnd(element, axis, pass) ? -ENDLESS : span[0], ENDLESS];
  return { placed: overflow === "hidden" ? placed : range, flowing: range };
}

function overflows(area: Element, axis: Axis): boolean {
  return axis === "x" ? area.scrollWidth > area.clientWidth + 1 : area.scrollHeight > area.clientHeight + 1;
}

/** Whether the area's content may begin at its right or its bottom. */
function startsAtEnd(area: Element, axis: Axis, pass: Pass): boolean {
  const { direction, writingMode, flexFlow } = styleOf(area, pass);
  return flexFlow.includes("reverse") || writingMode !== "horizontal-tb" || (axis === "x" && direction === "rtl");
}

/** The body's overflow applies to the page, unless the root has one of its own. */
const overflowOwner = perPass(
  ({ documentElement: root, body }: Document, pass): Element =>
    (styleOf(root, pass).overflow === "visible" && body) || root,
);

const pageLimits = perPass((_: Document, pass): Limits => {
  const [width, height] = viewportOf(document, pass);
  const { overflowX, overflowY } = styleOf(overflowOwner(document, pass), pass);
  return byAxis((axis) => {
    const [size, offset, overflow] = axis === "x" ? [width, scrollX, overflowX] : [height, scrollY, overflowY];
    const isReversed = axis === "x" && startsAtEnd(document.body ?? document.documentElement, axis, pass);
    const range: Span = [isReversed && overflows(pageScroller(), axis) ? -ENDLESS : -offset, ENDLESS];
    return { placed: /hidden|clip/.test(overflow) ? [0, size] : range, flowing: range };
  });
});
