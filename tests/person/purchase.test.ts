import { answering, nextQuestion, openQuestions } from "../harness/person.ts";
import { expect, failure, testWith } from "../harness/test.ts";
import { untilSeen } from "./shop.ts";
import { startPersonsBrowser, withSites } from "./sites.ts";

const NAMES = "MAP *.test 127.0.0.1, MAP www.google-analytics.com 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const test = withSites(testWith(() => startPersonsBrowser({ args: [`--host-resolver-rules=${NAMES}`] })));

const post = (url, more = "") => `fetch('${url}', { method: 'POST', mode: 'no-cors', ${more} })`;
const sent = ({ requests }) => requests.filter((request) => !request.startsWith("GET"));

function accepting(site, ...paths) {
  for (const path of paths) site.add(path, "<h1>Thank you</h1>");
  return site;
}

test("costs a question for each click that submits, one for all autosaves, and none for a tracker", async ({
  browser,
  open,
  named,
  site: tracker,
}) => {
  const shop = accepting(await named("shop"), "/cart", "/draft", "/pay");
  const track = post(`${tracker.origin.replace("127.0.0.1", "www.google-analytics.com")}/collect`);
  const url = shop.add(
    "/",
    `<button id="add" onclick="${track}; ${post("/cart")}">Add to cart</button>
    <form method="post" action="/pay" oninput="clearTimeout(this.timer); this.timer = setTimeout(() => { ${track}; ${post("/draft")} }, 100)">
    <label>Name on the card <input name="cc_n"></label><label>Town <input name="a2"></label>
    <label>Post <select name="p"><option>Slow<option>Fast</select></label>
    <p style="height:80px;background:#00f">Total 42.00</p><button id="pay">Pay</button></form>`,
  );
  const page = await answering(browser, open(url), "Allow");
  await answering(browser, page.click("#add"), "Allow");
  await answering(browser, page.fill("[name=cc_n]", { value: "Ann Lee" }), "Allow edits", "Allow");
  await page.fill("[name=a2]", { value: "Cork" });
  await page.select("select", { values: ["Fast"] });
  expect(await openQuestions(browser)).toEqual([]);
  const paying = page.click("#pay");
  const question = await nextQuestion(browser);
  expect(await question.text()).toContain("Name on the card cc_nAnn Lee");
  const hasTotal = `(async (picture) => {
    await picture.decode();
    const pen = new OffscreenCanvas(1, 200).getContext("2d");
    pen.drawImage(picture, -300, 0);
    return pen.getImageData(0, 0, 1, 200).data.some((value, index, all) => index % 4 === 2 && value > 200 && all[index - 1] < 50);
  })(document.querySelector(".scene"))`;
  expect([await question.evaluate(hasTotal), sent(shop)]).toEqual([
    true,
    ["POST /cart", ...Array(3).fill("POST /draft")],
  ]);
  await question.press("Allow");
  await paying;
  expect([sent(shop).at(-1), tracker.requests]).toEqual(["POST /pay", []]);
});

test("does not take for an edit what Enter sends, or a click late", async ({ browser, open, named }) => {
  const shop = accepting(await named("shop"), "/draft", "/chat", "/order");
  const url = shop.add(
    "/",
    `<input id="note" oninput="${post("/draft")}"><input id="chat" onkeydown="if (event.key === 'Enter') ${post("/chat")}">
    <input id="long"><button onclick="setTimeout(() => ${post("/order")}, 1500); this.textContent = 'Undo'">Order</button>`,
  );
  const page = await answering(browser, open(url), "Allow");
  await answering(browser, page.fill("#note", { value: "a" }), "Allow edits", "Allow");
  await answering(browser, page.fill("#chat", { value: "Hi", submit: true }), "Allow");
  await page.click("button");
  const typing = page.fill("#long", { value: "b" }).catch(() => {});
  const question = await nextQuestion(browser);
  expect([await question.text(), sent(shop)]).toEqual([
    expect.not.stringContaining("Allow edits"),
    ["POST /draft", "POST /chat"],
  ]);
  await question.press("Deny");
  await typing;
});

test("holds a form that uses GET, unless it is a search", async ({ browser, open, named }) => {
  const shop = await named("shop");
  const body = `<form action="/"><input name="q" type="search"></form>
    <form action="/"><input name="to" value="Bo"><button type="button">Find payee</button><button id="go">Transfer</button></form><a href="/?page=2">Next</a>`;
  const page = await answering(browser, open(shop.add("/", body)), "Allow");
  await page.fill("[name=q]", { value: "tea", submit: true });
  await page.click("a");
  expect((await answering(browser, page.click("#go"), "Deny")).data.reason).toBe("denied");
  expect(shop.requests).toEqual(["GET /", "GET /?q=tea", "GET /?page=2"]);
});

test("lets each request be refused alone, and fails the click only for the site's own", async ({
  browser,
  open,
  named,
}) => {
  const [shop, stats] = [accepting(await named("shop"), "/order", "/done"), await named("stats")];
  const body = `<button onclick="${post("/order")}; ${post(`${stats.origin}/seen`)}">Order</button>
    <a href="/" onclick="${post(`${stats.origin}/left`)}; ${post("/count")}">Again</a>
    <input type="button" value="Hasty" onclick="${post("/order")}; setTimeout(() => location = '/done', 50)">`;
  const page = await answering(browser, open(shop.add("/", body)), "Allow");
  const orderWithout = async (host, path) => {
    const ordering = page.click("button").catch((error) => error);
    const question = await nextQuestion(browser);
    await question.press(`Send POST ${host}${path}`);
    await expect.poll(question.text).toMatch(/(?=.*\/order)(?=.*\/seen)/);
    await untilSeen(question);
    await question.press("Allow");
    return ordering;
  };
  expect((await orderWithout(stats.host, "/seen")).notes).toContainEqual(expect.stringContaining("/seen was not sent"));
  expect((await orderWithout(shop.host, "/order")).message).toContain("/order was not sent");
  expect((await page.click("a")).navigated_to).toBe(`${shop.origin}/`);
  expect((await failure(page.click("input"))).message).toContain("/order was not sent");
  expect([sent(shop), sent(stats)]).toEqual([["POST /order"], ["POST /seen"]]);
});

test("remembers Always for any item, and sends nothing that was blocked while its question was open", async ({
  browser,
  open,
  named,
}) => {
  const shop = accepting(await named("shop"), "/items/17/star", "/items/18/star", "/erase");
  const buttons = ["items/17/star", "items/18/star", "erase"].map(
    (path) => `<button onclick="${post(`/${path}`)}">${path}</button>`,
  );
  const page = await answering(browser, open(shop.add("/", buttons.join(""))), "Allow");
  await answering(browser, page.click({ text: "items/17/star" }), "Always", "Allow");
  await page.click({ text: "items/18/star" });
  const erasing = failure(page.click({ text: "erase" }));
  const question = await nextQuestion(browser);
  await browser.popup.setRule(shop.host, "block");
  await question.press("Allow");
  expect([(await erasing).data.reason, sent(shop)]).toEqual([
    "rule_changed",
    ["POST /items/17/star", "POST /items/18/star"],
  ]);
});

test("gives the redirect of an allowed request the Referer and Origin that it has without a rule", async ({
  browser,
  open,
  named,
}) => {
  const pay = await named("pay");
  const got = [];
  let payments = 0;
  const landing = pay.add("/landing", ({ method, headers }, response) => {
    got.push([method, headers.referer, headers.origin]);
    response.writeHead(200, { "content-type": "text/html" }).end("Paid");
  });
  const shop = await named("shop");
  for (const status of [303, 307])
    shop.add(`/${status}`, (_, response) =>
      response.writeHead(status, { location: landing, "set-cookie": `paid=${++payments}` }).end(),
    );
  const body = `<button id="fetch" onclick="fetch('/307', { method: 'POST' })">Fetch</button>
    <form method="post" action="/303"><button id="form">Form</button></form>`;
  const url = `${shop.add("/", body)}?basket=secret`;
  const own = await browser.personOpens(url);
  await own.evaluate("fetch('/307', { method: 'POST' }).then(() => document.forms[0].submit())");
  await expect.poll(() => got).toHaveLength(2);
  await own.close();
  const page = await answering(browser, open(url, { ask_sites: pay.host }), "Allow");
  for (const button of ["#fetch", "#form"]) {
    const clicking = page.click(button);
    await (await nextQuestion(browser)).press("Allow");
    // The other site gets the data too, which is another question.
    if (button === "#fetch") await (await nextQuestion(browser)).press("Allow");
    await clicking;
  }
  expect(got.slice(2)).toEqual(got.slice(0, 2));
  await page.navigate(shop.add("/cookie", "<script>record(document.cookie)</script>"));
  expect(shop.records).toEqual(["paid=4"]);
});
