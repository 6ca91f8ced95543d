import { expect, failure, testInPage as test } from "../harness/test.ts";

const STYLE = `<style>.main { background: #1a56db; color: white } .danger { background: #d92d20; color: white }</style>`;
const button = (name, kind = "") =>
  `<button type="button" class="${kind}" onclick="record('${name}')">${name}</button>`;
const inDialog = (html) => `<dialog>${html}</dialog><script>document.querySelector("dialog").showModal()</script>`;
const FIELD = `<label>Title <input></label>`;

const inForm = (html) =>
  `<form id="form" onsubmit="event.submitter && record(event.submitter.textContent); return false">${html}</form>`;
const CANCEL = button("Cancel");

test.for([
  ["a dialog", inDialog(`${FIELD}<p>${button("Delete", "danger")}${CANCEL}${button("Keep it", "main")}`)],
  ["a dialog with plain buttons", inDialog(`${FIELD}<p>${CANCEL}${button("Keep it")}`)],
  [
    "a dialog whose form has a button of its own",
    inDialog(`${inForm(`${FIELD}<button class="main">Send a test</button>`)}<p>${CANCEL}${button("Keep it", "main")}`),
  ],
  [
    "a dialog that has a link for it",
    inDialog(
      `${FIELD}<p>${button("Delete", "danger")}${CANCEL}<a href="#" class="main" onclick="record('Keep it')">Keep it</a>`,
    ),
  ],
  [
    "a form without a form element",
    `<header>${button("Compose", "main")}</header><div>${FIELD}<p>${button("Add line", "main")}<p>${button("Keep it", "main")}${CANCEL}</div>`,
  ],
  [
    "one of two forms",
    `<form><input aria-label="Search"><button class="main">Find</button></form>
     ${inForm(`${FIELD}${button("Yes")}${button("No")}`)}<button form="form">Keep it</button>`,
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
  ["only a red one", inDialog(`${FIELD}<p>${CANCEL}${button("Delete project", "danger")}`), /"Delete project"/],
  ["only a plain one", inDialog(`${FIELD}<p>${button("Archive")}${button("Close")}`), /"Archive"/],
  [
    "a Save that is not the painted one",
    inDialog(`${FIELD}<p>${button("Archive", "main")}${CANCEL}${button("Save")}`),
    /"Save"/,
  ],
  [
    "a disabled one",
    inDialog(`${FIELD}<p>${button("Reset", "main")}${CANCEL}<button disabled>Create</button>`),
    /"Create"/,
  ],
  ["a painted one that does not submit", inForm(`${FIELD}<button>Keep</button>${button("Publish", "main")}`), /"Keep"/],
  ["no form", `<main>${FIELD}<p>${button("Upgrade", "main")}</main><footer>${CANCEL}</footer>`, /^name the button$/],
  [
    "only another section's",
    `<main><div>${FIELD}</div><div><h2>Plan</h2>${CANCEL}${button("Buy", "main")}</div></main>`,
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

test("submit presses a red button whose verb has opened the form, and takes no offer", async ({ open, site }) => {
  const page =
    await open(`${STYLE}<button onclick="deny.showModal()">Deny</button><button onclick="offer.showModal()">Export</button>
    <dialog id="deny" onclick="event.target.localName === 'button' && this.close()">${FIELD}<p>${CANCEL}${button("Deny request", "danger")}</dialog>
    <dialog id="offer">Export is for members<p>${CANCEL}${button("Upgrade", "main")}</dialog>`);
  const error = await failure(page.do({ steps: ["Deny", "Title=Oars", "submit", "Export", "submit"] }));
  expect([site.records, error.message]).toEqual([["Deny request"], expect.stringMatching(/^step 5: /)]);
});

test("submit sends no form twice, and not one of two that were filled in", async ({ open, site }) => {
  const page = await open(`${inForm(`${FIELD}<button>Comment</button>`)}
    ${inForm("<label>Port <input></label><button>Move</button>")}${button("Archive")}`);
  expect((await failure(page.do({ steps: ["Title=Oars", "submit", "Archive", "submit"] }))).message).toMatch(
    /^step 4: /,
  );
  expect((await failure(page.do({ steps: ["Title=Sails", "Port=Kiel", "submit"] }))).hint).toMatch(
    /"Comment", .*"Move"/,
  );
  expect(site.records).toEqual(["Comment", "Archive"]);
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
  ["nothing", `remove(name)`, ["no question seen"]],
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
  [
    "a warning that more would go",
    `"<h2>Last owner</h2>" + choice("Close workspace", name).replace(/.*<button/, "$& class='danger'")`,
  ],
  ["news of success", `"<h2>Done</h2><button>Close</button><button onclick='record(0)'>Delete another</button>"`],
  ["a field to fill", `"<h2>Why?</h2><textarea></textarea>" + choice("Delete", name)`],
])("confirm stops at %s", async ([, html], { open, site }) => {
  const page = await open(STYLE + listWith(`show(${html})`));
  expect((await failure(page.do({ steps: BOTH }))).message).toMatch(/^step 2: ".*" is no plain question/);
  expect(site.records).toEqual([]);
});

test("confirm leaves a dialog alone that was open before the step", async ({ open, site }) => {
  const line = `<p>Oars <button onclick="record('line'); this.parentNode.remove()">Delete line</button>`;
  const page = await open(inDialog(`<h2>Order 7</h2>${line}<p>${button("Cancel")}${button("Delete order")}`));
  expect((await page.do({ steps: ["Delete line", "confirm"] })).remarks).toEqual(["no question seen"]);
  expect(site.records).toEqual(["line"]);
});

test("a yes that was not needed is not given to a later step", async ({ open, site }) => {
  const page = await open(listWith(`(name === "Ann" || confirm("Sure?")) && remove(name)`));
  const error = await failure(page.do({ steps: BOTH.slice(0, 3) }));
  expect([site.records, error.message]).toEqual([["Ann"], expect.stringMatching(/^step 3: .* dismissed/)]);
});

test("confirm stops at a question that is asked in the row", async ({ open, site }) => {
  const page = await open(listWith(`event.target.outerHTML = "<span>Sure? " + choice("Yes", name) + "</span>"`));
  expect((await failure(page.do({ steps: BOTH }))).hint).toMatch(/"Cancel", .*"Yes"/);
  expect(site.records).toEqual([]);
});

test.for([
  ["a second question", `confirm("Sure?") && record(confirm("Her invoices too?"))`, [false]],
  ["a question for a text", `record(prompt("Why?"))`, [null]],
])("confirm does not accept %s of the browser's", async ([, ask, records], { open, site }) => {
  const page = await open(listWith(ask));
  expect((await failure(page.do({ steps: BOTH }))).message).toMatch(/^step 1: .* dismissed/);
  await expect.poll(() => site.records).toEqual(records);
});

test.for([
  ["its title", ["CN-11", "CN-12", "CN-13"], ["CN-11"]],
  ["a command", ["Disable", "Enable", "Enable"], []],
])(
  "a row that takes no click opens by its first link, unless that is a command: %s",
  async ([, links, records], { open, site }) => {
    const rows = ["Pacific Freight", "Coastal Living", "Alpha"].map(
      (firm, at) => `<tr><td><a>${links[at]}</a><td>${firm}<td>Draft`,
    );
    const page = await open(`<style>tr { cursor: pointer }</style><table>${rows.join("")}</table><p id="out"></p>
    <script>onclick = ({ target }) => { if (target.localName === "a") record((out.textContent = target.textContent)) }</script>`);
    await page.do({ steps: ["Pacific Freight"] });
    expect(site.records).toEqual(records);
  },
);

test("submit takes the Save of the field's own section", async ({ open, site }) => {
  const section = (name) => `<section><label>${name} <input></label><p>${button(`Save ${name}`, "main")}</section>`;
  const page = await open(`${STYLE}<main>${section("Port")}${section("Boat")}</main>`);
  await page.do({ steps: ["Boat=Ida", "submit", "Port=Kiel", "submit"] });
  expect(site.records).toEqual(["Save Boat", "Save Port"]);
});
