import { find, getHtml, resize, screenshot, snapshot } from "#protocol/commands/seeing.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import { type Box, isNotYet } from "../../common/page-api.ts";
import type { Frame } from "../browser/frame.ts";
import { BlankPage, CHILD_FRAME_MS } from "../browser/frames.ts";
import { base64Size, capture } from "../browser/screenshot.ts";
import { attemptStep, narrowedFor, retrying, takeStep, toViewport } from "../engine/locate.ts";
import { continueSnapshot, takeSnapshot } from "../engine/snapshot.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

export const snapshotHandler = handle(
  snapshot,
  ({ cursor, interactive, within, incremental, max_depth: maxDepth, max_tokens: maxTokens }, context) =>
    cursor === undefined
      ? takeSnapshot(context, { interactive, within, incremental, maxDepth, maxTokens })
      : continueSnapshot(context.tab, cursor, maxTokens),
);

export const findHandler = handle(find, async ({ query, target, limit }, { tab, progress }) => {
  if (query === undefined && target === undefined)
    throw new TabreinError(
      "invalid_params",
      "find needs words or a target",
      "try `find save`, or `find --role button`",
    );
  const search = async (
    frame: Frame,
    local: Target | undefined,
    room: number,
    budgetMs: number,
  ): Promise<{ matches: ElementSummary[]; total: number }> => {
    const {
      matches = [],
      total = 0,
      frames = [],
    } = (await progress.briefly(budgetMs, (brief) =>
      frame.ask("list", { query, target: local, limit: room }, brief),
    )) ?? {};
    const found = { matches, total };
    for (const { slot, inside } of frames) {
      const child = await tab.frames.child(frame, slot, progress);
      const theirs =
        child &&
        (await search(child, local && narrowedFor(local, inside), room - found.matches.length, CHILD_FRAME_MS * 3));
      found.matches.push(...(theirs?.matches ?? []));
      found.total += theirs?.total ?? 0;
    }
    return found;
  };
  return tab.frames
    .withMain(progress, (main) => search(main, target, limit, progress.deadline - Date.now() + 1000))
    .catch((error) => {
      if (error instanceof BlankPage) return { matches: [], total: 0 };
      throw error;
    });
});

export const getHtmlHandler = handle(getHtml, async ({ target, max_bytes: maxBytes }, context) =>
  target
    ? (await takeStep(context, target, "html", { maxBytes })).value
    : context.tab.frames.askMain("html", { maxBytes }, context.progress),
);

function boxOfTarget(target: Target, context: PageContext): Promise<Box> {
  return retrying(context, target, async () => {
    const found = await attemptStep(context, target, "reveal", null);
    if (isNotYet(found)) return found;
    const corner = await toViewport(found, found.value, false, context);
    return isNotYet(corner)
      ? corner
      : {
          x: corner.x,
          y: corner.y,
          width: Math.max(1, found.value.width * corner.scale),
          height: Math.max(1, found.value.height * corner.scale),
        };
  });
}

async function refsIn(frame: Frame, context: PageContext): Promise<{ ref: string; box: Box }[]> {
  const { refs, frames } = await frame.ask("refBoxes", null, context.progress);
  for (const { slot, box: outer } of frames) {
    const child = await context.tab.frames.child(frame, slot, context.progress);
    const inView = (child ? await refsIn(child, context) : []).filter(
      ({ box }) => box.y >= 0 && box.y < outer.height && box.x < outer.width,
    );
    refs.push(...inView.map(({ ref, box }) => ({ ref, box: { ...box, x: box.x + outer.x, y: box.y + outer.y } })));
  }
  return refs;
}

/** Below this, text cannot be read. */
const LEGIBLE_SCALE = 0.4;

export const screenshotHandler = handle(
  screenshot,
  async ({ target, full_page: fullPage, annotate, max_side: maxSide, format = "png" }, context) => {
    const { tab, progress } = context;
    if (target && fullPage)
      throw new TabreinError("invalid_params", "screenshot got both a target and --full-page", "give one of them");
    const area = target ? await boxOfTarget(target, context) : fullPage ? "page" : undefined;
    const marks = annotate ? await tab.frames.withMain(progress, (main) => refsIn(main, context)) : undefined;
    const picture = await capture(tab, { format, maxSide, area, marks }, progress);
    if (fullPage && picture.scale < LEGIBLE_SCALE)
      tab.report(
        "notes",
        "the page is too long to be legible in one picture; scroll and take the viewport, or raise --max-side",
      );
    return { ...picture, format, byte_size: base64Size(picture.data) };
  },
);

export const resizeHandler = handle(
  resize,
  async ({ width, height, device_scale_factor: ratio }, { session, tab, progress }) => {
    const viewport = { width, height, deviceScaleFactor: ratio ?? 0, mobile: false };
    await tab.debuggee.send("Emulation.setDeviceMetricsOverride", viewport, progress);
    tab.lease.viewport = viewport;
    tab.painter.wake();
    session.save();
    const { result } = await tab.debuggee.send(
      "Runtime.evaluate",
      { expression: "new Promise((done) => requestAnimationFrame(() => done(devicePixelRatio)))", awaitPromise: true },
      progress,
    );
    return { width, height, device_scale_factor: Number(result.value) };
  },
);
