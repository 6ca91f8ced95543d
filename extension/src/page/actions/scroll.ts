import { TabreinError } from "#protocol/errors.ts";
import { plural, quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { Box, FrameOwner, NotYet } from "../../common/page-api.ts";
import type { Scrolled, ScrollOptions, Turn } from "../../common/routine.ts";
import { faceOf } from "../aria/face.ts";
import { nextFrame } from "../dom/changes.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { Pass, styleOf } from "../dom/pass.ts";
import { closest, contains, elementAt, pageScroller, parentOf } from "../dom/tree.ts";
import { isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { matchesOf } from "../targets/matching.ts";
import { awaited, byScript, settled, until } from "./moves.ts";
import { notVisible } from "./not-yet.ts";
import { type Moves, routine } from "./routine.ts";
import { type Areas, areasFor, overflows } from "./scroll-areas.ts";
import { turnWheel } from "./wheel.ts";

/** A little of the last screen stays in view, as with the Page Down key. */
const PAGE_FRACTION = 0.875;

/** A turn of the wheel leaves enough in view to measure it by. After this many turns, each is twice as long. */
const TURN_FRACTION = 0.6;
const MEASURED_TURNS = 12;
const MAX_TURNS = 80;
const MAX_SCREENS_PER_TURN = 6;

/** An area that moves by rows cannot go the last few pixels. */
const MIN_WAY = 20;

export function scroll(
  given: Element | undefined,
  options: ScrollOptions,
  pass: Pass,
): Promise<Turn<Scrolled> | NotYet> | { owner: FrameOwner } | NotYet {
  const target = given && (faceOf(given, pass) ?? given);
  if (target && !isRendered(target, pass)) return notVisible(target, pass);
  const { direction, dx, dy } = options;
  if (target && Object.values(options).every((option) => option === undefined))
    return routine.begin(undefined, bringIntoView(target));
  const isSideways = direction === "left" || direction === "right" || (dx !== undefined && !dy);
  const areas = areasFor(target, isSideways, pass);
  if (!areas.scripted && isFrame(areas.native ?? null))
    return { owner: frameOwnerOf(areas.native as HTMLIFrameElement) };
  const isBack = direction === "up" || direction === "top" || direction === "left" || ((isSideways ? dx : dy) ?? 0) < 0;
  return routine.begin(undefined, new Scrolling(areas, isSideways, isBack ? -1 : 1).run(options));
}

/** Scroll events and intersection observers run with the next animation frames, and may load more. */
async function twoFrames(): Promise<void> {
  await until(() => true);
  await nextFrame();
  await nextFrame();
}

async function* bringIntoView(target: Element): Moves<Scrolled> {
  const before = target.getBoundingClientRect();
  yield byScript(undefined, () => target.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" }));
  const { x, y } = target.getBoundingClientRect();
  await twoFrames();
  const area = areasFor(parentOf(target) ?? target, false, new Pass()).native ?? pageScroller();
  const moved = Math.round(Math.hypot(x - before.x, y - before.y));
  return { moved, at_end: isAtEnd(area, false, 1), ...offsetsOf(area) };
}

function offsetsOf(area: Element): Pick<Scrolled, "scroll_x" | "scroll_y"> {
  return { scroll_x: Math.round(area.scrollLeft), scroll_y: Math.round(area.scrollTop) };
}

/** An area that begins at its right or its bottom has negative offsets. */
function isAtEnd(area: Element, isSideways: boolean, sign: number): boolean {
  const [offset, range] = isSideways
    ? [area.scrollLeft, area.scrollWidth - area.clientWidth]
    : [area.scrollTop, area.scrollHeight - area.clientHeight];
  const { direction, display, flexDirection, writingMode } = styleOf(
    area === pageScroller() ? document.body : area,
    new Pass(),
  );
  const isReversed =
    display.includes("flex") &&
    flexDirection === (isSideways ? "row-reverse" : "column-reverse") &&
    area !== pageScroller();
  const isFromRight = isSideways && (direction === "rtl" || writingMode.endsWith("-rl"));
  const first = offset < 0 || (offset === 0 && isReversed !== isFromRight) ? -range : 0;
  return sign < 0 ? offset < first + 1 : offset > first + range - 1.5;
}

class Scrolling {
  readonly #isSideways: boolean;
  readonly #sign: number;
  #scripted: Element | undefined;
  readonly #native: Element | undefined;
  /** The page has shown that it scrolls the scripted area. */
  #usesWheel = false;
  /** How far the scripted area moves for each pixel that the wheel is turned. */
  #gearing = 1;
  #moved = 0;
  #isGuessed = false;
  #atEnd = false;

  constructor({ scripted, native }: Areas, isSideways: boolean, sign: number) {
    [this.#scripted, this.#native, this.#isSideways, this.#sign] = [scripted, native, isSideways, sign];
  }

  get #area(): Element {
    return this.#scripted ?? this.#native ?? pageScroller();
  }

  get #screen(): number {
    return this.#isSideways
      ? Math.min(this.#area.clientWidth, innerWidth)
      : Math.min(this.#area.clientHeight, innerHeight);
  }

  async *run({ direction, pages = 1, dx, dy, until: text }: ScrollOptions): Moves<Scrolled> {
    const pixels = this.#isSideways ? dx : dy;
    if (text !== undefined) yield* this.#search(text);
    else if (direction === "top" || direction === "bottom") yield* this.#move(() => Number.POSITIVE_INFINITY);
    else
      yield* this.#move(
        () => (pixels === undefined ? pages * PAGE_FRACTION * this.#screen : Math.abs(pixels)),
        this.#isSideways ? 0 : dx,
      );
    if (this.#isGuessed) routine.note("the page redrew the area, so `moved` is in part an estimate");
    return { moved: Math.round(this.#moved), at_end: this.#atEnd, ...offsetsOf(this.#area) };
  }

  async *#search(text: string): Moves {
    const find = (pass: Pass): Element | undefined =>
      matchesOf({ text }, pass).find((match) => isVisibleToUser(match, pass) && contains(this.#area, match));
    const isInView = (element: Element): boolean => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const hit = elementAt(x + Math.min(width / 2, 20), y + height / 2);
      return hit !== null && closest(hit, (outer) => outer === element || outer === parentOf(element)) !== undefined;
    };
    for (let screens = 0, extra = 0; ; screens++) {
      const found = find(new Pass());
      if (found && !this.#scripted) {
        this.#moved += (yield* bringIntoView(found)).moved;
        this.#atEnd = isAtEnd(this.#area, this.#isSideways, this.#sign);
        return;
      }
      // A list draws a few rows beyond its edge.
      if (found && (isInView(found) || this.#atEnd || extra++ > 3)) return;
      const before = this.#moved;
      if (!this.#atEnd) yield* this.#move(() => (found ? 0.3 : PAGE_FRACTION) * this.#screen);
      if (this.#moved > before || find(new Pass())) continue;
      throw new TabreinError(
        "not_found",
        `${quote(text, 60)} did not come into view in ${plural(screens, "screen")}, up to the end`,
        "it may lie the other way: give the opposite --direction",
        { moved: Math.round(this.#moved), at_end: this.#atEnd },
      );
    }
  }

  /** The distance depends on the area, which is known only once the wheel has been tried. */
  async *#move(distance: () => number, across: number = 0): Moves {
    const scripted = this.#scripted;
    if (scripted) yield* this.#moveByWheel(scripted, distance());
    if (this.#usesWheel) return;
    this.#scripted = undefined;
    if (this.#native && !isFrame(this.#native)) return yield* this.#moveNatively(this.#native, distance(), across);
    const hidesMore = [scripted ?? pageScroller()].some((area) => overflows(area, this.#isSideways));
    this.#atEnd = !hidesMore && !this.#native;
    routine.note(
      hidesMore ? "nothing moved: the page does not let this scroll now" : "nothing here can be scrolled that way",
    );
  }

  async *#moveNatively(area: Element, distance: number, across: number): Moves {
    const [isSideways, sign] = [this.#isSideways, this.#sign];
    const length = (): number => (isSideways ? area.scrollWidth : area.scrollHeight);
    const way = sign * Math.min(distance, length());
    const lengthBefore = length();
    yield byScript(undefined, () => {
      const { scrollLeft, scrollTop } = area;
      area.scrollBy({ left: isSideways ? way : across, top: isSideways ? 0 : way, behavior: "instant" });
      this.#moved += Math.hypot(area.scrollLeft - scrollLeft, area.scrollTop - scrollTop);
    });
    await twoFrames();
    if (isAtEnd(area, isSideways, sign)) {
      yield* awaited(() => length() > lengthBefore, TIMES.reflex);
    }
    this.#atEnd = isAtEnd(area, isSideways, sign) && !(length() > lengthBefore && sign < 0);
  }

  async *#moveByWheel(area: Element, distance: number): Moves {
    const turn = (pixels: number): ReturnType<typeof turnWheel> =>
      turnWheel(area, this.#isSideways ? { x: this.#sign * pixels, y: 0 } : { x: 0, y: this.#sign * pixels });
    const isPicture = area.textContent.trim() === "";
    let step = isPicture ? distance : this.#screen * TURN_FRACTION;
    for (let turns = 0, left = distance; left >= Math.min(distance, MIN_WAY) && turns < MAX_TURNS; turns++) {
      // A last short turn may be less than a row.
      const way = Math.min(left < step * 1.5 ? left : step, MAX_SCREENS_PER_TURN * this.#screen);
      const pixels = way / this.#gearing;
      let turned = yield* turn(pixels);
      if (this.#moved > 0 && !turned.hasMoved) {
        yield* settled();
        turned = yield* turn(pixels);
      }
      this.#usesWheel ||= turned.isTaken;
      if (!turned.hasMoved) {
        if (!this.#usesWheel) return;
        // Only what moves the other way is known to be at its end.
        let scrolls = this.#moved > 0;
        if (!scrolls && !isPicture) {
          scrolls = (yield* turn(-pixels)).hasMoved;
          yield* turn(pixels);
        }
        this.#atEnd = scrolls && way >= this.#screen / 4;
        if (!scrolls) routine.note("the page took the wheel, but no text moved; a screenshot shows what it did");
        return;
      }
      if (turned.distance && this.#moved === 0) this.#gearing = Math.min(Math.max(turned.distance / pixels, 0.2), 5);
      this.#isGuessed ||= turned.distance === undefined;
      this.#moved += turned.distance ?? way;
      left -= turned.distance ?? way;
      if (turns >= MEASURED_TURNS) step *= 2;
    }
  }
}

/** Scrolls the element into view for a screenshot. */
export async function reveal(element: Element, pass: Pass): Promise<Box | NotYet> {
  if (!isRendered(element, pass)) return notVisible(element, pass);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await nextFrame();
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}
