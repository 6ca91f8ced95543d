import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser, temporaryFolder } from "../harness/browser.ts";
import { answering } from "../harness/person.ts";
import { html } from "../harness/site.ts";
import { expect, failure, NEW_SESSION, testInPage as test, testWith } from "../harness/test.ts";

const FORM = `<label>Card holder <input oninput="record(this.value)"></label><button onclick="record('paid')">Pay</button>`;
const attribute = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const shadow = (mode, inner) =>
  `<div id="host"></div><script>host.attachShadow({ mode: "${mode}" }).innerHTML = ${JSON.stringify(inner)}</script>`;

const PLACES = {
  "a frame of the same origin": () => `<iframe src="/form"></iframe>`,
  "nested frames of other origins, out of view": (site) => {
    site.add(
      "/middle",
      `<div style="height:900px"></div><iframe style="margin:30px;border:9px solid;padding:7px" src="${site.origin}/form"></iframe>`,
    );
    return `<div style="height:2000px"></div><iframe width="600" height="400" src="${site.otherOrigin}/middle"></iframe>`;
  },
  "a scaled frame": (site) =>
    `<iframe width="900" style="margin:80px;scale:.6" src="${site.otherOrigin}/form"></iframe>`,
  "a srcdoc frame": () => `<iframe srcdoc="${attribute(html(FORM))}"></iframe>`,
  "a sandboxed frame": () => `<iframe sandbox="allow-scripts" src="/form"></iframe>`,
  "an open shadow root": () => shadow("open", FORM),
  "a closed shadow root": () => shadow("closed", FORM),
  "a slot of a closed shadow root": () =>
    `<x-card id="card">${FORM}</x-card><script>card.attachShadow({ mode: "closed" }).innerHTML = "<section><slot></slot></section>"</script>`,
  "a frame inside a closed shadow root": (site) =>
    `<iframe srcdoc="Other"></iframe>${shadow("closed", `<iframe src="${site.otherOrigin}/form"></iframe>`)}`,
};

test.for(Object.keys(PLACES))("sees and uses what is in %s", async (place, { open, site }) => {
  site.add("/form", FORM);
  const page = await open(PLACES[place](site));
  await page.fill({ label: "Card holder" }, { value: "Ann" });
  await page.press("s");
  await page.click(await page.ref('button "Pay"'));
  await page.click({ text: "Pay" });
  expect((await page.evaluate("(field) => field.value", "input")).value).toBe("Anns");
  expect(await page.text()).toContain('textbox "Card holder" ="Anns"');
  expect(site.records).toEqual(["Ann", "Anns", "paid", "paid"]);
});

test("works under a strict content security policy with Trusted Types", async ({ open, site }) => {
  site.add("/app.js", (_, response) =>
    response
      .setHeader("content-type", "text/javascript")
      .end(`document.querySelector("button").onclick = () => record(document.querySelector("input").value)`),
  );
  const policy =
    "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'";
  const page = await open(
    site.add("/strict", (_, response) =>
      response
        .writeHead(200, { "content-type": "text/html", "content-security-policy": policy })
        .end(html(`<input><button>Pay</button><script src="/app.js"></script>`)),
    ),
  );
  await page.fill("input", { value: "Ann" });
  await page.click(await page.ref("Pay"));
  expect((await page.getHtml("button")).html).toBe("<button>Pay</button>");
  expect(await page.js("({ sum: 1 + 1 })")).toEqual({ sum: 2 });
  expect(site.records).toEqual(["Ann"]);
});

test("stitches frames in place, is strict across them, and narrows to one", async ({ open, site }) => {
  site.add("/form", FORM);
  const page = await open(
    `<button>Pay</button><iframe id="checkout" title="Payment" src="${site.otherOrigin}/form"></iframe><p>After</p><iframe hidden src="/form"></iframe>`,
    NEW_SESSION,
  );
  expect(await page.text()).toBe(
    `@e1 button "Pay"\nframe "Payment"\n @e2 textbox "Card holder"\n @e3 button "Pay"\n"After"`,
  );
  expect((await failure(page.click({ text: "Pay" }))).data.matches.map(({ ref }) => ref)).toEqual(["@e1", "@e3"]);
  await page.click({ text: "Pay", within: "#checkout" });
  expect((await page.fill("@e2", { value: "A", page_update: "delta" })).snapshot_delta.text).toBe(
    `  frame "Payment"\n~ @e2 textbox "Card holder" ="A"`,
  );
  await page.assert({ text: "Pay" }, { count: 2 });
  expect(site.records).toEqual(["paid", "A"]);
});

test("does not click through what covers a frame", async ({ open, site }) => {
  site.add("/form", FORM);
  const page = await open(
    `<iframe src="${site.otherOrigin}/form"></iframe><div style="position:fixed;inset:0" onclick="record('cover')">Wait <button>Close</button></div>`,
  );
  expect(await failure(page.click({ text: "Pay" }, { timeout_ms: 1500 }))).toMatchObject({
    data: { reason: "element_obscured" },
    hint: expect.stringContaining('"Close"'),
  });
  expect(site.records).toEqual([]);
});

/** Plays a password manager, which puts a frame of its own beside a field that gets the focus. */
function startWithPasswordManager(more = {}) {
  const folder = temporaryFolder();
  const extension = join(folder, "manager");
  mkdirSync(extension);
  const matches = ["http://127.0.0.1/*"];
  writeFileSync(
    join(extension, "manifest.json"),
    JSON.stringify({
      manifest_version: 3,
      name: "Manager",
      version: "1",
      content_scripts: [{ matches, js: ["offer.js"] }],
      web_accessible_resources: [{ matches, resources: ["menu.html"] }],
    }),
  );
  writeFileSync(join(extension, "menu.html"), "<p>Saved logins</p>");
  writeFileSync(
    join(extension, "offer.js"),
    `addEventListener("focusin", ({ target }) => {
      if (target.localName !== "input") return;
      const host = document.body.appendChild(document.createElement("div"));
      host.attachShadow({ mode: "closed" }).append(Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html"), onload: () => { document.title = "offered" } }));
    })`,
  );
  return startBrowser({ folder, extensions: [extension], ...more });
}

const LOGIN = `<input id="user"><input id="pass" type="password"><button onclick="record([user.value, pass.value])">Log in</button>`;

testWith(() => startWithPasswordManager({ isPersons: true }))(
  "logs in beside another extension's frame at a person's settings, where requests are intercepted",
  async ({ open, site, browser }) => {
    const page = await answering(browser, open(LOGIN), "Act", "Allow");
    await page.fill("#user", { value: "ann" });
    await page.fill("#pass", { value: "hunter2" });
    await page.click("button");
    expect(site.records).toEqual([["ann", "hunter2"]]);
  },
);

testWith(() => startWithPasswordManager())(
  "recovers from another extension's frame on a login form",
  async ({ open, site, browser }) => {
    const page = await open(LOGIN);
    await page.js("user.focus()").catch(() => {});
    await expect
      .poll(() => browser.inWorker(`chrome.tabs.get(${page.opened.tab_id}).then(({ title }) => title)`))
      .toBe("offered");
    expect((await page.fill("#user", { value: "ann" })).notes).toEqual([
      expect.stringContaining("another extension's frame"),
    ]);
    await page.fill("#pass", { value: "hunter2" });
    await page.click("button");
    expect(site.records).toEqual([["ann", "hunter2"]]);
  },
);
