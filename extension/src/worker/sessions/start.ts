import type { Mode, Started, StartParams } from "#protocol/commands/session.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Core } from "../core.ts";
import type { Context } from "../pipeline/handler.ts";
import { checkAdmitted } from "../policy/clearance.ts";
import { permit } from "../policy/profile.ts";
import { leasePersonsTab } from "./borrowing.ts";
import { openOwnTab } from "./places.ts";
import type { Session } from "./session.ts";

/** Runs work as the next request of a session that is started for it, or of the live one that has the name. */
export function inStartedSession<T>(
  params: StartParams,
  context: Context,
  work: (session: Session, isNew: boolean) => Promise<T>,
): Promise<T> {
  const { core, client, progress } = context;
  const mode = modeOf(params);
  if (params.name !== undefined && core.sessions.live(params.name)) {
    const session = core.sessions.driven(params.name, client);
    return session.inTurn(progress, () => {
      checkSame(session, mode, params);
      return work(session, false);
    });
  }
  const { profile = "full" } = params;
  checkAdmitted(profile, core.settings.now);
  if (mode === "attach") permit({ profile }, { name: "attaching to the person's tab", effect: "adopt" });
  const session = core.sessions.create(params, mode ?? (profile === "research" ? "group" : "isolated"), client);
  const started = session.inTurn(progress, async () => {
    progress.trail.doing = "starting the session";
    try {
      if (core.consent.standing.latched)
        await core.consent.ask({ kind: "resume", agent: client.name }, "a new session after Stop", progress);
      await progress.race(
        mode === "attach"
          ? leasePersonsTab(params.tab_id, { ...context, session })
          : openOwnTab(session, core.sessions.all),
      );
      await progress.race(session.tab().debuggee.attach());
    } catch (error) {
      await core.sessions.end(session, "not_started");
      throw error;
    }
    progress.trail.doing = "waiting for the page";
    return work(session, true);
  });
  return started.catch(async (error) => {
    // Nobody has learnt its id, so nobody could ever stop it.
    if (params.name === undefined) await core.sessions.end(session, "not_started");
    throw error;
  });
}

function modeOf({ mode, tab, tab_id: tabId }: StartParams): Mode | undefined {
  const namesTab = tab !== undefined || tabId !== undefined;
  if (tab !== undefined && tabId !== undefined)
    throw new TabreinError("invalid_params", "both --tab and --tab-id were given", "give one of them");
  if (mode === "attach" && !namesTab)
    throw new TabreinError(
      "invalid_params",
      "attach mode needs a tab",
      "add --tab active, or --tab-id with an id from `tab list`",
    );
  if (namesTab && mode !== undefined && mode !== "attach")
    throw new TabreinError(
      "invalid_params",
      `${mode} mode opens tabs of its own`,
      "use --mode attach, or leave the tab out",
    );
  return namesTab ? "attach" : mode;
}

function checkSame(
  { id, record }: Session,
  mode: Mode | undefined,
  { profile, tab_id: tabId, allow_private: allowPrivate }: StartParams,
): void {
  const differences = [
    mode !== undefined && mode !== record.mode && `mode ${record.mode}`,
    profile !== undefined && profile !== record.profile && `profile ${record.profile}`,
    allowPrivate && !record.allowPrivate && record.profile === "research" && "private hosts refused",
    tabId !== undefined && tabId !== record.current?.tabId && `tab ${record.current?.tabId}`,
  ].filter(Boolean);
  if (differences.length > 0)
    throw new TabreinError(
      "invalid_params",
      `session ${id} is live with ${differences.join(" and ")}`,
      "use another name, or stop it first",
    );
}

export function describeStarted({ id, record, tabs }: Session, { identity }: Core): Started {
  const tabId = record.current?.tabId ?? null;
  return {
    session_id: id,
    browser_instance_id: identity.id,
    mode: record.mode,
    profile: record.profile,
    agent_window_id: record.window?.id ?? null,
    attached_tab_id: record.mode === "attach" ? tabId : null,
    tab_id: tabs.has(tabId ?? -1) ? tabId : null,
  };
}
