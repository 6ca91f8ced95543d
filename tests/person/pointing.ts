import { until } from "../harness/browser.ts";
import { onOurPage, personAt } from "../harness/person.ts";

const popupOf = async (browser) => (await browser.devtools.targets()).find(({ url }) => url.includes("/ui/popup/"));

async function toolbarPopup(browser) {
  return onOurPage(await browser.devtools.attach((await until(() => popupOf(browser), "the popup")).targetId));
}

async function untilPopupCloses(browser) {
  await until(
    async () => (await browser.inWorker(`chrome.runtime.getContexts({ contextTypes: ["POPUP"] })`)).length === 0,
    "the popup to close",
  );
}

export async function closePopup(browser) {
  const open = await popupOf(browser);
  if (open) await browser.devtools.send("Target.closeTarget", { targetId: open.targetId }).catch(() => {});
  await untilPopupCloses(browser);
}

/** The person pointing in a tab that is in front, and writing in the toolbar's own popup. */
export function pointerIn(browser, tab) {
  const person = personAt(tab, "tabrein-pins");
  const moveTo = ({ x, y }, buttons = 0) =>
    tab.send("Input.dispatchMouseEvent", { type: "mouseMoved", x, y, buttons, button: buttons ? "left" : "none" });
  const popup = async () => {
    const { windowId } = await browser.devtools.send("Browser.getWindowForTarget", { targetId: tab.targetId });
    if (!(await popupOf(browser)))
      await browser.inWorker(
        `chrome.windows.update(${windowId}, { focused: true }).then(() => chrome.action.openPopup({ windowId: ${windowId} }))`,
      );
    return toolbarPopup(browser);
  };
  return {
    ...person,
    moveTo,
    popup,
    openedPopup: () => toolbarPopup(browser),
    untilPopupCloses: () => untilPopupCloses(browser),
    middleOf: (selector) =>
      tab.evaluate(
        `(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))(document.querySelector("${selector}").getBoundingClientRect())`,
      ),
    async begin() {
      await (await popup()).press("Comment on this page");
      await person.pointOf("Done");
      await closePopup(browser);
    },
    /** Writes the comment that a pick has opened the popup for. */
    async write(number, text) {
      await (await toolbarPopup(browser)).set(`Comment ${number}`, text);
      await until(
        async () =>
          JSON.stringify(await browser.inWorker("chrome.storage.session.get('comments')")).includes(
            JSON.stringify(text),
          ),
        "the text",
      );
      await closePopup(browser);
    },
    async pick(point) {
      await moveTo(point);
      await person.clickAt(point);
    },
    async sendComments() {
      const open = await popup();
      await open.press("Send comments");
      await until(async () => !(await open.text()).includes("Send comments"), "the comments to go");
      await closePopup(browser);
    },
  };
}
