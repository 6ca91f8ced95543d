import { browsers, cancel, ping, status, waitMs } from "#protocol/commands/system.ts";
import { TabreinError } from "#protocol/errors.ts";
import { VERSION } from "#protocol/version.ts";
import type { Services } from "../features/services.ts";
import { handle } from "../pipeline/handler.ts";
import { describeSession } from "../sessions/describe.ts";

export const pingHandler = handle(ping, ({ session_id: id }, { services: { sessions } }) => {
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

function browserInfo({ identity, sessions }: Services): {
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

export const statusHandler = handle(status, async (_, { services, client }) => ({
  connected: true as const,
  ...browserInfo(services),
  sessions: await Promise.all(
    services.sessions.started.map((session) => describeSession(session, services.identity.id, client)),
  ),
}));

export const browsersHandler = handle(browsers, (_, { services }) => [browserInfo(services)]);

export const cancelHandler = handle(cancel, ({ rpc_id: id }, { client }) => {
  const progress = client.requests.get(id);
  const hint = progress?.request.hasActed ? "it may have had an effect: take a snapshot" : "nothing was done";
  progress?.abort(new TabreinError("cancelled", "the request was cancelled", hint));
  return { cancelled: progress !== undefined };
});

export const waitMsHandler = handle(waitMs, async ({ duration_ms: duration }, { progress }) => {
  progress.request.activity = "waiting, as it was told to";
  await progress.sleep(duration);
  return { waited_ms: duration };
});
