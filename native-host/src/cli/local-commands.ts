import { type Command, Option } from "commander";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { withClient } from "./request.ts";
import { addSetupCommands, collect } from "./setup-commands.ts";
import type { Terminal } from "./terminal.ts";

/** The commands that are not one wire method. Each loads its code only when it runs. */
export function addLocalCommands(program: Command, terminal: Terminal): void {
  addFlowCommands(program, terminal);
  program
    .command("logs")
    .helpGroup("Housekeeping:")
    .description("Show the host's request log, which has no payloads. It needs no browser.")
    .option("-f, --follow", "Keep printing new entries.")
    .option("--last <n>", "Only this many of the newest entries. Default: 100.")
    .option("--method <name>", "Only this method, such as click.")
    .action(async (flags) => (await import("./logs.ts")).showLogs(flags, terminal));

  program.commandsGroup("For programs:");
  program
    .command("mcp")
    .description("Serve the commands as MCP tools on stdin and stdout.")
    .option("--profile <name>", "The most that its sessions may do. No tool call can raise it. Default: full.")
    .option("--tools <a,b>", "Add tools or groups of them to the default list, or `all`.")
    .option("--workspace <folder>", "The folder that tools may read and write. By default the working directory.")
    .option("--cwd <folder>", "The working directory, if that folder exists. For a client that fills in its project.")
    .option("--mode <name>", "Where sessions open their tabs: isolated or group.")
    .option("--allow-private", "Let the profile research open this machine and its network.")
    .option("--sites <a,b>", "The only sites that its sessions can reach. No tool call can add one.", collect)
    .option("--task <text>", "What its sessions are for, shown to the person. A tool call can say otherwise.")
    .option("--ask-sites <a,b>", "Sites to ask the person for with a session's first page.", collect)
    .option("--max-wait <time>", "Answer a call after this long, and let the agent resume it. Default: 50s.")
    .action(async (flags) =>
      (await import("../mcp/server.ts")).serveMcp({ ...flags, browser: terminal.flags.browser }),
    );
  program
    .command("call")
    .description("Send one wire request and print its result as JSON.")
    .argument("<method>", "Such as tool.click.")
    .argument("[params]", "A JSON object.")
    .option("--session <id>", "Sets session_id.")
    .action(async (method: string, json: string | undefined, { session }: { session?: string }) => {
      const params = { session_id: session, ...parseParams(json ?? "{}") };
      const result = await withClient(terminal, (client, options) => client.call(method, params, options));
      terminal.result(result, () => JSON.stringify(result, null, 2));
    });
  program
    .command("client")
    .description("Speak the wire's JSON lines on stdin and stdout. Its sessions end when stdin closes.")
    .option("--name <name>", "The agent's name, which the person sees.")
    .action(async ({ name }: { name?: string }) =>
      (await import("./stdio-client.ts")).runStdioClient(name, terminal.flags),
    );

  addSetupCommands(program, terminal);
}

function addFlowCommands(program: Command, terminal: Terminal): void {
  const flow = program.command("flow").helpGroup("Flows:").description("Check and run flow files.");
  const withFile = (name: string): Command =>
    flow
      .command(name)
      .argument("<file>", "A flow in YAML or JSON.")
      .option("--var <name=value>", "The value for {{name}}. Repeatable.", collect);
  withFile("validate")
    .description("Check a flow file. It needs no browser.")
    .addOption(new Option("-s, --session <id>").hideHelp())
    .action(async (file: string, flags) => (await import("./flow-run.ts")).validateFlow(file, flags, terminal));
  withFile("run")
    .description("Run a flow file, up to the first step that fails.")
    .option("--each <file>", "Run it once for each row of this .csv file, with the columns as variables.")
    .option("--from-row <n>", "With --each: begin at this row. The one below the names of the columns is 1.")
    .option("--junit <file>", "Write a JUnit report.")
    .option("--video <file>", "Write a video of the run, as a .webm file.")
    .option("-s, --session <id>", "The session to run in. Without one, the flow has its own.")
    .option("--mode <name>", "For its own session: isolated or group.")
    .option("--profile <name>", "For its own session: what it may do.")
    .option("--allow-private", "Let the profile research open this machine and its network.")
    .action(async (file: string, flags) =>
      (flags.each ?? flags.fromRow) === undefined
        ? (await import("./flow-run.ts")).runFlow(file, flags, terminal)
        : (await import("./flow-each.ts")).runFlowForEach(file, flags, terminal),
    );
  flow
    .command("schema")
    .description("Print the JSON Schema of flow files, for an editor.")
    .action(async () => {
      const schema = (await import("../flows/flow-schema.ts")).flowSchema();
      terminal.result(schema, () => JSON.stringify(schema, null, 2));
    });
}

function parseParams(json: string): Params {
  const hint = `write them like '{"session_id":"abcd"}', in single quotes`;
  let params: unknown;
  try {
    params = JSON.parse(json);
  } catch (error) {
    throw new TabreinError("invalid_params", `the params are not JSON: ${messageOf(error)}`, hint);
  }
  if (!isRecord(params)) throw new TabreinError("invalid_params", "the params must be a JSON object", hint);
  return params;
}
