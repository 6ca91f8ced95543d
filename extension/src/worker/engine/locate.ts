import { TabreinError } from "#protocol/errors.ts";
import {
  ambiguous,
  describeTarget,
  type ElementSummary,
  MAX_LISTED_MATCHES,
  refNumber,
  type Target,
} from "#protocol/target.ts";
import {
  type FrameOwner,
  isNotYet,
  type MatchCount,
  type NotYet,
  type Point,
  type StepAnswer,
  type StepArgs,
  type StepName,
  type StepValue,
} from "../../common/page-api.ts";
import { type Frame, FrameGone } from "../browser/frame.ts";
import { BlankPage, CHILD_FRAME_MS } from "../browser/frames.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { clear } from "../policy/clearance.ts";

/** A frame, with the way to it from the main one. */
export interface Spot {
  frame: Frame;
  /** From the frame's parent outwards. */
  path: { frame: Frame; slot: FrameOwner }[];
}

export interface Found<Value> extends Spot {
  element: ElementSummary;
  value: Value;
  isSecret?: boolean;
}

export interface Surveyed extends Spot {
  /** As it applies in this frame: without `within`, once the frame itself is inside that. */
  target: Target;
  survey: MatchCount;
}

/** The longest that a retry waits for the page to change. Layout and state can change without a mutation. */
const RETRY_MS = 100;

export function narrowedFor(target: Target, inside: boolean): Target {
  return inside ? { ...target, within: undefined } : target;
}

/** Counts a target's matches in every frame that is shown. */
export async function surveyFrames(target: Target, { tab, progress }: PageContext): Promise<Surveyed[]> {
  const below = async (spot: Spot, local: Target, survey: MatchCount): Promise<Surveyed[]> => {
    const children = await Promise.all(
      survey.frames.map(async ({ slot, inside }) => {
        const frame = await tab.frames.child(spot.frame, slot, progress);
        const inner = narrowedFor(local, inside);
        const theirs =
          frame && (await progress.briefly(CHILD_FRAME_MS, (brief) => frame.ask("survey", { target: inner }, brief)));
        return frame && theirs
          ? below({ frame, path: [{ frame: spot.frame, slot }, ...spot.path] }, inner, theirs)
          : [];
      }),
    );
    return [{ ...spot, target: local, survey }, ...children.flat()];
  };
  const frame = await tab.frames.main(progress);
  return below({ frame, path: [] }, target, await frame.ask("survey", { target }, progress));
}

/** One try at a step on the one element that the target names. */
export async function tryStep<Name extends StepName>(
  context: PageContext,
  target: Target,
  step: Name,
  args: StepArgs<Name>,
): Promise<Found<StepValue<Name> | NotYet> | undefined> {
  const { tab, progress } = context;
  const ask = async (frame: Frame, local: Target, surveyed: boolean): Promise<StepAnswer<StepValue<Name>>> => {
    await clear(context, context.intent, frame.site);
    frame.delivery = { verdict: "unseen" };
    return frame.ask("step", { target: local, surveyed, step, args }, progress) as Promise<StepAnswer<StepValue<Name>>>;
  };
  let spot: Spot = { frame: await tab.frames.main(progress), path: [] };
  if (step === "scroll" || step === "reveal") tab.painter.wake();
  let answer = await ask(spot.frame, target, false);
  if (answer.found === "frames") {
    const all = await surveyFrames(target, context);
    const showing = all.filter(({ survey }) => survey.shown > 0);
    if (showing.length > 1) throw await ambiguousAcross(showing, target, context);
    const holder = showing[0] ?? all.find(({ survey }) => survey.hidden > 0);
    if (!holder) return undefined;
    spot = holder;
    answer = await ask(holder.frame, holder.target, true);
  }
  return answer.found === "one"
    ? { frame: spot.frame, path: spot.path, element: answer.element, value: answer.value, isSecret: answer.isSecret }
    : undefined;
}

async function ambiguousAcross(holders: Surveyed[], target: Target, { progress }: PageContext): Promise<TabreinError> {
  const matches: ElementSummary[] = [];
  // One after the other, since each hands out refs.
  for (const { frame, target: local } of holders)
    matches.push(...(await frame.ask("list", { target: local, limit: MAX_LISTED_MATCHES }, progress)).matches);
  return ambiguous(
    target,
    matches.slice(0, MAX_LISTED_MATCHES),
    holders.reduce((sum, { survey }) => sum + survey.shown, 0),
  );
}

/** A ref that no frame knows cannot come to be known, so there is nothing to wait for. */
export function checkRefs(target: Target, { session }: PageContext): void {
  const number = refNumber(target.ref);
  if (number === undefined || target.within !== undefined || target.has_text !== undefined) return;
  if (number >= session.nextRef || number === 0)
    throw new TabreinError(
      "not_found",
      `this session has no ref ${target.ref}`,
      "take a snapshot, and use a ref from it",
    );
  throw new TabreinError(
    "stale_ref",
    `${target.ref} is from a page or a frame that this tab no longer shows`,
    "nothing was done; take a snapshot",
    { ref: target.ref, now: [] },
  );
}

export function notFound(target: Target): NotYet {
  return {
    notYet: "locator_not_found",
    message: `nothing matches ${describeTarget(target)}`,
    hint: "take a snapshot, or look for it with `find`",
  };
}

/** Tries again on each change of the page, until `attempt` gives something other than `NotYet`. */
export async function retrying<T>(
  context: PageContext,
  target: Target,
  attempt: () => Promise<T | NotYet>,
): Promise<T> {
  const { tab, progress } = context;
  const search =
    progress.trail.search?.target === target ? progress.trail.search : { target, attempts: 0, matchCount: 0 };
  progress.trail.search = search;
  for (;;) {
    search.attempts++;
    try {
      const outcome = await attempt();
      if (!isNotYet(outcome)) {
        Object.assign(search, { notYet: undefined, matchCount: 1 });
        return outcome;
      }
      Object.assign(search, { notYet: outcome, matchCount: outcome.message === notFound(target).message ? 0 : 1 });
      await untilChange(context, search.attempts);
    } catch (error) {
      const isPassing =
        error instanceof FrameGone || (error instanceof BlankPage && tab.navigation.pendingUrl !== undefined);
      if (!isPassing || progress.trail.committed) throw error;
    }
  }
}

export async function untilChange({ tab, progress }: PageContext, attempts: number): Promise<void> {
  // A page that never stops changing would keep us, and itself, busy.
  if (attempts > 3) await progress.sleep(Math.min(attempts, 25));
  await (await tab.frames.main(progress)).ask("nextChange", { ms: attempts === 1 ? 20 : RETRY_MS }, progress);
}

/** One try, in which a target that matches nothing is one more reason to wait. */
export async function attemptStep<Name extends StepName>(
  context: PageContext,
  target: Target,
  step: Name,
  args: StepArgs<Name>,
): Promise<Found<StepValue<Name>> | NotYet> {
  const found = await tryStep(context, target, step, args);
  if (!found) {
    checkRefs(target, context);
    return notFound(target);
  }
  const { value } = found;
  if (!isNotYet(value)) return { ...found, value };
  const hoverAt = value.hoverAt && (await toViewport(found, value.hoverAt, true, context));
  if (hoverAt && !isNotYet(hoverAt)) await context.tab.mouse.move(hoverAt, context.progress);
  return value;
}

/** Waits until the target names one element on which the step can be taken, and takes it. */
export function takeStep<Name extends StepName>(
  context: PageContext,
  target: Target,
  step: Name,
  args: StepArgs<Name>,
): Promise<Found<StepValue<Name>>> {
  return retrying(context, target, () => attemptStep(context, target, step, args));
}

/** A point of a frame in the main frame's coordinates. With `hit`, every frame on the way has to be uncovered there. */
export async function toViewport(
  { path }: Spot,
  inner: Point,
  hit: boolean,
  { progress }: PageContext,
): Promise<(Point & { scale: number }) | NotYet> {
  let point = { ...inner, scale: 1 };
  for (const { frame, slot } of path) {
    const outer = await frame.ask("throughFrame", { key: slot.key, point, hit }, progress);
    if (isNotYet(outer)) return outer;
    point = { ...outer, scale: outer.scale * point.scale };
  }
  return point;
}
