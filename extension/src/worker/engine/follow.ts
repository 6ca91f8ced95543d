import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { isNotYet, type Point } from "../../common/page-api.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { isReadOnly, mayAsk } from "../policy/clearance.ts";
import { aimAtTarget, deliver, standing } from "./deliver.ts";
import { goTo } from "./load.ts";
import { takeStep } from "./locate.ts";
import { report } from "./outcome.ts";

/**
 * A click where the session may only read. A link is followed by going to its address, so that none of the page's
 * handlers runs and no new tab opens. Nothing means that this is a click like any other, to be cleared as such.
 */
export async function followIfReadOnly(
  target: Target,
  params: ActionParams,
  context: PageContext,
): Promise<Omit<ActionResult, "tab_id"> | undefined> {
  const { session, tab, progress } = context;
  if (![tab.url, ...tab.frames.connected.map(({ site }) => site)].some((site) => isReadOnly(session, site)))
    return undefined;
  const { frame, element, value: way } = await takeStep(context, target, "judge", null);
  if (!isReadOnly(session, frame.site)) return undefined;
  if ("refused" in way) {
    if (mayAsk(session, frame.site)) return undefined;
    throw new TabreinError(
      "permission_denied",
      `${describeElement(element)} is not a way to more text: ${way.refused}`,
      "this session may only follow links, turn pages and open expanders here",
      { reason: "not_followable" },
    );
  }
  if ("url" in way) {
    const before = standing(tab);
    await goTo(way.url, "domcontentloaded", context);
    return report(
      { frame, element, before, outcome: { verdict: "hit", changed: true, pending: false, leaving: false } },
      params,
      context,
    );
  }
  const judged = { ref: element.ref };
  const delivered = await deliver(context, judged, async () => {
    const aimed = await aimAtTarget(context, judged, { purpose: "click", readOnly: true });
    return isNotYet(aimed)
      ? aimed
      : {
          ...aimed,
          send: () => tab.mouse.click(aimed.value as Point, { button: "left", count: 1, modifiers: [] }, progress),
        };
  });
  return report(delivered, params, context);
}
