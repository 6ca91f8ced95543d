import { setTimeout as sleep } from "node:timers/promises";
import { startBrowser } from "../harness/browser.ts";
import { answering, nextQuestion, openPopup, openQuestions, personIn } from "../harness/person.ts";
import { drive, expect, failure, test, testAlone } from "../harness/test.ts";

const SHOP = `<input id="field" style="width:300px;height:100px"><button onclick="record('order')">Order</button>`;

const elsewhere = (url) => url.replace("127.0.0.1", "localhost");

test("a tab that the agent asks for after Take over opens only after Hand back", async ({ open, browser, site }) => {
  const page = await open(SHOP);
  const person = await personIn(browser, page);
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("You are in control");
  const ordering = page.tabCreate({ url: site.add("/shop", SHOP) }).then(() => page.click("button"));
  await sleep(500);
  expect(site.requests).not.toContain("GET /shop");
  await person.evaluate("record('person')");
  await person.press("Hand back");
  await ordering;
  expect(site.records).toEqual(["person", "order"]);
});

test("the person's typing in one tab pauses the session's other tabs, and each overlay says so", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(SHOP);
  const person = await personIn(browser, page);
  await page.tabCreate({ url: page.url });
  const other = await personIn(browser, page);
  await person.clickAt({ x: 50, y: 50 });
  await expect.poll(other.overlayText).toContain("Paused while you use another tab");
  expect(await person.overlayText()).toContain("Paused while you use this tab");
  expect((await failure(page.click("button", { timeout_ms: 200 }))).code).toBe("user_in_control");
  await other.press("Hand back");
  await page.click("button");
  expect(site.records).toEqual(["order"]);
});

testAlone("Take over outlasts a restart of the worker", async ({ open, browser, client, site }) => {
  const page = await open(SHOP);
  const person = await personIn(browser, page);
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("You are in control");
  await browser.stopWorker();
  await expect.poll(() => client.call("session.list").catch(() => [])).toMatchObject([{ user_in_control: true }]);
  expect((await failure(page.tabCreate({ url: site.add("/shop", SHOP), timeout_ms: 200 }))).code).toBe(
    "user_in_control",
  );
});

test("Stop outlasts a restart of the browser, until Allow", async ({ site, onTestFinished }) => {
  const first = await startBrowser();
  const before = first.connect();
  await before.call("tool.open", { url: site.add("/", SHOP) });
  const popup = await openPopup(first);
  await popup.press("Stop");
  await expect.poll(popup.text).toContain("test is stopped until you allow it");
  await before.close();
  await first.close({ keep: true });

  const browser = await startBrowser({ folder: first.folder });
  const client = browser.connect();
  onTestFinished(() => client.close().then(() => browser.close()));
  const opening = client.call("tool.open", { url: site.add("/again", SHOP) });
  const question = await nextQuestion(browser);
  expect(await question.text()).toContain("You pressed Stop");
  expect(site.requests).not.toContain("GET /again");
  await question.press("Allow");
  expect((await opening).snapshot_text).toContain("Order");
});

testAlone(
  "Stop holds the agent's other session until its own Allow, and lets other agents go on",
  async ({ open, browser, site, onTestFinished }) => {
    const [stopped, second] = [await open(SHOP), await open(SHOP)];
    const [inStopped, inSecond] = [await personIn(browser, stopped), await personIn(browser, second)];
    const colleague = browser.connect({ name: "colleague" });
    onTestFinished(() => colleague.close());
    const theirs = drive(colleague, (await colleague.call("tool.open", { url: elsewhere(second.url) })).session_id);
    await inStopped.press("Stop");
    await expect.poll(inSecond.overlayText).toContain("Stopped until you allow it");

    await theirs.fill("input", { value: "x" });
    await answering(browser, colleague.call("session.start"), "Allow");
    // Under another name it is still the stopped agent's session.
    const clicking = drive(colleague, second.id).click("button");
    const question = await nextQuestion(browser);
    expect(await question.text()).toContain("Let test go on in its other session?");
    expect(site.records).toEqual([]);

    await question.press("Allow");
    await clicking;
    expect(site.records).toEqual(["order"]);
    await expect.poll(inSecond.overlayText).toContain("test is in control");
  },
);

testAlone(
  "the first script is shown whole, and the answer holds for its site alone",
  async ({ open, browser, site }) => {
    const popup = await openPopup(browser);
    for (const host of ["127.0.0.1", "localhost"]) await popup.setRule(`${host}:${new URL(site.origin).port}`, "act");
    const page = await open(SHOP);
    const person = await personIn(browser, page);
    const script = `${"// harmless\n".repeat(1000)}record(location.hostname)`;
    const running = failure(page.evaluate(script));
    const question = await nextQuestion(browser);
    expect(await question.text()).toContain(script);
    expect(await question.text()).toContain("Lines: 1,001");
    await person.evaluate(`location = ${JSON.stringify(elsewhere(page.url))}`);
    await expect.poll(() => person.evaluate("location.hostname").catch(() => "")).toBe("localhost");
    await question.press("Allow");
    await (await nextQuestion(browser)).press("Deny");
    expect([(await running).data.reason, site.records]).toEqual(["denied", []]);
  },
);

testAlone("an allowed script does not run on a page that was still on its way", async ({ open, browser, site }) => {
  const popup = await openPopup(browser);
  await popup.setRule(new URL(site.origin).host, "act");
  await popup.setRule("localhost", "confirm");
  const arrival = Promise.withResolvers();
  const slow = site.add("/slow", async (_, response) => {
    await arrival.promise;
    response.setHeader("content-type", "text/html").end('<script src="/record.js"></script>');
  });
  const page = await open(SHOP);
  const person = await personIn(browser, page);
  const running = failure(page.evaluate("fetch('/ran-on-' + location.hostname)"));
  const question = await nextQuestion(browser);
  await person.evaluate(`location = ${JSON.stringify(elsewhere(slow))}`);
  await expect.poll(() => site.requests).toContain("GET /slow");
  await question.press("Allow");
  await sleep(300);
  arrival.resolve();
  expect((await running).code).toBe("permission_denied");
  expect(site.requests).not.toContain("GET /ran-on-localhost");
});

testAlone("a script needs the permission of the frame that it runs in", async ({ open, browser, site }) => {
  await (await openPopup(browser)).setRule(new URL(site.otherOrigin).host, "act");
  const page = await open(`<iframe src="${elsewhere(site.add("/frame", SHOP))}"></iframe>`);
  const refused = await answering(browser, page.evaluate("() => record(location.hostname)", "button"), "Deny");
  expect([refused.message, site.records]).toEqual([expect.stringContaining("on localhost"), []]);
});

testAlone("a script in a blank popup is asked for as on the site that opened it", async ({ open, browser, site }) => {
  await (await openPopup(browser)).setRule(new URL(site.origin).host, "act");
  const page = await open(`<button onclick="window.open()">Open</button>`);
  await page.tabSelect((await page.click("button")).opened_tabs[0].tab_id);
  expect((await answering(browser, page.evaluate("opener.record('script')"), "Deny")).data.reason).toBe("denied");
  expect([site.records, await openQuestions(browser)]).toEqual([[], []]);
});

testAlone(
  "with Tabrein switched off, the log and its timings are refused, and the status is not",
  async ({ open, browser, client }) => {
    await open(SHOP);
    await (await openPopup(browser)).press("Let agents in");
    await expect.poll(() => client.call("session.list")).toEqual([]);
    for (const words of [["log"], ["metrics", "export"], ["metrics", "summary"]])
      expect((await browser.cli([...words, "--json"])).json).toMatchObject({ data: { reason: "switched_off" } });
    expect((await browser.cli(["status", "--json"])).json.connected).toBe(true);
  },
);
