import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { EXTENSION_ORIGIN, startBrowser, until } from "../harness/browser.ts";
import { answering, nextQuestion, onOurPage, openPopup, personIn } from "../harness/person.ts";
import { ROOT } from "../harness/site.ts";
import { expect, failure, test, testAlone } from "../harness/test.ts";

testAlone(
  "shows sessions and the latest 100 operations live, and exports and clears them",
  async ({ open, browser, client }) => {
    const popup = await openPopup(browser);
    const rows = () => popup.evaluate(`[...document.querySelectorAll(".log li")].map((row) => row.textContent)`);
    const page = await open("<button>Go</button>");
    for (let call = 0; call < 110; call++) await page.waitMs(0);
    await page.click("button");
    await failure(page.click("@e9"));
    const waiting = failure(page.waitFor("h1"));
    await expect
      .poll(async () => (await rows()).slice(0, 3))
      .toEqual([
        expect.stringMatching(/test wants to wait.*: under way$/),
        expect.stringMatching(/test tried to click an element on 127.0.0.1:\d+: not found$/),
        expect.stringMatching(/test clicked “Go” on 127.0.0.1:\d+: done$/),
      ]);
    expect([(await rows()).length, await browser.inWorker("chrome.action.getBadgeText({})")]).toEqual([100, "1"]);
    await popup.press("Export");
    const file = join(browser.downloads, "tabrein-log.json");
    await until(() => existsSync(file), "the export");
    expect(JSON.parse(readFileSync(file, "utf8")).entries).toHaveLength(100);
    await popup.press("Stop");
    expect((await waiting).code).toBe("user_aborted");
    await expect.poll(async () => (await rows())[0]).toContain("You stopped test");
    await popup.press("Clear");
    await expect.poll(rows).toEqual([]);
    expect((await client.call("tool.log")).entries).toEqual([]);
  },
);

testAlone(
  "renames the browser, but not to another one's name, and gives the fix when the host is missing",
  async ({ browser, onTestFinished }) => {
    const second = await startBrowser({ home: browser.home });
    onTestFinished(() => second.close());
    const [popup, otherPopup] = [await openPopup(browser), await openPopup(second)];
    await popup.set("This browser's name", " Work ");
    await until(() => browser.record().name === "Work", "the new name");
    await otherPopup.set("This browser's name", "work");
    await expect.poll(otherPopup.text).toContain("Another browser is called work");
    await browser.killHost();
    expect((await browser.cli(["status", "--browser", "work", "--json"])).json).toMatchObject({
      browser_instance_id: browser.id,
      name: "Work",
    });
    rmSync(join(browser.folder, "profile", "NativeMessagingHosts"), { recursive: true });
    process.kill(browser.record().pid);
    await expect.poll(popup.text).toMatch(/Not connected.*tabrein install/);
    await browser.cli(["install", "--user-data-dir", join(browser.folder, "profile")]);
    await popup.press("Try again");
    await expect.poll(popup.text).toContain("Connected");
  },
);

test("keeps no password, script, key, selector, page text or query in any log or storage", async ({
  open,
  browser,
  site,
  client,
}) => {
  const page = await open(
    `${site.add(
      "/login",
      `<label>CANARY-label <input id="CANARY-id" type="password"></label><a href="/login?next=CANARY-link">CANARY-text</a>
    <input type="search" onchange="location = '/search/' + value">`,
    )}?token=CANARY-query#CANARY-hash`,
  );
  await page.fill("#CANARY-id", { value: "CANARY-password" });
  await page.type("CANARY-typed", { label: "CANARY-label" });
  await page.evaluate("'CANARY-script'");
  await page.click({ text: "CANARY-text" });
  site.add("/search/CANARY-search", "<h1>Found</h1>");
  await page.fill("[type=search]", { value: "CANARY-search" });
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
  const kept = JSON.stringify([
    await client.call("tool.log"),
    await browser.inWorker("Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])"),
    hostLog(),
  ]);
  expect(kept).toContain("/login");
  expect(kept.match(/CANARY-\w+/g)).toBeNull();
});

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
  for (const part of ["Sites", "Advanced"]) await popup.press(part);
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
  // axe cannot see into a closed shadow root, so it is given a way in.
  const { root } = await person.send("DOM.getDocument", { depth: -1, pierce: true });
  const { backendNodeId } = root.children.at(-1).children.find(({ localName }) => localName === "tabrein-overlay")
    .shadowRoots[0];
  const { objectId } = (await person.send("DOM.resolveNode", { backendNodeId })).object;
  await person.send("Runtime.callFunctionOn", {
    objectId,
    functionDeclaration: "function () { Object.defineProperty(this.host, 'shadowRoot', { value: this }) }",
  });
  expect([await violations(help), await violations(person, "'tabrein-overlay'")]).toEqual([[], []]);
  await help.press("Continue");
  await helping;
  await popup.setDefaultRule("confirm");
  const shop = await open(`<form method="post"><input name="copies" value="2"><button>Order</button></form>`);
  const ordering = failure(shop.click("button"));
  const sending = await nextQuestion(browser);
  const welcome = await browser.personOpens(`${EXTENSION_ORIGIN}/src/ui/welcome/index.html`);
  await expect.poll(onOurPage(welcome).text).toContain("Ask before sending");
  expect([await violations(sending), await violations(welcome)]).toEqual([[], []]);
  await sending.press("Deny");
  await ordering;
});

test("has every text in both languages, with the same blanks", () => {
  const [english, chinese] = ["en", "zh_CN"].map((locale) =>
    JSON.parse(readFileSync(join(ROOT, "dist", "extension", "_locales", locale, "messages.json"), "utf8")),
  );
  const blanks = (messages) =>
    Object.entries(messages).map(([key, { message }]) => [key, message.match(/\$\d/g)?.sort()]);
  expect(blanks(chinese)).toEqual(blanks(english));
});
