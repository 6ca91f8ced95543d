import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { COMMANDS } from "#protocol/commands/index.ts";
import { methodName } from "../../native-host/src/library/method-name.ts";
import { ROOT } from "../harness/site.ts";
import { test as base, describe, expect } from "../harness/test.ts";
import { newPerson, person } from "../setup/person.ts";
import { CHECKOUT, examples } from "../setup/shop.ts";
import { runSkillExamples } from "./skill-examples.ts";

const test = base.extend({
  person,
  /** A project outside the checkout that has installed the packed package. */
  project: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const project = newPerson("my project");
      // Packing in the checkout would run `prepare`, and rebuild `dist` under the other tests.
      const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
      project.write("source/package.json", JSON.stringify(manifest));
      cpSync(join(ROOT, "dist"), project.path("source/dist"), {
        recursive: true,
        filter: (path) => !path.startsWith(join(ROOT, "dist", "release")),
      });
      project.write("package.json", '{ "type": "module" }');
      const npm = (...words) => project.run(["npm", "--offline", "--no-audit", "--prefix", project.home, ...words]);
      const packed = await npm("pack", "./source", "--silent");
      expect(await npm("install", `./${packed.stdout.trim()}`)).toMatchObject({ code: 0 });
      await use(project);
      project.leave();
    },
    { scope: "file" },
  ],
});

const sessionsOf = async (browser) => (await browser.cli(["session", "list", "--json"])).json;

describe("the skill", () => {
  test("has fewer than 1,500 tokens", () => {
    expect(countTokens(readFileSync(join(ROOT, "skills", "tabrein", "SKILL.md"), "utf8"))).toBeLessThan(1500);
  });

  test("has examples that do what they say in bash", ({ browser, client: _, site, person }) =>
    runSkillExamples(["bash", "-c"], { browser, site, person }));
});

test("the wire's Python client has 20 lines, acts, raises errors and leaves no session", async ({
  browser,
  site,
  person,
}) => {
  site.add("/checkout", CHECKOUT);
  const [shim, use] = examples("docs/wire.md", "python", site.origin);
  expect(shim.trimEnd().split("\n").length).toBeLessThanOrEqual(20);
  person.write("agent.py", `${shim}${use}tabrein.call("tool.click", session_id=page["session_id"], target="@e99")\n`);
  const { stdout, stderr } = await person.run(["python3", "agent.py"], { env: { TABREIN_HOME: browser.home } });
  expect(stdout).toContain('button "Continue"');
  expect(stderr).toMatch(/RuntimeError: (stale_ref|not_found): /);
  expect(site.records).toEqual([{ email: "zoë@example.com" }]);
  await expect.poll(() => sessionsOf(browser)).toEqual([]);
});

describe("the npm package, outside the checkout", () => {
  test("runs the library's example", async ({ browser, site, project }) => {
    site.add("/checkout", CHECKOUT);
    project.write("example.js", examples("docs/library.md", "js", site.origin)[0]);
    const ran = await project.run([process.execPath, "example.js"], { env: { TABREIN_HOME: browser.home } });
    expect(ran).toMatchObject({ code: 0, stdout: `${project.path("checkout.png")}\n` });
    expect(site.records).toEqual([{ email: "ann@example.com" }]);
    expect(project.read("checkout.png")).toContain("PNG");
    await expect.poll(() => sessionsOf(browser)).toEqual([]);
  });

  test("owns its sessions, reads uploads, cancels and reports events", async ({
    browser,
    client: _,
    site,
    project,
  }) => {
    const url = site.add("/", "<input type=file onchange='this.files[0].text().then(record)'>");
    project.write("note.txt", "héllo");
    project.write(
      "owner.js",
      `import { connect } from "tabrein";
      const ended = Promise.withResolvers();
      const [owner, other] = [connect({ onEvent: ended.resolve }), connect({ ownsSessions: false })];
      const page = await owner.session();
      await page.open({ url: process.argv[2] });
      await page.upload({ target: "input", file: ["note.txt"] });
      const codeOf = (call) => call.catch((error) => error.code);
      const intruding = await codeOf(other.snapshot({ session_id: page.id }));
      const waiting = await codeOf(page.waitFor({ target: "#never" }, { signal: AbortSignal.timeout(100) }));
      await other.sessionStop({ session_id: page.id });
      await other.session({ name: "lasting" });
      console.log(JSON.stringify({ intruding, waiting, event: (await ended.promise).event }));
      await Promise.all([owner.close(), other.close()]);`,
    );
    const ran = await project.run([process.execPath, "owner.js", url], { env: { TABREIN_HOME: browser.home } });
    expect(ran.stderr).toBe("");
    expect(ran.json).toEqual({ intruding: "permission_denied", waiting: "cancelled", event: "session.ended" });
    expect(site.records).toEqual(["héllo"]);
    expect(await sessionsOf(browser)).toMatchObject([{ session_id: "lasting" }]);
  });

  test("has types for every command, which refuse wrong use", async ({ project }) => {
    project.write(
      "typed.ts",
      `import { type ClickParams, connect } from "tabrein";
      const tabrein = connect();
      ${COMMANDS.map(({ name }) => `tabrein.${methodName(name)} satisfies Function;`).join("\n")}
      const page = await tabrein.session({ mode: "group" });
      const click: ClickParams = { session_id: page.started.session_id, target: "@e1", modifiers: ["Ctrl"] };
      (await tabrein.click(click)).document_changed satisfies boolean;
      (await page.snapshot()).text satisfies string;
      (await page.screenshot()).path satisfies string;
      (await page.getHtml({ out: "a.html" })).path satisfies string;
      (await page.traceStop()).path satisfies string;
      (await page.evaluate({ expression: "1" })).value = 1;
      (await tabrein.browsers())[0].name satisfies string;
      await page.drag({ target: { text: "a" }, to: "#b" });
      await page.upload({ target: { label: "a" }, file: ["a.txt"] });
      // @ts-expect-error
      await page.click({ button: "fourth" });
      // @ts-expect-error
      await page.fill({ target: { lable: "a" } });
      // @ts-expect-error
      await page.navigate();
      // @ts-expect-error
      await tabrein.snapshot({});
      // @ts-expect-error
      (await page.screenshot()).data;
      // @ts-expect-error
      page.fly;`,
    );
    const types = { types: ["node"], typeRoots: [join(ROOT, "node_modules", "@types")] };
    project.write(
      "tsconfig.json",
      JSON.stringify({
        files: ["typed.ts"],
        compilerOptions: { strict: true, noEmit: true, module: "nodenext", ...types },
      }),
    );
    expect(await project.run([join(ROOT, "node_modules", ".bin", "tsc")])).toMatchObject({ code: 0, stdout: "" });
  });

  test("installs itself and drives a browser with its own command", async ({ browser, client: _, site, project }) => {
    const tabrein = (words, env = {}) => project.run([project.path("node_modules/.bin/tabrein"), ...words], { env });
    const { json } = await tabrein(["install", "--json"]);
    expect(readFileSync(join(json.extension_path, "manifest.json"), "utf8")).toContain("Tabrein");
    const opened = await tabrein(["open", site.add("/", CHECKOUT)], { TABREIN_HOME: browser.home });
    expect(opened.stdout).toContain('heading 1 "Checkout"');
  });
});
