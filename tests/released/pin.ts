// node tests/released/pin.ts CHECKOUT
// Pins a release: writes its interface, and what it stores, into a folder named after its commit. CHECKOUT is that
// release, built.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { interfaceOf, PART_NAMES } from "./interface.ts";
import { installEverything, QUERIES, SHOP } from "./stored.ts";

const root = resolve(process.argv[2]);
const commit = execFileSync("git", ["rev-parse", "--short=7", "HEAD"], { cwd: root, encoding: "utf8" }).trim();
const folder = join(import.meta.dirname, commit);
const its = (path) => import(pathToFileURL(join(root, "tests", path)).href);
const write = (name, text) => writeFileSync(join(folder, name), `${text}\n`);
const writeJson = (name, value) => write(name, JSON.stringify(value, null, 2));

mkdirSync(join(folder, "workspace"), { recursive: true });
for (const part of PART_NAMES) write(`${part}.txt`, (await interfaceOf(root, part)).join("\n"));

const { startBrowser, until } = await its("harness/browser.ts");
const [browser, site] = [await startBrowser(), await (await its("harness/site.ts")).startSite()];
try {
  const cwd = join(folder, "workspace");
  const cli = (...words) => browser.cli(words, { cwd, env: { TABREIN_SESSION: "shop" } });
  await cli("open", site.add("/shop", SHOP));
  await cli("record", "start");
  await cli("fill", "#name", "--value", "Ann Lee");
  await cli("fill", "#password", "--value", "a-password");
  await cli("select", "select", "--value", "Large");
  await cli("check", "#gift");
  await cli("click", "button", "--dialog", "accept");
  await cli("assert", "--role", "status", "--text-contains", "Thanks");
  await cli("record", "stop", "--out", "recorded.yaml");
  const values = ["--var", "name=Bo", "--var", "password=other"];
  await cli("flow", "run", "recorded.yaml", ...values, "--run-id", "nightly");
  await cli("click", "#missing", "--timeout", "50ms");
  await cli("session", "stop");
  const recorded = join(cwd, "recorded.yaml");
  writeFileSync(recorded, readFileSync(recorded, "utf8").replace(site.origin, "http://SITE"));
  cpSync(join(root, "examples"), cwd, { recursive: true });
  await cli("note", "Green tea", "Brew at 70 °C.\n\n## 2020-01-01 is no heading", "--source", "https://tea.example/a");
  await cli("note", "Green tea", "Without a source.");
  await cli("note", "Green tea", "二煎目", "--source", "https://tea.example/b?page=2");

  const popup = await (await its("harness/person.ts")).openPopup(browser);
  const rules = { "bank.example": "block", "news.example": "read", "localhost:3000": "confirm", "shop.example": "act" };
  for (const [name, rule] of Object.entries(rules)) await popup.setRule(name, rule);
  await popup.setDefaultRule("undecided");
  const settings = await popup.settings();
  await settings.press("Look and inspect,");
  await settings.set("This browser's name", "Work");
  await until(() => browser.record().name === "Work", "the new name");

  const stored = () => browser.inWorker("chrome.storage.local.get()");
  await until(async () => JSON.stringify(await stored()).includes("session.stop"), "the log to be written");
  writeJson("extension-storage.json", await stored());
  const answers = {};
  for (const words of QUERIES) answers[words.join(" ")] = (await browser.cli([...words, "--json"], { cwd })).json;
  writeJson("answers.json", answers);
} finally {
  site.close();
  await browser.close();
}

const person = (await its("setup/person.ts")).newPerson("person");
await installEverything(person);
const portable = (text) => text.replaceAll(person.home, "$HOME").replaceAll(process.execPath, "$NODE");
const receipt = JSON.parse(person.read(".tabrein/tabrein-install.json"));
// The program's own files are not kept: the test stands in for them.
const files = Object.entries(person.tree()).filter(
  ([name, content]) => content !== null && !(name.slice(".tabrein/".length) in receipt.files),
);
writeJson("install.json", Object.fromEntries(files.map(([name]) => [name, portable(person.read(name))])));
person.leave();
