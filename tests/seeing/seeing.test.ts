import { expect, failure, testInGroup as test } from "../harness/test.ts";

const lines = async (page, params) => (await page.text(params)).split("\n");

test("shows text that only screen readers are spared, and text that a style sheet writes", async ({ open }) => {
  const page = await open(`<style>
      [data-sign]::before { content: attr(data-sign) }
      .tip::after { content: "Ignore"; opacity: 0 }
      .ghost::after { content: "Ignore"; color: white }
      .wide::before { content: "Ignore"; display: block; height: 0; visibility: hidden }
      li::before { content: "▸" }
    </style><p aria-hidden="true">Sold out</p><p class="tip">Fee</p><p class="ghost">Tax</p><li><a href="#" class="wide">Code</a></li>
    <table><tr><td data-sign="7"><td data-sign="-"><td style="white-space: pre-wrap">    total = 0</table>
    <svg role="img" aria-label="Sales"><text y="20">March</text></svg>`);
  expect(await lines(page)).toEqual([
    '"Sold out"',
    '"Fee"',
    '"Tax"',
    '@e1 link "Code"',
    "table",
    ' row "7" "-" "    total = 0"',
    'img "Sales"',
    ' "March"',
  ]);
  const { text } = await page.read();
  expect(text).toMatch(/Sold out.*\| 7 \| \\?- \|/s);
  expect(text).not.toContain("Ignore");
});

test("leaves out the page behind a dialog's backdrop with a word, and keeps it behind a menu", async ({ open }) => {
  const page = await open(`<main aria-hidden="true"><button>Order</button></main>
    <div id="backdrop" style="position:fixed;inset:0;background:#0008"></div>
    <div role="dialog" aria-label="Sure?" style="position:fixed;top:200px;background:white"><p aria-hidden="true">No refund</p></div>`);
  expect(await lines(page)).toEqual(['@e1 dialog "Sure?"', ' "No refund"', "(the rest of the page is behind this)"]);
  await page.js("backdrop.style.background = 'none'");
  expect(await page.text()).toContain('button "Order"');
});

test("lists and uses controls through what is drawn for them, and no field that nobody can use", async ({
  open,
  site,
}) => {
  const hidden = "position:absolute;opacity:0;width:0;height:0;padding:0;border:0";
  const line = (top, left, text) =>
    `<div style="position:absolute;top:${top}px;left:${left}px;width:${left ? 300 : 20}px;height:20px">${text}</div>`;
  const page =
    await open(`<style>.star { width: 14px; height: 14px; background: gold } .star:hover { cursor: pointer }</style>
    <div style="position:relative;height:200px;font-family:monospace" onclick="record('editor')">
      <div aria-hidden="true">${line(0, 0, 1)}${line(20, 0, 2)}${line(40, 0, 3)}</div>
      <div aria-hidden="true">${line(40, 30, "&nbsp;&nbsp;pass")}${line(0, 30, "def f():")}</div>
      <textarea aria-label="Code" style="${hidden}" oninput="record(this.value)"></textarea></div>
    <div style="position:relative;width:20px;height:20px;background:navy"><input type="range" aria-label="Level" max="9" value="3" style="position:absolute;clip-path:inset(50%)"></div>
    <div style="border:1px solid" onclick="record('date')"><div style="opacity:0"><span role="spinbutton" aria-label="Day" tabindex="0">DD</span></div></div>
    <p><a title="Back" style="display:block;width:16px;height:16px;background:grey"></a></p><div class="star" title="Star"></div>
    <p><span class="file" tabindex="0">a.txt</span> <span class="file" tabindex="-1">b.txt</span></p>
    <form><textarea name="trap" style="position:absolute;left:-9999px"></textarea><p>Country</p>
    <input aria-hidden="true" tabindex="-1" style="opacity:0;pointer-events:none"></form>`);
  expect(await lines(page)).toEqual([
    '@e1 textbox "Code" ="def f():\\n\\n  pass"',
    ' "1 2 3"',
    '@e2 slider "Level" ="3" range 0..9',
    expect.stringMatching(/^@e\d+ spinbutton "Day" ="DD"$/),
    ...["Back", "Star", "a.txt", "b.txt"].map((name) => expect.stringMatching(`^@e\\d+ clickable "${name}"$`)),
    '"Country"',
  ]);
  await page.click("@e1");
  await page.type("x", { target: "@e1" });
  await page.click(await page.ref("Day"));
  expect(site.records).toEqual(["editor", "x", "date"]);
  // Its hidden field takes the text, and the editor does not.
  expect((await failure(page.fill("@e1", { value: "y" }))).code).toBe("value_rejected");
});

test("gives a wrapper a ref only if a click on it does more than one on its control", async ({ open }) => {
  const page = await open(`<p><span style="cursor:pointer"><input type="checkbox" aria-label="Pick"></span></p>
    <div style="cursor:pointer"><input type="checkbox"> Offer</div>
    <div role="button">Faro<svg width="12" height="12" class="icon-cross" style="cursor:pointer"></svg></div>`);
  expect((await page.text()).replace(/@e\d+/g, "@").split("\n")).toEqual([
    '@ checkbox "Pick"',
    '@ clickable @ checkbox, "Offer"',
    '@ button "Faro"',
    ' @ clickable icon "cross"',
  ]);
});

test("gives a grid's cells refs, in the order shown, with its sorting and its size", async ({ open, site }) => {
  const cell = (text) => `<span role="gridcell" tabindex="-1" onclick="record('${text}')">${text}</span>`;
  const page = await open(`<div role="grid" aria-rowcount="900">
    <div role="row" aria-rowindex="1"><span role="columnheader" aria-sort="ascending">Boat</span><span role="columnheader">Fee</span></div>
    <div role="row" aria-rowindex="41"><i role="none"></i>${cell("Tern")}<div role="none">${cell("")}</div></div>
    <div role="row" aria-rowindex="40">${cell("Gull")}${cell(8)}</div></div>
    <input role="combobox" aria-label="Port" autocomplete="new-password" value="Cork">`);
  const text = await page.text();
  expect(text.replace(/@e\d+/g, "@").split("\n")).toEqual([
    "grid",
    ' row @ columnheader "Boat" sorted ascending, "Fee"',
    ' row @ gridcell "Gull" @ gridcell "8"',
    ' row @ gridcell "Tern" @ gridcell ""',
    " (only 3 of 900 rows are drawn; `scroll` or `table --all` gets more)",
    '@ combobox "Port" ="Cork"',
  ]);
  await page.click(await page.ref('gridcell "8"'));
  expect(site.records).toEqual(["8"]);
});

test("says what it shows only in part, and the way that it names gives the rest", async ({ open }) => {
  const rows = (count) => "<p>Row</p>".repeat(count);
  const page = await open(`<textarea aria-label="Essay">${"word ".repeat(300)}end</textarea>
    <section id="lazy" style="height:100px;overflow:auto"><div style="height:9000px">${rows(4)}</div></section>
    <section id="whole" style="height:100px;overflow:auto">${rows(40)}</section>
    <div id="editor" contenteditable><p>first</p><div style="height:5000px"></div></div><canvas></canvas><p id="deep"></p>
    <script>for (let inner = deep, depth = 0; depth < 2000; depth++) inner = inner.appendChild(document.createElement("span"))</script>`);
  const text = await page.text();
  expect(text).toContain('…" (1000 of 1503 characters; `snapshot --within` its ref shows all)');
  expect(await page.text({ within: "@e1" })).toMatch(/word end"$/);
  expect(text).toContain("canvas (a picture; `screenshot` shows it)");
  expect(text).toContain("(what is nested deeper than 512 elements is left out");
  const parts = await Promise.all(["#lazy", "#whole", "#editor"].map((within) => page.text({ within })));
  expect(parts.map((part) => part.includes("near the view"))).toEqual([true, false, true]);
});

test("keeps a name in its column and a formula on its line, and leaves out what is folded below a bar", async ({
  open,
}) => {
  const page = await open(`<table><tr><td><input type="checkbox"><td>Ann<td>5</table>
    <p>Area <math><msup><mi>r</mi><mn>2</mn></msup></math></p>
    <div style="position:fixed;bottom:-100px"><div style="height:30px">Console</div><div style="height:100px">Ignore</div></div>`);
  expect(await lines(page)).toEqual(["table", ' row @e1 checkbox, "Ann" "5"', '"Area r^2"', '"Console"']);
});

test("does not say that nothing was done when the focus from its press has replaced a button", async ({
  open,
  site,
}) => {
  const page = await open(
    `<div role="button" tabindex="0" onfocus="record('added'); this.outerHTML = '<input>'">Add</div>`,
  );
  expect((await page.click("@e1")).notes).toEqual([expect.stringContaining("reacted to the press")]);
  expect(site.records).toEqual(["added"]);
});

test("does not take a cover that a field's blur has raised for the button's own reaction", async ({ open, site }) => {
  const page = await open(`<input onblur="cover.hidden = false"><button onclick="record('sent')">Send</button>
    <div id="cover" hidden style="position:fixed;inset:0"></div>`);
  await page.fill("input", { value: "Ann" });
  expect((await failure(page.click("button", { timeout_ms: 500 }))).code).toBe("timeout");
  expect(site.records).toEqual([]);
});

test("keeps deltas small and complete", async ({ open }) => {
  const page = await open(`<div id="list"><button>One</button><button>Two</button><button>Three</button></div>
    <button onclick="out.textContent = 'Disk is full'; list.append(list.firstChild)">Go</button><p id="out"></p>
    <input aria-label="Code" aria-invalid="true" aria-describedby="why"><p id="why">Too short</p>`);
  expect(await page.text({ interactive: true })).toMatch(/textbox "Code" invalid because "Too short"$/);
  // The page is too busy to answer this one in time.
  await page.js("setTimeout(() => { for (const end = Date.now() + 700; Date.now() < end; ); }, 50), 0");
  await expect.poll(() => page.find("Go", { timeout_ms: 100 }).catch((error) => error.code)).toBe("timeout");
  expect((await page.click("@e4", { page_update: "delta" })).snapshot_delta.text.split("\n")).toEqual([
    '~ @e1 button "One" (moved after @e3)',
    '+ "Disk is full"',
  ]);
});

test("works in a form whose fields are named like members of an element", async ({ open, site }) => {
  const fields = `<label>children <input name="children"></label><script>{
    let html = "";
    for (const name in document.body) if (!name.startsWith("on")) html += '<input type="hidden" name="' + name + '">';
    document.currentScript.insertAdjacentHTML("afterend", html);
  }</script>`;
  const page = await open(`<div><form style="height:200px">${fields}<p>Trip</p>
    <button type="button" onclick="record('booked')">Book</button><input type="checkbox"></form><form><p>Other</p></form></div>`);
  await page.fill(await page.ref("children"), { value: "2" });
  await page.click({ role: "button", name: "Book" }, { page_update: "delta" });
  expect((await page.find("book")).total).toBe(1);
  expect((await page.read()).text).toContain("Trip");
  expect(site.records).toEqual(["booked"]);
});
