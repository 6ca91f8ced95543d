/** The picture of what the person has pointed at. It is taken at once, since what shows only on hover will not stay. */
import { PAGE_GLOBAL } from "../../../common/page-api.ts";
import { PICTURE_MARGIN, type Placed } from "../../../common/pointing.ts";
import { base64Of } from "../../base/base64.ts";

const MAX_SIDE = 900;

/** The browser takes two pictures a second. */
const RETRY_MS = 600;

export interface SpotPicture {
  data: string;
  /** The addresses of the documents that it may show. */
  addresses: string[];
}

/** Undefined if the tab is no longer in front, or its frame cannot be placed. */
export async function pictureOf(tabId: number, frameId: number, inFrame: Placed): Promise<SpotPicture | undefined> {
  const whole = await visibleTab(tabId);
  const frames = ((await chrome.webNavigation.getAllFrames({ tabId })) ?? []).filter(
    ({ documentLifecycle }) => documentLifecycle === "active",
  );
  let [placed, isNearFrame]: [Placed | undefined, boolean] = [inFrame, inFrame.isNearFrame];
  const around: string[] = [];
  for (let frame = frames.find((each) => each.frameId === frameId); frame && placed; ) {
    const { url, parentFrameId } = frame;
    around.push(url);
    if (parentFrameId < 0) break;
    placed = await placedOutside(placed, tabId, parentFrameId);
    isNearFrame ||= placed?.isNearFrame === true;
    frame = frames.find((each) => each.frameId === parentFrameId);
  }
  if (!whole || !placed || around.length === 0) return undefined;
  return { data: await cropped(whole, placed), addresses: isNearFrame ? frames.map(({ url }) => url) : around };
}

async function visibleTab(tabId: number): Promise<ImageBitmap | undefined> {
  const { windowId } = await chrome.tabs.get(tabId);
  const take = (): Promise<string> => chrome.tabs.captureVisibleTab(windowId, { format: "png" });
  const address = await take().catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS)).then(take));
  return (await chrome.tabs.get(tabId)).active ? createImageBitmap(await (await fetch(address)).blob()) : undefined;
}

async function placedOutside(placed: Placed, tabId: number, frameId: number): Promise<Placed | undefined> {
  const [answer] = await chrome.scripting.executeScript({
    target: { tabId, frameIds: [frameId] },
    func: (global: string, inner: Placed): Placed | undefined => Reflect.get(globalThis, global).placedOutside(inner),
    args: [PAGE_GLOBAL, placed],
  });
  return answer?.result ?? undefined;
}

async function cropped(whole: ImageBitmap, { box, viewWidth }: Placed): Promise<string> {
  const ratio = whole.width / viewWidth;
  const [left, top] = [Math.max(0, box.x - PICTURE_MARGIN.x), Math.max(0, box.y - PICTURE_MARGIN.y)];
  const width = Math.min(viewWidth, box.x + box.width + PICTURE_MARGIN.x) - left;
  const height = Math.min(whole.height / ratio, box.y + box.height + PICTURE_MARGIN.y) - top;
  const scale = Math.min(ratio, MAX_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(whole, 0, 0, viewWidth, whole.height / ratio);
  Object.assign(pen, { strokeStyle: "#5b3df5", lineWidth: 2 });
  pen.setLineDash([6, 4]);
  pen.strokeRect(box.x - 4, box.y - 4, box.width + 8, box.height + 8);
  return base64Of(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 }));
}
