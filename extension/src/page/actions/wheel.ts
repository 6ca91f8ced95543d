/** Turns a real wheel over an area that the page scrolls by script, and measures what moved. */
import type { Point } from "../../common/input.ts";
import { textsIn } from "../aria/control-box.ts";
import { nextFrame } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { contains, elementAt, matches } from "../dom/tree.ts";
import { overlay } from "../overlay/overlay.tsx";
import { action } from "./action.ts";
import { reaction } from "./moves.ts";
import { notVisible, obscured } from "./not-yet.ts";
import { type Moves, routine } from "./routine.ts";

export interface WheelTurn {
  /** The page has a use of its own for the wheel here. */
  isTaken: boolean;
  hasMoved: boolean;
  /** Undefined when nothing that was there before is still there. */
  distance: number | undefined;
}

/** An area may glide on for this many frames. */
const MAX_GLIDE_FRAMES = 40;

const SPOTS = [0.5, 0.3, 0.7, 0.1, 0.9];

/** Where each text is along an axis. One that is there twice says nothing. */
function positionsIn(area: Element, axis: "x" | "y"): Map<string, number> {
  const texts = Map.groupBy(textsIn(area, new Pass()), ({ text }) => text);
  const origin = area.getBoundingClientRect()[axis];
  return new Map(
    texts
      .entries()
      .flatMap(([text, [only, another]]) =>
        only && !another ? [[text, Math.round(only.element.getBoundingClientRect()[axis] - origin)] as const] : [],
      ),
  );
}

/** A wheel over a number field or a slider may change its value. */
function pointIn(area: Element): Point | Element | undefined {
  area.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = area.getBoundingClientRect();
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  const points = SPOTS.flatMap((down) => SPOTS.map((across) => ({ x: left + width * across, y: top + height * down })));
  const isFree = ({ x, y }: Point): boolean => {
    const hit = elementAt(x, y);
    return hit !== null && contains(area, hit) && !matches(hit, "input,select,iframe,[role=slider],[role=spinbutton]");
  };
  return points.find(isFree) ?? elementAt(left + width / 2, top + height / 2) ?? undefined;
}

export async function* turnWheel(area: Element, by: Point): Moves<WheelTurn> {
  const axis = by.y === 0 ? "x" : "y";
  const offset = (): number => (axis === "x" ? area.scrollLeft : area.scrollTop);
  const state = (): string => JSON.stringify([offset(), ...positionsIn(area, axis)]) + area.textContent;
  const listening = new AbortController();
  const options = { passive: false, signal: AbortSignal.any([listening.signal, routine.signal]) };
  let [wheel, isLeftToBrowser] = [undefined as WheelEvent | undefined, false];
  addEventListener("wheel", (event) => (wheel = event), { ...options, capture: true });
  // What the page leaves to the browser would scroll something else.
  const keepStill = (event: Event): void => {
    isLeftToBrowser = !event.defaultPrevented;
    event.preventDefault();
  };
  addEventListener("wheel", keepStill, options);
  // The browser learns of the listeners with the next frame.
  await nextFrame();
  let before = { offset: 0, state: "", positions: new Map<string, number>() };
  yield (pass) => {
    const point = pointIn(area);
    if (!point) return notVisible(area, pass);
    if (point instanceof Element) return obscured(area, point, pass);
    overlay.avoid(point);
    action.begin(undefined);
    before = { offset: offset(), state: state(), positions: positionsIn(area, axis) };
    return { kind: "wheel", point, by };
  };
  for (let frames = 0; !wheel && frames < 10; frames++) await nextFrame();
  await reaction();
  let now = state();
  for (let frames = 0, last = ""; now !== last && frames < MAX_GLIDE_FRAMES; frames++) {
    await nextFrame();
    [last, now] = [now, state()];
  }
  listening.abort();
  const shifts = [...positionsIn(area, axis)].flatMap(([text, position]) => {
    const earlier = before.positions.get(text);
    return earlier === undefined ? [] : Math.abs(position - earlier);
  });
  // Headers stay where they are.
  const moving = shifts.filter((shift) => shift > 0).sort((a, b) => a - b);
  const distance = offset() === before.offset ? moving[moving.length >> 1] : Math.abs(offset() - before.offset);
  const isTaken = wheel?.defaultPrevented === true && !isLeftToBrowser;
  // A text that changes where it stands, as a clock does, is no movement.
  const isRedrawn = now !== before.state && shifts.length < before.positions.size / 2;
  const hasMoved =
    distance !== undefined || isRedrawn || (isTaken && now !== before.state && before.positions.size < 3);
  return { isTaken: isTaken || hasMoved, hasMoved, distance: hasMoved ? distance : 0 };
}
