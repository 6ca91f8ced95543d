import { randomUUID } from "node:crypto";
import { startBrowser, until } from "../harness/browser.ts";
import { drive, expect, failure, testAlone as test } from "../harness/test.ts";

const BREAKS = {
  "its host is killed": (browser) => browser.killHost(),
  "its worker is stopped": async (browser) => {
    await browser.stopWorker();
    await until(browser.record, "the worker to be woken", 45_000);
  },
};

test.for(Object.keys(BREAKS))(
  "keeps session, tab and refs when %s, and runs no action twice",
  async (how, { browser, site }) => {
    site.add("/frame", `<button onclick="record('framed')">Framed</button>`);
    const url = site.add(
      "/",
      `<button onclick="record('go')">Go</button><button id="late" disabled onclick="record('late')">Late</button><iframe src="${site.otherOrigin}/frame"></iframe>`,
    );
    const owner = browser.connect({ ownerId: randomUUID() });
    const page = drive(owner, (await owner.call("tool.open", { url })).session_id);
    const { socket, token } = browser.record();
    const before = await page.text();
    const underWay = failure(page.click("#late"));
    await until(async () => (await page.log({ method: "click" })).entries.length > 0, "the click to start");
    await BREAKS[how](browser);
    expect((await underWay).code).toBe("connection_lost");
    expect(browser.record()).toMatchObject({ socket, token });
    expect(await page.text()).toBe(before);
    await page.js("late.disabled = false; document.body.append(document.createElement('textarea'))");
    await page.click("@e1");
    await page.click("@e3");
    expect(["@e1", "@e2", "@e3"]).not.toContain(await page.ref("textbox"));
    expect((await page.evaluate("(button) => button.textContent", "@e3")).value).toBe("Framed");
    expect(site.records).toEqual(["go", "framed"]);
    await owner.close();
  },
);

test("keeps the browser's id and its log when the browser is started again", async ({ site }) => {
  const first = await startBrowser();
  await first.cli(["open", `${site.add("/", "<p>Hi</p>")}?key=1`]);
  await until(
    async () => JSON.stringify(await first.inWorker("chrome.storage.local.get()")).includes("success"),
    "the log to be written",
  );
  await first.close({ keep: true });
  const second = await startBrowser({ folder: first.folder });
  const [{ json: log }, { json: sessions }] = [
    await second.cli(["log", "--json"]),
    await second.cli(["session", "list", "--json"]),
  ];
  await second.close();
  expect([second.id, sessions]).toEqual([first.id, []]);
  expect(log.entries).toMatchObject([
    { method: "tool.open", status: "success", target: `${site.origin}/`, client: "tabrein CLI" },
  ]);
});

test("gives a clear error for a page that hangs or has crashed, and other sessions go on", async ({
  open,
  browser,
  site,
}) => {
  const stuck = await open(
    site.add("/stuck", `<button onclick="for (;;);">Hang</button>`).replace("127.0.0.1", "localhost"),
  );
  const page = await open(`<button onclick="record('fine')">Go</button>`);
  expect(await failure(stuck.click("button", { timeout_ms: 1000 }))).toMatchObject({
    code: "timeout",
    hint: expect.stringContaining("may have run"),
  });
  expect((await failure(stuck.snapshot({ timeout_ms: 500 }))).code).toBe("timeout");
  await page.click("button");
  expect((await stuck.sessionStop()).stopped).toEqual([stuck.id]);

  const [{ target_id: targetId }] = (await page.tabList({ scope: "agent" })).tabs;
  (await browser.devtools.attach(targetId)).send("Page.crash").catch(() => {});
  await expect
    .poll(() => page.snapshot({ timeout_ms: 2000 }).catch((error) => error.message))
    .toBe("the tab has crashed");
  await page.reload();
  await page.click("button");
  expect(site.records).toEqual(["fine", "fine"]);
});
