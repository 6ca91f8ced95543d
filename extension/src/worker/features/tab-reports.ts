import { clip, quote } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import { answerFilePickers } from "../../page/main-world/file-pickers.ts";
import { cancelDownload } from "../actions/refuse-download.ts";
import { inBackground } from "../base/progress.ts";
import { MainWorldScript } from "../cdp/main-world-script.ts";
import { mayDownload } from "../policy/session-limits.ts";
import { isRecording } from "./flows/recording.ts";
import { approvalsOf } from "./requests/approvals.ts";
import { requestWatch } from "./requests/watch.ts";
import { tabFeature } from "./tab-feature.ts";

const CANCEL_MS = 5000;

/** Tells the agent, in its next reply, of what happened in the tab by itself. */
export const tabReports = tabFeature(({ session, lease, tab, services }) => {
  tab.cdp.on("Page.downloadWillBegin", ({ url, suggestedFilename }) => {
    const filename = clip(suggestedFilename, 255);
    // In a page of their own, or one that they are recording in, the person may have asked for it a while ago.
    const isUntouched = lease.record.owner === "person" && !requestWatch.of(lease).use.hasInput;
    const mayBePersons =
      lease.isHeld || isUntouched || (isRecording(lease) && !approvalsOf(session, services).isActing);
    if (mayBePersons || mayDownload(session.limits, tab.url))
      return lease.report("downloads", { url: bareUrl(url), filename });
    lease.report("notes", `the download of ${quote(filename)} is not kept: this session may not download here`);
    void inBackground(CANCEL_MS, (progress) => cancelDownload(url, Date.now() - CANCEL_MS, progress));
  });
  tab.events.on("extensionFramesRemoved", () =>
    lease.report("notes", "another extension's frame kept Tabrein out of the page, and was taken out of it"),
  );
});

/** Keeps the browser from showing a file chooser, except while the person has the tab. `upload` answers it instead. */
export const fileChoosers = tabFeature(({ lease, tab }) => {
  const { cdp, events } = tab;
  new MainWorldScript(tab, tab.frames.sourceOf("pickers", answerFilePickers)).want(true);
  const intercept = (sessionId: string | undefined): Promise<unknown> =>
    cdp.post("Page.setInterceptFileChooserDialog", { enabled: !lease.isHeld }, sessionId);
  events.on("attach", (sessionId, waitFor) => waitFor(intercept(sessionId)));
  lease.onHeldChange(() => void Promise.allSettled([undefined, ...cdp.children].map(intercept)));
});
