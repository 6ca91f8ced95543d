import { text } from "node:stream/consumers";
import { expect, failure, testInPage as test } from "../harness/test.ts";

const refusing = (site, ms = 300) =>
  site.add("/save", (_, response) => setTimeout(() => response.writeHead(401).end(), ms));
const SAVE = `const save = () => fetch("/save", { method: "POST" });`;

test("fails when the server refuses a tick and the page takes it back", async ({ open, site }) => {
  const url = refusing(site);
  const page = await open(`<label><input type="checkbox" id="c"> Pay</label>
    <script>${SAVE} c.onchange = () => save().then(() => { c.checked = false })</script>`);
  expect(await failure(page.check("label=Pay"))).toMatchObject({
    code: "value_rejected",
    data: { failed_requests: [{ method: "POST", url, status: 401 }] },
  });
});

test("does not confirm what Enter has sent to a server that refuses it", async ({ open, site }) => {
  refusing(site);
  const page = await open(
    `<form id="f"><input></form><script>${SAVE} f.onsubmit = (event) => { event.preventDefault(); save() }</script>`,
  );
  expect(await page.fill("input", { value: "Thanks", submit: true })).toMatchObject({
    verified: "unverified",
    failed_requests: [{ status: 401 }],
  });
});

test("tells in the next reply of a refusal that comes after the budget", async ({ open, site }) => {
  refusing(site, 1200);
  const page = await open(`<label>Name <input id="n" value="Wren"></label>
    <script>${SAVE} n.oninput = () => save().then(() => { n.value = "Wren"; record("undone") })</script>`);
  expect((await page.fill("#n", { value: "Kestrel", timeout_ms: 1000 })).verified).toBe("unverified");
  await expect.poll(() => site.records).toEqual(["undone"]);
  expect(await page.evaluate("1")).toMatchObject({
    failed_requests: [{ status: 401 }],
    notes: [expect.stringMatching(/earlier value is lost: textbox "Name".*"Wren"/)],
  });
});

test("holds back a click, once, when a later redraw has wiped a field", async ({ open, site }) => {
  const page = await open(`<div id="box"></div><button onclick="record(city.value)">Save</button><script>
    const draw = () => { box.innerHTML = '<label>City <input id="city"></label><label>Zip <input id="zip" oninput="draw()"></label>' };
    draw()</script>`);
  await page.fill("label=City", { value: "Oslo" });
  await failure(page.fill("label=Zip", { value: "0150" }));
  expect((await failure(page.click("button"))).message).toMatch(/held back: textbox "City"/);
  expect(site.records).toEqual([]);
  await page.click("button");
  expect(site.records).toEqual([""]);
});

test("says of a right click that it went ahead, and of the value that it is lost", async ({ open, site }) => {
  const page = await open(`<input aria-label="City" onblur="value = ''">
    <button oncontextmenu="record('menu'); return false">Boat</button>`);
  await page.fill("label=City", { value: "Oslo" });
  const { notes } = await page.click("button", { button: "right" });
  expect([site.records, notes]).toEqual([["menu"], expect.arrayContaining([expect.stringContaining('"City"')])]);
});

test("does not hold back a click because a radio button has given way to another", async ({ open, site }) => {
  const page =
    await open(`<label><input type="radio" name="r"> Red</label><label><input type="radio" name="r"> Blue</label>
    <button onclick="record('saved')">Save</button>`);
  await page.check("label=Red");
  expect((await page.check("label=Blue")).notes).toBeUndefined();
  await page.click("button");
  expect(site.records).toEqual(["saved"]);
});

test("does not confirm a tick by the ticked row that takes its place", async ({ open }) => {
  const page = await open(`<ul id="list"></ul><script>
    const draw = (names) => { list.innerHTML = names.map((name, at) => \`<li><b>\${name}</b> <label><input type="checkbox" \${name === "Ann" ? "" : "checked"}> Done</label>\`).join("") };
    draw(["Ann", "Bo"]); list.onchange = () => draw(["Bo", "Cy"])</script>`);
  expect((await page.check({ role: "checkbox", has_text: "Ann" })).verified).toBe("unverified");
});

test("takes a list that acts and resets itself, but not one that only resets", async ({ open }) => {
  const page =
    await open(`<select id="acts" onchange="rows.append('Filter on ' + value); value = ''"><option><option>Priority</select>
    <select id="resets" onchange="value = ''"><option><option>Priority</select><p id="rows"></p>`);
  expect(await page.select("#acts", { values: ["Priority"], page_update: "delta" })).toMatchObject({
    verified: "unverified",
    snapshot_delta: { text: expect.stringContaining("Filter on Priority") },
  });
  expect((await failure(page.select("#resets", { values: ["Priority"] }))).code).toBe("value_rejected");
});

test.for(["keydown", "keypress"])("types key by key into a mask that is driven by %s", async (type, { open, site }) => {
  const page = await open(`<input id="phone"><button onclick="record(digits)">Save</button><script>let digits = "";
    phone.addEventListener("${type}", (event) => { if (!/^\\d$/.test(event.key)) return; event.preventDefault(); digits += event.key; phone.value = digits.replace(/(...)(?=.)/g, "$1 ") });
    phone.addEventListener("keydown", ({ key }) => { if (key === "Backspace") digits = "" })</script>`);
  expect(await page.fill("#phone", { value: "202555014" })).toMatchObject({
    verified: "confirmed",
    value: "202 555 014",
  });
  await page.click("button");
  expect(site.records).toEqual(["202555014"]);
});

test("says what a mask has made of a date", async ({ open, browser }) => {
  const page = await open(`<input oninput="value = value.replace(/\\D/g, '').replace(/(..)(?=.)/g, '$1/')">`);
  const { stdout } = await browser.cli(["fill", "input", "3/9/2027", "--page-update", "none", "--session", page.id]);
  expect(stdout).toContain('holds="39/20/27"');
  expect(stdout).toContain("note: unverified: the field has regrouped the digits");
});

const CHAT = `<div id="box" role="textbox" contenteditable style="white-space:pre-wrap">x</div><script>box.textContent = "";
  box.onkeydown = (event) => { if (event.key !== "Enter" || event.shiftKey) return; event.preventDefault(); record(box.innerText); box.textContent = "" }</script>`;

test("types a line break inside a chat message, and says that the last one was Enter", async ({ open, site }) => {
  const page = await open(CHAT);
  expect((await page.type("Hi all,\nroom 4B\n", "#box")).notes).toEqual([
    expect.stringContaining("Enter was pressed for 1 line break"),
  ]);
  expect(site.records).toEqual(["Hi all,\nroom 4B"]);
});

test("leaves a dialog open whose dropdown stays open after the choice", async ({ open, site }) => {
  const page =
    await open(`<dialog id="d" onclose="record('closed')"><button id="b" role="combobox" aria-expanded="false" aria-controls="l">None</button>
    <div id="l" role="listbox" hidden style="position:absolute;background:#fff"><div role="option">Kiel</div><div role="option">Riga</div></div><p style="height:99px">Port</p></dialog><script>
    d.showModal(); b.onclick = () => { b.ariaExpanded = !(l.hidden = !l.hidden) }; l.onclick = ({ target }) => { b.textContent = target.textContent }</script>`);
  expect((await page.select("#b", { values: ["Riga"] })).verified).toBe("confirmed");
  expect(await page.js("[d.open, l.hidden]")).toEqual([true, true]);
  expect(site.records).toEqual([]);
});

test("searches with fewer words where the whole label finds nothing", async ({ open, site }) => {
  const page =
    await open(`<input id="q" role="combobox" aria-controls="l"><div id="l" role="listbox" style="position:absolute"></div><script>
    const people = { Ann: "Ann Lee (Physician)", Anna: "Anna Berg (Nurse)" };
    q.oninput = () => { l.innerHTML = Object.keys(people).filter((name) => name.startsWith(q.value)).map((name) => \`<div role="option">\${people[name]}</div>\`).join("") };
    l.onclick = ({ target }) => { record(q.value = target.textContent); l.innerHTML = "" }</script>`);
  expect((await page.select("#q", { values: ["Ann Lee"] })).selected_labels).toEqual(["Ann Lee (Physician)"]);
  expect(site.records).toEqual(["Ann Lee (Physician)"]);
});

test.for([
  ["confirmed", "zone.append(card)"],
  ["unverified", "log.append('Not allowed')"],
])("says %s of a drop to which the page answers with %s", async ([verified, answer], { open }) => {
  const page =
    await open(`<p id="card" style="user-select:none">Hull</p><div id="zone" style="height:80px">Done</div><p id="log"></p>
    <script>card.onpointerdown = () => { zone.onpointerup = () => ${answer} }</script>`);
  expect((await page.drag("#card", { to: "#zone" })).verified).toBe(verified);
});

test("asks which is meant when one option's value is another's label", async ({ open }) => {
  const page = await open('<select><option value="4">3</option><option value="5">4</option></select>');
  expect((await failure(page.select("select", { values: ["4"] }))).hint).toContain("--by label");
  expect((await page.select("select", { values: ["4"], by: "label" })).selected_values).toEqual(["5"]);
  expect((await page.select("select", { values: ["4"], by: "value" })).selected_labels).toEqual(["3"]);
});

test("unticks a box that stands for a mix", async ({ open }) => {
  const page = await open('<input type="checkbox" id="all"><script>all.indeterminate = true</script>');
  expect((await page.uncheck("#all")).verified).toBe("confirmed");
  expect(await page.js("[all.checked, all.indeterminate]")).toEqual([false, false]);
});

test("fails when typed keys are lost", async ({ open }) => {
  const page = await open(
    `<input id="a" oninput="value = value.replace('a', '')"><input id="b"><input id="c" oninput="value = value.replace(/:$/, ':(')">`,
  );
  expect((await failure(page.type("harbour", "#a"))).message).toContain('"hrbour"');
  expect((await page.type("title:tides", "#c")).notes).toEqual(['unverified: the field holds "title:(tides"']);
  expect((await page.type("harbour", "#b")).verified).toBe("confirmed");
});

test.for([
  ["another request to its address succeeds", `post("save").then(() => post("load"))`],
  ["it is sent on to a login", `post("moved")`],
  [
    "a red toast follows its success",
    `post("load").then(() => document.body.insertAdjacentHTML("beforeend", '<p style="position:fixed;bottom:0;color:#fff;background:#c22">Not saved</p>'))`,
  ],
])("does not confirm a save that has failed although %s", async ([, save], { open, site }) => {
  site.add("/rpc", async (request, response) => {
    const status = { "op=save": 500, "op=moved": 302, "op=load": 200 }[await text(request)];
    response.writeHead(status, { location: site.add("/login", "Log in") }).end();
  });
  const page = await open(`<form><input id="a"><input></form><script>
    const post = (op) => fetch("/rpc", { method: "POST", body: new URLSearchParams({ op }) }); a.oninput = () => ${save}</script>`);
  expect((await page.fill("#a", { value: "x" })).verified).toBe("unverified");
});

test("does not hold back a click after a field has made a tag of its text", async ({ open, site }) => {
  const page = await open(`<p id="tags"></p><form><input id="to" onblur="tags.append(value); value = ''"><input></form>
    <button onclick="record(tags.textContent)">Send</button>`);
  await page.fill("#to", { value: "ann@example.test" });
  await page.click("button");
  expect(site.records).toEqual(["ann@example.test"]);
});
