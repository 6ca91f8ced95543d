import axe from "../../page/heavy/axe.ts?iife";
import markdown from "../../page/heavy/markdown.ts?iife";
import type { HeavyPart } from "../../protocol/page-api.ts";
import type { PageContext } from "../pipeline/handler.ts";
import type { Frame } from "./frame.ts";

const FILES: Record<HeavyPart, string> = { axe, markdown };

/** Puts code that only one command needs into a frame, once. */
export async function loadHeavy(part: HeavyPart, frame: Frame, { tab, progress }: PageContext): Promise<void> {
  if (await frame.ask("hasHeavy", { part }, progress)) return;
  await progress.race(
    chrome.scripting.executeScript({
      target: { tabId: tab.id, documentIds: [frame.documentId] },
      files: [FILES[part]],
      injectImmediately: true,
    }),
  );
}
