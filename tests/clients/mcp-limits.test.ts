import { LIMITS } from "#protocol/limits.ts";
import { startMcp } from "../harness/mcp.ts";
import { expect, test } from "../harness/test.ts";

const FORM = `<textarea aria-label="Note"></textarea><button ondblclick="record(location.pathname)">Go</button>`;
const handleIn = (text) => /^session: (\w+)$/m.exec(text)[1];

test("refuses a call or a value that is too large, and goes on", async ({ browser, site }) => {
  const mcp = await startMcp(browser.home);
  await mcp.ok("open", { url: site.add("/form", FORM) });
  const fill = (length) => mcp.fails("fill", { target: "label=Note", value: "x".repeat(length) });
  expect(await fill(11 * 2 ** 20)).toMatch(/invalid_params.*1,?000,?000/);
  expect(await fill(LIMITS.messageBytes)).toMatch(/limit_exceeded.*96 MiB/);
  await mcp.ok("call", { tool: "browser_click", arguments: '{"target": "text=Go", "click_count": 2}' });
  expect(site.records).toEqual(["/form"]);
});

test("`client` refuses a line that is too long by its id, and reads the next", async ({ browser }) => {
  const requests = [
    { id: 7, method: "system.ping", params: { text: "x".repeat(LIMITS.messageBytes) } },
    { id: 8, method: "system.ping" },
  ];
  const { stdout } = await browser.cli(["client"], { input: requests.map((each) => JSON.stringify(each)).join("\n") });
  const answers = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers.map(({ id, error }) => [id, error?.code])).toEqual([
    [7, "limit_exceeded"],
    [8, undefined],
  ]);
});

test.for([
  ["with a handshake", {}],
  ["without one", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("keeps two conversations apart by the session that open returns, %s", async ([kind, options], { browser, site }) => {
  const mcp = await startMcp(browser.home, [], options);
  const first = handleIn(await mcp.ok("open", { url: site.add("/first", FORM) }));
  if (kind === "with a handshake") await mcp.ok("find", { query: "Go", session: first });
  const second = handleIn(await mcp.ok("open", { url: site.add("/second", FORM) }));
  for (const session of [first, second]) await mcp.ok("click", { target: "text=Go", click_count: 2, session });
  expect(site.records).toEqual(["/first", "/second"]);
});

test("opens a slow page once when the call is repeated, also without a handshake", async ({ browser, site }) => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const url = site.add("/slow", (_, response) =>
    released.then(() => response.setHeader("content-type", "text/html").end("<img src=/seen><p>Here</p>")),
  );
  const mcp = await startMcp(browser.home, ["--max-wait", "1s"], {
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  });
  expect((await mcp.call("open", { url })).text).toContain("not done yet");
  release();
  await expect.poll(() => site.requests).toContain("GET /seen");
  await expect.poll(async () => (await mcp.call("open", { url })).text).toMatch(/^session: /m);
  expect(site.requests.filter((request) => request === "GET /slow")).toHaveLength(1);
});

test("makes a screenshot smaller until it fits into a reply", async ({ browser, site }) => {
  const noise = `<canvas width="1200" height="700"></canvas><script>const pen = document.querySelector("canvas").getContext("2d");
    const image = pen.createImageData(1200, 700);
    image.data.forEach((_, at) => { image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256 });
    pen.putImageData(image, 0, 0)</script>`;
  const mcp = await startMcp(browser.home);
  await mcp.ok("open", { url: site.add("/noise", noise) });
  const { mimeType, data } = (await mcp.call("screenshot")).content.at(-1);
  expect([mimeType, data.length < 1_000_000]).toEqual(["image/jpeg", true]);
});
