import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { SETUP_CLIENT } from "#protocol/client-names.ts";
import { TabreinError } from "#protocol/errors.ts";
import { commandLine } from "./shell-word.ts";

const ANSWER_MS = 30_000;

const REQUESTS = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: SETUP_CLIENT, version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/call", params: { name: "list_browsers", arguments: {} } },
];

/** Starts the server as an agent on the desktop would, without a shell's PATH, and asks it for the browsers. */
export async function browsersOverMcp([program = "", ...args]: string[]): Promise<string> {
  const server = spawn(program, [...args, "mcp"], {
    cwd: homedir(),
    env: { ...process.env, PATH: "" },
    stdio: ["pipe", "pipe", "inherit"],
    timeout: ANSWER_MS,
  });
  let problem = "it gave no answer";
  server.on("error", ({ message }) => {
    problem = message;
  });
  server.stdin.on("error", () => {});
  for (const request of REQUESTS) server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`);
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result, error } = JSON.parse(line);
    if (id !== 2) continue;
    server.stdin.end();
    if (result && !result.isError) return result.content[0].text;
    problem = result?.content[0].text ?? error.message;
  }
  throw new TabreinError(
    "no_browser_connected",
    `${commandLine([program, ...args, "mcp"])} did not reach the browser: ${problem}`,
    "`tabrein doctor` names the cause",
  );
}
