import rows from "virtual:command-table";
import { Command, CommanderError } from "commander";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { VERSION } from "#protocol/version.ts";
import { withNews } from "../client/after-failure.ts";
import { withEnvironment } from "../client/environment.ts";
import { perform } from "../client/perform.ts";
import { renderResult } from "../client/render.ts";
import type { CommandRow } from "./command-table.ts";
import { MEANINGS, withCommandFirst } from "./command-words.ts";
import { declareFields } from "./flags.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { addLocalCommands } from "./local-commands.ts";
import { withClient } from "./request.ts";
import { type GlobalFlags, Terminal } from "./terminal.ts";

const FAMILIES: Record<string, string> = {
  session: "Start, list and stop sessions.",
  tab: "List, open, select and close tabs.",
  reddit: "Search and read Reddit with the person's login.",
  record: "Record what is done in a tab as a flow.",
  trace: "Take a performance trace.",
  route: "Mock or abort a session's requests.",
  video: "Record a video of a session.",
  proxy: "Set or clear a proxy for the whole browser.",
  metrics: "Sum up or export the timings of past requests.",
};

/** The help leads with these. */
const MOST_USED = "setup open do run click fill-form find snapshot read table screenshot request-help comments".split(
  " ",
);

export async function runCli(typed: string[]): Promise<void> {
  const argv = withCommandFirst(typed, rows);
  // Known from the start, so that an error in the command line itself comes as JSON too.
  const terminal = new Terminal({ json: argv.includes("--json") });
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had all that it wants.
    if (error.code === "EPIPE") process.exit();
    process.stderr.write(
      `error: the reply could not be written (${error.code})\nhint: the command itself has run, so do not repeat an action\n`,
    );
    process.exit(1);
  });
  const program = new Command("tabrein")
    .description("Lets an agent work in the browser that you are logged in to. Start with `tabrein open URL`.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const all = rows.filter(({ ownCli }) => !ownCli);
  // Only the help and a mistyped name need the commands that the line does not begin with.
  const named = all.filter(({ name }) => name.split(" ")[0] === argv[0]);
  for (const row of named.length > 0 ? named : all) addCommand(program, row, argv, terminal);
  if (named.length === 0) {
    addLocalCommands(program, terminal);
    leadWithMostUsed(program);
  }
  addGlobalFlags(program, argv, terminal.flags);
  try {
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) terminal.failure(TabreinError.from(error, "unsupported"));
    else if (error.code === "commander.help" || error.exitCode === 0) process.exitCode = error.exitCode;
    else terminal.failure(usageError(error, program, argv));
  }
}

function leadWithMostUsed(program: Command): void {
  const first = MOST_USED.flatMap((name) => program.commands.filter((command) => command.name() === name));
  for (const command of first) command.helpGroup("Most used:");
  Object.assign(program, { commands: [...new Set([...first, ...program.commands])] });
}

function addCommand(program: Command, row: CommandRow, argv: string[], terminal: Terminal): void {
  const [first = "", second] = row.name.split(" ");
  const command = second
    ? family(program, first, row.group).command(second)
    : program.command(first).helpGroup(`${row.group}:`);
  command.description(row.summary).aliases(row.aliases);
  // Declaring every command's flags would cost each call a few milliseconds.
  if (![command.name(), ...row.aliases].some((word) => argv.includes(word))) return;
  const readParams = declareFields(command, row);
  command.action(async () => {
    const given = withEnvironment(row, readParams());
    const params = { ...agentDefaults(row, terminal.flags.quiet), ...given };
    if ((row.scope === "page" || row.scope === "session") && params.session_id === undefined) {
      throw new TabreinError(
        "invalid_params",
        `${row.name} needs a session`,
        "add --session NAME to every command, or set TABREIN_SESSION; `tabrein open URL --session NAME` starts one",
      );
    }
    const showsNews = !terminal.flags.json && (given.page_update ?? agentDefaults(row).page_update) === "delta";
    // An agent's sandbox may not let it write there.
    if (row.name === "open")
      await import("../setup/agents/skill.ts").then((skill) => skill.renewStaleSkills()).catch(() => {});
    if (row.runsScript) (await import("../scripts/plain-wasm.ts")).leaveWasmUnoptimised();
    terminal.verbose(`request: ${row.method}`);
    const result = await withClient(terminal, (client, options) =>
      perform(client, row, params, options).catch((error) =>
        showsNews ? withNews(error, params, client, options) : Promise.reject(error),
      ),
    );
    terminal.result(result, () => renderResult(row, result), terminal.flags.quiet && !row.hasProof);
    if (!row.hasProof) terminal.tabEvents(result);
  });
}

/**
 * The command line prints what is new on the page, which the wire does only when asked. A quiet command must not ask,
 * since the next reply would take the page for known.
 */
function agentDefaults({ flags }: CommandRow, isQuiet: boolean = false): Params {
  if (isQuiet)
    return flags.some(({ param, isAgentDefault }) => isAgentDefault && param === "view") ? { view: "none" } : {};
  return Object.fromEntries(flags.filter((field) => field.isAgentDefault).map((field) => [field.param, field.default]));
}

function family(program: Command, name: string, group: string): Command {
  return (
    program.commands.find((command) => command.name() === name) ??
    program
      .command(name)
      .description(FAMILIES[name] ?? "")
      .helpGroup(`${group}:`)
  );
}

/** Each level declares them, so that they work anywhere on the line and `--value --json` is still a value. */
function addGlobalFlags(command: Command, argv: string[], flags: GlobalFlags): void {
  for (const [usage, description] of Object.entries(GLOBAL_FLAGS))
    command.addOption(command.createOption(usage, description).helpGroup("Global:"));
  if (!command.parent) {
    command.hook("preAction", (_, leaf) => {
      const { json, quiet, verbose, timing, runId, browser } = leaf.optsWithGlobals<GlobalFlags>();
      Object.assign(flags, { json, quiet, verbose, timing, runId, browser });
    });
  }
  for (const child of command.commands)
    if ([child.name(), ...child.aliases()].some((word) => argv.includes(word))) addGlobalFlags(child, argv, flags);
}

function usageError(error: CommanderError, program: Command, argv: string[]): TabreinError {
  const [, message = "", suggestion] =
    /^(?:error: )?(.*?)\.?(?:\n\(Did you mean (.*)\?\))?$/s.exec(error.message) ?? [];
  const unknown = error.code === "commander.unknownCommand";
  const named = program.commands.find((command) => command.name() === program.args[0]);
  const words = [
    "tabrein",
    named?.name(),
    named?.commands.find((command) => command.name() === named.args[0])?.name(),
  ].filter(Boolean);
  const isText = error.code === "commander.unknownOption" && argv.some((word) => /^-(?:[^=]*\s|\d)/.test(word));
  const advice = isText
    ? "put -- before text that begins with a dash; "
    : suggestion
      ? `did you mean ${suggestion}? `
      : "";
  const meaning = unknown && Object.hasOwn(MEANINGS, argv[0] ?? "") && MEANINGS[argv[0] ?? ""];
  const hint = meaning || `${advice}\`${words.join(" ")} --help\` shows what it takes`;
  return new TabreinError(unknown ? "unknown_method" : "invalid_params", message, hint);
}
