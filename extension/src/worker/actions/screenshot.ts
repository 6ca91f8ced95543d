import type { Box } from "../../common/page-api.ts";
import { base64Of } from "../base/base64.ts";
import { inBackground } from "../base/progress.ts";
import { BlankPage } from "../cdp/frames.ts";
import { withFramesBlanked } from "./blank-frames.ts";
import type { TabContext } from "./context.ts";
import { drawRef } from "./draw-refs.ts";

export interface CaptureOptions {
  format: "png" | "jpeg";
  maxSide: number;
  /** In the viewport's coordinates. By default the viewport. */
  area?: Box | "page";
  /** Refs to draw, in the viewport's coordinates. */
  marks?: { ref: string; box: Box }[];
}

export interface Picture {
  /** Base64. */
  data: string;
  width: number;
  height: number;
  scale: number;
}

const BLANK_VIEWPORT = { pixelRatio: 1, scroll: { x: 0, y: 0 } };

export async function capture({ format, maxSide, area, marks }: CaptureOptions, context: TabContext): Promise<Picture> {
  const { tab, progress } = context;
  const view = await tab.frames.readMain("viewport", null, progress).catch(async (error) => {
    if (!(error instanceof BlankPage)) throw error;
    const { clientWidth: width, clientHeight: height } = (
      await tab.cdp.send("Page.getLayoutMetrics", undefined, progress)
    ).cssLayoutViewport;
    return { ...BLANK_VIEWPORT, width, height, page: { width, height } };
  });
  const viewport = { x: 0, y: 0, width: view.width, height: view.height };
  const wanted =
    area === "page"
      ? {
          x: -view.scroll.x,
          y: -view.scroll.y,
          width: Math.max(view.page.width, 1),
          height: Math.max(view.page.height, view.height),
        }
      : (area ?? viewport);
  const scale = Math.min(view.pixelRatio, maxSide / Math.max(wanted.width, wanted.height));
  const [width, height] = [
    Math.max(1, Math.round(wanted.width * scale)),
    Math.max(1, Math.round(wanted.height * scale)),
  ];
  const inView =
    wanted.x >= 0 && wanted.y >= 0 && wanted.x + wanted.width <= view.width && wanted.y + wanted.height <= view.height;

  // A clip resizes the page for a moment, so what is in view is cut from a plain picture instead.
  const zoom = inView
    ? 1
    : ((await tab.cdp.send("Page.getLayoutMetrics", undefined, progress)).cssVisualViewport.zoom ?? 1);
  const clip = {
    x: (wanted.x + view.scroll.x) * zoom,
    y: (wanted.y + view.scroll.y) * zoom,
    width: wanted.width * zoom,
    height: wanted.height * zoom,
    scale: scale / view.pixelRatio,
  };
  const { data } = await withoutOverlay(context, () =>
    tab.cdp.send(
      "Page.captureScreenshot",
      { format, quality: format === "jpeg" ? 85 : undefined, ...(inView ? {} : { clip, captureBeyondViewport: true }) },
      progress,
    ),
  );
  const bitmap = await bitmapOf(data, format);
  const size = { width, height, scale: Number(scale.toFixed(4)) };
  if (bitmap.width === width && bitmap.height === height && !marks) return { data, ...size };

  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const taken = inView ? viewport : wanted;
  pen.imageSmoothingQuality = "high";
  pen.drawImage(
    bitmap,
    (taken.x - wanted.x) * scale,
    (taken.y - wanted.y) * scale,
    taken.width * scale,
    taken.height * scale,
  );
  const labels: Box[] = [];
  for (const { ref, box } of marks ?? [])
    drawRef(pen, labels, ref, {
      x: (box.x - wanted.x) * scale,
      y: (box.y - wanted.y) * scale,
      width: box.width * scale,
      height: box.height * scale,
    });
  return { data: await base64Of(await canvas.convertToBlob({ type: `image/${format}`, quality: 0.85 })), ...size };
}

export async function bitmapOf(base64: string, format: CaptureOptions["format"]): Promise<ImageBitmap> {
  return createImageBitmap(await (await fetch(`data:image/${format};base64,${base64}`)).blob());
}

/** Runs something that takes a picture of the page, which must show neither the overlay nor a site that was not given. */
export async function withoutOverlay<T>(context: TabContext, take: () => Promise<T>): Promise<T> {
  const { tab, progress } = context;
  const main = tab.frames.connectedMain;
  try {
    await main?.callUnchecked("hideOverlay", { hidden: true }, progress);
    return await tab.painter.during(() => withFramesBlanked(context, take));
  } finally {
    await inBackground(200, async (limited) => main?.callUnchecked("hideOverlay", { hidden: false }, limited));
  }
}
