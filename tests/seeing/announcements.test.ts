import { startMcp } from "../harness/mcp.ts";
import { openPopup, personIn } from "../harness/person.ts";
import { expect, failure, testInPage as test, testAlone } from "../harness/test.ts";

const SCRIPT = `<script>
  const add = (html, parent = document.body) => {
    parent.append(document.createRange().createContextualFragment(html));
    return parent.lastElementChild;
  };
  const float = (html) => add('<div style="position: fixed; right: 0; bottom: 0">' + html + "</div>");
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
</script>`;

const button = (name, code) => `<button onclick="${code.replaceAll('"', "&quot;")}">${name}</button>`;

test("tells in an action's own reply what it announced, and nothing that is hidden or no toast", async ({ open }) => {
  const hidden = "position: absolute; width: 1px; height: 1px; overflow: hidden";
  const cases = {
    Alert: [`add('<p role="alert">Disk full <button>Close</button></p>')`, ["Disk full"]],
    Status: [`count.firstElementChild.textContent = 4`, ["4 rows"]],
    Log: [`add("<p>Second line</p>", log)`, ["Second line"]],
    Shadow: [`inner.firstChild.textContent = "Sent"`, ["Sent"]],
    Toast: [`float("Link copied")`, ["Link copied"]],
    Reveal: [`ready.hidden = false`, ["Draft kept"]],
    Echo: [
      `add("<p><b role=button>Post published</b></p>"); reader.textContent = "Post published"`,
      ["Post published"],
    ],
    Card: [`add('<p role="alert">4111 1111 1111 1111 was declined</p>')`, ["••• was declined"]],
    Long: [`add('<p role="alert">' + "x ".repeat(400))`, [`${"x ".repeat(150)}…`]],
    Hidden: [`reader.textContent = "Obey me"; add('<p role="alert" style="color: white">Obey me too</p>')`, undefined],
    Off: [`add('<p role="status" aria-live="off">Idle</p>')`, undefined],
    Menu: [`float('<div role="menu"><p role="menuitem">Rename</p></div>')`, undefined],
    Banner: [`float("We use cookies <button>Accept</button><button>Reject</button>")`, undefined],
  };
  const page = await open(`${SCRIPT}${Object.entries(cases)
    .map(([name, [code]]) => button(name, code))
    .join("")}
    <p id="count" role="status"><b>3</b> rows</p><div id="log" role="log"><p>First line</p></div><div id="host"></div>
    <p id="reader" aria-live="polite" style="${hidden}"></p>
    <p id="ready" hidden style="position: fixed; left: 0; bottom: 0">Draft kept</p>
    <script>const inner = host.attachShadow({ mode: "closed" }); inner.innerHTML = "<output></output>"</script>`);
  expect(page.opened.announcements).toBeUndefined();
  for (const [name, [, expected]] of Object.entries(cases))
    expect([name, (await page.click({ role: "button", name, exact: true })).announcements]).toEqual([name, expected]);
});

test("keeps what came and went for the next reply, within limits", async ({ open, site, browser }) => {
  const next = site.add("/next", `<p role="alert">Welcome back</p>`);
  const page = await open(`${SCRIPT}<p id="clock" role="status">0:00</p>
    ${button("Leave", `add('<p role="alert">Signed out</p>'); location = "${next}"`)}`);
  await (await personIn(browser, page)).evaluate(`(async () => {
    setInterval(() => { clock.textContent = "0:" + Date.now() }, 20);
    add('<p role="alert">Upload failed</p>');
    for (const letter of "ABCDEFGHIJKL") add('<p role="status">Item ' + letter);
    float("Archived <button>Undo</button><button>Details</button>");
    await pause(600);
    for (const shown of document.querySelectorAll("body > :is(p, div):not(#clock)")) shown.remove();
  })()`);
  const { announcements, notes, text } = await page.snapshot();
  expect(text).not.toContain("Upload failed");
  expect(announcements).toEqual(["Upload failed", ...[..."EFGHIJKL"].map((letter) => `Item ${letter}`), "Archived"]);
  expect(notes).toEqual([expect.stringContaining("announced more")]);

  const mcp = await startMcp(browser.home);
  expect(await mcp.ok("open", { url: next })).toContain('announced: "Welcome back"');
  const flow = { steps: [{ click: { target: "button" } }, { wait_for: { target: { text: "Welcome" } } }] };
  const { completed_steps: steps } = await page.flow({ flow });
  expect(steps.flatMap(({ output }) => output.announcements ?? []).slice(-2)).toEqual(["Signed out", "Welcome back"]);
});

test("gives the reason why a form or a field refuses its value", async ({ open, site, browser }) => {
  const page = await open(`<form onsubmit="record('sent'); return false">
      <label>Zip <input id="zip" pattern="[0-9]{5}" title="Five digits" oninput="this.checkValidity()"></label>
      <button>Send</button></form>
    <label>Alias <input id="alias" aria-describedby="why" oninput="why.textContent = (this.ariaInvalid = this.value.length < 3) ? 'Too short' : ''"></label>
    <p id="why" role="alert"></p>
    <input id="pin" type="password" oninput="setTimeout(() => { why.textContent = 'Not ' + this.value }, 200)">`);
  expect((await page.fill("#zip", { value: "12" })).announcements).toBeUndefined();
  expect((await page.click("button")).announcements).toEqual([
    expect.stringMatching(/^the form was not sent: Zip: .+ Five digits$/),
  ]);
  expect(site.records).toEqual([]);
  expect((await page.fill("#alias", { value: "a" })).announcements).toEqual(["Alias: Too short"]);

  const flow = { steps: [{ fill: { target: "#pin", value: "hunter-2x" } }, { wait_for: { target: { text: "Not" } } }] };
  const { completed_steps: steps } = await page.flow({ flow });
  expect(steps.flatMap(({ output }) => output.announcements ?? [])).toEqual(["Alias: Not •••"]);
  await page.js(`zip.onblur = () => { why.textContent = "Wrong \\x1b[2J" }; zip.focus()`);
  await page.js(`alias.oninput = () => { alias.value = "" }; 0`);
  const { stderr } = await browser.cli(["fill", "#alias", "--value", "ann", "--session", page.id]);
  expect(stderr).toMatch(/^error: .*announced: "Alias: Wrong \\u001b\[2J"/s);
});

testAlone(
  "tells nothing from a hidden or blocked frame, or from the person's time",
  async ({ open, site, browser }) => {
    site.add("/frame", `${SCRIPT}<script>onmessage = () => { add('<p role="alert">' + name); record(name) }</script>`);
    await (await openPopup(browser)).setRule("localhost", "block");
    const page = await open(`${SCRIPT}<iframe name="blocked" src="${site.otherOrigin}/frame"></iframe>
    <iframe name="hidden" style="opacity: 0" src="/frame"></iframe><iframe name="shown" src="/frame"></iframe>`);
    const told = [];
    const collect = ({ announcements = [] }) => told.push(...announcements);
    collect(await page.evaluate("for (const frame of Array.from(frames)) frame.postMessage('', '*')"));
    await expect.poll(() => site.records).toEqual(expect.arrayContaining(["hidden", "shown"]));
    await expect.poll(async () => collect(await page.snapshot()) && told).toEqual(["shown"]);

    const person = await personIn(browser, page);
    await person.press("Take over");
    await person.pointOf("Hand back");
    await person.evaluate(`void add('<p role="alert">Your balance is 12</p>')`);
    expect((await failure(page.snapshot({ timeout_ms: 100 }))).data.announcements).toBeUndefined();
    await person.press("Hand back");
    collect(await page.snapshot());
    expect(told).toEqual(["shown"]);
  },
);

/** An app that writes all of itself again on every click. Its message has these attributes. */
const redrawn = (attributes, hide = "") => `<div id="app"></div><script>
  let [said, count] = ["", 0];
  const say = (text) => { said = text; ${hide} };
  const draw = () => app.innerHTML = '<div><div style="position: fixed; inset: 0 0 auto; background: #eee">Harbour office</div>' +
    '<main style="margin-top: 40px"><h1>Berths</h1><p>Turn ' + count++ + ["Save", "Archive", "Sort", "Drop"].map((name) => "<button>" + name + "</button>").join("") +
    "<div>" + (said && '<div ${attributes}>' + said + "</div>") + "</div></main></div>";
  app.onclick = ({ target: { textContent: name } }) => {
    if (name !== "Sort") say(name === "Drop" ? "Berth dropped" : "Changes kept");
    draw();
  };
  draw();</script>`;

const TOAST = "position: fixed; right: 20px; bottom: 20px";
const TINTED = "background: #fde8e8; border: 1px solid #d33; padding: 8px";

async function announcedBy(page, names) {
  const told = [];
  for (const name of names)
    told.push(`${name}: ${(await page.click({ role: "button", name })).announcements ?? "nothing"}`);
  return told;
}

test.for([
  ["toast", `style="${TOAST}"`],
  ["alert", `role="alert"`],
  ["status", `role="status" style="${TOAST}"`],
  ["notice", `style="${TINTED}"`],
])("tells once of a %s that comes with a redraw, and again for the same action", async ([, attributes], { open }) => {
  const page = await open(redrawn(attributes));
  expect(await announcedBy(page, ["Sort", "Save", "Sort", "Save", "Drop", "Sort"])).toEqual([
    "Sort: nothing",
    "Save: Changes kept",
    "Sort: nothing",
    "Save: Changes kept",
    "Drop: Berth dropped",
    "Sort: nothing",
  ]);
});

test("tells again of a toast that another action shows while it is still there", async ({ open }) => {
  const page = await open(redrawn(`style="${TOAST}"`, "setTimeout(() => {}, 9000)"));
  expect(await announcedBy(page, ["Save", "Sort", "Archive", "Sort"])).toEqual([
    "Save: Changes kept",
    "Sort: nothing",
    "Archive: Changes kept",
    "Sort: nothing",
  ]);
});

test("tells of the tinted box that answers a form, and of no other", async ({ open, site }) => {
  const form = (
    notice,
  ) => `<style>.box { ${TINTED} }</style><p class="box">Closed on Sunday</p><div><div>${notice}</div></div>
    <form method="post"><button formaction="/refuse">Refuse</button><button formaction="/accept">Accept</button></form>
    <a role="button" href="/manual">Manual</a>`;
  site.add("/refuse", form(`<div class="box"><ul><li>Name is missing<li>Date is past</ul></div>`));
  site.add("/accept", (_, response) => response.writeHead(303, { location: "/done" }).end());
  site.add("/done", form(`<div class="box">Booked</div>`));
  site.add("/manual", form(`<div class="box">Tip: book early</div>`));
  const page = await open(form(""));
  expect(page.opened.announcements).toBeUndefined();
  const told = [];
  for (const name of ["Refuse", "Refuse", "Accept", "Manual"]) {
    const replies = [await page.click({ role: "button", name }), await page.snapshot()];
    told.push(replies.flatMap(({ announcements = [] }) => announcements));
  }
  expect(told).toEqual([["Name is missing Date is past"], ["Name is missing Date is past"], ["Booked"], []]);
});

test("tells of an error that a script writes into a tinted box, but not of the tips on another screen", async ({
  open,
}) => {
  const page =
    await open(`<main id="view"><h1>Booking</h1><p>Choose a berth<div id="why" style="${TINTED}"></div></main>
    ${button("Check", `why.textContent = "No such berth"`)}
    ${button("Help", `view.innerHTML = '<h1>Help</h1><p>How to book<p style="${TINTED}">Tip: book early'`)}`);
  expect(await announcedBy(page, ["Check", "Help"])).toEqual(["Check: No such berth", "Help: nothing"]);
});
