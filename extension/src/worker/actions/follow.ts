import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { isReadOnly } from "../policy/session-limits.ts";
import { plainClick } from "./click.ts";
import type { TabContext } from "./context.ts";
import { goTo } from "./load.ts";
import { takeStep } from "./locate.ts";
import { settle } from "./settle.ts";
import { countsOf } from "./work.ts";

/**
 * A click where the session may only read. A link is followed by going to its address, so that none of the page's
 * handlers runs and no new tab opens. Undefined means that it is an ordinary click, which needs the effect `interact`.
 */
export async function followIfReadOnly(
  target: Target,
  params: ActionParams,
  context: TabContext,
): Promise<Omit<ActionResult, "tab_id"> | undefined> {
  const { session, tab } = context;
  const { limits } = session;
  if (![tab.url, ...tab.frames.connected.map(({ site }) => site)].some((site) => isReadOnly(limits, site)))
    return undefined;
  const { frame, element, value: action } = await takeStep(context, target, "followAction", null);
  if (!isReadOnly(session.limits, frame.site)) return undefined;
  if ("refused" in action) {
    throw new TabreinError(
      "permission_denied",
      `${describeElement(element)} is not a way to more text: ${action.refused}`,
      "this session may only follow links, turn pages and open expanders here",
      { reason: "not_followable" },
    );
  }
  if ("press" in action)
    return settle(await plainClick(context, { ref: element.ref }, { readOnly: true }), params, context);
  const before = countsOf(tab);
  await goTo(action.url, "domcontentloaded", context);
  const outcome = { verdict: "hit", changed: true, pending: false, leaving: false } as const;
  return settle({ frame, element, before, outcome }, params, context);
}
