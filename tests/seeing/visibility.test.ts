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

const lines = (count, style = () => "") =>
  Array.from({ length: count }, (_, index) => `<div style="height:30px;${style(index)}">Line ${index + 1}</div>`).join(
    "",
  );
const inBox = (overflow, inner) =>
  `<div style="position:relative;width:300px;height:150px;overflow:${overflow}">${inner}</div>`;
const drawer = (style) => `<div style="width:200px;${style}">${PANEL}</div>`;

test.for([
  [
    "moved past the right of a box that cuts it off",
    inBox("hidden", drawer("position:absolute;right:0;translate:100%")),
  ],
  ["in the flow, and moved out of a box that clips", inBox("clip", drawer("transform:translateY(150px)"))],
  [
    "pulled out of a scrolling box by its margin",
    `<div style="margin-left:400px">${inBox("auto", drawer("margin-left:-200px"))}</div>`,
  ],
  [
    "right of a page that does not scroll sideways",
    `<style>body{overflow-x:hidden}</style>${drawer("position:absolute;left:100%")}`,
  ],
  ["below a layer that is fixed", `<div style="position:fixed;inset:0">${drawer("position:absolute;top:100%")}</div>`],
  [
    "fixed above a page that is scrolled",
    `<div style="height:3000px"></div>${drawer("position:fixed;bottom:100%")}<script>scrollTo(0, 500)</script>`,
  ],
  [
    "fixed left of a page from right to left",
    `<script>document.dir = "rtl"</script>${drawer("position:fixed;right:100%")}`,
  ],
])("leaves out a drawer that is %s", async ([, body], { open }) => {
  const page = await open(`<h1>Page</h1>${body}`);
  expect(await page.text()).toBe('heading 1 "Page"');
  expect((await page.read()).text).toBe("# Page");
});

test.for([
  ["the viewport", `<div style="position:fixed;top:calc(100% - 80px);overflow:hidden">${lines(9)}</div>`],
  ["a box", inBox("hidden", `<div style="position:absolute;top:70px">${lines(9)}</div>`)],
])("leaves out the options that %s cuts off", async ([, body], { open }) => {
  expect((await (await open(body)).text()).match(/Line \d+/g)).toEqual(["Line 1", "Line 2", "Line 3"]);
});

test.for([
  ["a scrolled box", `${inBox("auto", lines(40))}<script>document.querySelector("div").scrollTop = 500</script>`],
  ["a list that scrolls in a fixed menu", `<div style="position:fixed;bottom:0">${inBox("auto", lines(40))}</div>`],
  [
    "a chat that starts at its end",
    `<div style="display:flex;flex-flow:column-reverse;height:90px;overflow:auto"><div>${lines(40)}</div></div>`,
  ],
  [
    "a row from right to left",
    `<div dir=rtl style="display:flex;width:90px;overflow:auto">${lines(40, () => "flex:0 0 90px")}</div>`,
  ],
  ["a box that a script scrolls", inBox("hidden", lines(40))],
  ["a box whose content a script moves", inBox("hidden", `<div style="translate:0 -1050px">${lines(40)}</div>`)],
  [
    "a box whose rows a script places",
    inBox(
      "hidden",
      lines(40, (index) => `position:absolute;width:100%;top:${index * 30}px`),
    ),
  ],
  ["a fixed page that a script moves", `<div style="position:fixed;width:100%;top:-200px">${lines(40)}</div>`],
  ["a page that a dialog has locked", `<style>body{overflow:hidden;height:100vh}</style>${lines(40)}`],
  [
    "a menu that is positioned outside the box that it is in",
    `<div style="height:20px;overflow:hidden"><div style="position:absolute;top:40px">${lines(40)}</div></div>`,
  ],
])("keeps all lines of %s", async ([, body], { open }) => {
  expect((await (await open(body)).text()).match(/Line \d+/g)).toHaveLength(40);
});

test("leaves out text that several layers of opacity have faded away", async ({ open }) => {
  const page = await open(`<div style="opacity:.2"><p>Faint</p><p style="opacity:.2">Gone</p></div>`);
  expect(await page.text()).toBe('"Faint"');
});
