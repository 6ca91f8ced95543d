import { MASK } from "../../../common/page-api.ts";
import type { Progress } from "../../base/progress.ts";
import type { Tab } from "../../cdp/tab.ts";

/** Masks in captured texts what only the page can recognise: what its secret fields hold now, and card numbers. */
export async function maskedByPage(texts: string[], tab: Tab, progress: Progress): Promise<string[]> {
  const main = texts.length > 0 ? tab.frames.connectedMain : undefined;
  const masked = await progress
    .withTimeout(1000, async (limited) => main?.read("mask", { texts }, limited))
    .catch(() => undefined);
  // Without a page to ask, any run of digits that could be a card number goes.
  return masked ?? texts.map((text) => text.replace(/\b\d(?:[ -]?\d){12,18}\b/g, MASK));
}
