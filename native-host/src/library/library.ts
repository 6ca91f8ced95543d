import { randomUUID } from "node:crypto";
import rows from "virtual:command-table";
import type { EventMessage, Params } from "#protocol/messages.ts";
import type { CommandRow } from "../cli/command-table.ts";
import { Client } from "../client/client.ts";
import type { CallOptions } from "../client/connection.ts";
import { defaultProfile } from "../client/environment.ts";
import { perform } from "../client/perform.ts";
import type { Commands, SessionCommands, SessionStartParams, SessionStartResult } from "./command-types.ts";
import { methodName } from "./method-name.ts";

export { type ErrorCode, TabreinError } from "#protocol/errors.ts";
export type { EventMessage as EventFrame, Timing } from "#protocol/messages.ts";
export type { Target } from "#protocol/target.ts";
export type { CallOptions } from "../client/connection.ts";
export type * from "./command-types.ts";

export interface ConnectOptions {
  /** The agent's name, which the person sees. */
  name?: string;
  /** A browser's name or id. By default `TABREIN_BROWSER`, or the only browser there is. */
  browser?: string;
  /** By default, sessions are this connection's alone and end with it. With `false` they are like the CLI's. */
  ownsSessions?: boolean;
  onEvent?: (event: EventMessage) => void;
}

export type Session = SessionCommands & {
  readonly id: string;
  readonly started: SessionStartResult;
  /** Ends the session: its own tabs close, and the person's are released. */
  stop(): Promise<void>;
};

export type Tabrein = Commands & {
  /** Starts a session, or reuses the live one of that name, and gives its commands. */
  session(params?: SessionStartParams, options?: CallOptions): Promise<Session>;
  /** One wire request, as it is: no file is read or written. */
  call(method: string, params?: Params, options?: CallOptions): Promise<unknown>;
  /** Closes the connection, which ends the owned sessions. Until then, the connection keeps the process running. */
  close(): Promise<void>;
};

/** Gives every command as a method. The browser is looked for at the first call. */
export function connect({ name, browser, ownsSessions = true, onEvent }: ConnectOptions = {}): Tabrein {
  const client = new Client({
    name: name || process.env.TABREIN_AGENT || "tabrein library",
    ownerId: ownsSessions ? randomUUID() : undefined,
    browser,
    onEvent,
  });
  const methods = (commands: CommandRow[], bound: Params): Commands =>
    Object.fromEntries(
      commands.map((row) => [
        methodName(row.name),
        (params?: object, options?: CallOptions) =>
          perform(client, row, { ...profileFor(row), ...params, ...bound }, options),
      ]),
    );

  const all = methods(rows, {});

  async function session(params?: SessionStartParams, options?: CallOptions): Promise<Session> {
    const started = (await all.sessionStart?.(params, options)) as SessionStartResult;
    const bound = { session_id: started.session_id };
    return Object.assign(methods(rows.filter(takesSession), bound), {
      id: started.session_id,
      started,
      stop: async () => void (await all.sessionStop?.(bound)),
    });
  }

  return Object.assign(all, { session, call: client.call.bind(client), close: () => client.close() });
}

function takesSession({ args, flags }: CommandRow): boolean {
  return [...args, ...flags].some(({ param }) => param === "session_id");
}

/** Whoever runs a script can choose its sessions' default profile, as with the CLI. */
function profileFor({ startsSession }: CommandRow): Params {
  const profile = defaultProfile();
  return profile && startsSession ? { profile } : {};
}
