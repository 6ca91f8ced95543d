// Retakes the pictures in docs/images and manifests/store: node tests/measure/screenshots.ts
// It needs Debian's imagemagick and fonts-inter, and chromium-l10n for Chinese.
// With a folder, it puts every state there instead, light and dark: node tests/measure/screenshots.ts FOLDER [zh_CN [WIDTH]]
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { drive, failure } from "../harness/agent.ts";
import { LOOPBACK_ONLY, startBrowser, until } from "../harness/browser.ts";
import { nextQuestion, openOurPage, openPopup, personIn } from "../harness/person.ts";
import { ROOT, startSite } from "../harness/site.ts";
import { closePopup, pointerIn } from "../person/pointing.ts";

const [everyStateIn, language = "en_US", width = "860"] = process.argv.slice(2);
const IN_THE_DOCS = {
  "overlay-log-light": "overlay",
  "overlay-help-light": "help",
  "popup-sessions-light": "popup",
  "consent-site-light": "consent",
  "sending-light": "sending",
  "activity-light": "activity",
  "pins-light": "pins",
  "popup-comments-light": "comments",
};
const [PAGE, POPUP] = [{ width: Number(width), height: 520 }, { width: 360 }];
const [QUESTION, LARGE_QUESTION] = [
  { width: 440, height: 400 },
  { width: 520, height: 680 },
];

const folder = everyStateIn ?? join(ROOT, "docs", "images");
mkdirSync(folder, { recursive: true });

/** Without a height, the picture is as tall as the page, like the popup itself. */
async function shoot(state, tab, size, prepare = async () => {}) {
  const resize = (height) =>
    tab.send("Emulation.setDeviceMetricsOverride", { width: size.width, height, deviceScaleFactor: 2, mobile: false });
  await tab.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  // A tab in the background paints only for a screencast.
  await tab.send("Page.startScreencast", { maxWidth: 16, maxHeight: 16 });
  await resize(size.height ?? 600);
  for (const scheme of ["light", "dark"]) {
    const name = everyStateIn ? `${state}-${scheme}` : IN_THE_DOCS[`${state}-${scheme}`];
    if (!name) continue;
    await tab.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    await prepare();
    await sleep(200);
    if (!size.height) await resize(await tab.evaluate("document.body.offsetHeight"));
    const input = Buffer.from((await tab.send("Page.captureScreenshot")).data, "base64");
    execFileSync("convert", ["-", "+dither", "-colors", "255", "-strip", `PNG8:${join(folder, name)}.png`], { input });
  }
  await tab.send("Page.stopScreencast");
}

/** A store takes pictures of exactly these sizes. */
async function shootForStore(tab, prepare) {
  const store = join(ROOT, "manifests", "store");
  await tab.send("Page.startScreencast", { maxWidth: 16, maxHeight: 16 });
  await tab.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: "light" }] });
  await tab.send("Emulation.setDeviceMetricsOverride", {
    width: 853,
    height: 533,
    deviceScaleFactor: 2,
    mobile: false,
  });
  await prepare();
  await sleep(200);
  const input = Buffer.from((await tab.send("Page.captureScreenshot")).data, "base64");
  await tab.send("Page.stopScreencast");
  execFileSync("convert", ["-", "-resize", "1280x800!", "-strip", `PNG24:${store}/screenshot-1280x800.png`], { input });
  const icon = join(ROOT, "extension/src/ui/public/icons/128.png");
  const onWhite = ["-background", "white", "-gravity", "center", "-extent", "440x280", "-strip"];
  execFileSync("convert", [icon, ...onWhite, `PNG24:${store}/tile-440x280.png`]);
}

const site = await startSite();
const checkout = readFileSync(join(ROOT, "tests/harness/pages/checkout.html"), "utf8");
const serve = (path, script = "") =>
  site.add(path, (_, response) => response.end(`${checkout}<script>${script}</script>`));
serve("/checkout");
serve(
  "/pay",
  `const [name, address, code, button] = document.querySelectorAll("input, button");
  const order = () => ({ item: "A Field Guide to Ferns", name: name.value, address: address.value, code: code.value });
  const post = (path, body) => fetch(path, { method: "POST", body });
  button.onclick = () => post("/api/orders", JSON.stringify(order()));
  code.ondblclick = () => {
    const form = new FormData();
    form.append("receipt", new File(["paid"], "receipt.pdf"));
    form.append("note", "");
    post("/api/receipts", form);
    post("/graphql", JSON.stringify({ query: "mutation Subscribe { subscribe(list: 1) }" }));
  };
  name.ondblclick = () => new WebSocket("ws://books.example/live");`,
);
const url = "http://books.example/checkout";
const browser = await startBrowser({
  env: { LANGUAGE: language },
  args: [
    "--system-font-family=Inter",
    `--lang=${language.replace("_", "-")}`,
    LOOPBACK_ONLY.replace("=", `=MAP books.example ${new URL(site.origin).host}, `),
  ],
});
const client = browser.connect({ name: "Shopping agent" });
try {
  const words = (key, blank = "") => browser.inWorker(`chrome.i18n.getMessage("${key}", "${blank}")`);
  await browser.personOpens(url);
  await browser.personOpens(`${url}?again`);
  const popup = await openPopup(browser);
  await shoot("popup-connected", popup, POPUP);
  const pageOf = async (name) => {
    const find = async () => (await browser.devtools.targets()).find((target) => target.url.includes(name));
    return browser.devtools.attach((await until(find, name)).targetId);
  };
  const welcome = await pageOf("/ui/welcome/");
  await shoot("welcome", welcome, { width: PAGE.width });

  const opened = await client.call("tool.open", { url, name: "order", task: "Order the fern guide" });
  const page = drive(client, opened.session_id);
  const person = await personIn(browser, page);
  await page.fill("#name", { value: "Ann Okafor" });
  await failure(page.click("#coupon", { timeout_ms: 300 }));
  const fill = () => page.fill("#address", { value: "12 Alder Street, Dublin" });
  await shoot("overlay-working", person, PAGE, fill);
  await page.snapshot();
  await person.press(await words("log"));
  await shoot("overlay-log", person, PAGE, fill);
  if (!everyStateIn) await shootForStore(person, fill);
  await person.press(await words("log"));
  await person.press(await words("takeOver"));
  await shoot("overlay-held", person, PAGE);
  await shoot("popup-held", popup, POPUP);
  await person.press(await words("handBack"));
  await person.clickAt({ x: 5, y: 5 });
  await shoot("overlay-paused", person, PAGE);
  await person.press(await words("handBack"));
  await shoot("popup-sessions", popup, POPUP);
  await shoot("agent-window", await pageOf("agent-window"), PAGE);

  const ask = async (state, call, answer, meanwhile = undefined) => {
    const outcome = call.catch(() => {});
    const question = await nextQuestion(browser);
    await shoot(state, question, /^sending|^consent-site|script$/.test(state) ? LARGE_QUESTION : QUESTION);
    await meanwhile?.(question);
    await question.press(await words(answer));
    await outcome;
  };
  const prompt = "Your bank has sent you a code. Enter it, then press Continue.";
  const helping = page.requestHelp({ prompt, targets: ["#code"] });
  await person.pointOf(await words("continue"));
  await shoot("overlay-help", person, PAGE);
  await shoot("popup-help", popup, POPUP);
  await person.press(await words("addNote"));
  await ask("help", helping, "continue");

  const settings = await popup.settings();
  const setRule = async (name, rule) => {
    await settings.set(await words("site"), name);
    await settings.set(await words("rule"), rule);
    await settings.press(await words("addRule"));
  };
  await setRule("bank.example", "block");
  await setRule("books.example", "confirm");
  await page.navigate("http://books.example/pay");
  for (const [field, value] of Object.entries({
    name: "Ann Okafor",
    address: "12 Alder Street, Dublin",
    code: "493817",
  }))
    await page.fill(`#${field}`, { value });
  await person.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: "light" }] });
  for (const width of [PAGE.width + 1, PAGE.width])
    await person.send("Emulation.setDeviceMetricsOverride", { ...PAGE, width, deviceScaleFactor: 2, mobile: false });
  await ask("sending", page.click("button"), "allow", () => shoot("overlay-sending", person, PAGE));
  await ask("sending-several", page.click("#code", { click_count: 2 }), "allow", (question) =>
    question.evaluate("document.querySelector('input').click()"),
  );
  await page.click("#name", { click_count: 2 });
  await shoot("overlay-socket", person, PAGE);
  await failure(page.navigate("http://offline.example/"));
  await shoot("overlay-error-page", person, PAGE);
  await page.navigate(url);
  await page.recordStart();
  await shoot("overlay-recording", person, PAGE);
  await page.recordStop();
  await setRule("books.example", "read");
  await failure(page.navigate("http://books.example/account/close"));
  await shoot("popup-refused-address", popup, POPUP);
  await setRule("books.example", "act");
  await settings.set(await words("otherSites"), "undecided");
  await setRule("a-rather-long-name.intranet.example:8443", "read");
  await setRule("old.example", "act");
  await settings.press(await words("removeRule", "old.example"));
  await shoot("settings", settings, { width: PAGE.width });
  await shoot("popup-log", popup, POPUP);
  await ask("consent-site", page.askSites("post.example,pay.example"), "allow");
  await ask("consent-long-script", page.evaluate("console.log('one of many lines');\n".repeat(400)), "allow");
  await person.press(await words("takeOver"));
  await shoot("overlay-script", person, PAGE);
  await person.press(await words("handBack"));
  await page.reload();
  await ask("consent-site-hop", page.evaluate("location = 'http://login.example'"), "allow");
  await page.navigate(url);
  await shoot("popup-task", popup, POPUP);
  const [mine] = (await page.tabList({ scope: "user" })).tabs.filter((tab) => tab.url === url);
  await ask("consent-tab", page.tabBorrow(mine.tab_id), "allow");
  const second = drive(client, (await client.call("tool.open", { url, name: "returns" })).session_id);
  const inSecond = await personIn(browser, second);
  await second.tabCreate({ url });
  const inOtherTab = await personIn(browser, second);
  await inSecond.clickAt({ x: 5, y: 5 });
  await shoot("overlay-paused-elsewhere", inOtherTab, PAGE);
  await inOtherTab.press(await words("handBack"));
  await person.press(await words("stop"));
  await shoot("overlay-stopped", inOtherTab, PAGE);
  await shoot("popup-stopped", popup, POPUP);
  await ask("consent-resume-other", second.snapshot(), "allow");
  await inOtherTab.press(await words("stop"));
  await ask("consent-resume", client.call("session.start"), "deny");

  await popup.press(await words("allowAgain", await words("agentStopped", "Shopping agent")));

  // An earlier day cannot be waited for, so what has been done so far is dated back.
  await sleep(500);
  await browser.inWorker(`chrome.storage.local.get("log:0").then(({ "log:0": entries }) => chrome.storage.local.set({
    "log:-1": entries.slice(0, entries.findIndex(({ target }) => target === "send") + 1).filter(({ taskId }) => taskId).map((entry) => ({
      ...entry, taskId: "earlier", happenedAt: entry.happenedAt - 86_400_000, id: entry.id - 100 })) }))`);
  const activity = await openOurPage(browser, "activity");
  await shoot("activity-all", activity, { width: PAGE.width });
  await activity.evaluate(`document.querySelector("details").open = true`);
  await activity.set(await words("search"), "place order");
  await shoot("activity-search", activity, { width: PAGE.width });
  await browser.inWorker(`chrome.storage.local.remove(["log:0", "log:1"])`);
  await activity.set(await words("search"), "");
  await activity.evaluate(`document.querySelector("details").open = false`);
  await shoot("activity", activity, { width: PAGE.width });

  await popup.close();
  const own = await browser.personOpens(url);
  await own.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: "light" }] });
  const pointer = pointerIn(browser, own);
  await (await pointer.popup()).press(await words("point"));
  await pointer.pointOf(await words("pointDone"));
  const comments = { button: "Say “Pay €27.50” here", "#code": "Only show this after the bank has asked for it" };
  for (const [index, [selector, text]] of Object.entries(comments).entries()) {
    await closePopup(browser);
    await pointer.pick(await pointer.middleOf(selector));
    await (await pointer.openedPopup()).set(await words("commentNumber", String(index + 1)), text);
  }
  await closePopup(browser);
  await pointer.moveTo(await pointer.middleOf("h2"));
  await shoot("pins", own, PAGE);
  const withComments = await openOurPage(browser, "popup");
  await shoot("popup-comments", withComments, POPUP);
  await withComments.press(await words("sendComments"));
  await shoot("popup-comments-sent", withComments, POPUP);

  rmSync(join(browser.folder, "profile", "NativeMessagingHosts"), { recursive: true });
  process.kill(browser.record().pid);
  await until(async () => (await withComments.text()).includes("tabrein setup"), "the fix");
  await shoot("popup-down", withComments, POPUP);
  await shoot("welcome-down", welcome, { width: PAGE.width });
} finally {
  await client.close();
  await browser.close();
  site.close();
}
