import { personIn } from "../harness/person.ts";
import { html } from "../harness/site.ts";
import { drive, expect, failure, testInGroup as test } from "../harness/test.ts";

const isHeld = async (client) => (await client.call("session.list"))[0].user_in_control;

test("names the agent, shows its log live, and survives a navigation", async ({ open, browser, site }) => {
  const page = await open("<button>Go</button>");
  const person = await personIn(browser, page);
  await expect.poll(person.overlayText).toBe("test is in control Take over Stop");
  await person.press("AI operation log");
  await page.navigate(site.add("/next", "<button>Go</button>").replace("127.0.0.1", "localhost"));
  await page.click("button");
  await expect.poll(person.overlayText).toMatch(/localhost:\d+ [\d:]+ Clicked “Go”/);
});

test.for([
  [
    "hostile styles",
    `<style>*, ::backdrop { pointer-events: none !important } tabrein-overlay, [popover], html > :not(body) { display: none !important; opacity: 0 !important; transform: scale(0) !important }</style><div style="position:fixed;inset:0;z-index:2147483647;pointer-events:auto !important"></div>`,
  ],
  [
    "a script that removes it and stops every event",
    `<script>onload = () => setTimeout(() => { const ours = document.querySelector("tabrein-overlay"); ours.inert = true; ours.remove(); document.title = "ready"; for (const type of ["pointerdown", "click"]) addEventListener(type, (event) => event.stopImmediatePropagation(), true) }, 300)</script>`,
  ],
  [
    "a modal dialog",
    `<dialog id="d">Wait</dialog><script>onload = () => setTimeout(() => { d.showModal(); document.title = "ready" }, 300)</script>`,
  ],
])("can be used under %s", async ([, body], { open, browser, client }) => {
  const page = await open(body);
  const person = await personIn(browser, page);
  if (body.includes("ready")) await expect.poll(() => person.evaluate("document.title")).toBe("ready");
  // It takes its place on top again a moment after the page has moved in.
  const point = await person.pointOf("Take over");
  await expect
    .poll(() => person.evaluate(`document.elementFromPoint(${point.x}, ${point.y})?.localName`))
    .toBe("tabrein-overlay");
  await person.clickAt(point);
  await expect.poll(person.overlayText).toContain("You are in control");
  await person.press("Hand back");
  await expect.poll(() => isHeld(client)).toBe(false);
});

test("works under a strict content security policy", async ({ open, browser, site }) => {
  const policy = "default-src 'none'; require-trusted-types-for 'script'";
  const page = await open(
    site.add("/", (_, response) =>
      response
        .writeHead(200, { "content-type": "text/html", "content-security-policy": policy })
        .end(html("<p>Strict</p>")),
    ),
  );
  const person = await personIn(browser, page);
  expect((await person.pointOf("Stop")).x).toBeGreaterThan(1000);
});

test("is in no snapshot, HTML or screenshot, and shows the page's scripts nothing", async ({ open, browser, site }) => {
  const page = await open("<p></p>");
  await page.js(`for (const type of ["pointerdown", "click"]) addEventListener(type, () => record(type), true)`);
  const person = await personIn(browser, page);
  await person.press("AI operation log");
  const { x, y } = await person.pointOf("Take over");
  expect([
    await page.text(),
    (await page.find("stop")).total,
    (await page.getHtml()).html.includes("tabrein"),
    site.records,
  ]).toEqual(["", 0, false, []]);
  expect(
    await page.js(`[document.querySelector("tabrein-overlay").shadowRoot, document.documentElement.innerText]`),
  ).toEqual([null, ""]);
  const colours = await page.js(`(async () => {
    const pen = new OffscreenCanvas(60, 20).getContext("2d");
    pen.drawImage(await createImageBitmap(await (await fetch("data:image/png;base64,${(await page.screenshot()).data}")).blob()), ${30 - x}, ${10 - y});
    return new Set(pen.getImageData(0, 0, 60, 20).data);
  })()`);
  expect(colours).toEqual([255]);
});

test("never blocks the agent's click, and cannot be pressed by the agent", async ({ open, browser, site, client }) => {
  const page = await open(
    `<button id="corner" style="position:fixed;right:20px;bottom:20px" onclick="record('corner')">Send</button><script>document.addEventListener("click", ({ target }) => target === document.documentElement && record("page"))</script>`,
  );
  const person = await personIn(browser, page);
  await person.pointOf("Stop");
  await page.click("#corner");
  for (const label of ["Stop", "Take over"]) await page.click({ at: await person.pointOf(label) });
  for (let tabs = 0; tabs < 6; tabs++) {
    await page.press(tabs % 2 ? "Tab" : "Shift+Tab");
    await page.js("corner.onclick = null");
    await page.press("Enter");
  }
  await page.js(`document.querySelector("tabrein-overlay").click()`);
  expect((await failure(page.click("tabrein-overlay", { timeout_ms: 200 }))).data.reason).toBe("locator_not_found");
  expect([
    site.records.filter((what) => what === "corner").length + site.records.filter((what) => what === "page").length,
    await isHeld(client),
  ]).toEqual([3, false]);
});

test("can be dragged, without pausing the agent", async ({ open, browser, client }) => {
  const page = await open("<p>Text</p>");
  const person = await personIn(browser, page);
  await person.mouse("mousePressed", await person.pointOf("Move this panel"));
  await person.mouse("mouseMoved", { x: 100, y: 100 });
  await person.mouse("mouseReleased", { x: 100, y: 100 });
  await page.reload();
  const { x, y } = await person.pointOf("Move this panel");
  expect([Math.round(x), Math.round(y), await isHeld(client)]).toEqual([100, 100, false]);
});

test("is gone when the lease ends, by a stop or with the owner", async ({ browser, site }) => {
  const tab = await browser.personOpens(site.add("/", "<p>Mine</p>"));
  const isThere = () => tab.evaluate(`document.querySelector("tabrein-overlay") !== null`);
  for (const end of [(page) => page.sessionStop(), (_, owner) => owner.close()]) {
    const owner = browser.connect({ ownerId: crypto.randomUUID() });
    const page = drive(owner, (await owner.call("session.start", { tab: "active" })).session_id);
    await expect.poll(isThere).toBe(true);
    await end(page, owner);
    await expect.poll(isThere).toBe(false);
    await owner.close();
  }
  await tab.close();
});
