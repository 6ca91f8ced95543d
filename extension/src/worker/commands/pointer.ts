import { click, hover, scroll } from "#protocol/commands/pointer.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import { clickModifier, parseModifier } from "../../common/keys.ts";
import { type Aimed, isNotYet, type PageValue, type StepArgs } from "../../common/page-api.ts";
import { aimAtPoint, aimAtTarget, into } from "../actions/aim.ts";
import { sendClick } from "../actions/click.ts";
import { type Delivered, deliver } from "../actions/deliver.ts";
import { followIfReadOnly } from "../actions/follow.ts";
import type { FramePath } from "../actions/frame-walk.ts";
import { attemptStep } from "../actions/locate.ts";
import { perform } from "../actions/perform.ts";
import { reportUnchangedBox } from "../actions/read-back.ts";
import { settle } from "../actions/settle.ts";
import type { Frame } from "../cdp/frame.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import { preventSelectionPaste } from "../cdp/selection-paste.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

function point(
  context: PageContext,
  target: Target | undefined,
  args: StepArgs<"aim">,
  send: (point: Aimed, frame: Frame) => Promise<void>,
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
    return isNotYet(aimed) ? aimed : { ...aimed, send: () => send(aimed.value as Aimed, aimed.frame) };
  });
}

export const clickHandler = handle(click, async (params, context) => {
  const { target, at, button, click_count: count, hold_ms: holdMs, force } = params;
  const modifiers = params.modifiers.map((name) => clickModifier(name, IS_MAC));
  const isPlain = !at && button === "left" && count === 1 && holdMs === 0 && modifiers.length === 0;
  const followed = target && isPlain ? await followIfReadOnly(target, params, context) : undefined;
  if (followed) return followed;
  context.gate.raiseEffect(click.effect);
  let isOnBox = false;
  const delivered = await point(
    context,
    target,
    { purpose: "click", at, clicks: count, force },
    async ({ x, y, ...aimed }, frame) => {
      isOnBox = isPlain && aimed.isOnBox === true;
      if (button === "middle") await preventSelectionPaste(context.tab.id, frame, count, context.progress);
      await sendClick(context, frame, { x, y }, { button, count, modifiers, holdMs });
    },
  );
  const result = await settle(delivered, params, context);
  if (isOnBox && result.document_change_known) await reportUnchangedBox(delivered.frame, context);
  return result;
});

export const hoverHandler = handle(hover, async (params, context) => {
  const modifiers = params.modifiers.map((name) => parseModifier(name, IS_MAC));
  const delivered = await point(context, params.target, { purpose: "hover", at: params.at }, (where) =>
    context.tab.mouse.move(where, context.progress, modifiers),
  );
  return settle(delivered, params, context);
});

export const scrollHandler = handle(scroll, async (params, context) => {
  const { target, direction, pages, dx, dy, until } = params;
  const { tab, progress } = context;
  const options = { direction, pages, dx, dy, until };
  const hasDistance = dx !== undefined || dy !== undefined;
  if (hasDistance && (direction !== undefined || pages !== undefined))
    throw new TabreinError(
      "invalid_params",
      "scroll got both a distance and a direction",
      "give --dx and --dy, or --direction and --pages",
    );
  if (until !== undefined && (hasDistance || pages !== undefined))
    throw new TabreinError(
      "invalid_params",
      "scroll got both a distance and --until",
      "give --until with a --direction at most",
    );
  const inPage = async (
    at: FramePath,
  ): Promise<FramePath & { element: ElementSummary | null; value: PageValue<"scroll"> }> => ({
    ...at,
    element: null,
    value: await at.frame.call("scroll", options, progress),
  });
  const scrolled = await tab.painter.during(() =>
    perform(context, target, async () => {
      const found = await (target
        ? attemptStep(context, target, "scroll", options)
        : inPage({ frame: await tab.frames.main(progress), path: [] }));
      if (isNotYet(found)) return found;
      let at: Awaited<ReturnType<typeof inPage>> = found;
      while ("owner" in at.value) at = await inPage(await into(at, at.value.owner, context));
      return isNotYet(at.value) ? at.value : { ...at, element: found.element, value: at.value };
    }),
  );
  return { ...(await settle(scrolled, params, context, { mayScroll: true })), ...scrolled.value };
});
