import { isOnSite } from "#protocol/site-rules.ts";
/** Each session has a clipboard of its own, so that an agent can neither read nor overwrite the person's. */

import type { UploadedFile } from "#protocol/commands/files.ts";
import type { Target } from "#protocol/target.ts";
import { clip } from "#protocol/text.ts";
import type { Clipboard } from "../../common/routine.ts";
import { divertCopies } from "../../page/main-world/clipboard.ts";
import { focusedFrame } from "../actions/aim.ts";
import type { TabContext } from "../actions/context.ts";
import type { Delivered } from "../actions/deliver.ts";
import { attemptStep, takeStep } from "../actions/locate.ts";
import { perform } from "../actions/perform.ts";
import { checkFiles, stageFiles } from "../actions/stage-files.ts";
import { loadLazyScript } from "../cdp/lazy-scripts.ts";
import { MainWorldScript } from "../cdp/main-world-script.ts";
import { canSee } from "../policy/session-limits.ts";
import type { Session } from "../sessions/session.ts";
import { tabFeature } from "./tab-feature.ts";

const MAX_TOLD = 2000;

/** Only in memory, since it may hold anything. */
const clipboards = new WeakMap<Session, { content: Clipboard; site: string }>();

export function clipboardOf({ session, progress }: TabContext): Clipboard | undefined {
  const { content, site = "" } = clipboards.get(session) ?? {};
  return isOnSite(site, progress.request.onlySite) ? content : undefined;
}

/** Takes what a page copies, as with its Copy button, and tells the agent of it. */
export const pageCopies = tabFeature(({ session, lease, tab }) => {
  new MainWorldScript(tab, tab.frames.sourceOf("clipboard", divertCopies)).want(true);
  tab.events.on("message", (message, frame) => {
    if (message.type !== "copied" || lease.isHeld || !canSee(session.limits, frame.site)) return;
    clipboards.set(session, { content: message.content, site: frame.site });
    lease.reportCopied(clip(message.shown, MAX_TOLD));
  });
});

/** The whole text of a target, or else what is selected. `text` is that as the agent may see it. */
export async function copyFrom(
  context: TabContext,
  target: Target | undefined,
  cuts: boolean,
): Promise<Delivered & { text: string }> {
  const { session, tab, progress } = context;
  tab.painter.wake();
  const { value, ...delivered } = await perform(context, target, async () => {
    if (target) return attemptStep(context, target, "copy", null);
    const at = await focusedFrame(context);
    return { ...at, element: null, value: await at.frame.call("copy", { cuts }, progress) };
  });
  if (value.text !== "" || value.html)
    clipboards.set(session, { content: { text: value.text, html: value.html }, site: delivered.frame.site });
  return { ...delivered, text: value.shown };
}

export async function pasteInto(
  context: TabContext,
  target: Target | undefined,
  content: Partial<Clipboard>,
  files: UploadedFile[] = [],
): Promise<Delivered> {
  const { tab, progress } = context;
  await checkFiles(files, progress);
  const args = { ...content, hasFiles: files.length > 0 };
  if (content.html || args.hasFiles) {
    const { frame } = await (target ? takeStep(context, target, "find", null) : focusedFrame(context));
    if (content.html) await loadLazyScript("sanitize", tab.id, frame, progress);
    await stageFiles(files, frame, progress);
  }
  tab.painter.wake();
  return perform(context, target, async () => {
    if (target) return attemptStep(context, target, "paste", args);
    const at = await focusedFrame(context);
    const value = await at.frame.call("paste", args, progress);
    return "notYet" in value ? value : { ...at, element: null, value };
  });
}
