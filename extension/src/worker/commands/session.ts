import { snapshot } from "#protocol/commands/seeing.ts";
import {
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
import type { Core } from "../core.ts";
import { goTo } from "../engine/load.ts";
import { takeSnapshot } from "../engine/snapshot.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { onTab } from "../pipeline/on-tab.ts";
import { describeSessions } from "../sessions/describe.ts";
import type { Session } from "../sessions/session.ts";
import { describeStarted, inStartedSession } from "../sessions/start.ts";

async function firstSnapshot(context: PageContext, maxTokens?: number): Promise<FirstSnapshot> {
  const { url, title, document_version, text, ref_count, truncated } = await takeSnapshot(context, { maxTokens });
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
  const { core } = context;
  const { session_id: id, name = id } = params;
  const url = parseWebUrl(params.url);
  if (id !== undefined && name !== id)
    throw new TabreinError("invalid_params", "open got a session and another name", "give one of them");
  // A name can be used again. An id that was given out stands for one session, and that one is over.
  const cause = name === undefined ? undefined : core.sessions.causeOfEnd(name);
  if (cause && !cause.data.named) throw cause;
  return inStartedSession({ ...params, name }, context, (session) =>
    onTab({ ...context, session }, session.tab(), open, params, async (onPage) => {
      const { status } = await goTo(url, params.wait_until, onPage);
      return { ...describeStarted(session, core), status, ...(await firstSnapshot(onPage, params.max_tokens)) };
    }),
  );
});

export const sessionStartHandler = handle(sessionStart, (params, context) =>
  inStartedSession(params, context, async (session) => ({
    ...describeStarted(session, context.core),
    ...(params.snapshot && (await onTab({ ...context, session }, session.tab(), snapshot, {}, firstSnapshot))),
  })),
);

async function stop(sessions: Session[], core: Core): Promise<Stopped> {
  const result: Stopped = { stopped: [], failed: [], returned_tab_ids: [] };
  await Promise.all(
    sessions.map(async (session) => {
      try {
        const returned = await core.sessions.end(session, "stopped");
        result.returned_tab_ids.push(...returned);
        result.stopped.push(session.id);
      } catch (error) {
        result.failed.push({ session_id: session.id, message: messageOf(error) });
      }
    }),
  );
  return result;
}

export const sessionStopHandler = handle(sessionStop, ({ session_id: id }, { core }) =>
  stop([core.sessions.named(id)], core),
);

export const sessionStopAllHandler = handle(sessionStopAll, (_, { core }) => stop(core.sessions.all, core));

export const sessionListHandler = handle(sessionList, (_, { core }) => describeSessions(core));
