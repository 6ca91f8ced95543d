import type { ClientCommand } from "#protocol/client-side.ts";
import type { Params } from "#protocol/messages.ts";

export function defaultProfile(): string | undefined {
  return process.env.TABREIN_PROFILE || undefined;
}

export function allowsPrivateByDefault(): boolean {
  return /^(?:1|true|yes|on)$/i.test(process.env.TABREIN_ALLOW_PRIVATE?.trim() ?? "");
}

/** Fills in what the environment says, where the command line did not. */
export function withEnvironment({ scope, startsSession, takesDefaultSession }: ClientCommand, params: Params): Params {
  const [session, profile] = [process.env.TABREIN_SESSION, defaultProfile()];
  const takesSession = takesDefaultSession?.(params) ?? (scope !== "browser" && scope !== "client");
  return {
    ...(session && takesSession && { session_id: session }),
    ...(startsSession && profile && { profile }),
    ...(startsSession && allowsPrivateByDefault() && { allow_private: true }),
    ...params,
  };
}
