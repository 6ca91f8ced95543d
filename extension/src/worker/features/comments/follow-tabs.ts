import { POINTING_PORT } from "../../../common/pointing.ts";
import type { WhenReady } from "../../base/when-ready.ts";
import type { Services } from "../services.ts";

/** Keeps pins and the picker in their tabs as those load and close. It has to be called as the worker starts. */
export function followPointing(whenReady: WhenReady<Services>): void {
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name === POINTING_PORT) whenReady(({ pointing }) => pointing.accept(port));
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, documentLifecycle }) =>
    whenReady(({ pointing }) => documentLifecycle === "active" && pointing.connect(tabId, frameId)),
  );
  chrome.tabs.onRemoved.addListener((tabId) => whenReady(({ pointing }) => pointing.forgetTab(tabId)));
}
