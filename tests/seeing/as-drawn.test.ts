import { expect, failure, testInPage as test } from "../harness/test.ts";

const linesOf = async (page) => (await page.text()).replace(/@e\d+ /g, "").split("\n");

const SWITCH = `<style>.s{position:relative;width:40px;height:20px;border-radius:10px;background:#aaa;cursor:pointer}
  .s::after{content:"";position:absolute;left:0;width:20px;height:20px;border-radius:50%;background:#fff;transition:transform 2s}
  .s.x::after{transform:translateX(20px)}.r{display:flex}</style>`;

test("tells a switch by its knob, also while that is sliding, and sets it with check", async ({ open, site }) => {
  const row = (name, extra = "") =>
    `<div class="r"><span>${name}</span><div class="s ${extra}" onclick="record(['${name}', classList.toggle('x')])"></div></div>`;
  const page = await open(SWITCH + row("Alerts", "x") + row("Digest"));
  expect(await linesOf(page)).toEqual(['clickable near "Alerts" looks on', 'clickable near "Digest" looks off']);
  for (const label of ["Alerts", "Digest"]) await page.check({ label });
  expect(site.records).toEqual([["Digest", true]]);
});

test("does not call a drawn switch set that the page has left as it was", async ({ open }) => {
  const page = await open(`${SWITCH}<div class="r"><span>Alerts</span><div class="s"></div></div>`);
  expect((await failure(page.check("label=Alerts"))).code).toBe("value_rejected");
});

test("says which of its peers is painted differently, and not the one under the pointer", async ({ open }) => {
  const page =
    await open(`<style>b{cursor:pointer}b:hover{background:#eee}b.k{background:navy;color:#fff}.no{opacity:.4;cursor:not-allowed}
    .m{cursor:pointer}.m.u span{font-weight:700}.q{cursor:pointer}.q i{display:inline-block;width:14px;height:14px;border:1px solid}.q.y i{background:teal}</style>
    <div><b class="t">Day</b> <b class="t k">Week</b> <b class="t" id="over">Month</b></div><div><button class="no">XL</button></div>
    <div>${["u", "", ""].map((extra, n) => `<div class="m ${extra}"><div><span>Ann ${n}</span></div><div>a</div><div>b</div><div>c</div></div>`).join("")}</div>
    <div><div class="q y"><i></i> Fuel</div><div class="q"><i></i> Water</div></div>
    <p>Was <span style="text-decoration:line-through">9 €</span> now 7 €</p>
    <div style="height:8px;background:#ddd"><div style="width:40%;height:8px;background:green"></div></div>`);
  await page.hover("#over");
  expect(await linesOf(page)).toEqual([
    'clickable "Day"',
    'clickable "Week" highlighted',
    'clickable "Month"',
    'button "XL" looks disabled',
    'row bold "Ann 0" "a" "b" "c"',
    'row "Ann 1" "a" "b" "c"',
    'row "Ann 2" "a" "b" "c"',
    'clickable "Fuel" looks on',
    'clickable "Water" looks off',
    '"Was ~~9 €~~ now 7 €"',
    "bar 40%",
  ]);
});

test("reads the role and state that a custom element declares through its internals", async ({ open, site }) => {
  const page = await open(`<tick-box>Insured</tick-box><script>
    customElements.define("tick-box", class extends HTMLElement {
      connectedCallback() {
        const own = Object.assign(this.attachInternals(), { role: "checkbox", ariaChecked: "false" });
        this.tabIndex = 0;
        this.onclick = () => setTimeout(() => record(own.ariaChecked = String(own.ariaChecked !== "true")), 300);
      }
    });</script>`);
  for (let time = 0; time < 2; time++) await page.check({ role: "checkbox", name: "Insured" });
  expect(await linesOf(page)).toEqual(['checkbox "Insured" checked']);
  expect(site.records).toEqual(["true"]);
});

test("names icons by their titles and their fonts' words, and takes those names as targets", async ({ open, site }) => {
  const page =
    await open(`<style>.f{font-family:"Harbour Icons"}.dot{display:inline-block;width:8px;height:8px;background:red}</style>
    <button onclick="record('add')"><span class="f">add</span> New boat</button><button onclick="record('cog')"><span class="f">settings</span></button>
    <button onclick="record('bin')"><i class="fa fa-trash"></i></button>
    <table><tr><td><span class="dot" title="Unread"></span><td>Tide table<tr><td><td>Invoice</table>`);
  expect(await linesOf(page)).toEqual([
    'button "New boat"',
    'button icon "settings"',
    'button icon "trash"',
    "table",
    ' row icon "Unread", "Tide table"',
    ' row "" "Invoice"',
  ]);
  expect((await page.find("unread")).matches).toMatchObject([{ row: 'row icon "Unread", "Tide table"' }]);
  expect((await page.find("trash")).total).toBe(1);
  for (const target of ['button "New boat"', "text=settings", 'button "trash"']) await page.click(target);
  expect(site.records).toEqual(["add", "cog", "bin"]);
});

test("labels a field by the text before it, not by its unit, and takes that text as its label", async ({
  open,
  site,
}) => {
  const field = (name) =>
    `<div class="f"><div>${name}</div><div><input oninput="record('${name}')"><span>px</span></div></div>`;
  const page = await open(field("Width") + field("Line width"));
  expect(await page.text()).not.toContain('near "px"');
  for (const label of ["Line width", "Width"]) await page.fill({ label }, { value: "4" });
  expect(site.records).toEqual(["Line width", "Width"]);
});

test("takes the one whole match among partial ones, and no guess among several", async ({ open, site }) => {
  const page = await open(
    `${["Save", "Save as", "Send now", "Send later"].map((name) => `<button onclick="record('${name}')">${name}</button>`).join("")}`,
  );
  await page.click("text=save");
  expect((await failure(page.click("text=Send"))).code).toBe("ambiguous_target");
  expect(site.records).toEqual(["Save"]);
});

test("gives a container as an element's context, and never a sibling's name", async ({ open }) => {
  const links = (...names) =>
    `<div class="part">${names.map((name) => `<a href="/${name}">${name}</a>`).join(" ")}</div>`;
  const page = await open(`<nav>${links("Inbox", "Trash")}${links("Work", "Home")}</nav><h1>Watchers</h1>
    <p><label><input type="checkbox"> Ann</label><label><input type="checkbox"> Bo</label></p><p><label><input type="checkbox"> Urgent</label></p>
    <ul><li><a href="/1">First post</a> <a href="/1/edit">Edit</a><li><a href="/2">Second post</a> <a href="/2/edit">Edit</a></ul>`);
  const contextsOf = async (target) => (await page.find({ target })).matches.map(({ context }) => context);
  expect(await contextsOf({ text: "Trash" })).toEqual([""]);
  expect(await contextsOf({ label: "Bo" })).toEqual(["Watchers"]);
  expect(await contextsOf({ text: "Edit" })).toEqual(["First post", "Second post"]);
});

test("names a palette's boxes by their colours", async ({ open }) => {
  const box = (colour) => `<div style="width: 20px; height: 20px; cursor: pointer; background: ${colour}"></div>`;
  expect(await (await open(box("#f24e1e") + box("navy"))).text()).toMatch(/"colour #f24e1e".*\n.*"colour #000080"/);
});
