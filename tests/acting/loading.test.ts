import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser, temporaryFolder } from "../harness/browser.ts";
import { expect, testInGroup as test, testWith } from "../harness/test.ts";

const EMPTY_PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Count 1 /Kids [3 0 R]>> endobj
3 0 obj <</Type /Page /MediaBox [0 0 200 200] /Parent 2 0 R>> endobj
trailer <</Root 1 0 R>>`;

test("loads a PDF and a page that embeds one, though the viewer gets the debugger detached", async ({ open, site }) => {
  const pdf = site.add("/a.pdf", (_, response) => response.setHeader("content-type", "application/pdf").end(EMPTY_PDF));
  const page = await open(`<a href="/a.pdf">Full size</a><iframe src="/a.pdf"></iframe>`, { wait_until: "load" });
  expect(page.opened.snapshot_text).toContain('link "Full size"');
  await page.click("a");
  expect(await page.waitForNavigation({ wait_until: "load" })).toMatchObject({ final_url: pdf, reached: "load" });
  expect(await page.reload({ wait_until: "load" })).toMatchObject({ reached: "load", status: 200 });
});

const SPINNER = `<style>@keyframes turn { to { rotate: 1turn } }</style>
  <div style="width: 20px; height: 20px; border: solid; animation: turn 1s infinite"></div>`;

test("returns the usable page whatever stalls, and says how far it has loaded", async ({ open, site }) => {
  site.add("/never", () => {});
  site.add("/unread", (_, response) => response.writeHead(200, { "cache-control": "no-store" }).end("beat"));
  const [image, script, parser, unread] = await Promise.all([
    open(`<button>Go</button><img src="/never?image">`),
    open(`<button>Go</button><script async src="/never?async"></script><iframe hidden src="/never?frame"></iframe>`),
    open(`<button>Go</button><script src="${site.otherOrigin}/never"></script>`),
    open(`<button>Go</button><script>fetch("/unread")</script>`, { wait_until: "networkidle" }),
  ]);
  for (const [{ opened }, reached, note] of [
    [image, "domcontentloaded", "still loading (1 image)"],
    [script, "domcontentloaded", "1 frame"],
    [parser, "commit", "still loading (1 script)"],
    [unread, "networkidle", "has not read"],
  ])
    expect(opened).toMatchObject({ reached, notes: [expect.stringContaining(note)], snapshot_text: '@e1 button "Go"' });
});

test("waits for an app that is starting, or says that it still is", async ({ open, site }) => {
  site.add("/data", (_, response) => setTimeout(() => response.end(), 1500));
  const show = `() => { document.body.innerHTML = "<button>Ready</button>" }`;
  const cover = `<div style="position: fixed; inset: 0; background: white">${SPINNER}</div>`;
  const [endless, ...started] = await Promise.all([
    open(SPINNER),
    open(`<script>fetch("/data?empty").then(${show})</script>`),
    open(`<a href="/">Home</a><main></main><script>fetch("/data?shell").then(${show})</script>`),
    open(`<a href="/">Home</a>${cover}<script>setTimeout(${show}, 1500)</script>`),
    open(`<p>Chargement…</p><script>setTimeout(${show}, 1500)</script>`),
  ]);
  expect(endless.opened.notes).toEqual([expect.stringMatching(/still loading.*wait-for/)]);
  expect(started.map(({ opened }) => [opened.snapshot_text, opened.notes])).toEqual(
    started.map(() => ['@e1 button "Ready"', undefined]),
  );
});

test("reads and uses blob: frames", async ({ open, site }) => {
  const page = await open(`<iframe></iframe><iframe sandbox="allow-scripts"></iframe><script>
    onmessage = ({ data }) => data.clicked && record(data.clicked);
    document.querySelectorAll("iframe").forEach((frame, index) => {
      const button = \`<button onclick="parent.postMessage({ clicked: this.innerText }, '*')">Part \${index}</button>\`;
      frame.src = URL.createObjectURL(new Blob([button], { type: "text/html" }));
    });
  </script>`);
  expect(page.opened.snapshot_text).toBe('frame\n @e1 button "Part 0"\nframe\n @e2 button "Part 1"');
  await page.click("@e2");
  await expect.poll(() => site.records).toEqual(["Part 1"]);
});

function startWithFramingExtension() {
  const folder = temporaryFolder();
  const extension = join(folder, "other");
  const matches = ["http://127.0.0.1/*"];
  const manifest = {
    manifest_version: 3,
    name: "Other",
    version: "1",
    content_scripts: [{ matches, js: ["add.js"], run_at: "document_end" }],
    web_accessible_resources: [{ matches, resources: ["bar.html"] }],
  };
  mkdirSync(extension);
  writeFileSync(join(extension, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(extension, "bar.html"), "<p>Toolbar</p>");
  writeFileSync(
    join(extension, "add.js"),
    `document.body.appendChild(document.createElement("iframe")).src = chrome.runtime.getURL("bar.html")`,
  );
  return startBrowser({ folder, extensions: [extension] });
}

testWith(startWithFramingExtension)(
  "follows pages that get another extension's frame as they load",
  async ({ open, site }) => {
    const last = site.add("/last", "<h1>Arrived</h1>");
    const page = await open(`<script>onload = () => location.replace("/last")</script>`, { wait_until: "load" });
    await page.waitFor({ text: "Arrived" });
    expect(await page.reload({ wait_until: "load" })).toMatchObject({ final_url: last, reached: "load" });
  },
);

test("lets `find` wait for a page that is still arriving, and for its own late script", async ({ open, site }) => {
  site.add("/late.js", (_, response) => setTimeout(() => response.end("document.body.append('Saved')"), 1500));
  const next = site.add(
    "/next",
    `<h1>Settings</h1><button>Save</button>
    <script>onload = () => document.head.append(Object.assign(document.createElement("script"), { src: "/late.js" }))</script>`,
  );
  const page = await open(`<a href="${next}">On</a>`);
  await page.click("a");
  expect((await page.find("Saved")).total).toBe(1);
});

test("shows what an action brings, in its delta or else in the next look", async ({ open, site }) => {
  site.add("/code", (_, response) => setTimeout(() => response.end(), 700));
  site.add("/content", (_, response) => setTimeout(() => response.end("Runs"), 700));
  const page = await open(`<button onclick="setTimeout(() => out.append('Dialog'), 400)">Later</button>
    <a href="#runs" onclick="fetch('/code').then(() => fetch('/content')).then(async (got) => out.append(await got.text()))">Go</a>
    <p id="out"></p>`);
  await page.click("button", { page_update: "none" });
  expect((await page.snapshot()).text).toContain("Dialog");
  expect((await page.click("a", { page_update: "delta" })).snapshot_delta.text).toContain("Runs");
});
