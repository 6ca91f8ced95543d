import type { Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { AnyCommand } from "../../../extension/src/protocol/command.ts";
import { flowRun } from "../../../extension/src/protocol/commands/flows.ts";
import { COMMAND_GROUPS } from "../../../extension/src/protocol/commands/index.ts";
import { sessionStart } from "../../../extension/src/protocol/commands/session.ts";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import { PROFILES, type Profile } from "../../../extension/src/protocol/profiles.ts";
import { didYouMean } from "../../../extension/src/protocol/suggest.ts";
import { quote } from "../../../extension/src/protocol/text.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface ToolSpec {
  name: string;
  group: string;
  command: AnyCommand;
}

/** The server has its own ways for these, or they would reach beyond its sessions. */
const NO_TOOL = ["system.ping", "cancel", "browser.list", "session.stop_all"];

const attach: AnyCommand = {
  ...sessionStart,
  name: "attach",
  summary:
    "Work in the tab that the person is looking at, or in tab_id. Ends the session before, and closes its own tabs.",
  effect: "adopt",
  schema: sessionStart.schema.pick({ tab_id: true }),
  everyday: ["tab_id"],
};

/** A batch has its steps at the top, which spares a level of nesting. */
const batch: AnyCommand = {
  ...flowRun,
  summary:
    'Run steps in one call, up to the first that fails. A step is a tool\'s name without browser_, with its arguments: {"click":{"target":"@e3"}}. There is also assert.',
  schema: z.object({ steps: z.array(z.looseObject({})) }),
  everyday: ["steps"],
};

export const TOOLS: ToolSpec[] = Object.entries<AnyCommand[]>(COMMAND_GROUPS).flatMap(([heading, commands]) =>
  commands
    .filter(({ method }) => !NO_TOOL.includes(method))
    .flatMap((command) => (command === flowRun ? [batch] : command === sessionStart ? [attach, command] : [command]))
    .map((command) => ({
      name: `browser_${command.name.replace(/[ -]/g, "_")}`,
      group: heading.replace(/ .*/, "").toLowerCase(),
      command,
    })),
);

export function isAllowed({ command }: ToolSpec, profile: Profile): boolean {
  const effect = command.leastEffect ?? command.effect;
  return effect === "none" || PROFILES[profile].includes(effect);
}

/** The everyday tools, and the tools and groups that were asked for, less what the profile denies. */
export function chooseTools(wishes: string[], profile: Profile): ToolSpec[] {
  const namesOf = ({ name, group }: ToolSpec): string[] => ["all", group, name, name.slice("browser_".length)];
  const known = new Set(TOOLS.flatMap(namesOf));
  const unknown = wishes.find((wish) => !known.has(wish));
  if (unknown !== undefined)
    throw new TabreinError(
      "invalid_params",
      `--tools has no ${quote(unknown, 40)}`,
      `${didYouMean(unknown, known)}it takes all, a tool's name, or ${[...new Set(TOOLS.map(({ group }) => group))].join(", ")}`,
    );
  const wanted = profile === "research" ? [...wishes, "research"] : wishes;
  return TOOLS.filter(
    (tool) =>
      isAllowed(tool, profile) && (tool.command.everyday || namesOf(tool).some((name) => wanted.includes(name))),
  );
}

const TARGET_FORMS =
  "In every tool: a ref (@e3), a CSS selector, or an object with role and name, label, placeholder, text or test_id, narrowed by has_text (in the same row), within or exact.";

/** Only what every client takes: no reference, no union of schemas, and no array without items. */
function plain(
  { type = "string", enum: choices, const: only, items, properties, description, anyOf }: JsonSchema,
  isBrief: boolean,
): JsonSchema {
  const said = description && !isBrief ? { description } : {};
  if (properties?.has_text) return { type: ["string", "object"] as never, ...said };
  if (anyOf) return { ...plain(anyOf[0] as JsonSchema, true), ...said };
  const inner = Object.entries(properties ?? {}).map(([name, property]) => [name, plain(property as JsonSchema, true)]);
  return {
    type,
    ...((choices || only !== undefined) && { enum: choices ?? [only ?? null] }),
    ...(type === "array" && { items: plain((items ?? {}) as JsonSchema, true) }),
    ...(inner.length > 0 && { properties: Object.fromEntries(inner) }),
    ...said,
  };
}

/** The server decides these. */
const NO_PARAM = ["session_id", "workspace", "all", "name", "idle_ms", "allow_private"];

/** Params that their names explain. */
const OBVIOUS = ["url", "target", "value", "text", "direction", "expression"];

export function describeTool({ name, command }: ToolSpec, showsAll: boolean): Tool {
  const { schema, clientParams, wireOnly = [], everyday, effect, scope, method, summary } = command;
  const json = z.toJSONSchema(schema.extend({ ...clientParams }), { io: "input", unrepresentable: "any" });
  const isShown = (param: string): boolean =>
    everyday && !showsAll
      ? everyday.includes(param)
      : !wireOnly.includes(param) && (!NO_PARAM.includes(param) || (param === "name" && scope === "page"));
  const properties = Object.fromEntries(
    Object.entries(json.properties ?? {})
      .filter(([param]) => isShown(param))
      .map(([param, property]) => [
        param,
        plain(property as JsonSchema, OBVIOUS.includes(param) && method !== "tool.wait_for"),
      ]),
  );
  if (name === "browser_click") properties.target = { ...properties.target, description: TARGET_FORMS };
  if (scope !== "client")
    properties.session = {
      type: "string",
      ...(name === "browser_open" && { description: "In every tool: a name that keeps a sub-agent's tabs apart." }),
    };
  const required = json.required?.filter((param) => param in properties) ?? [];
  const readOnly =
    ["observe", "inspect"].includes(effect) ||
    /^(?:system\.status|session\.list|tool\.(?:sources|log|metrics_\w+))$/.test(method);
  const isHarmless =
    scope === "client" || /^tool\.(?:open|navigate|tab_(?:create|select)|reddit|fetch|hover)/.test(method);
  return {
    name,
    description: summary,
    inputSchema: { type: "object", properties: properties as never, ...(required.length > 0 && { required }) },
    annotations: readOnly ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: !isHarmless },
  };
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
    annotations: { readOnlyHint: false, destructiveHint: false },
  },
];
