import { LIMITS } from "#protocol/limits.ts";
import { startBrowser, until } from "../harness/browser.ts";
import { personIn } from "../harness/person.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";
import { leftovers, tabsOf } from "./leftovers.ts";

// A process for each of fifty tabs would take most of the time.
const test = testWith(() => startBrowser({ args: ["--renderer-process-limit=3"] }));

const SLOW = { timeout_ms: 120_000 };
const PAGE = `<button onclick="record(location.search)">Go</button><input aria-label="Name">`;

test("serves 50 sessions at once, through a restart of the worker", { timeout: 300_000 }, async ({
  browser,
  client,
  site,
}) => {
  const before = await tabsOf(browser);
  const url = site.add("/crowd", PAGE);
  const names = Array.from({ length: 50 }, (_, index) => `?${index}`);
  const opened = await Promise.all(
    names.map((name) => client.call("tool.open", { url: url + name, mode: "group", ...SLOW })),
  );
  const clickAll = () =>
    Promise.all(
      opened.map(({ session_id: id, snapshot_text: text }) => drive(client, id).click(/@e\d+/.exec(text)[0], SLOW)),
    );
  await clickAll();
  await browser.stopWorker();
  await until(() => client.call("system.ping").catch(() => false), "the service", 60_000);
  await clickAll();
  expect(site.records.toSorted()).toEqual([...names, ...names].sort());
  expect((await client.call("session.stop_all", SLOW)).stopped).toHaveLength(50);
  await expect.poll(() => leftovers(browser, client, before)).toEqual([]);
});

test("refuses to store more when the storage is full, and still remembers a takeover", async ({
  browser,
  client,
  open,
  site,
}) => {
  const before = await tabsOf(browser);
  const [recorded, held] = [
    await open(PAGE),
    await open(site.add("/held", PAGE).replace(site.origin, site.otherOrigin)),
  ];
  await recorded.recordStart();
  for (const length of [4e6, 3e6, 1e6]) await recorded.routeAdd("/large", { body: "x".repeat(length) });
  const refusal = { code: "limit_exceeded", message: expect.stringContaining(String(LIMITS.storedBytes)) };
  const addRoutes = async () => {
    for (let index = 0; ; index++) await recorded.routeAdd(`/api/${index}`, { body: "x".repeat(4000) });
  };
  expect(await failure(addRoutes())).toMatchObject(refusal);
  expect(await failure(held.fill("input", { value: "x".repeat(8000), secret: true }))).toMatchObject(refusal);
  expect(await held.js("document.querySelector('input').value")).toBe("");

  const person = await personIn(browser, held);
  await person.press("Take over");
  await person.pointOf("Hand back");
  await person.detach();
  await browser.stopWorker();
  await until(() => client.call("system.ping").catch(() => false), "the service", 60_000);
  expect(await failure(held.click("button", { timeout_ms: 500 }))).toMatchObject({ code: "user_in_control" });
  await recorded.click("button");
  expect(site.records).toHaveLength(1);

  await recorded.sessionStop();
  const next = await open(PAGE);
  await next.routeAdd("/api/0", { body: "x".repeat(4000) });
  await client.call("session.stop_all");
  // A tab that the person holds stays open for them.
  await expect.poll(() => leftovers(browser, client, before)).toEqual([`tab ${held.url}`]);
});
