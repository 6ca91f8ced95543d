import type { ParamsOf, ResultOf } from "#protocol/command.ts";
import { requestHelp } from "#protocol/commands/person.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { tryStep } from "../actions/locate.ts";
import { type HelpRequest, help } from "../features/person/help.ts";
import { toolbar } from "../features/person/toolbar.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

type Params = ParamsOf<typeof requestHelp>;
type Result = ResultOf<typeof requestHelp>;

/** The person is asked even if a target cannot be highlighted. */
async function highlight(target: Target, context: PageContext): Promise<Result["resolved_targets"][number]> {
  const found = await tryStep(context, target, "highlight", null).catch((error) => {
    if (hasCode(error, "ambiguous_target", "stale_ref", "not_found", "navigation_failed")) return undefined;
    throw error;
  });
  return { matched: found !== undefined, ...found?.element };
}

function hasArrived({ until_url: pattern }: Params, { tab }: PageContext): boolean {
  return pattern !== undefined && new RegExp(pattern).test(tab.url);
}

async function outcomeOf(request: HelpRequest, params: Params, context: PageContext): Promise<Result["outcome"]> {
  const { lease, tab, progress } = context;
  const { arrivals } = tab.navigation;
  const endsAtNavigation = params.until_url === undefined && !params.until_continue && !params.pick;
  const hasMoved = (): boolean => (endsAtNavigation ? tab.navigation.arrivals > arrivals : hasArrived(params, context));
  // Just ahead of the deadline, since running out of time is an outcome here and no error.
  await progress.withTimeout(progress.remainingMs - 30, async (limited) => {
    await Promise.race([request.closed, tab.until(hasMoved, limited)]);
    await limited.race(toolbar.of(lease).checked());
  });
  if (request.answer) return request.answer.outcome;
  return !hasMoved() ? "timed_out" : endsAtNavigation ? "navigated" : "continued";
}

async function ask(params: Params, context: PageContext): Promise<Pick<Result, "outcome" | "note">> {
  const { session, lease, progress, gate } = context;
  gate.checkUse();
  progress.request.hasActed = true;
  const request = help.of(lease).ask(params);
  const outcome = await outcomeOf(request, params, context).catch((error) => {
    const hasAgentGone = hasCode(progress.signal.reason, "connection_lost");
    if (hasAgentGone && request.hasPersonCome) request.keepOpen();
    else request.withdraw(hasAgentGone);
    throw error;
  });
  const note = request.tellNote();
  // After Take over, only the person's own answer hands the session back.
  if (outcome === "continued" && session.hold.kind === "help") session.hold.end();
  // A page that has moved with nobody there must not keep a program waiting.
  if ((outcome === "navigated" && request.hasPersonCome) || (outcome === "timed_out" && request.isWriting)) {
    request.keepOpen();
    session.hold.addNote("the person is still at work, and has the session until they press Continue");
  } else request.withdraw();
  return { outcome, note };
}

export const requestHelpHandler = handle(requestHelp, async (params, context) => {
  const { services, lease, progress } = context;
  if (services.consent.unattended)
    throw new TabreinError(
      "permission_denied",
      "this browser runs unattended, so there is nobody to help",
      "launch it without --headless",
      { reason: "unattended" },
    );
  const resolved: Result["resolved_targets"] = [];
  try {
    for (const target of params.targets) resolved.push(await highlight(target, context));
    // An agent that asks again after `navigated` has waited for the answer to its first request, which is not asked twice.
    const { latest } = help.of(lease);
    if (latest?.prompt === params.prompt && latest.answer && Date.now() - latest.answer.at < progress.request.elapsedMs)
      return { outcome: latest.answer.outcome, note: latest.note, resolved_targets: resolved };
    if (hasArrived(params, context)) return { outcome: "continued" as const, note: null, resolved_targets: resolved };
    return { ...(await ask(params, context)), resolved_targets: resolved, ...(params.pick && { comments: [] }) };
  } finally {
    for (const frame of context.tab.frames.connected) frame.post({ type: "unmark" });
  }
});
