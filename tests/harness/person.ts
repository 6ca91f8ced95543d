import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { EXTENSION_ORIGIN, until } from "./browser.ts";

const flatten = (node) => [node, ...[...(node.children ?? []), ...(node.shadowRoots ?? [])].flatMap(flatten)];
const textOf = (node) =>
  flatten(node)
    .map(({ nodeValue }) => nodeValue)
    .join(" ")
    .replace(/\s+/g, " ")
    .trim();

/** The person in a session's tab. To Tabrein, input from the test's own CDP connection is input that it did not send. */
export async function personIn(browser, page) {
  const { tabs } = await page.tabList({ scope: "agent" });
  return personAt(await browser.devtools.attach(tabs.find(({ active }) => active).target_id));
}

/** `host` is the element that the overlay is in, or that of the pins. */
export function personAt(tab, host = "tabrein-overlay") {
  const overlay = async () =>
    flatten((await tab.send("DOM.getDocument", { depth: -1, pierce: true })).root).find(
      ({ localName }) => localName === host,
    );
  const mouse = (type, { x, y }, clickCount = 1) =>
    tab.send("Input.dispatchMouseEvent", {
      type,
      x,
      y,
      button: "left",
      buttons: type === "mouseReleased" ? 0 : 1,
      clickCount,
    });
  const person = {
    ...tab,
    mouse,
    overlayText: async () => {
      const node = await overlay();
      return node && textOf(node);
    },
    /** The middle of one of the overlay's buttons. */
    async pointOf(label) {
      const find = async () => {
        const button = flatten((await overlay()) ?? {}).find(
          (node) =>
            node.localName === "button" &&
            (textOf(node) === label || node.attributes.some((value) => value.startsWith(label))),
        );
        return (
          button &&
          (await tab.send("DOM.getContentQuads", { backendNodeId: button.backendNodeId }).catch(() => undefined))
            ?.quads[0]
        );
      };
      // The panel moves when its text changes or the viewport does, and a person aims at a button that is at rest.
      const atRest = async () => {
        const before = await find();
        if (before) await sleep(50);
        return before && String(await find()) === String(before) && before;
      };
      const quad = await until(atRest, `the overlay's ${label}`);
      return { x: (quad[0] + quad[4]) / 2, y: (quad[1] + quad[5]) / 2 };
    },
    async clickAt(point, clickCount = 1) {
      await mouse("mousePressed", point, clickCount);
      await mouse("mouseReleased", point, clickCount).catch(() => {});
    },
    press: async (label) => person.clickAt(await person.pointOf(label)),
    async type(key) {
      await tab.send("Input.dispatchKeyEvent", {
        type: "keyDown",
        key,
        code: `Key${key.toUpperCase()}`,
        text: key.length === 1 ? key : undefined,
      });
      await tab.send("Input.dispatchKeyEvent", { type: "keyUp", key, code: `Key${key.toUpperCase()}` });
    },
  };
  return person;
}

/** By its whole name, or else by how its label begins. */
const CONTROL = `(label) => {
  const all = [...document.querySelectorAll("button,input,select,textarea,summary")];
  const names = (control) => [control.ariaLabel, control.labels?.[0]?.textContent, control.localName !== "select" && control.textContent];
  return all.find((control) => names(control).some((text) => text && text.trim() === label)) ??
    all.find((control) => control.labels?.[0]?.textContent.trim().startsWith(label + " "));
}`;

/** The person on one of the extension's own pages. Controls go by their label. */
export function onOurPage(tab) {
  const use = (label, code) =>
    until(
      () => tab.evaluate(`((control) => control && (${code}, true))((${CONTROL})(${JSON.stringify(label)}))`),
      label,
    );
  return {
    ...tab,
    text: () => tab.evaluate("document.body?.textContent ?? ''"),
    // Later, since the click may close the page before it can answer.
    press: (label) =>
      use(label, "setTimeout(() => control.click())").then(() =>
        Promise.race([
          tab.evaluate("new Promise((done) => setTimeout(done, 20))").catch(() => {}),
          new Promise((done) => setTimeout(done, 300)),
        ]),
      ),
    set: (label, value) =>
      use(
        label,
        `control.value = ${JSON.stringify(value)}, ["input", "change"].map((type) => control.dispatchEvent(new Event(type, { bubbles: true })))`,
      ),
  };
}

/** One of the extension's pages, in a tab behind. */
export async function openOurPage(browser, name) {
  const page = onOurPage(
    await browser.personOpens(`${EXTENSION_ORIGIN}/src/ui/${name}/index.html`, { background: true }),
  );
  await page.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  return page;
}

/** The popup in a tab, with the settings that it leads to. */
export async function openPopup(browser) {
  let opening = null;
  const settings = () => {
    opening ??= openOurPage(browser, "options");
    return opening;
  };
  return {
    ...(await openOurPage(browser, "popup")),
    settings,
    /** Act comes with scripts, as in a browser that has just been started. */
    async setDefaultRule(level) {
      const page = await settings();
      const isStored = (test) =>
        until(
          () => browser.inWorker(`chrome.storage.local.get("settings").then((all) => all.settings?.otherSites${test})`),
          "the rule",
        );
      await page.set("All other sites", level);
      await isStored(`.level === "${level}" && !all.settings.otherSites.scripts`);
      if (level !== "act") return;
      await until(
        () => page.evaluate(`document.querySelector("[aria-label='Scripts on All other sites']")?.checked === false`),
        "its box",
      );
      await page.press("Scripts on All other sites");
      await isStored(".scripts");
    },
    async setRule(site, rule) {
      const page = await settings();
      await page.set("Site", site);
      await page.set("Level", rule);
      await page.press("Add");
      await until(
        () =>
          page.evaluate(
            `[...document.querySelectorAll("select")].some((choice) => choice.ariaLabel.startsWith("Level of") && ${JSON.stringify(site)}.includes(choice.ariaLabel.slice(9)) && choice.value === "${rule}")`,
          ),
        "the rule",
      );
    },
  };
}

const seen = new Set();

export const openQuestions = async (browser) =>
  (await browser.devtools.targets()).filter(({ url, targetId }) => url.includes("/ui/ask/") && !seen.has(targetId));

/** The next window in which the person is asked something. */
export async function nextQuestion(browser, check = () => {}) {
  const { targetId } = await until(async () => (await openQuestions(browser))[0] ?? check(), "a question");
  seen.add(targetId);
  const window = onOurPage(await browser.devtools.attach(targetId));
  await until(() => window.evaluate("document.querySelector('button') !== null").catch(() => false), "its buttons");
  return window;
}

/** Makes a call, and answers the question that it leads to. */
export async function answering(browser, call, ...labels) {
  let early = null;
  const outcome = call.catch((error) => error).then((ended) => (early = ended));
  const question = await nextQuestion(browser, () =>
    assert.equal(early, null, "the call has ended without a question"),
  );
  for (const label of labels) await question.press(label);
  return outcome;
}
