import { expect, failure, testInPage as test } from "../harness/test.ts";

const LOG_CLICKS = `<script>addEventListener("click", (event) => record(event.target.closest("[id]")?.id))</script>`;

test.for([
  [{ role: "button", name: "save dr" }, "draft"],
  [{ role: "button", name: "Save", exact: true }, "save"],
  [{ role: "link" }, "help"],
  [{ label: "e-mail" }, "mail"],
  [{ label: "Close" }, "close"],
  [{ placeholder: "search" }, "query"],
  [{ text: "Need help" }, "help"],
  [{ text: "Send it" }, "send"],
  [{ test_id: "row-1" }, "one"],
  [{ testId: "row-1" }, "one"],
  [{ selector: "p > a" }, "help"],
  [{ role: "button", name: "Edit", within: "#billing" }, "edit-billing"],
  [{ text: "Edit", has_text: "Shipping" }, "edit-shipping"],
])("finds %j", async ([target, id], { open, site }) => {
  const page =
    await open(`<button id="save">Save</button><button id="draft">Save draft</button><button id="close" aria-label="Close">×</button>
    <p><a id="help" href="#">Need <b>help</b>?</a></p><label>E-mail <input id="mail"></label><input id="query" placeholder="Search…">
    <input id="send" type="button" value="Send it"><i id="one" data-testid="row-1">1</i><i data-testid="row-10">10</i>
    <section id="billing"><h2>Billing</h2><button id="edit-billing">Edit</button></section>
    <section><h2>Shipping</h2><button id="edit-shipping">Edit</button></section>${LOG_CLICKS}`);
  await page.click({ target });
  expect(site.records).toEqual([id]);
});

test("lists two buttons of one name, each with a ref and its section", async ({ open, site }) => {
  const page = await open(
    `<h2>Profile</h2><p><button id="a">Save</button></p><fieldset><legend>Billing</legend><button id="b">Save</button></fieldset>${LOG_CLICKS}`,
  );
  const error = await failure(page.click({ role: "button", name: "Save" }));
  expect(error.code).toBe("ambiguous_target");
  expect(error.data.matches.map(({ context }) => context)).toEqual(["Profile", "Billing"]);
  expect(error.hint).toMatch(/@e\d+ button "Save" in "Billing"/);
  expect(site.records).toEqual([]);
  await page.click(error.data.matches[1].ref);
  expect(site.records).toEqual(["b"]);
});

test("does not count a hidden twin as a rival", async ({ open, site }) => {
  const page = await open(
    `<button hidden>Menu</button><div style="height:0;overflow:hidden"><button>Menu</button></div><button id="shown">Menu</button>${LOG_CLICKS}`,
  );
  await page.click({ text: "Menu" });
  expect(site.records).toEqual(["shown"]);
});

test.for([
  ["a style sheet", `<style>li button { display: none } li:hover button { display: inline }</style>`],
  [
    "a script",
    `<script>for (const item of document.querySelectorAll("li")) { const { style } = item.lastChild; style.display = "none"; item.onmouseenter = () => { style.display = "" }; item.onmouseleave = () => { style.display = "none" }; }</script>`,
  ],
])("reveals a button that %s shows on hover, and does not let the hovered row win", async ([, how], { open, site }) => {
  const page = await open(
    `<ul><li>Ann <button id="ann">Delete</button></li><li>Bob <button id="bob">Delete</button></li></ul>${how}${LOG_CLICKS}`,
  );
  await page.click({ role: "button", has_text: "Bob" });
  expect((await failure(page.click({ role: "button", name: "Delete" }))).code).toBe("ambiguous_target");
  expect(site.records).toEqual(["bob"]);
});

test("takes has_text from the nearest row, not from the list or the replies around it", async ({ open, site }) => {
  const page =
    await open(`<ul><li>Ann wrote <button id="ann">Like</button><ul><li>Bob replied <button id="bob">Like</button></li></ul></li></ul>
    <div><div class="card"><h3>Tea</h3><p>Green</p><div><button id="tea">Buy</button></div></div><div class="card"><h3>Rice</h3><p>Brown</p><div><button id="rice">Buy</button></div></div></div>${LOG_CLICKS}`);
  for (const text of ["Ann", "Bob", "Brown", "Tea"]) await page.click({ role: "button", has_text: text });
  expect(site.records).toEqual(["ann", "bob", "rice", "tea"]);
});

test("names the nearest elements when nothing matches, with evidence", async ({ open }) => {
  const page = await open(
    `<button>Checkout</button><button>Help</button><script>console.error("cart is broken")</script>`,
  );
  const error = await failure(page.click({ role: "button", name: "Chekout" }, { timeout_ms: 600 }));
  expect(error).toMatchObject({ code: "timeout", data: { reason: "locator_not_found", failed_check: "attached" } });
  expect(error.hint).toMatch(/^the nearest are @e\d+ button "Checkout"/);
  expect(error.data.evidence).toMatchObject({
    locator: { role: "button" },
    match_count: 0,
    url: page.url,
    console_errors: ["cart is broken"],
    collection_errors: [],
  });
  expect(error.data.evidence.snapshot).toContain('button "Checkout"');
  expect(Buffer.from(error.data.evidence.screenshot, "base64").toString("latin1", 1, 4)).toBe("PNG");
});

test.for([
  [{ css: "a[" }],
  [{ role: "buton" }],
  [{ css: "a", text: "b" }],
  [{ name: "Save", text: "x" }],
  [{ ref: "@x" }],
])("refuses the target %j", async ([target], { open }) => {
  const page = await open("<a href='#'>b</a>");
  expect((await failure(page.click({ target }))).code).toBe("invalid_params");
});

test("finds by words, by pattern and by target, without waiting", async ({ open }) => {
  const page = await open(
    `<h1>Orders</h1><ul><li>Order 17 <button>Cancel order</button><li>Order 18 <button>Cancel order</button></ul><p hidden>Cancel all</p><p>See the <a href="#">refund rules</a>.</p>`,
  );
  const names = async (...args) => (await page.find(...args)).matches.map(({ name, context }) => `${name}/${context}`);
  expect(await names("cancel 18")).toEqual(["Cancel order/Order 18"]);
  expect(await names("ref*les")).toEqual([expect.stringMatching(/^refund rules/)]);
  expect(await page.find({ target: { role: "button" }, limit: 1 })).toMatchObject({
    total: 2,
    matches: [{ context: "Order 17" }],
  });
  expect(await page.find("nothing like it")).toMatchObject({ total: 0, matches: [] });
});

test("gives the value and the state of what it finds, and never a password", async ({ open, browser }) => {
  const page =
    await open(`<label>Port count <input value="35"></label><label>Port open <input type="checkbox" checked></label>
    <label>Port key <input type="password" value="hunter22"></label>`);
  const { stdout } = await browser.cli(["find", "port", "--session", page.id]);
  expect(
    stdout
      .replace(/@e\d+ | in "[^"]*"/g, "")
      .trim()
      .split("\n"),
  ).toEqual(['textbox "Port count" ="35"', 'checkbox "Port open" checked', 'textbox "Port key" ="•••"']);
});

test("takes a field's title for its label, unless another field has that label", async ({ open }) => {
  const page = await open(
    `<input id="a" title="File name"><input id="b" title="Folder"><label>Folder <input id="c"></label>`,
  );
  await page.fill("label=File name", { value: "1" });
  await page.fill("label=Folder", { value: "2" });
  expect(await page.js("[a.value, b.value, c.value]")).toEqual(["1", "", "2"]);
});

test("counts nth through the frames and from the end, and find gives each match's box", async ({
  open,
  site,
  browser,
}) => {
  const button = (name) =>
    `<button style="position:absolute;left:10px;top:${name}0px;width:50px;height:9px;padding:0" onclick="record(${name})">Go</button>`;
  const frame = site.add("/frame", button(3) + button(4));
  const page = await open(
    `${button(1)}<button hidden>Go</button>${button(2)}<iframe style="position:absolute;left:100px;top:100px;border:0" src="${frame}"></iframe>`,
  );
  for (const nth of [1, 2, -1, -4]) await browser.cli(["click", "text=Go", "--nth", String(nth), "-s", page.id]);
  expect(site.records).toEqual([2, 3, 4, 1]);
  const { matches } = await page.find({ target: { role: "button" } });
  expect([matches[0].box, matches[3].box]).toEqual([
    { x: 10, y: 10, width: 50, height: 9 },
    { x: 110, y: 140, width: 50, height: 9 },
  ]);
  expect((await failure(page.click({ text: "Go", nth: 4 }, { timeout_ms: 200 }))).message).toContain("(nth 4)");
});
