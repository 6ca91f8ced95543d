import type { ParamsOf } from "#protocol/command.ts";
import { drag } from "#protocol/commands/pointer.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../common/input.ts";
import { isNotYet } from "../../common/page-api.ts";
import { aimAtPoint, aimAtTarget, frameAt } from "../actions/aim.ts";
import { deliver } from "../actions/deliver.ts";
import { retrying } from "../actions/locate.ts";
import { settle } from "../actions/settle.ts";
import { workOf } from "../actions/work.ts";
import type { Frame } from "../cdp/frame.ts";
import type { Destination } from "../cdp/mouse.ts";
import { handle } from "../pipeline/handler.ts";

function checkParams({ target, at, to, to_at: toAt, by, position }: ParamsOf<typeof drag>): void {
  const refuse = (message: string, hint: string): never => {
    throw new TabreinError("invalid_params", message, hint);
  };
  if (!target && !at) refuse("drag needs a target or a point to start from", "give a ref, a CSS selector, or --at X,Y");
  if (Boolean(to || toAt) === Boolean(by))
    refuse(
      by ? "drag got two places to go" : "drag needs a place to go",
      "give --to TARGET, --to-at X,Y or --by DX,DY",
    );
  if (position && (!to || toAt)) refuse("--position is relative to --to", "give --to TARGET, without --to-at");
}

export const dragHandler = handle(drag, async (params, context) => {
  checkParams(params);
  const { target, at, to, to_at: toAt, by, position } = params;
  const { lease, tab, progress } = context;
  let dropFrame: Frame | undefined;
  const destinationFrom = async (start: Point): Promise<Point> => {
    if (!to) return toAt ?? { x: start.x + (by?.x ?? 0), y: start.y + (by?.y ?? 0) };
    const found = await retrying(context, to, () => aimAtTarget(context, to, { purpose: "drop", at: toAt, position }));
    dropFrame = found.frame;
    return found.value as Point;
  };
  // The drag starts only once its drop target has been found.
  if (to) await retrying(context, to, () => aimAtTarget(context, to, { purpose: "drop", at: toAt }));
  const { width, height } = await tab.frames.readMain("viewport", null, progress);
  const isInOtherSite = (from: Frame): boolean => dropFrame !== undefined && dropFrame.site !== from.site;
  let wasNative = false;
  const delivered = await deliver(context, target, async () => {
    const grabbed = await (target
      ? aimAtTarget(context, target, { purpose: "grab", at })
      : aimAtPoint(context, at as Point, "grab"));
    if (isNotYet(grabbed)) return grabbed;
    const start = grabbed.value as Point;
    const end = to ? start : await destinationFrom(start);
    if (end.x < 0 || end.y < 0 || end.x >= width || end.y >= height) {
      grabbed.frame.post({ type: "disarm" });
      throw new TabreinError(
        "invalid_params",
        `the drag would end at ${Math.round(end.x)},${Math.round(end.y)}, outside the viewport, which is ${width} by ${height}`,
        "nothing was done; drag a shorter way, in several steps if need be",
      );
    }
    if (!to) dropFrame = await frameAt(context, end);
    const destination = async (): Promise<Destination | undefined> => {
      const { verdict } = await grabbed.frame.call("pickedUp", null, progress);
      if (verdict !== "hit") return undefined;
      const point = await destinationFrom(start);
      progress.gate?.checkUse(dropFrame?.site);
      if (dropFrame && dropFrame !== grabbed.frame) {
        workOf(tab).noteInput(dropFrame, workOf(tab).before);
        await dropFrame.call("expectDrop", null, progress);
      }
      return { ...point, isInOtherSite: isInOtherSite(grabbed.frame) };
    };
    const send = async (): Promise<void> => {
      wasNative = await tab.mouse.drag(start, destination, progress);
    };
    return { ...grabbed, send };
  });
  if (dropFrame && dropFrame !== delivered.frame && !dropFrame.gone) {
    const { changed, dropped } = await dropFrame.callUnchecked(
      "settle",
      { delayMs: TIMES.reflex, ms: TIMES.silence },
      progress,
    );
    delivered.outcome.changed ||= changed;
    delivered.outcome.dropped ||= dropped;
  }
  const what = delivered.element ? describeElement(delivered.element) : "the element";
  const isWithinFrame = to !== undefined && dropFrame === delivered.frame;
  const result = await settle(delivered, params, context, { setsValue: isWithinFrame });
  const isTaken = delivered.outcome.dropped || result.verified === "confirmed";
  if (wasNative && !isTaken && !result.navigated_to)
    throw new TabreinError(
      "value_rejected",
      `${what} was dragged there, but the page did not take the drop`,
      isInOtherSite(delivered.frame)
        ? "the browser lets nothing be dragged between the frames of two sites"
        : "name the drop zone itself with --to",
    );
  if (isWithinFrame) return result;
  if (!isTaken && !result.document_changed && result.document_change_known)
    lease.report(
      "notes",
      "no element of the page changed: it may draw a picture, or this may not be one that can be dragged",
    );
  return to ? { ...result, verified: "unverified" as const } : result;
});
