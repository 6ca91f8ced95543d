/** Finds where input has to go, through frames, and has the page guard that element. */
import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import type { Point } from "../../common/input.ts";
import {
  type Aimed,
  type FrameOwner,
  isNotYet,
  type NotYet,
  type PointerPurpose,
  type StepArgs,
} from "../../common/page-api.ts";
import type { Frame } from "../cdp/frame.ts";
import type { TabContext } from "./context.ts";
import type { Prepared } from "./deliver.ts";
import { childFrame, type FramePath } from "./frame-walk.ts";
import { attemptStep, type Found, toViewport } from "./locate.ts";

/** The point at which the pointer hits a target, in the main frame's coordinates. */
export async function aimAtTarget(
  context: TabContext,
  target: Target,
  args: StepArgs<"aim">,
): Promise<Found<Aimed | "already"> | NotYet> {
  const found = await attemptStep(context, target, "aim", args);
  if (isNotYet(found) || found.value === "already") return found;
  const point = await toViewport(found, found.value, true, context);
  if (!isNotYet(point)) return { ...found, value: { ...found.value, x: point.x, y: point.y } };
  found.frame.post({ type: "disarm" });
  return point;
}

/** Follows frames inwards, to whatever is at a point of the viewport. */
export async function aimAtPoint(
  context: TabContext,
  at: Point,
  purpose: PointerPurpose,
): Promise<Prepared & { value: Point }> {
  const { tab, progress } = context;
  for (let frame = await tab.frames.main(progress), point = at; ; ) {
    frame.delivery = { verdict: "unseen" };
    const answer = await frame.call("aimAtPoint", { point, purpose }, progress);
    if ("element" in answer) return { frame, element: answer.element, value: at };
    frame = await enter(frame, answer.owner, context);
    point = answer.point;
  }
}

/** Follows frames inwards, to whatever has the focus. */
export async function aimAtFocus(context: TabContext, args: StepArgs<"focus">): Promise<Prepared> {
  const { tab, progress } = context;
  for (let frame = await tab.frames.main(progress); ; ) {
    frame.delivery = { verdict: "unseen" };
    const answer = await frame.call("aimAtFocus", args, progress);
    if ("element" in answer) return { frame, element: answer.element };
    frame = await enter(frame, answer.owner, context);
  }
}

export async function focusedFrame(context: TabContext): Promise<FramePath> {
  const { tab, progress } = context;
  for (let at: FramePath = { frame: await tab.frames.main(progress), path: [] }; ; ) {
    const owner = await at.frame.read("focusedFrame", null, progress);
    if (!owner) return at;
    at = await into(at, owner, context);
  }
}

export async function frameAt(context: TabContext, at: Point): Promise<Frame> {
  const { tab, progress } = context;
  for (let frame = await tab.frames.main(progress), point = at; ; ) {
    const inner = await frame.read("frameAt", { point }, progress);
    if (!inner) return frame;
    [frame, point] = [await enter(frame, inner.owner, context), inner.point];
  }
}

export async function into({ frame, path }: FramePath, owner: FrameOwner, context: TabContext): Promise<FramePath> {
  return { frame: await enter(frame, owner, context), path: [{ frame, owner }, ...path] };
}

async function enter(parent: Frame, owner: FrameOwner, context: TabContext): Promise<Frame> {
  const frame = await childFrame(parent, owner, context);
  if (frame) return frame;
  throw new TabreinError(
    "permission_denied",
    "the input would go to a frame that Tabrein cannot enter",
    "name a target outside that frame",
  );
}
