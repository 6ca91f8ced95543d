import { click, drag, hover, scroll } from "#protocol/commands/pointer.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { parseModifier } from "../../common/keys.ts";
import { isNotYet, type Point, type ScrollResult, type StepArgs } from "../../common/page-api.ts";
import { aimAtPoint, aimAtTarget } from "../actions/aim.ts";
import { type Delivered, deliver } from "../actions/deliver.ts";
import { followIfReadOnly } from "../actions/follow.ts";
import { attemptStep, retrying } from "../actions/locate.ts";
import { settle } from "../actions/settle.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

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

export const clickHandler = handle(click, async (params, context) => {
  const { target, at, button, click_count: count } = params;
  const modifiers = params.modifiers.map((name) => parseModifier(name, IS_MAC));
  const isPlain = !at && button === "left" && count === 1 && modifiers.length === 0;
  const followed = target && isPlain ? await followIfReadOnly(target, params, context) : undefined;
  if (followed) return followed;
  context.gate.raiseEffect(click.effect);
  const delivered = await point(context, target, { purpose: "click", at, clicks: count }, (where) =>
    context.tab.mouse.click(where, { button, count, modifiers }, context.progress),
  );
  return settle(delivered, params, context);
});

export const hoverHandler = handle(hover, async (params, context) => {
  const modifiers = params.modifiers.map((name) => parseModifier(name, IS_MAC));
  const delivered = await point(context, params.target, { purpose: "hover", at: params.at }, (where) =>
    context.tab.mouse.move(where, context.progress, modifiers),
  );
  return settle(delivered, params, context);
});

export const dragHandler = handle(drag, async (params, context) => {
  const { target, to } = params;
  const { tab, progress } = context;
  const aimAtDestination = async (): Promise<Point> =>
    (await retrying(context, to, () => aimAtTarget(context, to, { purpose: "drop" }))).value as Point;
  // The drag starts only once its drop target has been found.
  await aimAtDestination();
  let wasNative = false;
  const delivered = await deliver(context, target, async () => {
    const grabbed = await aimAtTarget(context, target, { purpose: "grab" });
    if (isNotYet(grabbed)) return grabbed;
    const destination = async (): Promise<Point | undefined> => {
      const { verdict } = await grabbed.frame.call("pickedUp", null, progress);
      return verdict === "hit" ? aimAtDestination() : undefined;
    };
    const send = async (): Promise<void> => {
      wasNative = await tab.mouse.drag(grabbed.value as Point, destination, progress);
    };
    return { ...grabbed, send };
  });
  const result = await settle(delivered, params, context);
  if (delivered.outcome.dropped || result.document_changed || !result.document_change_known) return result;
  const what = delivered.element ? describeElement(delivered.element) : "the element";
  if (wasNative)
    throw new TabreinError(
      "value_rejected",
      `${what} was dragged there, but the page did not take the drop`,
      "name the drop zone itself with --to",
    );
  context.lease.report("notes", "nothing in the page changed: the element may not be one that can be dragged");
  return result;
});

export const scrollHandler = handle(scroll, async ({ target, direction, pages, dx, dy, page_update }, context) => {
  const { tab, progress } = context;
  const options = { direction, pages, dx, dy };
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
    tab.painter.wake();
    const found = target
      ? await attemptStep(context, target, "scroll", options)
      : { frame, element: null, value: await frame.call("scroll", options, progress) };
    if (!isNotYet(found)) scrolled = found.value;
    return found;
  });
  return { ...(await settle(delivered, { page_update }, context)), ...scrolled };
});
