import { expect, failure, testInPage as test } from "../harness/test.ts";

const SEND = `onsubmit="event.preventDefault(); record(Object.fromEntries(new FormData(this)))"`;

test("sets every kind of control by its label, and submits", async ({ open, browser, site }) => {
  const page = await open(`<form ${SEND}><label>Full name <input name="name"></label>
    <label>Notes <textarea name="notes"></textarea></label><label>Day <input name="day" type="date"></label>
    <label>Plan <select name="plan"><option>Free<option>Pro</select></label>
    <label><input type="checkbox" name="terms"> Terms</label><label><input type="checkbox" name="news" checked> News</label>
    <fieldset><legend>Shipping</legend><label><input type="radio" name="by" value="post" checked> Post</label>
    <label><input type="radio" name="by" value="air"> Air</label></fieldset>
    <label>City <input name="city" role="combobox" aria-expanded="false"></label><button>Order</button></form>`);
  const values = {
    "Full name": "Ann",
    Notes: "a\nb",
    Day: "2027-03-09",
    "label=Plan": "Pro",
    Terms: "true",
    News: "false",
    Shipping: "Air",
    City: "Oslo",
  };
  const { stdout } = await browser.cli([
    "fill-form",
    ...Object.entries(values).flat(),
    "--submit",
    "Order",
    "-s",
    page.id,
  ]);
  expect(stdout).toMatch(/^ok @e\d+ button "Order".*; 8 of 8 fields confirmed\n/);
  expect(site.records).toEqual([
    { name: "Ann", notes: "a\nb", day: "2027-03-09", plan: "Pro", terms: "on", by: "air", city: "Oslo" },
  ]);
});

test("waits out a redraw, and submits nothing when that has emptied an earlier field", async ({ open, site }) => {
  const fields = `<label>Subject <input name="subject"></label><label>Kind <select name="kind" onchange="redraw(value)"><option>Bug<option>Feature</select></label>`;
  site.add("/more", (_, response) =>
    setTimeout(() => response.end(`${fields}<label>Owner <input name="owner"></label>`), 200),
  );
  const body = `<form ${SEND}><div id="box">${fields}</div><button>Create</button></form>
    <script>async function redraw(kind) { box.innerHTML = await (await fetch("/more")).text(); document.forms[0].kind.value = kind }</script>`;
  const pairs = [
    ["Subject", "Leak"],
    ["Kind", "Feature"],
    ["Owner", "Ida"],
  ].map(([label, value]) => ({ target: { label }, value }));
  const error = await failure((await open(body)).fillForm({ fields: pairs, submit: "button" }));
  expect([error.code, error.data.fields.map(({ verified }) => verified), site.records]).toEqual([
    "value_rejected",
    ["rejected", "confirmed", "confirmed"],
    [],
  ]);
  await (await open(body)).fillForm({ fields: [pairs[1], pairs[0], pairs[2]], submit: "button" });
  expect(site.records).toEqual([{ subject: "Leak", kind: "Feature", owner: "Ida" }]);
});

test("goes on after a value that is refused, and stops at a field that is missing", async ({ open, site }) => {
  const page = await open(
    `<form ${SEND}><input id="a" maxlength="2"><input id="b" name="b"><input id="d"><button>Send</button></form>`,
  );
  const fields = ["#a", "#b", "@e9999999", "#d"].map((target) => ({ target, value: "long" }));
  const { data, hint } = await failure(page.fillForm({ fields, submit: "button" }));
  expect(data.fields.map(({ verified }) => verified)).toEqual(["rejected", "confirmed", "rejected", "skipped"]);
  expect([hint, await page.js("[b.value, d.value]"), site.records]).toEqual([
    expect.stringContaining("nothing was submitted"),
    ["long", ""],
    [],
  ]);
});

test("submits nothing when a name fits only in part, or a later field has undone an earlier one", async ({
  open,
  site,
}) => {
  const body = `<form ${SEND}><fieldset><legend>Ticket</legend><label><input type="radio" name="t">Non-refundable</label>
    <label><input type="radio" name="t">Flexible</label></fieldset><label>Company name <input></label>
    <label>Password <input type="password" id="secret"></label><label>User <input oninput="secret.value = 'saved-one'"></label>
    <label id="vat">VAT <input></label><label>Private <input type="checkbox" onchange="vat.remove()"></label><button>Send</button></form>`;
  const cases = [
    [{ Ticket: "Refundable" }, ["rejected"]],
    [{ "Company name": "ACME", Name: "Ann" }, ["confirmed", "rejected"]],
    [{ Password: "mine12345", User: "ann" }, ["rejected", "confirmed"]],
    [{ VAT: "DE1", Private: "true" }, ["rejected", "confirmed"]],
  ];
  for (const [values, verdicts] of cases) {
    const fields = Object.entries(values).map(([label, value]) => ({ target: { label }, value }));
    const { data } = await failure((await open(body)).fillForm({ fields, submit: "button" }));
    expect([data.fields.map(({ verified }) => verified), site.records]).toEqual([verdicts, []]);
  }
});
