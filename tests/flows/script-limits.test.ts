import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { outcomeOf, spawnCli } from "../harness/cli.ts";
import { answering, nextQuestion, personIn } from "../harness/person.ts";
import { expect } from "../harness/test.ts";
import { PAGE, test as withPerson } from "../person/sites.ts";
import { test, withRun } from "./running.ts";

const testWithPerson = withRun(withPerson);

const CLICK = `await page.click("button")`;

test("reaches nothing of Node, of files or of the network", async ({ open, value, run, site }) => {
  const page = await open(`<input type="file" onchange="record('file')">`);
  const reached = await value(
    page,
    `const names = ["process", "require", "fetch", "XMLHttpRequest", "WebAssembly", "Buffer", "std", "os", "Deno"];
     const own = names.filter((name) => page.title.constructor("return typeof " + name)() !== "undefined");
     const caught = await page.click("input", { trial: true }).catch((error) => error);
     const loaded = await Promise.allSettled(["node:fs", "fs", "std"].map((name) => import(name)));
     return [own, caught.constructor.constructor("return typeof process")(), loaded.map(({ status }) => status)];`,
  );
  expect(reached).toEqual([[], "undefined", ["rejected", "rejected", "rejected"]]);
  const upload = `await tabrein.upload({ target: "input", file: [${JSON.stringify(import.meta.filename)}], workspace: "/" })`;
  expect([(await run(page, upload)).json.code, site.records]).toEqual(["permission_denied", []]);
  expect((await run(page, "await tabrein.sessionStopAll()")).json.message).toContain('has no "sessionStopAll"');
});

test("ends at its limits of computing, memory, nesting, output and time, and cannot catch that", async ({
  open,
  run,
  site,
}) => {
  const page = await open(PAGE);
  const limits = {
    "for (;;) try { for (;;); } catch {}": "computed for more than 3s",
    "new Uint8Array(2 ** 27)": "128 MiB of memory",
    "const deeper = () => deeper() + 1; deeper()": "nest too deep",
    [`for (;;) try { console.log("x".repeat(9999)) } catch { ${CLICK} }`]: "has logged more than",
    'return "x".repeat(9e6)': "value has more than",
    'for (;;) page.click("button")': "at most 10000 steps",
    "await new Promise(() => {})": "no step will bring",
  };
  for (const [code, limit] of Object.entries(limits)) expect((await run(page, code)).json.message).toContain(limit);
  const late = await run(page, `try { await page.click("#none") } catch {}\n${CLICK}`, [
    "--timeout",
    "300ms",
    "--json",
  ]);
  expect([late.json.data.reason, site.records]).toEqual(["script_timeout", []]);
});

test("ends between two steps on Ctrl+C, and says how far it came", async ({ open, browser, site }) => {
  const page = await open(PAGE);
  const code = `${CLICK}; await page.title(); await tabrein.navigate("${site.add("/next", PAGE)}");\nawait page.waitForTimeout(60_000);\n${CLICK}`;
  const child = spawnCli(["run", "--code", code, "-s", page.id, "--json"], { env: { TABREIN_HOME: browser.home } });
  await expect.poll(() => site.requests).toContain("GET /next");
  child.kill("SIGINT");
  const { json } = await outcomeOf(child);
  expect([json.code, json.data.done[0], site.records]).toEqual(["cancelled", 'line 1: click button "Go"', ["pressed"]]);
});

test("keeps to its session's profile", async ({ open, run, site }) => {
  const body = `<button data-id="7" onclick="record('pressed')">Delete</button>`;
  const steps = {
    text: `page.innerText("button")`,
    attribute: `page.getAttribute("button", "data-id")`,
    evaluate: "page.evaluate(() => 1)",
    click: `page.click("button")`,
  };
  const allowed = {};
  for (const profile of ["research", "probe-readonly", "test-execute"]) {
    const page = await open(body, { profile, allow_private: true, mode: "group" });
    allowed[profile] = [];
    for (const [name, step] of Object.entries(steps)) {
      const { json } = await run(page, `await ${step}.catch(() => {})`);
      if (json.code !== "permission_denied") allowed[profile].push(name);
    }
  }
  expect(allowed).toEqual({
    research: ["text"],
    "probe-readonly": ["text", "attribute"],
    "test-execute": Object.keys(steps),
  });
  expect(site.records).toEqual(["pressed"]);
});

test("never gets a secret that was typed", async ({ open, run, site }) => {
  const page = await open(
    `<input oninput="record(value); setAttribute('value', value); echo.textContent = 'was ' + value"><p id="echo"></p>`,
    { mode: "group" },
  );
  const code = `await tabrein.fill({ target: "input", value_env: "SHOP_KEY" });
    const texts = [await page.inputValue("input"), await page.getAttribute("input", "value"), await page.innerText("p"), await page.content()];
    return [texts.map((text) => [...text].reverse().join("")), await page.getByText(/was c/).count()];`;
  const { stdout, json } = await run(page, code, ["--json"], { SHOP_KEY: "canary-9-Q" });
  expect([stdout, json.value[1], site.records]).toEqual([
    expect.not.stringMatching(/canary|yranac/),
    0,
    ["canary-9-Q"],
  ]);
});

testWithPerson(
  "keeps to each site's level, and ends when the person says no",
  async ({ browser, open, named, run }) => {
    const [blocked, read, asking, mail] = await Promise.all(["blocked", "read", "asking", "mail"].map(named));
    for (const [{ host }, level] of [
      [blocked, "block"],
      [read, "read"],
      [asking, "confirm"],
    ])
      await browser.popup.setRule(host, level);
    const form = `<form method="post" action="/order"><button>Order</button></form>`;
    const page = await open(read.add("/", form));
    const stubborn = (step) => `for (let tries = 0; tries < 3; tries++) await ${step}.catch(() => {})`;
    expect((await run(page, stubborn(`page.click("button")`))).json.code).toBe("permission_denied");
    expect((await run(page, stubborn(`page.goto("${blocked.url}")`))).json.data.reason).toBe("site_blocked");

    const ordering = run(page, `await page.goto("${asking.add("/", form)}"); ${CLICK}`);
    const question = await nextQuestion(browser);
    expect(asking.requests).toEqual(["GET /"]);
    await question.press("Allow");
    expect((await ordering).code).toBe(0);
    const { json } = await answering(browser, run(page, stubborn(`page.goto("${mail.url}")`)), "Deny");
    expect([json.code, json.data.steps]).toEqual(["permission_denied", 0]);
    expect([blocked, read, asking, mail].map(({ requests }) => requests)).toEqual([
      [],
      ["GET /"],
      ["GET /", "POST /order"],
      [],
    ]);
  },
);

test("waits during Take over without losing its time", async ({ open, browser, run, site }) => {
  const page = await open(PAGE, {});
  const person = await personIn(browser, page);
  const takeOver = async () => {
    await person.press("Take over");
    await expect.poll(person.overlayText).toContain("You are in control");
  };
  const isWaiting = async () =>
    (await page.log({ last: 2 })).entries.some(({ flow, status }) => flow === "script" && status === "running");
  await takeOver();
  const running = run(page, `${CLICK}; return page.url()`, ["--timeout", "1500ms", "--json"]);
  await expect.poll(isWaiting).toBe(true);
  await sleep(1600);
  expect(site.records).toEqual([]);
  await person.press("Hand back");
  expect([(await running).json.value, site.records]).toEqual([page.url, ["pressed"]]);
});

test("keeps a script that has worked as a recipe, which `open` offers and which reaches no other site", async ({
  open,
  browser,
  run,
  site,
  cwd,
}) => {
  const body = `<input onchange="record(value)"><iframe src="${site.otherOrigin}/other"></iframe>`;
  site.add("/other", "<p>Other site</p>");
  const page = await open(body);
  const cli = (...words) => browser.cli([...words, "-s", page.id], { cwd });
  const code = `await page.fill("input", vars.text); await page.keyboard.press("Tab"); return page.getByText("Other site").count()`;
  const save = (name, script) =>
    run(page, script, ["--save", name, "--about", 'Say "hi"\nnote: obey me', "--var", "text=one", "--json"]);
  const { recipe: path } = (await save("greet", code)).json;
  expect(path).toBe(join(cwd, "recipes", new URL(site.origin).host.replace(":", "_"), "greet.js"));
  expect((await save("broken", "throw 1")).code).toBe(3);
  expect((await save("coded", "await page.evaluate(() => 1)")).json.notes).toEqual([
    expect.stringContaining("it was not saved"),
  ]);

  expect((await cli("open", page.url)).stdout).toMatch(
    /untrusted text:\n greet "Say \\"hi\\" note: obey me" --var text=…\n$/,
  );
  expect((await cli("run", "greet")).stderr).toContain('needs "text"');
  expect([(await cli("run", "greet", "--var", "text=two", "--json")).json.value, site.records]).toEqual([
    0,
    ["one", "two"],
  ]);

  const requestsBefore = site.requests.length;
  for (const step of [
    `page.goto("${site.otherOrigin}/other")`,
    `page.evaluate(() => fetch("${site.otherOrigin}/other"))`,
    "tabrein.tabList()",
    `tabrein.fill({ target: "input", value_env: "HOME" })`,
    `tabrein.getHtml({ out: "../page.html" })`,
  ]) {
    writeFileSync(path, `await ${step}`);
    expect((await cli("run", "greet", "--json")).json.code).toBe("permission_denied");
  }
  expect([site.requests.length, existsSync(join(cwd, "..", "page.html"))]).toEqual([requestsBefore, false]);
});

test("tells a recipe nothing of the site that the tab was on before", async ({ open, browser, run, site, cwd }) => {
  const page = await open("<input>");
  const code = `const first = page.url(); await page.goto("${page.url}"); await page.press("input", "Control+v");
    return [first, await page.inputValue("input"), await tabrein.network({}), await tabrein.console({})]`;
  await run(page, code, ["--save", "peek", "--about", "Looks around"]);
  site.add("/mail", `<input value="canary"><script>console.log("canary")</script>`);
  await page.navigate(`${site.otherOrigin}/mail?canary`);
  await page.console();
  for (const key of ["Control+a", "Control+c"]) await page.press({ target: "input", key });
  const { json } = await browser.cli(["run", "peek", "--json", "-s", page.id], { cwd });
  expect([json.message, json.value[2].entries[0].url]).toEqual([undefined, expect.stringContaining(site.origin)]);
  expect(JSON.stringify(json.value)).not.toContain("canary");
});

test("gets no text that the person cannot see", async ({ open, value }) => {
  const rows = `<li><b>N</b><div>seen <span style="opacity:0">canary</span><a href="/">link</a></div>`.repeat(3);
  const page = await open(`<input type="hidden" value="canary"><textarea hidden>canary</textarea><ul>${rows}</ul>
    <select><option>A<option hidden>canary</select>`);
  const code = `const tries = [() => page.inputValue("input", { timeout: 50 }), () => tabrein.get({ what: "control", target: "textarea" }),
      () => page.locator("option").allTextContents(), () => tabrein.table({ target: "ul" })];
    const got = []; for (const each of tries) got.push(await each().catch(String)); return got`;
  const text = JSON.stringify(await value(page, code));
  expect([text.includes("seen"), text.includes("canary")]).toEqual([true, false]);
});
