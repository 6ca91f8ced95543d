import { once } from "node:events";
import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, describe, expect, vi } from "vitest";
import { VERSION } from "#protocol/version.ts";
import { EXTENSION_ID } from "../../manifests/extension-identity.ts";
import { binaryName, thisTarget } from "../../manifests/release.ts";
import { browserPlaces } from "../../native-host/src/setup/browser-places.ts";
import { builtFiles } from "../../native-host/src/setup/bundled-files.ts";
import { LOOPBACK_ONLY } from "../harness/browser.ts";
import { spawnCli } from "../harness/cli.ts";
import { ROOT, startSite } from "../harness/site.ts";
import { person } from "./person.ts";
import { NEXT_VERSION, writeRelease } from "./release.ts";

const test = base.extend({ person });
const MANIFEST = "NativeMessagingHosts/com.tabrein.host.json";
const STORE_ID = "abcdefghijklmnopabcdefghijklmnop";
const BINARY = binaryName(thisTarget());

/** A copy of the build with another version, and a file that this one lacks. */
function nextBuild(person) {
  const [dist, next] = [join(ROOT, "dist"), join(person.folder, "next", "dist")];
  for (const name of builtFiles(dist)) {
    cpSync(join(dist, name), join(next, name));
    writeFileSync(
      join(next, name),
      readFileSync(join(next, name), "latin1").replaceAll(VERSION, NEXT_VERSION),
      "latin1",
    );
  }
  writeFileSync(join(next, "extension", "new.js"), "");
  return next;
}

describe("install", () => {
  test("registers with each browser that is there, and a second run changes nothing", async ({ person }) => {
    const folders = ["chromium", "google-chrome", "microsoft-edge", "BraveSoftware/Brave-Browser", "vivaldi"];
    for (const folder of folders) mkdirSync(person.path(`.config/${folder}`), { recursive: true });
    const { json } = await person.tabrein(["install", "--json"]);
    for (const folder of folders)
      expect(JSON.parse(person.read(`.config/${folder}/${MANIFEST}`)).path).toBe(json.host_path);
    expect((await person.run([json.host_path, "--version"], { env: { PATH: "" } })).stdout).toBe(`${VERSION}\n`);
    const before = person.tree();
    await person.tabrein(["install"]);
    expect(person.tree()).toEqual(before);
  });

  test("knows where the browsers of macOS look", ({ person, onTestFinished }) => {
    vi.stubEnv("HOME", person.home);
    onTestFinished(() => vi.unstubAllEnvs());
    const folders = ["Chromium", "Google/Chrome", "Microsoft Edge", "Google/Chrome", "Vivaldi", "Arc/User Data"];
    const channels = ["Beta", "Dev", "Canary"].map((channel) => `Google/Chrome ${channel}`);
    expect(browserPlaces("darwin").map(({ registration }) => registration.manifest)).toEqual(
      [...folders, ...channels].map((folder) => person.path(`Library/Application Support/${folder}/${MANIFEST}`)),
    );
  });

  test("allows a store's build from then on, and refuses what is no id", async ({ person }) => {
    expect((await person.tabrein(["install", "--extension-id", "*"])).stderr).toContain("is not an extension's id");
    expect(person.tree()).toEqual({});
    await person.tabrein(["install", "--extension-id", STORE_ID]);
    await person.tabrein(["install"]);
    expect(JSON.parse(person.read(`.config/chromium/${MANIFEST}`)).allowed_origins).toEqual(
      [EXTENSION_ID, STORE_ID].map((id) => `chrome-extension://${id}/`),
    );
  });

  test("is not held up later by a profile folder that it could not register with", async ({ person }) => {
    person.write("file", "");
    person.write("profile/NativeMessagingHosts", "a file in the way");
    const refusal = async (folder) => (await person.tabrein(["install", "--user-data-dir", folder])).stderr;
    expect(await refusal("file")).toContain("is not a folder");
    expect(await refusal("profile")).toContain("cannot install");
    expect(await person.tabrein(["install", "--renew"])).toMatchObject({ code: 0, stderr: "" });
  });

  test("makes a copy that finds its own home and can repair the extension", async ({ person }) => {
    await person.tabrein(["install"], { env: { TABREIN_HOME: person.path("elsewhere") } });
    rmSync(person.path("elsewhere/extension"), { recursive: true });
    await person.run([person.path("elsewhere/bin/tabrein"), "install", "--renew"]);
    expect([person.has("elsewhere/extension/manifest.json"), person.has(".tabrein")]).toEqual([true, false]);
  });
});

describe("uninstall", () => {
  test("leaves the home folder byte for byte as it was", async ({ person }) => {
    person.write(".config/chromium/NativeMessagingHosts/com.other.json", "{}");
    person.write(".config/vivaldi/Local State", "{}");
    person.write(".tabrein/bin/my-script", "mine");
    person.write(".tabrein/captures/holiday.png", "mine");
    person.write(".tabrein/logs/my-agent.log", "mine");
    person.write(
      ".cursor/mcp.json",
      '\ufeff{\r\n  "mcpServers": {\r\n    // mine\r\n    "other": {} // too\r\n  }\r\n}\r\n',
    );
    person.write(".gemini/settings.json", '{\n  // Dark\n  "theme": "dark"\n}\n');
    person.write(".claude.json", '{"mcpServers":{"a":{"args":[1,2]}},"b":1}');
    person.write(".codex/config.toml", '# Mine\r\nmodel = "x"');
    person.write(".config/google-chrome-beta/Local State", "{}");
    const before = person.tree();
    await person.tabrein(["install"]);
    expect(person.has(`.config/google-chrome-beta/${MANIFEST}`)).toBe(true);
    await person.tabrein(["install", "--user-data-dir", "some/profile"]);
    await person.tabrein(["install-skill", "--all", "--mcp"]);
    await person.tabrein(["update", "--from", nextBuild(person)]);
    expect((await person.tabrein(["uninstall"])).code).toBe(0);
    expect(person.tree()).toEqual(before);
    expect((await person.tabrein(["uninstall"])).stdout).toContain("Nothing is installed");
  });

  test("run by a copy in another home, removes that home with its logs, and not the default one", async ({
    person,
  }) => {
    await person.tabrein(["install"]);
    const before = person.tree();
    const env = { TABREIN_HOME: person.path("elsewhere") };
    await person.tabrein(["install", "--user-data-dir", "profile"], { env });
    for (const ending of ["log", "log.1"]) person.write(`elsewhere/logs/e9d627db.${ending}`, "");
    expect(await person.run([person.path("elsewhere/bin/tabrein"), "uninstall"])).toMatchObject({ code: 0 });
    expect(person.tree()).toEqual(before);
  });

  test("finds its server entry wherever the harness has moved it", async ({ person }) => {
    await person.tabrein(["install-skill", "--harness", "claude-code", "--mcp"]);
    const { tabrein } = JSON.parse(person.read(".claude.json")).mcpServers;
    person.write(".claude.json", JSON.stringify({ mcpServers: { a: {}, tabrein }, b: 1 }));
    await person.tabrein(["uninstall"]);
    expect(person.tree()).toEqual({ ".claude.json": '{"mcpServers":{"a":{}},"b":1}' });
  });

  test("keeps what the person changed, and another install's manifest", async ({ person }) => {
    await person.tabrein(["install"]);
    await person.tabrein(["install-skill", "--harness", "cursor", "--mcp"]);
    await person.tabrein(["install"], { env: { TABREIN_HOME: person.path("other") } });
    appendFileSync(person.path(".cursor/skills/tabrein/SKILL.md"), "My own rule.");
    person.write(
      ".cursor/mcp.json",
      person.read(".cursor/mcp.json").replace('"mcp"', '"mcp", "--profile", "research"'),
    );
    await person.tabrein(["uninstall"]);
    expect(person.has(".tabrein")).toBe(false);
    expect(person.read(".cursor/skills/tabrein/SKILL.md")).toContain("My own rule.");
    expect(person.read(".cursor/mcp.json")).toContain("research");
    expect(person.read(`.config/chromium/${MANIFEST}`)).toContain("other/bin");
  });
});

describe("update", () => {
  const installedFiles = (person) =>
    Object.entries(person.tree()).filter(([path]) => !/previous|install\.json/.test(path));

  test("renews what was installed and nothing more, and a rollback restores every byte", async ({ person }) => {
    await person.tabrein(["install", "--user-data-dir", "profile", "--extension-id", STORE_ID]);
    await person.tabrein(["install-skill", "--harness", "pi"]);
    const before = installedFiles(person);
    const next = nextBuild(person);
    appendFileSync(join(next, "SKILL.md"), "Something new.");
    const installed = (...words) => person.run([person.path(".tabrein/bin/tabrein"), ...words]);
    expect((await installed("update", "--from", next, "--json")).json.version).toBe(NEXT_VERSION);
    expect((await installed("--version")).stdout).toBe(`${NEXT_VERSION}\n`);
    expect(person.read(".pi/agent/skills/tabrein/SKILL.md")).toContain("Something new.");
    expect(person.read(`profile/${MANIFEST}`)).toContain(STORE_ID);
    expect([person.has(".tabrein/extension/new.js"), person.has(".config")]).toEqual([true, false]);
    // The same update again must not take the place of the version to go back to.
    expect((await installed("update", "--from", next, "--json")).json.changed).toBe(false);
    await installed("update", "--rollback");
    expect(Object.fromEntries(installedFiles(person))).toEqual(Object.fromEntries(before));
  });

  test("changes nothing when the other version is altered, missing, or fails halfway", async ({ person }) => {
    const update = async (...words) => (await person.tabrein(["update", ...words, "--json"])).json.message;
    const release = (name, script) => writeRelease(join(person.folder, name), BINARY, script);
    expect(await update("--from", ".")).toContain("nothing is installed");
    await person.tabrein(["install"]);
    const before = person.tree();
    const altered = release("altered", "#!/bin/sh\n");
    appendFileSync(join(altered, BINARY), "echo 9.9.9");
    const halfway =
      '#!/bin/sh\n[ "$1" = --version ] && exec echo 9.9.9\nrm -r "$TABREIN_HOME/extension"\necho disk full >&2\nexit 1';
    expect(await update()).toContain("either --from or --rollback");
    expect(await update("--rollback")).toContain("no earlier version");
    expect(await update("--from", "nowhere")).toContain("does not exist");
    expect(await update("--from", ".")).toContain("there is no SHA256SUMS");
    expect(await update("--from", altered)).toContain("the checksum of");
    expect(await update("--from", release("foreign", "#!/bin/sh\nexit 1"))).toContain("does not run on this machine");
    expect(await update("--from", release("halfway", halfway))).toContain("disk full");
    expect(person.tree()).toEqual(before);
  });
});

test("launch from a checkout runs its own build, and leaves the install as it is", async ({
  person,
  onTestFinished,
}) => {
  const profile = person.path("profile");
  await person.tabrein(["install", "--user-data-dir", profile]);
  // An install of another version, which could not even start.
  for (const name of ["bin/tabrein", "extension/manifest.json"]) person.write(`.tabrein/${name}`, "another version");
  const installed = () =>
    Object.entries(person.tree()).filter(([name]) =>
      /^\.tabrein\/(?:bin|extension|tabrein-)|NativeMessagingHosts/.test(name),
    );
  const before = installed();
  const child = spawnCli(["launch", "--headless", "--user-data-dir", profile, "--browser-arg", LOOPBACK_ONLY], {
    env: person.env,
  });
  onTestFinished(() => child.kill());
  await once(child.stdout, "data");
  expect((await person.tabrein(["status", "--json"])).json.connected).toBe(true);
  child.kill("SIGINT");
  await once(child, "exit");
  expect(installed()).toEqual(before);
});

test("launch gives agents no site in a profile that a browser has used before", async ({ person, onTestFinished }) => {
  const site = await startSite();
  onTestFinished(site.close);
  person.write("profile/Local State", "{}");
  const words = ["launch", "--headless", "--user-data-dir", person.path("profile"), "--browser-arg", LOOPBACK_ONLY];
  const child = spawnCli(words, { env: person.env });
  onTestFinished(() => child.kill());
  await once(child.stdout, "data");
  const { json } = await person.tabrein(["open", site.add("/", "Mail"), "--json"]);
  expect([json.code, site.requests]).toEqual(["permission_denied", []]);
  child.kill("SIGINT");
  await once(child, "exit");
});
