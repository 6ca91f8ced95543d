import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { LIMITS } from "#protocol/limits.ts";
import { startBrowser, until } from "../harness/browser.ts";
import { answering, openOurPage } from "../harness/person.ts";
import { expect, testAlone } from "../harness/test.ts";

const DAY_MS = 86_400_000;

const storedLog = async (browser) =>
  Object.entries(await browser.inWorker("chrome.storage.local.get()")).flatMap(([key, page]) =>
    key.startsWith("log:") ? page : [],
  );

/** The same profile, started again after a script has changed what is stored. */
async function restarted(browser, change = "0") {
  await browser.inWorker(change);
  await browser.close({ keep: true });
  // The test's fixture closes whichever is running.
  return Object.assign(browser, await startBrowser({ folder: browser.folder }));
}

async function exported(browser, page, button, name) {
  await page.press(button);
  const path = join(browser.downloads, name);
  await until(() => existsSync(path), name);
  return readFileSync(path, "utf8");
}

testAlone(
  "shows after a restart what was bought and allowed, finds it, exports all of it, and undoes Clear",
  async ({ browser: first, open, client, site }) => {
    await (await openOurPage(first, "options")).set("All other sites", "undecided");
    const body = `<input aria-label="Street"><button>Buy &lt;img src=x> fern</button>`;
    const page = await answering(first, open(body, { task: "=cmd() for Zoë" }), "Act", "Allow");
    await page.fill("input", { value: "Alder Street" });
    await page.click("button");
    for (let call = 0; call < 130; call++) await page.waitMs(0);
    await page.sessionStop();
    await until(async () => (await storedLog(first)).some(({ method }) => method === "session.stop"), "the log");
    await client.close();

    const browser = await restarted(first);
    const activity = await openOurPage(browser, "activity");
    const host = new URL(site.origin).host;
    await expect
      .poll(activity.text)
      .toMatch(
        new RegExp(
          `Today.*“=cmd\\(\\) for Zoë”.*test · ${host}.*You allowed test to use ${host}, at the level Act.*Typed into “Street”.*Clicked “Buy <img src=x> fern”.*Show all steps \\(135\\)`,
        ),
      );
    await activity.set("Search tasks, sites and steps", "zoe FERN");
    await expect.poll(activity.text).not.toContain("Typed into");
    expect(await activity.text()).toContain("Clicked “Buy");

    const rows = parse(await exported(browser, activity, "Export as CSV", "tabrein-activity.csv"), {
      bom: true,
      columns: true,
    });
    expect([rows.length, rows[4]]).toMatchObject([
      136,
      { Agent: "test", Task: "'=cmd() for Zoë", Site: host, Step: "Clicked “Buy <img src=x> fern”", Outcome: "done" },
    ]);
    const html = await exported(browser, activity, "Export as a page", "tabrein-activity.html");
    const copy = await browser.personOpens(
      site.add("/copy", (_, response) => response.setHeader("content-type", "text/html").end(html)),
    );
    expect(await copy.evaluate("[document.images.length, document.body.innerText]")).toEqual([
      0,
      expect.stringMatching(/Buy <img src=x> fern.*Waited \(130 times\)/s),
    ]);

    await activity.press("Clear all activity");
    await expect.poll(activity.text).toContain("No agent has done anything yet");
    expect(await storedLog(browser)).toEqual([]);
    await activity.press("Undo");
    await expect.poll(activity.text).toContain("Clicked “Buy");
    expect(await storedLog(browser)).toHaveLength(136);
  },
);

testAlone("erases names after the days that the person allows, and keeps to its limit", async ({ browser: first }) => {
  const count = LIMITS.logEntries + 100;
  const browser = await restarted(
    first,
    `chrome.storage.local.set(Object.groupBy(Array.from({ length: ${count} }, (_, id) => {
      const days = id < 200 ? 31 : id < ${count - 1} ? 8 : 2;
      return { id, at: new Date(Date.now() - days * ${DAY_MS}).toISOString(), method: "tool.click", status: "success", client: "test", names: { control: days + " days old" } };
    }), ({ id }) => "log:" + Math.floor(id / 100)))`,
  );
  const names = () =>
    browser.inWorker(
      `chrome.storage.local.get().then((all) => [...new Set(Object.values(all).flat().flatMap((entry) => entry.names?.control ?? []))].sort())`,
    );
  await expect.poll(names).toEqual(["2 days old", "8 days old"]);
  const activity = await openOurPage(browser, "activity");
  await activity.set("Keep the names of buttons, fields and tasks", "7");
  expect(await names()).toEqual(["2 days old", "8 days old"]);
  await activity.press("Erase older names");
  await expect.poll(names, { timeout: 30_000 }).toEqual(["2 days old"]);
  await expect.poll(activity.text, { timeout: 30_000 }).toMatch(/Clicked “2 days old”.*Clicked an element/);

  const { entries } = (await browser.cli(["log", "--json"])).json;
  expect([entries.length <= LIMITS.readLogEntries + 100, JSON.stringify(entries).includes("days old")]).toEqual([
    true,
    false,
  ]);
  const firstKeys = `chrome.storage.local.get(["log:0", "log:1"]).then(Object.keys)`;
  await expect.poll(() => browser.inWorker(firstKeys)).toEqual(["log:1"]);
});
