import { startBrowser, until } from "../harness/browser.ts";
import { personIn } from "../harness/person.ts";
import { expect, failure, testWith } from "../harness/test.ts";

const test = testWith(startBrowser);

const PAGE = `<button onclick="record('go')">Go</button>`;

async function restartWorker(browser) {
  await browser.stopWorker();
  await until(browser.record, "the worker to be woken", 45_000);
}

const addresses = async (browser) => (await browser.inWorker("chrome.tabs.query({})")).map(({ url }) => url).sort();

test("keeps an idle session's refs, and the person's hold, through a killed host and a stopped worker", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  for (const restart of [browser.killHost, () => restartWorker(browser)]) {
    await person.press("Take over");
    await until(async () => (await browser.inWorker("chrome.storage.session.get()")).sessions[0].hold, "the hold");
    await restart();
    expect((await failure(page.click("@e1", { timeout_ms: 300 }))).code).toBe("user_in_control");
    await person.press("Hand back");
    await page.click("@e1");
  }
  expect(site.records).toEqual(["go", "go"]);
});

// The browser's call is made to hang, which holds the worker at the point where it is then stopped.
test.for([
  ["opens an Agent Window", "isolated", "tabs.create", false],
  ["opens a tab in its Agent Window", "isolated", "debugger.getTargets", false],
  ["opens a tab in its group", "group", "debugger.getTargets", false],
  ["closes an Agent Window", "isolated", "tabs.ungroup", true],
  ["closes a group", "group", "tabs.ungroup", true],
  ["takes a closing tab out of its group", "group", "debugger.sendCommand", true],
])(
  "leaves no tab behind when the worker is stopped while it %s",
  async ([, mode, call, isClosing], { open, browser, client }) => {
    await open("<p>This page wakes the worker.</p>");
    const before = await addresses(browser);
    const page = isClosing && (await open(PAGE, { mode }));
    await browser.inWorker(`chrome.${call} = () => new Promise(() => { self.isHeldUp = true }); 0`);
    const lost = (page ? page.sessionStop() : client.call("session.start", { mode })).catch(() => {});
    await until(() => browser.inWorker("self.isHeldUp"), "the call");
    await restartWorker(browser);
    await lost;
    await expect.poll(() => addresses(browser)).toEqual(before);
    expect([(await client.call("session.list")).length, await browser.inWorker("chrome.tabGroups.query({})")]).toEqual([
      1,
      [],
    ]);
  },
);
