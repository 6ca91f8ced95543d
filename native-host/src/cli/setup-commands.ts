import type { Command } from "commander";
import type { Terminal } from "./terminal.ts";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The commands that set Tabrein up. Each loads its code only when it runs. */
export function addSetupCommands(program: Command, terminal: Terminal): void {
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
