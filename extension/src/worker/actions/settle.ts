import { asDelta, NO_DELTA } from "#protocol/delta.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult, SnapshotDelta } from "#protocol/schemas.ts";
import { TIMES } from "#protocol/times.ts";
import { FrameGone } from "../cdp/frame.ts";
import { mayHold } from "../policy/judge-request.ts";
import { isUndecided } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import type { Delivered } from "./deliver.ts";
import { readBack } from "./read-back.ts";
import { takeSnapshot } from "./snapshot.ts";
import { stoppedToSignIn } from "./until-loaded.ts";
import { workOf } from "./work.ts";

export interface SettleOptions {
  /** The action is meant to bring more of the page into view. */
  mayScroll?: boolean;
  /** It has given a control a value, which the page script is ready to read back. */
  setsValue?: boolean;
  /** It has sent that value off with Enter, so it is no news if the page goes. */
  submits?: boolean;
}

/** Waits for a delivered action's work, and gives its reply: what it caused, and as much of the page as was asked for. */
export async function settle(
  delivered: Delivered,
  { page_update: update }: Pick<ActionParams, "page_update">,
  context: TabContext,
  { mayScroll = false, setsValue = false, submits = false }: SettleOptions = {},
): Promise<Omit<ActionResult, "tab_id">> {
  const { frame, element, before } = delivered;
  const { session, lease, tab, progress } = context;
  const { navigation } = tab;
  const work = workOf(tab);
  // An action whose request waits for the person is not over, so its requests have to be seen whatever was asked for.
  const isHasty = update === "none" && !setsValue && !mayHold(session.limits);
  const delayMs = setsValue ? TIMES.debounce : TIMES.brief;
  const left = await untilDone(delivered, { isHasty, delayMs, isLookedAt: update === "delta" }, context);

  const isNewDocument = navigation.documents > before.documents;
  if (isNewDocument && navigation.failure) {
    await progress.withTimeout(TIMES.lag, (limited) => limited.race(navigation.examineFailure()));
    const { code, message, hint, data } = navigation.errorPage();
    throw new TabreinError(code, `the action was carried out, but ${message}`, hint, { ...data, used_target: element });
  }
  if (tab.fileChooser !== before.fileChooser)
    lease.report("notes", "a file chooser was asked for; `upload` on the same target gives it files");
  const isOpen = !frame.gone || isNewDocument || (await lease.tabExists());
  if (!isOpen) lease.report("notes", "the tab has closed");
  else reportLeft(left, context);
  const verdict = setsValue ? await readBack(frame, { left, submits }, context) : undefined;

  // The next page may arrive while the delta is being taken.
  const hasArrived = (): boolean => navigation.arrivals > before.arrivals;
  const isHidden = (): boolean => isUndecided(session.limits, tab.url);
  if (isOpen && isHidden()) lease.report("notes", stoppedToSignIn(tab).join("; "));
  const delta =
    update !== "delta"
      ? undefined
      : isOpen && !isHidden()
        ? await deltaOf(context, mayScroll || hasArrived())
        : NO_DELTA;
  return {
    used_target: element,
    document_changed:
      delivered.outcome.changed || work.outcome?.changed === true || hasArrived() || delta?.status === "available",
    document_change_known: update !== "none" && left === undefined,
    document_version: tab.state.version,
    navigated_to: hasArrived() && !lease.isHeld && !isHidden() ? tab.url : undefined,
    snapshot_delta: delta,
    ...verdict,
  };
}

export function reportLeft(left: string | undefined, { lease }: TabContext): void {
  if (left) lease.report("notes", `still waiting for ${left}; the next action waits for it, and so can \`wait-for\``);
}

/** Gives what is left when the budget is spent. The time that the person takes over a request is no part of that. */
export async function untilDone(
  { frame, before, outcome }: Delivered,
  { isHasty, delayMs = TIMES.brief, isLookedAt }: { isHasty?: boolean; delayMs?: number; isLookedAt?: boolean },
  context: TabContext,
): Promise<string | undefined> {
  const { session, tab, progress } = context;
  const work = workOf(tab);
  work.outcome = outcome;
  // A page that has changed at once, and has started nothing, is done. Waiting for a frame would double a click's time.
  if (outcome.pending || !outcome.changed || isLookedAt || mayHold(session.limits)) work.ask(frame);
  // The browser routes input among frames by what it last painted.
  else if (!outcome.leaving && tab.frames.connected.length === 1) tab.painter.stopIfIdle();
  for (;;) {
    // The action has happened, and running out of time now must not turn it into a failure.
    const reserve = isLookedAt || delayMs > TIMES.brief ? Math.min(TIMES.reserve, progress.remainingMs / 2) : 0;
    const deadline = Math.min(Date.now() + TIMES.budget, progress.deadline - reserve);
    const { personMs } = progress.request;
    const left = await work.wait(context, {
      deadline: () => deadline + progress.request.personMs - personMs,
      delayMs,
      isHasty,
    });
    const parked = [...session.leases.values()].flatMap((each) => each.tab.interception.parkedSince(before.at));
    if (parked.length === 0) return left;
    await progress.race(Promise.all(parked.map(({ outcome }) => outcome)));
  }
}

async function deltaOf(context: TabContext, hasScrolled: boolean): Promise<SnapshotDelta> {
  const { lease, tab, progress } = context;
  // While a navigation hangs, the old page is of no use, and the new one is not there.
  if (tab.navigation.pendingUrl !== undefined && !tab.frames.connectedMain) return NO_DELTA;
  try {
    const snapshot = await progress.withTimeout(Math.min(TIMES.budget, progress.remainingMs - 20), (limited) =>
      takeSnapshot({ ...context, progress: limited }, { view: "news", hasScrolled }),
    );
    return snapshot ? asDelta(snapshot) : NO_DELTA;
  } catch (error) {
    if (progress.signal.aborted) throw error;
    if (!(error instanceof FrameGone))
      lease.report("notes", `the action was carried out, but the page could not be read: ${messageOf(error)}`);
    return NO_DELTA;
  }
}
