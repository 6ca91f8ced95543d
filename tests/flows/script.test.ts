import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startMcp } from "../harness/mcp.ts";
import { expect } from "../harness/test.ts";
import { INVOICES, test } from "./running.ts";

test("meets each row once while it removes them, and prints its value and what is new", async ({ open, run, site }) => {
  const { stdout } = await run(
    await open(INVOICES),
    `for (const row of await page.getByRole("row").filter({ hasText: "Overdue" }).all())
       await row.getByRole("button", { name: "Remind" }).click();
     await page.getByLabel("Note").fill(vars.note);
     await page.keyboard.press("Tab");
     console.log("left:\\nok, 9 steps");
     return await page.locator("td.total").allInnerTexts();`,
    ["--var", "note=a=b"],
  );
  expect(site.records).toEqual(["Ann", "Cy", "Di", "a=b"]);
  expect(stdout.split("\n").slice(0, 4)).toEqual(["ok, 7 steps", "| left:", "| ok, 9 steps", '| ["20"]']);
  expect(stdout).toContain('"Note" ="a=b"');
});

test("finds a match of all() again after another page, and never another row in its place", async ({
  open,
  run,
  site,
}) => {
  site.add("/invoice", `<button onclick="record(location.search)">Pay</button>`);
  const page = await open(INVOICES);
  const visit = (rows) => `for (const row of await ${rows}.all()) {
    await row.getByRole("link").click();
    await page.getByText("Pay").click();
    await page.goto(${JSON.stringify(page.url)});
  }`;
  await run(page, visit(`page.locator("tr", { hasText: "Overdue" })`));
  expect(site.records).toEqual(["?of=Ann", "?of=Cy", "?of=Di"]);

  site.add("/twins", `<ul>${'<li>Same <a href="/invoice?twin">Open</a>'.repeat(2)}</ul>`);
  await page.navigate(`${site.origin}/twins`);
  const { json } = await run(page, visit(`page.locator("li")`).replace(page.url, "/twins"));
  expect([json.code, site.records.slice(3)]).toEqual(["stale_ref", ["?twin"]]);
});

test("takes no other record for a match of all(), on its own page or another", async ({ open, run, site }) => {
  const table = (rows) =>
    `<table>${rows.map(([who, boss, verb]) => `<tr><td>${who}<td>${boss}<td><button onclick="record('${verb} ${who}')">${verb}</button>`).join("")}</table>`;
  const page = await open("");
  const changes = [
    [
      table([
        ["Ann", "", "Approve"],
        ["Bo", "", "Archive"],
      ]),
      table([["Ann", "", "Archive"]]),
      "/list",
    ],
    [
      table([
        ["Ann", "Zed", "Delete"],
        ["Bo", "Ann", "Delete"],
      ]),
      table([
        ["Cy", "Bo", "Delete"],
        ["Di", "Ann", "Delete"],
      ]),
      "/list",
    ],
    [`<button>Pay</button>`, `<button onclick="record('paid')">Pay</button>`, "/list?id=2"],
  ];
  for (const [before, after, then] of changes) {
    const bodies = [before, after];
    site.add("/list", (_, response) =>
      response.setHeader("content-type", "text/html").end(`<script src="/record.js"></script>${bodies.shift()}`),
    );
    const code = `await page.goto("${site.origin}/list"); const all = await page.getByRole("button").all();
      await page.goto("${then}"); await all.at(-1).click()`;
    expect([(await run(page, code)).json.code, site.records]).toEqual(["stale_ref", []]);
  }
});

test("reads Playwright's locators and selectors as Playwright does", async ({ open, value, site }) => {
  const frame = site.add("/frame", "<form><button>Inner</button></form>");
  const page = await open(`${INVOICES}<h2>Terms</h2><dl><dt>Due<dd>Monday<dt>Fee<dd>5</dl><p hidden>Secret</p>
    <select aria-label="Size"><option value="s">Small<option value="l" selected>Large</select>
    <div class="line"><span>Style</span><button>Bold</button></div><div class="line"><span>Curve</span><button>Ease</button></div>
    <p contenteditable role="document" aria-label="Block">Draft</p><input type="checkbox" checked title="Agree"><iframe id="f" src="${frame}"></iframe>`);
  const expected = {
    'page.getByRole("row").nth(2).getByRole("cell").first().innerText()': "Bo",
    'page.getByRole("row", { name: /^cy/i }).locator(".total").textContent()': "30",
    'page.getByRole("row").filter({ has: page.getByText("Paid") }).getByRole("link").getAttribute("href")':
      "/invoice?of=Bo",
    'page.locator("tbody tr").filter({ hasNot: page.locator("td").nth(1).filter({ hasText: "Overdue" }) }).count()': 1,
    "page.locator(\"table :has(> td:text-is('Paid'))\").count()": 1,
    'page.getByRole("document", { name: "Block" }).innerText()': "Draft",
    'page.locator("tbody tr").filter({ hasNotText: "Overdue" }).count()': 1,
    'page.locator("tbody tr").last().filter({ hasText: "Ann" }).count()': 0,
    "page.locator(\"tr:has-text('Cy') > td.total\").innerText()": "30",
    "page.locator(\"tr:has(td:text-is('Paid')) a, h2:visible\").allInnerTexts()": ["Bo", "Terms"],
    'page.locator("tbody tr >> nth=-1 >> a").innerText()': "Di",
    "page.locator(\"dt:has-text('Fee') + dd\").innerText()": "5",
    'page.getByText("Paid").locator("..").locator("td").nth(2).innerText()': "20",
    'page.getByText("Due", { exact: true }).locator("xpath=following-sibling::dd[1]").innerText()': "Monday",
    'page.getByRole("heading", { level: 2 }).or(page.getByText("Nothing")).innerText()': "Terms",
    'page.getByLabel("Size").locator("option").allTextContents()': ["Small", "Large"],
    'page.getByLabel("Size").inputValue()': "l",
    'page.getByLabel("Size").selectOption({ index: 0 })': ["s"],
    'page.getByTitle("Agree").isChecked()': true,
    'page.getByText("Secret").isVisible()': false,
    'page.getByRole("button").last().innerText()': "Inner",
    'page.frameLocator("#f").locator("form").getByRole("button").innerText()': "Inner",
    "new URL(page.url()).origin": site.origin,
    'page.getByRole("row", { name: "Curve" }).getByRole("button").innerText()': "Ease",
    "page.title()": "Test",
    'page.getByRole("row").nth(1).innerText()': "Ann\tOverdue\t10\tRemind",
    'expect(page.locator("h2")).toHaveText(/term/i)': null,
    '(await tabrein.table(page.locator("table"))).row_count': 4,
  };
  const calls = Object.keys(expected);
  const results = await value(page, `return [${calls.map((call) => `await ${call}`).join(",\n")}]`);
  expect(Object.fromEntries(calls.map((call, at) => [call, results[at]]))).toEqual(expected);
});

test("takes a card for the row that a reply calls it, and never the section around it", async ({ open, run, site }) => {
  const card = (drug, hasButton) =>
    `<div class="card"><div class="line"><b>${drug}</b> <i>20 mg</i></div><div class="line"><b>Refills</b> <i>3</i></div>
      ${hasButton ? `<button onclick="record('${drug}')">Deny</button>` : ""}</div>`;
  const page = await open(`<div class="part">${card("Aspirin", true)}${card("Statin", true)}</div>
    <div class="part">${card("Insulin", false)}${card("Iron", true)}</div>`);
  const deny = (drug) =>
    run(page, `await page.getByRole("row").filter({ hasText: "${drug}" }).getByRole("button").click()`);
  expect([(await deny("Statin")).code, (await deny("Insulin")).code, site.records]).toEqual([0, 4, ["Statin"]]);
});

test("takes a whole function, a wait that is written before its click, and an answer to a dialog", async ({
  open,
  value,
  site,
}) => {
  site.add("/done", "Done");
  const page = await open(`<button onclick="record(confirm('Sure?')); location = '/done'">Go</button>`);
  const code = `async (page) => {
    page.once("dialog", (dialog) => dialog.accept());
    await Promise.all([page.waitForURL("**/done"), page.click("text=Go")]);
    return page.url();
  }`;
  expect([await value(page, code), site.records]).toEqual([`${site.origin}/done`, [true]]);
});

test("dismisses dialogs once its handler is taken off", async ({ open, value, site }) => {
  const code = `const accept = (dialog) => dialog.accept();
    page.on("dialog", accept); await page.click("button");
    page.off("dialog", accept); await page.click("button")`;
  await value(await open(`<button onclick="record(confirm('Sure?'))">Go</button>`), code);
  expect(site.records).toEqual([true, false]);
});

test("saves the download that it waits for", async ({ open, run, site, cwd }) => {
  site.add("/export", (_, response) =>
    response.setHeader("content-disposition", "attachment; filename=rows.csv").end("a,b"),
  );
  const code = `const [file] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
    await file.saveAs("kept.csv"); return file.suggestedFilename()`;
  const { stdout } = await run(await open(`<a href="/export">Export</a>`), code, ["-q"]);
  expect([stdout, readFileSync(join(cwd, "kept.csv"), "utf8")]).toEqual([
    expect.stringMatching(/^ok.*\n\| rows.*csv\n$/),
    "a,b",
  ]);
});

test("sets the files of a chooser, and says when a count leaves out hidden matches", async ({
  open,
  run,
  site,
  cwd,
}) => {
  writeFileSync(join(cwd, "notes.txt"), "tide");
  const page = await open(
    `<button onclick="file.click()">Add</button><input id="file" type="file" hidden onchange="record(files[0].name)"><p hidden>Old</p>`,
  );
  const code = `const chosen = page.waitForEvent("filechooser"); await page.click("button");
    await (await chosen).setFiles("notes.txt"); return page.locator("p").count()`;
  const { json } = await run(page, code);
  expect([site.records, json.value, json.notes]).toEqual([["notes.txt"], 0, [expect.stringContaining("hidden")]]);
});

test("never says ok for a script that has failed or done nothing", async ({ open, run, site }) => {
  const page = await open(INVOICES);
  const failures = {
    "async function main() { return input.rows }\nmain();": "TypeError",
    "async function job(page) { await page.title(); null.x }": "TypeError",
    '[1].forEach(async () => { await page.title(); await page.locator("button").first().click() })':
      "`await` is missing",
    'page.waitForURL("/never")': "`await` is missing",
    'await expect(page.locator("table")).toBeVisible({ visible: false, timeout: 1 })': "expected toBeVisible",
    "expect(new Set([1])).toEqual(new Set([2]))": "expected toEqual",
    'await page.locator("tr", { hasText: vars.typo }).getByRole("button").first().click()': "is undefined",
  };
  for (const [code, reason] of Object.entries(failures)) expect((await run(page, code)).json.message).toContain(reason);
  expect(site.records).toEqual([]);
});

test("waits for a response and for what it expects, and fails at the line of a check that does not hold", async ({
  open,
  run,
  site,
}) => {
  site.add("/save", "saved");
  const page = await open(
    `<input value="a"><button onclick="fetch('/save', { method: 'POST' }); setTimeout(() => document.querySelector('input').value = '', 1200)">Save</button>`,
  );
  const code = `const [response] = await Promise.all([page.waitForResponse((each) => each.request().method() === "POST"), page.click("button")]);
    await expect(page.locator("input")).toBeEmpty();
    expect(response.status()).toBe(200);
    console.log(response.url());
    await expect(page.locator("button")).not.toHaveText(/save/i, { timeout: 300 });`;
  const { message, data } = (await run(page, code)).json;
  expect([data.logs, message]).toEqual([
    [`${site.origin}/save`],
    expect.stringMatching(/^line 5: .*not\.toHaveText.*but got .*Save/),
  ]);
});

test("gives the line of a failure, what was done, and the screen", async ({ open, run, site }) => {
  const page = await open(INVOICES);
  const code = `console.log("begun");
    await page.locator("tr", { hasText: "Ann" }).getByRole("button").click();
    await page.getByRole("button", { name: "Remind" }).click();
    await page.getByLabel("Note").fill("never");`;
  const { code: exitCode, stderr } = await run(page, code, []);
  expect([exitCode, site.records]).toEqual([1, ["Ann"]]);
  expect(stderr).toMatch(
    /^error: line 3: button "Remind" matches 3 elements\n.*\| begun\n.*\n line 2: click button "Remind" in "Ann"\n.*Ann/s,
  );
  const { json } = await run(page, `await page.title();\n\nnull.x`);
  expect([json.code, json.data.line, json.data.steps]).toEqual(["script_error", 3, 1]);
});

test("fails for a step that nothing awaits, and tells of one whose error it has caught", async ({
  open,
  run,
  site,
}) => {
  const page = await open(INVOICES);
  const click = `page.getByRole("button").click()`;
  for (const code of [
    `${click};\nawait page.getByLabel("Note").press("a")`,
    `[1].forEach(async () => { await ${click} })`,
  ])
    expect((await run(page, code)).json).toMatchObject({ code: "ambiguous_target", data: { line: 1, steps: 0 } });
  expect((await run(page, `await ${click}.catch(() => {})`)).json.notes).toEqual([
    expect.stringContaining("line 1: the script went on after"),
  ]);
  expect((await run(page, "return [page.title()]")).json.message).toContain("`await` is missing");
  expect(site.records).toEqual([]);
});

test("says what to use for a name of Playwright's that is missing", async ({ open, run }) => {
  const { json } = await run(await open("<p>Text</p>"), `\nreturn page.locator("p").evaluateAll((all) => all.length)`);
  expect([json.message, json.hint]).toEqual([
    'line 2: a locator has no "evaluateAll" here',
    expect.stringContaining("use all()"),
  ]);
});

test("holds a click back when the page has taken a value back, although a step has looked since", async ({
  open,
  run,
  site,
}) => {
  const page = await open(
    `<input id="city"><select onchange="city.value = ''"><option>A<option>B</select><button onclick="record('sent')">Send</button>`,
  );
  const code = `await page.fill("#city", "Oslo"); await page.selectOption("select", "B"); await page.title(); await page.click("button")`;
  expect([(await run(page, code)).json.code, site.records]).toEqual(["value_rejected", []]);
});

test("reads its input from a spreadsheet's file, and writes its value as one", async ({ open, run, cwd }) => {
  writeFileSync(join(cwd, "in.csv"), '\ufeffName;Sum\r\n"Ann; Lee";1,5\r\n=Bo;2\r\n;\r\n');
  const { json } = await run(await open("<p>Text</p>"), "return input", [
    "--input",
    "in.csv",
    "--out",
    "out.csv",
    "--json",
  ]);
  expect(readFileSync(json.path, "utf8")).toBe(`Name,Sum\n"Ann; Lee","1,5"\n'=Bo,2\n`);
});

test("runs over MCP, and ends between steps when the call is cancelled", async ({ browser, site, cwd }) => {
  const mcp = await startMcp(browser.home, ["--workspace", cwd, "--mode", "group"]);
  await mcp.ok("open", { url: site.add("/", `<button onclick="record('go')">Go</button>`) });
  expect(await mcp.ok("run", { code: "return vars.a + 1", vars: { a: "x" } })).toContain("| x1");
  const cancel = new AbortController();
  const code = `await page.click("button"); try { await page.waitForTimeout(60_000) } finally { await page.click("button") }`;
  const running = mcp.call("run", { code }, { signal: cancel.signal }).catch(() => {});
  await expect.poll(() => site.records).toEqual(["go"]);
  cancel.abort();
  await running;
  await mcp.ok("snapshot");
  expect(site.records).toEqual(["go"]);
  expect(await mcp.fails("run", { script: "-" })).toContain("is no .js file");
});
