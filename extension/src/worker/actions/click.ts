import type { Target } from "#protocol/target.ts";
import { isNotYet, type StepArgs } from "../../common/page-api.ts";
import { aimAtTarget } from "./aim.ts";
import type { TabContext } from "./context.ts";
import { type Delivered, deliver } from "./deliver.ts";

/** One left click on a target. With `unless`, `clicked` is false when the target already was ticked so. */
export async function plainClick(
  context: TabContext,
  target: Target,
  options: Pick<StepArgs<"aim">, "unless" | "readOnly"> = {},
): Promise<Delivered & { clicked: boolean }> {
  const { tab, progress } = context;
  let clicked = false;
  const delivered = await deliver(context, target, async () => {
    const aimed = await aimAtTarget(context, target, { purpose: "click", ...options });
    if (isNotYet(aimed)) return aimed;
    const { value: point } = aimed;
    clicked = point !== "already";
    if (point === "already") return aimed;
    return { ...aimed, send: () => tab.mouse.click(point, { button: "left", count: 1, modifiers: [] }, progress) };
  });
  return { ...delivered, clicked };
}
