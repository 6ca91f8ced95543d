import { click, drag, hover, scroll } from "#protocol/commands/pointer.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { parseModifier } from "../../common/keys.ts";
import { isNotYet, type Point, type ScrollResult, type StepArgs } from "../../common/page-api.ts";
import { IS_MAC } from "../browser/keyboard.ts";
import { aimAtPoint, aimAtTarget, type Delivered, deliver } from "../engine/deliver.ts";
import { followIfReadOnly } from "../engine/follow.ts";
import { attemptStep, retrying } from "../engine/locate.ts";
import { report } from "../engine/outcome.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { permit } from "../policy/profile.ts";

function point(
  context: PageContext,
  target: Target | undefined,
  args: StepArgs<"aim">,
  send: (point: Point) => Promise<void>,
): Promise<Delivered> {
  const { at, purpose } = args;
  const aim = target ? () => aimAtTarget(context, target, args) : at && (() => aimAtPoint(context, at, purpose));
  if (!aim)
    throw new TabreinError(
      "invalid_params",
      `${purpose} needs a target or a point`,
      "give a ref, a CSS selector, --text, --role or --at X,Y",
    );
  return deliver(context, target, async () => {
    const aimed = await aim();
    return isNotYet(aimed) ? aimed : { ...aimed, send: () => send(aimed.value as Point) };
  });
}

export const clickHandler = handle(click, async (params, following) => {
  const { target, at, button, click_count: count } = params;
  const modifiers = params.modifiers.map((name) => parseModifier(name, IS_MAC));
  const isPlain = !at && button === "left" && count === 1 && modifiers.length === 0;
  const followed = target && isPlain ? await followIfReadOnly(target, params, following) : undefined;
  if (followed) return followed;
  const context = { ...following, intent: click };
  permit(context.session, click);
  const delivered = await point(context, target, { purpose: "click", at, clicks: count }, (where) =>
    context.tab.mouse.click(where, { button, count, modifiers }, context.progress),
  );
  return report(delivered, params, context);
});

export const hoverHandler = handle(hover, async (params, context) => {
  const modifiers = params.modifiers.map((name) => parseModifier(name, IS_MAC));
  const delivered = await point(context, params.target, { purpose: "hover", at: params.at }, (where) =>
    context.tab.mouse.move(where, context.progress, modifiers),
  );
  return report(delivered, params, context);
});

export const dragHandler = handle(drag, async (params, context) => {
  const { target, to } = params;
  const { tab, progress } = context;
  const aimAtDestination = async (): Promise<Point> =>
    (await retrying(context, to, () => aimAtTarget(context, to, { purpose: "drop" }))).value as Point;
  // Nothing is picked up before it is certain that there is somewhere to put it.
  await aimAtDestination();
  let wasNative = false;
  const delivered = await deliver(context, target, async () => {
    const grabbed = await aimAtTarget(context, target, { purpose: "grab" });
    if (isNotYet(grabbed)) return grabbed;
    const destination = async (): Promise<Point | undefined> => {
      const { verdict } = await grabbed.frame.ask("pickedUp", null, progress);
      return verdict === "hit" ? aimAtDestination() : undefined;
    };
    const send = async (): Promise<void> => {
      wasNative = await tab.mouse.drag(grabbed.value as Point, destination, progress);
    };
    return { ...grabbed, send };
  });
  const result = await report(delivered, params, context);
  if (delivered.outcome.dropped || result.document_changed || !result.document_change_known) return result;
  const what = delivered.element ? describeElement(delivered.element) : "the element";
  if (wasNative)
    throw new TabreinError(
      "value_rejected",
      `${what} was dragged there, but the page did not take the drop`,
      "name the drop zone itself with --to",
    );
  tab.report("notes", "nothing in the page changed: the element may not be one that can be dragged");
  return result;
});

export const scrollHandler = handle(scroll, async ({ target, direction, pages, dx, dy, page_update }, context) => {
  const { tab, progress } = context;
  const wish = { direction, pages, dx, dy };
  if ((dx !== undefined || dy !== undefined) && (direction !== undefined || pages !== undefined)) {
    throw new TabreinError(
      "invalid_params",
      "scroll got both a distance and a direction",
      "give --dx and --dy, or --direction and --pages",
    );
  }
  let scrolled: ScrollResult = { at_end: false, scroll_x: 0, scroll_y: 0 };
  const delivered = await deliver(context, target, async () => {
    const frame = await tab.frames.main(progress);
    const found = target
      ? await attemptStep(context, target, "scroll", wish)
      : { frame, element: null, value: await frame.ask("scroll", wish, progress) };
    if (!isNotYet(found)) scrolled = found.value;
    return found;
  });
  return { ...(await report(delivered, { page_update }, context)), ...scrolled };
});
