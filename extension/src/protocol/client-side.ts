import type { Params } from "./messages.ts";
import type { Lines, PrintOptions } from "./print.ts";

/**
 * The part of a command's definition that clients run. The CLI is built with this part alone, because loading zod would
 * slow every call, so its functions must not use a schema.
 */
export interface ClientSide<Result = unknown> {
  files?: { reads?: InputFiles; writes?: OutputFile };
  secret?: SecretParam;
  /** The result as text, with `path` when a file was written. By default its fields, as `name=value`. */
  print?(result: Result & { path?: string }, options: PrintOptions): Lines;
  /** Replaces the one request that a client would send. */
  send?(params: Params, wire: Wire): Promise<unknown>;
  /** It may start a session, so the client's defaults for new sessions apply. */
  startsSession?: boolean;
  /** Whether `TABREIN_SESSION` applies. By default it does to the commands that run in a session. */
  takesDefaultSession?(params: Params): boolean;
  /** Its `flow` param has steps, whose own files and secrets the client handles too. */
  runsSteps?: boolean;
  /** The client runs it, and sends its steps one by one. It is no wire method. */
  runsScript?: boolean;
  /** `--quiet` leaves out only the screen, since the rest of its result is the proof of what its steps did. */
  hasProof?: boolean;
  /** The client adds the recipes of the site that its result's `url` is on. */
  listsRecipes?: boolean;
}

/** The keys of `ClientSide`, for the build. */
export const CLIENT_SIDE_KEYS = Object.keys({
  files: true,
  secret: true,
  print: true,
  send: true,
  startsSession: true,
  takesDefaultSession: true,
  runsSteps: true,
  runsScript: true,
  hasProof: true,
  listsRecipes: true,
} satisfies Record<keyof ClientSide, true>);

/** A command, as far as a client needs it to send a request and print the result. */
export interface ClientCommand extends ClientSide {
  name: string;
  method: string;
  scope: string;
}

export interface InputFiles {
  /** The client param with the paths. */
  param: string;
  /** The wire param that gets each file's name, type and data. */
  into: string;
}

export interface OutputFile {
  /** The client param with the path. */
  param: string;
  /** The result field that goes into the file. Without one, the whole result does. */
  field?: string;
  /**
   * What that field holds. A `flow` also stays in the result, a `download` is the path of a file to move, and a `table`
   * is rows, which are written with the result's columns as CSV or JSON. A script's `value` is written as either too.
   */
  format: "base64" | "text" | "json" | "flow" | "download" | "table" | "value";
  /** With this, a file is written under `$TABREIN_HOME/captures` when no path is given. Such as `page.pdf`. */
  defaultName?(result: Params): string;
  /** The content cannot be asked for again, so it is written to the captures folder when the path cannot be written. */
  onlyOnce?: boolean;
  /** Defaults for wire params, when a path is given. It throws for a path that will not do. */
  impliedParams?(path: string): Params;
}

export interface SecretParam {
  /** The param that may hold a secret. */
  param: string;
  /** The boolean param that marks that value as a secret. Without one, it always is. */
  flag?: string;
  /** The client param that names an environment variable with the secret. */
  envParam: string;
}

/** Makes a command's wire request. */
export type Send = (params: Params) => Promise<unknown>;

/** What a command's own `send` can do. */
export interface Wire {
  send: Send;
  /** Sends this command, or another method, to every browser that can be reached. */
  sendToAll(params: Params, method?: string): Promise<unknown[]>;
  /** Fails with `cancelled` when the call is cancelled. */
  sleep(ms: number): Promise<void>;
  runId: string | undefined;
}
