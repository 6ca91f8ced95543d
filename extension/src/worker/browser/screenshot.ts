import { TabreinError } from "#protocol/errors.ts";
import type { Box } from "../../common/page-api.ts";
import { type Progress, unattended } from "../pipeline/progress.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import { BlankPage, MAIN_FRAME } from "./frames.ts";
import type { Tab } from "./tab.ts";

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

export async function capture(
  tab: Tab,
  { format, maxSide, area, marks }: CaptureOptions,
  progress: Progress,
): Promise<Picture> {
  const view = await tab.frames.askMain("viewport", null, progress).catch(async (error) => {
    if (!(error instanceof BlankPage)) throw error;
    const { clientWidth: width, clientHeight: height } = (
      await tab.debuggee.send("Page.getLayoutMetrics", undefined, progress)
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
    : ((await tab.debuggee.send("Page.getLayoutMetrics", undefined, progress)).cssVisualViewport.zoom ?? 1);
  const clip = {
    x: (wanted.x + view.scroll.x) * zoom,
    y: (wanted.y + view.scroll.y) * zoom,
    width: wanted.width * zoom,
    height: wanted.height * zoom,
    scale: scale / view.pixelRatio,
  };
  const { data } = await withoutOverlay(tab, progress, () =>
    tab.debuggee.send(
      "Page.captureScreenshot",
      { format, quality: format === "jpeg" ? 85 : undefined, ...(inView ? {} : { clip, captureBeyondViewport: true }) },
      progress,
    ),
  );
  const bitmap = await createImageBitmap(await (await fetch(`data:image/${format};base64,${data}`)).blob());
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
    drawMark(pen, labels, ref, {
      x: (box.x - wanted.x) * scale,
      y: (box.y - wanted.y) * scale,
      width: box.width * scale,
      height: box.height * scale,
    });
  return { data: await base64Of(await canvas.convertToBlob({ type: `image/${format}`, quality: 0.85 })), ...size };
}

/** Runs something that takes a picture of the page, which must show neither the overlay nor a site that is blocked. */
export async function withoutOverlay<T>(tab: Tab, progress: Progress, take: () => Promise<T>): Promise<T> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId: tab.id })) ?? [];
  if (frames.some(({ url, errorOccurred }) => !errorOccurred && whyUnseeable(tab.session, url))) {
    throw new TabreinError(
      "permission_denied",
      "the page has a frame of a site that this session may not see",
      "take a snapshot, which leaves that frame out",
    );
  }
  const main = tab.frames.connected.find(({ id }) => id === MAIN_FRAME);
  try {
    await main?.ask("hideOverlay", { hidden: true }, progress);
    return await tab.painter.during(take);
  } finally {
    await unattended(200, async (brief) => main?.ask("hideOverlay", { hidden: false }, brief));
  }
}

function drawMark(
  pen: OffscreenCanvasRenderingContext2D,
  labels: Box[],
  ref: string,
  { x, y, width, height }: Box,
): void {
  if (x + width < 0 || y + height < 0) return;
  const labelHeight = 14;
  pen.font = "bold 11px sans-serif";
  pen.strokeStyle = "#d6006e";
  pen.strokeRect(x, y, width, height);
  const size = { width: pen.measureText(ref).width + 4, height: labelHeight };
  const above = { x, y: Math.max(0, y - labelHeight), ...size };
  const isFree = (spot: Box): boolean =>
    !labels.some(
      (other) =>
        Math.abs(other.y - spot.y) < labelHeight && spot.x < other.x + other.width && other.x < spot.x + spot.width,
    );
  const label = [above, { ...above, y: y + height }, { ...above, x: x + width, y }].find(isFree) ?? above;
  labels.push(label);
  pen.fillStyle = "#d6006e";
  pen.fillRect(label.x, label.y, label.width, label.height);
  pen.fillStyle = "white";
  pen.fillText(ref, label.x + 2, label.y + 11);
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

export function base64Size(base64: string): number {
  return (base64.length / 4) * 3 - (base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0);
}
