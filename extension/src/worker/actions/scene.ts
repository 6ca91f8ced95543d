import { TIMES } from "#protocol/times.ts";
import { inBackground } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";
import { levelAt } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";

/**
 * Keeps how the page looks just before an input, with the outline around its control, for a question about what that
 * sends. Afterwards is too late: the browser takes no call while a form is held.
 */
export async function noteScene(frame: Frame, { session, tab, progress }: TabContext): Promise<void> {
  if (![tab.url, frame.site].some((url) => levelAt(session.limits, url) === "confirm")) return;
  const capture = (): Promise<{ data: string }> =>
    tab.cdp.post("Page.captureScreenshot", { format: "jpeg", quality: 60 });
  const [forms, picture] = await Promise.all([
    inBackground(TIMES.brief, (limited) => frame.callUnchecked("surveyForms", null, limited)),
    progress.request.isEdit
      ? undefined
      : inBackground(TIMES.brief, (limited) => tab.painter.during(() => limited.race(capture()))),
  ]);
  progress.request.scene = { forms, picture: picture?.data };
}
