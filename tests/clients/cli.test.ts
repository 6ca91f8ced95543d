import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { LOOPBACK_ONLY, startBrowser, temporaryFolder, until } from "../harness/browser.ts";
import { CLEAN_ENV, PROGRAM, runCli, spawnCli } from "../harness/cli.ts";
import { expect, test } from "../harness/test.ts";

test.for([
  ["vanillajs", "isolated"],
  ["react", "attach"],
  ["vue", "isolated"],
])("adds, ticks and filters todos in TodoMVC's %s app, in %s mode", async ([app, mode], { browser, site, client }) => {
  const url = `${site.origin}/node_modules/todomvc/examples/${app}/`;
  const tab = mode === "attach" ? await browser.personOpens(url) : undefined;
  const started = await browser.cli(
    tab ? ["session", "start", "--mode", "attach", "--tab", "active", "--json"] : ["open", url, "--json"],
  );
  const run = async (...words) => {
    const { code, stdout, stderr } = await browser.cli(words, { env: { TABREIN_SESSION: started.json.session_id } });
    expect([code, stderr]).toEqual([0, ""]);
    return stdout;
  };
  for (const todo of ["Buy milk", "Walk the dog"]) {
    await run("fill", "--placeholder", "What needs", "--value", todo);
    await run("press", "Enter");
  }
  await run("click", /(@e\d+) checkbox, "Buy milk"/.exec(await run("snapshot"))[1]);
  await run("click", "--role", "link", "--name", "Active", "--page-update", "delta");
  const shown =
    "[...document.querySelectorAll('#todo-list label')].filter((label) => label.checkVisibility()).map((label) => label.textContent)";
  expect(
    (await client.call("tool.evaluate", { session_id: started.json.session_id, expression: shown })).value,
  ).toEqual(["Walk the dog"]);
  await tab?.close();
});

test("prints errors with their hint and exit code, as text or as JSON", async ({ browser, open }) => {
  const { id } = await open("<p>Text</p>");
  const cases = [
    [["clik"], 5, /did you mean click/],
    [["click", "p"], 1, /needs a session/],
    [["click", "p", "--session", id, "--buton", "left"], 1, /did you mean --button/],
    [["click", "p", "--session", id, "--timeout", "soon"], 1, /not a duration/],
    [["call", "tool.nothing"], 5, /no method/],
    [["call", "system.ping", "{oops"], 1, /not JSON/],
    [["evaluate", "null.x", "--session", id], 3, /TypeError/],
    [["assert", "h1", "--visible", "--timeout", "200ms", "--session", id], 4, /nothing matches/],
  ];
  for (const [words, code, says] of cases) {
    const [plain, json] = [await browser.cli(words), await browser.cli(["--json", ...words])];
    expect(plain).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(/^error: .+\nhint: .+\n/) });
    expect(plain.stderr).toMatch(says);
    expect([json.code, json.json.exit_code, json.stderr]).toEqual([code, code, ""]);
    if (code === 4) expect(existsSync(json.json.data.evidence.screenshot)).toBe(true);
  }
});

test("prints only the id of a new session, writes files, and logs each request", async ({ browser, site, client }) => {
  const { stdout } = await browser.cli(["session", "start"]);
  expect(stdout).toMatch(/^[a-z]{4}\n$/);
  const run = (...words) => browser.cli([...words, "--session", stdout.trim()], { cwd: browser.folder });
  expect((await run("snapshot")).stdout).toBe("(the page shows nothing)\n");
  await run("navigate", site.add("/", "<input>"), "--run-id", "r1");
  expect((await run("fill", "input", "--value", "--json", "--quiet")).stdout).toBe("");
  expect((await run("snapshot")).stdout).toBe('@e1 textbox ="--json"\n');
  expect((await run("screenshot", "--out", "shots/a.jpg", "--json")).json).toMatchObject({
    path: join(browser.folder, "shots", "a.jpg"),
    format: "jpeg",
  });
  expect(readFileSync(join(browser.folder, "shots", "a.jpg")).toString("hex", 0, 2)).toBe("ffd8");
  expect((await run("log", "--run-id", "r1", "--json")).json.entries).toMatchObject([
    { method: "tool.navigate", status: "success" },
  ]);
  expect(
    (await client.call("tool.log", { session_id: stdout.trim() })).entries.map(({ method }) => method).join(),
  ).toMatch(/^session.start,tool.snapshot,tool.navigate,tool.fill,tool.snapshot,tool.screenshot/);
});

test.runIf(existsSync("/dev/full"))("fails when its reply cannot be written", async ({ browser, open }) => {
  const page = await open("<p>Text</p>");
  const { status, stderr } = spawnSync(process.execPath, [PROGRAM, "snapshot", "--session", page.id], {
    env: { ...CLEAN_ENV, TABREIN_HOME: browser.home },
    stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining("could not be written (ENOSPC)")]);
});

test("cancels the request on Ctrl+C", async ({ browser, open }) => {
  const page = await open("<p>Text</p>");
  const child = spawnCli(["wait-for", "h1", "--session", page.id], { env: { TABREIN_HOME: browser.home } });
  const entry = async () => (await page.log({ method: "wait-for" })).entries[0];
  await until(entry, "the request");
  child.kill("SIGINT");
  expect((await once(child, "exit"))[0]).toBe(2);
  expect((await entry()).error_code).toBe("cancelled");
});

test("speaks JSON lines as `client`, whose sessions end with its stdin", async ({ browser, client, site }) => {
  const requests = [
    { id: 1, method: "session.start", params: { name: "piped" } },
    {
      id: 2,
      method: "tool.navigate",
      params: { session_id: "piped", url: site.add("/", `<button onclick="record('go')">Go</button>`) },
    },
    { id: 3, method: "tool.click", params: { session_id: "piped", target: { role: "button" } } },
  ];
  const { stdout, code } = await browser.cli(["client"], {
    input: `oops\n${requests.map((request) => JSON.stringify(request)).join("\r\n")}`,
  });
  const replies = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(replies.map(({ id, error }) => [id, error?.code])).toEqual([
    [null, "protocol_error"],
    [1, undefined],
    [2, undefined],
    [3, undefined],
  ]);
  expect([code, site.records]).toEqual([0, ["go"]]);
  await expect.poll(() => client.call("session.list")).toEqual([]);
});

test("says that no browser runs, clears a stale record, and waits without one", async ({ onTestFinished }) => {
  const home = temporaryFolder();
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { TABREIN_HOME: home };
  const gone = spawnCli(["--version"]);
  await once(gone, "exit");
  mkdirSync(join(home, "run"));
  writeFileSync(
    join(home, "run", "dead.json"),
    JSON.stringify({ id: "dead", name: "old", pid: gone.pid, socket: join(home, "run", "dead.sock"), token: "x" }),
  );
  expect((await runCli(["status", "--json"], { env })).json).toMatchObject({
    code: "no_browser_connected",
    exit_code: 1,
  });
  expect(readdirSync(join(home, "run"))).toEqual([]);
  expect((await runCli(["wait-ms", "5", "--json"], { env })).json).toEqual({ waited_ms: 5 });
});

test("works from a long home with spaces and other scripts, whatever TMPDIR is", async ({ site }) => {
  const folder = temporaryFolder();
  const browser = await startBrowser({ folder, home: join(folder, `Zoë's 家 $HOME ${"long ".repeat(25)}`) });
  const opened = await browser.cli(["open", site.add("/", "<h1>Hi</h1>")], {
    env: { TMPDIR: join(folder, "elsewhere") },
  });
  await browser.close();
  expect(opened.stdout).toContain('heading 1 "Hi"');
});

test("launches a browser of its own, prints its id, and takes it down on Ctrl+C", async ({ site, onTestFinished }) => {
  const home = temporaryFolder();
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { TABREIN_HOME: home };
  const child = spawnCli(["launch", site.add("/", "<h1>First</h1>"), "--headless", "--browser-arg", LOOPBACK_ONLY], {
    env,
  });
  onTestFinished(() => child.kill());
  const [id] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    text(child.stderr).then((said) => [said]),
  ]);
  expect((await runCli(["browsers", "--json"], { env })).json).toMatchObject([{ browser_instance_id: id }]);
  expect((await runCli(["session", "start", "--tab", "active", "--snapshot"], { env })).stdout).toContain(
    'heading 1 "First"',
  );
  child.kill("SIGINT");
  await once(child, "exit");
  expect([readdirSync(join(home, "profiles")), readdirSync(join(home, "run"))]).toEqual([[], []]);
});
