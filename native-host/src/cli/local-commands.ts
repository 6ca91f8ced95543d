import type { Command } from "commander";
import { messageOf, TabreinError } from "../../../extension/src/protocol/errors.ts";
import { isRecord, type Params } from "../../../extension/src/protocol/frames.ts";
import { withClient } from "./request.ts";
import type { Terminal } from "./terminal.ts";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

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

  program.commandsGroup("Setting up:");
  program
    .command("install")
    .description("Write the extension to $TABREIN_HOME and register the host with your browsers.")
    .option("--user-data-dir <dir>", "Register for this profile folder only.")
    .action(async ({ userDataDir }: { userDataDir?: string }) => {
      const { install, describeInstall } = await import("../../../installers/install.ts");
      const installed = install(userDataDir);
      terminal.result(installed, () => describeInstall(installed));
    });
  program
    .command("launch")
    .description("Start a browser on a profile of its own, with Tabrein loaded. Prints its id, and runs until Ctrl+C.")
    .argument("[url]", "The page to show first.")
    .option("--headless", "No window, and no person: whatever needs one is refused.")
    .option("--user-data-dir <dir>", "Keep the profile in this folder. By default it is thrown away.")
    .option("--browser-arg <arg>", "A further argument for the browser. Repeatable.", collect)
    .action(
      async (url: string | undefined, flags: { headless?: boolean; userDataDir?: string; browserArg?: string[] }) => {
        const { launch } = await import("../../../installers/launch.ts");
        await launch({ url, ...flags }, ({ id, name }) => {
          terminal.result({ browser_instance_id: id, name }, () => id);
          terminal.aside(`${name} is ready. Ctrl+C closes it.`);
        });
      },
    );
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
