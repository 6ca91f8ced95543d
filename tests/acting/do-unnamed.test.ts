import { expect, failure, testInPage as test } from "../harness/test.ts";

const STYLE = `<style>.main { background: #1a56db; color: white } .danger { background: #d92d20; color: white }</style>`;
const button = (name, kind = "") =>
  `<button type="button" class="${kind}" onclick="record('${name}')">${name}</button>`;
const inDialog = (html) => `<dialog>${html}</dialog><script>document.querySelector("dialog").showModal()</script>`;
const FIELD = `<label>Title <input></label>`;

test.for([
  ["a dialog", inDialog(`${FIELD}<p>${button("Delete", "danger")}${button("Cancel")}${button("Keep it", "main")}`)],
  [
    "a form without a form element",
    `<header>${button("Compose", "main")}</header><div>${FIELD}<p>${button("Add line", "main")}<p>${button("Keep it", "main")}${button("Cancel")}</div>`,
  ],
  [
    "a dialog whose only other choice is Cancel",
    inDialog(`${FIELD}<p>${button("Cancel")}${button("Keep it", "danger")}`),
  ],
  [
    "one of two forms",
    `<form onsubmit="record('found'); return false"><input aria-label="Search"><button class="main">Find</button></form>
     <form onsubmit="record('Keep it'); return false">${FIELD}${button("Preview")}<button>Keep it</button></form>`,
  ],
])("submit presses the main button of %s, and names it", async ([, html], { open, site }) => {
  const page = await open(STYLE + html);
  const { remarks } = await page.do({ steps: ["Title=Oars", "submit"] });
  expect([site.records, remarks]).toEqual([["Keep it"], ['"Keep it"']]);
});

test.for([
  [
    "two that look as main",
    inDialog(`${FIELD}<p>${button("Save draft", "main")}${button("Send", "main")}`),
    /"Save draft", .*"Send"/,
  ],
  ["only a red one", inDialog(`${FIELD}<p>${button("Delete", "danger")}${button("Close")}`), /"Delete"/],
  ["only a plain one", inDialog(`${FIELD}<p>${button("Archive")}${button("Close")}`), /"Archive"/],
  [
    "no form",
    `<main>${FIELD}<p>${button("Upgrade", "main")}</main><footer>${button("Cancel")}</footer>`,
    /^name the button$/,
  ],
])("submit presses nothing where there is %s", async ([, html, hint], { open, site }) => {
  const page = await open(STYLE + html);
  const error = await failure(page.do({ steps: ["Title=Oars", "submit"] }));
  expect([site.records, error.message, error.hint]).toEqual([
    [],
    expect.stringMatching(/^step 2: /),
    expect.stringMatching(hint),
  ]);
});

/** `ask` is how the page goes from a row's button to `remove`. */
const listWith = (ask) => `<table>${["Ann", "Bob", "Cy"]
  .map((name) => `<tr id="${name}"><td>${name}<td><button onclick="ask('${name}')">Delete</button>`)
  .join(
    "",
  )}</table><dialog></dialog><div id="pop" hidden style="position: absolute; top: 150px; background: white; box-shadow: 0 0 4px"></div>
  <script>
    const dialog = document.querySelector("dialog");
    const remove = (name) => { record(name); document.getElementById(name).remove(); dialog.close(); pop.hidden = true };
    const show = (html) => { dialog.innerHTML = html; dialog.showModal() };
    const choice = (yes, name) => \`<button onclick="dialog.close()">Cancel</button><button onclick="remove('\${name}')">\${yes}</button>\`;
    const ask = (name) => { ${ask} };
  </script>`;

const BOTH = ["Delete @ Ann", "confirm", "Delete @ Bob", "confirm"];

test.for([
  [
    "a dialog",
    `show("<h2>Sure?</h2><p>This removes " + name + "</p>" + choice("Delete member", name))`,
    ['"Delete member" to "Sure? This removes Ann"'],
  ],
  ["a popover", `pop.innerHTML = "<p>Really?</p>" + choice("OK", name); pop.hidden = false`, ['"OK" to "Really?"']],
  [
    "a red button in other words",
    `show("<h2>Sure?</h2>" + choice("Expel", name).replace(/.*<button/, "$& class='danger'"))`,
    ['"Expel" to "Sure?"'],
  ],
  ["the browser's dialog", `confirm("Sure?") && remove(name)`, []],
  ["nothing", `remove(name)`, ["no dialog to confirm"]],
])("confirm goes on where a page asks with %s", async ([, ask, remarks], { open, site }) => {
  const page = await open(STYLE + listWith(ask));
  await page.snapshot();
  const result = await page.do({ steps: BOTH, page_update: "delta" });
  expect([site.records, result.remarks]).toEqual([["Ann", "Bob"], remarks]);
  expect(result.snapshot_delta.text).toMatch(/^- row "Bob/m);
});

test("confirm tells of a later question that says more", async ({ open }) => {
  const more = `(name === "Bob" ? ", who owns four boats that go too" : "")`;
  const page = await open(
    listWith(`show("<h2>Sure?</h2><p>This removes " + name + ${more} + "</p>" + choice("Yes", name))`),
  );
  expect((await page.do({ steps: BOTH })).remarks[1]).toContain("owns four boats");
});

test.for([
  ["an offer", `"<h2>Upgrade to delete</h2>" + choice("Upgrade now", name)`],
  ["a refusal", `"<h2>In use</h2><button onclick='record(0)'>OK</button>"`],
  [
    "two ways to do it",
    `"<h2>Which?</h2>" + choice("Delete one", name) + "<button onclick='record(0)'>Delete all</button>"`,
  ],
  ["a field to fill", `"<h2>Why?</h2><textarea></textarea>" + choice("Delete", name)`],
])("confirm stops at %s", async ([, html], { open, site }) => {
  const page = await open(listWith(`show(${html})`));
  expect((await failure(page.do({ steps: BOTH }))).message).toMatch(/^step 2: the dialog ".*" wants more than a yes/);
  expect(site.records).toEqual([]);
});

test("confirm leaves a dialog alone that was open before the step", async ({ open, site }) => {
  const line = `<p>Oars <button onclick="record('line'); this.parentNode.remove()">Delete line</button>`;
  const page = await open(inDialog(`<h2>Order 7</h2>${line}<p>${button("Cancel")}${button("Delete order")}`));
  expect((await page.do({ steps: ["Delete line", "confirm"] })).remarks).toEqual(["no dialog to confirm"]);
  expect(site.records).toEqual(["line"]);
});

test("a yes that was not needed is not given to a later step", async ({ open, site }) => {
  const page = await open(listWith(`(name === "Ann" || confirm("Sure?")) && remove(name)`));
  const error = await failure(page.do({ steps: BOTH.slice(0, 3) }));
  expect([site.records, error.message]).toEqual([["Ann"], expect.stringMatching(/^step 3: .* dismissed/)]);
});

test("a row that takes no click opens by the link with its first words, and by no other", async ({ open, site }) => {
  const link = (name) => `<a data-name="${name}">${name}</a>`;
  const page = await open(`<style>tr { cursor: pointer }</style><table>
    <tr><td>${link("CN-11")}<td>Pacific Freight<td>Draft<tr><td>CN-12<td>Coastal Living<td>${link("Void")}</table><p id="out"></p>
    <script>onclick = ({ target }) => { if (target.dataset.name) record((out.textContent = target.dataset.name)) }</script>`);
  expect((await page.do({ steps: ["Coastal Living"] })).remarks).toEqual([expect.stringMatching(/\(no change\)$/)]);
  await page.do({ steps: ["Pacific Freight"] });
  expect(site.records).toEqual(["CN-11"]);
});

test("submit goes on where a click has brought no form", async ({ open, site }) => {
  const page = await open(listWith("remove(name)"));
  expect((await page.do({ steps: ["Delete @ Ann", "submit", "Delete @ Bob"] })).remarks).toEqual(["no form to submit"]);
  expect(site.records).toEqual(["Ann", "Bob"]);
});

test("submit takes the Save of the field's own section", async ({ open, site }) => {
  const section = (name) => `<section><label>${name} <input></label><p>${button(`Save ${name}`, "main")}</section>`;
  const page = await open(`${STYLE}<main>${section("Port")}${section("Boat")}</main>`);
  await page.do({ steps: ["Boat=Ida", "submit", "Port=Kiel", "submit"] });
  expect(site.records).toEqual(["Save Boat", "Save Port"]);
});
