import { DEFAULT_MAX_TOKENS, find, getHtml, resize, screenshot, snapshot } from "#protocol/commands/seeing.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { type Box, type FrameOwner, isNotYet, type PageValue } from "../../common/page-api.ts";
import { allFrames, type FrameTree, walkFrames } from "../actions/frame-walk.ts";
import { captureFullPage } from "../actions/full-page.ts";
import { attemptStep, inViewport, retrying, takeStep, targetInFrame, toViewport, tryStep } from "../actions/locate.ts";
import { capture } from "../actions/screenshot.ts";
import { continueSnapshot, takeSnapshot } from "../actions/snapshot.ts";
import { untilShown } from "../actions/until-shown.ts";
import { base64Size } from "../base/base64.ts";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";
import { BlankPage } from "../cdp/frames.ts";
import { emulationOf } from "../features/emulation.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { isReadOnly } from "../policy/session-limits.ts";

export const snapshotHandler = handle(
  snapshot,
  ({ cursor, interactive, within, incremental, screen, rest, max_depth: maxDepth, max_tokens: maxTokens }, context) =>
    cursor === undefined
      ? takeSnapshot(context, {
          interactive,
          within,
          view: screen ? (incremental ? "news" : "screen") : rest ? "rest" : incremental ? "changes" : "page",
          maxDepth,
          maxTokens,
        })
      : continueSnapshot(context.tab, cursor, maxTokens ?? DEFAULT_MAX_TOKENS),
);

export const findHandler = handle(find, async ({ query, target: given, limit }, context) => {
  const { session, tab, progress } = context;
  if (query === undefined && given === undefined)
    throw new TabreinError(
      "invalid_params",
      "find needs words or a target",
      "try `find save`, or `find --role button`",
    );
  await untilShown(context);
  const nth = given?.nth === undefined ? null : await tryStep(context, given, "find", null);
  if (nth === undefined) return { matches: [], total: 0 };
  const target = nth ? { ref: nth.element.ref } : given;
  let room = limit;
  const listIn = async (
    frame: Frame,
    local: Target | undefined,
    within: Progress,
  ): Promise<PageValue<"list"> & { target?: Target }> => {
    const readOnly = isReadOnly(session.limits, frame.site);
    const listed = await frame.read("list", { query, target: local, limit: room, readOnly, withRows: true }, within);
    room -= listed.matches.length;
    return { ...listed, target: local };
  };
  try {
    const tree = await tab.frames.withMain(progress, async (main) => {
      room = limit;
      return walkFrames(
        main,
        await listIn(main, target, progress),
        {
          framesIn: ({ frames }) => frames.map(({ owner }) => owner),
          visit: (frame, within, parent, index) =>
            listIn(frame, parent.target && targetInFrame(parent.target, parent.frames[index]?.inside), within),
        },
        context,
      );
    });
    const answers = allFrames(tree).map(({ answer }) => answer);
    for (const at of allFrames(tree).slice(1)) {
      const boxes = await inViewport(
        at.answer.matches.map(({ box }) => box),
        at,
        context,
      );
      at.answer.matches = at.answer.matches.map((match, index) => ({ ...match, box: boxes[index] ?? match.box }));
    }
    if (tree.answer.isOfDialog && answers.every(({ total }) => total === 0))
      context.lease.report("notes", "a dialog is open, and the page behind it was not searched");
    return {
      matches: answers.flatMap(({ matches }) => matches),
      total: answers.reduce((sum, { total }) => sum + total, 0),
    };
  } catch (error) {
    if (error instanceof BlankPage) return { matches: [], total: 0 };
    throw error;
  }
});

export const getHtmlHandler = handle(getHtml, async ({ target, max_bytes: maxBytes }, context) =>
  target
    ? (await takeStep(context, target, "html", { maxBytes })).value
    : context.tab.frames.withMain(context.progress, (main) => main.call("html", { maxBytes }, context.progress)),
);

function boxOfTarget(target: Target, context: PageContext): Promise<Box> {
  return retrying(context, target, async () => {
    context.tab.painter.wake();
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

/** Every ref with its box in the viewport. */
async function refBoxes(main: Frame, context: PageContext): Promise<PageValue<"refBoxes">["refs"]> {
  const visit = (frame: Frame, progress: Progress): Promise<PageValue<"refBoxes">> =>
    frame.read("refBoxes", null, progress);
  const inViewport = ({ answer, children }: FrameTree<PageValue<"refBoxes">>): PageValue<"refBoxes">["refs"] => [
    ...answer.refs,
    ...answer.frames.flatMap(({ box: outer }, index) => {
      const child = children[index];
      return (child ? inViewport(child) : [])
        .filter(({ box }) => box.y >= 0 && box.y < outer.height && box.x < outer.width)
        .map(({ ref, box }) => ({ ref, box: { ...box, x: box.x + outer.x, y: box.y + outer.y } }));
    }),
  ];
  const framesIn = ({ frames }: PageValue<"refBoxes">): FrameOwner[] => frames.map(({ owner }) => owner);
  return inViewport(await walkFrames(main, await visit(main, context.progress), { framesIn, visit }, context));
}

/** Below this, text cannot be read. */
const LEGIBLE_SCALE = 0.4;

export const screenshotHandler = handle(
  screenshot,
  async ({ target, full_page: fullPage, annotate, max_side: maxSide, format = "png" }, context) => {
    const { tab, progress } = context;
    if (target && fullPage)
      throw new TabreinError("invalid_params", "screenshot got both a target and --full-page", "give one of them");
    const area = target && (await boxOfTarget(target, context));
    const marks = annotate ? () => tab.frames.withMain(progress, (main) => refBoxes(main, context)) : undefined;
    const picture = fullPage
      ? await captureFullPage({ format, maxSide, marks }, context)
      : await capture({ format, maxSide, area, marks: await marks?.() }, context);
    if (fullPage && picture.scale < LEGIBLE_SCALE)
      context.lease.report(
        "notes",
        "the page is too long to be legible in one picture; scroll and take the viewport, or raise --max-side",
      );
    return { ...picture, format, byte_size: base64Size(picture.data) };
  },
);

export const resizeHandler = handle(
  resize,
  async ({ width, height, device_scale_factor: ratio }, { lease, tab, progress }) => {
    const viewport = { width, height, deviceScaleFactor: ratio ?? 0, mobile: false };
    await tab.cdp.send("Emulation.setDeviceMetricsOverride", viewport, progress);
    emulationOf.set(lease, { ...emulationOf.get(lease), viewport });
    tab.painter.wake();
    const { result } = await tab.cdp.send(
      "Runtime.evaluate",
      { expression: "new Promise((done) => requestAnimationFrame(() => done(devicePixelRatio)))", awaitPromise: true },
      progress,
    );
    return { width, height, device_scale_factor: Number(result.value) };
  },
);
