import type { Tool } from "@modelcontextprotocol/server";
import { type ParseError, parse } from "jsonc-parser";
import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { COMMAND_GROUPS } from "#protocol/commands/index.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { McpTool } from "#protocol/mcp-tool.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { type Profile, profileAllows } from "#protocol/profiles.ts";
import { didYouMean } from "#protocol/suggest.ts";
import { quote } from "#protocol/text.ts";
import { snakeCase } from "#protocol/tool-method.ts";
import { mayReplace } from "../client/confine.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface ToolSpec extends McpTool {
  name: string;
  group: string;
  command: AnyCommand;
  /** Its name on the command line, as hints write it. */
  cliName: string;
}

export const TOOLS: ToolSpec[] = Object.entries<AnyCommand[]>(COMMAND_GROUPS).flatMap(([heading, commands]) =>
  commands.flatMap((command) =>
    [command.mcp ?? {}].flat().map(({ name = command.name, ...tool }) => ({
      ...tool,
      name: `browser_${snakeCase(name)}`,
      cliName: name,
      group: heading.replace(/ .*/, "").toLowerCase(),
      command,
    })),
  ),
);

export function isAllowed({ command, effect }: ToolSpec, profile: Profile): boolean {
  return profileAllows(profile, effect ?? command.leastEffect ?? command.effect);
}

/** The everyday tools, and the tools and groups that were asked for, less what the profile denies. */
export function chooseTools(requested: string[], profile: Profile): ToolSpec[] {
  const namesOf = ({ name, group }: ToolSpec): string[] => ["all", group, name, name.slice("browser_".length)];
  const known = new Set(TOOLS.flatMap(namesOf));
  const unknown = requested.find((entry) => !known.has(entry));
  if (unknown !== undefined)
    throw new TabreinError(
      "invalid_params",
      `--tools has no ${quote(unknown, 40)}`,
      `${didYouMean(unknown, known)}it takes all, a tool's name, or ${[...new Set(TOOLS.map(({ group }) => group))].join(", ")}`,
    );
  const wanted = profile === "research" ? [...requested, "research"] : requested;
  return TOOLS.filter(
    (tool) => isAllowed(tool, profile) && (tool.everyday || namesOf(tool).some((name) => wanted.includes(name))),
  );
}

/** Reduces a schema to what every MCP client accepts: no `$ref`, one type for each key, and no array without `items`. */
function simplifySchema(
  { type = "string", enum: choices, const: only, items, properties, description, anyOf }: JsonSchema,
  isBrief: boolean,
): JsonSchema {
  const descriptionField = description && !isBrief ? { description } : {};
  // Some clients refuse a list of types. A target can be any of its forms as a string.
  if (properties?.has_text) return { type: "string", ...descriptionField };
  if (anyOf) return { ...simplifySchema(anyOf[0] as JsonSchema, true), ...descriptionField };
  const inner = Object.entries(properties ?? {}).map(([name, property]) => [
    name,
    simplifySchema(property as JsonSchema, true),
  ]);
  return {
    type,
    ...((choices || only !== undefined) && { enum: choices ?? [only ?? null] }),
    ...(type === "array" && { items: simplifySchema((items ?? {}) as JsonSchema, true) }),
    ...(inner.length > 0 && { properties: Object.fromEntries(inner) }),
    ...descriptionField,
  };
}

/** The server decides these. */
const SERVER_SET_PARAMS = ["session_id", "workspace", "all", "name", "idle_ms", "allow_private", "sites"];

/** In a page command, these mean something else. */
const PAGE_PARAMS = ["all", "name"];

/** Params that their names explain. */
const SELF_EXPLANATORY_PARAMS = ["url", "target", "value", "text", "direction", "expression"];

export function describeTool(tool: ToolSpec, showsAll: boolean): Tool {
  const { name, command, everyday, descriptions = {}, schema = command.schema, summary = command.summary } = tool;
  const { clientParams, wireOnly = [], scope } = command;
  const json = z.toJSONSchema(schema.extend({ ...clientParams }), { io: "input", unrepresentable: "any" });
  const isShown = (param: string): boolean =>
    everyday && !showsAll
      ? everyday.includes(param)
      : !wireOnly.includes(param) &&
        (!SERVER_SET_PARAMS.includes(param) || (PAGE_PARAMS.includes(param) && scope === "page"));
  const properties = Object.fromEntries(
    Object.entries(json.properties ?? {})
      .filter(([param]) => isShown(param))
      .map(([param, property]) => [
        param,
        simplifySchema(property as JsonSchema, SELF_EXPLANATORY_PARAMS.includes(param)),
      ]),
  );
  if (scope !== "client") properties.session = { type: "string" };
  for (const [param, description] of Object.entries(descriptions))
    properties[param] = { ...properties[param], description: description || undefined };
  const required = json.required?.filter((param) => param in properties) ?? [];
  return {
    name,
    description: summary,
    inputSchema: { type: "object", properties: properties as never, ...(required.length > 0 && { required }) },
    annotations: annotationsOf(tool),
  };
}

function annotationsOf({ command, effect, readOnly, harmless }: ToolSpec): Tool["annotations"] {
  const onlyReads = readOnly ?? ["observe", "inspect"].includes(effect ?? command.effect);
  const file = command.files?.writes;
  if (onlyReads && !file) return { readOnlyHint: true };
  // Unless it is told otherwise, a client takes a tool to write.
  return { destructiveHint: !(onlyReads || harmless) || (file !== undefined && mayReplace(file)) };
}

/** Some clients let a model pass only the arguments that a schema lists. */
export const CALL_TOOL = "browser_call";

export function innerCall({ tool = "", arguments: given, ...others }: Params): [name: string, args: Params] {
  const errors: ParseError[] = [];
  const args: unknown = given && typeof given === "string" ? parse(given, errors) : given || {};
  if (errors.length > 0 || !isRecord(args))
    throw new TabreinError("invalid_params", "arguments is not a JSON object", 'write it like {"target": "e1"}');
  return [String(tool).replace(/^(?!browser_|\w+_browsers?$)/, "browser_"), { ...others, ...args }];
}

export const BROWSER_TOOLS: Tool[] = [
  {
    name: "list_browsers",
    description: "List the connected browsers.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true },
  },
  {
    name: "select_browser",
    description: "Choose a browser by name or id, when several are connected.",
    inputSchema: {
      type: "object",
      properties: { browser: { type: "string" }, session: { type: "string" } },
      required: ["browser"],
    },
    annotations: { destructiveHint: false },
  },
  {
    name: CALL_TOOL,
    description: "Call a tool with arguments that its schema leaves out, as JSON.",
    inputSchema: {
      type: "object",
      properties: { tool: { type: "string" }, arguments: { type: "string" }, session: { type: "string" } },
      required: ["tool"],
    },
    annotations: { destructiveHint: true },
  },
];
