import type { LazyScript } from "../../common/page-api.ts";
import axe from "../../page/libraries/axe.ts?iife";
import markdown from "../../page/libraries/markdown.ts?iife";
import pdf from "../../page/libraries/pdf.ts?iife";
import sanitize from "../../page/libraries/sanitize.ts?iife";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "./frame.ts";

const FILES: Record<LazyScript, string> = { axe, markdown, pdf, sanitize };

/** Injects code that only one command needs into a frame, once. */
export async function loadLazyScript(part: LazyScript, tabId: number, frame: Frame, progress: Progress): Promise<void> {
  if (await frame.read("hasLazyScript", { part }, progress)) return;
  await progress.race(
    chrome.scripting.executeScript({
      target: { tabId, documentIds: [frame.documentId] },
      files: [FILES[part]],
      injectImmediately: true,
    }),
  );
}
