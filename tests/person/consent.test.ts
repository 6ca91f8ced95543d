import { setTimeout as sleep } from "node:timers/promises";
import { answering, nextQuestion, openPopup, openQuestions } from "../harness/person.ts";
import { drive, expect, failure, testAlone as test } from "../harness/test.ts";

const PAGE = `<button onclick="record(location.hostname)">Go</button><a href="/more">More</a>`;
const tabAt = async (client, path) => (await client.call("tool.tab_list")).tabs.find(({ url }) => url.endsWith(path));

test("borrows a tab on Allow, and leaves it in its place", async ({ open, browser, site, client }) => {
  for (const path of ["/mine", "/front"]) await browser.personOpens(site.add(path, PAGE));
  const { tab_id: id } = await tabAt(client, "/mine");
  const place = async () =>
    (({ windowId, index }) => ({ windowId, index }))(await browser.inWorker(`chrome.tabs.get(${id})`));
  const home = await place();
  const page = await open("<p>Agent's</p>");
  for (const giveBack of [() => page.tabReturn(id), () => page.sessionStop()]) {
    expect((await answering(browser, page.tabBorrow(id), "Allow")).window_id).toBe(home.windowId);
    await page.click("button");
    await giveBack();
    expect(await place()).toEqual(home);
  }
  expect(site.records).toHaveLength(2);
});

test("gives the person time, and does not ask again at once after Deny", async ({ browser, site, client }) => {
  await browser.personOpens(site.add("/mine", PAGE), { background: true });
  const { tab_id } = await tabAt(client, "/mine");
  const refused = failure(client.call("session.start", { tab_id, timeout_ms: 2000 }));
  const question = await nextQuestion(browser);
  expect(await question.text()).toContain(`Let test use this tab?Test${new URL(site.origin).host}`);
  await sleep(2100);
  await question.press("Deny");
  expect(await refused).toMatchObject({ code: "permission_denied", data: { reason: "denied" } });
  expect((await failure(client.call("session.start", { tab_id }))).data.reason).toBe("denied_recently");
  expect([await openQuestions(browser), await client.call("session.list")]).toEqual([[], []]);
});

test("attaches to a shared tab without a question, and to none of the extension's own pages", async ({
  browser,
  site,
  client,
}) => {
  await browser.personOpens(site.add("/mine", PAGE));
  const popup = await openPopup(browser);
  await popup.press("Share this tab");
  await expect.poll(popup.text).toContain("Stop sharing");
  await browser.personOpens(site.add("/front", PAGE));
  const { tab_id } = await tabAt(client, "/mine");
  expect((await client.call("session.start", { tab_id })).attached_tab_id).toBe(tab_id);
  const ours = await popup.evaluate("chrome.tabs.getCurrent().then(({ id }) => id)");
  expect((await failure(client.call("session.start", { tab_id: ours }))).code).toBe("permission_denied");
});

test("keeps a blocked site out of sight and reach, through redirects, frames and popups too", async ({
  open,
  browser,
  site,
  client,
}) => {
  const blocked = site.add("/secret", PAGE).replace("127.0.0.1", "localhost");
  await browser.personOpens(site.add("/inbox", PAGE).replace("127.0.0.1", "localhost"));
  const { tab_id } = await tabAt(client, "/inbox");
  await (await openPopup(browser)).setRule(" http://localhost/inbox ", "block");
  expect(await tabAt(client, "/inbox")).toBeUndefined();
  expect((await failure(client.call("session.start", { tab_id }))).data.reason).toBe("site_blocked");
  const page = await open(`<iframe src="${blocked}"></iframe><a href="${blocked}?popup" target="_blank">Open</a>`);
  expect(await page.text()).not.toContain("Go");
  expect((await page.click("a")).opened_tabs).toBeUndefined();
  expect((await failure(page.navigate(blocked))).code).toBe("permission_denied");
  expect(
    (
      await failure(
        page.navigate(site.add("/hop", (_, response) => response.writeHead(302, { location: blocked }).end())),
      )
    ).code,
  ).toBe("permission_denied");
  expect(site.requests.filter((request) => request === "GET /secret")).toEqual([]);
  expect((await page.tabList({ scope: "agent" })).tabs).toHaveLength(1);
});

test("judges a frame that is already there by its own site's rule", async ({ browser, site, client }) => {
  site.add("/frame", PAGE);
  await browser.personOpens(site.add("/", `<iframe src="${site.otherOrigin}/frame"></iframe>`));
  const popup = await openPopup(browser);
  const page = drive(client, (await client.call("session.start", { tab: "active" })).session_id);
  const ref = await page.ref("Go");
  await popup.setRule("localhost", "read");
  for (const target of [[ref], [{ at: { x: 30, y: 28 } }]])
    expect((await failure(page.click(...target))).code).toBe("permission_denied");
  await popup.setRule("localhost", "block");
  expect([await page.text(), site.records]).toEqual(["frame\n (cannot be read)", []]);
});

test("obeys the master switch and the choice of profiles", async ({ open, browser, client }) => {
  const popup = await openPopup(browser);
  await (await popup.settings()).press("All that,");
  await expect.poll(() => client.call("session.start").catch((error) => error.data.reason)).toBe("profile_disabled");
  const page = await open(PAGE, { profile: "test-execute" });
  await popup.press("Let agents in");
  await expect.poll(() => page.snapshot().catch((error) => error.code)).toBe("user_aborted");
  for (const method of ["session.start", "tool.tab_list"])
    expect((await failure(client.call(method))).data.reason).toBe("switched_off");
  await expect.poll(() => browser.inWorker("chrome.action.getBadgeText({})")).toBe("off");
});
