import { download, type UploadedFile, upload } from "#protocol/commands/files.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import { plainClick } from "../actions/click.ts";
import type { TabContext } from "../actions/context.ts";
import { type Delivered, deliver } from "../actions/deliver.ts";
import { attemptStep, takeStep } from "../actions/locate.ts";
import { perform } from "../actions/perform.ts";
import { settle } from "../actions/settle.ts";
import { checkFiles, stageFiles } from "../actions/stage-files.ts";
import { handle } from "../pipeline/handler.ts";

/** Tells whether the click asked for files. If so, the page script has the input that did. */
async function opensChooser(context: TabContext, target: Target): Promise<boolean> {
  const { tab, progress } = context;
  const { before } = await plainClick(context, target);
  const chooser = await progress.withTimeout(TIMES.patience, (limited) =>
    tab.until(() => tab.fileChooser !== before.fileChooser && tab.fileChooser, limited),
  );
  if (chooser) await tab.runtime.passFileInputToPage(chooser.event, chooser.sessionId, progress);
  return Boolean(chooser);
}

async function giveFiles(context: TabContext, target: Target, files: UploadedFile[]): Promise<Delivered> {
  const { tab, progress } = context;
  const { frame, element, value: kind } = await takeStep(context, target, "chooseFileInput", null);
  await stageFiles(files, frame, progress);
  const drop = (): Promise<Delivered & { value: boolean }> =>
    tab.painter.during(() => perform(context, target, () => attemptStep(context, target, "dropFiles", null)));
  // What looks like a button is clicked first, and anything else is offered a drop first.
  let dropped = kind === "other" ? await drop() : undefined;
  if (dropped?.value) return dropped;
  if (kind === "input" || (await opensChooser(context, target)))
    return deliver(context, target, async () => {
      progress.gate?.checkUse(frame.site);
      progress.request.hasActed = true;
      await frame.call("giveFiles", null, progress);
      return { frame, element };
    });
  dropped ??= await drop();
  if (dropped.value) return dropped;
  throw new TabreinError(
    "invalid_params",
    `${describeElement(element)} was clicked, but asked for no file, and takes no drop`,
    "name the drop zone, the button that asks for a file, or the file input, which may be hidden",
  );
}

export const uploadHandler = handle(upload, async (params, context) => {
  const files = await checkFiles(params.files, context.progress);
  return { ...(await settle(await giveFiles(context, params.target, params.files), params, context)), files };
});

export const downloadHandler = handle(download, async (params, context) => {
  const { tab, progress } = context;
  const startedAfter = new Date(Date.now() - 1).toISOString();
  tab.popups.lastUrl = "";
  const delivered = await plainClick(context, params.target);
  const result = await settle(delivered, params, context);
  // A link with a target gets its file in a new tab, which closes before it can be listened to.
  const candidates = (): string[] =>
    [tab.lastDownload !== delivered.before.download && tab.lastDownload?.url, tab.popups.lastUrl].flatMap(
      (url) => url || [],
    );
  for (progress.request.activity = "waiting for the click to start a download"; ; await progress.sleep(25)) {
    const urls = candidates();
    const items = urls.length > 0 ? await chrome.downloads.search({ startedAfter, orderBy: ["startTime"] }) : [];
    const item = items.find(({ url, finalUrl }) =>
      urls.some((known) => known === url || known === finalUrl || (known.startsWith("data:") && known.startsWith(url))),
    );
    if (!item) continue;
    progress.request.activity = item.filename
      ? "the download was running"
      : "the browser was asking the person where to save the download";
    if (item.state === "complete") return { ...result, path: item.filename, byte_size: item.fileSize };
    if (item.state === "interrupted")
      throw new TabreinError(
        "navigation_failed",
        `the download failed: ${item.error}`,
        "check that the file is there, and try again",
        { cause: item.error },
      );
  }
});
