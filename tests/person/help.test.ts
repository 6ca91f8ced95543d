import { startBrowser, until } from "../harness/browser.ts";
import { answering, nextQuestion, openPopup, openQuestions, personIn } from "../harness/person.ts";
import { drive, expect, failure, test, testAlone, testWith } from "../harness/test.ts";

const PAGE = `<button id="pay">Pay</button>`;

test("brings the tab forward, marks the targets, and returns the person's note", async ({ open, browser }) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  const asking = page.requestHelp({
    prompt: "Check the <b>total</b>.",
    title: "Payment",
    targets: ["#pay", "#missing"],
  });
  await expect.poll(person.overlayText).toContain("Payment Check the <b>total</b>.");
  expect(JSON.stringify(await person.send("DOM.getDocument", { depth: -1, pierce: true }))).toContain("mark lasting");
  expect((await browser.inWorker(`chrome.tabs.get(${page.opened.tab_id})`)).active).toBe(true);
  expect(await openQuestions(browser)).toEqual([]);
  await person.press("Add a note");
  const window = await nextQuestion(browser);
  await window.set("A note for the agent (optional)", "Paid by card");
  await window.press("Continue");
  expect(await asking).toMatchObject({
    outcome: "continued",
    note: "Paid by card",
    resolved_targets: [{ matched: true, name: "Pay" }, { matched: false }],
  });
  await expect.poll(person.overlayText).toBe("test is in control Take over Stop");
});

test("is answered from the overlay, runs out of time, or ends with a navigation", async ({ open, browser, site }) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  for (const [label, outcome] of [
    ["Cancel", "cancelled"],
    ["Continue", "continued"],
  ]) {
    await expect.poll(person.overlayText).toContain("Take over");
    const asking = page.requestHelp({ prompt: "Well?" });
    await person.press(label);
    expect(await asking).toMatchObject({ outcome, note: null });
  }
  const unanswered = await page.requestHelp({ prompt: "Well?", timeout_ms: 300 });
  expect(unanswered.outcome).toBe("timed_out");
  expect(unanswered.user_intervened).toBeUndefined();
  const asking = page.requestHelp({ prompt: "Go on" });
  await expect.poll(person.overlayText).toContain("Go on");
  await person.evaluate(`location = "${site.add("/next", PAGE)}"`);
  expect((await asking).outcome).toBe("navigated");
  // Nobody was there, so the agent goes on at once.
  expect((await page.snapshot({ timeout_ms: 5000 })).user_intervened).toBeUndefined();
  await expect.poll(person.overlayText).toBe("test is in control Take over Stop");
  await expect.poll(() => openQuestions(browser)).toEqual([]);
});

const LINK = `<a href="/next" style="display:block;height:200px">Next</a>`;

async function writeNote(browser, person, note) {
  await person.press("Add a note");
  const window = await nextQuestion(browser);
  await window.set("A note for the agent (optional)", note);
  return window;
}

/** Each of the extension's pages is given the open questions when it connects. */
const notesInWorker = (ourPage) =>
  ourPage.evaluate(`new Promise((done) => {
    const port = chrome.runtime.connect({ name: "ui" });
    port.onMessage.addListener(({ questions }) => (port.disconnect(), done(questions.map(({ note }) => note))));
  })`);

async function untilAskedAt(person, path) {
  const isAsked = async () =>
    (await person.evaluate("location.pathname")) === path && (await person.overlayText())?.includes("Continue");
  await until(() => isAsked().catch(() => false), `the request at ${path}`);
}

test("lasts through navigations until the answer, and brings the note however it ends", async ({
  open,
  browser,
  site,
}) => {
  site.add("/next", PAGE);
  const page = await open(LINK);
  const [person, popup] = [await personIn(browser, page), await openPopup(browser)];
  const ask = async (note, params) => {
    await expect.poll(person.overlayText).toContain("Take over");
    const result = page.requestHelp({ prompt: "Log in", ...params });
    const window = await writeNote(browser, person, note);
    await until(async () => (await notesInWorker(popup)).includes(note), "the note");
    return { result, window };
  };

  const first = await ask("Used the work account", { until_continue: true });
  await browser.devtools.send("Target.closeTarget", { targetId: first.window.targetId });
  await person.clickAt({ x: 50, y: 50 });
  await untilAskedAt(person, "/next");
  await person.press("Cancel");
  expect(await first.result).toMatchObject({
    outcome: "cancelled",
    note: "Used the work account",
    user_intervened: true,
  });

  const second = await ask("From the popup");
  await popup.press("Hand back");
  expect(await second.result).toMatchObject({ outcome: "continued", note: "From the popup" });

  const third = await ask("Half a sent", { until_url: "#done" });
  await person.evaluate("location.hash = 'done'");
  expect(await third.result).toMatchObject({ outcome: "continued", note: "Half a sent" });
  await popup.close();
});

testAlone(
  "puts the keyboard in the note's box, and loses no note to a timeout or to Stop",
  async ({ open, browser }) => {
    const page = await open(PAGE);
    const [person, popup] = [await personIn(browser, page), await openPopup(browser)];
    const first = page.requestHelp({ prompt: "Log in", timeout_ms: 4000 });
    const window = await writeNote(browser, person, "Half");
    await expect.poll(() => window.evaluate("document.activeElement.localName")).toBe("textarea");
    expect((await first).outcome).toBe("timed_out");
    await window.set("A note for the agent (optional)", "Half, and the rest");
    await window.press("Continue");
    expect((await page.snapshot()).notes.join()).toContain("Half, and the rest");

    const second = failure(page.requestHelp({ prompt: "Pay" }));
    await writeNote(browser, person, "Wrong shop");
    await until(async () => (await notesInWorker(popup)).includes("Wrong shop"), "the note");
    await person.press("Stop");
    expect(await second).toMatchObject({
      code: "user_aborted",
      data: { notes: [expect.stringContaining("Wrong shop")] },
    });
  },
);

test("keeps the panel off what it asks about, and where the person has put it", async ({ open, browser }) => {
  const page = await open(`<input style="position:fixed;left:20px;width:95%;top:50%;height:45%">`);
  const person = await personIn(browser, page);
  const asking = page.requestHelp({ prompt: "Enter the code", targets: ["input"], until_continue: true });
  await person.pointOf("Continue");
  const grip = await person.pointOf("Move this panel");
  expect(grip.y).toBeLessThan(100);
  await person.mouse("mousePressed", grip);
  await person.mouse("mouseMoved", { x: 400, y: 300 });
  await person.mouse("mouseReleased", { x: 400, y: 300 });
  const moved = await person.pointOf("Move this panel");
  await person.evaluate("window.isOld = true; setTimeout(() => location.reload())");
  await until(() => person.evaluate("!window.isOld").catch(() => false), "the reload");
  expect([await person.pointOf("Move this panel"), moved.y > 200]).toEqual([moved, true]);
  await person.press("Cancel");
  await asking;
});

test("leaves the tab with the person after `navigated`, and passes on their later note", async ({
  open,
  browser,
  site,
}) => {
  site.add("/next", PAGE);
  const page = await open(LINK);
  const person = await personIn(browser, page);
  const asking = page.requestHelp({ prompt: "Log in" });
  await person.pointOf("Continue");
  await person.clickAt({ x: 50, y: 50 });
  expect((await asking).outcome).toBe("navigated");
  expect((await failure(page.snapshot({ timeout_ms: 100 }))).data.hold).toBe("help");
  await untilAskedAt(person, "/next");
  const askingAgain = page.requestHelp({ prompt: "Log in" });
  await (await writeNote(browser, person, "Took the other account")).press("Continue");
  expect(await askingAgain).toMatchObject({
    outcome: "continued",
    notes: [expect.stringContaining("Took the other account")],
    user_intervened: true,
  });
});

test("shows the overlay on the browser's error page", async ({ open, browser, client }) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  await failure(page.navigate("http://127.0.0.1:1/"));
  await expect.poll(person.overlayText).toBe("test is in control Take over Stop");
  const asking = page.requestHelp({ prompt: "Start the server" });
  await person.press("Continue");
  expect((await asking).outcome).toBe("continued");
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("You are in control");
  expect((await client.call("session.list"))[0].user_in_control).toBe(true);
  await person.press("Hand back");
  expect((await page.navigate(page.url)).user_intervened).toBe(true);
});

test("asks in a window where the tab can show no overlay", async ({ browser, client }) => {
  const page = drive(client, (await client.call("session.start")).session_id);
  expect((await answering(browser, page.requestHelp({ prompt: "Open the site" }), "Continue")).outcome).toBe(
    "continued",
  );
});

test("outlasts a login's redirects, and continues by itself on arrival", async ({ open, browser, site }) => {
  const home = site.add("/home", "<h1>Welcome</h1>");
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  const asking = page.requestHelp({ prompt: "Log in", until_url: "/home$" });
  await person.pointOf("Continue");
  await person.send("Page.navigate", {
    url: site
      .add("/sso", `<a href="${home}" style="display:block;height:200px">Log in</a>`)
      .replace("127.0.0.1", "localhost"),
  });
  await until(
    async () =>
      (await person.evaluate("location.pathname").catch(() => "")) === "/sso" &&
      (await person.overlayText())?.includes("Log in"),
    "the request on the next page",
  );
  await person.clickAt({ x: 50, y: 50 });
  expect((await asking).outcome).toBe("continued");
  expect(await page.text()).toBe('heading 1 "Welcome"');
});

test("leaves no overlay, lease or group when the client is killed meanwhile", async ({ browser, site, client }) => {
  const owner = browser.connect({ ownerId: crypto.randomUUID() });
  const { session_id: id, tab_id: tabId } = await owner.call("tool.open", { url: site.add("/", PAGE), mode: "group" });
  const person = await personIn(browser, drive(owner, id));
  const asking = failure(drive(owner, id).requestHelp({ prompt: "Well?" }));
  await person.pointOf("Continue");
  await owner.close();
  await asking;
  await expect
    .poll(async () => [
      await client.call("session.list"),
      await browser.inWorker("chrome.tabGroups.query({})"),
      await openQuestions(browser),
      await person.overlayText(),
    ])
    .toEqual([[], [], [], undefined]);
  await browser.inWorker(`chrome.tabs.remove(${tabId})`);
});

testWith(() => startBrowser({ env: { TABREIN_UNATTENDED: "1" } }))(
  "refuses at once what needs a person when there is none",
  async ({ open, browser, site, client }) => {
    expect((await failure((await open(PAGE)).requestHelp({ prompt: "Well?" }))).data.reason).toBe("unattended");
    await browser.personOpens(site.add("/mine", PAGE), { background: true });
    const { tab_id } = (await client.call("tool.tab_list")).tabs.find(({ url }) => url.endsWith("/mine"));
    expect((await failure(client.call("session.start", { tab_id }))).data.reason).toBe("unattended");
  },
);
