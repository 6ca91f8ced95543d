import { BLANK } from "#protocol/url.ts";
import { agentName } from "../../../common/agent-name.ts";
import { tabFeature } from "../tab-feature.ts";
import { showsOverlay } from "./error-page-overlay.ts";
import { isInFront } from "./in-front.ts";
import { clearStatus, notify } from "./notifications.ts";

/** A page that can have the overlay has it by then. */
const OVERLAY_MS = 1000;

/** Tells the person, once for each page, when they look at an agent's tab that can show no overlay, such as a warning. */
export const missingOverlay = tabFeature(({ session, lease, tab }) => {
  const { navigation } = tab;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let toldOfDocument: number | undefined;

  const isMissing = (): boolean =>
    !showsOverlay(lease) &&
    tab.url !== BLANK &&
    navigation.pendingUrl === undefined &&
    navigation.documents !== toldOfDocument;

  async function check(): Promise<void> {
    if (!isMissing() || !(await isInFront(tab.id))) return;
    // A page that is only busy keeps this waiting, and gets its overlay first.
    const script = { target: { tabId: tab.id }, injectImmediately: true, func: () => true };
    const takesScripts = await chrome.scripting.executeScript(script).catch(() => false);
    if (takesScripts || !isMissing() || lease.signal.aborted) return;
    toldOfDocument = navigation.documents;
    notify(
      "noOverlayHere",
      session.hold.kind ? undefined : chrome.i18n.getMessage("inControl", agentName(session.record.clientName)),
    );
  }

  function clearNotification(): void {
    if (toldOfDocument !== undefined) clearStatus("noOverlayHere");
    toldOfDocument = undefined;
  }

  function checkSoon(): void {
    if (toldOfDocument !== navigation.documents) clearNotification();
    clearTimeout(timer);
    timer = setTimeout(check, OVERLAY_MS);
  }

  const onTabEvent = ({ tabId }: { tabId: number }): void => void (tabId === tab.id && checkSoon());
  tab.events.on("navigation", checkSoon);
  chrome.webNavigation.onErrorOccurred.addListener(onTabEvent);
  chrome.tabs.onActivated.addListener(onTabEvent);
  chrome.windows.onFocusChanged.addListener(checkSoon);
  lease.signal.addEventListener("abort", () => {
    clearTimeout(timer);
    clearNotification();
    chrome.webNavigation.onErrorOccurred.removeListener(onTabEvent);
    chrome.tabs.onActivated.removeListener(onTabEvent);
    chrome.windows.onFocusChanged.removeListener(checkSoon);
  });
});
