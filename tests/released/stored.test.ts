import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser } from "../harness/browser.ts";
import { runCli } from "../harness/cli.ts";
import { folderWith } from "../harness/folder.ts";
import { openPopup } from "../harness/person.ts";
import { describe, expect, failure, test } from "../harness/test.ts";
import { newPerson } from "../setup/person.ts";
import { RELEASES } from "./releases.ts";
import { OTHER_EXTENSION, QUERIES, SHOP } from "./stored.ts";

const levelOf = (rule) => ({ ask: "undecided", "ask-scripts": "act" })[rule] ?? rule;

describe.for(RELEASES)("what $name stored", ({ path, json }) => {
  function workspace() {
    const cwd = folderWith();
    cpSync(path("workspace"), cwd, { recursive: true });
    return cwd;
  }

  test("settings, site rules, the log, timings and notes open whole", async ({ onTestFinished }) => {
    const stored = json("extension-storage.json");
    const first = await startBrowser();
    await first.inWorker(
      `chrome.storage.local.clear().then(() => chrome.storage.local.set(${JSON.stringify(stored)}))`,
    );
    await first.close({ keep: true });
    const browser = await startBrowser({ folder: first.folder, isPersons: true });
    onTestFinished(() => browser.close());
    expect(browser.record()).toMatchObject(stored.browser);

    const popup = await openPopup(browser);
    const shownRules = `Object.fromEntries([...document.querySelectorAll("select")].map((choice) => [choice.ariaLabel, choice.value]))`;
    await expect
      .poll(async () => (await popup.settings()).evaluate(shownRules))
      .toMatchObject({
        "All other sites": levelOf(stored.settings.defaultRule),
        ...Object.fromEntries(stored.settings.sites.map(({ site, rule }) => [`Level of ${site}`, levelOf(rule)])),
      });
    const client = browser.connect();
    onTestFinished(() => client.close());
    const refusal = async (params) => (await failure(client.call("tool.open", params))).data.reason;
    expect(await refusal({ url: "https://www.bank.example" })).toBe("site_blocked");
    expect(await refusal({ url: "https://news.example/logout" })).toBe("action_url");
    expect(await refusal({ url: "about:blank", profile: "probe-readonly" })).toBe("profile_disabled");

    // An agent reads only entries about sites that it may read.
    await popup.setDefaultRule("read");
    const cwd = workspace();
    for (const words of QUERIES)
      expect((await browser.cli([...words, "--json"], { cwd })).json).toMatchObject(
        json("answers.json")[words.join(" ")],
      );
  });

  test("its flow files are valid, and its recording replays", async ({ browser, site }) => {
    const cwd = workspace();
    const recorded = join(cwd, "recorded.yaml");
    site.add("/shop", SHOP);
    writeFileSync(recorded, readFileSync(recorded, "utf8").replace("http://SITE", site.origin));
    for (const file of readdirSync(cwd).filter((name) => name.endsWith(".yaml")))
      expect((await runCli(["flow", "validate", file], { cwd })).stdout).toContain(`${file} is valid`);
    await browser.cli(["flow", "run", recorded, "--var", "name=Cy", "--var", "password=third"]);
    expect(site.records).toEqual([["Cy", "third", "Large", true]]);
  });

  test("a note is added behind its notes", async () => {
    const cwd = workspace();
    const { path: file } = (await runCli(["note", "Green tea", "More", "--json"], { cwd })).json;
    expect(readFileSync(file, "utf8")).toContain(readFileSync(path("workspace/notes/Green-tea.md"), "utf8"));
  });

  test("its install receipt is renewed as it was made, and uninstalled whole", async ({ onTestFinished }) => {
    const person = newPerson("person");
    onTestFinished(person.leave);
    for (const [name, text] of Object.entries(json("install.json")))
      person.write(name, text.replaceAll("$HOME", person.home).replaceAll("$NODE", process.execPath));
    const receipt = JSON.parse(person.read(".tabrein/tabrein-install.json"));
    for (const name of Object.keys(receipt.files)) person.write(`.tabrein/${name}`, "of the release");
    // A skill names the program's path, so in another home it has another hash.
    for (const file of Object.keys(receipt.skills))
      receipt.skills[file] = createHash("sha256").update(readFileSync(file)).digest("hex");
    person.write(".tabrein/tabrein-install.json", JSON.stringify(receipt));

    expect((await person.tabrein(["install", "--renew", "--json"])).json).toMatchObject({
      other_extension_ids: [OTHER_EXTENSION],
      registered: receipt.registrations,
    });
    expect(Object.values(person.tree())).not.toContain("of the release");
    expect((await person.tabrein(["uninstall", "--json"])).json).toMatchObject({ kept: [], failed: [] });
    expect(person.tree()).toEqual({});
  });
});
