import { formatDuration } from "#protocol/duration.ts";
import type { ElementState } from "#protocol/element-states.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import { describeTarget, firstRef, refNumber, type Target } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { type Expectation, isNotYet } from "../../common/page-api.ts";
import { FrameGone } from "../cdp/frame.ts";
import type { TabContext } from "./context.ts";
import { checkRefs, countInFrames, notFound, tryStep, untilChange, watchForRest } from "./locate.ts";

export interface Observation {
  passed: boolean;
  actual: unknown;
  match_count: number;
}

export interface Check {
  /** Such as `text_equals`. */
  name: string;
  subject: string;
  expected: unknown;
  target?: Target;
  observe(context: TabContext): Promise<Observation>;
}

export function elementCheck(target: Target, expectation: Expectation): Check {
  const [name, expected] =
    expectation.kind === "state" ? [expectation.state, expectation.state] : [expectation.kind, expectation.text];
  const observe = async (context: TabContext): Promise<Observation> => {
    if (name === "hidden" || name === "detached") {
      const { visible, all } = await countMatches(target, context);
      return {
        passed: (name === "hidden" ? visible : all) === 0,
        actual: all === 0 ? "detached" : name === "detached" ? "attached" : visible > 0 ? "visible" : "hidden",
        match_count: all,
      };
    }
    const found = await tryStep(context, target, "examine", expectation);
    if (!found) await checkRefs(target, context);
    if (!found) return { passed: false, actual: expectation.kind === "state" ? "detached" : null, match_count: 0 };
    return isNotYet(found.value)
      ? { passed: name === "attached", actual: "hidden", match_count: (await countMatches(target, context)).all }
      : { ...found.value, match_count: 1 };
  };
  return { name, subject: describeTarget(target), expected, target, observe };
}

/** For waiting: any of several matches will do. */
export function anyElementCheck(target: Target, state: ElementState): Check {
  const strict = elementCheck(target, { kind: "state", state });
  if (state !== "visible" && state !== "attached") return strict;
  const observe = (context: TabContext): Promise<Observation> =>
    strict.observe(context).catch(async (error) => {
      if (!hasCode(error, "ambiguous_target")) throw error;
      const { visible, all } = await countMatches(target, context);
      const passed = (state === "visible" ? visible : all) > 0;
      return { passed, actual: passed ? state : "hidden", match_count: all };
    });
  return { ...strict, observe };
}

export function countCheck(target: Target, expected: number): Check {
  const observe = async (context: TabContext): Promise<Observation> => {
    const { shown } = await countMatches(target, context);
    return { passed: shown === expected, actual: shown, match_count: shown };
  };
  return { name: "count", subject: describeTarget(target), expected, target, observe };
}

export function urlCheck(name: string, expected: string, passes: (url: string) => boolean): Check {
  return {
    name,
    subject: "the tab",
    expected,
    observe: async ({ tab, progress }) => {
      progress.gate?.checkView(tab.url);
      return { passed: passes(tab.url), actual: tab.url, match_count: 0 };
    },
  };
}

/** What a stale ref stood for is not in the page any more. */
async function countMatches(
  target: Target,
  context: TabContext,
): Promise<{ shown: number; visible: number; all: number }> {
  if ((refNumber(target.ref) ?? 0) >= context.session.refs.next) await checkRefs(target, context);
  const frames = await countInFrames(target, context).catch((error) => {
    if (hasCode(error, "stale_ref") && error.data.ref === firstRef(target)) return [];
    throw error;
  });
  const sum = (field: "shown" | "hidden" | "visible"): number =>
    frames.reduce((total, { count }) => total + count[field], 0);
  return { shown: sum("shown"), visible: sum("visible"), all: sum("shown") + sum("hidden") };
}

/** Observes on each change of the page until the check passes. At the deadline it fails with what was seen last. */
export async function untilItPasses(check: Check, context: TabContext): Promise<Observation> {
  const { tab, progress } = context;
  const { name, subject, expected, target } = check;
  const { request } = progress;
  request.isAssertion = true;
  const isHopeless = watchForRest(context);
  for (let attempts = 1; ; attempts++) {
    try {
      const seen = await check.observe(context);
      if (seen.passed) return seen;
      const { actual, match_count } = seen;
      const isMissing = target !== undefined && match_count === 0 && name !== "count";
      const notYet = isMissing ? notFound(target) : undefined;
      if (target) request.search = { target, attempts, matchCount: match_count, notYet };
      request.timeoutError = (): TabreinError => {
        const show = (value: unknown): string =>
          typeof value === "string" && name !== expected ? quote(value, 200) : String(value);
        const wanted =
          name === expected
            ? `to be ${name}`
            : `to have ${name
                .replace(/_equals$/, "")
                .replace("_contains", " containing")
                .replace("_matches", " matching")} ${show(expected)}`;
        const message = `expected ${subject} ${wanted}, but ${isMissing ? "nothing matches" : `it is ${show(actual)}`} (waited ${formatDuration(request.elapsedMs)})`;
        const data = {
          reason: "assertion_failed",
          failed_check: name,
          elapsed_ms: request.elapsedMs,
          last_state: actual,
          expected,
          actual,
          match_count,
        };
        const hint = notYet?.patienceMs ? notYet.hint : "take a snapshot to see why, or allow a longer --timeout";
        return new TabreinError("timeout", message, hint, data);
      };
      if (notYet && isHopeless(notYet)) throw request.timeoutError();
      const { url } = tab;
      await (target ? untilChange(context, attempts) : tab.until(() => tab.url !== url, progress));
    } catch (error) {
      if (!(error instanceof FrameGone)) throw error;
    }
  }
}
