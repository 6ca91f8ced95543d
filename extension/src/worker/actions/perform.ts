/** Sends the inputs of a routine that the page script has begun: see `common/routine.ts`. */

import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import { parseChord } from "../../common/keys.ts";
import { isNotYet, type NotYet } from "../../common/page-api.ts";
import type { Input, Turn } from "../../common/routine.ts";
import { FrameGone } from "../cdp/frame.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import type { TabContext } from "./context.ts";
import { type Delivered, deliver, type Prepared } from "./deliver.ts";
import type { FramePath } from "./frame-walk.ts";
import { toViewport } from "./locate.ts";
import { workOf } from "./work.ts";

export interface Begun<Value> extends FramePath, Pick<Prepared, "element"> {
  value: Turn<Value>;
}

export async function perform<Value>(
  context: TabContext,
  target: Target | undefined,
  begin: () => Promise<Begun<Value> | NotYet>,
): Promise<Delivered & { value: Value }> {
  const { lease, tab, progress } = context;
  const work = workOf(tab);
  let at!: Begun<Value>;
  let turn!: Turn<Value>;
  let next!: Promise<Turn<unknown> | null>;
  const prepare = async (): Promise<Prepared | NotYet> => {
    const { frame, element } = at;
    if ("value" in turn) return { frame, element };
    frame.delivery = { verdict: "unseen" };
    const send = await senderOf(turn.input, at, context);
    if (isNotYet(send)) {
      frame.post({ type: "disarm" });
      return send;
    }
    const askAlso = (): void => {
      next = frame.call("resume", { again: false }, progress);
      // Input that missed is sent again, and this answer is then of no use.
      next.catch(() => {});
    };
    return { frame, element, send, askAlso };
  };
  const idle = async (settles: boolean): Promise<void> => {
    if (settles) {
      work.ask(at.frame);
      const deadline = Math.min(Date.now() + TIMES.budget, Date.now() + progress.remainingMs / 2);
      await work.wait(context, { deadline: () => deadline, delayMs: TIMES.debounce });
    }
    tab.painter.wake();
    next = at.frame.call("resume", { again: false }, progress);
  };

  let last = await deliver(context, target, async () => {
    const begun = await begin();
    if (isNotYet(begun)) return begun;
    [at, turn] = [begun, begun.value];
    return prepare();
  });
  const { before } = last;
  try {
    while (!("value" in turn)) {
      turn = (await next) as Turn<Value>;
      if ("value" in turn) break;
      tab.painter.wake();
      let again = false;
      if (turn.input.kind === "idle") await idle(turn.input.settles);
      else
        last = await deliver(context, target, async () => {
          if (again) turn = (await at.frame.call("resume", { again }, progress)) as Turn<Value>;
          again = true;
          return prepare();
        });
    }
  } catch (error) {
    at.frame.post({ type: "stop-routine" });
    if (!(error instanceof FrameGone) || "value" in turn) throw error;
    if (turn.assumed === undefined)
      throw new TabreinError("stale_ref", "the page was replaced halfway through the action", "take a snapshot");
    return { ...last, before, outcome: { ...last.outcome, changed: true, leaving: true }, value: turn.assumed };
  }
  for (const note of turn.notes) lease.report("notes", note);
  return { ...last, before, outcome: turn.outcome, value: turn.value };
}

async function senderOf(input: Input, at: FramePath, context: TabContext): Promise<Prepared["send"] | NotYet> {
  const { tab, progress } = context;
  const { mouse, keyboard, painter } = tab;
  if (input.kind === "none" || input.kind === "idle") return undefined;
  // After a key, the browser holds the page's other tasks back until it has painted.
  painter.wake();
  if (input.kind === "insert") return () => keyboard.insert(input.text, progress, input);
  if (input.kind === "keys")
    return async () => {
      for (const key of input.keys) await keyboard.press(parseChord(key, [], IS_MAC), progress);
    };
  const outer = await toViewport(at, input.point, true, context);
  if (isNotYet(outer)) return outer;
  const { x, y, scale } = outer;
  if (input.kind === "click")
    return () => mouse.click({ x, y }, { button: "left", count: input.count, modifiers: [] }, progress);
  if (input.kind === "wheel") return () => mouse.wheel({ x, y }, input.by, progress);
  const to = { x: x + input.by.x * scale, y: y + input.by.y * scale };
  return async () => void (await mouse.drag({ x, y }, async () => to, progress));
}
