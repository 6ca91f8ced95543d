import type { LazyScript } from "../../common/page-api.ts";
import axe from "../../page/lazy/axe.ts?iife";
import markdown from "../../page/lazy/markdown.ts?iife";
import type { PageContext } from "../pipeline/handler.ts";
import type { Frame } from "./frame.ts";

const FILES: Record<LazyScript, string> = { axe, markdown };

/** Puts code that only one command needs into a frame, once. */
export async function loadHeavy(part: LazyScript, frame: Frame, { tab, progress }: PageContext): Promise<void> {
  if (await frame.ask("hasLazyScript", { part }, progress)) return;
  await progress.race(
    chrome.scripting.executeScript({
      target: { tabId: tab.id, documentIds: [frame.documentId] },
      files: [FILES[part]],
      injectImmediately: true,
    }),
  );
}
