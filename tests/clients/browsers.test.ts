import { onTestFinished } from "vitest";
import { startBrowser } from "../harness/browser.ts";
import { startMcp } from "../harness/mcp.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

const test = testWith(async () => {
  const first = await startBrowser();
  const second = await startBrowser({ home: first.home });
  return { ...first, second, close: () => second.close().then(() => first.close()) };
});

test("with two browsers it never guesses, and a session finds its own", async ({ browser, site }) => {
  const { second, cli } = browser;
  const [here, there] = [site.add("/here", "<h1>Here</h1>"), site.add("/there", "<h1>There</h1>")];
  const listed = (await cli(["browsers", "--json"])).json;
  expect(new Set(listed.map(({ name }) => name)).size).toBe(2);
  const { code, data } = (await cli(["open", here, "--json"])).json;
  expect([code, data.browsers.length]).toEqual(["multiple_browsers_online", 2]);

  await cli(["open", here, "--session", "one", "--browser", browser.id]);
  await cli([
    "open",
    there,
    "--session",
    "two",
    "--browser",
    listed.find((each) => each.browser_instance_id === second.id).name,
  ]);
  await second.killHost();
  expect((await cli(["snapshot", "--session", "one"])).stdout).toContain("Here");
  expect((await cli(["snapshot", "--session", "two"])).stdout).toContain("There");
  const { tabs } = (await cli(["tab", "list", "--scope", "agent", "--json"])).json;
  expect(tabs.map((tab) => [tab.url, tab.browser_instance_id]).sort()).toEqual([
    [here, browser.id],
    [there, second.id],
  ]);
  expect((await cli(["status", "--browser", second.id])).stdout).toMatch(/two isolated full .* tab \d+ .*\/there/);
  expect((await cli(["session", "stop", "--all", "--json"])).json.stopped.sort()).toEqual(["one", "two"]);
});

test("16 agents on 2 browsers do 20 actions each, and none is lost, doubled or on another's tab", {
  timeout: 180_000,
}, async ({ browser, site }) => {
  const url = site.add(
    "/",
    `<input oninput="seen.push(this.value)"><button onclick="seen.push('click')">Go</button><script>seen = []</script>`,
  );
  const agents = Array.from({ length: 16 }, (_, number) => ({
    number,
    client: (number % 2 ? browser.second : browser).connect({ ownerId: crypto.randomUUID() }),
  }));
  onTestFinished(() => Promise.all(agents.map(({ client }) => client.close())));
  const wanted = (number) => Array.from({ length: 20 }, (_, step) => (step % 2 ? "click" : `${number}:${step}`));
  await Promise.all(
    agents.map(async ({ number, client }) => {
      const page = drive(
        client,
        (await client.call("tool.open", { url: `${url}?${number}`, mode: "group", timeout_ms: 90_000 })).session_id,
      );
      for (const action of wanted(number))
        await (action === "click" ? page.click("button") : page.fill("input", { value: action }));
      await page.js("record([location.search, seen])");
      await page.sessionStop(page.id);
    }),
  );
  expect(Object.fromEntries(site.records)).toEqual(
    Object.fromEntries(agents.map(({ number }) => [`?${number}`, wanted(number)])),
  );
});

test("groups and ungroups a session's tabs", async ({ browser, open }) => {
  const page = await open("<p>Text</p>");
  const groups = () =>
    browser.inWorker("chrome.tabGroups.query({}).then((all) => all.map(({ title, color }) => [title, color]))");
  await page.tabGroup({ title: "Prices", color: "green" });
  expect(await groups()).toEqual([["Prices", "green"]]);
  await page.tabUngroup();
  expect(await groups()).toEqual([]);
});

test("a chosen browser that went away is an error, and never a reason to use the other", async ({ browser, site }) => {
  const third = await startBrowser({ home: browser.home });
  const mcp = await startMcp(browser.home);
  const url = site.add("/", "<h1>Page</h1>");
  try {
    expect(await mcp.fails("open", { url })).toMatch(/multiple_browsers_online[\s\S]*select_browser/);
    expect(await mcp.ok("list_browsers")).toContain(third.id);
    await mcp.ok("select_browser", { browser: third.id });
    await mcp.ok("open", { url });
    expect((await third.cli(["session", "list", "--json", "--browser", third.id])).json).toMatchObject([
      { client: "test agent", owned: true },
    ]);
  } finally {
    await third.close();
  }
  expect(await mcp.fails("open", { url })).toContain("no_browser_connected");
  expect((await failure(third.connect().call("system.ping"))).code).toBe("no_browser_connected");
  expect(site.requests).toEqual(["GET /"]);
});
