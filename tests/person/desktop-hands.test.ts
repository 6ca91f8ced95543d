// What the person does outside the page: with the toolbar, a dialog, the shortcut and the clipboard.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../harness/browser.ts";
import { startOnDesktop } from "../harness/desktop.ts";
import { personAt, personIn } from "../harness/person.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

const test = testWith(startOnDesktop);

const QUIET_MS = 10_000;
const BIG = `style="display:block;width:400px;height:200px"`;

async function openInFront({ browser, site }, body) {
  const person = personAt(await browser.personOpens(site.add("/", `${body}<script>document.title = "Own"</script>`)));
  await until(async () => (await browser.focusedTitle()).startsWith("Own - "), "the tab in front");
  return person;
}

async function attachTo(person, client) {
  const page = drive(client, (await client.call("session.start", { tab: "active" })).session_id);
  await person.pointOf("Stop");
  return page;
}

const isHeld = async (client, { id }) =>
  (await client.call("session.list")).find(({ session_id }) => session_id === id).user_in_control;

const notifications = async (browser) => Object.keys(await browser.inWorker("chrome.notifications.getAll()"));

test("pauses for the address bar, Reload and Back, and for no other navigation", async ({ browser, site, client }) => {
  const person = await openInFront({ browser, site }, "<p>First</p>");
  const page = await attachTo(person, client);
  const second = site.add("/second", "<p>Second</p>").replace(site.origin, site.otherOrigin);
  const untilAt = (url) =>
    until(async () => {
      const href = await person.evaluate("location.href").catch(() => "");
      return href === url && (await person.overlayText().catch(() => ""));
    }, url);
  // With the focus in the address bar, the page sees none of the keys.
  const { inAddressBar } = browser;
  const handBack = async (url) => {
    await expect.poll(() => isHeld(client, page)).toBe(true);
    await untilAt(url);
    await person.press("Hand back");
    expect((await page.snapshot()).user_intervened).toBe(true);
  };

  await inAddressBar("type", "--delay", 1, `${second}\n`);
  await handBack(second);
  await person.evaluate("window.isOld = true");
  await inAddressBar("key", "F5");
  await until(() => person.evaluate("!window.isOld").catch(() => false), "the reload");
  await handBack(second);
  await inAddressBar("key", "alt+Left");
  await handBack(`${site.origin}/`);

  const redirecting = site.add("/redirecting", `<script>location.replace("${second}")</script>`);
  const replies = [await page.navigate(redirecting)];
  await untilAt(second);
  replies.push(await page.reload(), await page.navigateBack());
  for (const script of ["history.forward()", "location.reload()", "history.back()"]) {
    replies.push(await page.evaluate(`void setTimeout(() => ${script})`), await page.waitForNavigation());
    await person.pointOf("Take over");
  }
  // A move through the history is judged a moment after it has started.
  await sleep(400);
  replies.push(await page.snapshot());
  expect(replies.filter(({ user_intervened }) => user_intervened)).toEqual([]);

  await inAddressBar("type", "--delay", 1, "chrome://version\n");
  await expect.poll(() => notifications(browser)).toEqual(["noOverlayHere"]);
  expect(await isHeld(client, page)).toBe(true);
  await person.close();
});

test("goes on when the person is quiet, but not past their dialog or an open request for help", async ({
  browser,
  site,
  client,
  open,
}) => {
  site.add("/next", "<p>Enter your code</p>");
  const helped = await open(`<a href="/next" ${BIG}>Log in</a>`, { mode: "group" });
  const helper = await personIn(browser, helped);
  const asking = helped.requestHelp({ prompt: "Log in" });
  const { y } = await helper.pointOf("Continue");
  expect((await helper.evaluate("innerHeight")) - y, "room for the notification").toBeGreaterThan(200);
  await helper.clickAt({ x: 50, y: 50 });
  expect((await asking).outcome).toBe("navigated");

  const left = await open("<p>Left alone</p>", { mode: "group" });
  const visitor = await personIn(browser, left);
  await visitor.pointOf("Stop");
  await visitor.type("x");
  await expect.poll(() => isHeld(client, left)).toBe(true);

  const person = await openInFront(
    { browser, site },
    `<button ${BIG} onclick="record('asked'); record(confirm('Mine?'))">Ask</button>`,
  );
  const page = await attachTo(person, client);
  await browser.clickInPage(person, { x: 100, y: 100 });
  await expect.poll(() => site.records).toEqual(["asked"]);
  expect((await failure(page.snapshot({ timeout_ms: QUIET_MS + 300 }))).code).toBe("user_in_control");
  expect((await left.snapshot()).user_intervened).toBe(true);
  expect(await isHeld(client, helped)).toBe(true);
  await browser.xdotool("key", "Return");
  await expect.poll(() => site.records).toEqual(["asked", true]);
  await person.press("Hand back");
  expect((await page.snapshot()).dialogs).toBeUndefined();
  await Promise.all([person.close(), browser.inWorker(`chrome.tabs.remove(${helped.opened.tab_id})`)]);
});

test("pauses every session with the shortcut elsewhere, and hands back those that it paused", async ({
  browser,
  site,
  client,
  open,
}) => {
  const person = await openInFront({ browser, site }, "<p>Mine</p>");
  const pressShortcut = async (says) => {
    await browser.xdotool("key", "alt+shift+k");
    await expect.poll(() => notifications(browser)).toEqual([says]);
  };
  await pressShortcut("noSessions");
  const [running, taken] = [await open("<p>One</p>", { mode: "group" }), await open("<p>Two</p>", { mode: "group" })];
  const inTaken = await personIn(browser, taken);
  await inTaken.press("Take over");
  await expect.poll(() => isHeld(client, taken)).toBe(true);
  await pressShortcut("allPaused");
  expect(await isHeld(client, running)).toBe(true);
  await pressShortcut("allHandedBack");
  expect([await isHeld(client, running), await isHeld(client, taken)]).toEqual([false, true]);
  await Promise.all([person.close(), browser.inWorker(`chrome.tabs.remove(${taken.opened.tab_id})`)]);
});

test("neither reads nor overwrites what the person has copied", async ({ browser, site, client }) => {
  const person = await openInFront(
    { browser, site },
    `<textarea id="own" ${BIG} oncopy="record('copied')">their secret</textarea><textarea id="field"></textarea><p>Text</p>
    <script>addEventListener("paste", (event) => record(event.clipboardData.getData("text/plain")))</script>`,
  );
  await browser.clickInPage(person, { x: 100, y: 100 });
  await browser.xdotool("key", "ctrl+a", "ctrl+c");
  await expect.poll(() => site.records.splice(0)).toEqual(["copied"]);
  const page = await attachTo(person, client);
  for (const target of ["#field", "p"]) await page.click(target, { button: "middle" });
  for (const key of ["Ctrl+V", "Meta+V", "Shift+Insert", "Ctrl+Shift+V"]) await page.press(key, "#field");
  expect([await page.js("field.value"), site.records]).toEqual(["", []]);
  for (const key of ["Ctrl+C", "Ctrl+Insert", "Ctrl+X", "Shift+Delete"]) {
    await page.js("field.value = 'the agent'; field.select()");
    await page.press(key, "#field");
  }
  await browser.clickInPage(person, { x: 100, y: 100 });
  await browser.xdotool("key", "ctrl+v");
  await expect.poll(() => site.records).toEqual(["their secret"]);
  await person.close();
});
