import { Command } from "commander";
import { z } from "zod";
import { COMMANDS } from "#protocol/commands/index.ts";
import { formatDuration } from "#protocol/duration.ts";
import { EXIT_CODES } from "#protocol/errors.ts";
import { LIMIT_NAMES, LIMITS } from "#protocol/limits.ts";
import { ActionResult, PageResult } from "#protocol/schemas.ts";
import { revealedFields, secrecyOf } from "#protocol/secrecy.ts";
import { TARGET_FIELDS, WIRE_TARGET_FIELDS } from "#protocol/target.ts";
import { TIME_REASONS, TIMES } from "#protocol/times.ts";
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

function fieldRow(field: Field, isArgument: boolean): string[] {
  const description = field.kind === "target" ? "A [target](#targets)." : describeField(field);
  return [
    isArgument ? code(argUsage(field)) : flagUsages(field).map(code).join(", "),
    field.client ? "" : code(field.param),
    description,
  ];
}

const ACTION_PARAMS = ["page_update", "dialog", "dialog_text"];
const PAGE_PARAMS = ["session_id", "tab_id", "timeout_ms"];

function resultFields(result: z.ZodType, { scope }: CommandRow): string {
  if (result instanceof z.ZodArray)
    return `a list of ${resultFields(result.element as z.ZodType, { scope: "browser" } as CommandRow)}`;
  const fields = result instanceof z.ZodObject ? Object.keys(result.shape) : [];
  const isAction = fields.includes("used_target");
  const shared = Object.keys(isAction ? ActionResult.shape : scope === "page" ? PageResult.shape : {});
  return [isAction && "an [action's result](#actions)", ...fields.filter((field) => !shared.includes(field)).map(code)]
    .filter(Boolean)
    .join(", ");
}

function otherForms({ name, aliases, flags, moreArgs = [] }: CommandRow): string {
  const names = aliases.map((alias) => code(name.replace(/\S+$/, alias)));
  const more = flags.filter(({ param }) => moreArgs.includes(param)).map(({ flag }) => code(`--${flag}`));
  return `${names.length > 0 ? ` Also called ${names.join(" or ")}.` : ""}${more.length > 0 ? ` The word ${more.join(", ")} may be left out before its value.` : ""}`;
}

function commandSection(row: CommandRow): string[] {
  const command = COMMANDS.find(({ method }) => method === row.method);
  const revealed = command ? revealedFields(secrecyOf(command.result)) : [];
  const timeout = command?.defaultTimeoutMs ? ` Default timeout: ${formatLimit("Ms", command.defaultTimeoutMs)}.` : "";
  const isShared = ({ param, kind }: Field): boolean =>
    kind === "target" ||
    param === "timeout_ms" ||
    (row.scope === "page" && PAGE_PARAMS.includes(param)) ||
    (row.flags.some((flag) => flag.param === "page_update") && ACTION_PARAMS.includes(param));
  return [
    `### ${row.name}`,
    row.ownCli ? `${row.summary} On the command line, it is [\`flow run\`](#flow-run).` : row.summary + otherForms(row),
    table(
      ["CLI", "Wire", "Meaning"],
      [
        ...row.args.map((field) => fieldRow(field, true)),
        ...row.flags.filter((field) => !isShared(field)).map((field) => fieldRow(field, false)),
      ].map(([cli = "", ...rest]) => [row.ownCli ? "" : cli, ...rest]),
    ),
    `${row.scope === "client" ? "Needs no browser" : command?.runsScript ? "Runs in the client, and is no wire method" : `Method ${code(row.method)}`}${command?.effect === "none" ? "" : `, effect ${code(command?.effect ?? "")}`}. Result: ${command && resultFields(command.result, row)}.${revealed.length > 0 ? ` Not masked: ${revealed.map(code).join(", ")}.` : ""}${timeout}`,
  ];
}

function localSections(): string[] {
  const program = new Command();
  addLocalCommands(program, new Terminal({}));
  const leaves = (command: Command): Command[] =>
    command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];
  return leaves(program).flatMap((command) => [
    `### ${command.parent === program ? "" : `${command.parent?.name()} `}${command.name()}`,
    command.description(),
    table(
      ["CLI", "Meaning"],
      [
        ...command.registeredArguments.map((argument) => [
          code(argument.required ? `<${argument.name()}>` : `[${argument.name()}]`),
          argument.description,
        ]),
        ...command.options.map(({ flags, description }) => [code(flags), description]),
      ],
    ),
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
  const clickFlags = (params: string[]): string[][] =>
    rows
      .find(({ name }) => name === "click")
      ?.flags.filter(({ param }) => params.includes(param))
      .map((field) => fieldRow(field, false)) ?? [];
  const sections = [
    "# Reference",
    "`npm run docs` writes this page from the command definitions.",
    "## Flags of every command",
    table(
      ["CLI", "Meaning"],
      Object.entries(GLOBAL_FLAGS).map(([usage, description]) => [code(usage), description]),
    ),
    `Commands that work on a page also take these. The default timeout is 30 s, unless a command states another. Their result has ${code("tab_id")} and, when there is something to say, ${Object.keys(
      PageResult.shape,
    )
      .filter((field) => field !== "tab_id")
      .map(code)
      .join(", ")}.`,
    table(["CLI", "Wire", "Meaning"], clickFlags(PAGE_PARAMS)),
    "## Targets",
    'A target is a positional ref or CSS selector, or one of the first eight kinds below. On the wire it is an object with these fields, or a string. A string may also be `text=Save`, likewise with `label`, `placeholder`, `role` or `test_id`, or a role and a name, as in `button "Save"` or `role=button[name="Save"]`. A ref needs no `@`.',
    table(
      ["CLI", "Wire", "Meaning"],
      Object.entries({ ...TARGET_FIELDS, ...WIRE_TARGET_FIELDS }).map(([field, description]) => [
        field in TARGET_FIELDS ? code(`--${field.replace("_", "-")}`) : "",
        code(field),
        description,
      ]),
    ),
    "## Actions",
    `An action's result has ${Object.keys(ActionResult.shape)
      .filter((field) => !(field in PageResult.shape))
      .map(code)
      .join(", ")}. Actions also take:`,
    table(["CLI", "Wire", "Meaning"], clickFlags(ACTION_PARAMS)),
    ...[...Map.groupBy(rows, ({ group }) => group)].flatMap(([group, members]) => [
      `## ${group}`,
      ...members.flatMap(commandSection),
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
    table(
      ["Name", "Time", "Reason"],
      Object.entries(TIME_REASONS).map(([name, why]) => [name, formatDuration(TIMES[name as keyof typeof TIMES]), why]),
    ),
    "## Limits",
    table(
      ["What", "At most"],
      Object.entries(LIMIT_NAMES).map(([name, what]) => [what, formatLimit(name, LIMITS[name as keyof typeof LIMITS])]),
    ),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
