import { folderWith } from "../harness/folder.ts";
import { nextQuestion, openPopup, personIn } from "../harness/person.ts";
import { expect, failure, testInGroup as test, testAlone } from "../harness/test.ts";

/** The button asks for the address in the field, and records what came of it. */
const APP = `<input><button onclick="ask(document.querySelector('input').value)">Go</button><script>
  const ask = (url, init) => fetch(url, init).then(async (got) => [got.status, got.headers.get("content-type"), await got.text()].join(" "), () => "failed");
</script>`;
const ask = (page, url, init = {}) => page.js(`ask(${JSON.stringify(url)}, ${JSON.stringify(init)})`);
const apiCalls = (site) => site.requests.filter((request) => request.includes("/api/"));

test("answers in the server's place, in every tab and frame of the session and in no other", async ({
  open,
  site,
  browser,
}) => {
  site.add("/api/orders", (_, response) => response.writeHead(200, { "content-type": "text/plain" }).end("real"));
  const [page, other] = [await open(APP), await open(APP)];
  const cwd = folderWith({ "logo.svg": "<svg/>" });
  const add = (...words) => browser.cli(["route", "add", ...words, "--session", page.id], { cwd });
  await page.routeAdd("*/api/*", { status: 599, body: { error: "down" } });
  await page.routeAdd("/api/pay", { abort: true, method: "post" });
  expect((await add("/api/*.svg", "--file", "logo.svg")).stdout).toContain(
    '"/api/*.svg" 200 image/svg+xml 6B (0 hits)',
  );
  const down = '599 application/json {"error":"down"}';
  expect([
    await ask(page, "/api/orders?page=2"),
    await ask(page, `${site.otherOrigin}/api/pay`, {
      method: "PUT",
      headers: { "x-shop": "1" },
      credentials: "include",
    }),
    await ask(page, "/api/pay", { method: "POST" }),
    await ask(page, "/api/logo.svg"),
  ]).toEqual([down, down, "failed", "200 image/svg+xml <svg/>"]);
  site.add("/frame", `<script>fetch("/api/orders").then((got) => record(got.status))</script>`);
  await page.tabCreate({ url: site.add("/outer", `${APP}<iframe src="${site.otherOrigin}/frame"></iframe>`) });
  await expect.poll(() => site.records).toEqual([599]);
  await expect.poll((await personIn(browser, page)).overlayText).toContain("answers some requests itself");
  expect((await page.routeList()).routes.map(({ hits }) => hits)).toEqual([1, 1, 3]);
  expect(apiCalls(site)).toEqual([]);

  expect(await ask(other, "/api/orders")).toBe("200 text/plain real");
  expect((await page.routeClear("*/api/*")).routes).toHaveLength(2);
  expect(await ask(page, "/api/orders")).toBe("200 text/plain real");
  expect((await page.routeClear()).routes).toEqual([]);
  for (const [pattern, params, hint] of [
    ["orders", { status: 500 }, "/api/*"],
    ["/api/*", {}, "--status"],
    ["/api/*", { abort: true, status: 500 }, "--abort"],
  ])
    expect((await failure(page.routeAdd(pattern, params))).hint).toContain(hint);
});

testAlone(
  "widens no rule with a mock, and keeps its mocks when the worker restarts",
  async ({ open, site, browser, client }) => {
    const popup = await openPopup(browser);
    const page = await open(APP);
    const [mocked, script] = [site.add("/api/page", "<p>Real</p>"), "<script>fetch('/ran')</script>"];
    const elsewhere = mocked.replace(site.origin, site.otherOrigin);
    await page.routeAdd("/api/page", { body: script, content_type: "text/html" });
    await page.routeAdd("/api/large", { body: "x".repeat(10_000) });
    await browser.stopWorker();
    await expect.poll(() => client.call("session.list").catch(() => [])).toHaveLength(1);
    expect([await ask(page, "/api/page"), await ask(page, "/api/large")]).toEqual([
      `200 text/html ${script}`,
      "failed",
    ]);
    for (const rule of ["block", "read", "confirm"]) {
      await popup.setRule("localhost", rule);
      await failure(page.navigate(elsewhere));
    }
    expect([apiCalls(site), site.requests.includes("GET /ran")]).toEqual([[], false]);
    expect((await failure((await open(APP, { profile: "probe-readonly" })).routeAdd("*", { abort: true }))).code).toBe(
      "permission_denied",
    );

    await popup.setRule(new URL(site.otherOrigin).host, "act");
    await page.navigate(page.url.replace(site.origin, site.otherOrigin));
    const adding = page.routeAdd("/api/page", { body: script, content_type: "text/html" });
    const question = await nextQuestion(browser);
    expect(await question.text()).toContain(script);
    await question.press("Allow");
    await adding;
    await page.navigate(elsewhere);
    await expect.poll(() => site.requests).toContain("GET /ran");
  },
);

test("gives an HTTP login to its origin alone, tries a wrong one once, and shows the password nowhere", async ({
  site,
  browser,
  client,
}) => {
  const logins = [];
  const guarded = (path, body) =>
    site.add(path, ({ headers: { authorization = "", host } }, response) => {
      const login = atob(authorization.slice(6));
      if (login) logins.push(`${host.split(":")[0]} ${login}`);
      if (login === "ann:open-sesame") response.setHeader("content-type", "text/html").end(body);
      else response.writeHead(401, { "www-authenticate": 'Basic realm="staging"' }).end("Who are you?");
    });
  const url = guarded("/", `<h1>Staging open-sesame</h1><a href="${site.otherOrigin}/">Elsewhere</a>`);
  const run = (password, ...words) => browser.cli([...words, "--session", "staging"], { env: { PASSWORD: password } });
  const login = ["open", url, "--http-user", "ann", "--http-password-env", "PASSWORD"];
  expect((await run("", "open", url, "--http-user", "ann")).stderr).toContain("--http-password-env");
  expect((await run("wrong", ...login)).stderr).toContain("refused the HTTP login");
  const outputs = [
    await run("open-sesame", ...login),
    await run("", "network", "--body", "1"),
    await run("", "click", "a"),
  ];
  expect(outputs[0].stdout).toContain('heading 1 "Staging •••"');
  expect(logins).toEqual(["127.0.0.1 ann:wrong", "127.0.0.1 ann:open-sesame"]);
  const stored = await browser.inWorker("Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])");
  expect(
    JSON.stringify([outputs.map(({ stdout, stderr }) => stdout + stderr), stored, await client.call("tool.log")]),
  ).not.toMatch(/open-sesame|YW5uOm9wZW4/);
});
