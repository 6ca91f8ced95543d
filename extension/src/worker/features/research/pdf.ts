import { TabreinError } from "#protocol/errors.ts";
import type { PageValue } from "../../../common/page-api.ts";
import type { TabContext } from "../../actions/context.ts";
import type { Frame } from "../../cdp/frame.ts";
import { MAIN_FRAME } from "../../cdp/frames.ts";
import { loadLazyScript } from "../../cdp/lazy-scripts.ts";
import { trafficCapture } from "../capture/traffic.ts";

/** Whether the document is the answer to a form's POST. A GET of its address could give another, or change something. */
async function wasPosted(url: string, frame: Frame, { lease, tab, progress }: TabContext): Promise<boolean> {
  const [address = url] = url.split("#");
  const request = trafficCapture
    .of(lease)
    .exchanges.all.findLast((exchange) => exchange.type === "document" && exchange.url === address);
  if (request) return request.method !== "GET";
  if (frame.id !== MAIN_FRAME) return false;
  // The tab had the document before the session had the tab. A form that uses GET leaves its fields in the address.
  const { currentIndex, entries } = await tab.cdp.send("Page.getNavigationHistory", undefined, progress);
  return entries[currentIndex]?.transitionType === "form_submit" && !address.includes("?");
}

/** Reads the PDF that a frame shows. Its file has to be fetched again, which is allowed where opening it is. */
export async function readPdf(url: string, frame: Frame, context: TabContext): Promise<PageValue<"read">> {
  const { lease, tab, progress } = context;
  if (url.startsWith("http")) progress.gate?.checkNavigation(url);
  if (await wasPosted(url, frame, context))
    throw new TabreinError(
      "unsupported",
      "the PDF is the answer to a form, which is not sent a second time",
      "`screenshot` shows what the viewer has on screen; if its address alone gives it, `navigate` there",
    );
  await loadLazyScript("pdf", tab.id, frame, progress);
  const { markdown, title, notes } = await frame.read("readPdf", null, progress);
  for (const note of notes) lease.report("notes", note);
  return { markdown, title, url, view: "page", leftOut: 0, undrawn: [], frames: [], nextPage: null };
}
