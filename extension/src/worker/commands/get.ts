import { get } from "#protocol/commands/get.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Box } from "../../common/page-api.ts";
import type { FramePath } from "../actions/frame-walk.ts";
import { checkRefs, countInFrames, inViewport, takeStep } from "../actions/locate.ts";
import { untilShown } from "../actions/until-shown.ts";
import { workOf } from "../actions/work.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import { handle } from "../pipeline/handler.ts";
import { canSee } from "../policy/session-limits.ts";

export const getHandler = handle(get, async ({ what, target, attribute, all }, context) => {
  const { session, tab, gate, progress } = context;
  if (what === "url" || what === "title") {
    gate.checkView(tab.url);
    return { value: what === "url" ? tab.url : ((await chrome.tabs.get(tab.id)).title ?? "") };
  }
  if (what === "submit" || what === "dialogs") await untilShown(context);
  if (what === "submit") return { value: await tab.frames.readMain("getSubmit", null, progress) };
  if (what === "dialogs") {
    const inner = workOf(tab).usedFrames.filter(({ id, site }) => id !== MAIN_FRAME && canSee(session.limits, site));
    const dialogs = await tab.frames.readMain("getDialogs", null, progress);
    for (const frame of inner) dialogs.push(...(await frame.read("getDialogs", null, progress)));
    return { value: dialogs };
  }
  if (!target || /^(?:attribute|style)$/.test(what) !== (attribute !== undefined))
    throw new TabreinError(
      "invalid_params",
      `get ${what} ${target ? (attribute ? "takes no attribute" : "needs the attribute's name") : "needs a target"}`,
      "try `get text e3`, or `get attribute e3 href`",
    );
  // `read` gives links too. Other attributes are no part of what the person sees.
  if (attribute !== undefined && attribute !== "href") gate.raiseEffect(get.effect);
  await untilShown(context);
  const placed = async (value: unknown, at: FramePath): Promise<unknown> =>
    what === "box" ? (await inViewport([value as Box], at, context))[0] : value;

  if (!all && what !== "count" && what !== "visible") {
    const found = await takeStep(context, target, "get", { what, attribute });
    return { value: await placed(found.value.value, found) };
  }
  const frames = await countInFrames(target, context);
  const holders = frames.filter(({ count }) => count.counted > 0);
  if (holders.length === 0) await checkRefs(target, context);
  if (what === "count" && holders.length === 0 && frames.some(({ count }) => count.hidden > 0))
    return { value: 0, notes: ["it has matches that are hidden, and those are not counted"] };
  if (what === "count") return { value: holders.reduce((sum, { count }) => sum + count.counted, 0) };
  if (!all) return { value: holders.some(({ count }) => count.visible > 0) };
  const values: unknown[] = [];
  // One after the other, since each may hand out refs.
  for (const holder of holders)
    for (const value of await holder.frame.read("getAll", { target: holder.target, what, attribute }, progress))
      values.push(await placed(value, holder));
  return { value: values };
});
