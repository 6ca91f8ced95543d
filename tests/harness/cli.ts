import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "./site.ts";

export const PROGRAM = join(ROOT, "dist", "tabrein");

/** The environment without whatever the person who runs the tests has set for their own Tabrein. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("TABREIN_") || name === "TABREIN_CHROME"),
);

export function spawnCli(words, { env = {}, cwd = undefined, program = PROGRAM } = {}) {
  return spawn(process.execPath, [program, ...words], { cwd, env: { ...CLEAN_ENV, ...env } });
}

/** Runs the built program to its end. */
export function runCli(words, { input = "", ...options } = {}) {
  const child = spawnCli(words, options);
  child.stdin.end(input);
  return outcomeOf(child);
}

/** What a process has printed when it ends, and its exit code. */
export async function outcomeOf(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return {
    code,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}
