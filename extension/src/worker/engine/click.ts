import type { Target } from "#protocol/target.ts";
import { isNotYet, type StepArgs } from "../../common/page-api.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { aimAtTarget, type Delivered, deliver } from "./deliver.ts";

/** One left click on a target. With `unless`, `clicked` is false when the target already was ticked so. */
export async function plainClick(
  context: PageContext,
  target: Target,
  unless?: StepArgs<"aim">["unless"],
): Promise<Delivered & { clicked: boolean }> {
  let clicked = false;
  const delivered = await deliver(context, target, async () => {
    const aimed = await aimAtTarget(context, target, { purpose: "click", unless });
    if (isNotYet(aimed)) return aimed;
    const { value: point } = aimed;
    clicked = point !== "already";
    return point === "already"
      ? aimed
      : {
          ...aimed,
          send: () => context.tab.mouse.click(point, { button: "left", count: 1, modifiers: [] }, context.progress),
        };
  });
  return { ...delivered, clicked };
}
