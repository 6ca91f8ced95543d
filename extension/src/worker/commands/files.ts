import { type UploadedFile, upload } from "#protocol/commands/files.ts";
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
import type { Tab } from "../cdp/tab.ts";
import { handle } from "../pipeline/handler.ts";

/** Clicks, and tells how the page has asked for files. For an `input`, the page script then has the one that did. */
async function askedBy(context: TabContext, target: Target): Promise<{ how?: "input" | "picker"; click: Delivered }> {
  const { tab, progress } = context;
  const click = await plainClick(context, target);
  const chooserOf = (): Tab["fileChooser"] | false => tab.fileChooser !== click.before.fileChooser && tab.fileChooser;
  for (const giveUpAt = Date.now() + TIMES.patience; Date.now() < giveUpAt; ) {
    if (!click.frame.gone && (await click.frame.callUnchecked("hasPickedFiles", null, progress)))
      return { how: "picker", click };
    const chooser = await progress.withTimeout(TIMES.tick, (limited) => tab.until(chooserOf, limited));
    if (!chooser) continue;
    await click.frame.callUnchecked("hasPickedFiles", null, progress);
    await tab.runtime.passFileInputToPage(chooser.event, chooser.sessionId, progress);
    return { how: "input", click };
  }
  return { click };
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
  const asked = kind === "input" ? undefined : await askedBy(context, target);
  if (asked?.how === "picker") return asked.click;
  if (!asked || asked.how === "input")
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
