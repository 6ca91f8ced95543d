import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser, temporaryFolder } from "../harness/browser.ts";
import { expect, test, testWith } from "../harness/test.ts";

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
