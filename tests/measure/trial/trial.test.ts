import { spawn } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { outcomeOf } from "../../harness/cli.ts";
import { folderWith } from "../../harness/folder.ts";
import { append, readTasks } from "./log.ts";
import { report } from "./report.ts";
import { type Tool, writeSettings } from "./settings.ts";
import { writeWrapper } from "./start.ts";

const FAKE_PROGRAM = `case $1 in
  fail) echo broken >&2; exit 3 ;;
  mcp) while read -r request; do
    id=$((id + 1))
    echo '{"id":'$id',"result":{"content":[{"type":"text","text":"done"},{"type":"image"}]}}'
  done ;;
  *) echo done ;;
esac`;

/** A trial of one task, with a shell script as the tool and no browser. */
function fakeTrial(tool: Tool, passed: boolean) {
  const dir = folderWith({ "program.sh": FAKE_PROGRAM });
  const browser = { pid: 0, port: "", folder: dir };
  writeSettings(dir, { tool, program: ["sh", join(dir, "program.sh")], env: {}, browser });
  writeWrapper(dir, tool);
  append(dir, { type: "task", name: "order", url: "http://127.0.0.1/" });
  append(dir, { type: "verdict", name: "order", passed });
  const env = { PATH: `${join(dir, "bin")}:${process.env.PATH}` };
  return { dir, shell: (command: string) => outcomeOf(spawn("sh", ["-c", command], { env, detached: true })) };
}

describe.runIf(process.platform === "linux")("a trial", () => {
  test("passes on a call's output and exit code, and logs it", async () => {
    const { dir, shell } = fakeTrial("tabrein", true);
    const { code, stdout, stderr } = await shell("tabrein fail 'two words'");
    expect({ code, stdout, stderr }).toEqual({ code: 3, stdout: "", stderr: "broken\n" });
    expect(readTasks(dir)[0].calls).toMatchObject([{ words: ["fail", "two words"], output: "broken\n", failed: true }]);
  });

  test("counts a shell command or an MCP call as one turn, and adds up the trials of a tool", async () => {
    const [cli, mcp, peer] = [
      fakeTrial("tabrein", true),
      fakeTrial("tabrein", false),
      fakeTrial("agent-browser", true),
    ];
    await cli.shell("for i in 1 2; do (tabrein click | cat); done && timeout 30 tabrein -s shop click; true");
    await cli.shell("tabrein screenshot");
    const request = (id: number) => JSON.stringify({ id, method: "tools/call", params: { name: "browser_click" } });
    await mcp.shell(`printf '%s\\n' '${request(1)}' '${request(2)}' | tabrein mcp`);
    await peer.shell("agent-browser click");

    const lines = report([cli.dir, mcp.dir, peer.dir]).split("\n");
    expect(lines, "passed, turns, calls, tokens and screenshots of each tool").toContain(
      "| All | 1 of 2 | 4 | 6 | 10 | 3 | 1 of 1 | 1 | 1 | 2 | 0 |",
    );
    expect(lines, "the ratio of the means").toContain("| Turns | 2 | 1 | 2.00× |");
    expect(lines, "calls, failures and tokens of a command").toContain("| click | 3 | 0 | 6 | 60% |");
  });
});
