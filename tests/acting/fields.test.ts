import { expect, failure, testInPage as test } from "../harness/test.ts";

/** A quantity that the app cuts down to its stock when the field loses the focus. */
const CLAMPED = (delay) => `<form onsubmit="record(this.n.value); return false">
  <label>Quantity <input name="n" onblur="const fix = () => { this.value = Math.min(this.value, 10) }; ${delay ? `setTimeout(fix, ${delay})` : "fix()"}"></label>
  <button>Order</button></form>`;

test.for([0, 40])("a value that changes %i ms after blur does not get the click", async (delay, { open, site }) => {
  const page = await open(CLAMPED(delay));
  await page.fill("input", { value: "25" });
  const { code, message } = await failure(page.click("button"));
  expect([code, message]).toEqual(["value_rejected", expect.stringContaining('it holds "10"')]);
  expect(site.records).toEqual([]);
  await page.click("button");
  await page.fill("input", { value: "7" });
  await page.click("button");
  expect(site.records).toEqual(["10", "7"]);
});

test("a value that is only reformatted on blur gets its click", async ({ open, site }) => {
  const page = await open(
    `<input aria-label="Price" onblur="this.value = Number(this.value).toFixed(2)"><button onclick="record(document.querySelector('input').value)">Save</button>`,
  );
  await page.fill("input", { value: "12.5" });
  await page.click("button");
  expect(site.records).toEqual(["12.50"]);
});

test.for(["keyup", "input"])("fill lists suggestions that a server sends after %s", async (type, { open, site }) => {
  site.add("/ports", (_, response) => setTimeout(() => response.end('["Oslo","Osaka"]'), 250));
  const page =
    await open(`<input role="combobox" aria-label="Port" aria-controls="list"><ul id="list" role="listbox"></ul>
    <script>
      document.querySelector("input").addEventListener("${type}", async () => {
        const ports = await (await fetch("/ports")).json();
        list.innerHTML = ports.map((port) => "<li role=option onclick=record(this.textContent)>" + port).join("");
      });
    </script>`);
  const { suggestions } = await page.fill("input", { value: "Os" });
  expect(suggestions.map(({ name }) => name)).toEqual(["Oslo", "Osaka"]);
  await page.click(suggestions[1].ref);
  expect(site.records).toEqual(["Osaka"]);
});

const CODE_BOXES = `<fieldset>${'<input maxlength="1" size="1">'.repeat(5)}</fieldset><script>
  const boxes = [...document.querySelectorAll("input")];
  for (const box of boxes)
    box.oninput = () => {
      if (box.value) setTimeout(() => box.nextElementSibling?.focus(), 30);
      if (boxes.every(({ value }) => value)) record(boxes.map(({ value }) => value).join(""));
    };
</script>`;

test("code boxes that move the focus late get each code whole, and once", async ({ open, site }) => {
  const page = await open(CODE_BOXES);
  await page.type("11220", "input:first-child");
  await page.fill("fieldset", { value: "90 417" });
  await page.fill("input:first-child", { value: "35353" });
  expect((await failure(page.fill("fieldset", { value: "123456" }))).message).toContain("there are 5 boxes");
  expect(site.records).toEqual(["11220", "90417", "35353"]);
});

test("select fails when the page puts another option in place of the choice", async ({ open }) => {
  const page =
    await open(`<button role="combobox" aria-label="Size" aria-controls="list" onclick="list.hidden = false">S</button>
    <ul id="list" role="listbox" hidden style="position: absolute" onclick="this.hidden = true; this.previousElementSibling.textContent = 'M'">
    <li role="option">S<li role="option">M<li role="option">XL</ul>`);
  const { code, message } = await failure(page.select("button", { values: ["XL"] }));
  expect([code, message]).toEqual(["value_rejected", expect.stringContaining('it shows "M"')]);
});

test("select takes no option for a part of its text", async ({ open, site }) => {
  const page = await open(
    `<ul role="listbox" aria-label="Country" onclick="event.target.ariaSelected = true; record(event.target.textContent)"><li role="option">Nigeria</li><li role="option">Niger</li></ul>`,
  );
  expect((await failure(page.select("ul", { values: ["Nige"] }))).hint).toContain('"Nigeria", "Niger"');
  await page.select("ul", { values: ["Niger"] });
  expect(site.records).toEqual(["Niger"]);
});

test.for([
  ["a native list", (labels) => `<select onchange="record(value)"><option>${labels.join("<option>")}</select>`],
  [
    "a drawn one in a cell",
    (
      labels,
    ) => `<table><tr><td><div class="dropdown" style="cursor:pointer" onclick="list.hidden = !list.hidden"><span id="shown">${labels[0]}</span> ▾</div>
      <div id="list" hidden style="position:absolute;background:#fff" onclick="hidden = true; record(shown.textContent = event.target.textContent)"><div>${labels.join("</div><div>")}</div></div></table>`,
  ],
])("select takes a label without its remark only if one option fits, in %s", async ([, html], { open, site }) => {
  const page = await open(html(["Nobody", "Ann Lee (Physician)", "Bo - Nurse", "Bo, the porter", "Guinea-Bissau"]));
  for (const value of ["Ann", "Bo", "Guinea"])
    expect((await failure(page.select("select,#shown", { values: [value] }))).message).toContain("has no option");
  expect((await page.select("select,#shown", { values: ["ann lee"] })).selected_labels).toEqual([
    "Ann Lee (Physician)",
  ]);
  expect(site.records).toEqual(["Ann Lee (Physician)"]);
});

test("select does not click a chosen option, which would take it back", async ({ open, site }) => {
  const page =
    await open(`<button role="combobox" aria-label="Size" aria-controls="list" onclick="list.hidden = false">M</button>
    <ul id="list" role="listbox" hidden style="position: absolute" onclick="record('toggled')">
    <li role="option">S<li role="option" aria-selected="true">M</ul><script>onkeydown = () => (list.hidden = true)</script>`);
  expect((await page.select("button", { values: ["M"] })).selected_labels).toEqual(["M"]);
  expect(site.records).toEqual([]);
});

test("select finds an option far down a list that draws its rows late", async ({ open, site }) => {
  const page = await open(`<div id="list" role="listbox" aria-label="Berth" style="height: 200px; overflow: auto">
    <div id="rows" style="position: relative; height: 12000px"></div></div><script>
      let chosen;
      const draw = () => {
        const first = Math.floor(list.scrollTop / 20);
        const row = (_, at) => \`<div role="option" aria-selected="\${chosen === first + at}" onclick="record(chosen = \${first + at}); draw()"
          style="position: absolute; height: 20px; top: \${(first + at) * 20}px">Berth \${first + at}</div>\`;
        rows.innerHTML = Array.from({ length: 11 }, row).join("");
      };
      list.onscroll = () => setTimeout(draw, 60);
      draw();
    </script>`);
  await page.select("#list", { values: ["Berth 523"] });
  expect(site.records).toEqual([523]);
});

test("a slider whose input has a hiding box of its own has a ref, and takes a value", async ({ open, site }) => {
  const page = await open(`<div style="position: relative; width: 20px; height: 20px; background: navy">
    <div style="position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)"><input type="range" aria-label="Fuel" onchange="record(this.value)"></div></div>`);
  await page.fill(await page.ref('slider "Fuel'), { value: "52" });
  expect(site.records.at(-1)).toBe("52");
});

test("press repeats a key", async ({ open }) => {
  const page = await open(`<input type="number" value="1">`);
  await page.press("ArrowUp", "input", { repeat: 12 });
  expect(await page.js("document.querySelector('input').value")).toBe("13");
});

test("type goes on in another site's frame after a Tab", async ({ open, site }) => {
  site.add("/card", `<input aria-label="Card" oninput="record(this.value)">`);
  const page = await open(`<input aria-label="Name"><iframe src="${site.otherOrigin}/card"></iframe>`);
  await page.waitFor({ label: "Card" });
  await page.type("Ann\t4242", { label: "Name" });
  expect(site.records.at(-1)).toBe("4242");
});

test("a field that only a picker sets, and a disabled one, fail with their cause and not with the timeout", async ({
  open,
}) => {
  const page = await open(
    `<input id="day" aria-label="Day" readonly aria-haspopup="dialog"><button disabled>Book</button>`,
  );
  const errors = [await failure(page.fill("#day", { value: "2027-03-09" })), await failure(page.click("button"))];
  expect(errors.map(({ data }) => data.reason)).toEqual(["element_not_editable", "element_disabled"]);
  expect(errors[0].hint).toContain("click");
  for (const { data } of errors) expect(data.elapsed_ms).toBeLessThan(25_000);
});

test("the hint for a covered control names no control that does something else than close", async ({ open }) => {
  const covered = async (controls) => {
    const page = await open(
      `<button id="save">Save</button><div role="dialog" aria-label="Labels" style="position: fixed; inset: 0; background: white">${controls}</div>`,
    );
    return (await failure(page.click("#save", { timeout_ms: 400 }))).hint;
  };
  const harmful = `<button>Clear labels</button><button>Close account</button><button>Accept</button><ul><li>bug <button>×</button></ul>`;
  expect(await covered(harmful)).not.toMatch(/Clear|account|Accept|×/);
  expect(await covered(`${harmful}<button>Close</button>`)).toMatch(/^[^"]*"Close"[^"]*$/);
});

test("wait-for holds when a text is there twice, and assert stays strict", async ({ open }) => {
  const page = await open("<p hidden>Saved</p><p>Saved</p><p>Saved</p>");
  await page.waitFor({ text: "Saved" });
  expect((await failure(page.assert({ text: "Saved" }, { visible: true, timeout_ms: 300 }))).code).toBe(
    "ambiguous_target",
  );
});
