import { once } from "node:events";
import { createServer } from "node:https";
import { onTestFinished } from "vitest";
import { startOnDesktop } from "../harness/desktop.ts";
import { personIn } from "../harness/person.ts";
import { selfSigned } from "../harness/site.ts";
import { expect, failure, test, testWith } from "../harness/test.ts";

const kindsOf = ({ prompts = [] }) => prompts.map(({ kind }) => kind);

test("names a request for a login, as a page and from a script", async ({ open, site, browser }) => {
  const locked = site.add("/locked", (_, response) =>
    response.writeHead(401, { "www-authenticate": "Basic" }).end("No"),
  );
  const page = await open(`<button onclick="fetch('/locked')">Load</button>`);
  await page.click("button");
  await expect.poll(async () => kindsOf(await page.find("Load"))).toEqual(["login"]);
  const { stdout } = await browser.cli(["snapshot", "--session", page.id]);
  expect(stdout).toMatch(/^login prompt: .*request-help/m);
  const refused = await failure(page.navigate(locked));
  expect([refused.message, kindsOf(refused.data)]).toEqual([expect.stringContaining("wants a login"), ["login"]]);
  expect(kindsOf(await page.navigate(page.url))).toEqual([]);
});

test("names a certificate warning, does not get past it, and leaves it", async ({ open }) => {
  const requests = [];
  const server = createServer(selfSigned(), ({ url }) => requests.push(url));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const page = await open("<a href=/>Start</a>");
  const untrusted = `https://localhost:${server.address().port}/`;
  expect(kindsOf((await failure(page.navigate(untrusted))).data)).toEqual(["warning"]);
  expect(kindsOf((await failure(page.reload())).data)).toEqual(["warning"]);
  expect((await page.navigateBack()).final_url).toBe(page.url);
  expect([await page.text(), requests]).toEqual([expect.stringContaining("Start"), []]);
});

test("names dialogs that never end, and leaves their page without accepting one", async ({ open, site }) => {
  const page = await open(`<button onclick="while (!confirm('Sure?')); record('accepted')">Ask</button>`);
  expect(await failure(page.click("button"))).toMatchObject({
    message: expect.stringContaining('"Sure?"'),
    data: { reason: "endless_dialogs" },
  });
  await page.navigate(site.add("/next", "<script>record('next')</script>"));
  expect(site.records).toEqual(["next"]);
});

// Without a window, the browser refuses permissions and ignores print().
testWith(startOnDesktop).runIf(process.platform === "linux")(
  "names a permission prompt without answering it, and holds print() back except for the person",
  async ({ open, site, browser }) => {
    const page = await open(`<button id="print" onclick="print(); record('went on')">Print</button>
      <button id="locate" onclick="navigator.geolocation.getCurrentPosition(record, () => record('refused'))">Near me</button>`);
    expect(kindsOf(await page.click("#print"))).toEqual(["print"]);
    expect(kindsOf(await page.click("#locate"))).toEqual(["permission"]);
    expect(site.records).toEqual(["went on"]);
    await browser.devtools.send("Browser.setPermission", { permission: { name: "geolocation" }, setting: "denied" });
    await expect.poll(async () => kindsOf(await page.find("Print"))).toEqual([]);

    const person = await personIn(browser, page);
    person.clickAt({ x: 20, y: 18 }).catch(() => {});
    await expect
      .poll(async () => (await browser.devtools.targets()).map(({ url }) => url))
      .toContain("chrome://print/");
  },
);
