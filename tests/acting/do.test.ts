import { expect, failure, NEW_SESSION, testInPage as test } from "../harness/test.ts";

/** Each screen is drawn only when it is reached, and the form a moment late. */
const APP = `<nav><button onclick="list()">Our customers</button></nav><main></main><dialog></dialog><p role="status"></p>
<script>
  const [main, dialog, status] = ["main", "dialog", "p"].map((tag) => document.querySelector(tag));
  function list() {
    main.innerHTML = "<table>" + ["Ann", "Bob", "Cy"].map((name) =>
      \`<tr><td>\${name}<td><button onclick="setTimeout(edit, 200, '\${name}')">Edit</button>
       <button onclick="confirm('Sure?') && record('deleted \${name}')">Delete</button>\`).join("") + "</table>";
  }
  function edit(name) {
    dialog.innerHTML = \`<form method="dialog"><label>Home city <input name="city"></label>
      <label>Role <select name="role"><option>Editor<option>Viewer</select></label>
      <label><input type="checkbox" name="news"> Newsletter</label><button>Save changes</button></form>\`;
    dialog.firstChild.onsubmit = ({ target }) => {
      record({ name, ...Object.fromEntries(new FormData(target)) });
      status.textContent = "Saved " + name;
    };
    dialog.showModal();
  }
</script>`;

const editing = (name, ...fields) => ["Customers", `Edit @ ${name}`, ...fields, "Save"];

test("goes through screens that the agent has not seen, and says what a part of a name has met", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(APP);
  const steps = editing("Bob", "City=a=b @ c", "Role=Viewer", "Newsletter=on");
  const { stdout } = await browser.cli(["do", ...steps, "-s", page.id]);
  expect(site.records).toEqual([{ name: "Bob", city: "a=b @ c", role: "Viewer", news: "on" }]);
  expect(stdout).toMatch(/^ok, with "Our customers", label "City" is "Home city", "Save changes"\n/);
  expect(stdout).toContain('announced: "Saved Bob"');
});

test("stops at a wrong guess, and prints what was done and the screen", async ({ open, browser, site }) => {
  const page = await open(APP);
  const steps = editing("Ann", "City=Oslo", "Rank=Viewer");
  const { stderr, code } = await browser.cli(["do", ...steps, "-q", "-s", page.id]);
  expect([code === 0, site.records]).toEqual([false, []]);
  expect(stderr).toMatch(/^error: step 4: nothing matches label "Rank"/);
  expect(stderr).toContain('done before that: "Our customers", "Edit" in "Ann", 1 field set\n');
  expect(stderr).toMatch(/textbox "Home city" ="Oslo"[\s\S]*combobox "Role"/);
  expect((await page.do({ steps: ["Role=Viewer", "Save"] })).verified).toBe("confirmed");
  expect(site.records).toEqual([{ name: "Ann", city: "Oslo", role: "Viewer" }]);
});

test("does nothing for words that fit several rows, or when a later step cannot be read", async ({ open }) => {
  const page = await open(APP);
  expect((await failure(page.do({ steps: ["Customers", "press Entr"] }))).message).toMatch(/^step 2: /);
  const unread = await failure(page.do({ steps: ["Customers", "=Oslo"] }));
  expect([unread.code, unread.message]).toEqual(["invalid_params", expect.stringMatching(/^step 2: /)]);
  expect(await page.text()).not.toContain("Ann");
  const error = await failure(page.do({ steps: ["Customers", "Edit", "Save"] }));
  expect([error.code, error.data.done]).toEqual(["ambiguous_target", ['"Our customers"']]);
});

test("does not go on after a question that was dismissed", async ({ open, site }) => {
  const page = await open(APP);
  const error = await failure(page.do({ steps: ["Customers", "Delete @ Ann", ...editing("Bob")] }));
  expect([error.message, error.data.dialogs[0].message, site.records]).toEqual([
    "step 2: the page asked a question, which was dismissed",
    "Sure?",
    [],
  ]);
  await page.do({ steps: ["Delete @ Ann", "Delete @ Cy"], dialog: "accept" });
  await expect.poll(() => site.records).toEqual(["deleted Ann", "deleted Cy"]);
});

test("works in a script, whose error has the steps that were done", async ({ open, browser, site }) => {
  const page = await open(APP);
  const code = `await tabrein.do("Customers", "Edit @ Cy", "Save"); await expect(page.locator("nav")).toHaveCSS("display", "block");\nawait tabrein.do(["Edit @ Ann", "Send"]);`;
  const { stderr } = await browser.cli(["run", "--code", code, "-s", page.id]);
  expect(site.records).toEqual([{ name: "Cy", city: "", role: "Editor" }]);
  expect(stderr).toMatch(/^error: line 2: step 2: nothing matches text "Send"/);
  expect(stderr).toContain('line 2: do "Edit" in "Ann"');
});

test("a search field takes the value beside its magnifier, and the one row that is left is a row", async ({
  open,
  site,
}) => {
  const page = await open(`<form onsubmit="event.preventDefault(); rows.innerHTML = found.innerHTML">
      <button type="button" aria-label="Search">🔍</button><input placeholder="Search people"></form>
    <button>Edit labels</button><div id="rows"></div>
    <template id="found"><div style="cursor: pointer; display: flex; gap: 1em"><div>Ann</div><div>Harbour Trust</div>
      <div><div><div><div><button onclick="record('edit')">Edit</button></div></div></div></div></div></template>`);
  await page.do({ steps: ["Search=Ann", "press Enter", "Edit @ Harbour"] });
  await expect.poll(() => site.records).toEqual(["edit"]);
});

test("plain words are a text for a click, and a label for a value", async ({ open, browser, site }) => {
  const page = await open(`<h2>City</h2><label>City <input oninput="record(value)"></label>
    <button onclick="record('details')">Details</button><details><summary>More</summary></details>`);
  await browser.cli(["fill", "City", "x", "--exact", "-s", page.id]);
  await page.click("Details");
  await expect.poll(() => site.records).toEqual(["x", "details"]);
});

test("a record's name does not stand for a dialog's command about that record", async ({ open, site }) => {
  const page = await open(`<ul><li>Crypto Gains<li>Ann Lee</ul><button>Delete</button>
    <dialog><button onclick="record('blocked')">Block "Crypto Gains"</button>
    <button onclick="record('deleted')">Yes, delete</button></dialog><script>document.querySelector("dialog").showModal()</script>`);
  expect((await failure(page.click("Crypto Gains"))).message).toContain("is covered by");
  await page.click("Delete");
  await expect.poll(() => site.records).toEqual(["deleted"]);
});

test("words without a row mean the toolbar's button while rows are selected", async ({ open, site }) => {
  const row = (name) => `<li><input type="checkbox"> ${name} <button onclick="record('${name}')">Archive</button>`;
  const page = await open(`<style>li button { visibility: hidden } li:hover button { visibility: visible }</style>
    <button onclick="record('bar')">Archive</button><ul>${row("Ann")}${row("Bob")}</ul>`);
  expect((await failure(page.click("Archive"))).code).toBe("ambiguous_target");
  await page.do({ steps: ["Archive @ Bob", "checkbox @ Ann", "Archive"] });
  await expect.poll(() => site.records).toEqual(["Bob", "bar"]);
});

test("a guess at a confirmation does not take the Delete of the row that is left", async ({ open, site }) => {
  const row = (name) => `<li>${name} <button onclick="record('${name}'); parentNode.remove()">Delete</button>`;
  const page = await open(`<ul>${row("Joanna")}${row("Bo")}</ul>`);
  const { message, data } = await failure(page.do({ steps: ["Delete @ Bo", "Delete"] }));
  expect([message, data.done]).toEqual([expect.stringContaining("repeats the step before"), ['"Delete" in "Bo"']]);
  expect((await failure(page.click("Delete @ Ann", { timeout_ms: 500 }))).data.reason).toBe("locator_not_found");
  expect(site.records).toEqual(["Bo"]);
});

test("does not go on in the old tab after a step has opened another", async ({ open, site }) => {
  const link = `<a href="${site.add("/ann", "Ann")}" target="_blank">Edit Ann</a>`;
  const page = await open(`${link}<button onclick="record('saved')">Save</button>`, NEW_SESSION);
  const { message, data } = await failure(page.do({ steps: ["Edit Ann", "Save"] }));
  expect([message, data.opened_tabs.length, site.records]).toEqual([expect.stringContaining("another tab"), 1, []]);
});

test("the words of a card's other row do not name a button", async ({ open }) => {
  const page = await open(`<div style="cursor: pointer"><h2>Team</h2><div><div><b>Ann Lee</b> <i>owner</i></div>
    <div><b>Bo Chen</b> <i>member</i> <button>Remove</button></div><div><b>Cy Dahl</b> <i>owner</i></div></div></div>`);
  expect((await failure(page.click("Remove @ Ann", { timeout_ms: 500 }))).data.reason).toBe("locator_not_found");
});

test("a row's refs do not pass to the record that a button has put in its place", async ({ open, site }) => {
  const page = await open(`<table><tr id="line"></table><script>
    const draw = (name, amount) => (line.innerHTML = \`<td><input aria-label="Name" value="\${name}">
      <td><input aria-label="Amount" value="\${amount}" oninput="record(value)"><td><button onclick="draw('Di', 4)">Approve</button>\`);
    draw("Ann", 1)</script>`);
  const [approve, amount] = [await page.ref("Approve"), await page.ref("Amount")];
  expect([(await failure(page.do({ steps: [approve, `${amount}=9`] }))).code, site.records]).toEqual(["stale_ref", []]);
});

test("a click means what is called so, and not a row's detail or a heading", async ({ open, site }) => {
  const row = (name) => `<tr style="cursor: pointer" onclick="record('${name}')"><td>${name}<td>Draft`;
  const page = await open(`<button onclick="record('tab')">Draft (1)</button><table>${row("INV-1")}</table>
    <h2>Create a key</h2><p>Create one for each app.</p><button onclick="record('key')">Create key</button>
    <p>Ann Lee</p><button onclick="record('blocked')">Block Ann Lee</button>`);
  await page.do({ steps: ["Draft", "INV-1", "Create"] });
  expect((await failure(page.click("Ann"))).code).toBe("ambiguous_target");
  await expect.poll(() => site.records).toEqual(["tab", "INV-1", "key"]);
});

test("a line's refs outlive a choice that fills in its other fields", async ({ open, site }) => {
  const page = await open(`<table><tr id="line"></table><script>
    function draw(item, price) {
      line.innerHTML = \`<td><select onchange="draw(value, 14)"><option>Choose<option \${item && "selected"}>Day</select>
        <td><input aria-label="Amount" value="1" oninput="record(value)"><td><input aria-label="Price" value="\${price}">\`;
    }
    draw("", 0)</script>`);
  const [item, amount] = [await page.ref("combobox"), await page.ref("Amount")];
  await page.do({ steps: [`${item}=Day`, `${amount}=5`] });
  await expect.poll(() => site.records).toEqual(["5"]);
});

test("they also outlive such a choice that is made by two clicks", async ({ open, site }) => {
  const page = await open(`<table><tr><td style="position: relative">
    <div id="item" class="dropdown" style="cursor: pointer" onclick="menu.hidden = false">Choose ▾</div>
    <div id="menu" hidden style="position: absolute; background: white; box-shadow: 0 0 4px; width: 90px"><p>Day<p>Week</div>
    <td><input aria-label="Amount" value="1" oninput="record(value)"><td><input id="price" aria-label="Price" value="0"><td>$0.00
    <tr><td>Total<td>Sum<td>Net<td>$0.00</table>
    <script>menu.onclick = ({ target }) => { item.textContent = target.textContent + " ▾"; price.value = 14; menu.hidden = true }</script>`);
  const [item, amount] = [await page.ref("Choose"), await page.ref("Amount")];
  await page.do({ steps: [item, "Week", `${amount}=5`] });
  await expect.poll(() => site.records).toEqual(["5"]);
});

test("a plain field takes the suggestion that is all of the value, and no other", async ({ open, site }) => {
  const page = await open(`<label>To <input id="to" oninput="offers.hidden = !value"></label>
    <div id="offers" hidden style="position: absolute; background: white"><p>Ann Lee<p>Ann Leeds</div>
    <style>p { cursor: pointer }</style>
    <script>offers.addEventListener("click", ({ target }) => { record(to.value = target.textContent); offers.hidden = true })</script>`);
  expect((await page.do({ steps: ["To=Ann"] })).remarks).toEqual(['label "To" is unverified']);
  const { remarks, notes } = await page.do({ steps: ["To=Ann Lee"] });
  expect([remarks, notes, site.records]).toEqual([[], undefined, ["Ann Lee"]]);
  const clicked = await page.do({ steps: ["To=Ann", "Leeds"] });
  expect([clicked.remarks, clicked.notes, site.records[1]]).toEqual([['"Ann Leeds"'], undefined, "Ann Leeds"]);
});

test("an icon that is called so comes before plain text that has the words", async ({ open, site }) => {
  const page = await open(
    `<h1>Settings</h1><p>Settings</p><button aria-label="Settings" onclick="record('icon')">⚙</button>`,
  );
  await page.click("Settings");
  await expect.poll(() => site.records).toEqual(["icon"]);
});

test("after a save on a screen that the agent has not seen, it prints only what has changed", async ({ open }) => {
  const rows = Array.from({ length: 12 }, (_, at) => `<tr><td>Boat ${at}<td>free<td><button>Book</button>`).join("");
  const body = `<button onclick="view.innerHTML = boats.innerHTML">Boats</button>
    <main id="view">${[..."ABCDEFGH"].map((pier) => `<p>News of pier ${pier}`).join("")}</main>
    <template id="boats"><table>${rows}</table></template>
    <script>view.onclick = ({ target }) => { row = target.closest("tr"); ask.showModal() }</script>
    <dialog id="ask">Sure? <button onclick="row.cells[1].textContent = 'taken'; ask.close()">Yes</button></dialog>`;
  const news = async (page, ...steps) => (await page.do({ steps, page_update: "delta" })).snapshot_delta.text;
  const page = await open(body);
  expect(await news(page, "Boats", "Book @ Boat 7")).toMatch(/dialog[\s\S]*Sure/);
  const outcome = await news(page, "Yes");
  expect(outcome).toMatch(/^~ row "Boat 7 \| taken" @e\d+ button "Book"\n\(only the changes; /);
  expect((await page.snapshot({ screen: true, incremental: true })).text).toContain("Boat 3");
  expect(await news(await open(body), "Boats")).toContain("Boat 3");
});

test("gives a ref for the record that a save has added on an unseen screen, and calls no other gone", async ({
  open,
  site,
}) => {
  const page = await open(`<button onclick="list()">Notes</button>
    <main id="view">${[..."ABCDEFGH"].map((pier) => `<p>News of pier ${pier}`).join("")}</main>
    <dialog id="ask">Sure? <button onclick="notes.unshift('Oars'); list(); ask.close()">Yes</button></dialog>
    <script>
      const notes = ["Sails"];
      const card = (name) => \`<div class="card" style="cursor: pointer" onclick="record('\${name}')">
        <div>\${name}</div><div>Draft</div><div>by Ann</div><div>today</div></div>\`;
      const list = () => view.innerHTML = \`<button onclick="ask.showModal()">New</button>
        \${[..."ABCDEFGH"].map((pier) => "<p>Rules of pier " + pier).join("")}<div>\${notes.map(card).join("")}</div>\`;
    </script>`);
  const { text } = (await page.do({ steps: ["Notes", "New", "Yes"], page_update: "delta" })).snapshot_delta;
  expect(text).toMatch(/^\+ @e\d+ row "Oars .*\n~ @e\d+ row "Sails .*\n\(only the changes; /);
  await page.click(/@e\d+/.exec(text)[0]);
  expect(site.records).toEqual(["Oars"]);
});

test("a label means a field before a button that is near its words", async ({ open, site }) => {
  const page = await open(`<button aria-label="Edit Email" onclick="ask.showModal()">✎</button>
    <dialog id="ask"><div><h3>Change email address</h3><button style="width: 20px; height: 20px"></button></div>
      <div><div>New email address</div><input placeholder="Enter new email address" oninput="record(value)"></div>
      <button>Update email</button></dialog>`);
  await page.do({ steps: ["Edit Email", "Email=ann@example.com"] });
  await expect.poll(() => site.records.at(-1)).toBe("ann@example.com");
});

test("a role and a name mean the button that is printed so, and not one with a symbol more", async ({ open, site }) => {
  const button = (name) => `<button onclick="record(textContent)">${name}</button>`;
  const page = await open(`<nav>${button("✎ Design")}</nav><aside>${button("Design")}</aside>`);
  await page.do({ steps: ['button "Design"'] });
  expect(site.records).toEqual(["Design"]);
});

test("a part of a name means the tab, and not the heading with the same name", async ({ open, site }) => {
  const page = await open(
    `<div style="cursor: pointer" onclick="record('tab')">Rx Templates</div><h2>Rx Templates</h2>`,
  );
  await page.do({ steps: ["Templates"] });
  expect(site.records).toEqual(["tab"]);
});

test("says that a box has ignored a click, also through its label and a redraw", async ({ open }) => {
  const page = await open(`<div id="box"></div><label><input type="checkbox"> Work</label>
    <label><input type="checkbox" onclick="ask.showModal(); return false"> Public</label><dialog id="ask">Sure?</dialog>
    <script>
      const draw = () => box.innerHTML = '<label><input type="checkbox" onchange="draw()"> <span>Friends</span></label>';
      draw();
    </script>`);
  expect((await page.do({ steps: ["Friends", "Work", "Public"] })).notes).toEqual([
    'checkbox "Friends" was clicked, but is not ticked',
  ]);
});

const FIELD = `<input oninput="record('in the table')">`;

test.for([
  ["is below it", `<tr><th>Item<th>Hours<tr><td>Oars<td>${FIELD}<tr><th>Part<th>Rate`],
  ["spans more columns", `<tr><th colspan="2">Rate<tr><td>Oars<td>${FIELD}`],
  ["its cell spans", `<tr><th>Item<th>Rate<tr><td colspan="2">${FIELD}`],
  ["is that of a text in its cell", `<tr><th>Item<th>Rate<tr><td>Oars<td>$40 ${FIELD}`],
  ["is in another table", `<tr><td>Note<td><table><tr><th>Rate</table><tr><td>Note<td>${FIELD}`],
])("a field is not labelled by a header that %s", async ([, rows], { open, site }) => {
  const page = await open(`<table>${rows}</table>`);
  expect([(await failure(page.do({ steps: ["Rate=5"] }))).data.reason, site.records]).toEqual([
    "locator_not_found",
    [],
  ]);
});

test("a field with the words beside it comes before one that has them as its header", async ({ open, site }) => {
  const page = await open(`<table><tr><th>Item<th>City<tr><td>Oars<td>${FIELD}</table>
    <div><div>Home city</div><input oninput="record('home')"></div>`);
  await page.do({ steps: ["City=5"] });
  expect(site.records).toEqual(["home"]);
});

test("a column's header is the label of the fields below it", async ({ open, site }) => {
  const line = (name) =>
    `<tr><td>${name}${["qty", "price"]
      .map((kind) => `<td><input type="number" oninput="record('${name} ${kind}')">`)
      .join("")}<td><input type="checkbox" onclick="record('${name} taxed')">`;
  const page = await open(`<table><tr><th>Item<th>Qty<th>Price<th>Taxed${line("Oars")}${line("Sails")}</table>`);
  expect((await failure(page.do({ steps: ["Qty=5"] }))).code).toBe("ambiguous_target");
  await page.do({ steps: ["Qty @ Sails=5", "Price @ Oars=9", "Taxed @ Sails=on"] });
  expect(site.records).toEqual(["Sails qty", "Oars price", "Sails taxed"]);
});

test("takes the red badge of a record that a search has found for no complaint", async ({ open }) => {
  const page = await open(`<div><input aria-label="Search" oninput="found.hidden = false">
    <div id="found" hidden style="cursor: pointer"><b style="background: #d92d20; color: white">AL</b> Bo Lee</div></div>`);
  expect((await page.fill("Search", { value: "manager" })).verified).toBe("confirmed");
});

test("a drawn dropdown opens by its label, and takes a value by what it shows", async ({ open, site }) => {
  const dropdown = (name) => `<div class="dropdown" style="cursor: pointer; display: inline-block"
    onclick="chosen = this; who = '${name}'; menu.hidden = false; this.after(menu)">Can edit ▾</div>`;
  const page = await open(`<div><div>Default role</div>${dropdown("all")}</div>
    <ul>${["Ann", "Bob"].map((name) => `<li><b>${name}</b> ${dropdown(name)} <button>×</button>`).join("")}</ul>
    <div id="menu" hidden style="position: absolute; background: white; cursor: pointer"
      onclick="hidden = true; chosen.textContent = event.target.textContent + ' ▾'; record(who + ' ' + chosen.textContent)">
      <div>Can edit</div><div>Can view</div></div>`);
  await page.do({ steps: ["Default role", "view", "Can edit @ Bob=Can view"] });
  await expect.poll(() => site.records).toEqual(["all Can view ▾", "Bob Can view ▾"]);
});

test("a label means the field that is printed with it, and words of a row the row that is called so", async ({
  open,
  site,
}) => {
  const row = (name, kind) => `<tr><td>${name}<td>${kind}<td><button onclick="record('${name}')">Edit</button>`;
  const page = await open(`<div><div>Pharmacy</div><input oninput="record('pharmacy')"></div>
    <label>Note to pharmacy <input oninput="record('note')"></label>
    <input placeholder="Enter reason" oninput="record('reason')"><button>Deny and add reason</button>
    <table>${row("Telehealth", "Follow-Up")}${row("Follow-Up", "Office")}</table>`);
  await page.do({ steps: ["Pharmacy=a", "Reason=b", "Edit @ Follow-Up"] });
  await expect.poll(() => site.records).toEqual(["pharmacy", "reason", "Follow-Up"]);
});

test("says when it has come to another site", async ({ open, browser, site }) => {
  const there = site
    .add("/there", "There")
    .replace(/127\.0\.0\.1|localhost/, (host) => (host === "localhost" ? "127.0.0.1" : "localhost"));
  const page = await open(`<a href="#top">Top</a> <a href="${there}">Away</a>`);
  const firstLine = async (step) => (await browser.cli(["do", step, "-q", "-s", page.id])).stdout.split("\n")[0];
  expect(await firstLine("Top")).toMatch(/^ok \(at \/\w+#top\)$/);
  expect(await firstLine("Away")).toBe(`ok, with a page of ${new URL(there).origin} (at /there)`);
});

test("a row is named as a look prints it", async ({ open, site }) => {
  const row = (name, count) => `<tr style="cursor: pointer" onclick="record(${count})"><td>${name}<td>${count}`;
  const page = await open(`<table>${row("Family", 4)}${row("Family", 7)}${row("Work", 9)}</table>`);
  expect((await page.snapshot({ screen: true })).text).toContain('row "Family | 7"');
  await page.do({ steps: ['row "Family | 7"'] });
  expect(site.records).toEqual([7]);
});
