/** What a person does without thinking before they leave a page: they leave its field, and let it finish saving. */
import { TIMES } from "#protocol/times.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { maySee, type TabContext } from "./context.ts";
import { isWrite } from "./failed-requests.ts";
import { untilDone } from "./settle.ts";
import { countsOf, describeRequest, workOf } from "./work.ts";

/** A page that hangs can still be left. */
export async function beforeLeaving(context: TabContext): Promise<void> {
  const { lease, tab, progress } = context;
  const work = workOf(tab);
  const isSaved = (): boolean => !work.requests.some(isWrite);
  for (const frame of lease.isHeld ? [] : [...work.usedFrames].filter(({ site }) => maySee(context, site)))
    await leaveField(frame, context).catch((error) => error instanceof FrameGone || Promise.reject(error));
  if (!isSaved()) {
    const ms = Math.min(work.activeAt + TIMES.stalled - Date.now(), progress.remainingMs / 2);
    await progress.withTimeout(ms, (limited) => tab.until(isSaved, limited));
    for (const request of work.requests.filter(isWrite))
      lease.report("notes", `the page was left before ${describeRequest(request)} was answered`);
  }
  work.abandon();
}

async function leaveField(frame: Frame, context: TabContext): Promise<void> {
  const { tab, progress } = context;
  const before = countsOf(tab);
  const outcome = await progress.withTimeout(TIMES.brief, (limited) => frame.call("leaveField", null, limited));
  if (!outcome) return;
  workOf(tab).noteInput(frame, before);
  // This is the last chance of a save that comes after a long pause.
  const delivered = { frame, element: null, before, outcome: { ...outcome, pending: true } };
  await untilDone(delivered, { delayMs: TIMES.budget }, context);
}
