import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { until } from "../../harness/browser.ts";
import { connectDevtools } from "../../harness/devtools.ts";
import { daemonOf } from "../bench/peers.ts";
import { readSettings, writeSettings } from "./settings.ts";

/** A process that has ended has no command line, and one that got its id since has another. */
function isRunning(pid: number, program: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(program);
  } catch {
    return false;
  }
}

async function endProcess(pid: number, program: string): Promise<void> {
  const end = (signal: string) => {
    if (isRunning(pid, program)) process.kill(pid, signal);
    return until(() => !isRunning(pid, program), `${program} to end`);
  };
  // The first lets it tidy up, but may be ignored.
  await end("SIGTERM").catch(() => end("SIGKILL"));
}

const endDaemons = (folder: string) => Promise.all(daemonOf({ folder }).map((pid) => endProcess(pid, "agent-browser")));

async function leaveOneBlankTab(port: string): Promise<void> {
  const { webSocketDebuggerUrl } = await (await fetch(`http://127.0.0.1:${port}/json/version`)).json();
  const devtools = await connectDevtools(webSocketDebuggerUrl);
  const tabs = async () => (await devtools.targets()).filter(({ type }) => type === "page");
  const old = await tabs();
  await devtools.send("Target.createTarget", { url: "about:blank" });
  // A tab may be closing already.
  for (const { targetId } of old) await devtools.send("Target.closeTarget", { targetId }).catch(() => {});
  await until(async () => (await tabs()).length === 1, "the tabs to close").finally(devtools.close);
}

/** Ends the sessions and closes the tabs that an agent has left. Cookies and storage stay. */
export async function endLeftovers(dir: string): Promise<void> {
  const { tool, program, env, browser } = readSettings(dir);
  if (!browser || !isRunning(browser.pid, "keep-browser.ts")) throw new Error(`the trial in ${dir} has been stopped`);
  if (tool === "tabrein") execFileSync(program[0], [...program.slice(1), "session", "stop-all"], { env });
  else await endDaemons(browser.folder);
  await leaveOneBlankTab(browser.port);
}

export async function stop(dir: string): Promise<void> {
  const { browser, ...settings } = readSettings(dir);
  if (!browser) return;
  if (isRunning(browser.pid, "keep-browser.ts")) await endDaemons(browser.folder);
  await endProcess(browser.pid, "keep-browser.ts");
  writeSettings(dir, settings);
}
