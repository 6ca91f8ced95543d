import { comments } from "#protocol/commands/person.ts";
import type { StartParams } from "#protocol/commands/session.ts";
import { hasCode } from "#protocol/errors.ts";
import { siteOf } from "#protocol/site-rules.ts";
import type { Comment } from "../features/comments/comments.ts";
import { type Context, handle, type SessionContext } from "../pipeline/handler.ts";
import { leaseUserTab } from "../pipeline/lease-user-tab.ts";
import { inStartedSession } from "../pipeline/start-session.ts";
import { denialReason, NO_GRANTS, originOf } from "../policy/session-limits.ts";
import { describeStarted } from "../sessions/describe.ts";

const LOOKING = { name: "comments", effect: "observe" } as const;

/** Those that a session of this name could take, whether or not it is live yet. */
function sentTo(name: string | undefined, { services: { comments, sessions, settings } }: Context): Comment[] {
  const limits = sessions.live(name ?? "")?.limits ?? {
    settings: settings.current,
    grants: NO_GRANTS,
    profile: "full",
  };
  return comments.all.filter(
    ({ isSent, to, tabId, url }) =>
      isSent &&
      (to ?? sessions.leaseOf(tabId)?.session.id ?? name) === name &&
      !denialReason(limits, url) &&
      !limits.grants.refused.includes(siteOf(url) ?? ""),
  );
}

/** Ends just ahead of the deadline, since that nothing has come is an answer here and no error. */
async function untilSent(name: string | undefined, context: Context): Promise<void> {
  const { progress, services } = context;
  const { promise, resolve } = Promise.withResolvers<void>();
  const stop = services.comments.events.on("change", () => sentTo(name, context).length > 0 && resolve());
  await progress.withTimeout(progress.remainingMs - 30, (limited) => limited.race(promise)).finally(stop);
}

/** Undefined when the tab has been closed, or has gone to another site. */
async function tabOf({ tabId, url }: Comment): Promise<number | undefined> {
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  return originOf(tab?.url ?? "") === originOf(url) ? tabId : undefined;
}

async function goTo(tabId: number, context: SessionContext): Promise<void> {
  const { session, progress } = context;
  const lease =
    session.leases.get(tabId) ?? (session.record.mode === "attach" ? undefined : await leaseUserTab(tabId, context));
  if (!lease) return;
  await progress.race(lease.tab.cdp.attach());
  session.select(lease);
}

/** It only makes them the session's. The pipeline puts them into the reply, as it would into any other. */
export const commentsHandler = handle(comments, async ({ wait, session_id: id, ...start }, context) => {
  const { services, progress } = context;
  const name = start.name ?? id;
  if (name !== undefined && services.sessions.live(name))
    context.gate.with({ session: services.sessions.getFor(context.client, name) }).check({ kind: "browser" });
  if (wait && sentTo(name, context).length === 0) await untilSent(name, context);
  const sent = sentTo(name, context);
  if (!sent[0]) return { comments: [] };
  const tabId = await tabOf(sent[0]);
  if (tabId !== undefined) context.gate.grantTab({ tabId, origin: originOf(sent[0].url) });
  const params: StartParams = { ...start, name, tab_id: services.sessions.live(name ?? "") ? undefined : tabId };
  return inStartedSession(params, context, async (inSession) => {
    const { session, gate } = inSession;
    await gate.pass({ kind: "session" }, progress);
    if (tabId !== undefined) await goTo(tabId, inSession);
    for (const site of new Set(sent.flatMap(({ url, site }) => [originOf(url), site])))
      await gate
        .with({ intent: LOOKING })
        .pass({ kind: "document", url: site }, progress)
        .catch(
          (error) =>
            (hasCode(error, "permission_denied") && site !== originOf(sent[0]?.url ?? "")) || Promise.reject(error),
        );
    services.comments.change((comment) => sent.includes(comment) && comment.to === undefined, { to: session.id });
    return { ...describeStarted(session, services.identity.id), comments: [] };
  });
});
