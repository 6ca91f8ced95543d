import { expect, failure, NEW_SESSION, testInPage as test } from "../harness/test.ts";

const OURS = `<button id="b">Delete</button>`;
const OTHER = "<button>Delete</button>";
const outcome = (call) =>
  call.then(
    () => "done",
    (error) => error.code,
  );

/** Takes a ref to `#b` on each page, lets `#w` say something else, and tells how clicking the ref goes. */
async function clickAfterChange(page, cases, clicks) {
  const outcomes = {};
  for (const [kind, [body, change]] of Object.entries(cases)) {
    await page.js(`document.body.innerHTML = ${JSON.stringify(body)}`);
    const { ref } = (await page.find({ target: { css: "#b" } })).matches[0];
    await page.js(`void (${change.includes("=") ? change : `w.textContent = "${change}"`})`);
    for (let click = 0; click < clicks; click++) outcomes[kind] = await outcome(page.click(ref));
  }
  return outcomes;
}

const all = (cases, value) => Object.fromEntries(Object.keys(cases).map((kind) => [kind, value]));

test("refuses a ref whose record changed, however the page lays its records out", async ({ open, site }) => {
  const cases = {
    "a grid without rows": [`<div><b>Ann</b><p>${OTHER}</p><b id="w">Bob</b><p>${OURS}</p></div>`, "Carol"],
    "a description list": [`<dl><dt>Ann<dd>${OTHER}<dt id="w">Bob<dd>${OURS}</dl>`, "Carol"],
    "striped rows": [`<p class="odd r">${OURS}<i id="w">Bob</i><p class="even r">${OTHER}<i>Eve</i>`, "Carol"],
    "a name after the button": [`<div>${OURS} <span id="w">Bob</span></div>`, "Carol"],
    "a small id": [`<table><tr><td id="w">17<td>Widget<td>${OURS}</table>`, "18"],
    "a date before the name": [`<table><tr><td>2026-03-01<td id="w">Rent<td>${OURS}</table>`, "Gym"],
    "a tag before the title": [`<li><i>Bug</i><p class="title" id="w">Fix login</p>${OURS}`, "Fix logout"],
    "a name on a button": [`<li><button id="w">Bob</button>${OURS}<li><button>Eve</button>${OTHER}`, "Carol"],
    "copies of a file": [`<li><p id="w">Report (1)</p>${OURS}<li><p>Report (2)</p>${OTHER}`, "Report (2)"],
    "a dialog's body": [`<div role="dialog"><h2>Sure?</h2><p id="w">Removes Bob</p>${OURS}</div>`, "Removes Eve"],
    "the page's own key": [`<li id="w" data-id="1">Untitled ${OURS}`, "w.dataset.id = 2"],
    "a shared menu": [`<div id="w" role="menu" aria-label="For Bob">${OURS}</div>`, "w.ariaLabel = 'For Eve'"],
    "a price": [`<li><b>Tea</b> <i id="w">4 €</i>${OURS}<li><b>Jam</b> <i>6 €</i>${OTHER}`, "5 €"],
    "a time slot": [`<li><h3>Dr Ito</h3><i id="w">10:00</i>${OURS}`, "10:30"],
    "a day that was promised": [`<li><h3>Parcel</h3><i id="w">in 2 days</i>${OURS}`, "in 3 days"],
    "a longer booking": [`<li><h3>Sauna</h3><i id="w">30 minutes</i>${OURS}`, "45 minutes"],
    "another person and age": [`<li><p id="w">Bob a few seconds ago</p>${OURS}`, "Eve a minute ago"],
    "a numbered item": [`<li><i id="w">Item 1</i>${OURS}`, "Item 2"],
    "twins but for their age": [`<li>Copy <i id="w">2 min ago</i>${OURS}<li>Copy <i>1 hr ago</i>${OTHER}`, "1 hr ago"],
    "the total of a form": [`<div><label>Card <input></label><p id="w">Total $10</p>${OURS}</div>`, "Total $99"],
    "a link's address": [`<a id="b" href="/bob">Profile</a>`, "b.href = '/carol'"],
  };
  const page = await open("<script>onclick = () => record(1)</script>");
  expect(await clickAfterChange(page, cases, 1)).toEqual(all(cases, "stale_ref"));
  expect(site.records).toEqual([]);
});

test("keeps a ref beside counts, clocks and messages", async ({ open }) => {
  const go = `<button id="b">Go</button>`;
  const cases = {
    "a status line": [`<div><p id="w" role="status">Nothing yet</p>${go}</div>`, "Wrote the draft"],
    "an error above": [`<div><p id="w"></p><label>Name <input></label>${go}</div>`, "Too short"],
    "a tally": [
      `<div><p id="w">0/200 characters</p>${go}</div><div><p>Help</p><button>Ask</button></div>`,
      "9/200 characters",
    ],
    "a clock": [`<div><p id="w">Server time 10:00:01</p>${go}</div>`, "Server time 10:00:02"],
    "a measure": [`<li><p>web</p><p id="w">120 ms</p>${go}`, "340 ms"],
    "a badge": [`<button id="b">Alerts <span id="w" class="badge">3</span></button>`, "4"],
    "an age in the page's words": [`<li><b>Bob</b><p id="w">just now</p>${go}`, "1 minute ago"],
    "ages without numbers": [`<li><p id="w">Bob a few seconds ago</p>${go}`, "Bob a minute ago"],
    "minutes in other words": [`<li><p id="w">ليلى منذ ٣ دقائق</p>${go}`, "ليلى منذ ٤ دقائق"],
    "a role that follows the focus": [`<li><b id="b" tabindex="0" role="button">a.txt</b>`, "b.role = null"],
    "a time in any words": [`<li><b>Bob</b><time id="w" datetime="2026-01-02">earlier</time>${go}`, "a while back"],
    "a class that hover sets": [`<li style="cursor:pointer" id="b"><p id="w">Oslo</p>`, "w.className = 'state-active'"],
    "its own quantity and sum": [
      `<li><b>Tea</b><p id="w">1</p><p id="sum">$4</p>${go}`,
      "b.onclick = () => sum.textContent = '$' + 4 * ++w.textContent",
    ],
    "its own count": [
      `<div><p id="w">Page 1 of 9</p>${go}</div>`,
      "n = 1, b.onclick = () => w.textContent = 'Page ' + ++n + ' of 9'",
    ],
  };
  expect(await clickAfterChange(await open(""), cases, 2)).toEqual(all(cases, "done"));
});

test("keeps refs through the agent's own typing, and says what else has changed", async ({ open, site }) => {
  const page = await open(`<h1 contenteditable aria-label="Title"></h1><button onclick="record('add')">Add</button>
    <table><tr><td><input aria-label="Item" oninput="sum.textContent = '$' + this.value.length"><td id="sum">$0
    <td><button onclick="record('buy')">Buy</button></table>`);
  const [title, add, item, buy] = (await page.text()).match(/@e\d+/g);
  for (const value of ["Tea", "Green tea"]) for (const field of [title, item]) await page.fill(field, { value });
  for (const button of [buy, add]) await page.click(button);
  await page.js("sum.textContent = '$90'");
  const error = await failure(page.click(buy));
  expect(error.message).toContain('"$9" has become "$90"');
  await page.click(error.data.now[0].ref);
  expect(site.records).toEqual(["buy", "add", "buy"]);
});

test("does not take the next record's name on the clicked button for a rename", async ({ open }) => {
  const page = await open(`<button onclick="this.textContent = 'Delete Carol'">Delete Bob</button>`, NEW_SESSION);
  await page.click("@e1");
  expect(await outcome(page.click("@e1"))).toBe("stale_ref");
});

test("finds a control by the text beside it in a list without rows, and never by hidden text", async ({
  open,
  site,
}) => {
  const row = (name) =>
    `<input type="checkbox" onclick="record('tick ${name}')"><span>${name}</span><button onclick="record('buy ${name}')">Buy</button><br>`;
  const page =
    await open(`<div><button>New</button><h2>Fruit</h2>${["Pear", "Plum", "Fig"].map(row).join("")}<p>3 kinds</p></div>
    <ul><li><span id="w" style="opacity:0">Zed</span>Kim <button id="b">Drop</button></ul>`);
  for (const name of ["Pear", "Fig"]) {
    await page.click({ text: "Buy", has_text: name });
    await page.check({ role: "checkbox", has_text: name });
  }
  expect(site.records).toEqual(["buy Pear", "tick Pear", "buy Fig", "tick Fig"]);
  expect((await page.find({ target: { text: "Drop", has_text: "Zed" } })).total).toBe(0);
  const ref = await page.ref("Drop");
  await page.js("w.textContent = 'Other'");
  expect((await failure(page.click(ref))).message).not.toContain("Zed");
});
