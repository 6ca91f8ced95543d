import { answering, nextQuestion, openPopup, personIn } from "../harness/person.ts";
import { drive, expect, failure, test, testAlone } from "../harness/test.ts";

const PAGE = `<input id="field" style="width:300px;height:100px"><button onclick="record('agent')">Go</button>`;
const isHeld = async (client) => (await client.call("session.list"))[0].user_in_control;

async function takeOver(person, client) {
  await person.press("Take over");
  await expect.poll(() => isHeld(client)).toBe(true);
}

test("keeps the agent from acting and looking until Hand back, then tells it", async ({ browser, site, client }) => {
  const events = [];
  const owner = browser.connect({ onEvent: ({ event }) => events.push(event) });
  const page = drive(owner, (await owner.call("tool.open", { url: site.add("/", PAGE) })).session_id);
  const person = await personIn(browser, page);
  await takeOver(person, client);
  const soon = { timeout_ms: 100 };
  const calls = [
    () => page.click("button", soon),
    () => page.snapshot(soon),
    () => page.screenshot(soon),
    () => page.evaluate("record('script')", soon),
    () => page.reload(soon),
    () => page.tabClose(soon),
    () => page.assert({ url_matches: ".", ...soon }),
  ];
  for (const call of calls)
    expect(await failure(call())).toMatchObject({
      code: "user_in_control",
      data: expect.not.objectContaining({ evidence: expect.anything() }),
    });
  expect((await page.tabList({ scope: "agent" })).tabs).toMatchObject([{ url: "", title: "" }]);
  const waiting = page.click("button");
  await person.evaluate("record('person')");
  await person.press("Hand back");
  expect((await waiting).user_intervened).toBe(true);
  expect([site.records, events]).toEqual([
    ["person", "agent"],
    ["session.user_interrupt", "session.user_resumed"],
  ]);
  await owner.close();
});

test("checks a waiting target afresh after the hold", async ({ open, browser, site, client }) => {
  const page = await open(
    `<ul><li><span id="who">Bob</span> <button id="b" disabled onclick="record('deleted')">Delete</button></ul>`,
  );
  const person = await personIn(browser, page);
  const waiting = failure(page.click("@e1"));
  await takeOver(person, client);
  await person.evaluate(
    `b.disabled = false; new Promise((done) => setTimeout(done, 300)).then(() => { who.textContent = "Carol" })`,
  );
  await person.press("Hand back");
  expect([(await waiting).code, site.records]).toEqual(["stale_ref", []]);
});

test("pauses a flow and its clocks during a hold, and goes on afterwards", async ({ open, browser, site, client }) => {
  const page = await open(
    `<button id="first" onclick="record('first')">First</button><button id="second" disabled onclick="record('second')">Second</button>`,
  );
  const person = await personIn(browser, page);
  await person.pointOf("Take over");
  const steps = ["#first", "#second", "#first"].map((target) => ({ click: { target, timeout_ms: 2000 } }));
  const running = client.call("flow.run", { session_id: page.id, flow: { timeout: "2s", steps } });
  await expect.poll(() => site.records).toEqual(["first"]);
  await takeOver(person, client);
  await person.evaluate(
    "second.disabled = false; new Promise((done) => setTimeout(done, 2100)).then(() => record('person'))",
  );
  await person.press("Hand back");
  expect((await running).completed_steps[1].output.user_intervened).toBe(true);
  expect(site.records).toEqual(["first", "person", "second", "first"]);
});

test("takes a double click on Take over for one", async ({ open, browser, client }) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  await takeOver(person, client);
  await person.clickAt(await person.pointOf("Hand back"), 2);
  expect((await failure(page.snapshot({ timeout_ms: 300 }))).code).toBe("user_in_control");
  await person.press("Hand back");
  await page.snapshot();
});

test("pauses when the person types, and not for a move or a modifier key", async ({ open, browser, site, client }) => {
  const page = await open(PAGE);
  const person = await personIn(browser, page);
  await person.send("Input.dispatchMouseEvent", { type: "mouseMoved", x: 50, y: 50 });
  await person.type("Shift");
  await page.type("agent", "#field");
  expect(await isHeld(client)).toBe(false);
  await person.type("x");
  await expect.poll(() => isHeld(client)).toBe(true);
  await person.press("Hand back");
  expect((await page.click("button")).user_intervened).toBe(true);
  expect([site.records, await page.js("field.value")]).toEqual([["agent"], "agentx"]);
});

test("pauses when the person clicks inside a frame, and leaves dialogs to them", async ({
  open,
  browser,
  site,
  client,
}) => {
  site.add("/frame", "<p>Framed</p>");
  const page = await open(`<iframe src="/frame"></iframe>`);
  const person = await personIn(browser, page);
  await person.clickAt({ x: 60, y: 60 });
  await expect.poll(() => isHeld(client)).toBe(true);
  await person.send("Page.enable");
  const asked = person.evaluate("confirm('Mine?')");
  await expect
    .poll(() =>
      person.send("Page.handleJavaScriptDialog", { accept: true }).then(
        () => true,
        () => false,
      ),
    )
    .toBe(true);
  expect(await asked).toBe(true);
  await person.press("Hand back");
  expect((await page.snapshot()).dialogs).toBeUndefined();
});

test("releases a held key, and sends no more of a text", async ({ open, browser, site, client }) => {
  const page = await open(
    `<input id="field"><script>onkeyup = ({ key }) => { if (key.length > 1) record(key) }</script>`,
  );
  const [person, popup] = [await personIn(browser, page), await openPopup(browser)];
  const holding = failure(page.press("Shift+ArrowDown", "#field", { hold_ms: 60_000 }));
  await expect.poll(() => person.evaluate("document.activeElement.id")).toBe("field");
  await popup.press("Take over");
  expect(await holding).toMatchObject({ code: "user_in_control", data: { partly_done: true } });
  await expect.poll(() => site.records).toEqual(["ArrowDown", "Shift"]);
  await popup.press("Hand back");
  const typing = failure(page.type("a".repeat(10_000), "#field"));
  await expect.poll(() => person.evaluate("field.value.length")).toBeGreaterThan(3);
  await popup.press("Take over");
  expect((await typing).code).toBe("user_in_control");
  const typed = await person.evaluate("field.value.length");
  await popup.press("Hand back");
  expect([await page.js("field.value.length"), await isHeld(client)]).toEqual([typed, false]);
  await popup.close();
});

test("does not let the agent out of a hold by a new session", async ({ open, browser, client }) => {
  const page = await open(PAGE, { mode: "group" });
  const person = await personIn(browser, page);
  await takeOver(person, client);
  const tabId = page.opened.tab_id;
  await browser.inWorker(`chrome.tabs.update(${tabId}, { active: true })`);
  expect((await failure(client.call("session.start", { tab_id: tabId }))).code).toBe("tab_leased");
  await page.sessionStop();
  expect(await person.evaluate("location.href")).toBe(page.url);
  const attaching = client.call("session.start", { tab: "active" });
  for (const about of ["had taken over", "use this tab"]) {
    const question = await nextQuestion(browser);
    expect(await question.text()).toContain(about);
    await question.press("Allow");
  }
  expect((await attaching).attached_tab_id).toBe(tabId);
  await browser.inWorker(`chrome.tabs.remove(${tabId})`);
});

testAlone("ends the session on Stop, and lets no other start without Allow", async ({ open, browser, client }) => {
  const page = await open(PAGE, { name: "mine" });
  const person = await personIn(browser, page);
  const waiting = failure(page.waitFor("#never"));
  await person.press("Stop");
  expect([(await waiting).code, (await failure(page.snapshot())).code]).toEqual(["user_aborted", "user_aborted"]);
  expect((await client.call("tool.tab_list")).tabs).toEqual([]);
  await browser.killHost();
  const opening = client.call("tool.open", { url: page.url, name: "mine" });
  const question = await nextQuestion(browser);
  expect(await question.text()).toContain("Let test start a new session?");
  await question.press("Allow");
  await opening;
  await client.call("session.start");
  expect(await client.call("session.list")).toHaveLength(2);
  await (await openPopup(browser)).press("Stop");
  expect(await answering(browser, client.call("session.start"), "Deny")).toMatchObject({ code: "user_aborted" });
});

testAlone.for([
  ["Take over", { data: { hold: "taken" } }],
  ["Stop", { code: "user_aborted" }],
])(
  "%s acts on the press, since a click of the agent's would cancel the person's",
  async ([label, refusal], { open, browser, site }) => {
    const page = await open(PAGE);
    const person = await personIn(browser, page);
    const point = await person.pointOf(label);
    // Stop closes the tab, which may then not answer.
    const mouse = (type) => person.mouse(type, point).catch(() => {});
    await mouse("mousePressed");
    await expect.poll(() => page.snapshot({ timeout_ms: 200 }).catch((error) => error)).toMatchObject(refusal);
    await mouse("mouseReleased");
    expect(await failure(page.click("button", { timeout_ms: 200 }))).toMatchObject(refusal);
    expect(site.records).toEqual([]);
  },
);
