import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { folderWith } from "../harness/folder.ts";
import { personIn } from "../harness/person.ts";
import { expect, failure, testInGroup as test } from "../harness/test.ts";

async function clickOn(person, selector) {
  const middle = `(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))(document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect())`;
  await person.clickAt(await person.evaluate(middle));
}

async function typeLine(person, text) {
  for (const key of text) await person.type(key);
  for (const type of ["keyDown", "keyUp"])
    await person.send("Input.dispatchKeyEvent", {
      type,
      key: "Enter",
      code: "Enter",
      windowsVirtualKeyCode: 13,
      text: type === "keyDown" ? "\r" : undefined,
    });
}

test("what the person does in a TodoMVC app replays on a fresh page with other variables", async ({
  open,
  browser,
  site,
}) => {
  const cwd = folderWith();
  const page = await open(`${site.origin}/node_modules/todomvc/examples/react/`);
  const person = await personIn(browser, page);
  await page.recordStart();
  await clickOn(person, "#new-todo");
  for (const todo of ["buymilk", "walkdog"]) await typeLine(person, todo);
  await clickOn(person, "#todo-list li:nth-child(2) .toggle");
  await clickOn(person, "a[href='#/active']");
  const { variables } = (
    await browser.cli(["record", "stop", "--out", "todo.yaml", "--session", page.id, "--json"], { cwd })
  ).json;
  expect(readFileSync(join(cwd, "todo.yaml"), "utf8")).not.toMatch(/buymilk|walkdog|css:|@e/);

  await page.js("localStorage.clear()");
  const fresh = await open("<p>Elsewhere</p>");
  const vars = ["Water plants", "遛狗"].flatMap((value, index) => ["--var", `${variables[index]}=${value}`]);
  expect(
    (await browser.cli(["flow", "run", "todo.yaml", "--session", fresh.id, "--quiet", ...vars], { cwd })).stderr,
  ).toBe("");
  expect(
    await fresh.js(
      "[location.hash, ...JSON.parse(localStorage['react-todos']).map((todo) => [todo.title, todo.completed])]",
    ),
  ).toEqual(["#/active", ["Water plants", false], ["遛狗", true]]);
});

test("records the agent across navigations, and stores no secret", async ({ open, browser, site, client }) => {
  site.add(
    "/home",
    `<label>Plan <select onchange="record(this.value)"><option>Free<option>Pro</select></label><div data-testid="go" onclick="record('go')" style="height:20px"></div>`,
  );
  const page = await open(
    `<form method="post" action="/home" onsubmit="record([user.value, pass.value])"><label>User <input id="user"></label><label>Password <input id="pass" type="password"></label><button>Log in</button></form>`,
  );
  await page.recordStart();
  await page.fill(await page.ref("User"), { value: "annlee" });
  await page.fill("#pass", { value: "canary-pass" });
  await page.click(await page.ref("Log in"));
  await page.select("select", { values: ["Pro"] });
  await page.click("div");
  expect(
    await browser.inWorker(
      "Promise.all([chrome.storage.session.get(), chrome.storage.local.get()]).then(JSON.stringify)",
    ),
  ).not.toMatch(/canary|annlee/);
  await page.assert({ url_matches: "/home$" });
  const { flow, variables } = await page.recordStop();
  expect([variables, JSON.stringify(flow)]).toEqual([
    ["user", "password"],
    expect.not.stringMatching(/canary|annlee|"css"/),
  ]);
  site.records.length = 0;
  await client.call("flow.run", { session_id: page.id, flow, variables: { user: "bob", password: "other" } });
  expect(site.records).toEqual([["bob", "other"], "Pro", "go"]);
});

test("locators are ranked, and each names the element alone", async ({ open, site }) => {
  const page = await open(
    `<ul>${["Ann", "Bob"].map((name) => `<li>${name} <button data-testid="drop-${name}" onclick="record('${name}')">Delete</button>`).join("")}</ul>`,
  );
  const { locators } = await page.locators("li + li button");
  expect([locators[0], Object.keys(locators.at(-1))]).toEqual([
    { role: "button", name: "Delete", exact: true, has_text: "Bob" },
    ["css"],
  ]);
  for (const target of locators) await page.click(target);
  expect(site.records).toEqual(locators.map(() => "Bob"));
});

test("replays a form whose values come back together, in a label, in a prompt and in an address", async ({
  open,
  site,
  client,
}) => {
  const page =
    await open(`<label>First <input id="first"></label><label>Last <input id="last" oninput="who.textContent = first.value + ' ' + this.value"></label>
    <label>Footnotes <input id="more"></label><button id="who" onclick="record([this.textContent, more.value, prompt()])"></button>`);
  await page.recordStart();
  for (const [field, value] of Object.entries({ first: "Johnny", last: "note", more: "x" }))
    await page.fill(`#${field}`, { value });
  await page.click("#who", { dialog: "accept", dialog_text: "Kimmy" });
  await page.navigate(`${site.add("/find", "Found")}?q=Johnny`);
  const { flow } = await page.recordStop();
  expect(JSON.stringify(flow)).not.toMatch(/Johnny|Kimmy/);
  const variables = { first: "A&B", last: "Major", footnotes: "y", answer: "Lee" };
  await client.call("flow.run", { session_id: page.id, flow, variables });
  expect([site.records.at(-1), site.requests.at(-1)]).toEqual([["A&B Major", "y", "Lee"], "GET /find?q=A%26B"]);
});

test("ends with checks of its outcome, so that a replay fails when the app refuses", async ({ open, site, client }) => {
  const form = `<form method="post" action="/issues"><label>Subject <input name="subject"></label><button>Create</button></form>`;
  let issues = 40;
  site.add("/issues", async (request, response) => {
    if ((await text(request)).includes("refused"))
      return response.setHeader("content-type", "text/html").end(`<p role="alert">Subject is taken</p>${form}`);
    site.add(`/issues/${++issues}`, `<p role="alert">Issue #${issues} created.</p>`);
    response.writeHead(302, { location: `/issues/${issues}` }).end();
  });
  const page = await open(form);
  await page.recordStart();
  await page.fill("input", { value: "A leak" });
  await page.click("button");
  const { flow } = await page.recordStop();
  expect(flow.assertions).toEqual([
    { target: { text: "^Issue #.+ created\\.$", regexp: "" }, visible: true },
    { url_matches: "^\\w+://[^/]+/issues/\\d+([?#]|$)" },
    { target: { role: "button", name: "Create", exact: true }, hidden: true },
  ]);
  const quick = { ...flow, assertions: flow.assertions.map((check) => ({ ...check, timeout_ms: 500 })) };
  const replay = (subject) => client.call("flow.run", { session_id: page.id, flow: quick, variables: { subject } });
  await replay("Another");
  expect([(await failure(replay("refused"))).data.failed_method, issues]).toEqual(["tool.assert", 42]);
});

test("makes one step of each of an agent's commands", async ({ open }) => {
  const page =
    await open(`<style>.port{position:absolute;top:20px;width:30px;height:30px} #shade{position:fixed;inset:0}</style>
    <div id="board" style="height:70px"><div class="port" id="from" style="left:20px"></div><div class="port" id="to" style="left:200px"></div></div>
    <textarea>Text</textarea><div id="node" style="width:100px">Node</div><div id="shade" hidden></div>
    <script>let presses = 0; node.onmouseup = () => { shade.hidden = ++presses < 2 }</script>`);
  await page.recordStart();
  await page.drag("#from", { to: "#to" });
  await page.copy("textarea");
  await page.click("#node", { click_count: 2 });
  expect((await page.recordStop()).flow.steps.slice(1)).toEqual([
    { drag: { target: { css: "#from" }, to: { css: "#to" } } },
    { copy: { target: expect.anything() } },
    { click: { target: { text: "Node", exact: true }, click_count: 2 } },
  ]);
});
