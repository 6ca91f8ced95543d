import type { Command } from "commander";
import { messageOf, TabreinError } from "../../../extension/src/protocol/errors.ts";
import { isRecord, type Params } from "../../../extension/src/protocol/frames.ts";
import { withClient } from "./request.ts";
import { addSetupCommands } from "./setup-commands.ts";
import type { Terminal } from "./terminal.ts";

/** The commands that are not one wire method. Each loads its code only when it runs. */
export function addLocalCommands(program: Command, terminal: Terminal): void {
  program.commandsGroup("For programs:");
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
