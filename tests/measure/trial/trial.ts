// npm run trial -- --help
import { join, resolve } from "node:path";
import { Argument, Option, program } from "commander";
import { ROOT } from "../../harness/site.ts";
import { endLeftovers, stop } from "./clean-up.ts";
import { append, findTask, readTasks } from "./log.ts";
import { report } from "./report.ts";
import { readSettings, TOOLS } from "./settings.ts";
import { start } from "./start.ts";
import { transcript } from "./transcript.ts";

/** npm runs a script in the package's folder, and says where it was called from. */
const absolute = (path: string) => resolve(process.env.INIT_CWD ?? "", path);

async function checkApp(url: string): Promise<void> {
  if (!/^https?:\/\/(?:localhost|127\.0\.0\.1)(?::\d+)?(?:[/?#]|$)/.test(url))
    throw new Error(`the trial's browser cannot open ${url}; give an address such as http://127.0.0.1:8080/`);
  await fetch(url, { method: "HEAD", redirect: "manual" }).catch((error) => {
    throw new Error(`no app answers at ${url}: ${error.cause?.message ?? error.message}`);
  });
}

program.name("npm run trial --").description("Counts the turns, calls and tokens that an agent needs with each tool.");

program
  .command("start")
  .description("Start a browser for one tool, and write the brief, the tool's skill and a wrapper that logs its calls.")
  .argument("<dir>", "a new folder for the trial", absolute)
  .addOption(new Option("--tool <name>", "the tool that the agent uses").choices(TOOLS).makeOptionMandatory())
  .option("--build <checkout>", "take the Tabrein build of another checkout", absolute)
  .action(async (dir, { tool, build = ROOT }) => {
    await start(dir, tool, build);
    console.log(
      `Give the agent ${join(dir, "BRIEF.md")} and the skill beside it, and put ${join(dir, "bin")} first on its PATH.`,
    );
  });

program
  .command("task")
  .description("End leftover sessions and tabs, and log the calls that follow under a name.")
  .argument("<dir>", "the trial's folder", absolute)
  .argument("<name>", "the same for both tools")
  .requiredOption("--url <address>", "where the app runs")
  .action(async (dir, name, { url }) => {
    if (readTasks(dir).some((task) => task.name === name)) throw new Error(`this trial already has a task "${name}"`);
    await checkApp(url);
    await endLeftovers(dir);
    append(dir, { type: "task", name, url });
  });

program
  .command("verdict")
  .description("Record whether a task was done.")
  .argument("<dir>", "the trial's folder", absolute)
  .argument("<name>", "the task")
  .addArgument(new Argument("<verdict>").choices(["pass", "fail"]))
  .action((dir, name, verdict) => {
    readSettings(dir);
    findTask(readTasks(dir), name);
    append(dir, { type: "verdict", name, passed: verdict === "pass" });
  });

program
  .command("stop")
  .description("Close the trial's browser. The log stays.")
  .argument("<dir>", "the trial's folder", absolute)
  .action(stop);

program
  .command("transcript")
  .description("Print the calls with their output and tokens.")
  .argument("<dir>", "the trial's folder", absolute)
  .argument("[name]", "only this task")
  .action((dir, name) => console.log(transcript(dir, name)));

program
  .command("report")
  .description("Print the tools side by side. Trials of one tool are added up.")
  .argument("<dirs...>", "the trials' folders")
  .action((dirs) => console.log(report(dirs.map(absolute))));

await program.parseAsync().catch((error) => program.error(`error: ${error.message}`));
