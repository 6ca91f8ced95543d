import pageScript from "../../page/page.ts?iife";

export const targetOf = (tabId: number, frameId: number | "all"): chrome.scripting.InjectionTarget =>
  frameId === "all" ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };

export async function injectPageScript(target: chrome.scripting.InjectionTarget): Promise<void> {
  await chrome.scripting.executeScript({ target, injectImmediately: true, files: [pageScript] });
}
