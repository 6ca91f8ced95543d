import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { spawnCli } from "../harness/cli.ts";
import { folderWith } from "../harness/folder.ts";
import { expect, testInGroup as test } from "../harness/test.ts";

test("finds a planted console error, a failed request and an accessibility fault through the commands alone", async ({
  open,
  site,
  browser,
}) => {
  site.add("/api/cart", (_, response) =>
    response.writeHead(500, { "set-cookie": "id=canary", "content-type": "text/plain" }).end("no such table"),
  );
  site.add("/api/cut", (request) => request.socket.destroy());
  site.add("/inner", `<script>throw new Error("Broken frame")</script><button></button>`);
  const page =
    await open(`<main><h1>Shop</h1><input id="nameless"><iframe title="Ad" src="${site.otherOrigin}/inner"></iframe></main><script>
    console.error("Cart has %d items", 3, { deep: true });
    Promise.allSettled([fetch("/api/cart", { headers: { authorization: "Bearer canary" } }).then((answer) => answer.text()), fetch("/api/cut")]).then(() => document.body.append("Done"));</script>`);
  await page.waitFor({ text: "Done" });
  const cwd = folderWith();
  const run = async (...words) => (await browser.cli([...words, "--session", page.id], { cwd })).stdout;

  const messages = await run("console");
  expect(messages).toMatch(/error "Cart has 3 items \{deep: true\}"/);
  expect(messages).toMatch(/uncaught ".*Broken frame/);
  await page.js("console.log('Later')");
  expect(await run("console", "--since", /since (\d+)/.exec(messages)[1])).toMatch(/^log "Later".*\nnext/);

  const failed = await run("network", "--filter", "failed");
  expect([/\/api\/cut failed net::ERR_/.test(failed), /\/inner|\/page1|favicon/.test(failed)]).toEqual([true, false]);
  const body = await run("network", "--body", /(\S+) GET \S+\/api\/cart 500/.exec(failed)[1]);
  await run("network", "--har", "all.har");
  const har = readFileSync(join(cwd, "all.har"), "utf8");
  expect([body.includes("no such table"), /authorization/i.test(har), (body + har).includes("canary")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(
    JSON.parse(har)
      .log.entries.map(({ response }) => response.status)
      .sort(),
  ).toEqual(expect.arrayContaining([0, 200, 500]));

  const faults = await run("audit");
  expect(faults).toMatch(/button-name: .* @e\d+/);
  await page.fill(/ label: .* (@e\d+)/.exec(faults)[1], { value: "found" });
  expect([await page.js("nameless.value"), (await page.audit({ within: "h1" })).violations]).toEqual(["found", []]);
});

test("keeps a bounded number of messages, and says that it dropped some", async ({ open }) => {
  const page = await open("<p>Noisy</p>");
  await page.console();
  await page.js("for (let n = 1; n <= 1500; n++) console.log(n)");
  const { entries, truncated } = await page.console({ limit: 1000 });
  expect([entries[0].text, entries.at(-1).text, truncated]).toEqual(["501", "1500", true]);
  expect((await page.console({ page: true, limit: 2 })).entries.map(({ text }) => text)).toEqual(["1499", "1500"]);
});

test("gives this page's entries, real failures only, and what was sent, masked", async ({ open, site }) => {
  const page = await open(`<script>console.log("Old app"); fetch("/gone")</script>
    <form method="post" action="/app"><input name="q" value="ferns"><input type="password" name="x"></form>`);
  site.add("/saved", (_, response) => response.writeHead(204).end());
  site.add("/never", () => {});
  site.add("/packed", (_, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("x".repeat(5000))),
  );
  site.add(
    "/app",
    `<script>console.log("New app");
    const form = new FormData(); form.append("api_key", "canary"); form.append("note", "gift");
    Promise.allSettled([
      fetch("/saved", { method: "PUT", body: JSON.stringify({ title: "Dune", token: "canary", otp: 987654 }) }),
      fetch("/missing", { method: "POST", body: form }).then((got) => got.text()),
      fetch("/packed").then((got) => got.text()),
      fetch("/never", { signal: AbortSignal.timeout(100) }),
    ]).then(() => document.body.append("Done"))</script><p>App</p>`,
  );
  await page.console();
  await page.fill("[name=x]", { value: "canary-9" });
  await page.js("document.forms[0].submit()");
  await page.waitFor({ text: "Done" });
  const paths = async (params) =>
    (await page.network({ page: true, ...params })).entries.map(({ url }) => new URL(url).pathname);
  await expect.poll(() => paths({ filter: "cancelled" })).toEqual(["/never"]);
  expect(await paths({ filter: "failed" })).toEqual(["/missing"]);
  const [all, messages] = [await page.network(), await page.console({ page: true })];
  expect([all.notes[0], JSON.stringify(messages)]).toEqual([
    expect.stringContaining("--page"),
    expect.not.stringContaining("Old app"),
  ]);
  expect(messages.entries[0].text).toBe("New app");
  const sentTo = async (path) =>
    (await page.network({ body: all.entries.find(({ url }) => url.endsWith(path)).id })).request_body;
  expect([await sentTo("/app"), await sentTo("/saved"), await sentTo("/missing")]).toEqual([
    "q=ferns&x=•••",
    '{"title":"Dune","token":"•••","otp":•••}',
    expect.stringMatching(/"api_key"\s+•••\s.*gift/s),
  ]);
  const { har } = await page.network({ filter: "packed", as_har: true });
  expect(har.log.entries[0].response.content.size).toBe(5000);
});

test("writes a PDF, and a trace with the page's own marks", async ({ open, browser }) => {
  const page = await open("<button onclick='performance.mark(`pressed`)'>Go</button>");
  const cwd = folderWith({ file: "" });
  const run = (...words) => browser.cli([...words, "--session", page.id, "--json"], { cwd });
  await run("pdf", "--out", "page.pdf");
  expect(readFileSync(join(cwd, "page.pdf"), "latin1")).toMatch(/^%PDF-/);
  await run("trace", "start");
  await page.click("button");
  // A trace cannot be taken again, so a name that cannot be written does not lose it.
  const { data } = (await run("trace", "stop", "--out", "file/trace.json")).json;
  expect(JSON.parse(readFileSync(data.path, "utf8")).traceEvents.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["TracingStartedInBrowser", "pressed"]),
  );
});

test("--timing gives the phases that were measured, and the host's log has no payload", async ({ open, browser }) => {
  const page = await open("<input>");
  const following = spawnCli(["logs", "-f", "--run-id", "mine"], { env: { TABREIN_HOME: browser.home } });
  try {
    const { timing } = (
      await browser.cli([
        "fill",
        "input",
        "--value",
        "canary",
        "--session",
        page.id,
        "--timing",
        "--run-id",
        "mine",
        "--json",
      ])
    ).json;
    expect(Object.keys(timing).sort()).toEqual(
      "cdp_span_us cdp_us cli_startup_us connect_us extension_non_cdp_us extension_us queue_us total_us transport_us".split(
        " ",
      ),
    );
    expect(timing.total_us).toBeGreaterThanOrEqual(timing.cli_startup_us + timing.extension_us);
    expect((await browser.cli(["ping", "--timing", "--json"])).json.timing).not.toHaveProperty("cdp_us");
    expect(String(await once(following.stdout, "data"))).toMatch(
      new RegExp(`"tabrein CLI" ${page.id} tool.fill ok [\\d.]+ms`),
    );
  } finally {
    following.kill();
  }
  expect(readFileSync(join(browser.home, "logs", `${browser.id}.log`), "utf8")).not.toMatch(/canary|input|127\.0/);
});

test("no credential shows in headers, bodies, messages or a trace", async ({ open, site }) => {
  site.add("/api", (_, response) =>
    response
      .writeHead(200, {
        "content-type": "application/json",
        link: "</api?access_token=canary1>; rel=next",
        "x-api-key": "canary2",
      })
      .end('{"access_token":"canary3","name":"Ann"}'),
  );
  site.add(
    "/done",
    `<script>console.error("Cannot reach " + origin + "/api?token=canary4");
    fetch("/api?jwt=canary5").then((answer) => answer.text()).then(() => document.body.append("Done"))</script>`,
  );
  const page = await open(`<form action="/done"><input type="password" name="p"><button>Go</button></form>`);
  await page.traceStart();
  await page.fill("input", { value: "canary6" });
  const clicked = await page.click("button", { page_update: "delta" });
  await page.waitFor({ text: "Done" });
  const [{ trace }, { har, entries }] = [await page.traceStop(), await page.network({ as_har: true })];
  const exchange = await page.network({ body: entries.find(({ url }) => url.includes("/api")).id });
  const all = JSON.stringify([clicked, JSON.parse(trace), har, exchange, await page.console(), await page.read()]);
  expect([all.match(/canary\d/g), trace.includes("/api?jwt="), JSON.parse(exchange.body).name]).toEqual([
    null,
    true,
    "Ann",
  ]);
  expect(site.requests).toContain("GET /done?p=canary6");
});

test("a password that a form has put into the address shows in no list of tabs and no evidence", async ({ open }) => {
  const page = await open(`<form><input name="x" type="password"></form>`);
  await page.fill("input", { value: "canary" });
  await page.press("Enter");
  const { data } = await page.click("#none", { timeout_ms: 50 }).catch((error) => error);
  const urls = [data.evidence.url, (await page.tabList({ scope: "agent" })).tabs[0].url];
  expect(urls.map((url) => url.split("?")[1])).toEqual(["x=•••", "x=•••"]);
});
