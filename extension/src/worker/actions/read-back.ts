/** The worker's side of `page/actions/read-back.ts`: whether the app took a value, and whether it has kept it since. */

import type { ActionResult } from "#protocol/schemas.ts";
import { TIMES } from "#protocol/times.ts";
import type { PageValue } from "../../common/page-api.ts";
import type { Verdict } from "../../common/work.ts";
import { inBackground } from "../base/progress.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { canSee } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { isWrite, writesSince } from "./failed-requests.ts";
import { workOf } from "./work.ts";

/** The documents with a value that the page may yet take back, and what is known of the last one. */
const watched = new WeakMap<Frame, "just read" | "awaited" | "read">();

/** Throws `value_rejected` if the control has not got the value. `left` is the work that has not ended. */
export async function readBack(
  frame: Frame,
  { left, submits }: { left: string | undefined; submits: boolean },
  context: TabContext,
): Promise<Pick<ActionResult, "verified"> & Partial<Verdict["filled"]>> {
  const { lease, tab, progress } = context;
  // What the control holds then is the person's doing, and not for the agent to read.
  if (lease.isHeld) return { verified: "unverified" };
  const { writes, doubt: unsaved } = writesSince(workOf(tab).before.requests, tab);
  const ms = Math.min(workOf(tab).lastInputAt + TIMES.budget - Date.now(), progress.remainingMs - TIMES.reserve);
  const verdict = await progress
    .withTimeout(progress.remainingMs - 20, (limited) =>
      frame.callUnchecked("readBack", { isSettled: left === undefined, writes, ms }, limited),
    )
    .catch((error): PageValue<"readBack"> => {
      if (lease.isHeld && !progress.signal.aborted) return { doubt: "", notes: [] };
      if (error instanceof FrameGone)
        return { doubt: submits ? "" : "the page was replaced before the value could be read back", notes: [] };
      throw error;
    });
  if (lease.isHeld) return { verified: "unverified" };
  watched.set(frame, left ? "awaited" : "just read");
  for (const note of verdict?.notes ?? []) lease.report("notes", note);
  const unanswered = left && "the app has not answered yet; a later reply says what came of it";
  const doubt = unsaved ?? unanswered ?? (verdict ? verdict.doubt : "the page was too busy to be read");
  if (doubt) lease.report("notes", `unverified: ${doubt}`);
  return { verified: doubt === undefined ? "confirmed" : "unverified", ...verdict?.filled };
}

/** After a click on a box, and its work. */
export async function reportUnchangedBox(frame: Frame, { lease }: TabContext): Promise<void> {
  if (lease.isHeld || frame.gone) return;
  const note = await inBackground(TIMES.lag, (limited) => frame.callUnchecked("unchangedBox", null, limited));
  if (note) lease.report("notes", note);
}

/** Before a click or Enter, which may send a form. */
export async function refuseIfValueIsLost({ tab, progress }: TabContext): Promise<void> {
  for (const frame of tab.frames.connected)
    if (watched.has(frame)) await frame.callUnchecked("refuseIfLost", null, progress);
}

/** Tells of earlier values that the page has since taken back, or has accepted late. */
export async function reportEarlierValues(
  { session, lease, tab }: Omit<TabContext, "progress">,
  when: "before action" | "after action" | "after look",
): Promise<void> {
  for (const frame of tab.frames.connected) {
    const state = watched.get(frame);
    if (state === "just read") watched.set(frame, "read");
    const isDue = state === "awaited" || (state === "read" && when !== "before action");
    if (!isDue || lease.isHeld || !canSee(session.limits, frame.site)) continue;
    const isLook = when === "after look";
    const work = workOf(tab);
    const isSettled = !tab.requests.awaited.some(
      (request) => request.cause === "action" && (isWrite(request) || request.number > work.before.requests),
    );
    const args = { isSettled, hasFailed: writesSince(work.before.requests, tab).doubt !== undefined, isLook };
    const answer = await inBackground(TIMES.lag, (limited) => frame.callUnchecked("reviewValues", args, limited));
    for (const note of answer?.notes ?? []) lease.report("notes", note);
    if (answer?.isWatching === false) watched.delete(frame);
  }
}
