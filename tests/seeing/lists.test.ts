import { expect, testInPage as test } from "../harness/test.ts";

const card = (number, extra = "") =>
  `<div class="card"><h3><a href="/item/${number}">Item ${number}</a></h3>${extra}<span class="price">$${number}</span>
   <p>by <b>Ann</b> today</p><i title="${number % 2 ? "In stock" : "Sold out"}" class="stock" style="display:inline-block;width:9px;height:9px"></i></div>`;

test("reads cards as rows, with a column for each box, link and titled icon", async ({ open, site }) => {
  const page =
    await open(`<nav><ul><li><a href="/a">Home</a><li><a href="/b">Shop</a><li><a href="/c">Help</a></ul></nav>
    <div id="grid"><div class="line" style="display:flex">${card(1)}${card(2, '<span class="badge">New</span>')}</div>
    <div class="line" style="display:flex">${card(3)}${card(4)}</div></div>`);
  const read = await page.table();
  expect(read).toMatchObject({
    columns: ["link", "badge", "price", "text", "stock", "url"],
    row_count: 4,
    complete: true,
  });
  expect(read.rows.slice(0, 2)).toEqual([
    ["Item 1", "", "$1", "by Ann today", "In stock", `${site.origin}/item/1`],
    ["Item 2", "New", "$2", "by Ann today", "Sold out", `${site.origin}/item/2`],
  ]);
  for (const target of ["#grid", { text: "Item 3" }]) expect((await page.table(target)).rows).toEqual(read.rows);
  expect((await page.table("nav ul")).rows.map(([text]) => text)).toEqual(["Home", "Shop", "Help"]);
});

test("keeps a list's columns apart across its pages, and says when more follow", async ({ open, site }) => {
  site.add("/second", `<div class="list">${card(4, '<span class="badge">New</span>')}</div>`);
  const page = await open(
    `<div class="list">${[1, 2, 3].map((number) => card(number)).join("")}</div><a rel="next" href="/second">Next</a>`,
  );
  expect((await page.table(".list")).complete).toBe(false);
  const { columns, rows, complete } = await page.table(".list", { next: "a[rel=next]" });
  const cells = (name) => rows.map((row) => row[columns.indexOf(name)]);
  expect([cells("price"), cells("badge"), complete]).toEqual([["$1", "$2", "$3", "$4"], ["", "", "", "New"], true]);
});

test("keeps an empty box's column, and joins what rows have different numbers of", async ({ open }) => {
  const row = (name, phone, firm, tags) =>
    `<div class="row" style="display:flex;gap:9px">${[name, phone, firm].map((text) => `<div class="cell">${text}</div>`).join("")}
     <div class="tags">${tags.map((tag) => `<span class="tag">${tag}</span>`).join(" ")}</div></div>`;
  const page = await open(
    `<div id="people">${row("Ann", "555", "Acme", ["Work"])}${row("Bo", "", "Bolt", ["Work", "Gym"])}</div>`,
  );
  expect((await page.table("#people")).rows).toEqual([
    ["Ann", "555", "Acme", "Work"],
    ["Bo", "", "Bolt", "Work\nGym"],
  ]);
});
