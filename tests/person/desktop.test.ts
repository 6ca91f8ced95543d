import { until } from "../harness/browser.ts";
import { startOnDesktop } from "../harness/desktop.ts";
import { answering, personAt } from "../harness/person.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

const test = testWith(startOnDesktop);

const FORM = `<input id="field" style="width:400px;height:200px"><button onclick="record(field.value)">Send</button><a href="/popup" target="_blank">Open</a><p onclick="open('/popup', '', 'width=300,height=300')">Window</p>`;
const isHeld = async (client) => (await client.call("session.list"))[0].user_in_control;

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
    browser.run("xterm", "-T", `editor-${mode}`, "-e", "cat");
    await until(async () => (await browser.focusedTitle()) === `editor-${mode}`, "the other application");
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
  const enter = (title) => browser.xdotool("search", "--sync", "--name", title, "windowactivate", "--sync");
  browser.run("xterm", "-T", "elsewhere", "-e", "cat");
  await until(async () => (await browser.focusedTitle()) === "elsewhere", "the other application");
  for (const other of ["^elsewhere", "^about:blank"]) {
    await enter("Agent Window");
    await expect.poll(isInFront).toBe(true);
    await enter(other);
    await expect.poll(isInFront).toBe(false);
  }
});

test("pauses for a real click, a real key and the shortcut", async ({ browser, site, client }) => {
  const { person, page } = await attachToFront({ browser, site, client });
  const handBack = async () => {
    await expect.poll(() => isHeld(client)).toBe(true);
    await browser.clickInPage(person, await person.pointOf("Hand back"));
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

test("ends every session when the debugging banner is cancelled", async ({ browser, site, client, open }) => {
  const other = await open(FORM, { mode: "group" });
  const { person, page } = await attachToFront({ browser, site, client });
  // The banner is the pane before the page. Its first control is Cancel.
  await until(async () => {
    await browser.xdotool("key", "ctrl+l", "alt+shift+a", "space");
    return (await client.call("session.list")).length === 0;
  }, "the banner's Cancel");
  expect([(await failure(page.snapshot())).code, (await failure(other.snapshot())).code]).toEqual([
    "user_aborted",
    "user_aborted",
  ]);
  await expect.poll(person.overlayText).toBeUndefined();
  expect((await answering(browser, client.call("session.start"), "Allow")).mode).toBe("isolated");
});
