import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, type Target } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type { InputOutcome } from "../../common/input.ts";
import { isNotYet, type NotYet } from "../../common/page-api.ts";
import { wasDetached } from "../cdp/errors.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import type { TabContext } from "./context.ts";
import { retrying } from "./locate.ts";
import { noteScene } from "./scene.ts";
import { countsOf, type TabCounts, untilReady, workOf } from "./work.ts";

export interface Delivered {
  frame: Frame;
  element: ElementSummary | null;
  before: TabCounts;
  outcome: InputOutcome;
}

/** An element that is ready and guarded, with the input for it. Without `send`, the page script has done all there is. */
export interface Prepared {
  frame: Frame;
  element: ElementSummary | null;
  send?: () => Promise<void>;
  /** Asks the page what else the action needs to know, in the same round trip as how the input went. */
  askAlso?: () => void;
}

/** The placeholder for the target, in a search that has none. */
const ANYWHERE: Target = { css: ":root" };

/** Input is sent at most this often. Each try presses something, and a page can keep moving the element away. */
const MAX_SENDS = 20;

/**
 * Sends input and has the page confirm that it reached the element. Input that the page script blocked is sent
 * again. Input of which nothing was seen is not: it may have done something.
 */
export function deliver(
  context: TabContext,
  target: Target | undefined,
  prepare: () => Promise<Prepared | NotYet>,
): Promise<Delivered> {
  const { lease, tab, progress } = context;
  const { hasActed } = progress.request;
  let sends = 0;
  return retrying(context, target ?? ANYWHERE, async () => {
    // The target may have been waited for until the next page came.
    if (workOf(tab).hasNewDocument) await untilReady(context);
    const before = countsOf(tab);
    const prepared = await prepare();
    if (isNotYet(prepared)) return prepared;
    const { frame, element, send, askAlso } = prepared;
    progress.request.control ??= element?.name;
    workOf(tab).noteInput(frame, before);
    if (send) await noteScene(frame, context);
    const blocked = send ? await blockOtherFrames(frame, context) : [];
    let outcome: InputOutcome;
    let wasCutOff = false;
    try {
      if (send) progress.gate?.checkUse(frame.site);
      tab.navigation.arrivalsBeforeAction = before.arrivals;
      Object.assign(progress.request, { hasActed: true, activity: "the page was handling the input" });
      await send?.().catch(async (error) => {
        // A click may close its own tab, or bring in a frame that gets the debugger detached.
        if (!wasDetached(error) || progress.signal.aborted) throw error;
        wasCutOff = true;
        await progress.sleep(TIMES.tick);
      });
    } catch (error) {
      frame.post({ type: "disarm" });
      throw error;
    } finally {
      for (const other of blocked) other.post({ type: "disarm" });
    }
    try {
      const finished = frame.callUnchecked("finish", null, progress);
      askAlso?.();
      outcome = await finished;
    } catch (error) {
      if (!(error instanceof FrameGone)) throw error;
      outcome = { ...(send ? frame.delivery : { verdict: "hit" }), changed: true, pending: false, leaving: true };
    }
    const { verdict, note } = outcome;
    const what = element ? describeElement(element) : "the page";
    if (verdict === "hit" && wasCutOff && !frame.gone && outcome.unfinished)
      throw new TabreinError(
        "cdp_failed",
        `another extension's frame cut off the input to ${what} halfway`,
        "take a snapshot before you repeat it",
        { reason: "foreign_frame" },
      );
    if (verdict === "hit") {
      if (note) lease.report("notes", note);
      return { frame, element, before, outcome };
    }
    if (verdict === "cut")
      throw new TabreinError(
        "stale_ref",
        `${what} changed while the input was arriving, and the rest of it was held back`,
        "take a snapshot to see what the first part did",
      );
    if (verdict === "unseen" && !wasCutOff && !blocked.some(({ delivery }) => delivery.verdict === "missed")) {
      throw new TabreinError(
        "cdp_failed",
        `input was sent to ${what}, but the page did not show it arriving`,
        "it may have had an effect: take a snapshot before you repeat it",
        { reason: "input_unconfirmed" },
      );
    }
    progress.request.hasActed = hasActed;
    const notYet: NotYet = {
      notYet: "element_not_stable",
      message: `${what} is moved or covered each time that the input arrives`,
      hint: "nothing else got the input; a screenshot may show why",
    };
    if (++sends >= MAX_SENDS)
      throw new TabreinError("timeout", notYet.message, notYet.hint, {
        reason: notYet.notYet,
        failed_check: "stable",
        elapsed_ms: progress.request.elapsedMs,
        last_state: notYet.message,
      });
    return notYet;
  });
}

/** The browser routes input by what it last painted, so it can arrive in another frame than the page's layout says. */
async function blockOtherFrames(frame: Frame, { tab, progress }: TabContext): Promise<Frame[]> {
  const others = tab.frames.connected.filter((other) => other !== frame);
  if (others.length === 0) return others;
  for (const other of others) other.delivery = { verdict: "unseen" };
  await Promise.allSettled(
    others.map((other) =>
      progress.withTimeout(TIMES.reflex, (limited) =>
        other.callUnchecked("blockInput", { forMs: progress.remainingMs }, limited),
      ),
    ),
  );
  return others;
}
