import { mkdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { afterAll, test as base, beforeAll, expect } from "vitest";
import { VERSION } from "#protocol/version.ts";
import { binaryName, thisTarget } from "../../manifests/release.ts";
import { temporaryFolder } from "../harness/browser.ts";
import { ROOT, startSite } from "../harness/site.ts";
import { loadUnpacked, openOwnBrowser } from "./own-browser.ts";
import { person, run } from "./person.ts";
import { NEXT_VERSION, toolsWithoutNode, writeNextRelease, writeRelease } from "./release.ts";
import { CHECKOUT } from "./shop.ts";

const test = base.extend({ person });
const BINARY = binaryName(thisTarget());
const folder = temporaryFolder();
const release = join(folder, "the release");
const site = await startSite();

beforeAll(async () => {
  const packaged = await run([
    process.execPath,
    join(ROOT, "installers/package/package.ts"),
    thisTarget(),
    "--out",
    release,
  ]);
  expect(packaged.code, packaged.stderr).toBe(0);
}, 600_000);

afterAll(() => {
  site.close();
  rmSync(folder, { recursive: true });
});

test("a release has checksums, licence notices and a zip for the store", async () => {
  const checked = await run(["sha256sum", "--check", "SHA256SUMS"], { cwd: release });
  expect([checked.code, checked.stdout]).toEqual([0, expect.stringContaining(`${BINARY}: OK`)]);
  const notices = readFileSync(join(release, "THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["Node.js", "commander", "msgpackr", "zod"])
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\\n=+`, "m"));
  const zip = unzipSync(readFileSync(join(release, "tabrein-extension.zip")));
  const manifest = JSON.parse(Buffer.from(zip["manifest.json"]));
  expect([manifest.version, manifest.key]).toEqual([VERSION, undefined]);
  expect(Object.keys(zip)).toContain(manifest.background.service_worker);
});

test("without Node: install.sh, a task, an update with the browser open, a rollback and uninstall", {
  timeout: 240_000,
}, async ({ person }) => {
  const env = { PATH: `${person.path(".local/bin")}:${toolsWithoutNode(join(folder, "tools"))}` };
  const sh = (script, ...words) => person.run(["sh", "-ec", script, "sh", ...words], { env });
  const tabrein = async (...words) => (await sh('tabrein "$@" --json', ...words)).json;
  const task = async (email) => {
    await sh(
      'export TABREIN_SESSION=task; tabrein open "$1"; tabrein fill "#email" --value "$2"; tabrein click --text Continue',
      site.add("/checkout", CHECKOUT),
      email,
    );
    expect(site.records.at(-1)).toEqual({ email });
  };
  expect((await sh("command -v node")).code).not.toBe(0);

  expect(await person.run(["sh", join(release, "install.sh")], { env })).toMatchObject({ code: 0, stderr: "" });
  loadUnpacked(person);
  const browser = await openOwnBrowser(person, env);
  try {
    const { pid, id } = await browser.connected();
    expect(readlinkSync(`/proc/${pid}/exe`)).toBe(person.path(".tabrein/bin/tabrein"));
    await task("first@example.com");
    await tabrein("open", site.add("/title", "<h1>Tides</h1>"), "-s", "script");
    expect(await tabrein("run", "--code", 'return page.locator("h1").innerText()', "-s", "script")).toMatchObject({
      value: "Tides",
    });
    await tabrein("session", "stop", "script");
    expect(await tabrein("doctor")).toMatchObject({ ok: true });
    expect(await tabrein("install-skill", "--harness", "cursor", "--mcp")).toMatchObject([
      { mcp: { status: "added" } },
    ]);
    expect(JSON.parse(person.read(".cursor/mcp.json")).mcpServers.tabrein).toEqual({
      command: person.path(".tabrein/bin/tabrein"),
      args: ["mcp", "--cwd", expect.stringContaining("workspaceFolder")],
    });

    const next = site.addFolder("/next/", writeNextRelease(join(folder, "next"), release, BINARY));
    expect(await tabrein("update", "--from", next)).toEqual({
      previous_version: VERSION,
      version: NEXT_VERSION,
      changed: true,
    });
    await task("before-the-reload@example.com");
    expect((await tabrein("doctor")).checks).toContainEqual(expect.objectContaining({ cause: "version_mismatch" }));
    await tabrein("session", "stop", "task");
    // The log is written in batches.
    await expect
      .poll(() => sh('grep -rlq tool.click "$HOME/.config/chromium/Default/Local Extension Settings"'))
      .toMatchObject({ code: 0 });
    await browser.reloadExtension();
    expect(await tabrein("status")).toMatchObject({ browser_instance_id: id, version: NEXT_VERSION });
    expect((await tabrein("log", "--method", "click")).entries).not.toEqual([]);
    expect(await tabrein("doctor")).toMatchObject({ ok: true });

    expect(await tabrein("update", "--rollback")).toMatchObject({ version: VERSION });
    await browser.reloadExtension();
    expect(await tabrein("status")).toMatchObject({ browser_instance_id: id, version: VERSION });
    await task("rolled-back@example.com");
  } finally {
    await browser.close();
  }

  expect(await tabrein("uninstall")).toMatchObject({ kept: [], failed: [] });
  expect(Object.keys(person.tree()).filter((path) => /tabrein|cursor|google-chrome/i.test(path))).toEqual([]);
});

test("install.sh takes a base URL, and passes flags on", async ({ person }) => {
  const input = readFileSync(join(release, "install.sh"), "utf8");
  const flags = ["--user-data-dir", person.path("my profile"), "--json"];
  const { json } = await person.run(["sh", "-s", "--", site.addFolder("/release/", release), ...flags], { input });
  expect(json.registered).toMatchObject([{ user_data_dir: person.path("my profile") }]);
});

test("install.sh installs nothing from a release that is altered or incomplete", async ({ person }) => {
  const install = (from) => person.run(["sh", join(release, "install.sh"), from]);
  const altered = writeRelease(join(person.folder, "altered"), BINARY, "#!/bin/sh\n");
  const bare = join(person.folder, "bare");
  mkdirSync(bare);
  await run(["sh", "-c", 'echo "touch \\"\\$HOME/ran\\"" >> "$0"', join(altered, BINARY)]);
  for (const [from, cause] of [
    [altered, "the checksum of"],
    [bare, "cannot get SHA256SUMS"],
    [`${site.origin}/nowhere`, "cannot get SHA256SUMS"],
    [writeRelease(join(person.folder, "other"), "tabrein-other", ""), "has no line for"],
  ])
    expect(await install(from)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(person.tree()).toEqual({});
});
