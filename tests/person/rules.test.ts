import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startBrowser } from "../harness/browser.ts";
import { startMcp } from "../harness/mcp.ts";
import { openPopup, personIn } from "../harness/person.ts";
import { startSite } from "../harness/site.ts";
import { expect, failure, testWith } from "../harness/test.ts";

/** Each test has names of its own under `.test`, so that the rules of one do not touch another. */
const test = testWith(async () => {
  const browser = await startBrowser({
    args: ["--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"],
  });
  return { ...browser, popup: await openPopup(browser) };
});

const at = (host, url) => url.replace("127.0.0.1", host);
const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();
const script = (body) => (_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(body);
const AUTO_POST = `<form method="post" action="/posted"></form><script>document.forms[0].submit()</script>`;

/** A request that was let go would arrive at once. */
const STRAY_MS = 300;

test("keeps a session that only reads from changing anything behind a service worker, until the person allows one address", async ({
  browser,
  open,
  site,
}) => {
  site.add(
    "/sw.js",
    script(
      "oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim()); onfetch = (event) => event.respondWith(fetch(event.request))",
    ),
  );
  site.add("/hop", redirect("/logout"));
  site.add("/logout", "<p>Bye</p>");
  const url = site.add(
    "/thread",
    `<a href="/hop">Page two</a><button aria-expanded="false" onclick="
    for (const method of ['DELETE', 'PUT']) fetch('/post/1', { method });
    fetch('/post/2', { method: 'POST', headers: { 'x-http-method-override': 'DELETE' } });
    fetch('/post/3/like', { method: 'POST' });
    fetch('/graphql', { method: 'POST', body: JSON.stringify({ query: 'mutation { like }' }) });
    fetch('/more', { method: 'POST' })">Show more</button>`,
  );
  const own = await browser.personOpens(url);
  await own.evaluate(
    "navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => 0)",
  );
  const page = await open(url, { profile: "research", allow_private: true });
  expect((await page.click("button", { page_update: "delta" })).notes).toContainEqual(
    expect.stringContaining("was not sent"),
  );
  expect((await failure(page.click("a"))).code).toBe("permission_denied");
  await page.navigate(site.add("/auto", AUTO_POST)).catch(() => {});
  await own.evaluate("fetch('/own', { method: 'DELETE' }).then(() => 0)");
  const changes = () => site.requests.filter((request) => !request.startsWith("GET") || request.includes("logout"));
  expect(changes()).toEqual(["POST /more", "DELETE /own"]);
  await browser.popup.press(`Allow ${site.origin}/logout`);
  await expect.poll(browser.popup.text).toContain("You allowed test to open");
  await page.navigate(`${site.origin}/logout`);
  expect((await failure(page.navigate(`${site.origin}/logout?all`))).data.reason).toBe("action_url");
  expect(changes().slice(2)).toEqual(["GET /logout"]);
  await own.close();
});

test("lets nothing of an agent's reach a blocked site", async ({ browser, open, site }) => {
  const mail = await startSite();
  const inbox = at("mail.a.test", mail.origin);
  mail.add("/login", (_, response) =>
    response
      .writeHead(200, { "content-type": "text/html", "set-cookie": "sid=MAIL; Domain=a.test; HttpOnly" })
      .end("in"),
  );
  await (await browser.personOpens(`${inbox}/login`)).close();
  await browser.popup.setRule("https://www.a.test/login", "block");
  site.add("/hop", (request, response) => setTimeout(redirect(`${inbox}/landed`), 100, request, response));
  const page = await open(
    at("www.b.test", site.add("/", `<a target="_blank" href="/hop">Pop</a><img src="${inbox}/pixel">`)),
  );
  await page.evaluate(`const send = "fetch('${inbox}/send', { method: 'POST', credentials: 'include', mode: 'no-cors' })";
    const source = URL.createObjectURL(new Blob([send]));
    new Worker(source); new SharedWorker(source); new WebSocket("${inbox.replace("http", "ws")}"); eval(send).catch(() => {})`);
  await page.click("a");
  await expect.poll(() => site.requests).toContain("GET /hop");
  await expect.poll(async () => (await page.tabList({ scope: "agent" })).tabs).toHaveLength(1);
  expect((await failure(page.proxySet(site.origin))).data.reason).toBe("site_rules");
  const person = await personIn(browser, page);
  await person.press("Take over");
  await expect.poll(person.overlayText).toContain("may still be running");
  await person.evaluate("eval(send).catch(() => {})");
  await person.press("Hand back");
  expect(mail.requests).toEqual(["GET /login"]);
  await page.snapshot();
  mail.close();
});

test("shows no cookie that also goes to a site with a stricter rule", async ({ browser, open, site }) => {
  await browser.popup.setRule("mail.c.test", "read");
  const page = await open(at("docs.c.test", site.add("/", "<p>Docs</p>")));
  await page.evaluate(`document.cookie = "own=DOCS"; document.cookie = "sid=BOTH; Domain=c.test"`);
  expect((await page.cookies("list", { reveal: true })).entries.map(({ value }) => value)).toEqual(["DOCS"]);
});

test("applies a rule with a port to that port alone, both ways", async ({ browser, open, site }) => {
  const other = await startSite();
  const portOf = ({ origin }) => new URL(origin).port;
  await browser.popup.setRule(`one.test:${portOf(other)}`, "read");
  await browser.popup.setRule("two.test", "read");
  await browser.popup.setRule(`two.test:${portOf(site)}`, "act");
  const page = await open("<p>Start</p>");
  for (const server of [site, other])
    for (const host of ["one.test", "two.test"]) {
      const body = `<script>fetch("/deleted", { method: "DELETE" }).finally(() => document.forms[0].submit())</script><form method="post" action="/posted"></form>`;
      await page.navigate(at(host, server.add("/auto", body))).catch(() => {});
      await page.waitFor({ url: "posted" }).catch(() => {});
    }
  const changes = ({ requests }) => requests.filter((request) => !request.startsWith("GET"));
  expect([changes(site), changes(other)]).toEqual([
    ["DELETE /deleted", "POST /posted", "DELETE /deleted", "POST /posted"],
    [],
  ]);
  other.close();
});

test("confines a session to its --sites", async ({ browser, site, open }) => {
  const outside = await startSite();
  const [otherPort, otherHost] = [at("in.test", outside.origin), at("out.test", outside.origin)];
  const reach = (origin) =>
    `<img src="${origin}/img"><iframe src="${origin}/frame"></iframe><script>fetch("${origin}/post", { method: "POST" }); new WebSocket("${origin.replace("http", "ws")}")</script>`;
  const url = at("www.in.test", site.add("/", `<p>Inside</p>${reach(otherPort)}${reach(otherHost)}`));
  const sites = `in.test:${new URL(url).port}, example.com`;
  const opened = await browser.cli(["open", url, "--sites", sites, "--session", "confined"]);
  expect(opened.stdout).toMatch(/Inside.*out\.test:\d+ is not among the session's --sites/s);
  for (const address of [otherPort, at("www.in.test", site.add("/hop", redirect(otherHost)))])
    expect((await browser.cli(["navigate", address, "--session", "confined", "--json"])).json.code).toBe(
      "permission_denied",
    );
  expect((await failure(open(url, { name: "confined", sites: ["out.test"] }))).message).toContain(
    "is live with --sites",
  );
  expect((await failure(open(url, { sites: ["facebook"] }))).hint).toContain("facebook.com");
  const mcp = await startMcp(browser.home, ["--sites", sites]);
  expect(await mcp.ok("open", { url })).toContain("Inside");
  for (const more of [{}, { session: "wider", sites: ["out.test"] }])
    expect(await mcp.fails("open", { url: otherHost, ...more })).toContain("permission_denied");
  expect(outside.requests).toEqual([]);
  outside.close();
});

test("keeps no download of a session that may not download", async ({ browser, open, site }) => {
  site.add("/file.txt", (_, response) => response.end("data"));
  const page = await open(`<a href="/file.txt" download>File</a>`, { profile: "test-execute" });
  const told = [await page.click("a")];
  await expect.poll(() => browser.inWorker("chrome.downloads.search({})")).toHaveLength(1);
  await expect.poll(() => browser.inWorker("chrome.downloads.search({ exists: true, state: 'complete' })")).toEqual([]);
  await sleep(STRAY_MS);
  told.push(await page.snapshot());
  expect(JSON.stringify(told)).toContain("may not download");
  expect(readdirSync(browser.folder, { recursive: true }).filter((path) => path.endsWith("file.txt"))).toEqual([]);
});

test("says why a text is no site", async ({ browser: { popup } }) => {
  for (const [typed, why] of [
    ["facebook", "Enter the whole name"],
    ["3000", "A port needs its host"],
    ["a.test b.test", "Enter one site"],
  ]) {
    const settings = await popup.settings();
    await settings.set("Site", typed);
    await settings.press("Add");
    await expect.poll(settings.text).toContain(why);
  }
});

test("opens a first-run page behind the person's tab, on which they pick the rule for all sites", async ({
  browser,
  open,
}) => {
  const tabs = await browser.inWorker("chrome.tabs.query({})");
  expect(tabs.filter(({ url }) => url.includes("welcome"))).toMatchObject([{ active: false }]);
  const { targetId } = (await browser.devtools.targets()).find(({ url }) => url.includes("welcome"));
  const welcome = await browser.devtools.attach(targetId);
  expect(await welcome.evaluate("document.querySelector(':checked').value")).toBe("act");
  await welcome.evaluate("document.querySelector('[value=block]').click()");
  await expect.poll(() => welcome.evaluate("document.body.textContent")).toContain("Saved");
  expect((await failure(open("<p>Any</p>"))).data.reason).toBe("site_blocked");
  await browser.popup.setDefaultRule("act");
});
