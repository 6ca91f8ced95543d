import { folderWith } from "../harness/folder.ts";
import { expect, failure, testInGroup as test } from "../harness/test.ts";

const FIELDS = `<input id="from" value="hull number"><textarea id="to"></textarea>`;

async function personWithClipboard(browser, site) {
  const person = await browser.personOpens(site.add("/own", "<p>Mine</p>"));
  const permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
  await browser.devtools.send("Browser.grantPermissions", { permissions, origin: site.origin });
  await person.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await person.evaluate("navigator.clipboard.writeText('their secret')");
  return person;
}

test("Ctrl+C, Ctrl+X and Ctrl+V use a clipboard that is the session's alone", async ({ open, site, browser }) => {
  const person = await personWithClipboard(browser, site);
  const page = await open(FIELDS);
  for (const key of ["Ctrl+V", "Ctrl+Shift+V", "Shift+Insert"]) await page.press(key, "#to");
  expect(await page.js("to.value")).toBe("");
  await page.press("Ctrl+A", "#from");
  await page.press("Ctrl+X");
  await page.press("Ctrl+V", "#to", { repeat: 2 });
  expect(await page.js("[from.value, to.value]")).toEqual(["", "hull numberhull number"]);

  const other = await open(FIELDS);
  expect((await other.press("Ctrl+V", "#to")).notes.join()).toContain("empty");
  expect(await other.js("to.value")).toBe("");
  expect(await person.evaluate("navigator.clipboard.readText()")).toBe("their secret");
  await person.close();
});

test("paste gives a page's own handler text, HTML and files", async ({ open, site, browser }) => {
  const page = await open(`<div contenteditable id="to" style="height: 40px"></div><script>
    to.onpaste = async (event) => {
      event.preventDefault();
      const { clipboardData: data } = event;
      const texts = [data.getData("text/plain"), data.getData("text/html")];
      to.append("got it");
      record([...texts, ...(await Promise.all([...data.files].map(async (file) => file.name + (await file.text()))))]);
    };
  </script>`);
  await page.paste("a\tb\n1\t2", "#to");
  await page.paste("bold", "#to", { html: "<b>bold</b>" });
  await browser.cli(["paste", "--file", "a.txt", "--session", page.id], { cwd: folderWith({ "a.txt": ":1" }) });
  await expect
    .poll(() => site.records)
    .toEqual([
      ["a\tb\n1\t2", ""],
      ["bold", "<b>bold</b>"],
      ["", "", "a.txt:1"],
    ]);
});

test("pasted text stays text, and pasted HTML runs no script", async ({ open, site }) => {
  const page = await open(`<div contenteditable id="to" style="min-height: 40px"></div>`);
  const markup = `<b>bold</b><img src="x" onerror="record('ran')">`;
  await page.paste(markup, "#to");
  expect(await page.js("to.textContent")).toBe(markup);
  await page.paste(markup, "#to", { html: "" });
  expect(await page.js("[to.querySelector('b').textContent, to.querySelector('[onerror]')]")).toEqual(["bold", null]);
  expect(site.records).toEqual([]);
});

test("upload drops files on a zone, and fails on an element that takes none", async ({ open, site, browser }) => {
  const page =
    await open(`<p>Rules</p><div id="zone" style="height: 80px" ondragover="event.preventDefault()">Drop here</div>
    <script>
      zone.ondrop = async (event) => {
        event.preventDefault();
        record(await Promise.all([...event.dataTransfer.files].map(async (file) => [file.name, await file.text()])));
      };
    </script>`);
  const cwd = folderWith({ "a.txt": "one", "b.csv": "two" });
  const upload = (target) =>
    browser.cli(["upload", target, "--file", "a.txt", "--file", "b.csv", "--session", page.id], { cwd });
  expect((await upload("p")).code).not.toBe(0);
  expect((await upload("#zone")).stderr).toBe("");
  await expect
    .poll(() => site.records)
    .toEqual([
      [
        ["a.txt", "one"],
        ["b.csv", "two"],
      ],
    ]);
});

test("pastes into an editor that catches pastes in a hidden element, and fails if the editor drops it", async ({
  open,
}) => {
  const page =
    await open(`<div id="editor" contenteditable style="min-height:40px"></div><div id="bin" contenteditable style="opacity:0"></div>
    <script>editor.onpaste = () => {
      bin.focus();
      setTimeout(() => { if (!window.drops) editor.append(...bin.childNodes); bin.replaceChildren(); editor.focus() });
    }</script>`);
  await page.paste((await page.text()).match(/@(e\d+)/)[1], { html: "<h2>Fees</h2>" });
  await page.paste("Forty", "#editor");
  expect(await page.js("drops = true, editor.innerHTML")).toMatch(/<h2.*Fees.*Forty/);
  expect((await failure(page.paste("Lost", "#editor"))).code).toBe("value_rejected");
});

test.for([
  "navigator.clipboard.writeText('berth 12')",
  "navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['berth 12'], { type: 'text/plain' }) })])",
  "code.select(); document.execCommand('copy')",
])("gives the session what a page copies with %s", async (copy, { open, site, browser }) => {
  const person = await personWithClipboard(browser, site);
  const page = await open(`<input id="code" value="berth 12"><input id="to"><button onclick="${copy}">Copy</button>`);
  expect((await page.click("button")).copied).toBe("berth 12");
  await page.press("Ctrl+V", "#to");
  expect(await page.js("to.value")).toBe("berth 12");
  expect(await person.evaluate("navigator.clipboard.readText()")).toBe("their secret");
  await person.close();
});
