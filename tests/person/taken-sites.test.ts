import { setTimeout as sleep } from "node:timers/promises";
import { answering, nextQuestion, personIn } from "../harness/person.ts";
import { drive, expect, failure } from "../harness/test.ts";
import { PAGE, test } from "./sites.ts";

const POPUP = (url) =>
  `${PAGE}<button style="position:fixed;inset:100px;width:200px;height:200px" onclick="window.open('${url}', '', 'popup')">Sign in</button>`;

async function takenOver({ browser, open }, url) {
  const page = await open(url, { name: "first" });
  const person = await personIn(browser, page);
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("You are in control");
  return { page, person };
}

async function given(browser, ...sites) {
  for (const { host } of sites) await browser.popup.setRule(host, "act");
}

test("holds a session's site and the person's popup against an agent of any name", async ({
  browser,
  open,
  named,
  onTestFinished,
}) => {
  const [bank, login, news] = [await named("bank"), await named("login"), await named("news")];
  await given(browser, bank, login, news);
  const other = browser.connect({ name: "other" });
  onTestFinished(() => other.close());
  const second = drive(other, (await other.call("tool.open", { url: bank.url, mode: "group" })).session_id);
  const { person } = await takenOver({ browser, open }, bank.add("/", POPUP(login.url)));
  await person.clickAt({ x: 150, y: 150 });
  await expect.poll(() => login.requests).toContain("GET /");
  const [{ id: popupId }] = await browser.inWorker(
    `chrome.tabs.query({}).then((all) => all.filter(({ url }) => url === "${login.url}"))`,
  );
  const quick = { timeout_ms: 400 };
  for (const attempt of [
    () => second.click("button", quick),
    () => second.snapshot(quick),
    () => second.tabCreate({ url: login.url, ...quick }),
    () => second.tabBorrow(popupId, quick),
  ])
    expect((await failure(attempt())).code).toBe("user_in_control");
  expect(JSON.stringify(await other.call("tool.tab_list"))).not.toContain(login.host);
  await second.navigate(news.add("/", `<form method="post" action="${bank.origin}/send"><button>Send</button></form>`));
  expect((await failure(second.click("button"))).data.reason).toBe("stepped_in");
  const back = second.navigate(bank.url);
  await person.press("Hand back");
  await back;
  expect([bank.records, bank.requests.includes("POST /send"), login.requests]).toEqual([[], false, ["GET /"]]);
});

test("keeps an agent that comes after the shortcut waiting, on any site", async ({ browser, open, named }) => {
  const [bank, news] = [await named("bank"), await named("news")];
  await given(browser, bank, news);
  await open(bank.url);
  const pressShortcut = () => browser.inWorker(`chrome.commands.onCommand.dispatch("")`);
  await pressShortcut();
  expect([(await failure(open(news.url, { timeout_ms: 400 }))).code, news.requests]).toEqual(["user_in_control", []]);
  await pressShortcut();
  await open(news.url);
  expect(news.requests).toEqual(["GET /"]);
});

test("asks before the site is used again, if the agent ends its session during Take over", async ({
  browser,
  open,
  named,
}) => {
  const bank = await named("bank");
  await given(browser, bank);
  const { page } = await takenOver({ browser, open }, bank.url);
  await page.sessionStop();
  const opening = open(bank.url, { name: "first" });
  const question = await nextQuestion(browser);
  expect([await question.text(), bank.requests]).toEqual([expect.stringContaining("had taken over"), ["GET /"]]);
  await question.press("Allow");
  await opening;
});

test("stays paused while the person is in a window that they opened to sign in", async ({ browser, open, named }) => {
  const [bank, login] = [await named("bank"), await named("login")];
  await given(browser, bank);
  const page = await open(bank.add("/", POPUP(login.url)));
  const person = await personIn(browser, page);
  await person.clickAt({ x: 150, y: 150 });
  await expect.poll(() => login.requests).toContain("GET /");
  // Longer than a pause lasts without input.
  await sleep(10_500);
  expect((await failure(page.snapshot({ timeout_ms: 100 }))).code).toBe("user_in_control");
  const { targetId } = (await browser.devtools.targets()).find(({ url }) => url === login.url);
  await browser.devtools.send("Target.closeTarget", { targetId });
  expect(await page.text()).toContain("Sign in");
});

test("gives a tab back when the person stops sharing it", async ({ browser, client, open, named }) => {
  const mail = await named("mail");
  await given(browser, mail);
  const own = await browser.personOpens(mail.url);
  await browser.popup.send("Page.reload");
  await expect
    .poll(() => browser.popup.evaluate("document.querySelector('.this-site h2')?.lastChild.data").catch(() => ""))
    .toBe(mail.host);
  await browser.popup.press("Share this tab");
  const page = await open(mail.add("/other"));
  const { tab_id: id } = (await page.tabList({ scope: "user" })).tabs.find(({ url }) => url === mail.url);
  await page.tabBorrow(id);
  await browser.popup.press("Stop sharing this tab");
  await expect.poll(() => page.click("button").catch((error) => error.code)).toBe("tab_gone");
  await answering(browser, client.call("session.start", { tab_id: id }), "Allow");
  await own.close();
});
