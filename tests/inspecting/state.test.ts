import { openPopup } from "../harness/person.ts";
import { startSite } from "../harness/site.ts";
import { drive, expect, failure, test, testAlone } from "../harness/test.ts";

test("cookies and storage are those of the tab's own site, with their values hidden", async ({ open, site }) => {
  site.add("/", (request, response) =>
    response
      .writeHead(200, {
        "content-type": "text/html",
        "set-cookie": `at_${request.headers.host.slice(0, 3)}=canary; HttpOnly`,
      })
      .end(`<p>${request.headers.cookie}</p>`),
  );
  const other = await open(`${site.otherOrigin}/`);
  const page = await open(`${site.origin}/`);
  await page.cookies("clear");
  await page.reload();
  await page.cookies("set", "theme", "dark");
  const { entries } = await page.cookies("list");
  expect([entries.map(({ name }) => name).sort(), JSON.stringify(entries).includes("canary")]).toEqual([
    ["at_127", "theme"],
    false,
  ]);
  expect((await page.cookies("list", { reveal: true })).entries).toContainEqual(
    expect.objectContaining({ value: "canary", http_only: true }),
  );
  await page.cookies("clear", "at_127");
  await Promise.all([page.reload(), other.reload()]);
  expect([await page.text(), await other.text()]).toEqual(['"theme=dark"', expect.stringContaining("at_loc=canary")]);
  await Promise.all([page.cookies("clear"), other.cookies("clear")]);

  await page.storage("set", "key", "canary", { area: "session" });
  expect([
    await page.js("[sessionStorage.key(0), localStorage.length]"),
    JSON.stringify(await page.storage("list", { area: "session" })).includes("canary"),
  ]).toEqual([["key", 0], false]);
  await page.storage("clear", { area: "session" });
  expect(await page.js("sessionStorage.length")).toBe(0);
});

test("a cookie that is set anew keeps its expiry and its partition", async ({ open, site }) => {
  site.add("/", (_, response) =>
    response
      .writeHead(200, {
        "content-type": "text/html",
        "set-cookie": "kept=old; Max-Age=9999; Secure; SameSite=None; Partitioned",
      })
      .end("<p>Hello</p>"),
  );
  const page = await open(`${site.otherOrigin}/`);
  const [before] = (await page.cookies("list", "kept")).entries;
  await page.cookies("set", "kept", "new");
  const { entries } = await page.cookies("list", "kept", { reveal: true });
  expect([entries, before.expires]).toEqual([[{ ...before, value: "new" }], expect.any(String)]);
  await page.cookies("clear");
});

test("emulation gives the device's client hints, and keeps the browser's own with a locale", async ({ open, site }) => {
  const seen = [];
  const url = site.add("/", ({ headers }, response) => {
    seen.push(`${headers["sec-ch-ua-platform"]} ${headers["sec-ch-ua-mobile"]}`);
    response.setHeader("content-type", "text/html").end("<p>Hello</p>");
  });
  const page = await open(url);
  for (const settings of [{ locale: "de-DE" }, { device: "pixel-7" }]) {
    await page.emulate(settings);
    await page.reload();
  }
  expect(seen).toEqual([expect.stringMatching(/^"\w+" \?0$/), seen[0], '"Android" ?1']);
});

test("emulation lasts across navigations, and is undone when the session ends", async ({ browser, site, client }) => {
  const tab = await browser.personOpens(
    site.add("/", "<meta name='viewport' content='width=device-width'><p>Mine</p>"),
  );
  const state = `(async () => { const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    return [innerWidth, /iPhone/.test(navigator.userAgent), matchMedia("(prefers-color-scheme: dark)").matches, navigator.language, locale, timeZone, await fetch("/").then(() => "online", () => "offline")]; })()`;
  const before = await tab.evaluate(state);
  const page = drive(client, (await client.call("session.start", { tab: "active" })).session_id);
  expect((await failure(page.emulate({ timezone: "Mars/Olympus" }))).code).toBe("invalid_params");
  await page.emulate({ device: "iPhone 15", color_scheme: "dark", locale: "de-DE", timezone: "Asia/Tokyo" });
  await page.reload();
  expect(await page.emulate({ network: "offline" })).toMatchObject({ locale: "de-DE", network: "offline" });
  expect(await tab.evaluate(state)).toEqual([393, true, true, "de-DE", "de-DE", "Asia/Tokyo", "offline"]);
  await page.sessionStop(page.id);
  await expect.poll(() => tab.evaluate(state)).toEqual(before);
  await tab.close();
});

testAlone("a proxy shows in the popup, and goes with its session's owner", async ({ browser, site }) => {
  const proxy = await startSite();
  const owner = browser.connect({ ownerId: "owner" });
  const page = drive(owner, (await owner.call("session.start")).session_id);
  await page.proxySet(proxy.origin, { bypass: ["<-loopback>"] });
  await page.navigate(`${site.origin}/through`);
  expect([proxy.requests.filter((request) => request.includes("/through")), site.requests]).toEqual([
    [`GET ${site.origin}/through`],
    [],
  ]);
  await expect.poll((await openPopup(browser)).text).toContain(new URL(proxy.origin).host);
  await owner.close();
  await expect
    .poll(() => browser.inWorker("chrome.proxy.settings.get({}).then((setting) => setting.levelOfControl)"))
    .toBe("controllable_by_this_extension");
  proxy.close();
});
