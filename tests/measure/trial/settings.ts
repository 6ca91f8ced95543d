import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const TOOLS = ["tabrein", "agent-browser", "playwright-mcp"] as const;
export type Tool = (typeof TOOLS)[number];

export interface Settings {
  tool: Tool;
  /** The real program, with the arguments that come before the agent's. */
  program: [string, ...string[]];
  /** Added to the agent's environment, so that the program finds the trial's browser. */
  env: Record<string, string>;
  /** Only while it runs. `pid` is that of the process that keeps it open. */
  browser?: { pid: number; port: string; folder: string };
}

const settingsFile = (dir: string) => join(dir, "trial.json");

export function writeSettings(dir: string, settings: Settings): void {
  writeFileSync(settingsFile(dir), `${JSON.stringify(settings, null, 2)}\n`);
}

export function readSettings(dir: string): Settings {
  if (!existsSync(settingsFile(dir))) throw new Error(`${dir} holds no trial; make one with \`start\``);
  return JSON.parse(readFileSync(settingsFile(dir), "utf8"));
}
