import { clip } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import { tabFeature } from "./tab-feature.ts";

/** Tells the agent, in its next reply, of what happened in the tab by itself. */
export const tabReports = tabFeature(({ lease, tab }) => {
  tab.cdp.on("Page.downloadWillBegin", ({ url, suggestedFilename }) =>
    lease.report("downloads", { url: bareUrl(url), filename: clip(suggestedFilename, 255) }),
  );
  tab.events.on("extensionFramesRemoved", () =>
    lease.report("notes", "another extension's frame kept Tabrein out of the page, and was taken out of it"),
  );
});

/** Keeps the browser from showing a file chooser, except while the person has the tab. `upload` answers it instead. */
export const fileChoosers = tabFeature(({ lease, tab: { cdp, events } }) => {
  const intercept = (sessionId: string | undefined): Promise<unknown> =>
    cdp.post("Page.setInterceptFileChooserDialog", { enabled: !lease.isHeld }, sessionId);
  events.on("attach", (sessionId, waitFor) => waitFor(intercept(sessionId)));
  lease.onHeldChange(() => void Promise.allSettled([undefined, ...cdp.children].map(intercept)));
});
