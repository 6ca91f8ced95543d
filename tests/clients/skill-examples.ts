import { mkdirSync, symlinkSync } from "node:fs";
import { PROGRAM } from "../harness/cli.ts";
import { expect } from "../harness/test.ts";
import { CHECKOUT, examples } from "../setup/shop.ts";

const ORDERS = `<h1>Orders</h1><table><tr><th>Order<th>Total<tr><td>7<td>42</table>
<script>fetch("/api/orders").then(({ status }) => record({ api: status }))</script>`;

const CUSTOMERS = `<button onclick="people.hidden = false">Our customers</button><ul id=people hidden>${[
  "Ann Lee",
  "Bo Chen",
]
  .map(
    (
      name,
    ) => `<li><b>${name}</b> <i>${name.startsWith("Bo") ? "Closed" : "Open"}</i> <button onclick="who = '${name}'; editor.showModal()">Edit customer</button>
    <button onclick="who = '${name}'; question.showModal()">Delete</button>`,
  )
  .join("")}</ul>
<dialog id=editor><span>City</span> <input id=city> <label>Plan <select id=plan><option>Free<option>Pro</select></label>
<label><input type=checkbox id=news> Newsletter</label>
<button onclick="record({ [who]: [city.value, plan.value, news.checked] }); editor.close()">Save changes</button><button>Cancel</button></dialog>
<dialog id=question>Delete this customer? <button onclick="record({ deleted: who }); question.close()">Yes, delete</button><button>No</button></dialog>
<button onclick="orders.hidden = false">Orders</button><p id=orders hidden>1042 and 1057 are overdue</p>
<button onclick="adder.hidden = false">Reminders</button><button id=adder hidden onclick="reminder.showModal()">New</button>
<dialog id=reminder><form method=dialog onsubmit="record({ reminded: order.value })"><label>Order <input id=order></label><button>Send</button></form></dialog>`;

/** Runs each line of the skill's examples as it is written, in a new process of a shell, as a harness does. */
export async function runSkillExamples(shell, { browser, site, person }) {
  site.add("/checkout", CHECKOUT);
  site.add("/", CUSTOMERS);
  site.add("/orders", ORDERS);
  site.add("/api/orders", "[]");
  mkdirSync(person.path("bin"));
  symlinkSync(PROGRAM, person.path("bin/tabrein"));
  person.write("receipt.pdf", "%PDF");
  const env = {
    TABREIN_HOME: browser.home,
    SHOP_PASSWORD: "s3cret",
    PATH: `${person.path("bin")}:${process.env.PATH}`,
  };
  let printed = "";
  for (const line of examples("skills/tabrein/SKILL.md", "sh", site.origin)
    .join("")
    .trim()
    .split(/\n(?=tabrein )/)) {
    const { code, stdout, stderr } = await person.run([...shell, line], { env });
    expect(code, `${line}\n${stderr}`).toBe(0);
    printed += stdout;
  }
  expect(site.records.slice(0, 9)).toEqual([
    { "Ann Lee": ["Oslo", "Pro", true] },
    { deleted: "Bo Chen" },
    { reminded: "1042" },
    { reminded: "1057" },
    { "Ann Lee": ["Oslo", "Free", true] },
    { email: "ann@example.com" },
    { country: "Singapore", wrap: true, password: "s3cret", receipt: "receipt.pdf" },
    { api: 200 },
    { api: 500 },
  ]);
  expect(printed).toMatch(/heading 1 "Checkout"\n@e\d+ textbox "Email" required\n@e\d+ button "Continue"/);
  expect(printed).toMatch(/GET \S+\/api\/orders 500/);
  expect([person.read("done.png"), person.read("orders.csv"), person.read("orders.yaml")]).toEqual([
    expect.stringContaining("PNG"),
    expect.stringContaining("7,42"),
    expect.stringContaining("route_add"),
  ]);
  expect((await browser.cli(["session", "list", "--json"])).json).toEqual([]);
}
