/** Sets an ARIA slider with the keys of its pattern or, if it knows none, by dragging it. */

import type { Filled } from "../../../common/routine.ts";
import { isUnderPointer } from "../../aria/control-box.ts";
import { boxOf, Pass, styleOf } from "../../dom/pass.ts";
import { fold } from "../../dom/text.ts";
import { closest, parentOf } from "../../dom/tree.ts";
import { ariaNumber, checkRange, rejected } from "../field.ts";
import { drag, press, reaction } from "../moves.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";

/** A longer way is dragged first. */
const FEW_PRESSES = 20;
const MAX_PRESSES = 500;
const MAX_DRAGS = 4;

/** About what one pixel is of a slider's range. */
const PIXEL_SHARE = 0.005;

const valueNow = (control: Element): number => ariaNumber(control, "valuenow") ?? Number.NaN;
const isAt = (control: Element, wanted: number): boolean => Math.abs(valueNow(control) - wanted) < 1e-9;
const takesKeys = (control: Element): boolean =>
  control.hasAttribute("tabindex") || (control as HTMLElement).tabIndex >= 0;

export async function* fillSlider(slider: Element, value: string): Moves<Filled> {
  const wanted = value.trim() === "" ? Number.NaN : Number(value);
  const result = { value_length: value.length, reformatted: false };
  const showsText = (): boolean => fold(slider.getAttribute("aria-valuetext") ?? "") === fold(value);
  if (Number.isNaN(wanted) && (value === "" || !slider.hasAttribute("aria-valuetext") || !takesKeys(slider)))
    throw rejected(slider, "takes a number", "nothing was changed", new Pass());
  checkRange(slider, wanted, new Pass());
  const read = (now: Element, pass: Pass): Reading => {
    if (Number.isNaN(wanted) ? fold(now.getAttribute("aria-valuetext") ?? "") === fold(value) : isAt(now, wanted))
      return {};
    const span = (ariaNumber(now, "valuemax") ?? 100) - (ariaNumber(now, "valuemin") ?? 0);
    if (!Number.isInteger(valueNow(now)) && Math.abs(valueNow(now) - wanted) < span * PIXEL_SHARE)
      return { filled: { ...result, reformatted: true, value: String(valueNow(now)) } };
    const hint = "it was moved as near as it goes; give one of its steps";
    return { refusal: rejected(now, `does not stop at ${value}`, hint, pass) };
  };
  readBack.expect(slider, { kind: "other", isOwnElement: true, read });
  routine.assume(result);
  if (Number.isNaN(wanted)) {
    const before = valueNow(slider);
    if (!showsText()) yield* pressAndSee(slider, "Home", 1);
    for (let presses = 0; !showsText() && presses < MAX_PRESSES; presses++)
      if ((yield* pressAndSee(slider, "ArrowUp", 1)) === 0) break;
    if (showsText()) return result;
    yield* stepTo(slider, before);
    throw rejected(slider, "has no such value", "give it as a number", new Pass());
  }
  if (!takesKeys(slider) || !(yield* stepTo(slider, wanted, FEW_PRESSES))) {
    if (isUnderPointer(slider)) yield* dragTo(slider, wanted, takesKeys(slider) ? 1 : MAX_DRAGS);
    if (takesKeys(slider)) yield* stepTo(slider, wanted);
  }
  if (!isAt(slider, wanted)) yield* closeIn(slider, wanted);
  return result;
}

/** On a slider without steps, the keys go by whole amounts from wherever a drag has ended, and a drag goes anywhere. */
async function* closeIn(slider: Element, wanted: number): Moves {
  if (takesKeys(slider) && !Number.isInteger(valueNow(slider))) {
    yield* pressAndSee(slider, "Home", 1);
    yield* stepTo(slider, wanted);
  }
  if (!isAt(slider, wanted) && isUnderPointer(slider)) yield* dragTo(slider, wanted, MAX_DRAGS);
}

/** Tells by how much the value changed. */
async function* pressAndSee(control: Element, key: string, times: number): Moves<number> {
  const before = valueNow(control);
  yield press(control, Array(times).fill(key));
  await reaction();
  return valueNow(control) - before || 0;
}

/** Comes as near as the arrow keys do. False if they do nothing, or would take too long. */
export async function* stepTo(control: Element, wanted: number, maxPresses: number = MAX_PRESSES): Moves<boolean> {
  if (isAt(control, wanted)) return true;
  const isUp = (): boolean => !(valueNow(control) > wanted);
  for (const [up, down] of [
    ["ArrowUp", "ArrowDown"],
    ["ArrowRight", "ArrowLeft"],
  ] as const) {
    const first = isUp();
    const change = yield* pressAndSee(control, first ? up : down, 1);
    if (change === 0) continue;
    // A slider may run the other way round.
    const isReversed = change > 0 !== first;
    for (const _ of [1, 2, 3]) {
      const times = Math.round(Math.abs((wanted - valueNow(control)) / change));
      if (times > maxPresses) return false;
      if (times === 0 || (yield* pressAndSee(control, isUp() === isReversed ? down : up, times)) === 0) break;
    }
    return true;
  }
  return false;
}

/** Guesses the way from the length of the track, and then corrects it by what each drag did. */
async function* dragTo(slider: Element, wanted: number, maxDrags: number): Moves {
  const pass = new Pass();
  const isUpright = slider.getAttribute("aria-orientation") === "vertical";
  const lengthOf = (element: Element): number => boxOf(element, pass)[isUpright ? "height" : "width"];
  const { width, height } = boxOf(slider, pass);
  const isTrack = lengthOf(slider) > 4 * Math.min(width, height);
  const track = isTrack ? slider : closest(parentOf(slider), (outer) => lengthOf(outer) > 3 * lengthOf(slider));
  const min = ariaNumber(slider, "valuemin") ?? 0;
  const range = (ariaNumber(slider, "valuemax") ?? 100) - min;
  const isBackwards = isUpright || styleOf(slider, pass).direction === "rtl";
  let pixelsPerUnit = ((isBackwards ? -1 : 1) * lengthOf(track ?? slider)) / range;
  let missed = 0;
  for (let drags = 0; drags < maxDrags && !isAt(slider, wanted); drags++) {
    const before = valueNow(slider);
    const way = (wanted - before) * pixelsPerUnit;
    const offset = Math.min(Math.max((before - min) / range, 0.01), 0.99);
    const along = (isBackwards ? 1 - offset : offset) * lengthOf(slider);
    const at = isTrack ? { x: isUpright ? width / 2 : along, y: isUpright ? along : height / 2 } : undefined;
    // A thumb that is held by its middle may jump there first, which the next drag makes up for.
    const pixels = way + missed;
    yield drag(slider, isUpright ? { x: 0, y: pixels } : { x: pixels, y: 0 }, at);
    await reaction();
    if (valueNow(slider) === before && drags === 0) return;
    if (Math.sign(valueNow(slider) - before) === -Math.sign(wanted - before) && drags === 0) pixelsPerUnit *= -1;
    else missed += (wanted - valueNow(slider)) * pixelsPerUnit;
  }
}
