import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { VERSION } from "#protocol/version.ts";
import { startBrowser, temporaryFolder } from "../harness/browser.ts";
import { runCli } from "../harness/cli.ts";
import { ROOT } from "../harness/site.ts";
import { expect, test } from "../harness/test.ts";

function ownFolder(onTestFinished) {
  const folder = temporaryFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test("gives up on a host that accepts but never answers, and says so", async ({ onTestFinished }) => {
  const home = ownFolder(onTestFinished);
  const socket = join(home, "run", "mute.sock");
  mkdirSync(join(home, "run"));
  const server = createServer((accepted) => accepted.resume());
  await once(server.listen(socket), "listening");
  onTestFinished(() => void server.close());
  writeFileSync(
    join(home, "run", "mute.json"),
    JSON.stringify({ id: "mute", name: "mute", pid: process.pid, socket, token: "x" }),
  );
  const { json } = await runCli(["session", "start", "--json"], {
    env: { TABREIN_HOME: home, TABREIN_CONNECT_TIMEOUT: "500ms" },
  });
  expect(json).toMatchObject({ code: "no_browser_connected", message: expect.stringContaining("does not answer") });
});

test.for([
  [{ WSL_DISTRO_NAME: "Ubuntu" }, "in WSL"],
  [{ SSH_CONNECTION: "127.0.0.1 50000 127.0.0.1 22" }, "over SSH"],
  [{ container: "podman" }, "in a container"],
])(
  "says that the browser may be elsewhere when it finds none with %j",
  async ([variables, where], { onTestFinished }) => {
    const env = { WSL_DISTRO_NAME: "", SSH_CONNECTION: "", ...variables, TABREIN_HOME: ownFolder(onTestFinished) };
    expect((await runCli(["session", "start", "--json"], { env })).json).toMatchObject({
      code: "no_browser_connected",
      hint: expect.stringMatching(new RegExp(`${where}.*tabrein serve`)),
    });
  },
);

test("works with an older extension, and names the fix for a command that it lacks", async ({
  site,
  onTestFinished,
}) => {
  const older = ownFolder(onTestFinished);
  cpSync(join(ROOT, "dist", "extension"), older, { recursive: true });
  for (const name of readdirSync(join(older, "assets")).filter((file) => file.endsWith(".js"))) {
    const path = join(older, "assets", name);
    writeFileSync(
      path,
      readFileSync(path, "utf8")
        .replaceAll(VERSION, "0.0.1")
        .replace(/name:(.)find\1/, "name:$1seek$1"),
    );
  }
  const browser = await startBrowser({ args: [`--load-extension=${older}`] });
  onTestFinished(() => browser.close());
  const cli = async (...words) => (await browser.cli([...words, "--session", "old", "--json"])).json;
  await cli("open", site.add("/", `<button onclick="record('go')">Go</button>`));
  await cli("click", "button");
  expect(await cli("find", "Go")).toMatchObject({
    code: "version_too_old",
    exit_code: 5,
    message: expect.stringContaining("0.0.1"),
    hint: expect.stringContaining("tabrein install"),
  });
  expect(site.records).toEqual(["go"]);
});
