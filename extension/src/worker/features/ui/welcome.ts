import { pageOfOurs } from "../../../common/ui-messages.ts";

/** Where a person is when they have just added the extension. */
const INSTALL_PAGES = /^(?:\w+:\/\/extensions|https:\/\/chromewebstore\.google\.com)\b/;

/** Anywhere else it opens behind, since the active tab may be the one that a program is about to attach to. */
export async function openWelcomePage(): Promise<void> {
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  if (front) await chrome.tabs.create({ url: pageOfOurs("welcome"), active: INSTALL_PAGES.test(front.url ?? "") });
  else chrome.tabs.onActivated.addListener(openInFirstWindow);
}

function openInFirstWindow(): void {
  chrome.tabs.onActivated.removeListener(openInFirstWindow);
  openWelcomePage().catch(() => {});
}
