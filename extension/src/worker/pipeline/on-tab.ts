import type { AnyCommand } from "#protocol/command.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import type { Target } from "#protocol/target.ts";
import { verbOf } from "#protocol/verbs.ts";
import type { TabContext } from "../actions/context.ts";
import { reportFailedRequests } from "../actions/failed-requests.ts";
import { tryStep } from "../actions/locate.ts";
import { reportEarlierValues } from "../actions/read-back.ts";
import { untilReady, workOf } from "../actions/work.ts";
import type { Progress } from "../base/progress.ts";
import { needRoom } from "../base/session-storage.ts";
import { announcements } from "../features/announcements.ts";
import { dialogs } from "../features/dialogs.ts";
import { withEvidence } from "../features/evidence.ts";
import { recorder } from "../features/flows/recording.ts";
import { untilPopupIsSafe } from "../features/person/toolbar-popup.ts";
import { prompts } from "../features/prompts.ts";
import { approvalsOf } from "../features/requests/approvals.ts";
import { requestWatch } from "../features/requests/watch.ts";
import type { Intent } from "../policy/authorize.ts";
import { canSee, hostOf } from "../policy/session-limits.ts";
import { coverBorrowedTab } from "../sessions/front-tab.ts";
import type { Lease } from "../sessions/lease.ts";
import { ERROR_MARKS, marksOf, maskPageSecrets } from "./gate-out.ts";
import type { PageContext, SessionContext } from "./handler.ts";

export function intentOf(command: AnyCommand, params: Params): Intent {
  const { name, effect, leastEffect, worksWhenOff } = command;
  const script = command.script?.(params);
  return { name, effect: leastEffect ?? effect, script, verb: verbOf(command), worksWhenOff };
}

/** The pipeline's part of a command in one tab: the gate in, dialogs, recording, evidence, and what happened in the tab. */
export async function onTab<Result>(
  context: SessionContext,
  lease: Lease,
  command: AnyCommand,
  params: Params,
  work: (context: PageContext) => Promise<Result>,
): Promise<Result & TabEvents & { tab_id: number }> {
  const { services, session, progress } = context;
  const { tab } = lease;
  const { secret } = command;
  const secretText = secret && params[secret.flag ?? secret.param] ? String(params[secret.param] ?? "") : undefined;
  const intent = { ...intentOf(command, params), secretId: secretText && (await secretIdOf(secretText)) };
  const findControl = (limited: Progress): Promise<unknown> | undefined =>
    isRecord(params.target)
      ? tryStep({ session, lease, tab, progress: limited }, params.target as Target, "find", null)
      : undefined;
  const gate = context.gate.with({ session, lease, intent, findControl });
  const isAction = "page_update" in params;
  // Nobody has seen what a step says of a lost value, so that value still holds the next click back.
  const isLook = !isAction && !progress.request.isStep;
  const watch = requestWatch.of(lease);
  if (secretText !== undefined) {
    needRoom(secretText);
    services.secrets.add(session, lease, secretText);
  }
  progress.request.isEdit = command.edits === true && !params.submit && !String(params.text).includes("\n");
  // A click that closes its own tab has still happened.
  progress.abortWith(lease.signal, () => !progress.request.hasActed);
  try {
    const result = await gate.run(progress, async (attempt) => {
      gate.checkUse();
      if (canSee(session.limits, tab.url)) progress.request.site = hostOf(tab.url);
      if (command.effect === "interact" || command.effect === "browser") {
        await untilPopupIsSafe(tab.id, attempt);
        if (session.record.window) await coverBorrowedTab(services.sessions.all, lease);
        lease.lastActionAt = Date.now();
      }
      if (intent.verb === "script") watch.use.noteScript();
      await watch.ready(attempt);
      const onPage = { ...context, lease, tab, gate, progress: attempt };
      if (isAction) {
        await untilReady(onPage);
        await reportEarlierValues(onPage, "before action");
        const { passage } = progress.request;
        if (passage && !command.edits) passage.wasInDialog = await tab.frames.readMain("notePassage", null, attempt);
      }
      const answering = (): Promise<Result> =>
        dialogs.of(lease).during(params, command.effect === "navigate", attempt, () => attempt.race(work(onPage)));
      return recorder
        .of(lease)
        .during(command, params, onPage, () =>
          approvalsOf(session, services).during({ verb: verbOf(command), effect: command.effect }, lease, attempt, () =>
            watch.hops.during(attempt, answering),
          ),
        );
    });
    // A script's value, or the address that a page has come to, could show what the person is doing.
    if (intent.effect === "script" || intent.effect === "navigate") await gate.untilHoldEnds(progress);
    return {
      tab_id: tab.id,
      ...(await maskPageSecrets(result, marksOf(command), tab)),
      ...(await takeTabEvents({ session, lease, tab }, isLook)),
    };
  } catch (thrown) {
    const error = prompts.of(lease).explain(TabreinError.from(thrown, "cdp_failed"));
    if (hasCode(error, "cdp_failed") && !(await lease.tabExists())) throw lease.goneError();
    const viewing = gate.with({ intent: { name: command.name, effect: "observe" } });
    const { code, message, hint, data } = await withEvidence(error, { session, lease, tab, progress }, viewing);
    throw new TabreinError(code, message, hint, await maskPageSecrets(data, ERROR_MARKS, tab)).withData(
      await takeTabEvents({ session, lease, tab }, isLook),
    );
  }
}

async function secretIdOf(secret: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(secret)), 0, 2).toBase64();
}

async function takeTabEvents(context: Omit<TabContext, "progress">, isLook: boolean): Promise<TabEvents> {
  const { lease, tab } = context;
  workOf(tab).end();
  await reportEarlierValues(context, isLook ? "after look" : "after action");
  reportFailedRequests(context);
  await announcements.of(lease).report();
  prompts.of(lease).report();
  return lease.takeTabEvents();
}
