import { expect, failure, testInGroup as test } from "../harness/test.ts";

function shop(site) {
  const orders = [];
  site.add("/order", (request, response) => {
    if (request.method === "POST") orders.push(request.url);
    response
      .writeHead(200, { "content-type": "text/html", "cache-control": "no-store" })
      .end('<h1>Thanks</h1><a href="/shop">Shop</a>');
  });
  return { orders, url: site.add("/shop", '<form method="post" action="/order"><button>Buy</button></form>') };
}

test("sends a form again on reload only with resubmit", async ({ open, site }) => {
  const { orders, url } = shop(site);
  const page = await open(url);
  await page.click("button");
  expect(await failure(page.reload())).toMatchObject({ data: { reason: "would_resubmit" } });
  expect(orders).toHaveLength(1);
  await page.reload({ resubmit: true });
  expect(orders).toHaveLength(2);
});

test("does not send it again after going back to its answer, nor advise that", async ({ open, site }) => {
  const { orders, url } = shop(site);
  const page = await open(url);
  await page.click("button");
  await page.click("a");
  const back = await page.navigateBack().catch((error) => error);
  expect(back.hint ?? "").not.toMatch(/reload|try again/);
  expect(await failure(page.reload())).toMatchObject({ data: { reason: "would_resubmit" } });
  expect(orders).toHaveLength(1);
});

test("reloads the page to which a form was redirected", async ({ open, site }) => {
  site.add("/order", (_, response) => response.writeHead(303, { location: site.add("/thanks", "Thanks") }).end());
  const page = await open('<form method="post" action="/order"><button>Buy</button></form>');
  await page.click("button");
  await page.reload();
  expect(site.requests.slice(1)).toEqual(["POST /order", "GET /thanks", "GET /thanks"]);
});

async function lentAnswer({ client, browser, site }, params = {}) {
  const { orders, url } = shop(site);
  const tab = await browser.personOpens(url);
  await tab.evaluate("document.forms[0].submit()");
  await expect.poll(() => tab.evaluate("document.querySelector('h1')?.textContent").catch(() => {})).toBe("Thanks");
  const { session_id } = await client.call("session.start", { tab: "active", ...params });
  return { orders, url, tab, session_id };
}

test("does not send the form of a tab that the person has lent", async ({ client, browser, site }) => {
  const { orders, url, session_id, tab } = await lentAnswer({ client, browser, site });
  expect(await failure(client.call("tool.reload", { session_id }))).toMatchObject({
    data: { reason: "would_resubmit" },
  });
  await client.call("tool.navigate", { session_id, url });
  await tab.close();
  expect(orders).toHaveLength(1);
});

test("never sends a form again for a session that only reads", async ({ client, browser, site }) => {
  const { orders, session_id, tab } = await lentAnswer(
    { client, browser, site },
    { profile: "research", allow_private: true },
  );
  expect((await failure(client.call("tool.reload", { session_id, resubmit: true }))).code).toBe("permission_denied");
  await tab.close();
  expect(orders).toHaveLength(1);
});

test.for([
  ["navigate", (page, site) => page.navigate(site.add("/other", "Other"))],
  ["reload", (page) => page.reload()],
  ["session stop", (page) => page.sessionStop(page.id)],
  ["tab close", (page) => page.tabClose()],
])("lets a field that is saved on blur do that before %s", async ([, leave], { open, site }) => {
  site.add("/save", (_, response) => setTimeout(() => response.writeHead(409).end(), 200));
  const page = await open(`<input onchange="setTimeout(() => fetch('/save?' + value, { method: 'PUT' }), 150)">`);
  await page.fill("input", { value: "Kestrel" });
  expect((await leave(page, site)).failed_requests).toMatchObject([{ status: 409 }]);
  expect(site.requests).toContain("PUT /save?Kestrel");
});
