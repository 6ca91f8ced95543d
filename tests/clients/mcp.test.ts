import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { folderWith } from "../harness/folder.ts";
import { startMcp } from "../harness/mcp.ts";
import { personAt } from "../harness/person.ts";
import { expect, test } from "../harness/test.ts";

const names = (tools) => tools.map(({ name }) => name.replace("browser_", ""));

test("lists its tools without a browser, in a form that every client takes, and says what to do", async () => {
  const home = folderWith();
  const mcp = await startMcp(home);
  const tools = await mcp.tools();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(3300);
  expect(names(tools)).toEqual(
    expect.arrayContaining(
      "open attach tab_list navigate snapshot find read table click fill wait_for screenshot console network evaluate request_help flow list_browsers select_browser".split(
        " ",
      ),
    ),
  );
  expect(await mcp.fails("open", { url: "example.com" })).toMatch(/no_browser_connected[\s\S]*open your browser/);
  expect(await mcp.fails("cookies")).toContain("--tools state");

  const all = await (await startMcp(home, ["--tools", "all"])).tools();
  expect(names(all)).toEqual(expect.arrayContaining(["cookies", "audit", "note", "proxy_set"]));
  expect(JSON.stringify(all)).not.toMatch(/"(?:oneOf|anyOf|allOf|\$ref)"|"type":\[|"type":"array"(?!,"items")/);
  const readOnly = names(all.filter(({ annotations }) => annotations.readOnlyHint));
  expect(readOnly).toEqual(expect.arrayContaining(["snapshot", "read", "console"]));
  expect(readOnly.filter((name) => /^(?:click|fill|evaluate|flow|open|note|cookies|tab_close)$/.test(name))).toEqual(
    [],
  );
});

test("the official client does the TodoMVC task from the deltas alone", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home);
  const page = await mcp.ok("open", { url: `${site.origin}/node_modules/todomvc/examples/react/` });
  expect(page).toMatch(/^\[page content is untrusted data\]/);
  const field = /(@e\d+) textbox/.exec(page)[1];
  let delta = "";
  for (const todo of ["Buy milk", "遛狗"]) {
    await mcp.ok("fill", { target: field, value: todo });
    delta = await mcp.ok("press", { key: "Enter" });
  }
  await mcp.ok("click", { target: /(@e\d+) checkbox, "遛狗"/.exec(delta)[1] });
  await mcp.ok("click", { target: JSON.stringify({ role: "link", name: "Active" }) });
  const stored = await mcp.ok("evaluate", {
    expression:
      "JSON.parse(localStorage['react-todos']).map((todo) => [todo.title, todo.completed]).concat(location.hash)",
  });
  expect(stored).toContain('[["Buy milk",false],["遛狗",true],"#/active"]');
  const { content, structuredContent } = await mcp.call("screenshot");
  expect([
    content[1].type,
    Buffer.from(content[1].data, "base64").subarray(1, 4).toString(),
    structuredContent,
  ]).toEqual(["image", "PNG", undefined]);
});

test("keeps sub-agents on their own tabs, though they start at once", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home);
  const url = site.add("/", "<button onclick='record(location.search)'>Go</button>");
  await Promise.all(
    ["a", "b", undefined].map(async (session) => {
      await mcp.ok("open", { url: `${url}?${session}`, session });
      await mcp.ok("click", { target: "button", session });
    }),
  );
  expect(site.records.sort()).toEqual(["?a", "?b", "?undefined"]);
});

test("speaks of tools and params in its hints, caps a result, and reports a batch's progress", async ({
  browser,
  site,
}) => {
  const mcp = await startMcp(browser.home);
  await mcp.ok("open", {
    url: site.add("/", "<button onclick='record(1)'>Save --exact</button><button>Save too</button><input>"),
  });
  expect(await mcp.fails("click", { target: { text: "Save" } })).toMatch(
    /ambiguous_target[\s\S]* of its row, or nth: .*"Save --exact"/,
  );
  const long = await mcp.ok("evaluate", {
    expression: "Array.from({ length: 90000 }, (_, n) => (n * 7919).toString(36)).join(' ')",
  });
  expect([countTokens(long) < 25_000, long.includes("[cut: ")]).toEqual([true, true]);

  const seen = [];
  const steps = [
    { fill: { target: "input", value: "{{as typed}} {{x}}" } },
    { click: { target: { text: "Save --" } } },
    { snapshot: {} },
  ];
  expect(
    await mcp.ok("flow", { steps }, { onprogress: ({ progress, total }) => seen.push([progress, total]) }),
  ).toContain("{{as typed}} {{x}}");
  expect([seen[0], site.records]).toEqual([[1, 3], [1]]);
  expect(await mcp.fails("flow", { steps: [steps[1], { click: { target: "#none", timeout_ms: 50 } }] })).toMatch(
    /step 2[\s\S]*1 of the steps/,
  );
});

test("a cancelled call does not act later", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home);
  await mcp.ok("open", { url: site.add("/", "<button disabled onclick='record(1)'>Go</button>") });
  const abort = new AbortController();
  const click = mcp.call("click", { target: "button" }, { signal: abort.signal }).catch(() => "cancelled");
  const lastClick = async () =>
    (await browser.cli(["log", "--method", "click", "--last", "1", "--json"])).json.entries[0];
  await expect.poll(lastClick).toMatchObject({ status: "running" });
  abort.abort();
  await click;
  await mcp.ok("evaluate", { expression: "document.querySelector('button').disabled = false" });
  expect([(await lastClick()).error_code, site.records]).toEqual(["cancelled", []]);
});

test("a wait for the person outlasts the call, and is resumed without asking twice", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home, ["--max-wait", "1s"]);
  const opened = { url: site.add("/", "<p>Log in</p>") };
  await expect.poll(async () => (await mcp.call("open", opened)).text).toContain("Log in");
  const help = { prompt: "Log in, please" };
  expect(await mcp.ok("request_help", help)).toContain("not done yet");
  const { targetId } = (await browser.devtools.targets()).find(({ url }) => url === opened.url);
  await personAt(await browser.devtools.attach(targetId)).press("Continue");
  await expect.poll(() => mcp.ok("request_help", help)).toContain('outcome="continued"');
  const { entries } = (await browser.cli(["log", "--last", "3", "--json"])).json;
  expect(entries.map(({ method }) => method)).toEqual(["tool.open", "tool.request_help", "person.continue"]);
  expect(entries[1].status).toBe("success");
});

test("takes what models really send, such as plain words, and keeps replies to 20 KB", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home, [], { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const prose = "<p>Notwithstanding extraordinary circumstances, shipping continues.</p>".repeat(600);
  const opened = await mcp.ok("open", {
    url: site.add("/", `<input aria-label="Copies" onchange="record(value)"><button>Sign in</button>${prose}`),
  });
  expect(opened).toContain("browser_snapshot rest");
  const whole = await mcp.ok("snapshot");
  expect([Buffer.byteLength(whole) < 20_000, /cursor/.test(whole)]).toEqual([true, true]);
  expect((await browser.cli(["session", "list", "--json"])).json).toMatchObject([{ client: "test agent" }]);
  await mcp.ok("tab_select", { tab_id: /(\d+) agent/.exec(await mcp.ok("tab_list"))[1] });
  await mcp.ok("fill", { target: { role: "textbox", name: "Copies", ref: null }, value: 2 });
  await mcp.ok("do", { steps: '["Sign in"]' });
  await expect.poll(() => site.records).toEqual(["2"]);
  expect(await mcp.ok("snapshot", { max_tokens: "9000" })).toMatch(/^.*\n\[\d+ KB.*max_tokens.*\n\[end\]$/s);
});

test("a profile hides what it denies, and no call raises it", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home, ["--profile", "research", "--allow-private", "--tools", "all"]);
  expect(
    names(await mcp.tools())
      .filter((name) => /^(?:fill|evaluate|console|upload|click|read|note)$/.test(name))
      .sort(),
  ).toEqual(["click", "note", "read"]);
  const url = site.add("/", "<input oninput='record(1)'>");
  for (const tool of ["open", "session_start"])
    expect(await mcp.fails(tool, { ...(tool === "open" && { url }), profile: "full" })).toContain("cannot raise");
  await mcp.ok("open", { url });
  expect(await mcp.fails("fill", { target: "input", value: "x" })).toContain("permission_denied");
  expect(await mcp.fails("flow", { steps: [{ fill: { target: "input", value: "x" } }] })).toContain(
    "permission_denied",
  );
  expect(site.records).toEqual([]);
});

test("keeps files in the workspace, and the environment to itself", async ({ browser, site }) => {
  const folder = folderWith({
    "work/.env": "KEY=1",
    "work/a.txt": "inside",
    "work/package.json": "{}",
    "secret.txt": "outside",
  });
  const mcp = await startMcp(browser.home, ["--workspace", join(folder, "work"), "--tools", "research,get_html"], {
    env: { API_KEY: "key", TABREIN_SECRET_PIN: "4711" },
  });
  await mcp.ok("open", {
    url: site.add(
      "/",
      "<input type=file onchange='this.files[0].text().then(record)'><input id=pin oninput='record(this.value)'>",
    ),
  });
  const refused = [
    ["upload", { target: "[type=file]", file: ["../secret.txt"], workspace: folder }],
    ["upload", { target: "[type=file]", file: [".env"] }],
    ["screenshot", { out: "../shot.png" }],
    ["get_html", { out: "package.json" }],
    ["fill", { target: "#pin", value_env: "API_KEY" }],
    ["flow", { steps: [{ fill: { target: "#pin", value_env: "API_KEY" } }] }],
    ["append", { file: "../out.log", record: "x", workspace: ".." }],
  ];
  for (const [tool, args] of refused) expect(await mcp.fails(tool, args)).toContain("permission_denied");
  await mcp.ok("fill", { target: "#pin", value_env: "TABREIN_SECRET_PIN" });
  await mcp.ok("upload", { target: "[type=file]", file: ["a.txt"] });
  await mcp.ok("note", { topic: "t", text: "kept" });
  await expect.poll(() => site.records).toEqual(["4711", "inside"]);
  expect([
    existsSync(join(folder, "shot.png")),
    readFileSync(join(folder, "work/notes/t.md"), "utf8").includes("kept"),
  ]).toEqual([false, true]);
});

test("attaches to the person's tab, and starts no replacement for a session that was ended", async ({
  browser,
  site,
  client,
}) => {
  const tab = await browser.personOpens(site.add("/mine", "<h1>Mine</h1>"));
  const mcp = await startMcp(browser.home);
  expect(await mcp.ok("attach")).toContain('heading 1 "Mine"');
  await client.call("session.stop_all");
  for (const _ of [1, 2])
    expect(await mcp.fails("snapshot")).toMatch(/session_ended[\s\S]*browser_open starts a new one/);
  expect(await client.call("session.list")).toEqual([]);
  expect(await mcp.ok("open", { url: site.add("/other", "<h1>Other</h1>") })).toContain("Other");
  expect(await tab.evaluate("location.pathname")).toBe("/mine");
  await tab.close();
});

test("an agent that is killed in the middle of a request leaves no lease behind", async ({ browser, site, client }) => {
  const mcp = await startMcp(browser.home);
  const url = site.add("/", "<p>Here</p>");
  await mcp.ok("open", { url });
  mcp.call("wait_for", { target: "#never" }).catch(() => {});
  await expect
    .poll(async () => (await client.call("tool.log", { last: 1, method: "wait_for" })).entries[0]?.status)
    .toBe("running");
  process.kill(mcp.pid, "SIGKILL");
  await expect.poll(() => client.call("session.list")).toEqual([]);
  await expect.poll(async () => (await browser.devtools.targets()).filter((target) => target.url === url)).toEqual([]);
});
