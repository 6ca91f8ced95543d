// node wrapper.ts DIR WORDS...: runs the trial's real program in the agent's place, and logs the call.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { commandName } from "./command-name.ts";
import { append } from "./log.ts";
import { watchMcpCalls } from "./mcp-calls.ts";
import { readSettings } from "./settings.ts";
import { turnOf } from "./turn.ts";

const [dir = "", ...words] = process.argv.slice(2);
const { tool, program, env, browser } = readSettings(dir);
if (!browser) {
  console.error("error: this trial has been stopped");
  process.exit(1);
}
const turn = turnOf(process.pid);
const isMcp = tool === "playwright-mcp" || commandName(words) === "mcp";

const child = spawn(program[0], [...program.slice(1), ...words], {
  env: { ...process.env, ...env },
  // Reading a command's stdin here would take it from the shell loop around the call.
  stdio: [isMcp ? "pipe" : "inherit", "pipe", "pipe"],
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));

const output: Buffer[] = [];
for (const name of ["stdout", "stderr"] as const) {
  // A reader such as `head` may leave early. The call is still logged whole.
  process[name].on("error", () => {});
  child[name].on("data", (chunk: Buffer) => {
    process[name].write(chunk);
    if (!isMcp) output.push(chunk);
  });
}
if (child.stdin) {
  watchMcpCalls(process.stdin, child.stdout, (call) => append(dir, { type: "call", ...call }));
  process.stdin.pipe(child.stdin).on("error", () => {});
}

const [code, signal] = await once(child, "close");
if (isMcp) process.stdin.destroy();
else
  append(dir, { type: "call", turn, via: "cli", words, output: Buffer.concat(output).toString(), failed: code !== 0 });
process.exitCode = code ?? 128 + constants.signals[signal];
