import type { StartParams } from "#protocol/commands/session.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Mode } from "#protocol/session-schemas.ts";
import type { Intent } from "../policy/authorize.ts";
import { nameSites, sitesOf } from "../sessions/named-sites.ts";
import type { Session } from "../sessions/session.ts";
import { openOwnTab } from "../sessions/tab-placement.ts";
import type { Context, SessionContext } from "./handler.ts";
import { leaseUserTab } from "./lease-user-tab.ts";

const START: Intent = { name: "starting a session", effect: "none" };
const ATTACH: Intent = { name: "attaching to the person's tab", effect: "adopt" };

/** Runs work as the next request of a session that is started for it, or of the live one that has the name. */
export function inStartedSession<T>(
  params: StartParams,
  context: Context,
  work: (context: SessionContext) => Promise<T>,
): Promise<T> {
  const {
    services: { sessions },
    client,
    progress,
  } = context;
  const mode = modeOf(params);
  const sites = params.sites === undefined ? undefined : sitesOf(params.sites, "--sites");
  const named = [...(sites ?? []), ...(params.ask_sites === undefined ? [] : sitesOf(params.ask_sites, "--ask-sites"))];
  if (params.name !== undefined && sessions.live(params.name)) {
    const session = sessions.getFor(client, params.name);
    client.sessionIds.add(session.id);
    progress.request.task = session.record;
    return session.enqueue(progress, () => {
      checkSame(session, mode, sites, params);
      nameSites(session, named, params.task);
      return work({ ...context, session, gate: context.gate.with({ session }) });
    });
  }
  const { profile = "full" } = params;
  const starting = context.gate.with({ profile, intent: mode === "attach" ? ATTACH : START });
  // A session that is refused outright is never made, so that its name stays unused.
  const decision = starting.decide({ kind: "new-session" });
  if (decision.verdict === "deny") throw decision.error;
  const session = sessions.create(params, mode ?? (profile === "research" ? "group" : "isolated"), client, sites);
  client.sessionIds.add(session.id);
  nameSites(session, named, params.task);
  progress.request.task = session.record;
  progress.request.canBeRepeated = params.name !== undefined && mode !== "attach";
  const inSession = { ...context, session, gate: starting.with({ session }) };
  const started = session.enqueue(progress, async () => {
    progress.request.activity = "starting the session";
    try {
      await inSession.gate.pass({ kind: "new-session" }, progress);
      const { tab } = await progress.race(
        mode === "attach" ? leaseUserTab(params.tab_id, inSession) : openOwnTab(session, sessions.all),
      );
      await progress.race(tab.cdp.attach());
    } catch (error) {
      await sessions.end(session, "not_started");
      throw error;
    }
    progress.request.activity = "waiting for the page";
    return work(inSession);
  });
  return started.catch(async (error) => {
    // Nobody has learnt its id, so nobody could ever stop it.
    if (params.name === undefined) await sessions.end(session, "not_started");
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
  sites: string[] | undefined,
  { profile, tab_id: tabId, allow_private: allowPrivate }: StartParams,
): void {
  const differences = [
    mode !== undefined && mode !== record.mode && `mode ${record.mode}`,
    profile !== undefined && profile !== record.profile && `profile ${record.profile}`,
    allowPrivate && !record.allowPrivate && record.profile === "research" && "private hosts refused",
    sites && sites.join() !== record.sites?.join() && (record.sites ? `--sites ${record.sites.join()}` : "no --sites"),
    tabId !== undefined && tabId !== record.current?.tabId && `tab ${record.current?.tabId}`,
  ].filter(Boolean);
  if (differences.length > 0)
    throw new TabreinError(
      "invalid_params",
      `session ${id} is live with ${differences.join(" and ")}`,
      "use another name, or stop it first",
    );
}
