import { z } from "zod";
import type { Effect } from "./profiles.ts";
import { Milliseconds } from "./schemas.ts";
import { toolMethod } from "./tool-method.ts";

const SessionId = z.string().min(1).max(64).describe("The session's id or name.");
const timeout_ms = Milliseconds.min(1).optional().describe("How long it may take, waiting included.");

/** The params that a command has because of its scope. The pipeline reads them, so that handlers need not. */
const SCOPE_PARAMS = {
  /** Needs no session and never queues. */
  browser: { timeout_ms },
  /** Is done by the client, without a browser. */
  client: {},
  /** Runs in a session when it names one. */
  either: { session_id: SessionId.optional(), timeout_ms },
  session: { session_id: SessionId, timeout_ms },
  /** Works on one of the session's tabs. */
  page: {
    session_id: SessionId,
    tab_id: z.int().optional().describe("Another of the session's tabs than its current one."),
    timeout_ms,
  },
};

export type Scope = keyof typeof SCOPE_PARAMS;

export const DEFAULT_TIMEOUT_MS = 30_000;

export interface Definition<S extends Scope, Shape extends z.ZodRawShape, Result extends z.ZodType> {
  /** The words on the command line. */
  name: string;
  aliases?: string[];
  /** The wire method, when it is not `tool.<name in snake_case>`. */
  method?: string;
  summary: string;
  scope: S;
  /** `none` is for Tabrein's own housekeeping, which touches no page. */
  effect: Effect | "none";
  /** What it comes down to on some targets, as a click does on a link. Its handler checks the rest. */
  leastEffect?: Effect;
  params: Shape;
  result: Result;
  /** Params that the CLI takes as positional arguments, in order. */
  args?: NoInfer<keyof Shape & string>[];
  /** CLI flags that are not their param's name. */
  flags?: { [Param in keyof NoInfer<Shape>]?: string };
  /** Params that a client turns into wire params, or acts on itself: files and the environment are its business. */
  clientParams?: z.ZodRawShape;
  /** Wire params that clients fill in, so that the CLI has no flag for them. */
  wireOnly?: NoInfer<keyof Shape & string>[];
  /** The result field that holds a file's bytes. */
  bytes?: string;
  defaultTimeoutMs?: number;
  /** Puts it into the MCP server's default list of tools, which shows these of its params. The others still work there. */
  everyday?: string[];
  /** Its command line is written by hand. */
  ownCli?: boolean;
}

export interface Command<
  S extends Scope = Scope,
  Shape extends z.ZodRawShape = z.ZodRawShape,
  Result extends z.ZodType = z.ZodType,
> extends Definition<S, Shape, Result> {
  method: string;
  /** The command's own params and those of its scope. */
  schema: z.ZodObject<(typeof SCOPE_PARAMS)[S] & Shape, z.core.$strict>;
}

/** Any command, for code that treats them all alike. */
export type AnyCommand = Omit<Command, "schema"> & { schema: z.ZodObject };

export type ParamsOf<C extends AnyCommand> = z.output<C["schema"]>;
export type ResultOf<C extends AnyCommand> = z.output<C["result"]>;

/** The one declaration of a command. Validation, CLI, policy, log and reference all follow from it. */
export function defineCommand<S extends Scope, Shape extends z.ZodRawShape, Result extends z.ZodType>(
  definition: Definition<S, Shape, Result>,
): Command<S, Shape, Result> {
  return {
    ...definition,
    method: definition.method ?? toolMethod(definition.name),
    schema: z.strictObject({ ...definition.params, ...SCOPE_PARAMS[definition.scope] }) as never,
  };
}
