import { setTimeout as sleep } from "node:timers/promises";
import { startBrowser, until } from "../harness/browser.ts";
import { answering, nextQuestion, openPopup, openQuestions, personIn } from "../harness/person.ts";
import { describe, drive, expect, failure, testWith } from "../harness/test.ts";
import { ORDER, startShop, untilSeen, untilShown } from "./shop.ts";

const test = testWith(async () => {
  const browser = await startBrowser({ args: ["--ignore-certificate-errors"] });
  const popup = await openPopup(browser);
  await popup.setDefaultRule("confirm");
  return { ...browser, popup };
}).extend({
  mode: "group",
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  shop: async ({}, use) => {
    const shop = await startShop();
    await use(shop);
    shop.close();
  },
});

const post = (name, more = "") => `fetch('/sent/${name}', { method: 'POST', ${more} })`;

/** A request that was let go would arrive at once. */
const STRAY_MS = 300;

test.for(["http", "https"])(
  "sends each request of an action over %s once, whole and with its cookies, on Allow",
  async (scheme, { browser, open, onTestFinished }) => {
    const shop = await startShop(scheme);
    onTestFinished(shop.close);
    const page = await open(shop.url);
    await page.upload("[type=file]", { files: [{ name: "list.txt", data: btoa("Dune, Emma") }] });
    const clicking = page.click("#order");
    const question = await nextQuestion(browser);
    await untilShown(question, expect);
    const shown = await question.text();
    for (const part of [
      "test clicked “Place order”",
      new URL(shop.url).host,
      "item.titleDune",
      "password•••",
      "File “list.txt”",
      "2 copies",
    ])
      expect(shown).toContain(part);
    expect([shown.includes("open-sesame"), shop.sent, await openQuestions(browser)]).toEqual([false, [], []]);
    await expect.poll(browser.popup.text).toContain("Clicked “Place order”: waiting for you");
    await untilSeen(question);
    await question.press("Allow");
    await clicking;
    await expect.poll(shop.names).toEqual(ORDER);
    const got = Object.fromEntries(shop.sent.map((request) => [request.name, request]));
    const fromShop = { cookie: "login=ann", origin: shop.origin, referer: shop.url };
    expect(got).toMatchObject({
      fetch: { ...fromShop, body: '{"item":{"title":"Dune"},"password":"open-sesame"}' },
      xhr: { ...fromShop, method: "DELETE" },
      form: { ...fromShop, body: expect.stringMatching(/gift.*Dune, Emma/s) },
      upload: { ...fromShop, body: expect.stringMatching(/gift.*Dune, Emma/s) },
      preflight: { method: "PUT", body: "2 copies", origin: shop.origin },
      worker: { cookie: "login=ann", body: "w" },
    });
    const paid = await answering(browser, page.click({ text: "Pay now" }, { page_update: "delta" }), "Allow");
    expect([paid.navigated_to, paid.snapshot_delta.text]).toEqual([
      `${shop.origin}/sent/page`,
      expect.stringContaining("Thank you"),
    ]);
    expect(shop.sent.slice(ORDER.length)).toMatchObject([{ ...fromShop, name: "page", body: "copies=2" }]);
  },
);

describe("sends nothing, over http and https,", () => {
  const ENDINGS = {
    "on Deny": {
      code: "permission_denied",
      end: ({ questions }) => Promise.all(questions.map((each) => each.press("Deny"))),
    },
    "when the question's window is closed": {
      code: "permission_denied",
      end: ({ browser, questions }) =>
        Promise.all(questions.map(({ targetId }) => browser.devtools.send("Target.closeTarget", { targetId }))),
    },
    "when the host is killed": { code: "connection_lost", end: ({ browser }) => browser.killHost() },
    "when the worker is stopped": { code: "connection_lost", end: ({ browser }) => browser.stopWorker() },
    "on Stop": {
      code: "user_aborted",
      async end({ browser, client }) {
        await until(async () => {
          await browser.popup.evaluate(`document.querySelector(".danger")?.click()`);
          return (await client.call("session.list")).length === 0;
        }, "both sessions to end");
        await answering(browser, client.call("session.start"), "Allow");
      },
    },
  };
  test.for(Object.keys(ENDINGS))("%s", async (name, { browser, client, open, onTestFinished }) => {
    const { code, end } = ENDINGS[name];
    const shops = await Promise.all(["http", "https"].map((scheme) => startShop(scheme)));
    onTestFinished(() => shops.forEach((shop) => void shop.close()));
    const pages = await Promise.all(shops.map(({ url }) => open(url)));
    const clicks = pages.map((page) => failure(page.click("#order")));
    const questions = [await nextQuestion(browser), await nextQuestion(browser)];
    for (const question of questions) await untilShown(question, expect);
    await end({ browser, client, questions });
    expect((await Promise.all(clicks)).map((error) => error.code)).toEqual([code, code]);
    await expect
      .poll(async () => (await browser.devtools.targets()).filter(({ url }) => url.includes("/ask/")))
      .toEqual([]);
    await until(() => client.call("session.stop_all").catch(() => false), "the sessions to end");
    await sleep(STRAY_MS);
    expect(shops.map(({ sent }) => sent)).toEqual([[], []]);
  });
});

test("keeps a form's page on Deny, and does not ask that session again at once", async ({ browser, open, shop }) => {
  const page = await open(shop.url);
  await page.fill("[name=copies]", { value: "7" });
  const denied = await answering(browser, page.click({ text: "Pay now" }), "Deny");
  expect(denied).toMatchObject({
    code: "permission_denied",
    message: expect.stringContaining("/sent/page was not sent"),
    data: { reason: "denied" },
  });
  expect((await failure(page.click({ text: "Pay now" }))).data.reason).toBe("denied_recently");
  expect([await page.text(), shop.sent]).toEqual([expect.stringContaining('"7"'), []]);
  await expect.poll(browser.popup.text).toContain(`You did not allow test to send data on ${new URL(shop.url).host}`);
});

test("asks little: not for what a page loads with, a GraphQL query, or a kind that is always allowed until it is revoked", async ({
  browser,
  open,
  shop,
}) => {
  for (const name of ["start", "graphql", "ajax"]) shop.receive(name);
  const graphql = (query) => post("graphql", `body: JSON.stringify({ query: '${query}' })`);
  const ajax = (action) => post("ajax", `body: new URLSearchParams({ action: '${action}', at: Date.now() })`);
  const page = await open(
    shop.add(
      "/app",
      `<script>${post("start")}</script><button onclick="${graphql("{ books { title } }")}">List</button>
      <button onclick="${graphql("query A { a } mutation B { buy }")}">Buy</button>
      <button onclick="${ajax("beat")}">Beat</button><button onclick="${ajax("erase")}">Erase</button>`,
    ),
  );
  await page.click({ text: "List" });
  await expect.poll(shop.names).toEqual(["graphql", "start"]);
  await answering(browser, page.click({ text: "Buy" }), "Allow");
  await answering(browser, page.click({ text: "Beat" }), "Always", "Allow");
  await page.click({ text: "Beat" });
  await answering(browser, page.click({ text: "Erase" }), "Allow");
  await (await browser.popup.settings()).press(`Revoke POST ${new URL(shop.url).host}/sent/ajax (action=beat)`);
  await expect.poll(browser.popup.text).toContain("You revoked Always");
  expect((await answering(browser, page.click({ text: "Beat" }), "Deny")).code).toBe("permission_denied");
  expect(shop.sent.slice(2).map(({ body }) => /buy|beat|erase/.exec(body)[0])).toEqual([
    "buy",
    "beat",
    "beat",
    "erase",
  ]);
});

test("asks about a form that a page sends by itself and a link with an anti-forgery token, and runs no script", async ({
  browser,
  open,
  shop,
}) => {
  const page = await open(shop.add("/links", `<a href="/sent/xhr?_wpnonce=1a">Trash</a>`));
  await answering(browser, page.click("a"), "Allow");
  const auto = shop.add(
    "/auto",
    `<form method="post" action="/sent/page"></form><script>document.forms[0].submit()</script>`,
  );
  await answering(browser, page.navigate(auto), "Allow");
  await expect.poll(shop.names).toEqual(["page", "xhr"]);
  expect((await failure(page.evaluate(`void ${post("fetch")}`))).data.reason).toBe("scripts_need_act");
});

test("fails an action whose request cannot wait, and sends nothing as its page is left or closed", async ({
  browser,
  open,
  shop,
}) => {
  const url = shop.add(
    "/odd",
    `<button onclick="${post("fetch", "redirect: 'manual'")}">Manual</button>
    <button onclick="${post("xhr", "signal: AbortSignal.timeout(400)")}">Hasty</button><input>
    <script>onpagehide = () => { ${post("page", "keepalive: true")}; navigator.sendBeacon("/sent/beacon") }</script>`,
  );
  const page = await open(url);
  expect((await answering(browser, page.click({ text: "Manual" }), "Allow")).data.reason).toBe("not_resumed");
  expect((await failure(page.click({ text: "Hasty" }))).data.reason).toBe("withdrawn");
  await page.navigate(`${url}?again`);
  await page.fill("input", { value: "draft" });
  await page.sessionStop();
  await sleep(STRAY_MS);
  expect(shop.sent).toEqual([]);
});

test("lets a flow's step go on while a request that it has caused waits", async ({ browser, client, open, shop }) => {
  const page = await open(shop.add("/draft", `<input oninput="if (value.length === 1) ${post("fetch")}">`));
  const text = "a draft that takes many keys";
  const flow = { steps: [{ type: { target: "input", text } }] };
  const outcome = await answering(browser, client.call("flow.run", { session_id: page.id, flow }), "Allow");
  expect(outcome).not.toBeInstanceOf(Error);
  await expect.poll(() => shop.sent).toHaveLength(1);
  expect(await page.text()).toContain(text);
});

test("holds the agent's late request during Take over, lets the person's own go, and says what it cannot hold", async ({
  browser,
  open,
  shop,
}) => {
  const page = await open(
    shop.add(
      "/late",
      `<button style="position:fixed;inset:0;width:200px;height:200px" onclick="${post("page")}">Mine</button>
    <button style="margin:250px" onclick="onmessage = () => ${post("fetch")}; new WebSocket(location.origin.replace('http', 'ws'))">Later</button>`,
    ),
  );
  await page.click({ text: "Later" });
  const person = await personIn(browser, page);
  await expect.poll(person.overlayText).toContain("live connection");
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("You are in control");
  await person.evaluate("postMessage(0)");
  await (await nextQuestion(browser)).press("Deny");
  await person.clickAt({ x: 50, y: 50 });
  await expect.poll(shop.names).toEqual(["page"]);
  await person.press("Hand back");
  expect((await page.snapshot()).notes).toEqual([expect.stringMatching(/\/sent\/fetch was not sent.*they said no/)]);
  await page.sessionStop();
});

test("holds a popup's first POST, and one behind a service worker, and leaves the person's own tab of that site alone", async ({
  browser,
  client,
  open,
  shop,
}) => {
  shop.serve(
    "/sw.js",
    "text/javascript",
    `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(fetch(event.request)); onmessage = () => ${post("worker")}`,
  );
  shop.serve("/shared.js", "text/javascript", `onconnect = () => ${post("worker")}`);
  const url = shop.add(
    "/app",
    `<form method="post" action="/sent/form" target="_blank"><input name="a" value="1"><button>Pop</button></form>
    <button onclick="${post("fetch")}">Save</button>
    <button onclick="navigator.serviceWorker.ready.then(({ active }) => active.postMessage(0)); window.SharedWorker && new SharedWorker('/shared.js')">Workers</button>`,
  );
  const own = await browser.personOpens(url);
  await own.evaluate(
    "navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => 0)",
  );
  const page = await open(url);
  await page.click({ text: "Workers" });
  await own.evaluate(`${post("page")}.then(() => 0)`);
  await answering(browser, page.click({ text: "Save" }), "Allow");
  await answering(browser, page.click({ text: "Pop" }), "Allow");
  expect(shop.sent.splice(-1)).toMatchObject([{ name: "form" }]);
  await own.close();
  await page.navigate(url);
  await page.click({ text: "Workers" });
  const popping = page.click({ text: "Pop" });
  const question = await nextQuestion(browser);
  expect(shop.names()).toEqual(["fetch", "page"]);
  await question.press("Allow");
  const {
    opened_tabs: [{ tab_id }],
  } = await popping;
  await expect.poll(() => drive(client, page.id).text({ tab_id }).catch(String)).toContain("Thank you");
  expect([shop.names(), shop.sent.at(-1)]).toMatchObject([
    ["fetch", "form", "page"],
    { body: "a=1", origin: shop.origin },
  ]);
});

test("sends nothing that the page goes on trying while the worker is down", async ({ browser, client, open, shop }) => {
  const page = await open(shop.url);
  const tab = await personIn(browser, page);
  await page.fill("[name=copies]", { value: "7" });
  await tab.evaluate(`setInterval(() => ${post("fetch")}, 40)`);
  await nextQuestion(browser);
  await browser.stopWorker();
  await (await nextQuestion(browser)).press("Deny");
  await until(() => client.call("session.stop_all").catch(() => false), "the session to end");
  await sleep(STRAY_MS);
  expect(shop.sent).toEqual([]);
});
