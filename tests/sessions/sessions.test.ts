import { randomUUID } from "node:crypto";
import { drive, expect, failure, test } from "../harness/test.ts";

const BUTTON = `<button onclick="record(location.pathname)">Go</button>`;
const tabsOf = (browser) => browser.inWorker("chrome.tabs.query({})");

test("works in background tabs of an Agent Window, which closes with the session", async ({ open, browser, site }) => {
  const page = await open(BUTTON);
  const inWindow = async () =>
    (await tabsOf(browser)).filter(({ windowId }) => windowId === page.opened.agent_window_id);
  expect(page.id).toMatch(/^[a-z]{4}$/);
  expect((await inWindow()).map(({ url }) => url)).toEqual([expect.stringContaining("agent-window"), page.url]);
  await page.click("button");
  expect(site.records).toEqual(["/page1"]);
  expect(await page.sessionStop()).toEqual({ stopped: [page.id], failed: [], returned_tab_ids: [] });
  await expect.poll(inWindow).toEqual([]);
  expect(await failure(page.snapshot())).toMatchObject({ code: "session_ended", data: { reason: "stopped" } });
  expect((await failure(page.open(page.url))).code).toBe("session_ended");
});

test("works in a named tab group of the person's window, and leaves none behind", async ({ open, browser, site }) => {
  const before = (await tabsOf(browser)).map(({ id, active }) => [id, active]);
  const page = await open(BUTTON, { mode: "group", name: "errand" });
  await page.tabCreate({ url: site.add("/second", BUTTON) });
  await page.click("button");
  const [group] = await browser.inWorker("chrome.tabGroups.query({})");
  expect(group.title).toBe("Tabrein errand");
  expect((await tabsOf(browser)).filter(({ groupId }) => groupId === group.id).map(({ active }) => active)).toEqual([
    false,
    false,
  ]);
  await page.sessionStop();
  expect(await browser.inWorker("chrome.tabGroups.query({})")).toEqual([]);
  expect((await tabsOf(browser)).map(({ id, active }) => [id, active])).toEqual(before);
  expect(site.records).toEqual(["/second"]);
});

test("attaches to the active tab alone, holds it exclusively, and leaves it as it is", async ({
  open,
  client,
  browser,
  site,
}) => {
  const tab = await browser.personOpens(site.add("/mine", `${BUTTON}<a href="/other" target="_blank">Other</a>`));
  await open("<p>An Agent Window is never the person's window.</p>");
  const started = await client.call("session.start", { mode: "attach", tab: "active", snapshot: true });
  expect(started).toMatchObject({
    mode: "attach",
    agent_window_id: null,
    url: `${site.origin}/mine`,
    snapshot_ref_count: 2,
  });
  const page = drive(client, started.session_id);
  await page.click("@e1");
  expect((await page.tabList()).tabs.map(({ tab_id }) => tab_id)).toEqual([started.attached_tab_id]);
  expect((await failure(page.tabCreate())).code).toBe("permission_denied");
  expect((await failure(page.tabClose())).code).toBe("permission_denied");
  expect((await failure(client.call("session.start", { tab_id: started.attached_tab_id }))).code).toBe("tab_leased");
  const [popup] = (await page.click("a")).opened_tabs;
  expect(popup.joined).toBe(false);
  expect((await page.sessionStop()).returned_tab_ids).toEqual([started.attached_tab_id]);
  expect([await tab.evaluate("location.pathname"), site.records]).toEqual(["/mine", ["/mine"]]);
  await browser.inWorker(`chrome.tabs.remove([${popup.tab_id}, ${started.attached_tab_id}])`);
});

test("reuses a name, but not with another mode or profile, nor the refs of an earlier session", async ({
  open,
  client,
  site,
}) => {
  const first = await open(BUTTON, { session_id: "shop" });
  expect((await client.call("session.start", { name: "shop" })).tab_id).toBe(first.opened.tab_id);
  expect((await failure(client.call("session.start", { name: "shop", mode: "group" }))).code).toBe("invalid_params");
  expect((await failure(client.call("session.start", { name: "shop", profile: "test-execute" }))).code).toBe(
    "invalid_params",
  );
  const ref = await first.ref("Go");
  await first.sessionStop();
  const second = await open(BUTTON, { session_id: "shop" });
  expect((await failure(second.click(ref))).code).toBe("stale_ref");
  expect(site.records).toEqual([]);
});

test("creates, selects and closes tabs, and never touches another session's", async ({ open, site }) => {
  const [page, other] = [await open(BUTTON), await open(BUTTON)];
  const second = await page.tabCreate({ url: site.add("/second", BUTTON) });
  await page.tabCreate({ url: site.add("/third", BUTTON), active: false, index: 0 });
  await page.click("button");
  const { tabs } = await page.tabList({ scope: "agent" });
  expect(tabs.map(({ url, active }) => [new URL(url).pathname, active])).toEqual([
    ["/third", false],
    ["/page1", false],
    ["/second", true],
  ]);
  await page.tabSelect(tabs[0].target_id);
  await page.click("button");
  await page.click("button", { tab_id: page.opened.tab_id });
  expect(await page.tabClose(second.tab_id)).toMatchObject({ tab_id: second.tab_id });
  for (const call of [
    page.tabSelect(other.opened.tab_id),
    page.tabClose(other.opened.tab_id),
    page.click("button", { tab_id: other.opened.tab_id }),
  ].map(failure))
    expect((await call).code).toBe("not_found");
  expect(site.records).toEqual(["/second", "/third", "/page1"]);
});

test("fails with tab_gone when its tab is closed, and moves to no neighbour by itself", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(BUTTON);
  const { tab_id: id } = await page.tabCreate({ url: `${site.add("/second", BUTTON)}?token=1#top` });
  const waiting = failure(page.waitFor("#never"));
  await browser.inWorker(`chrome.tabs.remove(${id})`);
  expect((await waiting).code).toBe("tab_gone");
  expect((await failure(page.click("button"))).data).toEqual({
    tab_id: id,
    target_id: expect.stringMatching(/^\w{32}$/),
    last_url: `${site.origin}/second`,
  });
  expect((await page.status({ session_id: undefined })).sessions[0].binding).toBe("tab_gone");
  await page.tabSelect(page.opened.tab_id);
  await page.click("button");
  expect(site.records).toEqual(["/page1"]);
});

test("runs a session's requests in order, and sessions side by side", async ({ open, site }) => {
  const body = `<input oninput="record(this.value)">`;
  const [busy, free] = [await open(body), await open(body)];
  const blocked = busy.waitFor("#never").catch((error) => error.code);
  const behind = failure(busy.fill("input", { value: "late", timeout_ms: 200 }));
  const values = ["1", "2", "3", "4", "5"];
  await Promise.all(values.map((value) => free.fill("input", { value })));
  expect((await behind).message).toContain("earlier requests");
  await busy.sessionStop();
  expect([await blocked, site.records]).toEqual(["session_ended", values]);
});

test("cancels a request, which then does nothing more", async ({ open, client, site }) => {
  const page = await open(`<button disabled onclick="record('late')">Go</button>`);
  const cancel = new AbortController();
  const clicking = failure(
    client.call("tool.click", { session_id: page.id, target: "button" }, { signal: cancel.signal }),
  );
  await expect.poll(async () => (await page.log({ method: "click" })).entries).toMatchObject([{ status: "running" }]);
  cancel.abort();
  expect(await clicking).toMatchObject({ code: "cancelled", data: {} });
  await page.js("document.querySelector('button').disabled = false");
  await page.waitMs(300);
  expect(site.records).toEqual([]);
});

test("ends an idle session, but not one that is busy", async ({ client }) => {
  const page = drive(client, (await client.call("session.start", { idle_ms: 1500 })).session_id);
  await page.waitMs(2000);
  await page.snapshot();
  await expect.poll(() => client.call("session.list")).toEqual([]);
  expect(await failure(page.snapshot())).toMatchObject({ code: "session_ended", data: { reason: "idle" } });
});

test("lets only its owner drive an owned session, and ends it with that owner", async ({ browser, client }) => {
  const events = [];
  const owner = browser.connect({ ownerId: randomUUID(), onEvent: (event) => events.push(event) });
  const [first, second] = [await owner.call("session.start"), await owner.call("session.start")];
  expect((await failure(drive(client, first.session_id).snapshot())).code).toBe("permission_denied");
  await drive(client, first.session_id).sessionStop();
  await expect
    .poll(() => events)
    .toEqual([{ event: "session.ended", payload: { session_id: first.session_id, reason: "stopped" } }]);
  await owner.close();
  await expect.poll(() => client.call("session.list")).toEqual([]);
  expect((await failure(drive(client, second.session_id).snapshot())).data.reason).toBe("owner_gone");
});

test("ends when its Agent Window is closed", async ({ open, browser }) => {
  const page = await open(BUTTON);
  await browser.inWorker(`chrome.windows.remove(${page.opened.agent_window_id})`);
  expect(await failure(page.snapshot())).toMatchObject({ code: "session_ended", data: { reason: "window_closed" } });
});
