import { z } from "zod";
import type { ClientSide } from "./client-side.ts";
import type { TabreinError } from "./errors.ts";
import type { McpTool } from "./mcp-tool.ts";
import type { Effect } from "./profiles.ts";
import { Milliseconds } from "./schemas.ts";
import { toolMethod } from "./tool-method.ts";
import type { Verb } from "./verbs.ts";

const SessionId = z.string().min(1).max(64).describe("The session's id or name.");
const timeout_ms = Milliseconds.min(1).optional().describe("How long it may take, waiting included.");

/** The params that a command has because of its scope. The pipeline reads them, so that handlers need not. */
const SCOPE_PARAMS = {
  /** Needs no session and never queues. */
  browser: { timeout_ms },
  /** Is done by the client, without a browser. */
  client: {},
  /** Runs in a session when it names one. It touches no page, so it does not wait for the person. */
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

type ParamName<Shape> = NoInfer<keyof Shape & string>;

export interface Definition<S extends Scope, Shape extends z.ZodRawShape, Result extends z.ZodType>
  extends ClientSide<NoInfer<z.output<Result>>> {
  /** The words on the command line. */
  name: string;
  aliases?: string[];
  /** The wire method, when it is not `tool.<name in snake_case>`. */
  method?: string;
  summary: string;
  scope: S;
  params: Shape;
  /** Typed secrets are masked in all of it. `secrecy.ts` has the marks for fields that need more masking, or none. */
  result: Result;

  /** `none` is for commands that only manage Tabrein itself and touch no page. */
  effect: Effect | "none";
  /**
   * The weaker effect that it has on some targets, as a click on a link only follows it. For other targets, its handler
   * asks for the full effect.
   */
  leastEffect?: Effect;
  /** It types or chooses, so "Allow edits" covers what it sends. */
  edits?: boolean;
  /** The code that it runs, which the person is shown when they are asked. */
  script?(params: Record<string, unknown>): string;
  /** What the person's log and questions say that it does. By default that follows from `effect`. */
  verb?: Verb;
  typedParam?: ParamName<Shape>;
  /** It reveals nothing about any page, so it also works while the person has switched Tabrein off. */
  worksWhenOff?: boolean;
  /** It gets no entry in the operation log. */
  unlogged?: boolean;

  /** Params that the CLI takes as positional arguments, in order. */
  args?: ParamName<Shape>[];
  /** Params with a flag that may also be given as further arguments, as agents often type them. */
  moreArgs?: string[];
  /** CLI flags that are not their param's name. */
  flags?: { [Param in keyof NoInfer<Shape>]?: string };
  /** Params that only clients have, such as the name of a file. `files` and `secret` say what they do. */
  clientParams?: z.ZodRawShape;
  /** Wire params that clients fill in, so that the CLI has no flag for them. */
  wireOnly?: ParamName<Shape>[];
  /** Its command line is written by hand. */
  ownCli?: boolean;
  /** By default it is one tool, which is listed only when it is asked for. */
  mcp?: McpTool | McpTool[];

  /** The result field that holds a file's bytes. */
  bytes?: string;
  defaultTimeoutMs?: number;
  /** A param with a duration that the command is asked to take, which is added to the default timeout. */
  durationParam?: ParamName<Shape>;

  /** The params that its step in a recording keeps. Without them, the step is made of the page's own events. */
  recordedParams?: ParamName<Shape>[] | "all";
  /** As a step of a flow, none of its time counts towards the flow's timeout. */
  stopsFlowClock?: boolean;
  /** The error that a flow ends with, for a result after which the next step must not run. */
  stepError?(result: NoInfer<z.output<Result>>): TabreinError | undefined;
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

/** The one declaration of a command. All code outside its handler learns about the command from this alone. */
export function defineCommand<S extends Scope, Shape extends z.ZodRawShape, Result extends z.ZodType>(
  definition: Definition<S, Shape, Result>,
): Command<S, Shape, Result> {
  return {
    ...definition,
    method: definition.method ?? toolMethod(definition.name),
    schema: z.strictObject({ ...definition.params, ...SCOPE_PARAMS[definition.scope] }) as never,
  };
}
