import type { Command } from "commander";
import type { ChoiceFlags } from "../setup/agents/choose.ts";
import type { InstallOptions } from "../setup/install.ts";
import type { SetupFlags } from "../setup/setup.ts";
import type { Terminal } from "./terminal.ts";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The commands that set Tabrein up. Each loads its code only when it runs. */
export function addSetupCommands(program: Command, terminal: Terminal): void {
  program
    .command("serve")
    .description("Forward a TCP port to the browser, for an agent in a container or elsewhere. Runs until Ctrl+C.")
    .requiredOption("--port <port>", "The port to listen on. 0 takes any free one.")
    .option("--host <address>", "The address to listen on. Traffic is not encrypted.", "127.0.0.1")
    .action(async (flags: { port: string; host: string }) => {
      const { serve } = await import("../serve/serve.ts");
      const serving = await serve({ ...flags, browser: terminal.flags.browser });
      const { socket, token, loopback } = serving;
      terminal.result(serving, () => `TABREIN_SOCKET=${socket}${token ? `\nTABREIN_TOKEN=${token}` : ""}`);
      if (!loopback) terminal.notice("warning: other machines may reach this address, and traffic is not encrypted");
      terminal.notice("Whoever has the token can use the browser. Ctrl+C stops forwarding.");
    });

  program.commandsGroup("Setting up:");
  const mayAsk = (): boolean => process.stdin.isTTY && process.stdout.isTTY && !terminal.flags.json;
  program
    .command("setup")
    .description("Install Tabrein, connect your agents, and wait for the extension. Run it again to repair.")
    .option("--harness <id>", "An agent from `install-skill --list`. Repeatable, or separated by commas.", collect)
    .option("-y, --yes", "Ask nothing, and take every agent that is found.")
    .option("--timeout <time>", "How long to wait for the extension.", "10m")
    .option("--user-data-dir <dir>", "As for `install`.")
    .option("--extension-id <id>", "As for `install`.", collect)
    .action(async (flags: SetupFlags) => {
      const { setup, describeSetUp } = await import("../setup/setup.ts");
      const done = await setup(flags, mayAsk(), (text) => terminal.notice(text));
      terminal.result(done, () => describeSetUp(done));
      if (done.unfinished.length > 0) process.exitCode = 1;
    });
  program
    .command("install")
    .description("Write the extension to $TABREIN_HOME and register the host with your browsers.")
    .option("--user-data-dir <dir>", "Register for this profile folder only.")
    .option(
      "--extension-id <id>",
      "Also allow the extension with this id, such as a store's build. Repeatable.",
      collect,
    )
    .option("--renew", "Write the files again, and register as before.")
    .action(async (flags: InstallOptions) => {
      const { install, describeInstall } = await import("../setup/install.ts");
      const installed = install(flags);
      terminal.result(installed, () => describeInstall(installed));
    });
  program
    .command("update")
    .description("Replace the installed program and extension. The browser may stay open.")
    .option("--from <path|url>", "A release's folder or base URL, its binary, or a built checkout.")
    .option("--rollback", "Go back to the version before the last update.")
    .action(async (flags: { from?: string; rollback?: boolean }) => {
      const { update, describeUpdate } = await import("../setup/update.ts");
      const updated = await update(flags);
      terminal.result(updated, () => describeUpdate(updated));
    });
  program
    .command("uninstall")
    .description("Remove all that was set up, and Tabrein's logs and captures.")
    .action(async () => {
      const { uninstall, describeUninstall } = await import("../setup/uninstall.ts");
      const removal = uninstall();
      terminal.result(removal, () => describeUninstall(removal));
      if (removal.failed.length > 0) process.exitCode = 1;
    });
  program
    .command("doctor")
    .description("Check each link from this program to the browser, and name the fix for each break. Changes nothing.")
    .option("--user-data-dir <dir>", "Also check this profile folder.")
    .action(async ({ userDataDir }: { userDataDir?: string }) => {
      const { doctor, describeDiagnosis } = await import("../setup/doctor/doctor.ts");
      const diagnosis = await doctor(userDataDir);
      terminal.result(diagnosis, () => describeDiagnosis(diagnosis));
      if (!diagnosis.ok) process.exitCode = 1;
    });
  program
    .command("install-skill")
    .description("Teach your agents to use Tabrein. Without flags, it asks which ones.")
    .option("--list", "Only list the harnesses, and which of them are found here.")
    .option("--harness <id>", "A harness from --list. Repeatable, or separated by commas.", collect)
    .option("--all", "Every harness, found or not.")
    .option("--mcp", "Also add `tabrein mcp` to each one's MCP servers.")
    .option("-y, --yes", "Ask nothing. Without --harness or --all, take the harnesses that are found.")
    .action(async (flags: ChoiceFlags & { list?: boolean }) => {
      const skills = await import("../setup/agents/install-skill.ts");
      if (flags.list) {
        const states = skills.listHarnesses();
        return terminal.result(states, () => skills.describeHarnesses(states));
      }
      const { choose } = await import("../setup/agents/choose.ts");
      const outcomes = skills.installSkill(await choose(flags, mayAsk()));
      const next = "Start a new conversation with the agent, so that it sees the change.";
      terminal.result(outcomes, () => [...skills.describeSkills(outcomes), "", next].join("\n"));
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
        const { launch } = await import("../setup/launch.ts");
        await launch({ url, ...flags }, ({ id, name }) => {
          terminal.result({ browser_instance_id: id, name }, () => id);
          terminal.notice(`${name} is ready. Ctrl+C closes it.`);
        });
      },
    );
}
