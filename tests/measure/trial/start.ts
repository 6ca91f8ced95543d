import { fork } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { commandLine } from "../../../native-host/src/setup/shell-word.ts";
import { AGENT_BROWSER, envFor, installPeers, peer } from "../bench/peers.ts";
import { type Tool, writeSettings } from "./settings.ts";

/** Starts a browser that outlives this process. */
async function startDetachedBrowser(dir: string, tabrein: string) {
  const log = join(dir, "browser.log");
  const keeper = fork(join(import.meta.dirname, "keep-browser.ts"), [tabrein], {
    detached: true,
    stdio: ["ignore", "ignore", openSync(log, "w"), "ipc"],
  });
  const [browser] = await Promise.race([once(keeper, "message"), once(keeper, "exit")]);
  if (!browser?.port) throw new Error(`the browser did not start; see ${log}`);
  keeper.disconnect();
  keeper.unref();
  return { ...browser, pid: keeper.pid };
}

export function writeWrapper(dir: string, tool: Tool): void {
  const line = commandLine([process.execPath, join(import.meta.dirname, "wrapper.ts"), dir]);
  mkdirSync(join(dir, "bin"), { recursive: true });
  writeFileSync(join(dir, "bin", tool), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
}

export async function start(dir: string, tool: Tool, checkout: string): Promise<void> {
  if (process.platform !== "linux") throw new Error("a trial needs Linux, where it can tell turns apart");
  if (existsSync(dir) && readdirSync(dir).length > 0) throw new Error(`${dir} is not empty; name a new folder`);
  if (!existsSync(join(checkout, "dist", "tabrein")))
    throw new Error(`${checkout} has no build of Tabrein; run \`npm run build\` there`);
  if (tool !== "tabrein") installPeers();

  const build = join(dir, "build");
  cpSync(join(checkout, "dist"), build, { recursive: true });
  const browser = await startDetachedBrowser(dir, join(build, "tabrein"));
  const { PATH: _, ...env } = envFor(browser);
  const program = {
    tabrein: [process.execPath, join(build, "tabrein")],
    "agent-browser": [AGENT_BROWSER],
    "playwright-mcp": [
      process.execPath,
      peer("@playwright/mcp/cli.js"),
      "--cdp-endpoint",
      `http://127.0.0.1:${browser.port}`,
    ],
  }[tool];
  writeSettings(dir, { tool, program, env, browser });
  writeWrapper(dir, tool);
  // The skill that agent-browser installs only tells the agent to load this one.
  const skill = { tabrein: join(build, "SKILL.md"), "agent-browser": peer("agent-browser/skill-data/core/SKILL.md") }[
    tool
  ];
  if (skill) copyFileSync(skill, join(dir, "SKILL.md"));
  // A word on economy in the brief can halve what a tool prints, so it is the same in every trial.
  const brief = readFileSync(join(import.meta.dirname, "brief.md"), "utf8");
  writeFileSync(join(dir, "BRIEF.md"), brief.replaceAll("TOOL", tool));
}
