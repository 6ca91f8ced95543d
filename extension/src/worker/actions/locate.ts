import { hasCode, TabreinError } from "#protocol/errors.ts";
import {
  ambiguous,
  describeTarget,
  type ElementSummary,
  firstRef,
  formatRef,
  MAX_LISTED_MATCHES,
  refNumber,
  type Target,
} from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../common/input.ts";
import {
  type Box,
  isNotYet,
  type MatchCount,
  type NotYet,
  type StepAnswer,
  type StepArgs,
  type StepName,
  type StepValue,
} from "../../common/page-api.ts";
import type { Progress } from "../base/progress.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { BlankPage } from "../cdp/frames.ts";
import { isReadOnly } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { allFrames, type FramePath, walkFrames } from "./frame-walk.ts";

export interface Found<Value> extends FramePath {
  element: ElementSummary;
  value: Value;
}

export interface FrameMatches extends FramePath {
  /** As it applies in this frame: without `within`, once the frame itself is inside that. */
  target: Target;
  count: MatchCount;
}

/** A step's arguments, which may depend on the frame that the element turns out to be in. */
type ArgsFor<Name extends StepName> = StepArgs<Name> | ((frame: Frame) => StepArgs<Name>);

/** The target for a frame: without the `within` that the frame's element lies in. See `MatchCount` for `inside`. */
export function targetInFrame(target: Target, inside: number = -1): Target {
  const { within } = target;
  if (inside < 0) return target;
  return {
    ...target,
    within: inside > 0 && typeof within === "object" ? targetInFrame(within, inside - 1) : undefined,
  };
}

/** Counts a target's matches in every frame that is shown. Its `nth` counts through all of them, in their order. */
export async function countInFrames({ nth, ...target }: Target, context: TabContext): Promise<FrameMatches[]> {
  const all = await countInEach(target, context);
  if (nth === undefined) return all;
  const field = all.some(({ count }) => count.counted > 0) ? "counted" : "hidden";
  let index = nth < 0 ? all.reduce((sum, { count }) => sum + count[field], nth) : nth;
  for (const holder of index < 0 ? [] : all) {
    const local = { ...holder.target, nth: index };
    index -= holder.count[field];
    if (index < 0)
      return [
        {
          ...holder,
          target: local,
          count: await holder.frame.read("countMatches", { target: local }, context.progress),
        },
      ];
  }
  return [];
}

async function countInEach(target: Target, context: TabContext): Promise<FrameMatches[]> {
  const countIn = async (
    frame: Frame,
    local: Target,
    progress: Progress,
  ): Promise<Omit<FrameMatches, keyof FramePath>> => ({
    target: local,
    count: await frame.read("countMatches", { target: local }, progress),
  });
  const main = await context.tab.frames.main(context.progress);
  const tree = await walkFrames(
    main,
    await countIn(main, target, context.progress),
    {
      framesIn: ({ count }) => count.frames.map(({ owner }) => owner),
      visit: (frame, progress, parent, index) =>
        countIn(frame, targetInFrame(parent.target, parent.count.frames[index]?.inside), progress),
      inParallel: true,
    },
    context,
  );
  return allFrames(tree).map(({ frame, path, answer }) => ({ frame, path, ...answer }));
}

/** A snapshot names a page's parts by their roles. So as a part, a word such as `main` is a role unless it is a tag there. */
export async function partOfPage(within: Target, context: TabContext): Promise<Target> {
  const { css: role = "" } = within;
  const isShown = async (target: Target): Promise<boolean> =>
    (await countInFrames(target, context)).some(({ count }) => count.shown > 0);
  if (!/^[a-z]+$/.test(role) || (await isShown(within))) return within;
  const isRole = await isShown({ role }).catch((error) =>
    hasCode(error, "invalid_params") ? false : Promise.reject(error),
  );
  return isRole ? { role } : within;
}

/** One try at a step on the one element that the target names. */
export async function tryStep<Name extends StepName>(
  context: TabContext,
  target: Target,
  step: Name,
  args: ArgsFor<Name>,
): Promise<Found<StepValue<Name> | NotYet> | undefined> {
  const { tab, progress } = context;
  const tryIn = (frame: Frame, local: Target, framesSearched: boolean): Promise<StepAnswer<StepValue<Name>>> => {
    frame.delivery = { verdict: "unseen" };
    return frame.call(
      "step",
      { target: local, framesSearched, step, args: typeof args === "function" ? args(frame) : args },
      progress,
    ) as Promise<StepAnswer<StepValue<Name>>>;
  };
  let at: FramePath = { frame: await tab.frames.main(progress), path: [] };
  let answer = await tryIn(at.frame, target, false);
  if (answer.found === "frames") {
    const all = await countInFrames(target, context);
    const showing = all.filter(({ count }) => count.shown > 0);
    if (showing.length > 1) throw await ambiguousAcross(showing, target, context);
    const holder = showing[0] ?? all.find(({ count }) => count.hidden > 0);
    if (!holder) return undefined;
    at = holder;
    answer = await tryIn(holder.frame, holder.target, true);
  }
  if (answer.found !== "one") return undefined;
  progress.request.control ??= answer.element.name;
  return { frame: at.frame, path: at.path, element: answer.element, value: answer.value };
}

async function ambiguousAcross(
  holders: FrameMatches[],
  target: Target,
  { session, progress }: TabContext,
): Promise<TabreinError> {
  const matches: ElementSummary[] = [];
  // One after the other, since each hands out refs.
  for (const { frame, target: local } of holders) {
    const readOnly = isReadOnly(session.limits, frame.site);
    matches.push(
      ...(await frame.read("list", { target: local, limit: MAX_LISTED_MATCHES, readOnly }, progress)).matches,
    );
  }
  return ambiguous(
    target,
    matches.slice(0, MAX_LISTED_MATCHES),
    holders.reduce((sum, { count }) => sum + count.shown, 0),
  );
}

/** For a target that matches nothing. A ref that no frame has will never appear, so it fails without waiting. */
export async function checkRefs(target: Target, context: TabContext): Promise<void> {
  const [{ session }, number] = [context, refNumber(firstRef(target))];
  if (number === undefined) return;
  const ref = formatRef(number);
  const isNarrowed = Object.values(target).filter((field) => field !== undefined).length > 1;
  if (isNarrowed && (await countInEach({ ref }, context)).some(({ count }) => count.shown + count.hidden > 0)) return;
  if (number >= session.refs.next || number === 0)
    throw new TabreinError("not_found", `this session has no ref ${ref}`, "take a snapshot, and use a ref from it");
  throw new TabreinError(
    "stale_ref",
    `${ref} is from a page or a frame that this tab no longer shows`,
    "nothing was done; take a snapshot",
    { ref, now: [] },
  );
}

/** Tries again on each change of the page, until `attempt` gives something other than `NotYet`. */
export async function retrying<T>(context: TabContext, target: Target, attempt: () => Promise<T | NotYet>): Promise<T> {
  const { tab, progress } = context;
  const search =
    progress.request.search?.target === target ? progress.request.search : { target, attempts: 0, matchCount: 0 };
  progress.request.search = search;
  const isHopeless = watchForRest(context);
  for (;;) {
    search.attempts++;
    try {
      const outcome = await attempt();
      if (!isNotYet(outcome)) {
        Object.assign(search, { notYet: undefined, matchCount: 1 });
        return outcome;
      }
      Object.assign(search, { notYet: outcome, matchCount: outcome.matchesNothing ? 0 : 1 });
      if (isHopeless(outcome)) throw progress.request.timedOut(progress.request.elapsedMs);
      await untilChange(context, search.attempts);
    } catch (error) {
      const isTemporary =
        error instanceof FrameGone || (error instanceof BlankPage && tab.navigation.pendingUrl !== undefined);
      if (!isTemporary || progress.request.hasActed) throw error;
    }
  }
}

/**
 * Its function tells when waiting is of no use, because the page has been at rest for longer than the reason's patience.
 * Whoever names a timeout, or runs a flow, gets all of that time.
 */
export function watchForRest({ tab, progress: { request } }: TabContext): (notYet: NotYet) => boolean {
  let last = { message: "", version: -1, since: 0, stillSince: 0 };
  return ({ patienceMs = TIMES.patience, message }) => {
    if (patienceMs === 0) return request.elapsedMs > TIMES.tick;
    if (!request.mayGiveUpEarly) return false;
    const [now, { version }] = [Date.now(), tab.state];
    const isBusy =
      message !== last.message || tab.requests.isWaitingSince(-1) || tab.navigation.pendingUrl !== undefined;
    last = {
      message,
      version,
      since: isBusy ? now : last.since,
      stillSince: isBusy || version !== last.version ? now : last.stillSince,
    };
    // A caret that blinks or a clock changes a page for ever.
    return now - last.stillSince > patienceMs || now - last.since > 3 * patienceMs;
  };
}

export async function untilChange({ tab, progress }: TabContext, attempts: number): Promise<void> {
  // A page that never stops changing would keep us, and itself, busy.
  if (attempts > 3) await progress.sleep(Math.min(attempts, 25));
  tab.painter.wake();
  await (await tab.frames.main(progress)).read("nextChange", { ms: attempts === 1 ? 20 : TIMES.tick }, progress);
}

export function notFound(target: Target): NotYet {
  return {
    notYet: "locator_not_found",
    matchesNothing: true,
    message: `nothing matches ${describeTarget(target)}`,
    hint: "look for it with `find`",
  };
}

/** One try, in which a target that matches nothing is one more reason to wait. */
export async function attemptStep<Name extends StepName>(
  context: TabContext,
  target: Target,
  step: Name,
  args: ArgsFor<Name>,
): Promise<Found<StepValue<Name>> | NotYet> {
  const found = await tryStep(context, target, step, args);
  if (!found) {
    await checkRefs(target, context);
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
  context: TabContext,
  target: Target,
  step: Name,
  args: ArgsFor<Name>,
): Promise<Found<StepValue<Name>>> {
  return retrying(context, target, () => attemptStep(context, target, step, args));
}

/** A point of a frame in the main frame's coordinates. With `hit`, every frame on the way has to be uncovered there. */
export async function toViewport(
  { path }: FramePath,
  inner: Point,
  hit: boolean,
  { tab, progress }: TabContext,
): Promise<(Point & { scale: number }) | NotYet> {
  let point = { ...inner, scale: 1 };
  for (const { frame, owner } of path) {
    tab.painter.wake();
    const outer = await frame.read("throughFrame", { key: owner.key, point, hit }, progress);
    if (isNotYet(outer)) return outer;
    point = { ...outer, scale: outer.scale * point.scale };
  }
  return point;
}

/** Boxes of a frame in the main frame's coordinates. */
export async function inViewport(boxes: Box[], at: FramePath, context: TabContext): Promise<Box[]> {
  const origin = boxes[0] && (await toViewport(at, { x: 0, y: 0 }, false, context));
  if (!origin || isNotYet(origin)) return boxes;
  const scaled = (length: number, offset: number = 0): number => Math.round(offset + length * origin.scale);
  return boxes.map(({ x, y, width, height }) => ({
    x: scaled(x, origin.x),
    y: scaled(y, origin.y),
    width: scaled(width),
    height: scaled(height),
  }));
}
