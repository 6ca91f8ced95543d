import { until } from "../harness/browser.ts";
import { startOnDesktop, untilPainted } from "../harness/desktop.ts";
import { answering, nextQuestion, openPopup, personAt, personIn } from "../harness/person.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";
import { ORDER, startShop, untilSeen, untilShown } from "./shop.ts";

const test = testWith(() => startOnDesktop({ args: ["--ignore-certificate-errors"] }));

const FORM = `<input id="field" style="width:400px;height:200px"><button onclick="record(field.value)">Send</button><a href="/popup" target="_blank">Open</a><p onclick="open('/popup', '', 'width=300,height=300')">Window</p>`;
const isHeld = async (client) => (await client.call("session.list"))[0].user_in_control;
const titled = (title) => `<script>document.title = "${title}"</script>${FORM}`;
const tabsIn = (browser, windowId) => browser.inWorker(`chrome.tabs.query({ windowId: ${windowId} })`);
const showing = (browser, title) => expect.poll(browser.focusedTitle).toMatch(new RegExp(`^${title}`));

/** Resolves once the worker has seen that the person has come to their own window, and so has left the one before. */
async function enterOwnWindow(browser) {
  await browser.inWorker("chrome.storage.session.remove('lastWindowId')");
  await browser.enter("^about:blank");
  await until(
    async () => (await browser.inWorker("chrome.storage.session.get('lastWindowId')")).lastWindowId,
    "the worker",
  );
}

async function attachToFront({ browser, site, client }) {
  const tab = await browser.personOpens(site.add("/", FORM));
  await browser.xdotool("search", "--onlyvisible", "--name", "^Test - ", "windowactivate", "--sync");
  const page = drive(client, (await client.call("session.start", { tab: "active" })).session_id);
  await personAt(tab).pointOf("Stop");
  return { person: personAt(tab), page };
}

test.for(["isolated", "group"])(
  "leaves the keyboard with another application through a task in %s mode",
  async (mode, { browser, open, site }) => {
    site.add("/popup", "<p>Popup</p>");
    await browser.startEditor(`editor-${mode}`);
    const titles = new Set();
    const look = async (step) => {
      const result = await step;
      titles.add(await browser.focusedTitle());
      return result;
    };
    const page = await look(open(FORM, { mode }));
    await look(page.fill("#field", { value: "hello" }));
    await look(page.press("End"));
    await look(page.click("button"));
    await look(page.screenshot());
    await look(page.tabCreate({ url: page.url }));
    await look(page.click("button"));
    expect([[...titles], site.records]).toEqual([[`editor-${mode}`], ["hello", ""]]);
    for (const opener of ["a", "p"]) {
      expect((await page.click(opener)).opened_tabs).toHaveLength(1);
      await expect.poll(browser.focusedTitle).toBe(`editor-${mode}`);
    }
    await page.click("button");
    expect(site.records).toHaveLength(3);
    await page.sessionStop();
    expect(await browser.focusedTitle()).toBe(`editor-${mode}`);
  },
);

test("lands input in a minimised window", async ({ browser, open, site }) => {
  const page = await open(FORM);
  await browser.inWorker(`chrome.windows.update(${page.opened.agent_window_id}, { state: "minimized" })`);
  await page.fill("#field", { value: "unseen" });
  await page.click("button");
  expect([site.records, (await page.screenshot()).width > 0]).toEqual([["unseen"], true]);
});

test("shows the agent's tab only while the person is in its window", async ({ browser, open }) => {
  const page = await open(FORM);
  const isInFront = async () => (await browser.inWorker(`chrome.tabs.get(${page.opened.tab_id})`)).active;
  expect(await isInFront()).toBe(false);
  await browser.startEditor("elsewhere");
  for (const other of ["^elsewhere", "^about:blank"]) {
    await browser.enter("Agent Window");
    await expect.poll(isInFront).toBe(true);
    await browser.enter(other);
    await expect.poll(isInFront).toBe(false);
  }
});

test("keeps borrowed tabs in their order, and a draft when the Agent Window is closed", async ({
  browser,
  open,
  site,
  client,
}) => {
  await browser.enter("^about:blank");
  const draft = await browser.personOpens(site.add("/draft", titled("Draft")));
  await browser.clickInPage(draft, { x: 100, y: 100 });
  await browser.xdotool("type", "dear");
  await expect.poll(() => draft.evaluate("field.value")).toBe("dear");
  const other = await browser.personOpens(site.add("/other", titled("Other")));
  const { id: windowId } = await browser.inWorker("chrome.windows.getLastFocused()");
  const titles = async () => (await tabsIn(browser, windowId)).map(({ title }) => title);
  const page = await open(FORM);
  // The browser keeps these keys from the page, where they would pause the agent.
  const borrow = async (key, title) => {
    await browser.xdotool("key", key);
    await showing(browser, title);
    return page.tabBorrow("active");
  };
  const borrowed = [await borrow("ctrl+Prior", "Draft"), await borrow("ctrl+Next", "Other")];
  for (const { tab_id } of borrowed) await page.tabReturn(tab_id);
  expect(await titles()).toEqual(["about:blank", "Draft", "Other"]);

  await borrow("ctrl+Prior", "Draft");
  await browser.enter("Agent Window");
  await browser.xdotool("key", "ctrl+shift+w");
  await expect.poll(() => client.call("session.list")).toEqual([]);
  expect([await titles(), await draft.evaluate("field.value")]).toEqual([["about:blank", "Draft", "Other"], "dear"]);
  await Promise.all([draft.close(), other.close()]);
});

test("leaves the keyboard with another application while it works in the person's active tab", async ({
  browser,
  open,
  site,
}) => {
  await browser.enter("^about:blank");
  const mine = await browser.personOpens(site.add("/mine", titled("Mine")));
  const page = await open(FORM);
  await browser.startEditor("writing");
  const { tab_id, window_id } = await page.tabBorrow("active");
  await page.click("button");
  expect([await browser.focusedTitle(), site.records]).toEqual(["writing", [""]]);
  // The tab that is in front meanwhile is not one that the person chose.
  expect((await failure(page.tabBorrow("active"))).code).toBe("tab_leased");
  await page.tabReturn(tab_id);
  expect((await tabsIn(browser, window_id)).find(({ active }) => active).id).toBe(tab_id);
  await mine.close();
});

test("leaves the keys with the person's own tab in the Agent Window", async ({ browser, open, site, client }) => {
  site.add("/popup", "<p>Popup</p>");
  const page = await open(titled("Agent's"));
  await browser.enter("Agent Window");
  await showing(browser, "Agent's");
  const own = await browser.personOpens(site.add("/own", titled("Own")));
  await browser.clickInPage(own, { x: 100, y: 100 });
  await showing(browser, "Own");
  const toggleHold = async (to) => {
    await browser.inWorker(`chrome.commands.onCommand.dispatch("", { id: ${page.opened.tab_id} })`);
    await expect.poll(() => isHeld(client)).toBe(to);
  };
  const steps = {
    c: () => page.tabCreate({ url: page.url }),
    s: () => page.tabSelect(page.opened.tab_id),
    p: () => page.click("a").then(() => showing(browser, "Own")),
    h: () => toggleHold(true).then(() => toggleHold(false)),
    f: () => enterOwnWindow(browser).then(() => browser.enter("^Own")),
  };
  for (const [key, step] of Object.entries(steps)) {
    await step();
    await browser.xdotool("key", key);
    expect([key, await browser.focusedTitle()]).toEqual([key, expect.stringMatching(/^Own/)]);
  }
  await browser.xdotool("key", "Tab", "space");
  await expect.poll(() => site.records).toEqual(["csphf"]);
  await browser.xdotool("key", "ctrl+shift+w");
});

test("leaves the keys in the Agent Window when a tab opens just after the person came in", async ({
  browser,
  open,
  site,
  client,
}) => {
  site.add("/popup", "<p>Popup</p>");
  const page = await open(titled("Agent's"));
  await browser.enter("Agent Window");
  await showing(browser, "Agent's");
  expect((await page.click("a")).opened_tabs).toHaveLength(1);
  await showing(browser, "Agent's");
  await untilPainted(await personIn(browser, page));
  await browser.xdotool("key", "z");
  await expect.poll(() => isHeld(client)).toBe(true);
  await browser.xdotool("key", "ctrl+shift+w");
});

test("leaves the keys with the address bar of the Agent Window", async ({ browser, open, site }) => {
  const page = await open(titled("Agent's"));
  await browser.enter("Agent Window");
  await showing(browser, "Agent's");
  const { tab_id } = await page.tabCreate();
  await page.tabClose(page.opened.tab_id);
  await showing(browser, "Tabrein");
  await browser.inAddressBar("type", `${site.origin}/`);
  await page.tabSelect(tab_id);
  await browser.xdotool("type", "s");
  await enterOwnWindow(browser);
  await browser.enter("Agent Window");
  await page.tabCreate();
  await browser.xdotool("key", "f", "Return");
  await expect.poll(() => site.requests).toContain("GET /sf");
});

test("keeps the toolbar's popup open in the Agent Window", async ({ browser, open, client, site }) => {
  const page = await open(titled("Agent's"));
  await browser.enter("Agent Window");
  await showing(browser, "Agent's");
  const popup = await browser.openToolbarPopup();
  const { message } = await failure(page.click("button", { timeout_ms: 300 }));
  expect([message, site.records]).toEqual([expect.stringContaining("popup open"), []]);
  await popup.press("Share this tab");
  await popup.press("Stop sharing this tab");
  await expect.poll(popup.text).toContain("Share this tab");
  await popup.press("Take over");
  await expect.poll(() => isHeld(client)).toBe(true);
  await browser.xdotool("key", "ctrl+shift+w");
});

test("ends sharing for good when the tab goes to another site", async ({ browser, site }) => {
  await browser.enter("^about:blank");
  const linkTo = (title, url) => `<a href="${url}" style="display:block;height:300px">On</a>${titled(title)}`;
  site.add("/away", linkTo("Away", site.add("/back", titled("Back"))));
  const next = site.add("/next", linkTo("Next", `${site.otherOrigin}/away`));
  const tab = await browser.personOpens(site.add("/shared", linkTo("Shared", next)));
  const popup = await browser.openToolbarPopup();
  await popup.press("Share this tab");
  await expect.poll(popup.text).toContain("Stop sharing this tab");
  for (const [title, offer] of [
    ["Next", "Stop sharing this tab"],
    ["Away", "Share this tab"],
    ["Back", "Share this tab"],
  ]) {
    await browser.closeToolbarPopup();
    await browser.clickInPage(tab, { x: 100, y: 100 });
    await showing(browser, title);
    await expect.poll((await browser.openToolbarPopup()).text).toContain(offer);
  }
  await browser.closeToolbarPopup();
  await tab.close();
});

test("pauses for a real click, a real key and the shortcut", async ({ browser, site, client }) => {
  const { person, page } = await attachToFront({ browser, site, client });
  const handBack = async () => {
    await expect.poll(() => isHeld(client)).toBe(true);
    await browser.clickInPage(person, () => person.pointOf("Hand back"));
    // Sooner than the hold would run out by itself.
    await expect.poll(() => isHeld(client), { timeout: 8000 }).toBe(false);
    await expect.poll(person.overlayText).toContain("test is in control");
  };
  await page.click("#field");
  await browser.clickInPage(person, { x: 100, y: 100 });
  await handBack();
  await browser.xdotool("key", "z");
  await handBack();
  await browser.xdotool("key", "alt+shift+k");
  await expect.poll(person.overlayText).toContain("You are in control");
  await handBack();
  await page.press("Alt+Shift+K");
  await page.click("button");
  expect(site.records).toEqual(["z"]);
  await person.close();
});

test("sends on the person's own keys, and nothing on their click on Deny or when they cancel the debugging banner, which ends every session", async ({
  browser,
  site,
  client,
  open,
  onTestFinished,
}) => {
  const shops = await Promise.all(["http", "https"].map((scheme) => startShop(scheme)));
  onTestFinished(() => shops.forEach((shop) => void shop.close()));
  const popup = await openPopup(browser);
  await popup.setDefaultRule("confirm");
  await popup.close();
  const other = await open(shops[0].url, { mode: "group" });
  const asked = async () => {
    const question = await nextQuestion(browser);
    await untilShown(question, expect);
    await showing(browser, "Tabrein");
    await untilPainted(question);
    return question;
  };
  const allowed = other.click("#order");
  await untilSeen(await asked());
  // Nothing has the focus at first, and Allow comes last.
  await browser.xdotool("key", "Return", "shift+Tab", "Return");
  await allowed;
  await expect.poll(shops[0].names).toEqual(ORDER);
  shops[0].sent.length = 0;
  const denied = failure((await open(shops[1].url, { mode: "group" })).click("#order"));
  const question = await asked();
  await browser.clickInPage(question, () =>
    question.evaluate(
      `(({ x, y }) => ({ x: x + 20, y: y + 10 }))(document.querySelector(".end button").getBoundingClientRect())`,
    ),
  );
  expect((await denied).data.reason).toBe("denied");

  const { person, page } = await attachToFront({ browser, site, client });
  await page.navigate(shops[1].url);
  const waiting = [other, page].map((each) => failure(each.click("#order")));
  for (const _ of waiting) await untilShown(await nextQuestion(browser), expect);
  await browser.xdotool("search", "--onlyvisible", "--name", "/shop", "windowactivate", "--sync");
  // The banner is the pane before the page. Its first control is Cancel.
  await browser.inAddressBar("key", "alt+shift+a", "space");
  await expect.poll(() => client.call("session.list")).toEqual([]);
  const errors = await Promise.all([...waiting, failure(page.snapshot()), failure(other.snapshot())]);
  expect(
    errors.map(({ code }) => code),
    String(errors),
  ).toEqual(Array(4).fill("user_aborted"));
  await expect.poll(person.overlayText).toBeUndefined();
  expect((await answering(browser, client.call("session.start"), "Allow")).mode).toBe("isolated");
  expect(shops.map(({ sent }) => sent)).toEqual([[], []]);
});
