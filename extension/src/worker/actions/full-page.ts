/** A picture of all that a person would see by scrolling, with a note for whatever it lacks. */

import { describeElement } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type { PageValue } from "../../common/page-api.ts";
import { base64Of } from "../base/base64.ts";
import { inBackground } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";
import { BlankPage } from "../cdp/frames.ts";
import { canSee } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { bitmapOf, type CaptureOptions, capture, type Picture } from "./screenshot.ts";

/** How many screens are scrolled through, and how many of them are joined into one picture. */
const MAX_SCROLLED = 40;
const MAX_JOINED = 12;

type Area = PageValue<"beginFullPage">;

interface FullPageOptions extends Omit<CaptureOptions, "area" | "marks"> {
  /** Gives the refs to draw, once the page is as it will be in the picture. */
  marks?: () => Promise<CaptureOptions["marks"]>;
}

export async function captureFullPage(options: FullPageOptions, context: TabContext): Promise<Picture> {
  try {
    return await context.tab.frames.withMain(context.progress, (main) => captureDocument(main, options, context));
  } catch (error) {
    if (!(error instanceof BlankPage)) throw error;
    return capture({ ...options, area: "page", marks: undefined }, context);
  }
}

async function captureDocument(
  main: Frame,
  { marks, ...options }: FullPageOptions,
  context: TabContext,
): Promise<Picture> {
  const { lease, tab, progress } = context;
  const area = await main.read("beginFullPage", { mayJoin: !marks }, progress);
  let joined: Picture | undefined;
  try {
    if (area.isInner) joined = await joinScreens(main, area, options, context);
    else if (area.overflow > 0) await tab.painter.during(() => scrollThrough(main, area, context));
  } finally {
    // While the person has the tab, it scrolls only as they like.
    if (area.overflow > 0 && !lease.isHeld)
      await inBackground(TIMES.brief, (limited) => main.callUnchecked("scrollFullPage", { top: "back" }, limited));
  }
  if (!joined) await main.read("untilAnimated", null, progress);
  const picture = joined ?? (await capture({ ...options, area: "page", marks: await marks?.() }, context));
  await reportGaps(main, context);
  return picture;
}

async function untilLoaded(started: number, { tab, progress }: TabContext): Promise<void> {
  if (tab.requests.started > started)
    await progress.withTimeout(TIMES.brief, (limited) =>
      tab.until(() => tab.requests.loading.length === 0 && !tab.requests.isWaitingSince(started), limited),
    );
}

/** Brings each part of the page into view once, for a page that shows or loads a part only then. */
async function scrollThrough(main: Frame, { box, overflow }: Area, context: TabContext): Promise<void> {
  const { lease, tab, progress } = context;
  const { started } = tab.requests;
  const step = box.height * 0.9;
  for (let screen = 0; screen < MAX_SCROLLED && (screen - 1) * step < overflow; screen++)
    await main.read("scrollFullPage", { top: Math.min(overflow, screen * step) }, progress);
  if ((MAX_SCROLLED - 1) * step < overflow)
    lease.report(
      "notes",
      `what the page shows only when it is scrolled to is missing below its first ${MAX_SCROLLED} screens`,
    );
  await untilLoaded(started, context);
}

/** The viewport, with the part that scrolls drawn at its whole length. */
async function joinScreens(
  main: Frame,
  { box, overflow }: Area,
  { format, maxSide }: FullPageOptions,
  context: TabContext,
): Promise<Picture> {
  const { lease, tab, progress } = context;
  const screens: { bitmap: ImageBitmap; scale: number; top: number; from: number }[] = [];
  for (let top = 0, end = -1; screens.length < MAX_JOINED && end < overflow - 1; ) {
    const { started } = tab.requests;
    tab.painter.wake();
    let at = await main.read("scrollFullPage", { top }, progress);
    // A header may stick only once the area has been scrolled.
    if (screens.length > 0 && at.top + at.covered.above > end + box.height - at.covered.below + 1)
      at = await main.read("scrollFullPage", { top: top - at.covered.above }, progress);
    if (at.top <= end || (screens.length > 0 && progress.remainingMs < TIMES.budget)) break;
    await untilLoaded(started, context);
    await main.read("untilAnimated", null, progress);
    const { data, scale } = await capture({ format: "png", maxSide: Number.POSITIVE_INFINITY }, context);
    screens.push({ bitmap: await bitmapOf(data, "png"), scale, top: at.top, from: at.covered.above });
    end = at.top;
    top = Math.floor(end + box.height - at.covered.above - at.covered.below);
  }
  const [first, last] = [screens[0], screens.at(-1)] as [(typeof screens)[0], (typeof screens)[0]];
  if (last.top < overflow - 1)
    lease.report(
      "notes",
      `the picture has only the first ${screens.length} screens of the part that scrolls; \`scroll\` shows the rest`,
    );

  const view = { width: first.bitmap.width / first.scale, height: first.bitmap.height / first.scale };
  const scale = Math.min(first.scale, maxSide / Math.max(view.width, view.height + last.top));
  const [width = 1, height = 1] = [view.width, view.height + last.top].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  Object.assign(pen, { imageSmoothingQuality: "high", fillStyle: "white" });
  pen.fillRect(0, 0, width, height);
  const draw = ({ bitmap, top }: typeof first, x: number, from: number, right: number, to: number): void => {
    const px = (value: number): number => Math.round(value * scale);
    const source = [x, from, right - x, to - from].map((value) => value * first.scale) as [
      number,
      number,
      number,
      number,
    ];
    pen.drawImage(bitmap, ...source, px(x), px(top + from), px(right) - px(x), px(top + to) - px(top + from));
  };
  const bottom = box.y + box.height;
  draw(first, 0, 0, view.width, bottom);
  for (const screen of screens.slice(1)) draw(screen, box.x, box.y + screen.from, box.x + box.width, bottom);
  draw(last, 0, bottom, view.width, view.height);
  const blob = await canvas.convertToBlob({ type: `image/${format}`, quality: 0.85 });
  return { data: await base64Of(blob), width, height, scale: Number(scale.toFixed(4)) };
}

async function reportGaps(main: Frame, { session, lease, tab, progress }: TabContext): Promise<void> {
  const { scrollers, hasUndrawn } = await main.read("gapsInFullPage", null, progress);
  if (scrollers.length > 0) {
    const listed = scrollers.map((element) => describeElement({ ...element, context: "" })).join(", ");
    lease.report("notes", `the picture has only what is in view of ${listed}; \`scroll\` on that shows the rest`);
  }
  if (hasUndrawn)
    lease.report(
      "notes",
      "parts that the page draws only while they are in view may be blank; scroll and take the viewport",
    );
  const frames = tab.frames.connected.filter((frame) => frame !== main && canSee(session.limits, frame.site));
  const views = await Promise.all(
    frames.map((frame) => inBackground(TIMES.lag, (limited) => frame.callUnchecked("viewport", null, limited))),
  );
  if (views.some((view) => view && view.height > 100 && view.page.height > view.height * 1.1))
    lease.report("notes", "a frame scrolls by itself, and the picture has only what is in view of it");
}
