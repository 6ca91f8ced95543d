import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult, SnapshotDelta } from "#protocol/schemas.ts";
import type { InputOutcome } from "../../common/input.ts";
import type { Progress } from "../base/progress.ts";
import { FrameGone } from "../cdp/frame.ts";
import { mayHold } from "../policy/judge-request.ts";
import type { TabContext } from "./context.ts";
import type { Delivered } from "./deliver.ts";
import { takeSnapshot } from "./snapshot.ts";
import { forgetUnsettled, leaveUnsettled, SETTLE_MS, untilQuiet } from "./until-quiet.ts";

/** How long a reply waits for each thing that its action has started. What takes longer is reported as pending. */
const DEPARTURE_MS = 150;
const ARRIVAL_MS = 1000;
const POPUP_MS = 1000;

/** Waits briefly for what a delivered action has started, and gives its reply: what it caused, and as much of the page as was asked for. `mayScroll` is for an action that is meant to bring more of the page into view. */
export async function settle(
  { frame, element, before, outcome }: Delivered,
  { page_update: update }: Pick<ActionParams, "page_update">,
  context: TabContext,
  mayScroll: boolean = false,
): Promise<Omit<ActionResult, "tab_id">> {
  const { session, lease, tab, progress } = context;
  const { navigation, requests, popups } = tab;
  // The action has happened, and running out of time now must not turn it into a failure.
  const atMost = async <T>(ms: number, work: (limited: Progress) => Promise<T>): Promise<T | undefined> =>
    progress.withTimeout(Math.min(ms, progress.remainingMs - 20), work).catch((error) => {
      if (progress.signal.aborted) throw error;
      return undefined;
    });
  const waitFor = (ms: number, test: () => boolean): Promise<unknown> | undefined =>
    test() ? undefined : atMost(ms, (limited) => tab.until(test, limited));
  const hasDeparted = (): boolean => navigation.departures > before.departures || navigation.arrivals > before.arrivals;
  const isUnderWay = (): boolean => hasDeparted() && navigation.pendingUrl !== undefined;
  const isNewDocument = (): boolean => navigation.documents > before.documents;
  const followNavigation = async ({ leaving }: InputOutcome): Promise<void> => {
    const hasDownload = (): boolean => tab.lastDownload !== before.download;
    if (leaving) await waitFor(DEPARTURE_MS, () => hasDeparted() || hasDownload() || popups.asked > popups.seen);
    await waitFor(ARRIVAL_MS, () => !isUnderWay());
    if (hasDeparted() && !isUnderWay() && navigation.arrivals === before.arrivals)
      await waitFor(DEPARTURE_MS, hasDownload);
  };

  /** Tells whether any request was held since the last call, since the page goes on only after that. */
  const hasWaitedForHeld = async (): Promise<boolean> => {
    const parked = [...session.leases.values()].flatMap((each) => each.tab.interception.parkedSince(before.at));
    await progress.race(Promise.all(parked.map(({ outcome }) => outcome)));
    return parked.length > 0;
  };

  forgetUnsettled(tab);
  let now = outcome;
  if (now.pending || !now.changed || requests.started > before.requests) tab.painter.wake();
  // The browser routes input among frames by what it last painted.
  else if (update !== "delta" && !now.leaving && tab.frames.connected.length === 1) tab.painter.stopIfIdle();
  if (update === "signal" && !now.changed)
    now = (await atMost(SETTLE_MS, (limited) => frame.callUnchecked("finish", { patient: true }, limited))) ?? {
      ...now,
      pending: true,
    };
  // An action whose request waits for the person is not over, so its requests have to be seen whatever was asked for.
  const waitsForRequests = update === "delta" || mayHold(session.limits);
  do {
    await followNavigation(now);
    await waitFor(POPUP_MS, () => popups.seen >= popups.asked);
    popups.asked = popups.seen;
    if (!waitsForRequests || isUnderWay()) continue;
    await atMost(progress.remainingMs, (limited) =>
      untilQuiet({ frame, before }, Date.now(), tab, limited, (told) => {
        now = told;
      }),
    );
    if (now.leaving !== outcome.leaving || isUnderWay()) await followNavigation(now);
  } while (await hasWaitedForHeld());
  if (isNewDocument() && navigation.failure) {
    await atMost(DEPARTURE_MS, (limited) => limited.race(navigation.examineFailure()));
    const { code, message, hint, data } = navigation.errorPage();
    throw new TabreinError(code, `the action was carried out, but ${message}`, hint, {
      ...data,
      used_target: element,
    });
  }
  if (tab.fileChooser !== before.fileChooser)
    lease.report("notes", "a file chooser was asked for; `upload` on the same target gives it files");
  if (isUnderWay())
    lease.report("notes", "a navigation has begun and not arrived; `wait-for` waits for what the next page shows");
  const isOpen = !frame.gone || isNewDocument() || (await lease.tabExists());
  if (!isOpen) lease.report("notes", "the tab has closed");

  // The next page may arrive while the delta is being taken.
  const hasArrived = (): boolean => navigation.arrivals > before.arrivals;
  const delta =
    update === "delta"
      ? (isOpen &&
          (await atMost(5000, (limited) => deltaOf({ ...context, progress: limited }, mayScroll || hasArrived())))) ||
        UNAVAILABLE
      : undefined;
  const isPending =
    isUnderWay() ||
    (isNewDocument() ? navigation.reached !== "load" : now.pending || requests.isWaitingSince(before.requests));
  if (!waitsForRequests) leaveUnsettled(tab, { frame, before }, isPending);
  return {
    used_target: element,
    document_changed: now.changed || hasArrived() || delta?.status === "available",
    document_change_known: update !== "none" && !isPending,
    document_version: tab.state.version,
    navigated_to: hasArrived() && !lease.isHeld ? tab.url : undefined,
    snapshot_delta: delta,
  };
}

const UNAVAILABLE: SnapshotDelta = { status: "delta_unavailable", text: "", removed_refs: [] };

async function deltaOf(context: TabContext, hasScrolled: boolean): Promise<SnapshotDelta> {
  try {
    const { snapshot_kind: kind, text, removed_refs } = await takeSnapshot(context, { view: "news", hasScrolled });
    return { status: kind === "full" ? "full_required" : text ? "available" : "unchanged", text, removed_refs };
  } catch (error) {
    if (error instanceof FrameGone) return UNAVAILABLE;
    throw error;
  }
}
