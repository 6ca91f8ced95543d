// Retakes the pictures in docs/images: node tests/measure/screenshots.ts
// It needs Debian's imagemagick and fonts-inter, and chromium-l10n for Chinese.
// With a folder, it puts every state there instead, light and dark: node tests/measure/screenshots.ts FOLDER [zh_CN]
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { drive, failure } from "../harness/agent.ts";
import { LOOPBACK_ONLY, startBrowser, until } from "../harness/browser.ts";
import { nextQuestion, openPopup, personIn } from "../harness/person.ts";
import { ROOT, startSite } from "../harness/site.ts";

const [everyStateIn, language = "en_US"] = process.argv.slice(2);
const IN_THE_DOCS = {
  "overlay-log-light": "overlay",
  "overlay-help-light": "help",
  "popup-sessions-light": "popup",
  "consent-site-light": "consent",
};
const [PAGE, POPUP, QUESTION] = [{ width: 860, height: 520 }, { width: 400 }, { width: 440, height: 300 }];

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

const site = await startSite();
site.add("/checkout", (_, response) => response.end(readFileSync(join(ROOT, "tests/pages/checkout.html"))));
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
  const words = (key) => browser.inWorker(`chrome.i18n.getMessage("${key}")`);
  await browser.personOpens(url);
  await browser.personOpens(`${url}?again`);
  const popup = await openPopup(browser);
  await shoot("popup-connected", popup, POPUP);

  const opened = await client.call("tool.open", { url, name: "order" });
  const page = drive(client, opened.session_id);
  const person = await personIn(browser, page);
  await page.fill("#name", { value: "Ann Okafor" });
  await failure(page.click("#coupon", { timeout_ms: 300 }));
  const fill = () => page.fill("#address", { value: "12 Alder Street, Dublin" });
  await shoot("overlay-working", person, PAGE, fill);
  await page.snapshot();
  await person.press(await words("log"));
  await shoot("overlay-log", person, PAGE, fill);
  await person.press(await words("log"));
  await person.press(await words("takeOver"));
  await shoot("overlay-held", person, PAGE);
  await shoot("popup-held", popup, POPUP);
  await person.press(await words("handBack"));
  await person.clickAt({ x: 5, y: 5 });
  await shoot("overlay-paused", person, PAGE);
  await person.press(await words("handBack"));
  await shoot("popup-sessions", popup, POPUP);
  const own = await until(
    async () => (await browser.devtools.targets()).find((target) => target.url.includes("agent-window")),
    "the Agent Window",
  );
  await shoot("agent-window", await browser.devtools.attach(own.targetId), PAGE);

  const ask = async (state, call, answer) => {
    const outcome = call.catch(() => {});
    const question = await nextQuestion(browser);
    await shoot(state, question, QUESTION);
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

  await popup.press(await words("log"));
  await popup.press(await words("settings"));
  for (const [name, rule] of [
    ["bank.example", "block"],
    ["books.example", "ask"],
  ]) {
    await popup.set(await words("site"), name);
    await popup.set(await words("rule"), rule);
    await popup.press(await words("addRule"));
  }
  await shoot("popup-settings", popup, POPUP, () => popup.evaluate("document.querySelector('main').scrollTop = 1000"));
  await popup.press(await words("settings"));
  await ask("consent-site", page.click("button"), "allow");
  await ask("consent-script", page.evaluate("document.querySelector('#name').value"), "allow");
  await ask("consent-long-script", page.evaluate("console.log('one of many lines');\n".repeat(400)), "allow");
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

  rmSync(join(browser.folder, "profile", "NativeMessagingHosts"), { recursive: true });
  process.kill(browser.record().pid);
  await until(async () => (await popup.text()).includes("tabrein install"), "the fix");
  await shoot("popup-down", popup, POPUP);
} finally {
  await client.close();
  await browser.close();
  site.close();
}
