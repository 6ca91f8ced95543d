import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { COMMANDS } from "#protocol/commands/index.ts";
import { STEP_COMMANDS } from "#protocol/flow.ts";
import { perform } from "../../native-host/src/client/perform.ts";
import { folderWith } from "../harness/folder.ts";
import { personIn } from "../harness/person.ts";
import { ROOT } from "../harness/site.ts";
import { drive, expect, testAlone as test } from "../harness/test.ts";
import { sampleParams } from "./sample-params.ts";

const IN_BROWSER = COMMANDS.filter(({ scope, runsScript }) => scope !== "client" && !runsScript);

const CONTROLS = `<input id="field"><input id="box" type="checkbox"><input id="file" type="file">
  <select><option>zero<option>one</select>`;

const LOGIN = `<form action="/echo"><input type="password" name="a" id="a"><input type="password" name="b" id="b">
  <input name="c" id="c"><input type="password" name="d" id="d"><button>Log in</button></form>`;

/** A careless app: whatever it was sent, it shows, stores, logs and sends on in every way that it can. */
const ECHO = `${CONTROLS}<h1></h1><button id="go"></button><a id="download">File</a><a id="next" rel="next"></a><img>
<table><tr><th id="heading"><tr><td id="cell"></table>
<script>
  const all = [...new URLSearchParams(location.search).values()].join(" | "), encoded = encodeURIComponent(all);
  document.title = document.querySelector("h1").textContent = field.title = field.dataset.was = all;
  go.textContent = heading.textContent = cell.textContent = "Go " + all;
  next.textContent = "Next " + all;
  next.href = "/next/" + encoded;
  Object.assign(download, { href: "/api", download: "file.txt" });
  document.querySelector("select").options[1] = new Option(all, "one");
  localStorage[all] = all;
  document.cookie = encoded + "=" + encoded;
  const tell = () => {
    console.error(all, { sent: all });
    performance.mark(all);
    fetch("/api?sent=" + encoded, { headers: { "x-sent": encoded } }).then((answer) => answer.text());
    alert("Wrong: " + all);
  };
  for (const type of ["click", "input"]) addEventListener(type, tell);
  go.onclick = () => open("/echo-popup?sent=" + encoded);
  tell();
  throw new Error(all);
</script>`;

/** What the reference says that each command reveals. */
function revealedByManual() {
  const sections = readFileSync(join(ROOT, "docs", "reference.md"), "utf8").split(/^### /m);
  return new Map(
    sections.map((section) => [section.split("\n")[0], /Not masked: (.*)\./.exec(section)?.[1].match(/[\w.]+/g) ?? []]),
  );
}

function without(value, [field, ...deeper]) {
  if (Array.isArray(value)) return value.map((item) => without(item, [field, ...deeper]));
  return { ...value, [field]: deeper.length > 0 ? without(value[field], deeper) : undefined };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

/** These cannot succeed on a page of a test's own, so only their errors are looked at. */
const ALWAYS_FAIL = ["fetch", "reddit subreddits", "reddit search", "reddit listing", "reddit thread"];

test("no command gives away a typed secret in a reply, an error, an event or a file", { timeout: 240_000 }, async ({
  browser,
  site,
  onTestFinished,
}) => {
  vi.stubEnv("TABREIN_HOME", browser.home);
  onTestFinished(() => vi.unstubAllEnvs());
  const cwd = folderWith();
  const events = [];
  const client = browser.connect({ onEvent: (event) => events.push(event) });
  onTestFinished(() => client.close());
  site.add("/echo", ECHO);
  site.add("/api", (request, response) =>
    response
      .setHeader("x-got", request.url)
      .end(JSON.stringify({ got: new URL(request.url, site.origin).searchParams.get("sent") })),
  );
  const page = drive(
    client,
    (await client.call("tool.open", { url: site.add("/login", LOGIN), name: "s" })).session_id,
  );
  await page.fill("#a", { value: `CANARY p@ss/"w<ö>rd&1` });
  await page.click("#b");
  await page.type("CANARY_typed*2");
  await page.fill("#c", { value: "CANARY-given", secret: true });
  await page.click("#d");
  const person = await personIn(browser, page);
  await person.press("Take over");
  await person.evaluate("d.focus()");
  for (const key of "CANARYhand4") await person.type(key);
  await person.press("Hand back");
  await page.click("button");
  await page.waitFor("#go");
  const url = await page.js("location.href");
  expect(url.match(/CANARY/g)).toHaveLength(4);
  const [{ tab_id: home, window_id }] = (await page.tabList({ scope: "agent" })).tabs;

  const said = [];
  const revealed = revealedByManual();
  const values = { session_id: "s", url, tab_id: home, for: {} };
  /** What has to come before a command for it to succeed. */
  const before = {
    "tab close": () => page.tabCreate({ url }),
    "tab borrow": async () => {
      await browser.personOpens(`${site.origin}/echo-popup${new URL(url).search}`);
      values.for["tab borrow"] = { tab_id: "active" };
    },
    "tab return": async () =>
      page.tabSelect((await page.tabList({ scope: "agent" })).tabs.find((tab) => tab.window_id !== window_id).tab_id),
    "navigate-back": () => page.navigate(`${url}#later`),
    "wait-for-navigation": () => page.js("location.hash = 'again'"),
    "request-help": () => Object.assign(values.for, { "request-help": { until_url: "echo", targets: ["#go"] } }),
    "record stop": async () => [await page.click("#go"), await page.reload()],
    "trace stop": () => page.click("#go"),
    "session start": () => Object.assign(values.for, { "session start": { name: "s", snapshot: true } }),
  };
  const endsSession = ({ name }) => name.startsWith("session stop");
  const failed = [];
  for (const command of IN_BROWSER.toSorted((a, b) => endsSession(a) - endsSession(b))) {
    const { name, files, scope } = command;
    if (!endsSession(command)) await page.tabSelect(home);
    await before[name]?.();
    const params = sampleParams(command, values);
    const hidden = revealed.get(name);
    const file =
      files?.writes &&
      !hidden.includes(files.writes.field) &&
      join(cwd, `${name}.${{ table: "csv", "video stop": "webm" }[name] ?? "out"}`);
    const keep = (how, outcome) => said.push([`${name}, ${how}`, JSON.stringify(outcome)]);
    const run = (how, more) =>
      perform(client, command, { ...params, ...more }).then(
        (result) => {
          keep(
            how,
            hidden.reduce((rest, path) => without(rest, path.split(".")), result),
          );
          return true;
        },
        (error) => keep(how, error.toWire()) && false,
      );
    if (!(await run("plain", file && { [files.writes.param]: file }))) failed.push(name);
    if (scope !== "page") continue;
    if (file && !files.writes.onlyOnce) await run("without a file");
    if ("target" in command.params) await run("failing", { target: { role: "button", name: "Gone" }, timeout_ms: 150 });
    if (hidden.length > 0 || files?.reads || !STEP_COMMANDS.values().some((step) => step === command)) continue;
    // As a step of a flow that then fails, as the CLI prints it.
    if (before[name] || files?.writes?.onlyOnce || name.endsWith(" start") || name.startsWith("navigate-")) continue;
    const steps = [{ [name]: { ...params, session_id: undefined } }, { assert: { url_equals: "/", timeout_ms: 50 } }];
    writeFileSync(join(browser.folder, "flow.json"), JSON.stringify({ steps }));
    const flags = ["--session", "s", "--junit", `${name}.xml`, "--verbose"];
    keep(
      "in a flow",
      await browser
        .cli(["flow", "run", join(browser.folder, "flow.json"), ...flags], { cwd })
        .then(({ stdout, stderr }) => stdout + stderr),
    );
  }

  const pictures = /\.(?:png|pdf|webm)$/;
  const written = [cwd, join(browser.home, "captures"), join(browser.home, "logs")].flatMap(filesIn);
  const everything = [
    ...said,
    ["events", JSON.stringify(events)],
    [
      "storage",
      JSON.stringify(await browser.inWorker("Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])")),
    ],
    ...written.filter((path) => !pictures.test(path)).map((path) => [path, readFileSync(path, "utf8")]),
  ];
  expect(
    everything.flatMap(([where, text]) =>
      /canary/i.test(text) ? `${where}: ${/.{0,80}canary.{0,80}/is.exec(text)}` : [],
    ),
  ).toEqual([]);
  expect(failed).toEqual(ALWAYS_FAIL);
  // The page did try: most commands had something to mask.
  expect(
    new Set(said.filter(([, text]) => text.includes("•••")).map(([where]) => where.split(",")[0])).size,
  ).toBeGreaterThan(30);
});

const WATCHED = `${CONTROLS}<button id="go">PRIVATE</button><a id="download" href="/file" download>File</a><script>
  document.title = "PRIVATE";
  console.log("PRIVATE");
  localStorage.PRIVATE = document.cookie = "PRIVATE=1";
  onload = () => {
    const types = "pointermove pointerdown keydown input change focusin scroll resize beforeprint pagehide offline";
    window.watch = () => {
      for (const type of types.split(" ")) addEventListener(type, () => record(type), true);
      new MutationObserver(() => record("mutation")).observe(document.body, { subtree: true, childList: true, attributes: true });
    };
  };
</script>`;

test("no command reaches a page of a session that the person holds, in any tab", async ({
  open,
  browser,
  site,
  client,
}) => {
  const page = await open(site.add("/PRIVATE", WATCHED), { name: "s" });
  const first = await personIn(browser, page);
  const { tab_id: second } = await page.tabCreate({ url: page.url });
  const other = await personIn(browser, page);
  await page.videoStart();
  await first.press("Take over");
  await expect.poll(other.overlayText).toContain("You are in control");
  for (const tab of [first, other]) await tab.evaluate("watch()");
  const tabsNow = async () => (await browser.inWorker("chrome.tabs.query({})")).map(({ id, groupId }) => [id, groupId]);
  const [tabs, requests] = [await tabsNow(), [...site.requests]];

  const values = {
    session_id: "s",
    url: site.add("/order", ""),
    tab_id: second,
    for: { "session start": { name: "s", snapshot: true } },
  };
  const outcomes = {};
  for (const command of IN_BROWSER.filter(({ name }) => !name.startsWith("session stop"))) {
    const waits = command.scope !== "either";
    const params = { ...sampleParams(command, values), timeout_ms: waits ? 100 : 10_000 };
    // A flow's clocks stand still during a hold, so it has to be cancelled.
    const signal = command.runsSteps ? AbortSignal.timeout(300) : undefined;
    const outcome = await client.call(command.method, params, { signal }).catch((error) => error.toWire());
    outcomes[command.name] = outcome.code ?? "answered";
    // The log has what the agent did before the hold.
    if (!outcome.entries) expect(JSON.stringify(outcome), command.name).not.toContain("PRIVATE");
  }
  const expected = ({ name, scope, startsSession, runsSteps }) =>
    runsSteps
      ? "cancelled"
      : scope === "page" || scope === "session" || (startsSession && name !== "comments")
        ? "user_in_control"
        : "answered";
  expect(outcomes).toEqual(
    Object.fromEntries(
      IN_BROWSER.filter(({ name }) => name in outcomes).map((command) => [command.name, expected(command)]),
    ),
  );
  expect({ records: site.records, requests: site.requests, tabs: await tabsNow() }).toEqual({
    records: [],
    requests,
    tabs,
  });

  await page.sessionStop();
  expect([await first.evaluate("location.href"), await other.evaluate("location.href")]).toEqual([page.url, page.url]);
});
