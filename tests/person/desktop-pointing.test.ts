import { until } from "../harness/browser.ts";
import { startOnDesktop, untilPainted } from "../harness/desktop.ts";
import { expect, testWith } from "../harness/test.ts";
import { pointerIn } from "./pointing.ts";

const test = testWith(startOnDesktop);

const PAGE = `<style>body { padding-top: 90px } p, button { display: block; width: 300px; height: 60px; margin: 0 }</style>
  <button onclick="record('pressed')">Save</button><p>Small print</p>
  <script>addEventListener("keydown", ({ key }) => key.length === 1 && key !== "J" && record(key), true)</script>`;

test("takes comments by real keys and a real click, and the page hears nothing of what is written", async ({
  browser,
  site,
  client,
}) => {
  const tab = await browser.personOpens(site.add("/", PAGE));
  await browser.enter("^Test - ");
  await untilPainted(tab);
  await browser.clickInPage(tab, { x: 600, y: 400 });
  const person = pointerIn(browser, tab);
  const write = async (number, text, lastKey) => {
    const popup = await person.openedPopup();
    await until(
      () => popup.evaluate(`document.hasFocus() && document.activeElement.ariaLabel === "Comment ${number}"`),
      "the box",
    );
    await untilPainted(popup);
    await browser.xdotool("type", text);
    await browser.xdotool("key", lastKey);
  };
  await browser.xdotool("key", "alt+shift+j");
  await person.pointOf("Done");
  await browser.xdotool("key", "Tab", "Right", "Return");
  await write(1, "too small", "Return");
  await person.untilPopupCloses();
  await browser.clickInPage(tab, { x: 100, y: 120 });
  await write(2, "too grey", "ctrl+Return");

  const { comments, tab_id: tabId } = await client.call("tool.comments", { wait: true });
  expect([comments.map(({ text, element }) => [text, element]), site.records]).toEqual([
    [
      ["too small", 'paragraph "Small print"'],
      ["too grey", 'button "Save"'],
    ],
    [],
  ]);
  const groupTitle = () =>
    browser.inWorker(
      `chrome.tabs.get(${tabId}).then(({ groupId }) => groupId >= 0 && chrome.tabGroups.get(groupId)).then(({ title }) => title)`,
    );
  expect(await groupTitle()).toBe("Tabrein");
  await client.call("session.stop_all");
  expect(await groupTitle()).toBeUndefined();
});
