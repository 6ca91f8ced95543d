import { Command } from "commander";
import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { COMMANDS } from "#protocol/commands/index.ts";
import { formatDuration } from "#protocol/duration.ts";
import { EXIT_CODES } from "#protocol/errors.ts";
import { LIMIT_NAMES, LIMITS } from "#protocol/limits.ts";
import { ActionResult, PageResult } from "#protocol/schemas.ts";
import { revealedFields, secrecyOf } from "#protocol/secrecy.ts";
import { TARGET_FIELDS, WIRE_TARGET_FIELDS } from "#protocol/target.ts";
import { TIME_REASONS, TIMES } from "#protocol/times.ts";
import { snakeCase } from "#protocol/tool-method.ts";
import type { CommandRow, Field } from "../../native-host/src/cli/command-table.ts";
import { argUsage, describeField, flagUsages } from "../../native-host/src/cli/flags.ts";
import { GLOBAL_FLAGS } from "../../native-host/src/cli/global-flags.ts";
import { addLocalCommands } from "../../native-host/src/cli/local-commands.ts";
import { Terminal } from "../../native-host/src/cli/terminal.ts";
import { commandRows } from "./command-rows.ts";

const code = (text: string): string => `\`${text}\``;

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** A flag or an argument, with its name on the wire where that does not follow from it. */
function nameOf(field: Field, isArgument: boolean): string {
  const usages = isArgument ? [argUsage(field)] : flagUsages(field);
  const wire = field.client || field.param === field.flag.replaceAll("-", "_") ? "" : ` (${code(field.param)})`;
  return `${usages.map(code).join(", ")}${field.client ? "\\*" : wire}`;
}

const meaningOf = (field: Field): string => (field.kind === "target" ? "A [target](#targets)." : describeField(field));

const fieldItem = (field: Field, isArgument: boolean = false): string =>
  `${nameOf(field, isArgument)}: ${meaningOf(field)}`;

const ACTION_PARAMS = ["page_update", "dialog", "dialog_text"];
const PAGE_PARAMS = ["session_id", "tab_id", "timeout_ms"];

function resultFields(result: z.ZodType): string {
  if (result instanceof z.ZodArray) return `a list of ${resultFields(result.element as z.ZodType)}`;
  const fields = result instanceof z.ZodObject ? Object.keys(result.shape) : [];
  const base = [ActionResult, PageResult].find(({ shape }) =>
    Object.keys(shape).every((field) => fields.includes(field)),
  );
  return fields
    .filter((field) => !(field in (base?.shape ?? {})))
    .map(code)
    .join(", ");
}

/** `described` has the command that each flag was first described at. */
function commandSection(row: CommandRow, described: Map<string, string>): string[] {
  const command = COMMANDS.find(({ method }) => method === row.method) as AnyCommand;
  const isAction = row.flags.some((flag) => flag.param === "page_update");
  const isShared = ({ param, kind }: Field): boolean =>
    kind === "target" ||
    param === "timeout_ms" ||
    (row.scope === "page" && PAGE_PARAMS.includes(param)) ||
    (isAction && ACTION_PARAMS.includes(param));
  const own = row.flags.filter((field) => !isShared(field));
  for (const field of own) if (!described.has(fieldItem(field))) described.set(fieldItem(field), row.name);
  const byPlace = Map.groupBy(own, (field) => described.get(fieldItem(field)) ?? "");
  const hasTarget = row.args.some(({ kind }) => kind === "target");
  const items = [
    ...row.args.filter(({ kind }) => kind !== "target").map((field) => fieldItem(field, true)),
    ...[...byPlace].flatMap(([place, fields]) =>
      place === row.name
        ? fields.map((field) => fieldItem(field))
        : `${fields.map((field) => code(`--${field.flag}`)).join(", ")}: see [${place}](#${place.replace(" ", "-")}).`,
    ),
  ];
  const [result, revealed] = [resultFields(command.result), revealedFields(secrecyOf(command.result))];
  const more = row.flags.filter(({ param }) => row.moreArgs?.includes(param)).map(({ flag }) => `[${flag}]`);
  const facts = [
    (hasTarget || more.length > 0) && `Arguments: ${code([...row.args.map(argUsage), ...more].join(" "))}.`,
    row.aliases.length > 0 && `Also ${row.aliases.map((alias) => code(row.name.replace(/\S+$/, alias))).join(", ")}.`,
    row.ownCli && "On the command line, it is [`flow run`](#flow-run).",
    row.scope === "client" && "Needs no browser.",
    command.runsScript && "It is no wire method.",
    row.method !== `tool.${snakeCase(row.name)}` && `Method ${code(row.method)}.`,
    isAction && "An [action](#actions).",
    command.effect !== "none" && `Effect ${code(command.effect)}.`,
    result && `Result: ${result}.`,
    revealed.length > 0 && `Not masked: ${revealed.map(code).join(", ")}.`,
    command.defaultTimeoutMs && `Timeout ${formatDuration(command.defaultTimeoutMs)}.`,
  ];
  return [`### ${row.name}`, [row.summary, ...facts].filter(Boolean).join(" "), list(items)];
}

function localSections(): string[] {
  const program = new Command();
  addLocalCommands(program, new Terminal({}));
  const leaves = (command: Command): Command[] =>
    command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];
  return leaves(program).flatMap((command) => [
    `### ${command.parent === program ? "" : `${command.parent?.name()} `}${command.name()}`,
    command.description(),
    list([
      ...command.registeredArguments.map(
        (argument) =>
          `${code(argument.required ? `<${argument.name()}>` : `[${argument.name()}]`)}: ${argument.description}`,
      ),
      ...command.options
        .filter(({ hidden }) => !hidden)
        .map(({ flags, description }) => `${code(flags)}: ${description}`),
    ]),
  ]);
}

function formatLimit(name: string, value: number): string {
  if (name.endsWith("Bytes")) return value >= 2 ** 20 ? `${value / 2 ** 20} MiB` : `${value / 1024} KiB`;
  if (name.endsWith("Ms")) return value >= 3_600_000 ? `${value / 3_600_000} h` : `${value / 1000} s`;
  return value.toLocaleString("en");
}

/** The text of docs/reference.md. */
export function reference(): string {
  const rows = commandRows();
  const clickFlags = (params: string[]): string[] =>
    rows
      .find(({ name }) => name === "click")
      ?.flags.filter(({ param }) => params.includes(param))
      .map((field) => fieldItem(field)) ?? [];
  const described = new Map<string, string>();
  const sections = [
    "# Reference",
    "`npm run docs` writes this page from the command definitions. On the wire, in flows and over MCP, `--max-tokens` is `max_tokens` and `tab list` is `tool.tab_list`, unless another name is given. Flags marked \\* are the client's own, and not on the wire.",
    "## Flags of every command",
    list(Object.entries(GLOBAL_FLAGS).map(([usage, description]) => `${code(usage)}: ${description}`)),
    `Commands that work on a page also take these. The default timeout is 30 s, unless a command states another. Their result has ${code("tab_id")} and, when there is something to say, ${Object.keys(
      PageResult.shape,
    )
      .filter((field) => field !== "tab_id")
      .map(code)
      .join(", ")}.`,
    list(clickFlags(PAGE_PARAMS)),
    "## Targets",
    'A target is a positional ref, CSS selector or [words](driving.md#targets), or one of the first eight kinds below. On the wire it is an object with these fields, or a string. A string may also be `text=Save`, likewise with `label`, `placeholder`, `role` or `test_id`, or a role and a name, as in `button "Save"` or `role=button[name="Save"]`. A ref needs no `@`.',
    list([
      ...Object.entries(TARGET_FIELDS).map(([field, meaning]) => `${code(`--${field.replace("_", "-")}`)}: ${meaning}`),
      ...Object.entries(WIRE_TARGET_FIELDS).map(([field, meaning]) => `${code(field)}, on the wire only: ${meaning}`),
    ]),
    "## Actions",
    `An action's result has ${Object.keys(ActionResult.shape)
      .filter((field) => !(field in PageResult.shape))
      .map(code)
      .join(", ")}. Actions also take:`,
    list(clickFlags(ACTION_PARAMS)),
    ...[...Map.groupBy(rows, ({ group }) => group)].flatMap(([group, members]) => [
      `## ${group}`,
      ...members.flatMap((row) => commandSection(row, described)),
    ]),
    "## Commands of the program itself",
    ...localSections(),
    "## Errors",
    table(
      ["Exit code", "Error codes"],
      [...Map.groupBy(Object.entries(EXIT_CODES), ([, exit]) => exit)].map(([exit, codes]) => [
        String(exit),
        codes.map(([name]) => code(name)).join(", "),
      ]),
    ),
    "## Times",
    "Every wait on a page uses one of these. See [Waiting](acting.md#waiting).",
    list(
      Object.entries(TIME_REASONS).map(([name, why]) => `${formatDuration(TIMES[name as keyof typeof TIMES])}: ${why}`),
    ),
    "## Limits",
    list(
      Object.entries(LIMIT_NAMES).map(
        ([name, what]) => `${what}: ${formatLimit(name, LIMITS[name as keyof typeof LIMITS])}`,
      ),
    ),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
