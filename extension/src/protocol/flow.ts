import { z } from "zod";
import type { AnyCommand } from "./command.ts";
import { COMMANDS } from "./commands/index.ts";
import { assert } from "./commands/waiting.ts";
import { parseDuration } from "./duration.ts";
import { TabreinError } from "./errors.ts";
import { hasPlaceholder, type Path, variablesIn, withVariables } from "./flow-variables.ts";
import { LIMITS } from "./limits.ts";
import { isRecord, type Params } from "./messages.ts";
import { didYouMean } from "./suggest.ts";
import { TARGET_FIELDS } from "./target.ts";
import { quote } from "./text.ts";
import { snakeCase } from "./tool-method.ts";
import { describeIssue } from "./validate.ts";

/** The commands that can be steps, by the name that a step has. */
export const STEP_COMMANDS = new Map(
  COMMANDS.filter(
    ({ scope, runsSteps, runsScript }) => !runsSteps && !runsScript && scope !== "browser" && scope !== "client",
  ).map((command) => [snakeCase(command.name), command]),
);

/** A step may also have the name of its MCP tool. */
export function stepCommand(name: string): AnyCommand | undefined {
  return STEP_COMMANDS.get(snakeCase(name).replace(/^browser_/, ""));
}

export interface Step {
  command: AnyCommand;
  params: Params;
  /** Where it is in the flow. */
  path: Path;
}

export interface Flow {
  name: string;
  timeoutMs: number | undefined;
  /** The steps, and then the assertions. */
  steps: Step[];
}

/** An error at one path in a flow. A client that has the file turns the path into a line number. */
export class FlowError extends TabreinError {
  readonly path: Path;

  constructor(path: Path, problem: string, hint: string) {
    const [list, index] = path;
    const place = typeof index === "number" ? `${list === "steps" ? "step" : "assertion"} ${index + 1}: ` : "";
    super("invalid_params", place + problem, hint, { path });
    this.path = path;
  }
}

const FLOW_FIELDS = ["name", "description", "timeout", "timeout_ms", "steps", "assertions", "$schema"];
const STEP_HINT = "a step looks like `- click: { target: { text: Save } }`";

export interface ReadOptions {
  /** Without them, a value that contains a placeholder is not validated. */
  variables?: Record<string, string>;
  /** Whether steps may have the params that a client acts on, such as a file to upload. */
  withClientParams?: boolean;
}

/**
 * Validates the whole flow before it runs, so that it does not stop halfway on a mistake that could have been found
 * earlier.
 */
export function readFlow(source: unknown, { variables, withClientParams = false }: ReadOptions): Flow {
  if (!isRecord(source)) throw new FlowError([], "a flow is a mapping with steps", "start it with `steps:`");
  const unknown = Object.keys(source).find((key) => !FLOW_FIELDS.includes(key));
  if (unknown)
    throw new FlowError(
      [unknown],
      `a flow has no field ${quote(unknown, 40)}`,
      `${didYouMean(unknown, FLOW_FIELDS)}it has name, timeout, steps and assertions`,
    );
  const missing = [...variablesIn(source)].filter(([name]) => variables && !Object.hasOwn(variables, name));
  if (missing[0]) {
    const [name, path] = missing[0];
    throw new FlowError(
      path,
      `no value for ${missing.map(([each]) => `{{${each}}}`).join(", ")}`,
      `${didYouMean(name, Object.keys(variables ?? {}))}give it with --var ${name}=VALUE`,
    );
  }
  const { steps, assertions } = variables ? withVariables(source, variables, isPatternAt) : source;
  const checks = assertions ?? [];
  if (!Array.isArray(steps) || !Array.isArray(checks))
    throw new FlowError([Array.isArray(steps) ? "assertions" : "steps"], "steps and assertions are lists", STEP_HINT);
  if (steps.length + checks.length === 0) throw new FlowError(["steps"], "the flow has no steps", STEP_HINT);
  if (steps.length + checks.length > LIMITS.flowSteps)
    throw new TabreinError("limit_exceeded", `a flow has at most ${LIMITS.flowSteps} steps`, "split it");
  const { name = "flow" } = source;
  if (typeof name !== "string") throw new FlowError(["name"], "name must be text", "put it in quotes");
  const timeoutField = "timeout" in source ? "timeout" : "timeout_ms";
  const options = { withClientParams, isFilledIn: variables !== undefined };
  return {
    name,
    timeoutMs: source[timeoutField] === undefined ? undefined : durationAt([timeoutField], source[timeoutField]),
    steps: [
      ...steps.map((step, index) => readStep(step, ["steps", index], options)),
      ...checks.map((check, index) => readParams(assert, check, ["assertions", index], options)),
    ],
  };
}

/** Whether a step's command declares the param at this place to be a regular expression. */
function isPatternAt(path: Path): boolean {
  const field = STEP_COMMANDS.get(snakeCase(String(path.at(-2))))?.params[String(path.at(-1))];
  return field instanceof z.ZodOptional && z.globalRegistry.get(field.unwrap())?.language === "regexp";
}

function durationAt(path: Path, value: unknown): number {
  try {
    const ms = parseDuration(String(value));
    if (ms <= LIMITS.timeoutMs) return ms;
  } catch {}
  throw new FlowError(
    path,
    `${quote(String(value), 40)} is not a duration of up to 24h`,
    "write it like 500ms, 2s or 1m",
  );
}

type StepOptions = { withClientParams: boolean; isFilledIn: boolean };

function readStep(step: unknown, path: Path, options: StepOptions): Step {
  const [[name, params] = [], extra] =
    typeof step === "string" ? [[step, {}] as const] : isRecord(step) ? Object.entries(step) : [];
  if (name === undefined) throw new FlowError(path, "it names no command", STEP_HINT);
  const command =
    stepCommand(name) ??
    [...STEP_COMMANDS.values()].find((each) => !each.name.includes(" ") && each.aliases?.includes(name));
  if (!command)
    throw new FlowError(
      [...path, name],
      `there is no step ${quote(name, 40)}`,
      `${name === "open" ? "did you mean navigate? " : didYouMean(name, STEP_COMMANDS.keys())}any command that works on a page is one`,
    );
  if (extra)
    throw new FlowError(
      [...path, extra[0]],
      `${quote(extra[0], 40)} stands beside ${name}, and a step has one command`,
      `indent it under ${name}, or start a new step with a dash`,
    );
  return readParams(command, params ?? {}, [...path, name], options);
}

/** What a step of this command may have. */
export function stepSchema(
  { schema, clientParams = {}, wireOnly = [] }: AnyCommand,
  withClientParams: boolean,
): z.ZodObject {
  const own = Object.entries(schema.shape).filter(
    ([name]) => name !== "session_id" && !(withClientParams && wireOnly.includes(name)),
  );
  return z.strictObject({ ...Object.fromEntries(own), ...(withClientParams && clientParams) });
}

/** Variables are always text, so this converts the value for a field that takes only a number or a boolean. */
function coerceForField(field: z.ZodType | undefined, text: string): unknown {
  if (!field || !/^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false)$/.test(text) || field.safeParse(text).success) return text;
  const value: unknown = JSON.parse(text);
  return field.safeParse(value).success ? value : text;
}

const schemas = new Map<string, z.ZodObject>();

function readParams(
  command: AnyCommand,
  given: unknown,
  path: Path,
  { withClientParams, isFilledIn }: StepOptions,
): Step {
  const [firstArg] = command.args ?? [];
  if (!isRecord(given) && (firstArg === undefined || Array.isArray(given)))
    throw new FlowError(path, `${command.name} takes a mapping of params`, STEP_HINT);
  const params: Params = isRecord(given) ? { ...given } : { [firstArg ?? ""]: given };
  const pathOf = (inner: PropertyKey[]): Path => [...path, ...(isRecord(given) ? (inner as Path) : [])];
  for (const [name, value] of Object.entries(params)) {
    if (name.endsWith("_ms") && typeof value === "string" && (isFilledIn || !hasPlaceholder(value)))
      params[name] = durationAt(pathOf([name]), value);
    else if (typeof value === "string") params[name] = coerceForField(command.schema.shape[name], value);
  }
  const key = `${command.method} ${withClientParams}`;
  const schema = schemas.get(key) ?? stepSchema(command, withClientParams);
  schemas.set(key, schema);
  const issues =
    schema
      .safeParse(params, { reportInput: true })
      .error?.issues.filter(({ input }) => isFilledIn || !hasPlaceholder(input)) ?? [];
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (!issue) return { command, params, path };
  const [unknownKey] = issue.code === "unrecognized_keys" ? issue.keys : [];
  const known = Object.keys(issue.path.length > 0 ? TARGET_FIELDS : schema.shape);
  const options = issue.code === "invalid_value" ? issue.values.map(String) : known;
  const nearest = didYouMean(
    unknownKey === "timeout"
      ? "timeout_ms"
      : (unknownKey ?? (issue.code === "invalid_value" ? String(issue.input) : "")),
    options,
  );

  throw new FlowError(
    pathOf([...issue.path, ...(unknownKey ? [unknownKey] : [])]),
    `${command.name}: ${describeIssue(issue)}`,
    `${nearest}${command.name} takes ${Object.keys(schema.shape).join(", ")}`,
  );
}
