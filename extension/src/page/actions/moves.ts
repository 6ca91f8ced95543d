/** The moves and waits that routines are made of. */

import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../common/input.ts";
import { isNotYet, type NotYet } from "../../common/page-api.ts";
import type { Input } from "../../common/routine.ts";
import { changes, nextFrame } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { work } from "../dom/work.ts";
import { overlay } from "../overlay/overlay.tsx";
import { action } from "./action.ts";
import { aim } from "./aim.ts";
import { aimAtFocus, takeFocus } from "./focus.ts";
import { readBack } from "./read-back.ts";
import { type Move, type Moves, routine } from "./routine.ts";

/** An element, or the way to find it anew for each try. */
type Aimed = Element | ((pass: Pass) => Element | NotYet);

async function pointOn(aimed: Aimed, args: Parameters<typeof aim>[1], pass: Pass): Promise<Point | NotYet> {
  const element = typeof aimed === "function" ? aimed(pass) : aimed;
  const point = element instanceof Element ? ((await aim(element, args, pass)) as Point | NotYet) : element;
  if (!isNotYet(point)) overlay.avoid(point);
  return point;
}

export function click(aimed: Aimed, { at, count = 1 }: { at?: Point; count?: number } = {}): Move {
  return async (pass) => {
    const point = await pointOn(aimed, { purpose: "click", at, clicks: count }, pass);
    return isNotYet(point) ? point : { kind: "click", point, count };
  };
}

export function drag(element: Element, by: Point, at?: Point): Move {
  return async (pass) => {
    const point = await pointOn(element, { purpose: "grab", at }, pass);
    return isNotYet(point) ? point : { kind: "drag", point, by };
  };
}

/** Without an element, to whatever has the focus. `before` runs once the element has it. */
function toFocus(element: Element | undefined, input: Input, before?: () => void): Move {
  return (pass) => {
    const refused = element ? takeFocus(element, input.kind === "insert", pass) : void aimAtFocus(false, pass);
    if (!refused) before?.();
    return refused ?? input;
  };
}

export function press(element: Element | undefined, keys: string[], before?: () => void): Move {
  return toFocus(element, { kind: "keys", keys }, before);
}

export function insert(
  element: Element,
  text: string,
  { before, ...keys }: { keyUp?: boolean; firstKey?: string; before?: () => void } = {},
): Move {
  return toFocus(element, { kind: "insert", text, ...keys }, before);
}

/** What the page script does by itself. As a move, it is done only while the session may act, and never twice. */
export function byScript(element: Element | undefined, change: () => void): Move {
  return () => {
    action.begin(element);
    change();
    return { kind: "none" };
  };
}

/** Stops the routine until the check passes. */
export function* passing(check: (pass: Pass) => NotYet | undefined): Generator<Move> {
  if (check(new Pass())) yield (pass) => check(pass) ?? { kind: "idle", settles: false };
}

/** Waits until the page has drawn, and has run the timers with which it handles an input. */
export async function reaction(): Promise<void> {
  const { signal } = routine;
  await nextFrame();
  await work.reflexes();
  signal.throwIfAborted();
}

/** Waits for all the work that the action has started so far, as its end does. */
export function* settled(): Generator<Move> {
  yield () => ({ kind: "idle", settles: true });
}

/** Gives a page that shows no sign of work the time to bring what `find` looks for. */
export async function until<T>(find: (pass: Pass) => T, ms: number = TIMES.silence): Promise<T> {
  const { signal } = routine;
  for (const deadline = performance.now() + ms; ; await changes.next(TIMES.tick / 4)) {
    signal.throwIfAborted();
    const found = find(new Pass());
    if (found || performance.now() >= deadline) return found;
  }
}

/** Waits for what the last input should bring: not at all if it is there, and otherwise for the work and the silence after it. */
export async function* awaited<T>(find: (pass: Pass) => T, ms: number = TIMES.silence): Moves<T> {
  if (!find(new Pass())) yield* settled();
  return until(find, ms);
}

/** For a routine that cannot go on unless the control holds the value that it was given. */
export async function* required(): Moves {
  await work.reflexes();
  yield* awaited(() => readBack.refusal() === undefined);
  const refusal = readBack.refusal();
  if (refusal) throw refusal;
}
