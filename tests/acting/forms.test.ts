import { bundled } from "../harness/bundle.ts";
import { expect, failure, testInPage as test } from "../harness/test.ts";

const editors = bundled("editors.js");

test.for(["contenteditable", "ProseMirror", "CodeMirror", "Quill", "React"])(
  "leaves exactly the new text in the state of %s",
  async (editor, { open, site }) => {
    site.add("/editors.js", await editors);
    const page = await open(
      `<div id="host"></div><script src="/editors.js"></script><script>read = editors.${editor}(host)</script>`,
    );
    const ref = await page.ref("textbox");
    for (const value of ["こんにちは 👩‍👩‍👧 world\nif (a) { <b>\n  third", "(one"]) {
      await page.fill(ref, { value });
      expect(await page.js("read()")).toBe(value);
    }
    await page.fill(ref, { value: " more", clear_before: false });
    expect(await page.js("read()")).toBe("(one more");
    await page.fill(ref, { clear_before: true });
    expect((await page.js("read()")).trim()).toBe("");
  },
);

test("fills, appends to and clears a field with trusted input", async ({ open, site }) => {
  const page = await open(
    `<label>Mail <input type="email" value="old" oninput="record(event.isTrusted && this.value)"></label>`,
  );
  expect(await page.fill({ label: "Mail" }, { value: "ann@" })).toMatchObject({
    value_length: 4,
    reformatted: false,
    used_target: { role: "textbox" },
  });
  await page.fill({ label: "Mail" }, { value: "example.com", clear_before: false });
  await page.fill({ text: "Mail" }, { clear_before: true });
  expect(site.records).toEqual(["ann@", "ann@example.com", ""]);
});

test.for([
  [`<input maxlength="5">`, "1234567", "12345"],
  [`<input value="kept" oninput="this.value = 'kept'">`, "new", "kept"],
  [`<input oninput="setTimeout(() => { this.value = 'kept' }, 100)">`, "new", "kept"],
  [`<input oninput="requestAnimationFrame(() => { this.value = '' })">`, "new", ""],
  [`<input onbeforeinput="return false">`, "new", ""],
  [`<input oninput="this.value = this.value.replace(/\\D/g, '')">`, "12.50", "1250"],
  [`<input type="number" value="3">`, "12abc", "3"],
  [`<input value="one">`, "two\nlines", "one"],
])("rejects a value that %s does not keep", async ([field, value, actual], { open }) => {
  const page = await open(field);
  expect(await failure(page.fill("input", { value }))).toMatchObject({
    code: "value_rejected",
    message: expect.stringContaining(`it holds "${actual}"`),
    data: { actual },
  });
});

test("accepts what a mask has reformatted, and says so", async ({ open }) => {
  const page = await open(
    `<input oninput="this.value = this.value.replace(/^(\\d{3})(\\d{3})(\\d{4})$/, '($1) $2-$3')">`,
  );
  expect(await page.fill("input", { value: "5551234567" })).toMatchObject({ reformatted: true, value_length: 14 });
});

test("changes nothing when it is given a read-only field, a button or no key", async ({ open, site }) => {
  const page = await open(
    `<input readonly value="fixed"><button>Go</button><select></select><script>onkeydown = oninput = onclick = ({ type }) => record(type)</script>`,
  );
  expect(await failure(page.fill("input", { value: "x", timeout_ms: 500 }))).toMatchObject({
    code: "timeout",
    data: { reason: "element_not_editable" },
  });
  expect((await failure(page.fill("button", { value: "x" }))).message).toBe(
    'button "Go" is not a field that takes text',
  );
  expect((await failure(page.fill("select", { value: "x" }))).hint).toContain("`select`");
  expect(await failure(page.press("Entr", "input"))).toMatchObject({
    code: "invalid_params",
    hint: expect.stringContaining("did you mean Enter?"),
  });
  expect(site.records).toEqual([]);
});

test.for([
  ["date", "2026-03-09", "03/09/2026", "2026-03-09"],
  ["time", "14:30", "2:30 pm", "14:30"],
  ["datetime-local", "2026-03-09T14:30", "tomorrow", "2026-03-09T14:30"],
  ["range", "70", "170", "a number"],
  ["color", "#ff8800", "orangeish", "#ff8800"],
])(
  "fills an input of type %s, or names the format that it needs",
  async ([type, good, bad, format], { open, site }) => {
    const page = await open(`<input type="${type}" onchange="record(this.value)">`);
    await page.fill("input", { value: good });
    expect(await failure(page.fill("input", { value: bad }))).toMatchObject({
      code: "value_rejected",
      message: expect.stringContaining(format),
    });
    expect([site.records, await page.js("document.querySelector('input').value")]).toEqual([[good], good]);
  },
);

test("does not type into a field that steals the focus", async ({ open, site }) => {
  const page = await open(`<input id="a" onfocus="b.focus()"><input id="b" oninput="record('wrong field')">`);
  expect((await failure(page.fill("#a", { value: "x", timeout_ms: 500 }))).data.reason).toBe("element_not_focusable");
  expect(site.records).toEqual([]);
});

test("types key by key, and follows a code's boxes", async ({ open, site }) => {
  const page = await open(
    `<input id="a" value="x" onkeydown="record(event.key)"><p>${`<input class="box" maxlength="1" oninput="this.nextSibling?.focus()">`.repeat(3)}</p>`,
  );
  expect((await failure(page.type("lost"))).code).toBe("invalid_params");
  await page.type("Hé!😀", "#a");
  expect([site.records, await page.js("a.value")]).toEqual([["H", "é", "!"], "xHé!😀"]);
  await page.type("123", ".box:first-child");
  expect(await page.js("[...document.querySelectorAll('.box')].map((box) => box.value)")).toEqual(["1", "2", "3"]);
});

test("presses keys and shortcuts, on a target or on the focus", async ({ open, site }) => {
  const page = await open(
    `<form onsubmit="record(a.value); return false"><input id="a" value="old"></form><p>Text</p><script>addEventListener("keydown", (event) => event.altKey && event.key !== "Alt" && record(event.code))</script>`,
  );
  await page.press("Alt+K");
  await page.press("Ctrl+A", "#a");
  await page.press("n");
  expect((await page.press("Enter")).used_target.role).toBe("textbox");
  expect((await failure(page.press("Enter", "p", { timeout_ms: 400 }))).data.reason).toBe("element_not_focusable");
  expect(site.records).toEqual(["KeyK", "n"]);
});

test("selects by value or label, and says what there is to choose from", async ({ open, site }) => {
  const options = `<option value="de">Germany<option value="sg">Singapore<option value="xx" disabled>Atlantis`;
  const page =
    await open(`<select id="one">${options}</select><select id="many" multiple>${options}</select><select id="stuck" onchange="this.value = 'de'">${options}</select><p>Fake</p>
    <script>one.onchange = many.onchange = ({ target }) => record([...target.selectedOptions].map(({ value }) => value))</script>`);
  expect(await page.select("#one", { values: ["singapore"] })).toMatchObject({
    selected_values: ["sg"],
    selected_labels: ["Singapore"],
  });
  await page.select("#many", { values: ["de", "Singapore"] });
  expect((await failure(page.select("#one", { values: ["Mars"], timeout_ms: 400 }))).hint).toContain(
    '"Germany" ("de")',
  );
  expect((await failure(page.select("#one", { values: ["xx"], timeout_ms: 400 }))).data.reason).toBe(
    "element_disabled",
  );
  expect((await failure(page.select("#stuck", { values: ["sg"] }))).code).toBe("value_rejected");
  expect((await failure(page.select("p", { values: ["sg"] }))).code).toBe("invalid_params");
  expect(site.records).toEqual([["sg"], ["de", "sg"]]);
});

test("refuses a field that no person could use, and a choice or password that did not stay", async ({ open }) => {
  const page = await open(`<input id="behind"><input id="trap" style="position:absolute;left:-9999px">
    <div style="position:fixed;inset:0;background:#0008"><input id="pw" type="password" oninput="value = value.toLowerCase()">
    <select onchange="this.replaceWith(this.cloneNode(true))"><option>a<option>b</select></div>`);
  const refusal = (css) => failure(page.fill(css, { value: "Ab", timeout_ms: 300 }));
  expect((await refusal("#behind")).data.reason).toBe("element_obscured");
  expect((await refusal("#trap")).data.reason).toBe("element_not_visible");
  expect((await failure(page.fill("#pw", { value: "Ab" }))).code).toBe("value_rejected");
  expect((await failure(page.select("select", { values: ["b"] }))).code).toBe("value_rejected");
});

test("presses Enter after filling when asked to submit, and not when the value was refused", async ({ open, site }) => {
  const page = await open(`<form onsubmit="event.preventDefault(); record(q.value); this.after('Found ' + q.value)">
    <input id="q" aria-label="Search" maxlength="5"></form>`);
  const { snapshot_delta } = await page.fill("#q", { value: "tides", submit: true, page_update: "delta" });
  expect(snapshot_delta.text).toContain('+ "Found tides"');
  expect(await failure(page.fill("#q", { value: "too long", submit: true }))).toMatchObject({ code: "value_rejected" });
  expect(site.records).toEqual(["tides"]);
});

test("a list that only writes a tick beside the choice has taken it", async ({ open }) => {
  const item = (label) => `<div class="item" style="cursor: pointer"><span></span> <span>${label}</span></div>`;
  const body = (onChoice) => `<div id="reason" class="dropdown" style="cursor: pointer">Reason ▾</div>
    <div id="menu" hidden style="position: absolute; background: white">${item("Moved")}${item("Other")}</div>
    <script>reason.onclick = () => (menu.hidden = !menu.hidden);
      menu.onclick = ({ target }) => { menu.hidden = true; ${onChoice} }</script>`;
  const ticking = await open(body(`target.closest(".item").firstChild.textContent = "✓"`));
  expect((await ticking.select("#reason", { values: ["Other"] })).verified).toBe("confirmed");
  const wrong = await open(body(`menu.firstChild.firstChild.textContent = "✓"`));
  expect((await wrong.select("#reason", { values: ["Other"] }).catch(() => ({}))).verified).not.toBe("confirmed");
});

test("an app's own bar that is drawn anew on typing is no list of suggestions", async ({ open }) => {
  const page = await open(`<div id="top"></div><input id="q" style="margin-top: 60px" oninput="draw()">
    <script>const draw = () => (document.getElementById("top").innerHTML =
      '<div style="position: fixed; inset: 0 0 auto; height: 50px; cursor: pointer"><span>Menu</span> <span>Help</span></div>');
    draw()</script>`);
  expect(await page.fill("#q", { value: "Ann" })).toMatchObject({ verified: "confirmed" });
});
