import type { AnyCommand } from "../../protocol/command.ts";
import { hasCode, TabreinError } from "../../protocol/errors.ts";
import type { Params } from "../../protocol/frames.ts";
import type { Happenings } from "../../protocol/schemas.ts";
import type { Tab } from "../browser/tab.ts";
import { withEvidence } from "./evidence.ts";
import type { PageContext, SessionContext } from "./handler.ts";

/** The pipeline's share of a page command: it readies the tab, and adds what happened there to the result or the error. */
export async function onTab<Result>(
  context: SessionContext,
  tab: Tab,
  command: AnyCommand,
  params: Params,
  work: (context: PageContext) => Promise<Result>,
): Promise<Result & Happenings & { tab_id: number }> {
  const { progress } = context;
  // A click that closes its own tab has still happened.
  progress.follow(tab.closed, () => !progress.trail.committed);
  tab.dialogs.answerWith(
    params.dialog === "accept",
    typeof params.dialog_text === "string" ? params.dialog_text : undefined,
  );
  try {
    const result = await work({ ...context, tab });
    return { tab_id: tab.id, ...result, ...tab.takeHappenings() };
  } catch (thrown) {
    const error = TabreinError.from(thrown, "cdp_failed");
    if (hasCode(error, "cdp_failed") && !(await tab.exists())) throw tab.goneError();
    throw (await withEvidence(error, command, { ...context, tab })).withData(tab.takeHappenings());
  } finally {
    tab.dialogs.actionIsOver();
  }
}
