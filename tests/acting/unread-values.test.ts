import { expect, testInPage as test, testAlone } from "../harness/test.ts";

/** A panel that is drawn anew by each button. `save` is how the page takes the value, if at all. */
const panel = (save) => `<div id="box"></div><script>
  const draw = () => { box.innerHTML = '<form id="form" onsubmit="return false"><label>Length <input id="size" type="number" value="400"></label></form>' +
    '<button onclick="take(); draw()">Next</button><button onclick="draw()">Cancel</button>' };
  const take = () => { ${save} };
  draw()</script>`;

test("tells of a value that the page has dropped without reading it", async ({ open }) => {
  const page = await open(panel(""));
  expect((await page.fill("label=Length", { value: "600" })).verified).toBe("confirmed");
  expect((await page.click("text=Next")).notes).toEqual([
    expect.stringMatching(/^spinbutton "Length" is back at its earlier value, and the page never read yours/),
  ]);
  expect((await page.click("text=Next")).notes).toBeUndefined();
});

test.for([
  ["its value", "record(size.value)"],
  ["its number", "record(String(size.valueAsNumber))"],
  ["its form", "size.name = 'n'; record(new FormData(form).get('n'))"],
])("says nothing of a field that the page has read by %s", async ([, save], { open, site }) => {
  const page = await open(panel(save));
  expect((await page.do({ steps: ["Length=500", "Length=600", "Next"] })).notes).toBeUndefined();
  expect(site.records).toEqual(["600"]);
});

test("says nothing of an empty field that is there again", async ({ open }) => {
  const page = await open(panel("").replace(' value="400"', ""));
  expect((await page.do({ steps: ["Length=600", "Next"] })).notes).toBeUndefined();
});

test("says nothing of a value that was cancelled", async ({ open }) => {
  const page = await open(panel(""));
  expect((await page.do({ steps: ["Length=600", "Cancel"] })).notes).toBeUndefined();
});

testAlone("leaves no property on a field of a tab that is given back", async ({ open, browser, site, client }) => {
  await browser.personOpens(
    site.add(
      "/mine",
      `<input id="boat" value="Eva"><script>
    let had = false;
    setInterval(() => { if (Object.hasOwn(boat, "value") !== had) record((had = !had)) }, 20)</script>`,
    ),
  );
  const { tab_id: id } = (await client.call("tool.tab_list")).tabs.find(({ url }) => url.endsWith("/mine"));
  const page = await open("<p>Agent's</p>");
  await page.tabBorrow(id);
  await page.fill("#boat", { value: "Ida" });
  await expect.poll(() => site.records).toEqual([true]);
  await page.tabReturn(id);
  await expect.poll(() => site.records).toEqual([true, false]);
});

test("a text is unverified whose suggestions open where nobody can reach them", async ({ open }) => {
  const page =
    await open(`<div style="position: fixed; inset: 0"><input aria-label="Port" oninput="found.hidden = false">
    <div id="found" hidden style="position: absolute; top: 100%"><p>Kiel<p>Kil</div></div>`);
  expect(await page.fill("label=Port", { value: "Ki" })).toMatchObject({
    verified: "unverified",
    notes: [expect.stringContaining("outside the window")],
  });
});
