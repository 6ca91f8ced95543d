import type { Target } from "#protocol/target.ts";
import type { Point } from "../../common/input.ts";
import { isNotYet, type StepArgs } from "../../common/page-api.ts";
import type { Progress } from "../base/progress.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import type { ClickOptions } from "../cdp/mouse.ts";
import { aimAtTarget } from "./aim.ts";
import type { TabContext } from "./context.ts";
import { type Delivered, deliver } from "./deliver.ts";
import { refuseIfValueIsLost } from "./read-back.ts";

/** The documents in which a field that the agent has typed in may still have the focus. */
export const framesWithTyping = new WeakSet<Frame>();

/**
 * The press takes the focus from a field that was filled. If the page then changes that value, the release is kept from
 * the page, so that there is no click.
 */
export function sendClick(
  context: TabContext,
  frame: Frame,
  point: Point,
  { holdMs = 0, ...options }: ClickOptions & { holdMs?: number },
): Promise<void> {
  const { tab, progress } = context;
  const leavesField = tab.frames.connected.filter((each) => framesWithTyping.delete(each)).length > 0;
  const checkValues = async (): Promise<void> => {
    try {
      await refuseIfValueIsLost(context);
    } catch (error) {
      if (error instanceof FrameGone) return;
      await frame.callUnchecked("blockInput", { forMs: progress.remainingMs }, progress);
      throw error;
    }
  };
  // A context menu may open on the press, and sends no form.
  const checks = leavesField && options.button !== "right";
  const whilePressed = async (): Promise<void> => {
    if (checks) await checkValues();
    if (holdMs === 0) return;
    // The gate throws as soon as the request may not go on.
    const hold = (limited: Progress): Promise<unknown> => tab.until(() => void progress.gate?.checkUse(), limited);
    await tab.painter.during(() => progress.withTimeout(holdMs, hold));
    await frame
      .callUnchecked("noteHeld", null, progress)
      .catch((error) => error instanceof FrameGone || Promise.reject(error));
  };
  return tab.mouse.click(point, options, progress, checks || holdMs > 0 ? whilePressed : undefined);
}

/** One left click on a target. With `unless`, `clicked` is false when the target already was ticked so. */
export async function plainClick(
  context: TabContext,
  target: Target,
  options: Pick<StepArgs<"aim">, "unless" | "readOnly" | "force"> = {},
): Promise<Delivered & { clicked: boolean }> {
  let clicked = false;
  const delivered = await deliver(context, target, async () => {
    const aimed = await aimAtTarget(context, target, { purpose: "click", ...options });
    if (isNotYet(aimed)) return aimed;
    const { frame, value: point } = aimed;
    clicked = point !== "already";
    if (point === "already") return aimed;
    return { ...aimed, send: () => sendClick(context, frame, point, { button: "left", count: 1, modifiers: [] }) };
  });
  return { ...delivered, clicked };
}
