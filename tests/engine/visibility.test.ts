import { expect, failure, NEW_SESSION, testInPage as test } from "../harness/test.ts";

const PANEL = `<p>Ready?</p><button onclick="record('sent')">Send</button>`;
const FIXED = `<div style="position:fixed;top:0;left:0;width:200px">${PANEL}</div>`;
const ABSOLUTE = `<div style="position:absolute;top:0;left:0;width:200px">${PANEL}</div>`;

const inParent = (style, panel) =>
  `<h1 style="margin-top:200px">Page</h1><div style="${style}">Hidden <div><a href="#">words</a>${panel}</div></div>`;

test.for([
  ["fixed, in a parent far above the page", "position:fixed;top:-9999em", FIXED],
  ["fixed, in a parent to the left that clips", "position:absolute;left:-9999em;overflow:hidden", FIXED],
  ["fixed, in a parent without height", "height:0;overflow:hidden", FIXED],
  ["absolute, in a static parent without height", "height:0;overflow:hidden", ABSOLUTE],
  [
    "moved back from a parent to the left",
    "position:absolute;top:0;left:-5000px;width:100px",
    `<div style="position:relative;left:5000px">${PANEL}</div>`,
  ],
  [
    "a popover, in a transparent parent",
    "opacity:0",
    `<div popover id="p">${PANEL}</div><script>p.showPopover()</script>`,
  ],
])("shows and uses a panel that is %s, and nothing else of that parent", async ([, style, panel], { open, site }) => {
  const page = await open(inParent(style, panel), NEW_SESSION);
  expect((await page.text()).split("\n")).toEqual(['heading 1 "Page"', '"Ready?"', '@e1 button "Send"']);
  const { text } = await page.read();
  expect(text).toContain("Ready?");
  expect(text).not.toMatch(/Hidden|words/);
  await page.assert({ text: "Ready?" }, { visible: true });
  await page.click({ text: "Send" });
  expect(site.records).toEqual(["sent"]);
});

test.for([
  ["transparent", "opacity:0", FIXED],
  ["clipped by a path", "clip-path:inset(50%)", FIXED],
  ["scaled to nothing", "transform:scale(0)", FIXED],
  ["its containing block, and has no height", "position:relative;height:0;overflow:hidden", ABSOLUTE],
  ["its containing block by a transform, and has no height", "translate:1px;height:0;overflow:hidden", FIXED],
  ["its containing block, and far above the page", "position:fixed;top:-9999em", ABSOLUTE],
  ["its containing block, and below the viewport", "position:fixed;top:100%;width:200px", ABSOLUTE],
])("leaves out a panel whose parent is %s", async ([, style, panel], { open, site }) => {
  const page = await open(inParent(style, panel));
  expect(await page.text()).toBe('heading 1 "Page"');
  expect((await page.read()).text).toBe("# Page");
  expect((await failure(page.click("button", { timeout_ms: 200 }))).code).toBe("timeout");
  expect(site.records).toEqual([]);
});

test("lists and uses a row's actions, which only its hover brings into the page", async ({ open, site }) => {
  const row = (name) => `<li>${name}<div class="actions"><button onclick="record('${name}')">Trash</button></div>`;
  const page = await open(`<style>
      .actions, .skip { position: relative; left: -9999em }
      li:hover .actions { position: static }
      .skip:hover { top: 1px }
    </style><a class="skip" href="#">Never seen</a><ul>${row("First")}${row("Second")}</ul>`);
  const text = await page.text();
  expect(text).not.toContain("Never seen");
  const [, second] = text.match(/@e\d+(?= button "Trash")/g);
  await page.click(second);
  expect(site.records).toEqual(["Second"]);
});

test("keeps the columns of a row with controls, so that a debit does not read as a credit", async ({ open }) => {
  const page = await open(
    `<table><tr><th>Pick<th>Name<th>Debit<th>Credit
    <tr><td><input type="checkbox" aria-label="Pick"><td><p>Ann<p>Dublin<td><td>5</table>`,
    NEW_SESSION,
  );
  expect((await page.text()).split("\n")).toEqual([
    "table",
    ' row "Pick" "Name" "Debit" "Credit"',
    ' row @e1 checkbox "Pick", "Ann; Dublin" "" "5"',
  ]);
});

test("lists an editable block whatever its role says, and fills it", async ({ open }) => {
  const page = await open(
    `<p contenteditable role="document" aria-label="Paragraph block">At the pier.</p>`,
    NEW_SESSION,
  );
  expect(await page.text()).toBe('@e1 textbox "Paragraph block" ="At the pier."');
  await page.fill("@e1", { value: "At the gate." });
  expect(await page.js("document.querySelector('p').textContent")).toBe("At the gate.");
});

test("reads no link or button that is hidden", async ({ open }) => {
  const page =
    await open(`<h1>Shown</h1><p style="visibility:hidden"><a href="/x">Hidden link</a> <button>Hidden button</button></p>
    <p><a href="/z" style="font-size:0">Link without size</a></p>`);
  expect((await page.read()).text).toBe("# Shown");
});
