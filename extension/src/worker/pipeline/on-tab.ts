import type { AnyCommand } from "#protocol/command.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params } from "#protocol/messages.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import type { Tab } from "../browser/tab.ts";
import { stepFor } from "../flows/recording.ts";
import { Interrupted } from "../person/hold.ts";
import { clear, type Intent } from "../policy/clearance.ts";
import { withSafeAddresses } from "../qa/masking.ts";
import { withEvidence } from "./evidence.ts";
import type { PageContext, SessionContext } from "./handler.ts";
import { Progress } from "./progress.ts";

/** The pipeline's share of a page command: the person's hold, their rule for the site, and what happened in the tab. */
export async function onTab<Result>(
  context: SessionContext,
  tab: Tab,
  command: AnyCommand,
  params: Params,
  work: (context: PageContext) => Promise<Result>,
): Promise<Result & TabEvents & { tab_id: number }> {
  const { progress } = context;
  const intent: Intent = {
    name: command.name,
    effect: command.leastEffect ?? command.effect,
    script: typeof params.expression === "string" ? params.expression : undefined,
  };
  const onPage = { ...context, tab, intent };
  // A click that closes its own tab has still happened.
  progress.follow(tab.closed, () => !progress.trail.committed);
  try {
    const result = await whenAgentHasTab(onPage, async (attempt) => {
      // Leaving a page is allowed whatever its rule is. Where the tab goes is checked by itself.
      if (intent.effect !== "navigate") await clear(attempt, intent, tab.url);
      await attempt.progress.race(context.core.netRules.sync(context.core));
      tab.dialogs.answerWith(
        params.dialog === "accept",
        typeof params.dialog_text === "string" ? params.dialog_text : undefined,
      );
      const record = tab.lease.recording && (await stepFor(command.name, params, attempt));
      const done = await work(attempt);
      record?.();
      return done;
    });
    // A script's value, or the address that a page has come to, would be a look at what the person is doing.
    if (intent.effect === "script" || intent.effect === "navigate") await tab.hold.over(progress);
    return withSafeAddresses({ tab_id: tab.id, ...result, ...tab.takeHappenings() }, context.session.secrets);
  } catch (thrown) {
    const error = TabreinError.from(thrown, "cdp_failed");
    if (hasCode(error, "cdp_failed") && !(await tab.exists())) throw tab.goneError();
    throw (await withEvidence(error, command, onPage)).withData(tab.takeHappenings());
  } finally {
    tab.dialogs.actionIsOver();
  }
}

/** Work that a hold interrupts before it has acted starts again afterwards, so that its target is checked afresh. */
async function whenAgentHasTab<Result>(
  context: PageContext,
  work: (attempt: PageContext) => Promise<Result>,
): Promise<Result> {
  const { tab, progress } = context;
  for (;;) {
    await tab.hold.over(progress);
    const attempt = new Progress(LIMITS.timeoutMs * 2, progress);
    attempt.follow(tab.hold.next, () => !progress.trail.committed);
    try {
      return await work({ ...context, progress: attempt });
    } catch (error) {
      if (!(error instanceof Interrupted) || progress.trail.committed) throw error;
    } finally {
      attempt.finish();
    }
  }
}
