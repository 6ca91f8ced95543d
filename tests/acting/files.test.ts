import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../harness/folder.ts";
import { pdfOf } from "../harness/pdf.ts";
import { expect, failure, testInGroup as test } from "../harness/test.ts";

const PDF = Buffer.from(pdfOf(["Balance 42"]));
const servePdf = (site) =>
  site.add("/statement.pdf", (_, response) => response.setHeader("content-type", "application/pdf").end(PDF));
const AS_BLOB = `<button onclick="fetch('/statement.pdf').then((answer) => answer.blob()).then((file) => window.open(window.URL.createObjectURL(file)))">Statement</button>`;

test.for([
  ["in the tab", '<a href="/statement.pdf">Statement</a>'],
  ["in a new tab", '<a href="/statement.pdf" target="_blank">Statement</a>'],
  ["from a blob", AS_BLOB],
])("downloads a PDF that the browser shows %s", async ([, body], { open, site, browser }) => {
  servePdf(site);
  const [page, cwd] = [await open(body), folderWith()];
  const { stderr } = await browser.cli(["download", "text=Statement", "--out", "s.pdf", "--session", page.id], { cwd });
  expect(stderr).toBe("");
  expect(readFileSync(join(cwd, "s.pdf"))).toEqual(PDF);
});

test("does not send a form again for the PDF that is its answer", async ({ open, site }) => {
  servePdf(site);
  const page = await open('<form method="post" action="/statement.pdf"><button>Statement</button></form>');
  expect((await failure(page.download("button"))).code).toBe("unsupported");
  expect(site.requests.filter((request) => request.endsWith(".pdf"))).toEqual(["POST /statement.pdf"]);
});

test("selects and reads the tab of a blob that the page has opened", async ({ open, site }) => {
  servePdf(site);
  const page = await open(AS_BLOB);
  const [{ tab_id }] = (await page.click("button")).opened_tabs;
  await page.tabSelect(tab_id);
  expect(JSON.stringify(await page.read())).toContain("Balance 42");
});

const PICKERS = `<button id="file" onclick="showOpenFilePicker().then(([handle]) => handle.getFile()).then((file) => file.text()).then(record)">Import</button>
  <input id="input" type="file" webkitdirectory onchange="record([...files].map((file) => file.webkitRelativePath))">
  <button id="folder" onclick="showDirectoryPicker().then(list).then(record)">Open</button><script>
  const list = async (folder) => [folder.name, ...await Array.fromAsync(folder.values(), (entry) => entry.kind === "file" ? entry.name : list(entry))];</script>`;

test.for([
  ["#file", "r.txt", "receipt"],
  ["#input", "album", ["album/a.txt", "album/more/b.txt"]],
  ["#folder", "album", ["album", "a.txt", ["more", "b.txt"]]],
])("uploads to %s", async ([target, path, received], { open, site, browser }) => {
  const cwd = folderWith({ "r.txt": "receipt", "album/a.txt": "a", "album/more/b.txt": "b" });
  const page = await open(PICKERS);
  const upload = (given) => browser.cli(["upload", target, given, "--session", page.id], { cwd });
  expect((await upload(path === "album" ? "r.txt" : "album")).stderr).toContain("the page asks for");
  expect((await upload(path)).stderr).toBe("");
  await expect.poll(() => site.records).toEqual([received]);
});
