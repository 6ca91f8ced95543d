import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXTENSION_ID } from "../../manifests/extension-identity.ts";
import { until } from "../harness/browser.ts";
import { expect, failure, test, testAlone } from "../harness/test.ts";

test("dismisses a confirm unless told to accept it, and reports each dialog", async ({ open, site }) => {
  const page = await open(
    `<button id="a" onclick="record(confirm('Delete it?'))">Delete</button><button id="b" onclick="record(prompt('Name?'))">Rename</button><script>alert("Welcome")</script>`,
  );
  expect(page.opened.dialogs).toEqual([{ type: "alert", message: "Welcome", accepted: true }]);
  expect((await page.click("#a")).dialogs).toEqual([{ type: "confirm", message: "Delete it?", accepted: false }]);
  await page.click("#a", { dialog: "accept" });
  await page.click("#b", { dialog: "accept", dialog_text: "Ann" });
  expect(site.records).toEqual([false, true, "Ann"]);
});

test("stays on a page that asks before it is left, unless told to accept", async ({ open, site, client }) => {
  const body = `<input><a href="/next">Next</a><script>onbeforeunload = (event) => event.preventDefault()</script>`;
  const next = site.add("/next", body);
  const page = await open(body);
  await page.click("input");
  expect(await failure(page.navigate(next))).toMatchObject({
    code: "navigation_failed",
    data: { dialogs: [{ type: "beforeunload", accepted: false }] },
  });
  const stayed = await page.click("a");
  expect([stayed.navigated_to, stayed.dialogs.length, site.requests.includes("GET /next")]).toEqual([
    undefined,
    1,
    false,
  ]);
  expect((await page.navigate(next, { dialog: "accept" })).final_url).toBe(next);
  await page.click("input");
  await page.sessionStop();
  expect((await client.call("tool.tab_list")).tabs.filter(({ url }) => url === next)).toEqual([]);
});

test.for([
  `<a href="/popup" target="_blank">Open</a>`,
  `<button onclick="window.open('/popup')">Open</button>`,
  `<button onclick="window.open('/popup', 'p', 'width=400,height=400')">Open</button>`,
])("reports the tab that %s opens, and takes it into the session", async (opener, { open, site, browser }) => {
  const url = site.add("/popup", `<button onclick="record('inside'); window.close()">Done</button>`);
  const page = await open(opener);
  const {
    opened_tabs: [popup],
  } = await page.click({ text: "Open" });
  expect(popup).toMatchObject({ url, joined: true });
  const front = await browser.inWorker(`chrome.tabs.query({ windowId: ${page.opened.agent_window_id}, active: true })`);
  expect(front[0].id).not.toBe(popup.tab_id);
  await page.click({ text: "Done" }, { tab_id: popup.tab_id });
  expect(site.records).toEqual(["inside"]);
});

test("tells a click that did nothing from one whose effect is still to come", async ({ open, site }) => {
  site.add("/slow", (_, response) => setTimeout(() => response.end("Fetched"), 150));
  const page =
    await open(`<button id="idle">Idle</button><button id="timer" onclick="setTimeout(() => out.append('Later'), 400)">Timer</button>
    <button id="net" onclick="fetch('/slow').then((answer) => answer.text()).then((text) => { out.textContent = text })">Fetch</button><p id="out"></p>`);
  expect(await page.click("#idle")).toMatchObject({ document_changed: false, document_change_known: true });
  expect(await page.click("#timer", { page_update: "delta" })).toMatchObject({
    document_changed: true,
    document_change_known: true,
    snapshot_delta: { status: "available", text: '+ "Later"' },
  });
  expect((await page.click("#net", { page_update: "delta" })).snapshot_delta.text).toBe('- "Later"\n+ "Fetched"');
  expect(await page.click("#timer")).toMatchObject({ document_changed: true, document_change_known: true });
});

test("answers a click that navigates with the new page", async ({ open, site }) => {
  site.add("/results", `<h1>Results</h1>`);
  const page = await open(`<form action="/results"><input name="q"></form>`);
  await page.fill("input", { value: "tea" });
  expect(await page.press("Enter", { page_update: "delta" })).toMatchObject({
    navigated_to: `${site.origin}/results?q=tea`,
    snapshot_delta: { status: "full_required", text: 'heading 1 "Results"' },
  });
  expect((await page.waitForNavigation()).status).toBe(200);
});

test("fails a click that ends on the browser's error page", async ({ open, site }) => {
  site.add("/broken", (request) => request.socket.destroy());
  const page = await open(`<a href="/broken">Go</a>`);
  expect(await failure(page.click("a"))).toMatchObject({
    code: "navigation_failed",
    data: { cause: "net::ERR_EMPTY_RESPONSE" },
  });
});

test.for([
  `<a href="/report">Get</a>`,
  `<a href="/report" target="_blank">Get</a>`,
  `<button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'report.csv' }).click()">Get</button>`,
])("downloads through %s", async (link, { open, site, browser }) => {
  site.add("/report", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=report.csv" }).end("a,b"),
  );
  const page = await open(link);
  const out = join(browser.folder, "saved", `${page.id}.csv`);
  const { json } = await browser.cli(["download", "--text", "Get", "--out", out, "--session", page.id, "--json"]);
  expect(json).toMatchObject({ path: out, byte_size: 3 });
  expect(readFileSync(out, "utf8")).toBe("a,b");
});

test("reports a download in the reply of a plain click", async ({ open, site }) => {
  site.add("/report", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=report.csv" }).end("a,b"),
  );
  const page = await open(`<a href="/report?key=1">Get</a>`);
  expect((await page.click("a")).downloads).toEqual([{ url: `${site.origin}/report`, filename: "report.csv" }]);
});

testAlone("uploads with file-URL access off, and only from inside the workspace", async ({ open, site, browser }) => {
  const settings = await browser.personOpens("chrome://extensions");
  const { pid } = browser.record();
  await settings.evaluate(
    `chrome.developerPrivate.updateExtensionConfiguration({ extensionId: "${EXTENSION_ID}", fileAccess: false })`,
  );
  await until(() => browser.record() && browser.record().pid !== pid, "the extension to come back");
  expect(await browser.inWorker("chrome.extension.isAllowedFileSchemeAccess()")).toBe(false);

  const workspace = join(browser.folder, "workspace");
  mkdirSync(workspace);
  writeFileSync(join(workspace, "résumé.txt"), "héllo");
  writeFileSync(join(browser.folder, "secret.txt"), "secret");
  symlinkSync(join(browser.folder, "secret.txt"), join(workspace, "link.txt"));
  const page =
    await open(`<input id="plain" type="file" hidden><button id="styled" onclick="plain.click()">Attach</button><label id="label" for="plain">Pick</label>
    <button id="loose" onclick="Object.assign(document.createElement('input'), { type: 'file', onchange: got }).click()">Add</button><input id="pictures" type="file" accept="image/*">
    <script>async function got({ target: { files: [file] } }) { record([file.name, file.type, await file.text()]) } plain.onchange = pictures.onchange = got</script>`);
  const upload = async (target, ...files) =>
    (
      await browser.cli(
        ["upload", target, ...files.flatMap((file) => ["--file", file]), "--session", page.id, "--json"],
        { cwd: workspace },
      )
    ).json;
  for (const target of ["#plain", "#styled", "#label", "#loose"])
    expect((await upload(target, "résumé.txt")).files).toEqual([{ name: "résumé.txt", byte_size: 6 }]);
  expect((await upload("#plain", "missing.txt")).code).toBe("not_found");
  expect((await upload("#plain", "link.txt")).code).toBe("permission_denied");
  expect((await upload("#plain", "../secret.txt")).code).toBe("permission_denied");
  expect((await upload("#plain", "résumé.txt", "résumé.txt")).code).toBe("invalid_params");
  expect((await upload("#pictures", "résumé.txt")).code).toBe("value_rejected");
  expect(site.records).toEqual(Array(4).fill(["résumé.txt", "text/plain", "héllo"]));
});
