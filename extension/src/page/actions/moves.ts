/** The moves and waits that routines are made of. */
import type { Point } from "../../common/input.ts";
import { isNotYet, type NotYet } from "../../common/page-api.ts";
import type { Input } from "../../common/routine.ts";
import { changes, nextFrame } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { overlay } from "../overlay/overlay.tsx";
import { action } from "./action.ts";
import { aim } from "./aim.ts";
import { aimAtFocus, takeFocus } from "./focus.ts";
import { type Move, type Moves, routine } from "./routine.ts";
import { REVERT_MS, timers } from "./timers.ts";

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

export function insert(element: Element, text: string, more: { keyUp?: boolean; before?: () => void } = {}): Move {
  return toFocus(element, { kind: "insert", text, keyUp: more.keyUp }, more.before);
}

/** What the page script does by itself. As a move, it is done only while the session may act, and never twice. */
export function byScript(element: Element | undefined, work: () => void): Move {
  return () => {
    action.begin(element);
    work();
    return { kind: "none" };
  };
}

/** Stops the routine until the check passes. */
export function* passing(check: (pass: Pass) => NotYet | undefined): Generator<Move> {
  if (check(new Pass())) yield (pass) => check(pass) ?? { kind: "idle", ms: 0 };
}

/** Waits for at most `ms` until `find` gives something. */
export async function until<T>(ms: number, find: (pass: Pass) => T): Promise<T> {
  const { signal } = routine;
  for (const deadline = performance.now() + ms; ; await changes.next(25)) {
    signal.throwIfAborted();
    const found = find(new Pass());
    if (found || performance.now() >= deadline) return found;
  }
}

/** Waits until the page has drawn, and has run the short timers that the last input set. */
export async function reaction(): Promise<void> {
  const { signal } = routine;
  await nextFrame();
  await timers.drained(REVERT_MS, REVERT_MS * 3);
  signal.throwIfAborted();
}

/** Waits for all that the input has started, as a search does: a delay, a request, and drawing its answer. */
export async function* answer(maxRequestMs: number): Moves {
  await nextFrame();
  await timers.drained(1000, 1200);
  yield () => ({ kind: "idle", ms: maxRequestMs });
  await nextFrame();
}
