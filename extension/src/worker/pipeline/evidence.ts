import type { AnyCommand } from "#protocol/command.ts";
import { hasCode, messageOf, TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary } from "#protocol/target.ts";
import { capture } from "../browser/screenshot.ts";
import { takeSnapshot } from "../engine/snapshot.ts";
import { withoutTypedSecrets } from "../qa/masking.ts";
import type { PageContext } from "./handler.ts";
import { Progress } from "./progress.ts";

const BUDGET_MS = 1800;
const SNAPSHOT_TOKENS = 1500;
const SCREENSHOT_SIDE = 1024;

/** Adds to a failed action or assertion what the page looked like. Whatever goes wrong in that, the error stays. */
export async function withEvidence(
  error: TabreinError,
  command: AnyCommand,
  context: PageContext,
): Promise<TabreinError> {
  const { search, elapsedMs, cdpMs } = context.progress.trail;
  const isAboutThePage = hasCode(error, "timeout", "ambiguous_target", "stale_ref", "value_rejected");
  if (!isAboutThePage || (!search && command.name !== "assert" && command.name !== "wait-for")) return error;

  const { tab } = context;
  if (tab.hold.kind) return error;
  const progress = new Progress(BUDGET_MS);
  progress.follow(context.session.ended);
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
      ? await collect("nearest", () => tab.frames.askMain("nearest", { target: search.target }, progress))
      : undefined;
    const snapshot = await collect("snapshot", () =>
      takeSnapshot({ ...context, progress }, { maxTokens: SNAPSHOT_TOKENS, remember: false }),
    );
    return [nearest, snapshot?.text];
  };
  const [[nearest, snapshot], picture, consoleErrors] = await Promise.all([
    inPage(),
    collect("screenshot", () => capture(tab, { format: "png", maxSide: SCREENSHOT_SIDE }, progress)),
    collect("console", () => tab.console.recentErrors(progress)),
  ]);
  progress.finish();

  const evidence = {
    locator: search?.target,
    match_count: error.data.match_count ?? search?.matchCount,
    attempts: search?.attempts,
    url: withoutTypedSecrets(tab.url, tab.session.secrets),
    snapshot,
    screenshot: picture?.data,
    console_errors: consoleErrors,
    timings: {
      elapsed_ms: elapsedMs,
      cdp_ms: Math.round(cdpMs),
      collection_ms: context.progress.trail.elapsedMs - elapsedMs,
    },
    collection_errors: problems,
  };
  const hint = nearest?.length ? `the nearest are ${nearest.map(describeElement).join(", ")}` : error.hint;
  return new TabreinError(error.code, error.message, hint, { ...error.data, nearest, evidence });
}
