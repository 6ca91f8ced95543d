import { download, type UploadedFile, upload } from "#protocol/commands/files.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { describeElement } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { plainClick } from "../actions/click.ts";
import { deliver } from "../actions/deliver.ts";
import { takeStep } from "../actions/locate.ts";
import { settle } from "../actions/settle.ts";
import { base64Size } from "../base/base64.ts";
import type { Progress } from "../base/progress.ts";
import { handle } from "../pipeline/handler.ts";

/** A multiple of 4, so that each piece is base64 by itself. */
const PIECE = 1024 * 1024;

const CHOOSER_MS = 3000;

async function byteSize({ name, data }: UploadedFile, progress: Progress): Promise<number> {
  const body = data.slice(0, -2);
  let isBase64 = data.length % 4 === 0 && !/[^A-Za-z\d+/=]|=[^=]/.test(data.slice(-2));
  for (let at = 0; isBase64 && at < body.length; at += PIECE) {
    // Other agents' requests come in between.
    if (at > 0) await progress.sleep(0);
    isBase64 = !/[^A-Za-z\d+/]/.test(body.slice(at, at + PIECE));
  }
  if (!isBase64) {
    throw new TabreinError(
      "invalid_params",
      `the data of ${quote(name, 80)} is not base64`,
      "encode the file's bytes, with padding and without line breaks",
    );
  }
  return base64Size(data);
}

export const uploadHandler = handle(upload, async (params, context) => {
  const { target, files } = params;
  const { tab, progress } = context;
  const given = await Promise.all(
    files.map(async (file) => ({ name: file.name, byte_size: await byteSize(file, progress) })),
  );
  if (given.reduce((sum, file) => sum + file.byte_size, 0) > LIMITS.uploadBytes) {
    throw new TabreinError(
      "limit_exceeded",
      `the files have more than ${LIMITS.uploadBytes / 2 ** 20} MiB`,
      "upload fewer at a time, or ask the person to do it",
    );
  }
  const { frame, element, value: isInput } = await takeStep(context, target, "chooseFileInput", null);
  if (!isInput) {
    const { before } = await plainClick(context, target);
    const chooser = await progress.withTimeout(CHOOSER_MS, (limited) =>
      tab.until(() => tab.fileChooser !== before.fileChooser && tab.fileChooser, limited),
    );
    if (!chooser)
      throw new TabreinError(
        "invalid_params",
        `${describeElement(element)} was clicked, but asked for no file`,
        "name the file input itself, such as `input[type=file]`; it may be hidden",
      );
    await tab.runtime.passFileInputToPage(chooser.event, chooser.sessionId, progress);
  }
  for (const [index, { name, type, data }] of files.entries()) {
    for (let at = 0; at === 0 || at < data.length; at += PIECE)
      await frame.call("stageFile", { index, name, type, base64: data.slice(at, at + PIECE) }, progress);
  }
  const delivered = await deliver(context, target, async () => {
    progress.gate?.checkUse(frame.site);
    progress.request.hasActed = true;
    await frame.call("giveFiles", null, progress);
    return { frame, element };
  });
  return { ...(await settle(delivered, params, context)), files: given };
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
