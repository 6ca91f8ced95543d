import { describe, expect, failure, testInPage as test } from "../harness/test.ts";

/** Lists that write new records into the nodes that they have, as React does without keys. */
const LISTS = {
  "list items": ["ul", (name) => `<li><span>${name}</span> <button>Delete</button></li>`],
  "table rows": ["table", (name) => `<tr><td><span>${name}</span></td><td><button>Delete</button></td></tr>`],
  "plain cards": [
    "div",
    (name) =>
      `<div class="card"><div><span>${name}</span></div><div class="actions"><button>Delete</button></div></div>`,
  ],
  "rows of plain cells": [
    "div",
    (name) => `<div><div><span>${name}</span></div><div><i>admin</i><button>Delete</button></div></div>`,
  ],
};

const recycling = ([tag, row], names) => `<${tag} id="list">${names.map(row).join("")}</${tag}>
  <script>
    const spans = [...list.querySelectorAll("span")];
    window.show = (names) => spans.forEach((span, index) => { span.textContent = names[index]; });
    list.querySelectorAll("button").forEach((button, index) => { button.onclick = () => record(spans[index].textContent); });
  </script>`;

const deleteRef = async (page, name) =>
  (await page.find({ target: { role: "button", has_text: name } })).matches[0].ref;

describe.each(Object.entries(LISTS))("in %s that are reused", (_, list) => {
  test("refuses a ref whose row now shows another record", async ({ open, site }) => {
    const page = await open(recycling(list, ["Ann", "Bob", "Carol"]));
    const bobs = await deleteRef(page, "Bob");
    await page.js(`show(["Ann", "Carol", "Dave"])`);
    const error = await failure(page.click(bobs));
    expect(error.code).toBe("stale_ref");
    expect(error.message).toMatch(/was .*Bob.* is now @e\d+ button "Delete" in "Carol"/);
    expect(site.records).toEqual([]);
    await page.click(error.data.now[0].ref);
    expect(site.records).toEqual(["Carol"]);
  });

  test("keeps the old ref stale after a snapshot showed the new row, and after the old row is back", async ({
    open,
    site,
  }) => {
    const page = await open(recycling(list, ["Invoice 1041", "Invoice 1043", "Invoice 1045"]));
    const old = await deleteRef(page, "1041");
    await page.js(`show(["Invoice 1042", "Invoice 1043", "Invoice 1045"])`);
    expect((await page.snapshot({ incremental: true })).removed_refs).toEqual([old]);
    expect((await failure(page.click(old))).code).toBe("stale_ref");
    await page.js(`show(["Invoice 1041", "Invoice 1043", "Invoice 1045"])`);
    expect((await failure(page.click(old))).code).toBe("stale_ref");
    expect(site.records).toEqual([]);
  });
});

test("refuses at once a ref whose only button was replaced by another record's", async ({ open, site }) => {
  const page = await open(`<div id="box"><p>Bob</p><button onclick="record('Bob')">Delete</button></div>`);
  const ref = await page.ref("Delete");
  await page.js(`box.innerHTML = '<p>Carol</p><button onclick="record(1)">Delete</button>'`);
  const error = await failure(page.click(ref));
  expect(error).toMatchObject({ code: "stale_ref", hint: expect.stringContaining('in "Carol"') });
  expect(error.data.evidence.attempts).toBe(1);
  expect(site.records).toEqual([]);
});

test.for([
  ["a card without peers", `<div><b id="who">Bob</b><button>Delete</button></div>`],
  [
    "a pane under a heading",
    `<main><header><h1 id="who">Bob</h1></header><p>${"<i>x</i>".repeat(50)}</p><div><button>Delete</button></div></main>`,
  ],
  ["a dialog", `<dialog open><p>Delete <span id="who">Bob</span>?</p><button>Delete</button></dialog>`],
  [
    "rows that differ only in a later cell",
    `<table><tr><td>Acme<td id="who">Bob<td><button>Delete</button><tr><td>Acme<td>Eve<td><button>Remove</button></table>`,
  ],
  [
    "a row whose first cell is a status",
    `<ul><li><span>Pending</span> <span id="who">Bob</span> <button>Delete</button></ul>`,
  ],
])("refuses a ref in %s that now shows another record", async ([, body], { open, site }) => {
  const page = await open(`${body}<script>onclick = () => record("clicked")</script>`);
  const ref = await page.ref('button "Delete"');
  await page.js(`who.textContent = "Carol"`);
  expect((await failure(page.click(ref))).code).toBe("stale_ref");
  expect(site.records).toEqual([]);
});

test.for([
  [`<li><a href="#">Bob</a> <span id="tick">2 min ago</span> BUTTON`, "3 min ago"],
  [`<li><span id="tick">2 min ago</span> <span>Bob</span> BUTTON`, "1 hour ago"],
  [`<li><span id="tick">Bob · 2 min ago</span> BUTTON`, "Bob · 3 min ago"],
  [`<li><span>Bob</span> <span id="tick">Reviewing the contract</span> BUTTON`, "Out to lunch"],
  [`<li><i>Online</i> <b>Al</b><li><i>Online</i> <b>Kim</b><li><i id="tick">Online</i> <b>Bob</b> BUTTON`, "Offline"],
  [`<li><p id="tick">Syncing 3 of 5</p><h3>Bob</h3> BUTTON`, "Syncing 4 of 5"],
])("keeps a ref while times and status tick in %s", async ([row, next], { open, site }) => {
  const page = await open(
    `<ul>${row.replace("BUTTON", `<button onclick="record('Bob')">Delete</button>`)}<li><span>Eve</span> <button>Remove</button></ul>`,
  );
  const ref = await page.ref("Delete");
  await page.js(`tick.textContent = ${JSON.stringify(next)}`);
  await page.click(ref);
  expect(await page.ref("Delete")).toBe(ref);
  expect(site.records).toEqual(["Bob"]);
});

test.for([
  `<button onclick="this.textContent = 'Clicked ' + ++n; record(n)">Clicked 0</button>`,
  `<div><span id="shown">Count: 0</span> <button onclick="shown.textContent = 'Count: ' + ++n; record(n)">Add</button></div>`,
  `<h1 id="shown">0</h1><button onclick="shown.textContent = ++n; record(n)">Add</button>`,
  `<ul><li>Apples <span id="shown">0</span> <button onclick="shown.textContent = ++n; record(n)">Add</button><li>Pears</ul>`,
])("clicks a counter 50 times by one ref: %s", async (body, { open, site }) => {
  const page = await open(`<script>n = 0</script>${body}`);
  const ref = await page.ref("button");
  for (let click = 0; click < 50; click++) await page.click(ref);
  expect(site.records).toEqual(Array.from({ length: 50 }, (_, index) => index + 1));
});

test("follows a name that its own action changed, and no other", async ({ open, site }) => {
  const page = await open(
    `<button id="b" onclick="record(this.textContent); this.textContent = this.textContent === 'Play' ? 'Pause' : 'Play'">Play</button><button id="c">Keep</button>`,
  );
  const [play, keep] = [await page.ref("Play"), await page.ref("Keep")];
  await page.click(play);
  await page.click(play);
  await page.js(`c.textContent = "Discard"`);
  expect((await failure(page.click(keep))).code).toBe("stale_ref");
  expect(site.records).toEqual(["Play", "Pause"]);
});

test("does not take a record that moved up into the clicked node for a rename", async ({ open, site }) => {
  const page = await open(`<div id="list"><button>Remove Ann</button><button>Remove Bob</button></div>
    <script>list.onclick = ({ target }) => { record(target.textContent); target.textContent = "Remove Bob"; list.lastChild.remove(); }</script>`);
  const ref = await page.ref("Remove Ann");
  await page.click(ref);
  expect((await failure(page.click(ref))).code).toBe("stale_ref");
  expect(site.records).toEqual(["Remove Ann"]);
});

test("follows its record when the rows change between the checks and the press", async ({ open, site }) => {
  const page = await open(
    `${recycling(LISTS["list items"], ["Ann", "Bob"])}<script>list.onpointermove = () => show(["Bob", "Carol"])</script>`,
  );
  await page.click(await deleteRef(page, "Bob"));
  expect(site.records).toEqual(["Bob"]);
});

test("holds the click back when the row changes under the press", async ({ open, site }) => {
  const page = await open(
    `${recycling(LISTS["list items"], ["Ann", "Bob"])}<script>list.onmousedown = () => show(["Bob", "Carol"])</script>`,
  );
  expect((await failure(page.click(await deleteRef(page, "Bob")))).code).toBe("stale_ref");
  expect(site.records).toEqual([]);
});

test("never reuses a ref on the next page, and tells a stale one from one that never was", async ({ open, site }) => {
  const page = await open(`<button>Delete</button>`);
  const ref = await page.ref("Delete");
  await page.navigate(site.add("/next", `<button onclick="record(1)">Delete</button>`));
  expect(await page.ref("Delete")).not.toBe(ref);
  expect((await failure(page.click(ref))).code).toBe("stale_ref");
  expect((await failure(page.click("@e999"))).code).toBe("not_found");
  expect(site.records).toEqual([]);
});

test("keeps refs right after going back to a page in the back/forward cache", async ({ open, site }) => {
  const page = await open(
    `<button onclick="record(restored)">First</button><script>onpageshow = (event) => { restored = event.persisted; }</script>`,
  );
  const first = await page.ref("First");
  await page.navigate(site.add("/second", `<button onclick="record('second')">Second</button>`));
  const second = await page.ref("Second");
  await page.navigateBack();
  expect((await failure(page.click(second))).code).toBe("stale_ref");
  await page.click(first);
  expect(site.records).toEqual([true]);
});

test("reports a single-page route change, after which the old view's refs are stale and the menu's are not", async ({
  open,
  site,
}) => {
  const page =
    await open(`<nav><a href="/carol" onclick="history.pushState(0, '', this.href); who.textContent = 'Carol'; record('menu'); return false">Next</a></nav>
    <main><h1 id="who">Bob</h1><button onclick="record('deleted')">Delete</button></main>`);
  const [menu, button] = [await page.ref("Next"), await page.ref("Delete")];
  expect((await page.click(menu)).navigated_to).toBe(`${site.origin}/carol`);
  expect((await failure(page.click(button))).code).toBe("stale_ref");
  await page.click(menu);
  expect(site.records).toEqual(["menu", "menu"]);
});

describe("a snapshot that was given up on", () => {
  const ADDS = `<div id="added"></div><script>
    window.add = (text) => added.append(Object.assign(document.createElement("button"), { textContent: text, onclick: () => record(text) }));
  </script>`;

  test.for([
    ["its own document", "add('Delete account')"],
    ["another frame", "frames[0].add('Delete account')"],
  ])("shares no ref with what %s shows later", async ([, script], { open, site }) => {
    const page = await open(`<iframe src="${site.add("/frame", ADDS)}"></iframe>${ADDS}<p id="list"></p>
      <button>Twin</button><button>Twin</button>`);
    await page.js(`add("Keep draft"), list.innerHTML = "<p>some <b>text</b> <a href=#>link</a></p>".repeat(15000), 0`);
    // The failure's evidence has a snapshot, for which the list is too long, and a screenshot beside it.
    expect((await failure(page.click({ role: "button", name: "Twin" }))).code).toBe("ambiguous_target");
    await page.js(`list.remove(), ${script}`);
    const refs = (await page.text()).match(/@e\d+/g);
    expect(refs).toEqual([...new Set(refs)]);
    for (const name of ["Keep draft", "Delete account"]) await page.click(await page.ref(name));
    expect(site.records).toEqual(["Keep draft", "Delete account"]);
  });
});

test("keeps the ref of a field that becomes a combobox, and finds a part by the role that a snapshot shows", async ({
  open,
}) => {
  const page = await open(`<p>Outside</p><div role="main"><label>Title <input id="field"></label></div>`);
  const [ref] = (await page.text()).match(/@e\d+/);
  await page.js("field.role = 'combobox'");
  await page.fill(ref, { value: "Slipway" });
  const { text } = await page.snapshot({ within: "main" });
  await page.js("field.parentElement.htmlFor = 'widget'");
  await page.fill(ref, { value: "Quay" });
  expect([text.includes(`${ref} combobox "Title" ="Slipway"`), text.includes("Outside")]).toEqual([true, false]);
});

test("follows a disabled button to the enabled one in its place, unless that is for something else", async ({
  open,
  site,
}) => {
  const page = await open(`<dialog open><h2>Tags of run 1</h2><p id="foot"></p></dialog><script>
    window.draw = (html) => { foot.innerHTML = html.replaceAll("<button", '<button onclick="record(1)"') };
  </script>`);
  const refAfter = async (before, after) => {
    await page.js(`draw(${JSON.stringify(before)})`);
    const [{ ref }] = (await page.find({ target: { role: "button" } })).matches;
    await page.js(after);
    return ref;
  };
  const [disabled, enable] = ["<span><button disabled>Save</button></span>", `draw("<button>Save</button>")`];
  await page.click(await refAfter(disabled, enable));
  for (const [before, after] of [
    [disabled, `draw("<button>Save</button><button>Save</button>")`],
    [disabled, `${enable}; document.querySelector("h2").textContent = "Tags of model B"`],
  ])
    expect((await failure(page.click(await refAfter(before, after)))).code).toBe("stale_ref");
  expect(site.records).toEqual([1]);
});

test("keeps the ref of a field in a row when a widget takes its label", async ({ open, site }) => {
  const row = (name) =>
    `<li><b>${name}</b> <label for="${name}">Expires</label><input id="${name}" oninput="record(id)"></li>`;
  const page = await open(`<ul>${row("Edit")}${row("Move")}</ul>`);
  const [, { ref }] = (await page.find({ target: { role: "textbox" } })).matches;
  await page.js(`for (const label of document.querySelectorAll("label")) label.removeAttribute("for")`);
  await page.fill(ref, { value: "soon" });
  expect(site.records).toEqual(["Move"]);
});
