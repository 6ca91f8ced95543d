import { startBrowser } from "../harness/browser.ts";
import { answering } from "../harness/person.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

const test = testWith(startBrowser);

const PAGE = `<button onclick="record('go')">Go</button>`;

async function personsTab({ browser, site, client }, path) {
  const tab = await browser.personOpens(site.add(path, PAGE), { background: true });
  const idNow = async () => (await client.call("tool.tab_list")).tabs.find(({ url }) => url.endsWith(path)).tab_id;
  const attach = async () => {
    const started = await answering(browser, client.call("session.start", { tab_id: await idNow() }), "Allow");
    if (started instanceof Error) throw started;
    return drive(client, started.session_id);
  };
  return { tab, idNow, attach };
}

test("wakes a person's tab that was discarded", async ({ browser, site, client }) => {
  const { tab, idNow, attach } = await personsTab({ browser, site, client }, "/discarded");
  await tab.detach();
  expect((await browser.inWorker(`chrome.tabs.discard(${await idNow()})`)).discarded).toBe(true);
  await (await attach()).click("button", { timeout_ms: 10_000 });
  expect(site.records).toEqual(["go"]);
});

test("wakes a person's tab that was frozen", async ({ browser, site, client }) => {
  const { tab, attach } = await personsTab({ browser, site, client }, "/frozen");
  await tab.evaluate(`document.addEventListener("freeze", () => { window.froze = true })`);
  await tab.send("Page.setWebLifecycleState", { state: "frozen" });
  const page = await attach();
  await page.click("button", { timeout_ms: 10_000 });
  expect([site.records, await page.js("froze")]).toEqual([["go"], true]);
});

test("says so when its own tab is discarded, goes on in another, and leaves none behind", async ({
  open,
  browser,
  site,
}) => {
  const [page, other] = [await open(PAGE), await open(PAGE)];
  await browser.inWorker(`chrome.tabs.discard(${page.opened.tab_id})`);
  expect(await failure(page.click("@e1"))).toMatchObject({
    code: "tab_gone",
    message: expect.stringContaining("discarded"),
  });
  await other.click("button");
  await page.tabCreate({ url: page.url });
  await page.click("button");
  expect(site.records).toEqual(["go", "go"]);
  await page.sessionStop();
  await expect
    .poll(() => browser.inWorker(`chrome.tabs.query({ windowId: ${page.opened.agent_window_id} })`))
    .toEqual([]);
});
