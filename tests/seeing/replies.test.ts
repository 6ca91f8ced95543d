import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, testInPage as test } from "../harness/test.ts";

const withoutRefs = (text) => text.replace(/@e\d+/g, "@");
const newsOf = async (action) => withoutRefs((await action).snapshot_delta.text);
const DELTA = { page_update: "delta" };

const CREW = `<style>.shade{position:fixed;inset:0;background:#0008}.sheet{margin:99px auto;width:240px;background:#fff}
  .menu{position:absolute;background:#fff;box-shadow:0 1px 4px #000}.menu div{cursor:pointer}</style><div id="root"></div><script>
  const state = { crew: ["Ada", "Bo", "Cy"] };
  const set = (change) => {
    const { crew, asked, menu } = Object.assign(state, change);
    root.innerHTML = "<h1>Crew</h1>" + crew.map((name) => \`<div class="r"><b>\${name}</b> <button onclick="set({ asked: '\${name}' })">Drop</button>
      <button onclick="set({ menu: '\${name}' })">More</button>\${menu === name ? '<div class="menu"><div>Call</div><div>Write</div></div>' : ""}</div>\`).join("") +
      (asked ? \`<div class="shade"><div class="sheet"><p>Drop \${asked}?</p><button onclick="record('\${asked}'); set({ asked: 0, crew: state.crew.filter((name) => name !== '\${asked}') })">Drop</button></div></div>\` : "");
  };
  set();
</script>`;

test("prints a dialog without ARIA alone, and after it only what has changed behind it", async ({ open, site }) => {
  const page = await open(CREW);
  const dropCy = await page.ref('"Cy"');
  expect(await newsOf(page.click({ text: "Drop", has_text: "Bo" }, DELTA))).toBe(
    '+ @ dialog\n   "Drop Bo?"\n   @ button "Drop"',
  );
  expect(withoutRefs(await page.text())).toBe(
    '@ dialog\n "Drop Bo?"\n @ button "Drop"\n(the rest of the page is behind this)',
  );
  expect(await page.find("Ada")).toMatchObject({ total: 0, notes: [expect.stringContaining("behind it")] });
  expect(await newsOf(page.click("text=Drop", DELTA))).toBe('- @ dialog\n- row "Bo"');
  expect(await newsOf(page.click(dropCy, DELTA))).toContain('"Drop Cy?"');
  expect(site.records).toEqual(["Bo"]);
});

test("prints a menu without ARIA under a ref of its own", async ({ open }) => {
  const page = await open(CREW);
  const { text } = (await page.click({ text: "More", has_text: "Ada" }, DELTA)).snapshot_delta;
  expect(withoutRefs(text)).toBe('+ @ popup\n   @ clickable "Call"\n   @ clickable "Write"');
  expect(await page.text({ within: /@e\d+/.exec(text)[0] })).toContain("Write");
});

test("gives another popup another ref", async ({ open }) => {
  const page =
    await open(`<button id="a" onclick="show('Call')">Phone</button><button id="b" onclick="show('Erase')">Disk</button><div id="slot"></div>
    <script>const show = (entry) => { slot.innerHTML = \`<div style="position:absolute;background:#fff;box-shadow:0 1px 4px #000"><div style="cursor:pointer">\${entry} one</div><div style="cursor:pointer">\${entry} all</div></div>\`; }</script>`);
  const popupOf = async (button) => /\+ (@e\d+) popup/.exec((await page.click(button, DELTA)).snapshot_delta.text)[1];
  expect(await popupOf("#a")).not.toBe(await popupOf("#b"));
});

test("counts the rows that an earlier screen had, up to the one that has changed", async ({ open }) => {
  const page =
    await open(`<button id="go" onclick="show(++turn % 2 ? 'Crew' : 'Boat')">Next</button><table id="list"></table><script>
    let turn = 0;
    const show = (kind) => { list.innerHTML = [..."abcdefghijkl"].map((id) => \`<tr><td>\${kind} \${id}<td>\${turn === 2 && id === "f" ? "Sunk" : "Moored at the outer pier since noon"}\`).join(""); };
    show("Boat");</script>`);
  await page.click("#go", DELTA);
  expect((await newsOf(page.click("#go", DELTA))).split("\n").slice(-3)).toEqual([
    expect.stringMatching(/lines as shown earlier, from .* to row "Boat e/),
    ' row "Boat f | Sunk"',
    expect.stringMatching(/6 lines as shown earlier, from row "Boat g.* to row "Boat l/),
  ]);
});

test("prints a new screen without the lines that stay, and names a screen that comes back by its ends", async ({
  open,
}) => {
  const page =
    await open(`<nav>${["Boats", "Crew", "Tides", "Log"].map((name) => `<button onclick="show('${name}')">${name}</button>`).join("")}</nav>
    <main id="view"></main><script>
    const show = (name) => { view.innerHTML = \`<h1>\${name}</h1>\` + [..."abcdefgh"].map((letter) => \`<p>\${name} entry \${letter} of the harbour</p>\`).join(""); };
    show("Boats");</script>`);
  const crew = (await page.click("text=Crew", DELTA)).snapshot_delta;
  expect(crew.status).toBe("full_required");
  expect(crew.text).toMatch(/^… 6 lines unchanged\n heading 1 "Crew"\n( "Crew entry . of the harbour",?\n?){8}$/);
  expect(await newsOf(page.click("text=Boats", DELTA))).toMatch(
    /^… \d+ lines unchanged\n … 9 lines as shown earlier, from heading 1 "Boats" to "Boats entry h of the harbour"$/,
  );
});

test.for([
  ["snapshot --within", (page) => page.snapshot({ within: "ul" })],
  ["find", (page) => page.find("Buoy")],
])("does not print again what %s has shown", async ([, look], { open }) => {
  const page = await open(
    `<ul id="list"><li><b>Anchor</b> <button>Use</button></ul><button id="go" onclick="note.textContent = 'Sailing'">Go</button><p id="note"></p>`,
  );
  await page.js(`list.insertAdjacentHTML("beforeend", "<li><b>Buoy</b> <button>Use</button>")`);
  await look(page);
  expect(await newsOf(page.click("#go", DELTA))).toBe('+ "Sailing"');
});

const mailbox = (
  count,
) => `<style>.m{display:flex;gap:9px;height:40px;cursor:pointer}.m .tools{display:none}.m:hover .tools{display:block}</style>
  <h1>Inbox</h1><div>${Array.from(
    { length: count },
    (
      _,
      n,
    ) => `<div class="m"><input type="checkbox"><span>Sender ${n}</span><span>Subject ${n} of the harbour news</span>
    <span class="tools">${["Archive", "Delete"].map((verb) => `<button title="${verb}" onclick="record('${verb} ${n}'); this.closest('.m').remove()">·</button>`.replace(">·<", "><svg width=9 height=9></svg><")).join("")}</span></div>`,
  ).join("")}</div>
  <h2>Storage</h2><p id="end">${"Most of it is free. ".repeat(300)}</p>`;

test.for([120, 3000])(
  "shows the screen of a list of %i rows, with their controls named once and a map of the rest",
  async (count, { open, site }) => {
    const page = await open("<p>");
    const { snapshot_text: text } = await page.navigate(site.add("/inbox", mailbox(count)), { view: "screen" });
    const shown = text.match(/^@e\d+ row "Sender \d+ \| Subject \d+ of the harbour news"$/gm).length;
    expect(text).toContain('\n(each row also has checkbox, button "Archive", button "Delete": use NAME @ ROW)\n');
    expect(text).toMatch(new RegExp(`… ${count - shown} more rows`));
    expect(text).toMatch(/"Storage"[\s\S]*`snapshot --rest`/);
    expect(countTokens(text)).toBeLessThan(1500);

    const [, row] = /(@e\d+) row "Sender 3 /.exec(text);
    expect(await newsOf(page.check(row, DELTA))).toBe(
      '~ @ row "Sender 3 Subject 3 of the harbour news" @ checkbox checked',
    );
    expect(await newsOf(page.click({ role: "button", name: "Delete", within: row }, DELTA))).toBe(
      '- @ row "Sender 3 Subject 3 of the harbour news"',
    );
    expect(site.records).toEqual(["Delete 3"]);

    const scrolled = await newsOf(page.scroll({ pages: 3, ...DELTA }));
    expect(scrolled).toMatch(/"Sender 60 /);
    expect(scrolled).not.toMatch(/"Sender 1 |^- /m);
    const rest = await page.text({ rest: true, max_tokens: 0 });
    expect(rest).toContain(`"Sender ${count - 1} `);
    expect(rest).not.toMatch(/"Sender (?:2|60) /);
  },
);

test("shows on a large page what an action changes far from the screen, and what floats out of a far part", async ({
  open,
}) => {
  const page = await open("<p>");
  await page.js(
    `document.body.innerHTML = ${JSON.stringify(`<button id="go" onclick="end.textContent = 'Counted'; bar.hidden = false">Count</button>${mailbox(800)}<div><div><p id="bar" hidden style="position:fixed;top:0;right:0">Undo</p></div></div>`)}`,
  );
  await page.snapshot({ screen: true });
  expect(await newsOf(page.click("#go", DELTA))).toBe('+ "Counted"\n+ "Undo"');
});

test("keeps every ref of a list in a snapshot, where repeated icons are named once", async ({ open, site }) => {
  const page = await open(mailbox(8));
  const text = await page.text();
  expect(text).toContain('(the refs that end each row are its checkbox, button "Archive", button "Delete")');
  await page.click(/"Sender 5".* (@e\d+) @e\d+$/m.exec(text)[1]);
  expect(site.records).toEqual(["Archive 5"]);
});

test("prints what is new by default on the command line, and nothing of it on the wire", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(
    `<input aria-label="Boat"><button onclick="said.textContent += 'Ahoy'">Hail</button><p id="said"></p>`,
  );
  const run = async (...words) => withoutRefs((await browser.cli([...words, "-s", page.id])).stdout);
  expect(await run("fill", "label=Boat", "Tern")).toBe('ok @ textbox "Boat" ="Tern"\n');
  expect(await run("click", "text=Hail")).toBe('ok @ button "Hail"\n+ "Ahoy"\n');
  expect((await page.click("text=Hail")).snapshot_delta).toBeUndefined();
  const url = site.add("/next", "<h1>Next</h1>");
  expect(await run("navigate", url)).toBe(`${url}\nheading 1 "Next"\n`);
  expect((await page.navigate(url)).snapshot_text).toBeUndefined();
});

test("keeps what a quiet command has changed for the next reply, also if that is an error", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(CREW);
  await page.text();
  const run = (...words) => browser.cli([...words, "-s", page.id]);
  expect(await run("click", "text=More", "--has-text", "Bo", "-q")).toMatchObject({ code: 0, stdout: "" });
  const { code, stderr } = await run("click", "text=Telephone");
  expect(code).toBe(4);
  expect(withoutRefs(stderr)).toMatch(/^error: .*Telephone.*@ clickable "Call"/s);
  expect((await run("snapshot", "--incremental")).stdout).not.toContain("Call");
  await run("click", "text=More", "--has-text", "Cy", "-q");
  expect(withoutRefs((await run("click", "text=Drop")).stderr)).toMatch(/^error: .* matches 3 .*@ clickable "Call"/s);
  expect(site.records).toEqual([]);
});

test("takes the button of the innermost row that has the text", async ({ open, site }) => {
  const row = (name) => `<li><b>${name}</b> <button onclick="record('${name}')">Edit</button></li>`;
  const deck = (name, ...crew) =>
    `<li><h2>${name}</h2><button onclick="record('${name}')">Edit</button><ul>${crew.map(row).join("")}</ul></li>`;
  const page = await open(`<ul>${deck("Bridge", "Ada", "Bo")}${deck("Galley", "Cy", "Di")}</ul>`);
  await page.click({ role: "button", name: "Edit", has_text: "Bo" });
  await expect.poll(() => site.records).toEqual(["Bo"]);
});

test("chooses in a dialog's dropdown that stays open, and leaves the dialog open", async ({ open, site }) => {
  const page =
    await open(`<style>.shade{position:fixed;inset:0;background:#0008}.sheet{margin:99px auto;width:240px;height:200px;background:#fff}
    #units{position:absolute;background:#fff;box-shadow:0 1px 4px #000}.select,#units div{cursor:pointer}</style><p>Stock</p>
    <div class="shade" id="shade"><div class="sheet"><h2>Order</h2><div class="select" id="unit" onclick="units.hidden = !units.hidden">Unit</div>
    <div id="units" hidden><div>Crates</div><div>Sacks</div></div><button onclick="record(unit.textContent)">Send</button></div></div>
    <script>units.onclick = ({ target }) => unit.textContent = target.textContent;
    onkeydown = ({ key }) => key === "Escape" && shade.remove()</script>`);
  await page.select("#unit", { values: ["Sacks"] });
  await page.click("text=Send");
  await expect.poll(() => site.records).toEqual(["Sacks"]);
});

test("counts the menus that an earlier page of the site had, and prints its messages and fields again", async ({
  open,
  site,
}) => {
  const MENU = ["Home", "Boats", "Crew", "Tides", "Fees", "Help"];
  const pageWith = (menu) =>
    `<nav>${menu.map((name) => `<a href="/next" onclick="record('${name}')" style="display:block">${name}</a>`).join("")}</nav>
    <p>Saved.</p><input aria-label="Name">`;
  const next = site.add("/next", pageWith(MENU));
  const page = await open(pageWith(MENU));
  await page.snapshot({ screen: true });
  const own = '"Saved."\n@ textbox "Name"';
  expect(withoutRefs((await page.navigate(next, { view: "screen" })).snapshot_text)).toBe(
    `… 7 lines as on an earlier page, "Home" to "Help" (their old refs are stale: use their words)\n${own}`,
  );
  expect(await newsOf(page.click("text=Tides", DELTA))).toMatch(/^… 7 lines as on an earlier page/);
  expect(site.records).toEqual(["Tides"]);
  expect(await page.text()).toContain('link "Crew"');
  const lacking = site.add("/lacking", pageWith(MENU.filter((name) => name !== "Crew")));
  expect((await page.navigate(lacking, { view: "screen" })).snapshot_text).toContain('link "Boats"');
});

test("leaves out the options of a select that has only changed its value", async ({ open }) => {
  const page = await open(`<select aria-label='Port options "x"'><option>Kiel<option>Riga</select>`);
  await page.text();
  expect(await newsOf(page.select("select", { values: ["Riga"], ...DELTA }))).toBe(
    '~ @ combobox "Port options \\"x\\"" ="Riga"',
  );
});

test("tells what the page has announced and asked, also for a quiet command", async ({ open, browser }) => {
  const page = await open(
    `<button onclick="confirm('Sure?') || (said.textContent = 'Nothing was saved')">Save</button><p role="alert" id="said"></p>`,
  );
  const { stdout, stderr } = await browser.cli(["click", "text=Save", "-q", "-s", page.id]);
  expect(stdout).toBe("");
  expect(stderr).toMatch(/announced: "Nothing was saved"\nconfirm dialog "Sure\?" dismissed/);
});

test("does not choose between records by a whole match, and finds a confirmation only in a dialog", async ({
  open,
  site,
}) => {
  const page =
    await open(`<table>${["Delete", "Delete for good"].map((label, at) => `<tr><td>Boat ${at}<td><button onclick="record(${at})">${label}</button>`).join("")}</table>
    <label>City <input></label><label>City (optional) <input></label>`);
  await expect(page.click("text=Delete")).rejects.toMatchObject({ code: "ambiguous_target" });
  await expect(page.fill("label=City", { value: "Oslo" })).rejects.toMatchObject({ code: "ambiguous_target" });
  await expect(page.click({ text: "for good", within: "dialog" }, { timeout_ms: 300 })).rejects.toMatchObject({
    code: "timeout",
  });
  const crew = await open(CREW);
  await crew.click({ text: "Drop", has_text: "Bo" });
  await crew.click({ role: "button", name: "Drop", within: "dialog" });
  expect(site.records).toEqual(["Bo"]);
});

test("prefers words at their start to the same letters inside another word", async ({ open, site }) => {
  const page = await open(
    ["Emergency", "Merge and fix"].map((label) => `<button onclick="record(textContent)">${label}</button>`).join(""),
  );
  await page.click("text=Merge");
  await page.click("text=gency");
  await expect(page.click("text=Gen", { timeout_ms: 300 })).rejects.toMatchObject({ code: "timeout" });
  expect(site.records).toEqual(["Merge and fix", "Emergency"]);
});

test("does not take a button for a part of the text that it is near", async ({ open, site }) => {
  const page = await open(`<div><span>Note deleted</span> <button onclick="record('closed')">×</button></div>`);
  await expect(page.click({ role: "button", name: "Delete" }, { timeout_ms: 300 })).rejects.toMatchObject({
    code: "timeout",
  });
  await page.click({ role: "button", name: "Note deleted" });
  expect(site.records).toEqual(["closed"]);
});

test("takes the tools that a row shows under the pointer for no popup", async ({ open }) => {
  const page =
    await open(`<style>li{position:relative;height:30px}.tools{display:none;position:absolute;right:0;top:0;background:#fff;box-shadow:0 1px 4px #000}li:hover .tools{display:block}</style>
    <ul>${["Tern", "Gull"].map((name) => `<li><b id="${name}">${name}</b><div class="tools"><button>Moor</button><button>Sell</button></div>`).join("")}</ul>`);
  await page.text();
  expect(await newsOf(page.click("#Tern", DELTA))).toBe("");
});

test("finds a text of a row also when a field deep inside that row matches too", async ({ open }) => {
  const deep = (inner, depth) =>
    depth ? `<div class="box">${deep(inner, depth - 1)}</div><div class="box"></div>` : inner;
  const page = await open(
    `<ul>${[42, 43].map((sum) => `<li>${deep(`<input value="print(fee)">`, 5)}<p>fee ${sum}</p>`).join("")}</ul>`,
  );
  expect(JSON.stringify((await page.find("fee")).matches)).toMatch(/fee 42.*fee 43/);
});

test("names the controls that the rows of find repeat once, unless it was asked for them", async ({ open }) => {
  const row = (n) => `<li><b>Mooring ${n}</b> <i>paid</i> <button>Edit</button> <button>Archive</button></li>`;
  const page = await open(`<ul>${[1, 2, 3, 4, 5, 6, 7].map(row).join("")}</ul>`);
  const [byText] = (await page.find("paid")).matches;
  expect(withoutRefs(byText.row)).toBe('@ row "Mooring 1 paid"');
  expect(byText.legend).toContain('button "Edit", button "Archive"');
  const [byControl] = (await page.find("Archive")).matches;
  expect(byControl.row).toContain(`${byControl.ref} button "Archive"`);
  expect(byControl.legend).toBeUndefined();
});

test("gives only the beginning of a row that comes back with new refs, unless another begins alike", async ({
  open,
}) => {
  const page = await open(`<button id="go" onclick="show()">Next</button><div id="root"></div><script>
    let turn = 0;
    const REMARK = "lies at the outer pier until the harbour master has seen its papers";
    const rows = [["Aurora", REMARK], ["Borealis", REMARK], ["Twin", REMARK + " today"], ["Twin", REMARK + " on Monday"]];
    const show = () => { root.innerHTML = "<h2>Harbour " + "AB"[turn++] + "</h2><table>" +
      rows.map(([name, remark]) => \`<tr><td>\${name}<td>\${remark}<td><button>Move</button>\`).join("") + "</table>"; };
    show();</script>`);
  await page.text();
  const news = await newsOf(page.click("#go", DELTA));
  expect(news).toMatch(/row "Aurora lies at the outer pier until[^"|]*…" @ button "Move"/);
  expect(news).toMatch(/has seen its papers today".*\n.*has seen its papers on Monday"/);
});

test("lists the options of a drawn dropdown until one is chosen", async ({ open }) => {
  const page = await open(`<div style="position: relative; width: 200px">
    <div id="shown" class="dropdown-trigger" style="cursor: pointer" onclick="list.hidden = false">Pick a port ▾</div>
    <div id="list" hidden style="position: absolute; cursor: pointer" onclick="shown.textContent = event.target.textContent + ' ▾'; list.hidden = true">
      <div data-value="">Pick a port</div><div><b>Kiel</b> <i>Germany</i></div><div hidden>Secret</div><div style="font-size: 0">Tiny</div><div>Riga</div></div></div>`);
  expect(withoutRefs(await page.text())).toBe('@ clickable "Pick a port ▾" options "Kiel" "Riga"');
  await page.do({ steps: ["Pick a port=Riga"] });
  expect(withoutRefs(await page.text())).toBe('@ clickable "Riga ▾"');
});
