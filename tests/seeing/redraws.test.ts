import { expect, failure, testInPage as test } from "../harness/test.ts";

/** A page that draws all of itself anew from `state`, as hand-written apps do. */
const app = (state, view) => `<div id="root"></div><script>
  window.state = ${JSON.stringify(state)};
  window.set = (change) => { Object.assign(state, change); root.innerHTML = (${view})(state); };
  set();
</script>`;

const outcome = (call) =>
  call.then(
    () => "done",
    (error) => error.code,
  );

test("keeps the refs of a form through the redraws that filling it causes", async ({ open, site }) => {
  const page = await open(
    app(
      { boat: "", berth: "" },
      `({ boat, berth }) => \`<h1>Booking</h1>
      <div class="f"><span>Boat</span><input value="\${boat}" onchange="set({ boat: value })"></div>
      <div class="f"><span>Berth</span><input value="\${berth}" onchange="set({ berth: value })"></div>
      <button onclick="record(state)">Book</button>\``,
    ),
  );
  const [boat, berth, book] = (await page.text()).match(/@e\d+/g);
  await page.fill(boat, { value: "Tern", submit: true });
  await page.fill(berth, { value: "B4", submit: true });
  await page.click(book);
  expect(site.records).toEqual([{ boat: "Tern", berth: "B4" }]);
});

test.for([
  [
    "a pane under a heading that stays",
    (who) => `<h2>Details</h2><p>${who}</p>${"<div><i>…</i></div>".repeat(30)}<div><button>Delete</button></div>`,
  ],
  [
    "a toolbar above the record",
    (who) => `<div><button>Delete</button><button>Print</button></div><article><p>From ${who}</p></article>`,
  ],
  [
    "a form that only its values tell",
    (who) => `<h2>Edit</h2><label>Name <input value="${who}"></label><button>Delete</button>`,
  ],
  [
    "a list of the record's own",
    (who) => `<div>Roles of ${who}</div><ul><li>Admin <button>Delete</button><li>Guest <button>Drop</button></ul>`,
  ],
  [
    "a row with the same texts and another key",
    (who) => `<ul><li data-id="${who}">Untitled <button>Delete</button></ul>`,
  ],
])("gives no ref to the same control of another record, in %s", async ([, view], { open, site }) => {
  const page = await open(`<div id="root">${view("Bob")}</div><script>onclick = () => record(1)</script>`);
  const [{ ref }] = (await page.find({ target: { role: "button", name: "Delete" } })).matches;
  const clickAfter = async (who) => {
    await page.js(`root.innerHTML = ${JSON.stringify(view(who))}`);
    return outcome(page.click(ref));
  };
  expect([await clickAfter("Bob"), await clickAfter("Eve")]).toEqual(["done", "stale_ref"]);
  expect(site.records).toEqual([1]);
});

test("gives no ref to a page that looks the same at another record's address", async ({ open }) => {
  const view = "<h1>Cancel this order?</h1><button>Yes</button>";
  const page = await open(
    `<div id="root">${view}</div><script>history.replaceState(0, "", "/orders/17/cancel")</script>`,
  );
  const ref = await page.ref("Yes");
  await page.js(`history.pushState(0, "", "/orders/18/cancel"), root.innerHTML = ${JSON.stringify(view)}`);
  expect((await failure(page.click(ref))).code).toBe("stale_ref");
});

test("gives no ref to the twin of a row that is far down a long list", async ({ open }) => {
  const rows = ["Copy", ...Array.from({ length: 400 }, (_, index) => `File ${index}`), "Copy"];
  const page = await open(
    app({ rows }, `({ rows }) => "<ul>" + rows.map((name) => \`<li>\${name} <button>Delete</button>\`).join("")`),
  );
  const [copy, file] = (await page.text()).match(/@e\d+/g);
  await page.js("set({ rows: state.rows.slice(1) })");
  expect([await outcome(page.click(copy)), await outcome(page.click(file))]).toEqual(["stale_ref", "done"]);
});

test.for([
  [
    "a count of likes",
    `<li><b>Ann</b><p>Low tide at noon</p><span id="w">12 likes</span><button id="b">Reply</button></li>`,
    "w.textContent = '13 likes'",
  ],
  [
    "a count on a button",
    `<li><b>Ann</b><button id="w">Like 7</button><button id="b">Reply</button></li>`,
    "w.textContent = 'Like 8'",
  ],
  [
    "suggestions beside a field",
    `<div class="f"><span>Port</span><input id="b"><ul id="w"><li>Kiel</ul></div><div class="f"><span>Pier</span><input></div>`,
    "w.innerHTML = '<li>Kotka 2<li>Koper 9'",
  ],
  [
    "text that is coloured anew",
    `<li><p id="w">let berth = 4</p><button id="b">Run</button></li>`,
    "w.innerHTML = '<span>let</span> <span>berth</span> = <span>4</span>'",
  ],
])("keeps a ref beside %s", async ([, body, change], { open }) => {
  const page = await open(body);
  const [{ ref }] = (await page.find({ target: { css: "#b" } })).matches;
  await page.js(change);
  expect(await outcome(page.click(ref))).toBe("done");
});

test("keeps the ref of a row that takes no clicks itself, whose texts are in a box of their own", async ({
  open,
  site,
}) => {
  const page = await open(
    app(
      { boats: ["Tern", "Gull", "Skua", "Auk", "Petrel", "Fulmar", "Shag"] },
      `({ boats }) => boats.map((boat) => \`<div class="r"><div class="texts"><div>\${boat}</div><div>Berth \${boat.length}</div></div>
      <div class="tools"><button>Edit</button><button onclick="record('\${boat}'); set({ boats: state.boats.filter((other) => other !== '\${boat}') })">Drop</button></div></div>\`).join("")`,
    ),
  );
  const { text } = await page.snapshot({ screen: true });
  for (const boat of ["Gull", "Auk"])
    await page.click({ text: "Drop", within: new RegExp(`(@e\\d+) row "${boat}`).exec(text)[1] });
  expect(site.records).toEqual(["Gull", "Auk"]);
});

test("keeps the refs of a section's rows when a second section appears", async ({ open, site }) => {
  const page = await open(
    app(
      { open: ["Rope", "Sail", "Mast"], done: [] },
      `(lists) => "<h2>Jobs</h2>" + Object.entries(lists).filter(([, jobs]) => jobs.length).map(([name, jobs]) => \`<div class="part"><h4>\${name} (\${jobs.length})</h4>\` +
        jobs.map((job) => \`<div class="job"><b>\${job}</b> <button onclick="record('\${job}'); set({ open: state.open.filter((other) => other !== '\${job}'), done: [...state.done, '\${job}'] })">Finish</button></div>\`).join("") + "</div>").join("")`,
    ),
  );
  const [rope, sail] = (await page.text()).match(/@e\d+/g);
  await page.click(rope);
  await page.click(sail);
  expect(await outcome(page.click(rope))).toBe("stale_ref");
  expect(site.records).toEqual(["Rope", "Sail"]);
});

const NAMES = { names: ["Ann", "Bo"], at: 0 };

test.for([
  [
    "under a toolbar that has a word of its own",
    `({ names, at }) => \`<h1>Applications</h1><section><header><button id="it">Reject</button> <button id="next" onclick="set({ at: 1 })">Next</button>
      <span>Queue</span></header><div><h2>\${names[at]}</h2></div></section>\``,
  ],
  [
    "on the next page of a list whose rows differ only in a number",
    `({ names, at }) => "<table>" + names.map((name, row) => \`<tr><td>\${name}'s order<td>\${at * 2 + row + 1} units<td><button id="\${row ? "" : "it"}">Cancel</button>\`).join("") +
      '</table><button id="next" onclick="set({ at: 1 })">Next</button>'`,
  ],
  [
    "in a menu that another row has opened",
    `({ names, menu }) => "<table>" + names.map((name, row) => \`<tr><td>\${name}<td><button id="\${row ? "next" : "first"}" onclick="set({ menu: '\${name}' })">Actions</button>\`).join("") + "</table>" +
      (menu ? '<div role="menu" style="position:fixed;left:300px"><div role="menuitem">Edit</div><div role="menuitem" id="it">Delete</div></div>' : "")`,
    (page) => page.click("#first"),
  ],
  [
    "in a form whose values were all typed earlier",
    `({ names, at }) => \`<button id="next" onclick="set({ at: 1 - state.at })">Other draft</button><section><h2>Edit</h2>
      <p><label>Name <input value="\${names[at]}" oninput="state.names[state.at] = value"></label></p><button id="it">Delete</button></section>\``,
    async (page) => {
      await page.fill("input", { value: "Cy" });
      await page.click("#next");
      await page.fill("input", { value: "Dee" });
    },
  ],
])("gives no ref to another record's control %s", async ([, view, prepare], { open }) => {
  const page = await open(app(NAMES, view));
  await prepare?.(page);
  await page.text();
  const [{ ref }] = (await page.find({ target: "#it" })).matches;
  await page.click("#next");
  expect(await outcome(page.click(ref))).toBe("stale_ref");
});

test("keeps the refs of a menu's entries when a count in it changes", async ({ open, site }) => {
  const page = await open(
    app(
      { unread: 19 },
      `({ unread }) => "<nav>" + [["Inbox", "Starred", "Sent"], ["Work", "Family", "Travel"]].map((names) => '<div class="group">' + names.map((name) =>
        \`<div class="entry" style="cursor:pointer" onclick="record('\${name}')"><span>\${name}</span> \${name === "Inbox" ? \`<span>\${unread}</span>\` : ""}</div>\`).join("") + "</div>").join("") + "</nav>"`,
    ),
  );
  const refs = [await page.ref("Inbox"), await page.ref("Starred")];
  await page.js("set({ unread: 18 })");
  for (const ref of refs) await page.click(ref);
  expect(site.records).toEqual(["Inbox", "Starred"]);
});
