import type { Target } from "#protocol/target.ts";
import type { Point } from "../../common/input.ts";
import { isNotYet, type StepArgs } from "../../common/page-api.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import type { ClickOptions } from "../cdp/mouse.ts";
import { aimAtTarget } from "./aim.ts";
import type { TabContext } from "./context.ts";
import { type Delivered, deliver } from "./deliver.ts";

/** The documents with a filled field that has not been seen to keep its value without the focus. */
export const framesWithFills = new WeakSet<Frame>();

/**
 * The press takes the focus from a field that was filled. If the page then changes that value, the release is kept from
 * the page, so that there is no click.
 */
export function sendClick(
  { tab, progress }: TabContext,
  frame: Frame,
  point: Point,
  options: ClickOptions,
): Promise<void> {
  const filled = tab.frames.connected.filter((each) => framesWithFills.has(each));
  const checkFills = async (): Promise<void> => {
    try {
      for (const each of filled)
        if (!(await each.callUnchecked("checkFills", null, progress))) framesWithFills.delete(each);
    } catch (error) {
      if (error instanceof FrameGone) return;
      await frame.callUnchecked("blockInput", { forMs: progress.remainingMs }, progress);
      throw error;
    }
  };
  return tab.mouse.click(point, options, progress, filled.length > 0 ? checkFills : undefined);
}

/** One left click on a target. With `unless`, `clicked` is false when the target already was ticked so. */
export async function plainClick(
  context: TabContext,
  target: Target,
  options: Pick<StepArgs<"aim">, "unless" | "readOnly"> = {},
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
