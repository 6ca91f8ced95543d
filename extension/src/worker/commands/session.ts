import { snapshot } from "#protocol/commands/seeing.ts";
import {
  askSites,
  type FirstSnapshot,
  open,
  type Stopped,
  sessionList,
  sessionStart,
  sessionStop,
  sessionStopAll,
} from "#protocol/commands/session.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { parseWebUrl } from "#protocol/url.ts";
import { type SnapshotOptions, takeSnapshot } from "../actions/snapshot.ts";
import { beforeClosing } from "../features/closing.ts";
import { goWithLogin } from "../features/requests/go-with-login.ts";
import type { Services } from "../features/services.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { onTab } from "../pipeline/on-tab.ts";
import { inStartedSession } from "../pipeline/start-session.ts";
import { canSee, levelAt } from "../policy/session-limits.ts";
import { describeSession, describeStarted } from "../sessions/describe.ts";
import { askForNamedSites } from "../sessions/grants.ts";
import { nameSites, sitesOf } from "../sessions/named-sites.ts";
import type { Session } from "../sessions/session.ts";

async function firstSnapshot(context: PageContext, options: SnapshotOptions = {}): Promise<FirstSnapshot> {
  const { url, title, document_version, text, ref_count, truncated } = await takeSnapshot(context, options);
  return {
    url,
    title,
    document_version,
    snapshot_text: text,
    snapshot_ref_count: ref_count,
    snapshot_truncated: truncated,
  };
}

export const openHandler = handle(open, (params, context) => {
  const { sessions, identity } = context.services;
  const { session_id: id, name = id } = params;
  const url = parseWebUrl(params.url);
  if (id !== undefined && name !== id)
    throw new TabreinError("invalid_params", "open got a session and another name", "give one of them");
  // A name can be used again, but the generated id of a session that has ended cannot.
  const cause = name === undefined ? undefined : sessions.causeOfEnd(name);
  if (cause && !cause.data.named) throw cause;
  return inStartedSession({ ...params, name }, context, (inSession) =>
    onTab(inSession, inSession.session.lease(), open, params, async (onPage) => {
      if (params.ask_sites !== undefined) {
        onPage.gate.checkNavigation(url);
        await askForNamedSites(onPage.session, onPage.progress, context.services);
      }
      const { status, reached } = await goWithLogin(url, params, onPage);
      return {
        ...describeStarted(onPage.session, identity.id),
        status,
        reached,
        ...(await firstSnapshot(
          onPage,
          params.view === "none"
            ? { view: "screen", remember: false }
            : { view: params.view, maxTokens: params.max_tokens },
        )),
        ...(params.view === "none" && { snapshot_text: "", snapshot_ref_count: 0 }),
      };
    }),
  );
});

export const sessionStartHandler = handle(sessionStart, (params, context) =>
  inStartedSession(params, context, async (inSession) => {
    const { session, progress, services } = inSession;
    if (params.ask_sites !== undefined) await askForNamedSites(session, progress, services);
    return {
      ...describeStarted(session, services.identity.id),
      ...(params.snapshot && (await onTab(inSession, session.lease(), snapshot, {}, firstSnapshot))),
    };
  }),
);

export const askSitesHandler = handle(askSites, async (params, { session, progress, services }) => {
  const sites = sitesOf(params.sites, "the list");
  nameSites(session, sites);
  await askForNamedSites(session, progress, services);
  return {
    sites: sites.map((site) => {
      const level = canSee(session.limits, `http://${site}`) ? levelAt(session.limits, `http://${site}`) : "block";
      return { site, level: level === "block" || level === "undecided" ? ("none" as const) : level };
    }),
  };
});

async function stop(sessions: Session[], services: Services): Promise<Stopped> {
  const result: Stopped = { stopped: [], failed: [], returned_tab_ids: [] };
  await Promise.all(
    sessions.map(async (session) => {
      try {
        for (const lease of session.leases.values()) {
          const { failed_requests: failed, notes } = await beforeClosing(session, lease);
          if (failed) result.failed_requests = [...(result.failed_requests ?? []), ...failed];
          if (notes) result.notes = [...(result.notes ?? []), ...notes];
        }
        const returned = await services.sessions.end(session, "stopped");
        result.returned_tab_ids.push(...returned);
        result.stopped.push(session.id);
      } catch (error) {
        result.failed.push({ session_id: session.id, message: messageOf(error) });
      }
    }),
  );
  return result;
}

export const sessionStopHandler = handle(sessionStop, ({ session_id: id }, { services, progress }) => {
  const session = services.sessions.get(id);
  progress.request.task = session.record;
  return stop([session], services);
});

export const sessionStopAllHandler = handle(sessionStopAll, (_, { services }) => stop(services.sessions.all, services));

export const sessionListHandler = handle(sessionList, (_, { services: { sessions, identity }, client }) =>
  Promise.all(sessions.started.map((session) => describeSession(session, identity.id, client))),
);
