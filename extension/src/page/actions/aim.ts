import { TabreinError } from "#protocol/errors.ts";
import type { Point } from "../../common/input.ts";
import type { NotYet, PageArgs, PageValue, StepArgs, StepValue } from "../../common/page-api.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { holdsValue, isClickable, isUsable } from "../aria/clickable.ts";
import { boxAroundControl } from "../aria/control-box.ts";
import { faceOf } from "../aria/face.ts";
import { labelsOf } from "../aria/name.ts";
import { isControl } from "../aria/roles.ts";
import { isDisabled } from "../aria/states.ts";
import { changes, nextFrame } from "../dom/changes.ts";
import { hasBackground } from "../dom/colour.ts";
import { frameOf, frameOwnerOf, intoFrame, isFrame, outOfFrame } from "../dom/frames.ts";
import { hiddenByAncestors } from "../dom/hidden-by.ts";
import { boxOf, Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, elementAt, enclosing, matches, parentOf } from "../dom/tree.ts";
import { blockerOf, isRendered } from "../dom/visibility.ts";
import { toggleState } from "../structure/drawn-toggle.ts";
import { usedAs } from "../targets/best-match.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { action } from "./action.ts";
import { HoverGuard, type IntendedTarget, PointerGuard } from "./guard.ts";
import { disabled, notVisible, obscured, roleAndName } from "./not-yet.ts";
import { expectTick, toggleOf } from "./toggle.ts";

/**
 * Sticky headers, footers and columns cover different parts of the viewport, so each scroll alignment is tried. If all fail, the
 * page stays at the last one.
 */
const ALIGNMENTS: ([block: ScrollLogicalPosition, inline: ScrollLogicalPosition] | undefined)[] = [
  undefined,
  ["center", "center"],
  ["end", "end"],
  ["start", "start"],
  ["center", "end"],
  ["center", "start"],
  ["end", "start"],
  ["start", "end"],
  ["center", "center"],
];

/** How many elements up a label's group may be, as a shape and its text are in one. */
const MAX_GROUP_DEPTH = 3;

/** Where in a box to try, as fractions of its size. */
const CANDIDATE_POINTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.08, 0.5],
  [0.92, 0.5],
  [0.08, 0.15],
  [0.92, 0.85],
] as const;

/** The actionability checks for the pointer: visible, enabled, stable, and receives events. */
export async function aim(
  target: Element,
  { purpose, at, clicks = 1, unless, force }: StepArgs<"aim">,
  firstPass: Pass,
): Promise<StepValue<"aim"> | NotYet> {
  const element = unless === undefined ? target : toggleOf(target, unless, firstPass);
  if (unless !== undefined && toggleState(element, firstPass) === unless) {
    expectTick(element, unless);
    action.begin(undefined);
    return "already";
  }
  if (
    element instanceof HTMLOptionElement &&
    enclosing(element, "select")?.size === 0 &&
    !enclosing(element, "select")?.multiple
  ) {
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(element, firstPass)} is in a native select, whose list takes no clicks`,
      "use `select` on the select",
    );
  }
  const isUnchanged = refs.pin(element, firstPass);
  // The chosen values may be drawn over a dropdown's field.
  const face =
    faceOf(element, firstPass) ??
    (matches(element, "input[role=combobox]") ? boxAroundControl(element, firstPass) : undefined);
  const labels = at ? [] : [...labelsOf(element, firstPass), ...(face ? [face] : [])];
  const surfaces = [element, ...labels].filter(
    (surface) =>
      isRendered(surface, firstPass) && !/collapsed|offscreen/.test(hiddenByAncestors(surface, firstPass) ?? ""),
  );
  const [first] = surfaces;
  if (!first) return { ...notVisible(element, firstPass), hoverAt: hoverPoint(element, firstPass) };
  const blocker = blockerOf(element, firstPass);
  if (blocker) return obscured(element, blocker, firstPass);
  if (purpose === "click" && !at && isInTransparentContainer(element, firstPass))
    return { ...notVisible(element, firstPass), hoverAt: hoverPoint(element, firstPass) };
  if ((purpose === "click" || purpose === "grab") && (force ? matches(element, ":disabled") : isDisabled(element)))
    return disabled(element, firstPass);
  if (await isMoving(first))
    return {
      notYet: "element_not_stable",
      message: `${roleAndName(element, firstPass)} keeps moving`,
      hint: "wait until it rests, or click a point with --at",
    };

  const intended = intendedTargetOf(element, labels, isUnchanged);
  if (clicks > 1 || (purpose === "click" && !holdsValue(element, firstPass))) followRedraws(intended, element);
  // The inside of a shape without a fill takes no pointer events, and is still the place to drop on.
  if (purpose === "drop") {
    const { accepts } = intended;
    intended.accepts = (hit) => accepts(hit) || (hit !== null && contains(hit, element)) || isBeingDragged(hit);
  }
  const found = findPoint(surfaces, intended, at);
  const pass = new Pass();
  if (!("x" in found)) {
    const notYet = found.cover
      ? obscured(element, found.cover, pass)
      : { ...notVisible(element, pass), message: `${roleAndName(element, pass)} cannot be scrolled into view` };
    return hiddenByAncestors(element, pass) === "transparent"
      ? { ...notYet, hoverAt: hoverPoint(element, pass) }
      : notYet;
  }
  if (purpose === "drop") return found;
  if (unless !== undefined) expectTick(element, unless);
  action.begin(element);
  action.arm(purpose === "hover" ? new HoverGuard(intended) : new PointerGuard(intended, clicks, purpose === "grab"));
  return found;
}

/** A page may draw the control anew during the input, as a list does to mark what the first of two clicks has selected. */
function followRedraws(intended: IntendedTarget, element: Element): void {
  intended.redrawn = (): IntendedTarget | undefined => {
    const now = new Pass();
    const heir = refs.successorOf(element, now);
    if (!heir) return undefined;
    const next = intendedTargetOf(heir, [], refs.pin(heir, now));
    followRedraws(next, heir);
    return next;
  };
}

/** What follows the pointer during a drag may lie over the place where it is to go. */
function isBeingDragged(hit: Element | null): boolean {
  return closest(hit, (outer) => matches(outer, ":active") && !matches(outer, ":has(:active)")) !== undefined;
}

/** A closed menu or toast may be merely transparent, and would still take the click. */
function isInTransparentContainer(element: Element, pass: Pass): boolean {
  const parent = parentOf(element);
  return (
    parent !== null &&
    hiddenByAncestors(parent, pass) === "transparent" &&
    !matches(element, "input,select") &&
    !isAvailableToUser(element, pass)
  );
}

function intendedTargetOf(
  element: Element,
  labels: Element[],
  isUnchanged: IntendedTarget["isUnchanged"],
): IntendedTarget {
  // An icon or a text with `pointer-events: none` is clicked through the control that contains it, or what it is drawn on.
  const isSeeThrough = styleOf(element, new Pass()).pointerEvents === "none" && !isControl(element);
  const host = isSeeThrough ? closest(element, isControl) : undefined;
  const onLabel = (hit: Element): boolean =>
    labels.some((label) => closest(hit, (outer) => outer === label || isControl(outer)) === label);
  const ownControl = element instanceof HTMLLabelElement ? element.control : null;
  return {
    isUnchanged,
    accepts: (hit) =>
      hit !== null &&
      (contains(host ?? element, hit) ||
        onLabel(hit) ||
        hit === ownControl ||
        (isSeeThrough && !host && isDrawnOn(element, hit)) ||
        isOwnPane(element, hit)),
    hasMovedFrom: ({ x, y }) => {
      const boxes = [element, ...labels].flatMap((surface) => [...surface.getClientRects()]);
      return (
        boxes.length > 0 && !boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)
      );
    },
  };
}

/** A drawing's object or a card may lie under a clear pane of its own, which takes the clicks on its text. */
function isOwnPane(text: Element, hit: Element): boolean {
  const pass = new Pass();
  const owner = usedAs(text, pass);
  return (
    owner !== text &&
    hit !== owner &&
    !contains(hit, text) &&
    usedAs(hit, pass) === owner &&
    shownText(hit, pass) === "" &&
    !hasBackground(hit, pass)
  );
}

/** Whether a label that takes no pointer events belongs to what is under it: one group has both, and little else. */
function isDrawnOn(label: Element, hit: Element): boolean {
  const pass = new Pass();
  let group = parentOf(label);
  for (let depth = 1; group && depth < MAX_GROUP_DEPTH && !contains(group, hit); depth++) group = parentOf(group);
  if (!group || !contains(group, hit) || matches(group, "body,html")) return false;
  if (contains(hit, label)) return isClickable(hit, pass);
  return styleOf(hit, pass).position !== "fixed" && shownText(hit, pass) === "";
}

/**
 * Waits for animation frames to compare positions only if an animation or a recent inline style change may be moving
 * the element.
 */
async function isMoving(element: Element): Promise<boolean> {
  const animated = new Set(
    document
      .getAnimations()
      .flatMap(({ effect, playState }) =>
        playState === "running" && effect instanceof KeyframeEffect && mayMove(effect) ? effect.target : [],
      ),
  );
  if (!closest(element, (outer) => animated.has(outer) || changes.wasRestyled(outer, 60))) return false;
  const centre = (): string => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return `${(x + width / 2).toFixed(1)} ${(y + height / 2).toFixed(1)}`;
  };
  const before = centre();
  for (const _ of [1, 2, 3]) {
    await nextFrame();
    if (centre() !== before) return true;
  }
  return false;
}

function mayMove(effect: KeyframeEffect): boolean {
  const harmless =
    /^(?:offset|computedOffset|easing|composite|opacity|filter|fill|stroke)$|color|shadow|background|outline/i;
  return (
    !effect.pseudoElement &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => !harmless.test(property)))
  );
}

function findPoint(
  surfaces: Element[],
  intended: IntendedTarget,
  at: Point | undefined,
): Point | { cover: Element | undefined } {
  let cover: Element | undefined;
  for (const alignment of ALIGNMENTS) {
    const [block, inline] = alignment ?? [];
    let onInnerControl: Point | undefined;
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline, behavior: "instant" });
      if (block && at) scrollPointIntoView(surface, at);
      for (const point of pointsOn(surface, at)) {
        const hit = elementAt(point.x, point.y);
        if (!intended.accepts(hit)) {
          if (hit && (!cover || contains(cover, surface))) cover = hit;
        } else if (
          at ||
          !closest(
            hit,
            (inner) =>
              inner !== surface &&
              contains(surface, inner) &&
              isSeparatelyClickable(inner, surface) &&
              !surfaces.includes(inner),
          )
        )
          return point;
        else onInnerControl ??= point;
      }
    }
    // Every point hits an inner link or button, as with a list item around a link.
    if (onInnerControl) return onInnerControl;
  }
  return { cover };
}

/**
 * Whether clicking `inner` does something different from clicking `surface`, like the close button on a clickable card.
 */
function isSeparatelyClickable(inner: Element, surface: Element): boolean {
  const pass = new Pass();
  if (isControl(inner) || (isClickable(inner, pass) && isUsable(surface, pass))) return true;
  // Nothing but its look tells a tag with a listener of its own, so a person clicks beside it.
  return hasBackground(inner, pass) && !["", shownText(surface, pass)].includes(shownText(inner, pass));
}

function scrollPointIntoView(surface: Element, at: Point): void {
  const { x, y } = surface.getBoundingClientRect();
  if (!isInView({ x: x + at.x, y: y + at.y }))
    scrollBy({ left: x + at.x - innerWidth / 2, top: y + at.y - innerHeight / 2, behavior: "instant" });
}

function isInView({ x, y }: Point): boolean {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

function* pointsOn(surface: Element, at: Point | undefined): Generator<Point> {
  if (at) {
    const { x, y, width, height } = surface.getBoundingClientRect();
    if (at.x < 0 || at.y < 0 || at.x > width || at.y > height) {
      throw new TabreinError(
        "invalid_params",
        `the point ${at.x},${at.y} is outside the element, which is ${Math.round(width)} by ${Math.round(height)}`,
        "with a target, --at counts from its top left corner",
      );
    }
    if (isInView({ x: x + at.x, y: y + at.y })) yield { x: x + at.x, y: y + at.y };
    return;
  }
  const range = new Range();
  range.selectNodeContents(surface);
  // Text that wraps has a box for each line, and an element without size may have content that overflows it.
  const own = [...surface.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
  for (const box of (own.length > 0 ? own : [...range.getClientRects()]).slice(0, 6)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width >= Math.min(box.width, 4) && height >= Math.min(box.height, 4))
      for (const [across, down] of CANDIDATE_POINTS) yield { x: left + width * across, y: top + height * down };
  }
}

/** A point on the nearest visible ancestor of a hidden element. */
function hoverPoint(element: Element, pass: Pass): Point | undefined {
  const ancestor = closest(parentOf(element), (outer) => isRendered(outer, pass) && !hiddenByAncestors(outer, pass));
  if (
    !ancestor ||
    ancestor === document.body ||
    ancestor === document.documentElement ||
    boxOf(ancestor, pass).height > innerHeight
  )
    return undefined;
  const found = findPoint(
    [ancestor],
    intendedTargetOf(ancestor, [], () => true),
    undefined,
  );
  return "x" in found ? found : undefined;
}

export function frameAt(point: Point, pass: Pass): PageValue<"frameAt"> {
  const element = elementAt(point.x, point.y);
  return isFrame(element) ? { owner: frameOwnerOf(element), point: intoFrame(element, point, pass) } : null;
}

export function aimAtPoint({ point, purpose }: PageArgs<"aimAtPoint">, pass: Pass): PageValue<"aimAtPoint"> {
  const element = elementAt(point.x, point.y);
  if (!element) {
    throw new TabreinError(
      "invalid_params",
      `the point ${point.x},${point.y} is outside the viewport, which is ${innerWidth} by ${innerHeight}`,
      "scroll first; divide a screenshot's pixels by its scale",
    );
  }
  const inner = frameAt(point, pass);
  if (inner) return inner;
  const control = closest(element, isControl) ?? element;
  if (purpose === "click" && isDisabled(control))
    throw new TabreinError(
      "invalid_params",
      `the point is on ${roleAndName(control, pass)}, which is disabled`,
      "the page wants something else first; take a snapshot",
    );
  action.begin(control);
  // The agent gave a point and not an element, so any element at that point is accepted.
  const anyElement: IntendedTarget = { accepts: () => true, isUnchanged: () => true, hasMovedFrom: () => false };
  action.arm(purpose === "hover" ? new HoverGuard(anyElement) : new PointerGuard(anyElement, 1, true));
  return { element: refs.summarize(control, pass) };
}

/** The actionability checks for the iframe that contains an element, at the point that was found inside it. */
export async function throughFrame(key: number, inner: Point, mustHit: boolean): Promise<PageValue<"throughFrame">> {
  const frame = frameOf(key);
  if (mustHit && (await isMoving(frame)))
    return {
      notYet: "element_not_stable",
      message: "the frame around the element keeps moving",
      hint: "wait until it rests",
    };
  const pass = new Pass();
  const point = outOfFrame(frame, inner, pass);
  const hit = isInView(point) ? elementAt(point.x, point.y) : null;
  if (!mustHit || hit === frame) return point;
  const notYet = hit ? obscured(frame, hit, pass) : notVisible(frame, pass);
  frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const { y } = outOfFrame(frame, inner, new Pass());
  if (y < innerHeight / 4 || y > (innerHeight * 3) / 4) scrollBy({ top: y - innerHeight / 2, behavior: "instant" });
  // The browser routes input by what it last painted.
  await nextFrame();
  await nextFrame();
  return notYet;
}
