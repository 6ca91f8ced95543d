import { expect, failure, testInGroup as test } from "../harness/test.ts";

test("follows redirects, goes back and forward, and reloads", async ({ open, site }) => {
  const page = await open("<h1>First</h1>");
  const second = site.add("/second", "<h1>Second</h1>");
  const moved = site.add("/moved", (_, response) => response.writeHead(302, { location: second }).end());
  expect((await failure(page.navigateBack())).code).toBe("navigation_failed");
  expect(await page.navigate(moved)).toMatchObject({ url: moved, final_url: second, reached: "load", status: 200 });
  expect((await page.navigate("back")).final_url).toBe(page.url);
  expect(await page.text()).toBe('heading 1 "First"');
  expect((await page.navigateForward()).final_url).toBe(second);
  expect((await failure(page.navigate("forward"))).code).toBe("navigation_failed");
  site.add("/second", "<h1>Changed</h1>");
  await page.reload({ hard: true });
  expect(await page.text()).toBe('heading 1 "Changed"');
  expect((await page.navigate(`${second}#part`)).final_url).toBe(`${second}#part`);
  expect((await page.navigateBack()).final_url).toBe(second);
  expect((await page.navigate(`${site.origin}/missing`)).status).toBe(404);
});

test("waits as far as it is told to", async ({ open, site }) => {
  site.add("/never", () => {});
  site.add("/late", (_, response) => setTimeout(() => response.end(), 300));
  const page = await open("<p>Start</p>");
  const stuck = site.add("/stuck", `<p>Usable</p><img src="/never">`);
  expect((await page.navigate(stuck, { wait_until: "domcontentloaded" })).reached).toBe("domcontentloaded");
  expect((await failure(page.reload({ wait_until: "load", timeout_ms: 1000 }))).message).toContain(
    "did not reach load",
  );
  expect(await page.text()).toBe('"Usable"');
  await page.navigate(
    site.add(
      "/chatty",
      `<script>onload = () => fetch("/late").then(() => fetch("/late")).then(() => record("quiet"))</script>`,
    ),
    { wait_until: "networkidle" },
  );
  expect(site.records).toEqual(["quiet"]);
});

test("fails with the cause when a page does not load, and can go on", async ({ open, site, client }) => {
  const page = await open("<p>Start</p>");
  expect(
    (
      await failure(
        page.navigate(
          site.add("/never", () => {}),
          { timeout_ms: 500 },
        ),
      )
    ).code,
  ).toBe("timeout");
  expect((await failure(page.navigate(site.add("/empty", (_, response) => response.writeHead(204).end())))).code).toBe(
    "navigation_failed",
  );
  expect(await page.text()).toBe('"Start"');
  const broken = site.add("/broken", (request) => request.socket.destroy());
  expect(await failure(page.navigate(broken))).toMatchObject({
    code: "navigation_failed",
    data: { cause: "net::ERR_EMPTY_RESPONSE" },
  });
  expect((await failure(page.snapshot())).code).toBe("navigation_failed");
  await page.navigate(page.url);
  expect(await page.text()).toBe('"Start"');
  expect((await failure(client.call("tool.open", { url: broken }))).code).toBe("navigation_failed");
  expect(await client.call("session.list")).toHaveLength(1);
});

test.for([
  "file:///etc/hostname",
  "chrome://settings",
  "javascript:record(1)",
  "data:text/html,x",
  "view-source:http://127.0.0.1/",
])("refuses %s", async (url, { open, client }) => {
  const page = await open("<p>Start</p>");
  for (const call of [page.navigate(url), page.tabCreate({ url }), client.call("tool.open", { url })].map(failure))
    expect((await call).code).toBe("permission_denied");
  expect((await page.tabList({ scope: "agent" })).tabs.map((tab) => tab.url)).toEqual([page.url]);
});

test("evaluates expressions, statements, promises and functions", async ({ open }) => {
  const page = await open("<p id='a'>Text</p>");
  const cases = [
    ["1 + 1", 2],
    ["undefined", null],
    ["{ a: [1, null] }", { a: [1, null] }],
    ["const b = 2; b * 2", 4],
    ["const b = 3; b", 3],
    ["await Promise.resolve('x')", "x"],
    ["new Promise((done) => setTimeout(done, 10, [1]))", [1]],
    ["() => document.title", "Test"],
    ["function () { return 5 }", 5],
    ["new Map([['k', new Set([1n])]])", { k: ["1"] }],
    ["const loop = {}; loop.self = loop; loop", { self: "[circular]" }],
    ["document.querySelectorAll('p')", ["<p#a>"]],
  ];
  for (const [code, value] of cases) expect([code, await page.js(code)]).toEqual([code, value]);
  expect((await page.evaluate("(element) => element.id", "p")).value).toBe("a");
  for (const code of ["throw new Error('boom')", "Promise.reject(new Error('boom'))", "boom("])
    expect((await failure(page.evaluate(code))).code).toBe("script_error");
  expect((await failure(page.evaluate("for (;;);", { timeout_ms: 300 }))).code).toBe("timeout");
  expect((await failure(page.evaluate("new Promise(() => {})", { timeout_ms: 300 }))).code).toBe("timeout");
  expect(await page.js("'alive'")).toBe("alive");
});
