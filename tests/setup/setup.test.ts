import { spawn } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { parse as parseToml } from "smol-toml";
import { test as base, expect } from "vitest";
import { VERSION } from "#protocol/version.ts";
import { mcpBundle } from "../../installers/package/mcp-bundle.ts";
import { findBrowser } from "../../native-host/src/setup/find-browser.ts";
import { outcomeOf, PROGRAM } from "../harness/cli.ts";
import { ROOT, startSite } from "../harness/site.ts";
import { loadUnpacked, openOwnBrowser } from "./own-browser.ts";
import { person } from "./person.ts";

const test = base.extend({ person });

/** One call to an MCP server, started as a desktop program would. */
async function callOnce(person, words, name, args) {
  const [program, ...rest] = words;
  const server = spawn(program, rest, { env: { HOME: person.home }, cwd: person.home });
  const clientInfo = { name: "agent", version: "1" };
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  send({ id: 2, method: "tools/call", params: { name, arguments: args } });
  server.stdout.on("data", (chunk) => String(chunk).includes('"id":2') && server.stdin.end());
  return (await outcomeOf(server)).stdout;
}

test.runIf(process.platform === "linux")(
  "goes from an empty home to an agent's first page, repairs, and is undone",
  { timeout: 120_000 },
  async ({ person, onTestFinished }) => {
    for (const folder of [".codex", ".config/Claude", ".config/opencode"])
      mkdirSync(person.path(folder), { recursive: true });
    expect((await person.tabrein(["setup"])).stderr).toContain("no harness was chosen");
    expect(person.has(".tabrein")).toBe(false);

    const child = spawn(process.execPath, [PROGRAM, "setup", "--yes"], { env: person.env });
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
    });
    const finished = outcomeOf(child);
    await expect.poll(() => said).toMatch(/Load unpacked[\s\S]*Waiting for the extension/);
    loadUnpacked(person);
    const [browser, site] = await Promise.all([openOwnBrowser(person), startSite()]);
    onTestFinished(site.close);
    try {
      expect(await finished).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/Connected[\s\S]*Use Tabrein to/),
      });
      const json = (file) => JSON.parse(person.read(file));
      const desktop = json(".config/Claude/claude_desktop_config.json").mcpServers.tabrein;
      const words = [desktop.command, ...desktop.args];
      expect(json(".config/opencode/opencode.json").mcp.tabrein).toEqual({ type: "local", command: words });
      expect(parseToml(person.read(".codex/config.toml")).mcp_servers.tabrein).toEqual(desktop);
      expect(await callOnce(person, words, "browser_open", { url: site.add("/", "<h1>First page</h1>") })).toContain(
        "First page",
      );

      const settings = () =>
        Object.entries(person.tree()).filter(
          ([name]) => !/^\.(?:cache|pki|local\/share|config\/chromium|tabrein\/(?:logs|run))/.test(name),
        );
      const before = settings();
      rmSync(person.path(".agents/skills/tabrein/SKILL.md"));
      rmSync(person.path(".tabrein/bin/tabrein-host"));
      expect((await person.tabrein(["setup"])).code).toBe(0);
      expect(settings().filter(([name]) => !name.endsWith("install.json"))).toEqual(
        before.filter(([name]) => !name.endsWith("install.json")),
      );

      const skill = person.path(".config/opencode/skills/tabrein/SKILL.md");
      const [edited, toml] = [`${readFileSync(skill)}My rule.`, person.read(".codex/config.toml")];
      writeFileSync(skill, edited);
      person.write(".codex/config.toml", "model = ");
      expect(await person.tabrein(["setup"])).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/NOT set up.*\n.*Codex.*line 1 is not TOML/),
      });
      expect(readFileSync(skill, "utf8")).toBe(edited);
      rmSync(skill);
      person.write(".codex/config.toml", toml.replaceAll("\n", "\r\n"));
    } finally {
      await browser.close();
    }
    await person.tabrein(["uninstall"]);
    expect(
      Object.keys(person.tree()).filter((name) => /tabrein|\.toml|opencode\.json|desktop_config/.test(name)),
    ).toEqual([]);
  },
);

test("says what is missing when the extension does not come, and gives the entry for any other agent", async ({
  person,
}) => {
  const { code, stderr } = await person.tabrein(["setup", "--yes", "--timeout", "1ms"]);
  expect([code > 0, stderr]).toEqual([
    true,
    expect.stringMatching(/"mcpServers"[\s\S]*error: Tabrein is installed, but.*\nhint: .*Load unpacked/),
  ]);
});

test("renews a skill when a package manager has updated the program that agents run", async ({ person }) => {
  await person.tabrein(["install-skill", "--harness", "pi"]);
  const next = person.path("package");
  cpSync(dirname(PROGRAM), next, {
    recursive: true,
    filter: (path) => !/release|library/.test(path.slice(ROOT.length)),
  });
  appendFileSync(join(next, "SKILL.md"), "Something new.");
  const open = (env) => person.run([process.execPath, join(next, "tabrein"), "open", "example.com"], { env });
  await open({});
  expect(person.read(".pi/agent/skills/tabrein/SKILL.md")).not.toContain("Something new.");
  mkdirSync(person.path("bin"));
  symlinkSync(join(next, "tabrein"), person.path("bin/tabrein"));
  await open({ PATH: person.path("bin") });
  expect(person.read(".pi/agent/skills/tabrein/SKILL.md")).toContain("Something new.");
});

test("has one version in every manifest, and an MCP bundle that runs", async ({ person }) => {
  const [plugin, server] = [".claude-plugin/plugin.json", "server.json"].map((name) =>
    JSON.parse(readFileSync(join(ROOT, name), "utf8")),
  );
  for (const [name, content] of Object.entries(unzipSync(mcpBundle(dirname(PROGRAM)))))
    person.write(`bundle/${name}`, content);
  const bundle = JSON.parse(person.read("bundle/manifest.json"));
  expect([plugin, server, server.packages[0], bundle].map(({ version }) => version)).toEqual(Array(4).fill(VERSION));
  const words = [process.execPath, person.path(`bundle/${bundle.server.entry_point}`)];
  expect(await callOnce(person, words, "browser_open", { url: "example.com" })).toContain("tabrein setup");
});

test.runIf(process.platform === "linux")(
  "launches a browser that reads manifests only from its usual folder, as Brave does",
  async ({ person }) => {
    person.write(
      "brave-browser",
      `#!/bin/sh
    hosts="\${1#--user-data-dir=}/NativeMessagingHosts"
    rm -rf "$hosts" && ln -s "$HOME/.config/BraveSoftware/Brave-Browser/NativeMessagingHosts" "$hosts"
    exec "${findBrowser()}" "$@"`,
    );
    chmodSync(person.path("brave-browser"), 0o755);
    const child = spawn(process.execPath, [PROGRAM, "launch", "--headless"], {
      env: { ...person.env, TABREIN_CHROME: person.path("brave-browser") },
    });
    child.stdout.once("data", () => child.kill());
    expect((await outcomeOf(child)).stdout).toMatch(/^[\da-f]{8}\n$/);
    expect(Object.keys(person.tree()).filter((name) => name.endsWith("host.json"))).toEqual([]);
  },
);
