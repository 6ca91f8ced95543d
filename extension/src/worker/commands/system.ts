import { browsers, cancel, ping, status, waitMs } from "#protocol/commands/system.ts";
import { TabreinError } from "#protocol/errors.ts";
import { VERSION } from "#protocol/version.ts";
import type { Core } from "../core.ts";
import { handle } from "../pipeline/handler.ts";
import { describeSessions } from "../sessions/describe.ts";

export const pingHandler = handle(ping, ({ session_id: id }, { core: { sessions } }) => {
  if (id === undefined) return { pong: true as const };
  return {
    pong: true as const,
    session: sessions.live(id)
      ? ("live" as const)
      : sessions.causeOfEnd(id)
        ? ("ended" as const)
        : ("unknown" as const),
  };
});

function browserInfo({ identity, sessions }: Core): {
  browser_instance_id: string;
  name: string;
  version: string;
  user_agent: string;
  session_count: number;
} {
  return {
    browser_instance_id: identity.id,
    name: identity.name,
    version: VERSION,
    user_agent: navigator.userAgent,
    session_count: sessions.all.length,
  };
}

export const statusHandler = handle(status, async (_, { core }) => ({
  connected: true as const,
  ...browserInfo(core),
  sessions: await describeSessions(core),
}));

export const browsersHandler = handle(browsers, (_, { core }) => [browserInfo(core)]);

export const cancelHandler = handle(cancel, ({ rpc_id: id }, { client }) => {
  const request = client.requests.get(id);
  const hint = request?.trail.committed ? "it may have had an effect: take a snapshot" : "nothing was done";
  request?.abort(new TabreinError("cancelled", "the request was cancelled", hint));
  return { cancelled: request !== undefined };
});

export const waitMsHandler = handle(waitMs, async ({ duration_ms: duration }, { progress }) => {
  progress.trail.doing = "waiting, as it was told to";
  await progress.sleep(duration);
  return { waited_ms: duration };
});
