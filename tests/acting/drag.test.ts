import { expect, failure, testInPage as test } from "../harness/test.ts";

const BOARD = `<canvas width="400" height="300" style="position: absolute; left: 50px; top: 50px"
  onpointerdown="from = [event.offsetX, event.offsetY]" onpointerup="record([...from, event.offsetX, event.offsetY])"></canvas>`;

test("drags from a point to a point, and by an offset", async ({ open, site }) => {
  const page = await open(BOARD);
  await page.drag({ at: { x: 60, y: 70 }, to_at: { x: 250, y: 150 } });
  await page.drag("canvas", { at: { x: 100, y: 100 }, by: { x: -40, y: 30 } });
  await page.drag("canvas", { to: "canvas", to_at: { x: 5, y: 6 } });
  expect((await failure(page.drag("canvas", { by: { x: 9000, y: 0 } }))).message).toContain("outside the viewport");
  expect(site.records).toEqual([
    [10, 20, 200, 100],
    [100, 100, 60, 130],
    [200, 150, 5, 6],
  ]);
});

test("drops inside a shape that has no fill", async ({ open, site }) => {
  const page = await open(`<svg width="400" height="200" onpointerup="record(Math.round(event.offsetX))">
    <circle cx="30" cy="100" r="20" /><rect x="200" y="50" width="100" height="100" fill="none" stroke="black" /></svg>`);
  await page.drag("circle", { to: "rect" });
  expect(site.records).toEqual([250]);
});

const LIST = (options) => `<script src="/node_modules/sortablejs/Sortable.js"></script>
  <ul id="list">${["Ann", "Bob", "Cy", "Di"].map((name) => `<li style="padding: 12px">${name}</li>`).join("")}</ul>
  <script>Sortable.create(list, ${JSON.stringify(options)})</script>`;

test("puts an item before or after another, and fails if the list did not follow", async ({ open }) => {
  const page = await open(LIST({}));
  await page.drag({ text: "Di" }, { to: { text: "Bob" }, position: "before" });
  await page.drag({ text: "Ann" }, { to: { text: "Cy" }, position: "after" });
  expect(await page.js("list.textContent")).toBe("DiBobCyAnn");
  const fixed = await open(LIST({ sort: false }));
  const refused = await failure(fixed.drag({ text: "Di" }, { to: { text: "Bob" }, position: "before" }));
  expect(refused.code).toBe("value_rejected");
});

test("drops into a frame of the same site, and says that another site's takes no drop", async ({ open, site }) => {
  site.add(
    "/bin",
    `<p style="height: 100px" ondragover="event.preventDefault()" ondrop="record(event.dataTransfer.getData('text'))">Bin</p>`,
  );
  const withBinOf = (origin) =>
    open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
    <button onclick="record('click')">Next</button><iframe src="${origin}/bin"></iframe>`);
  const toBin = (page) => page.drag({ text: "Card" }, { to: { text: "Bin" } });
  await toBin(await withBinOf(site.origin));
  const page = await withBinOf(site.otherOrigin);
  expect((await failure(toBin(page))).hint).toContain("two sites");
  await page.click("button");
  expect(site.records).toEqual(["card", "click"]);
});
