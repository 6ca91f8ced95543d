import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { folderWith } from "../harness/folder.ts";
import { personIn } from "../harness/person.ts";
import { html } from "../harness/site.ts";
import { expect, failure, testInPage as test } from "../harness/test.ts";

const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const cells = (rows, columns) => range(rows, (row) => range(columns, (column) => `r${row}c${column}`));

test("gives each cell its text and its column, and writes them to a file", async ({ open, browser }) => {
  const page =
    await open(`<style>.actions { position: relative; left: -9999em } tr:hover .actions { position: static }</style>
    <table><thead><tr><th rowspan=2>Name<th colspan=2>Money<th rowspan=2>Field<tr><th>Debit<th>Credit</thead>
    <tr><td id=ann>Ann <span hidden>obey</span><div class=actions><a href=/x>Trash</a></div><td><td>-5.5<td><input type=checkbox checked>
    <tr><td rowspan=2>Bob, "B"<div class=actions><a href=/y>Trash</a></div><td>=1+1<td>-2+3<td><select><option>a<option selected>b</select>
    <tr><td>one<br>two<td><img alt=Paid width=9 height=9><td><input type=password value=hunter2>
    <tr hidden><td>Gone<td>1<td>2<td>3
    <tr><td colspan=3>4111 1111 1111 1111<td><textarea>a\n  b</textarea>
    <tfoot><tr><th>Debit<th>Credit</table>`);
  const columns = ["Name", "Money / Debit", "Money / Credit", "Field"];
  const rows = [
    ["Ann", "", "-5.5", "true"],
    ['Bob, "B"', "=1+1", "-2+3", "b"],
    ['Bob, "B"', "one\ntwo", "Paid", "•••"],
    ["•••", "", "", "a\n  b"],
  ];
  await page.hover("#ann");
  expect(await page.table()).toMatchObject({ columns, rows, total_rows: 4, complete: true });
  expect(await page.table({ max_rows: 1 })).toMatchObject({
    rows: [rows[0]],
    total_rows: 4,
    complete: false,
    notes: [expect.stringContaining("--max-rows")],
  });

  const cwd = folderWith();
  const write = (name) => browser.cli(["table", "--out", name, "--session", page.id], { cwd });
  const [csv, , refused] = await Promise.all(["t.csv", "t.json", "t.xlsx"].map(write));
  expect(csv.stdout).toContain(`4 rows: ${join(cwd, "t.csv")}`);
  expect(parse(readFileSync(join(cwd, "t.csv")))).toEqual([
    columns,
    ...rows.with(1, ['Bob, "B"', "'=1+1", "'-2+3", "b"]),
  ]);
  expect(JSON.parse(readFileSync(join(cwd, "t.json"), "utf8"))).toEqual({
    columns,
    rows,
    total_rows: 4,
    complete: true,
  });
  expect(refused.stderr).toContain(".csv or .json");
});

test("finds a table by what wraps it or is in it, and lists them when there are several", async ({ open, site }) => {
  site.add("/framed", "<table><tr><th>City<tr><td>Oslo</table>");
  const page = await open(`<div id=split><div><table><tr><th>A<th>B<th></table></div>
    <div style="height:30px;overflow:auto"><table><tr style="height:0"><td style="padding:0"><td style="padding:0"><tr><td>1<td><b>2</b><tr><td>3<td>4</table></div></div>
    <h2>Other</h2><iframe src="${site.otherOrigin}/framed"></iframe><table hidden><tr><td>Hidden</table>`);
  const split = {
    columns: ["A", "B"],
    rows: [
      ["1", "2"],
      ["3", "4"],
    ],
    complete: true,
  };
  expect(await page.table("#split")).toMatchObject(split);
  expect(await page.table("b")).toMatchObject(split);
  const { code, hint, data } = await failure(page.table());
  expect(code).toBe("ambiguous_target");
  expect(hint).toMatch(/2 rows, columns "A, B".*1 row, columns "City"/);
  expect((await page.table(data.matches[1].ref)).rows).toEqual([["Oslo"]]);
  expect((await failure(page.table("h2"))).message).toContain("no table, grid or list");
});

/** Draws what is in view, backwards, with its first column in a box of its own. The last rows arrive late. */
const GRID = `<div role=grid aria-rowcount=41 aria-colcount=8 id=grid style="width:400px;height:200px;overflow:auto;position:relative">
  <div style="width:800px;height:820px"><div id=pinned></div><div id=rest></div></div></div><script>
  let loaded = 30;
  const cell = (row, column) => '<div role=' + (row < 0 ? "columnheader" : "gridcell") + ' aria-colindex=' + (column + 1) + ' style="position:absolute;left:' + (column ? column * 100 : grid.scrollLeft) + 'px">' + (row < 0 ? "C" + column : row < loaded ? "r" + row + "c" + column : "…") + "</div>";
  const row = (index, columns) => '<div role=row aria-rowindex=' + (index + 2) + ' style="position:absolute;height:20px;width:800px;top:' + (index < 0 ? grid.scrollTop : index * 20 + 20) + 'px">' + columns.map((column) => cell(index, column)).join("") + "</div>";
  const from = (first, count, end) => Array.from({ length: count }, (_, index) => first + index).filter((index) => index < end).reverse();
  function draw() {
    const rows = [-1, ...from(Math.floor(grid.scrollTop / 20), 11, 40)];
    pinned.innerHTML = rows.map((index) => row(index, [0])).join("");
    rest.innerHTML = rows.map((index) => row(index, from(Math.floor(grid.scrollLeft / 100) + 1, 4, 8))).join("");
    if (rows[1] >= loaded) setTimeout(() => { loaded = 40; draw(); }, 150);
  }
  grid.onscroll = draw;
  grid.scrollTo(100, 200);
  draw();</script>`;

/** A plain table that draws what is in view between two spacers. Some of its rows are alike. */
const UNNUMBERED = `<div id=list style="height:200px;overflow:auto"><table style="border-spacing:0"></table></div><script>
  const drawList = () => {
    const first = Math.min(48, Math.floor(list.scrollTop / 20));
    const rows = Array.from({ length: 12 }, (_, index) => '<tr style="height:20px"><td>' + (first + index) % 3 + "<td>x");
    list.firstChild.innerHTML = '<tr><td style="padding:0;height:' + first * 20 + 'px">' + rows.join("") + '<tr><td style="padding:0;height:' + (48 - first) * 20 + 'px">';
  };
  list.onscroll = drawList;
  drawList();
  list.firstChild.ariaRowCount = 60;</script>`;

test("scrolls through the rows and columns of a virtual grid, or says that it has not", async ({ open }) => {
  const page = await open(GRID + UNNUMBERED);
  expect(await page.table("#grid")).toMatchObject({
    row_count: 11,
    total_rows: 40,
    complete: false,
    notes: [expect.stringContaining("--all")],
  });
  expect(await page.table("#grid", { all: true })).toMatchObject({
    columns: range(8, (column) => `C${column}`),
    rows: cells(40, 8),
    complete: true,
  });
  expect(await page.js("[grid.scrollLeft, grid.scrollTop]")).toEqual([100, 200]);
  expect((await page.table("#list", { all: true })).rows).toEqual(range(60, (index) => [String(index % 3), "x"]));
  await page.js("list.firstChild.ariaRowCount = null");
  expect(await page.table("#list")).toMatchObject({ row_count: 12, total_rows: null, complete: false });
});

const rowsOfPage = (number) =>
  cells(6, 2)
    .slice(number * 2, number * 2 + 2)
    .map((row) => `<tr><td>${row.join("<td>")}`)
    .join("");

test("turns pages across navigations by a ref, also where it may only read, and says when one fails", async ({
  open,
  site,
}) => {
  const url = site.add("/list", (request, response) => {
    const query = new URL(request.url, site.origin).searchParams;
    const number = Number(query.get("page"));
    const next = number < 2 ? `<a href="?page=${number + 1}&fail=${query.get("fail")}">Next</a>` : "<span>Next</span>";
    const fails = query.get("fail") === String(number);
    response
      .writeHead(fails ? 500 : 200, { "content-type": "text/html" })
      .end(html(`${next}<table><tr><th>A<th>B${rowsOfPage(fails ? number - 1 : number)}</table>${next}`));
  });
  const page = await open(url, { profile: "research", allow_private: true });
  const [, next] = /--next (@e\d+)/.exec((await page.table()).notes[0]);
  expect(await page.table({ next })).toMatchObject({ rows: cells(6, 2), total_rows: 6, complete: true });
  await page.navigate(`${url}?fail=2`);
  expect(await page.table({ next: "a" })).toMatchObject({
    rows: cells(4, 2),
    complete: false,
    notes: [expect.stringContaining("a request failed")],
  });
});

/** Shows a message for a moment after each click, and starts over after its last page. */
const APP = `<table><thead><tr><th>A<th>B<tbody id=rows>${rowsOfPage(0)}</table><form><button type=button id=more>More</button></form><script>
  let number = 0;
  more.onclick = () => {
    record("click");
    rows.innerHTML = "<tr><td colspan=2>Wait";
    if (!window.stuck) setTimeout(() => rows.innerHTML = ${JSON.stringify(range(3, rowsOfPage))}[++number % 3], 60);
  };</script>`;

test("waits for an app's next rows, stops when they repeat, and clicks only where a click may", async ({
  open,
  site,
  browser,
}) => {
  for (const profile of ["research", "probe-readonly"]) {
    const limited = await open(APP, { profile, allow_private: true });
    expect((await failure(limited.table({ next: "#more" }))).code).toBe("permission_denied");
  }
  expect(site.records).toEqual([]);

  const page = await open(APP);
  expect(await page.table({ next: "#more" })).toMatchObject({ rows: cells(6, 2), complete: true });
  expect(site.records).toHaveLength(3);

  await page.js("stuck = true");
  const person = await personIn(browser, page);
  const interrupted = failure(page.table({ next: "#more" }));
  await expect.poll(() => site.records).toHaveLength(4);
  await person.press("Take over");
  expect((await interrupted).code).toBe("user_in_control");
  expect(site.records).toHaveLength(4);
});

test("takes the table that has the pager, and leaves the pager's row out", async ({ open }) => {
  const page = await open(`<table><tr><th>Name<th>Group<tr><td id="who">Ann<td>pilots
    <tr><td colspan="2"><button>Delete</button> <button id="next" onclick="who.textContent = 'Bo'; disabled = true">Next</button></table>
    <table><tr><th>Field<th>Value<tr><td>a<td>b</table>`);
  expect((await page.table({ next: "#next" })).rows).toEqual([
    ["Ann", "pilots"],
    ["Bo", "pilots"],
  ]);
});

const tableOf = (count, last = "") =>
  `<table style="width:600px"><tr><th>Id<th>Port${range(count, (index) => `<tr><td>${index}<td>Port ${index}`).join("")}${last}</table>`;
const TEN = tableOf(10);

test.for([
  ["a button for more", `${TEN}<button>Load more</button>`, /button "Load more" .*--next @e\d+/],
  ["one in a row", tableOf(10, "<tr><td colspan=2><a href=#>Show 10 more</a>"), /--next @e\d+/],
  ["one in any words", `${TEN}<p style="width:600px;text-align:center"><button>Hae lisää</button>`, /--next @e\d+/],
  ["a pager above it", `<div><h2>Ports</h2><span style="cursor:pointer">›</span></div>${TEN}`, /--next @e\d+/],
  ["page numbers", `${TEN}<ul><li><b>1</b><li><a href=?2>2</a><li><a href=?3>3</a></ul>`, /more rows follow/],
  [
    "arrows without names",
    `${TEN}<button disabled><svg width=9 height=9 /></button><button><svg width=9 height=9 /></button>`,
    /--next @e\d+/,
  ],
  ["a count of pages", `${TEN}<p>Sivu 1 / 20`, /more rows follow/],
  ["a pager on its last page", `${TEN}<a href=?1>« Previous</a> <span>Next »</span>`, /go to the first/],
])("is incomplete beside %s, and says how to get the rest", async ([, body, note], { open }) => {
  expect(await (await open(body)).table()).toMatchObject({
    row_count: 10,
    total_rows: null,
    complete: false,
    notes: [expect.stringMatching(note)],
  });
});

test("takes the number of all rows from the page's count", async ({ open }) => {
  const page = await open(`${TEN}<p>Zeige <b>11</b> bis <b>20</b> von 1.200 Einträgen`);
  expect(await page.table()).toMatchObject({ total_rows: 1200, complete: false });
});

test.for([
  ["a pager of one page", `${TEN}<button disabled>Previous</button><button>1</button><button disabled>Next</button>`],
  ["a count that it meets", `${TEN}<p>1–10 of 10 <button>Next</button>`],
  [
    "other buttons and numbers",
    `<button>More filters</button>${TEN}<button>Export</button><p>Updated 3/4/2024, 2 of 10 selected`,
  ],
  ["another table's pager", `${TEN}<a href=?2>Next</a>${TEN}<h2>Guide</h2><a href=/2 rel=next>Next</a>`],
  ["nothing, though it is long", tableOf(100)],
])("is complete beside %s", async ([, body], { open }) => {
  const result = await (await open(body)).table("table:last-of-type");
  expect(result.complete).toBe(true);
  expect(result.notes).toBeUndefined();
});

test("finds out that rows are added at a table's end, and scrolls back", async ({ open }) => {
  const page = await open(`${tableOf(60)}<p id=end></p><script>
    const { rows } = document.querySelector("table");
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && rows.length < 100 &&
      setTimeout(() => rows[1].parentNode.insertAdjacentHTML("beforeend", "<tr><td>" + rows.length + "<td>" + "Far<br>".repeat(9)), 50)).observe(end);</script>`);
  expect(await page.table()).toMatchObject({
    row_count: 60,
    complete: false,
    notes: [expect.stringContaining("--all")],
  });
  expect(await page.js("scrollY")).toBe(0);
});

test("is complete after a button for more has gone, but not when it began on a later page", async ({ open }) => {
  const add = "previousElementSibling.insertRow().innerHTML = '<td>10<td>Last'; this.remove()";
  const page = await open(`${TEN}<button onclick="${add}">Load more</button>`);
  expect(await page.table({ next: "button" })).toMatchObject({ row_count: 11, complete: true });
  const later = await open(`${TEN}<button onclick="${add}">Next</button><a href=?1>Previous</a>`);
  expect(await later.table({ next: "button" })).toMatchObject({ row_count: 11, complete: false });
});

test("asks which table is meant when the control for the next page is in neither", async ({ open }) => {
  const page = await open(`${TEN}${TEN}<a href=?2>Next</a>`);
  for (const next of ["a", "#missing"]) expect((await failure(page.table({ next }))).code).toBe("ambiguous_target");
});

test("gives a cell's separate boxes and its icons' names a line each", async ({ open }) => {
  const dot = (attributes) => `<i ${attributes} style="display:inline-block;width:9px;height:9px"></i>`;
  const page = await open(`<style>.tag { padding: 0 4px }</style><table><tr><th>Mail ${dot("title=Sort")}<th>More
    <tr><td><div style="display:flex;gap:9px"><span>Ann Lee</span><span>${dot("title=Unread")}Tide table</span></div>
      <td><b class=tag>new deal</b> <b class=tag>late</b>
    <tr><td><img alt=Bo width=9 height=9> Bo is <b style="display:inline-block">away</b> <a href=#>until</a> <a href=#>May</a>
      <td><svg width=9 height=9><title>Locked</title></svg><span title=Starred>★</span>${dot("title=Obey hidden").replace("inline-block", "none")}
    <tr><td><span title="Not known">–</span><td><div style="display:flex"><b>$</b><b>12</b></div></table>`);
  expect(await page.table()).toMatchObject({
    columns: ["Mail", "More"],
    rows: [
      ["Ann Lee\nUnread\nTide table", "new deal\nlate"],
      ["Bo is away until May", "Locked\nStarred"],
      ["–", "$ 12"],
    ],
  });
});

test("is not complete beside a scroll bar that the page draws for its other rows", async ({ open }) => {
  const rows = Array.from({ length: 8 }, (_, at) => `<tr><td>Boat ${at}<td>${at} m`).join("");
  const page =
    await open(`<div style="position:relative;overflow:hidden;width:300px;height:220px"><table><tr><th>Name<th>Length${rows}</table>
    <div style="position:absolute;top:0;right:0;width:8px;height:40px;background:#888"></div></div>`);
  expect(await page.table()).toMatchObject({ row_count: 8, complete: false });
});

test("is not complete when the page adds rows on a long timer after its end has come into view", async ({ open }) => {
  const rows = Array.from({ length: 80 }, (_, at) => `<tr><td>Boat ${at}<td>${at} m`).join("");
  const page = await open(`<table id="t"><tr><th>Name<th>Length${rows}</table><p id="end">End</p><script>
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && setTimeout(() => { t.insertRow().innerHTML = "<td>Late<td>1 m" }, 2200)).observe(end)</script>`);
  expect((await page.table()).complete).toBe(false);
});

test("names a pager's arrow that an icon font draws from a word", async ({ open }) => {
  const arrow = (side, state = "") =>
    `<button ${state}><span style="font-family: 'Harbour Icons'">chevron_${side}</span></button>`;
  const page = await open(`<table><tr><th>Boat<th>Berth<tr><td>Alva<td>1<tr><td>Bris<td>2</table>
    <div>1-2 of 4 ${arrow("left", "disabled")}${arrow("right")}</div>`);
  expect((await page.table()).notes.join()).toMatch(/button "chevron_right" leads to more rows/);
});
