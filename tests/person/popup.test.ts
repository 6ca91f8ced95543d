import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startBrowser, until } from "../harness/browser.ts";
import { answering, nextQuestion, onOurPage, openOurPage, openPopup, personIn } from "../harness/person.ts";
import { ROOT } from "../harness/site.ts";
import { expect, failure, test, testAlone } from "../harness/test.ts";
import { pointerIn } from "./pointing.ts";

const rowsIn = (page) =>
  page.evaluate(`[...document.querySelectorAll(".steps li > .prose")].map((row) => row.textContent)`);

testAlone("tells what happens in true sentences, in the order of events", async ({ open, browser }) => {
  const popup = await openPopup(browser);
  const page = await open(`<button>Go</button><label><input type="checkbox">Gift</label>`, { task: "Order a book" });
  for (let call = 0; call < 3; call++) await page.waitMs(0);
  await page.check("input");
  await page.uncheck("input");
  await failure(page.click("#none", { timeout_ms: 100 }));
  await page.requestHelp({ prompt: "Log in", timeout_ms: 100 });
  await popup.press("Take over");
  await expect.poll(popup.text).toContain("You are in control");
  const clicking = page.click("button");
  await expect.poll(async () => (await rowsIn(popup))[0]).toBe("Wants to click an element: waiting for you");
  await popup.press("Hand back");
  await clicking;
  expect([await popup.text(), await browser.inWorker("chrome.action.getBadgeText({})")]).toEqual([
    expect.stringContaining("“Order a book”"),
    "1",
  ]);
  await browser.inWorker(`chrome.windows.remove(${page.opened.agent_window_id})`);
  await expect
    .poll(() => rowsIn(popup))
    .toEqual([
      "You closed the window of test",
      "Clicked “Go”",
      "You handed back to test",
      "You took over from test",
      "Asked for your help: you did not answer in time",
      "Tried to click an element: not found",
      "Unticked “Gift”",
      "Ticked “Gift”",
      "Waited (3 times)",
      expect.stringMatching(/^Opened 127/),
    ]);
});

testAlone("blocks the site that the person is on, and lets a stopped agent go on", async ({ open, browser, site }) => {
  await browser.personOpens(site.add("/mine", "Mine"));
  const popup = await openPopup(browser);
  const opened = () => open(`${site.origin}/mine`).catch(({ data }) => data.reason);
  await popup.set("What agents may do on this site", "block");
  await expect.poll(popup.text).toContain("You set 127.0.0.1");
  expect(await opened()).toBe("site_blocked");
  await popup.set("What agents may do on this site", "read");
  await expect.poll(popup.text).toContain("to Read only");
  await open(`${site.origin}/mine`);
  await popup.evaluate(`document.querySelector(".danger").focus()`);
  await popup.press("Stop");
  await popup.press("Allow: test is stopped until you allow it.");
  await expect.poll(popup.text).toContain("You let agents go on");
  expect([await popup.evaluate("document.activeElement.localName"), (await opened()).opened.status]).toEqual([
    "section",
    200,
  ]);
});

testAlone("puts a site's level back on Undo", async ({ open, browser, site }) => {
  const popup = await openPopup(browser);
  await popup.setRule("localhost", "block");
  const settings = await popup.settings();
  await settings.press("Remove localhost");
  await expect.poll(settings.text).not.toContain("With all its subdomains");
  await settings.press("Undo");
  await expect.poll(settings.text).toContain("With all its subdomains");
  expect((await failure(open(site.otherOrigin))).data.reason).toBe("site_blocked");
});

testAlone(
  "renames the browser, but not to another one's name, and gives the fix when the host is missing",
  async ({ browser, onTestFinished }) => {
    const second = await startBrowser({ home: browser.home });
    onTestFinished(() => second.close());
    const [popup, welcome] = [await openPopup(browser), await openOurPage(browser, "welcome")];
    await expect.poll(welcome.text).toMatch(/Finish setting up.*program is connected.*No agent has connected/);
    const [settings, otherSettings] = [await popup.settings(), await openOurPage(second, "options")];
    await settings.set("This browser's name", " Work ");
    await until(() => browser.record().name === "Work", "the new name");
    await otherSettings.set("This browser's name", "work");
    await expect.poll(otherSettings.text).toContain("Another browser is called work");
    await browser.killHost();
    expect((await browser.cli(["status", "--browser", "work", "--json"])).json).toMatchObject({
      browser_instance_id: browser.id,
      name: "Work",
    });
    rmSync(join(browser.folder, "profile", "NativeMessagingHosts"), { recursive: true });
    process.kill(browser.record().pid);
    await expect.poll(popup.text).toMatch(/Not connected.*tabrein setup/);
    await expect.poll(welcome.text).toMatch(/Finish setting up.*is not connected.*tabrein setup/);
    await browser.cli(["install", "--user-data-dir", join(browser.folder, "profile")]);
    await popup.press("Try again");
    await expect.poll(popup.text).toContain("Connected");
    await expect
      .poll(welcome.text)
      .toMatch(/Agents can work.*An agent has connected: Terminal agent.*No agent has done a task/);
  },
);

test("keeps no password, script, key, selector or query in any log or storage, and names of controls for the person alone", async ({
  open,
  browser,
  site,
  client,
}) => {
  const page = await open(
    `${site.add(
      "/login",
      `<label>CANARY-label <input id="CANARY-id" type="password"></label><a href="/login?next=CANARY-link">CANARY-words</a>
    <input type="search" oninput="this.nextSibling.textContent = 'Find ' + value" onchange="location = '/search/' + value"><button>Find</button>`,
    )}?token=CANARY-query#CANARY-hash`,
  );
  await page.fill("#CANARY-id", { value: "CANARY-password" });
  await page.type("CANARY-typed", { label: "CANARY-label" });
  await page.evaluate("'CANARY-script'");
  await page.click({ text: "CANARY-words" });
  site.add("/search/CANARY-search", "<h1>Found</h1>");
  for (const value of ["CAN", `CANARY-search ${"and more ".repeat(40)}`, "CANARY-search"]) {
    await page.fill("[type=search]", { value });
    await page.hover("button");
  }
  await page.press("Enter");
  await page.waitFor("h1");
  await page.navigate((await page.reload()).url);
  await failure(page.evaluate("throw 'CANARY-thrown'"));
  await failure(page.press("CANARY-key"));
  await failure(client.call("CANARY-method", { "CANARY-param": 1 }));
  await until(
    async () => JSON.stringify(await browser.inWorker("chrome.storage.local.get()")).includes("unknown_method"),
    "the log to be written",
  );
  const hostLog = () => readFileSync(join(browser.home, "logs", `${browser.id}.log`), "utf8");
  await expect.poll(() => hostLog().trimEnd().split("\n").at(-1)).toContain("unknown_method");
  const forAgents = JSON.stringify([await client.call("tool.log"), hostLog()]);
  const stored = await browser.inWorker("Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])");
  expect([forAgents.includes("/login"), forAgents.match(/CANARY-\w+/g)]).toEqual([true, null]);
  expect(new Set(JSON.stringify(stored).match(/CANARY-\w+/g))).toEqual(new Set(["CANARY-label", "CANARY-words"]));
});

/** axe cannot see into a closed shadow root by itself. */
async function letAxeIn(tab, host) {
  const { root } = await tab.send("DOM.getDocument", { depth: -1, pierce: true });
  const { backendNodeId } = root.children.at(-1).children.find(({ localName }) => localName === host).shadowRoots[0];
  const { objectId } = (await tab.send("DOM.resolveNode", { backendNodeId })).object;
  await tab.send("Runtime.callFunctionOn", {
    objectId,
    functionDeclaration: "function () { Object.defineProperty(this.host, 'shadowRoot', { value: this }) }",
  });
}

testAlone("gives axe nothing to find on our pages and the overlay, light or dark", async ({ open, browser }) => {
  const axe = readFileSync(join(ROOT, "node_modules", "axe-core", "axe.min.js"), "utf8");
  const violations = async (tab, context = "document") => {
    await tab.evaluate(`${axe};0`);
    const found = [];
    for (const value of ["light", "dark"]) {
      await tab.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
      found.push(
        ...(await tab.evaluate(
          `axe.run(${context}).then(({ violations }) => violations.map(({ id, nodes }) => id + " " + nodes[0].html))`,
        )),
      );
    }
    return found;
  };
  const popup = await openPopup(browser);
  await popup.setRule("localhost", "read");
  await popup.setDefaultRule("undecided");
  const page = await answering(browser, open("<input>"), "Allow");
  const person = await personIn(browser, page);
  await person.press("AI operation log");
  const asking = page.askSites("a.example,b.example");
  const consent = await nextQuestion(browser);
  const agentWindow = onOurPage(
    await browser.devtools.attach(
      (await browser.devtools.targets()).find(({ url }) => url.includes("agent-window")).targetId,
    ),
  );
  expect([await violations(popup), await violations(consent), await violations(agentWindow)]).toEqual([[], [], []]);
  await consent.press("Allow");
  await asking;
  const helping = page.requestHelp({ prompt: "Look" });
  await person.press("Add a note");
  const help = await nextQuestion(browser);
  await letAxeIn(person, "tabrein-overlay");
  expect([await violations(help), await violations(person, "'tabrein-overlay'")]).toEqual([[], []]);
  await help.press("Continue");
  await helping;
  await popup.setDefaultRule("confirm");
  const shop = await open(`<form method="post"><input name="copies" value="2"><button>Order</button></form>`);
  const ordering = failure(shop.click("button"));
  const sending = await nextQuestion(browser);
  expect(await violations(sending)).toEqual([]);
  await sending.press("Deny");
  await ordering;
  for (const [name, text] of [
    ["welcome", "Ask before sending"],
    ["options", "localhost"],
    ["activity", "You did not allow"],
  ]) {
    const ours = await openOurPage(browser, name);
    await expect.poll(ours.text).toContain(text);
    await ours.evaluate(`document.querySelector("details")?.setAttribute("open", "")`);
    expect(await violations(ours)).toEqual([]);
  }

  await popup.close();
  const pointer = pointerIn(browser, await browser.personOpens(page.url));
  await pointer.begin();
  await pointer.pick(await pointer.middleOf("input"));
  await pointer.write(1, "Wider");
  await letAxeIn(pointer, "tabrein-pins");
  const withComment = await pointer.popup();
  await expect.poll(withComment.text).toContain("Send comments");
  expect([await violations(pointer, "'tabrein-pins'"), await violations(withComment)]).toEqual([[], []]);
});

test("has every text in both languages, with the same blanks", () => {
  const [english, chinese] = ["en", "zh_CN"].map((locale) =>
    JSON.parse(readFileSync(join(ROOT, "dist", "extension", "_locales", locale, "messages.json"), "utf8")),
  );
  const blanks = (messages) =>
    Object.entries(messages).map(([key, { message }]) => [key, message.match(/\$\d/g)?.sort()]);
  expect(blanks(chinese)).toEqual(blanks(english));
});
