import { hasCode, messageOf, TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import type { TabContext } from "../actions/context.ts";
import { capture } from "../actions/screenshot.ts";
import { takeSnapshot } from "../actions/snapshot.ts";
import type { Gate } from "../base/gate.ts";
import { Progress } from "../base/progress.ts";
import { canSee } from "../policy/session-limits.ts";
import { consoleCapture } from "./capture/console.ts";

const BUDGET_MS = 1800;
const SNAPSHOT_TOKENS = 1500;
const SCREENSHOT_SIDE = 1024;

/** Adds to a failed action or assertion what the page looked like. Whatever goes wrong in that, the error stays. */
export async function withEvidence(error: TabreinError, context: TabContext, gate: Gate): Promise<TabreinError> {
  const { search, isAssertion, elapsedMs, cdpMs } = context.progress.request;
  const isAboutThePage = hasCode(error, "timeout", "ambiguous_target", "stale_ref", "value_rejected");
  if (!isAboutThePage || !(search || isAssertion)) return error;

  const { session, lease, tab } = context;
  if (session.hold.kind) return error;
  const progress = new Progress({ timeoutMs: BUDGET_MS, gate });
  progress.abortWith(session.ended);
  const problems: string[] = [];
  const collect = async <T>(what: string, work: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await progress.race(work());
    } catch (problem) {
      problems.push(`${what}: ${messageOf(problem)}`);
      return undefined;
    }
  };
  const inPage = async (): Promise<[ElementSummary[] | undefined, string | undefined]> => {
    const nothingMatched = search?.notYet?.notYet === "locator_not_found" && search.matchCount === 0;
    const nearest = nothingMatched
      ? await collect("nearest", () => tab.frames.readMain("nearest", { target: search.target }, progress))
      : undefined;
    const snapshot = await collect("snapshot", () =>
      takeSnapshot({ ...context, progress }, { maxTokens: SNAPSHOT_TOKENS, remember: false }),
    );
    return [nearest, snapshot?.text];
  };
  const [[nearest, snapshot], picture, consoleErrors] = await Promise.all([
    inPage(),
    collect("screenshot", () => capture({ format: "png", maxSide: SCREENSHOT_SIDE }, { ...context, progress })),
    collect("console", () => consoleCapture.of(lease).recentErrors(progress)),
  ]);
  progress.finish();

  const evidence = {
    locator: search?.target,
    match_count: error.data.match_count ?? search?.matchCount,
    attempts: search?.attempts,
    url: session.hold.kind || !canSee(session.limits, tab.url) ? "" : tab.url,
    snapshot,
    screenshot: picture?.data,
    console_errors: consoleErrors,
    timings: {
      elapsed_ms: elapsedMs,
      cdp_ms: Math.round(cdpMs),
      collection_ms: context.progress.request.elapsedMs - elapsedMs,
    },
    collection_errors: problems,
  };
  const css = nearest && search?.target.css;
  const hint = [
    nearest?.length ? `the nearest are ${nearest.map(describeElement).join(", ")}` : error.hint,
    css &&
      nearest.some(({ name }) => name.includes(css)) &&
      `for words of the page, write ${quote(`text=${css}`, 130)}`,
  ]
    .filter(Boolean)
    .join("; ");
  return new TabreinError(error.code, error.message, hint, { ...error.data, nearest, evidence });
}
