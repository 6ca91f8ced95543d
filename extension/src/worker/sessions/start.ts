import type { Mode, Started, StartParams } from "../../protocol/commands/session.ts";
import { TabreinError } from "../../protocol/errors.ts";
import { bareUrl, isWebUrl } from "../../protocol/url.ts";
import type { Core } from "../core.ts";
import type { Context } from "../pipeline/handler.ts";
import { permit } from "../policy/profile.ts";
import { newLease, targetIds } from "./lease.ts";
import { openOwnTab, personsWindows } from "./places.ts";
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
  if (mode === "attach")
    permit({ profile: params.profile ?? "full" }, { name: "attaching to the person's tab", effect: "adopt" });
  const session = core.sessions.create(params, mode ?? "isolated", client);
  const started = session.inTurn(progress, async () => {
    progress.trail.doing = "starting the session";
    try {
      await progress.race<unknown>(
        mode === "attach" ? attach(session, params.tab_id, context) : openOwnTab(session, core.sessions.all),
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

function checkSame({ id, record }: Session, mode: Mode | undefined, { profile, tab_id: tabId }: StartParams): void {
  const differences = [
    mode !== undefined && mode !== record.mode && `mode ${record.mode}`,
    profile !== undefined && profile !== record.profile && `profile ${record.profile}`,
    tabId !== undefined && tabId !== record.current?.tabId && `tab ${record.current?.tabId}`,
  ].filter(Boolean);
  if (differences.length > 0)
    throw new TabreinError(
      "invalid_params",
      `session ${id} is live with ${differences.join(" and ")}`,
      "use another name, or stop it first",
    );
}

async function attach(session: Session, tabId: number | undefined, { core }: Context): Promise<void> {
  const [tab, targets] = await Promise.all([
    tabId === undefined ? activeTab(core) : chrome.tabs.get(tabId).catch(() => undefined),
    targetIds(),
  ]);
  if (tab?.id === undefined)
    throw new TabreinError(
      "not_found",
      tabId === undefined ? "the person has no window open" : `there is no tab ${tabId}`,
      "`tab list` shows the tabs",
    );
  const url = tab.url || tab.pendingUrl || "";
  if (!isWebUrl(url))
    throw new TabreinError(
      "permission_denied",
      `tab ${tab.id} shows a ${bareUrl(url)} page, which is off limits to agents`,
      "attach to an http or https page, or start a session with tabs of its own",
    );
  const holder = core.sessions.holderOf(tab.id);
  if (holder)
    throw new TabreinError(
      "tab_leased",
      `tab ${tab.id} belongs to session ${holder.session.id}`,
      "use another tab, or wait until that session ends",
      { session_id: holder.session.id },
    );
  session.ended.throwIfAborted();
  session.add(newLease(tab.id, targets.get(tab.id) ?? "", "person", url));
  if (tab.discarded) await chrome.tabs.reload(tab.id);
}

async function activeTab({ sessions }: Core): Promise<chrome.tabs.Tab | undefined> {
  const [window] = await personsWindows(sessions.all);
  return window?.tabs?.find(({ active }) => active);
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
