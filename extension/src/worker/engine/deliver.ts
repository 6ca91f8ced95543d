import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary, type Target } from "#protocol/target.ts";
import {
  type InputOutcome,
  isNotYet,
  type NotYet,
  type Point,
  type PointerPurpose,
  type StepArgs,
} from "../../common/page-api.ts";
import { wasThrownOut } from "../browser/debuggee.ts";
import { type Frame, FrameGone } from "../browser/frame.ts";
import type { Tab } from "../browser/tab.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { clear } from "../policy/clearance.ts";
import { attemptStep, type Found, retrying, type Spot, toViewport } from "./locate.ts";

/** How the tab stood before an action. */
export interface Before {
  arrivals: number;
  documents: number;
  departures: number;
  requests: number;
  download: Tab["lastDownload"];
  fileChooser: Tab["fileChooser"];
}

export interface Delivered {
  frame: Frame;
  element: ElementSummary | null;
  before: Before;
  outcome: InputOutcome;
}

/** An element that is ready and guarded, with the input for it. Without `send`, the page script has done all there is. */
export interface Prepared {
  frame: Frame;
  element: ElementSummary | null;
  send?: () => Promise<void>;
  /** Asks the page what else the action needs to know, in the same round trip as how the input went. */
  askToo?: () => void;
}

/** Stands in a search that has no target. */
const ANYWHERE: Target = { css: ":root" };

/** Input that goes missed this often is being fended off. Each try has pressed something, so it cannot go on for ever. */
const MAX_SENDS = 20;

/** When the debugger is thrown out, input that was on its way has arrived by then or never will. */
const LAST_INPUT_MS = 100;

export function standing({ navigation, requests, lastDownload, fileChooser }: Tab): Before {
  const { arrivals, documents, departures } = navigation;
  return { arrivals, documents, departures, requests: requests.started, download: lastDownload, fileChooser };
}

/**
 * Sends input and has the page confirm that it reached the element. Input that the page script swallowed is sent
 * again. Input of which nothing was seen is not: it may have done something.
 */
export function deliver(
  context: PageContext,
  target: Target | undefined,
  prepare: () => Promise<Prepared | NotYet>,
): Promise<Delivered> {
  const { tab, progress } = context;
  let sends = 0;
  return retrying(context, target ?? ANYWHERE, async () => {
    const before = standing(tab);
    const prepared = await prepare();
    if (isNotYet(prepared)) return prepared;
    const { frame, element, send, askToo } = prepared;
    const fences = send ? await fenceOthers(frame, context) : [];
    if (send) tab.hold.check();
    tab.navigation.arrivalsBeforeAction = before.arrivals;
    Object.assign(progress.trail, { committed: true, doing: "the page was handling the input" });
    let outcome: InputOutcome;
    let wasCutOff = false;
    try {
      await send?.().catch(async (error) => {
        // A click may close its own tab, or bring in a frame that throws the debugger out.
        if (!wasThrownOut(error) || progress.signal.aborted) throw error;
        wasCutOff = true;
        await progress.sleep(LAST_INPUT_MS);
      });
    } finally {
      for (const fence of fences) fence.post({ type: "disarm" });
      if (progress.signal.aborted) frame.post({ type: "disarm" });
    }
    try {
      const finished = frame.ask("finish", { patient: false }, progress);
      askToo?.();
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
      if (note) tab.report("notes", note);
      return { frame, element, before, outcome };
    }
    if (verdict === "cut")
      throw new TabreinError(
        "stale_ref",
        `${what} changed while the input was arriving, and the rest of it was held back`,
        "take a snapshot to see what the first part did",
      );
    if (verdict === "unseen" && !wasCutOff && !fences.some(({ delivery }) => delivery.verdict === "missed")) {
      throw new TabreinError(
        "cdp_failed",
        `input was sent to ${what}, but the page did not show it arriving`,
        "it may have had an effect: take a snapshot before you repeat it",
        { reason: "input_unconfirmed" },
      );
    }
    progress.trail.committed = false;
    const notYet: NotYet = {
      notYet: "element_not_stable",
      message: `${what} is moved or covered each time that the input arrives`,
      hint: "nothing else got the input; a screenshot may show why",
    };
    if (++sends >= MAX_SENDS)
      throw new TabreinError("timeout", notYet.message, notYet.hint, {
        reason: notYet.notYet,
        failed_check: "stable",
        elapsed_ms: progress.trail.elapsedMs,
        last_state: notYet.message,
      });
    return notYet;
  });
}

/** The browser routes input by what it last painted, so it can arrive in another frame than the page's layout says. */
async function fenceOthers(frame: Frame, { tab, progress }: PageContext): Promise<Frame[]> {
  const others = tab.frames.connected.filter((other) => other !== frame);
  if (others.length === 0) return others;
  for (const other of others) other.delivery = { verdict: "unseen" };
  await Promise.allSettled(
    others.map((other) =>
      progress.briefly(200, (brief) => other.ask("fence", { forMs: progress.deadline - Date.now() }, brief)),
    ),
  );
  return others;
}

/** The point at which the pointer hits a target, in the main frame's coordinates. */
export async function aimAtTarget(
  context: PageContext,
  target: Target,
  args: StepArgs<"aim">,
): Promise<Found<Point | "already"> | NotYet> {
  const found = await attemptStep(context, target, "aim", args);
  if (isNotYet(found) || found.value === "already") return found;
  const point = await toViewport(found, found.value, true, context);
  if (!isNotYet(point)) return { ...found, value: { x: point.x, y: point.y } };
  found.frame.post({ type: "disarm" });
  return point;
}

/** Follows frames inwards, to whatever is at a point of the viewport. */
export async function aimAtPoint(context: PageContext, at: Point, purpose: PointerPurpose): Promise<Found<Point>> {
  const { tab, progress } = context;
  let spot: Spot = { frame: await tab.frames.main(progress), path: [] };
  for (let point = at; ; ) {
    await clear(context, context.intent, spot.frame.site);
    spot.frame.delivery = { verdict: "unseen" };
    const answer = await spot.frame.ask("aimAtPoint", { point, purpose }, progress);
    if ("element" in answer) return { ...spot, element: answer.element, value: at };
    spot = {
      frame: await innerFrame(tab.frames.child(spot.frame, answer.slot, progress)),
      path: [{ frame: spot.frame, slot: answer.slot }, ...spot.path],
    };
    point = answer.point;
  }
}

/** Follows frames inwards, to whatever has the focus. */
export async function aimAtFocus(context: PageContext, typing: boolean): Promise<Prepared> {
  const { tab, progress } = context;
  for (let frame = await tab.frames.main(progress); ; ) {
    await clear(context, context.intent, frame.site);
    frame.delivery = { verdict: "unseen" };
    const answer = await frame.ask("aimAtFocus", { typing }, progress);
    if ("element" in answer) return { frame, element: answer.element };
    frame = await innerFrame(tab.frames.child(frame, answer.slot, progress));
  }
}

async function innerFrame(child: Promise<Frame | undefined>): Promise<Frame> {
  const frame = await child;
  if (frame) return frame;
  throw new TabreinError(
    "permission_denied",
    "the input would go to a frame that Tabrein cannot enter",
    "name a target outside that frame",
  );
}
