import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { drive } from "../../harness/agent.ts";
import { PROGRAM } from "../../harness/cli.ts";
import { ROOT } from "../../harness/site.ts";
import { FIELD, FILTER, TICKS, TODOS } from "./pages.ts";
import { AGENT_BROWSER, daemonOf, envFor, PEERS, peer, stopDaemon } from "./peers.ts";
import { runProgram } from "./spawner.ts";

export const BINARY = join(
  ROOT,
  "dist",
  "release",
  `tabrein-${process.platform === "darwin" ? "macos" : "linux"}-${process.arch}`,
);

const runner =
  (program, browser) =>
  (...words) =>
    runProgram(program, words, { env: envFor(browser), cwd: browser.folder });

async function mcp(browser, command, args) {
  const client = new Client({ name: "benchmark", version: "1" });
  const transport = new StdioClientTransport({
    command,
    args,
    env: envFor(browser),
    cwd: browser.folder,
    stderr: "ignore",
  });
  await client.connect(transport);
  const call = async (name, given = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given });
    const text = content.map((part) => part.text ?? "").join("\n");
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  };
  return {
    call,
    pids: () => [transport.pid],
    toolList: JSON.stringify((await client.listTools()).tools),
    close: () => client.close(),
  };
}

/** The TodoMVC task, for a tool that takes one step at a time. */
const stepByStep =
  ({ snapshot, add, click }) =>
  async () => {
    const replies = [await snapshot()];
    for (const todo of TODOS) replies.push(await add(todo));
    replies.push(await snapshot());
    for (const selector of [...TICKS, FILTER]) replies.push(await click(selector));
    return [...replies, await snapshot()];
  };

/** The same as one list of steps. */
const asList = ({ snapshot, fill, enter, click }) => [
  snapshot,
  ...TODOS.flatMap((todo) => [fill(todo), enter]),
  snapshot,
  ...[...TICKS, FILTER].map(click),
  snapshot,
];

const tabreinFlow = {
  steps: asList({
    snapshot: { snapshot: {} },
    fill: (value) => ({ fill: { target: FIELD, value, page_update: "none" } }),
    enter: { press: { key: "Enter", page_update: "none" } },
    click: (target) => ({ click: { target, page_update: "none" } }),
  }),
};

const tabreinScript = `const seen = [];
${asList({
  snapshot: "seen.push((await tabrein.snapshot()).text);",
  fill: (value) => `await page.locator("${FIELD}").fill("${value}");`,
  enter: 'await page.keyboard.press("Enter");',
  click: (selector) => `await page.locator('${selector}').click();`,
}).join("\n")}
return seen.join("\\n");`;

async function tabreinMcp(browser, update, submits = true) {
  const server = await mcp(browser, process.execPath, [PROGRAM, "mcp"]);
  const { call } = server;
  const tool = {
    open: (url) => call("browser_open", { url }),
    click: (target) => call("browser_click", { target, ...update }),
    snapshot: () => call("browser_snapshot"),
    add: async (value) =>
      submits
        ? call("browser_fill", { target: FIELD, value, submit: true, ...update })
        : (await call("browser_fill", { target: FIELD, value })) + (await call("browser_press", { key: "Enter" })),
  };
  return {
    ...server,
    ...tool,
    // Not for the article: `browser_open` has already read the page, and a reply over MCP has a cap.
    snapshot: undefined,
    todos: stepByStep(tool),
    pids: () => [...server.pids(), browser.record().pid],
  };
}

async function playwrightMcp(browser, flags) {
  const server = await mcp(browser, process.execPath, [
    peer("@playwright/mcp/cli.js"),
    "--cdp-endpoint",
    `http://127.0.0.1:${browser.port}`,
    ...flags,
  ]);
  const { call } = server;
  const tool = {
    open: (url) => call("browser_navigate", { url }),
    click: (target) => call("browser_click", { target }),
    snapshot: () => call("browser_snapshot"),
    add: (text) => call("browser_type", { target: FIELD, text, submit: true }),
  };
  return { ...server, ...tool, todos: stepByStep(tool) };
}

/** Each starts a tool on a browser of its own. What it cannot do, or what another row already shows, it leaves out. */
export const CONTESTANTS = {
  async "Tabrein, socket"(browser) {
    const client = browser.connect();
    const { session_id: id } = await client.call("session.start");
    const call = (method, params) => client.call(`tool.${method}`, { session_id: id, ...params });
    const tool = {
      open: (url) => call("navigate", { url }),
      click: (target) => call("click", { target }),
      snapshot: async () => (await call("snapshot", { max_tokens: 0 })).text,
      add: (value) => call("fill", { target: FIELD, value, submit: true }),
    };
    const flow = () => client.call("flow.run", { session_id: id, flow: tabreinFlow });
    return {
      ...tool,
      page: drive(client, id),
      todos: stepByStep(tool),
      flow,
      pids: () => [browser.record().pid],
      close: () => client.close(),
    };
  },

  async "Tabrein, CLI"(browser) {
    const run = runner(BINARY, browser);
    const file = join(browser.folder, "todos.json");
    writeFileSync(file, JSON.stringify(tabreinFlow));
    await run("session", "start", "--name", "bench");
    const inSession = (...words) => run(...words, "--session", "bench");
    return {
      open: (url) => inSession("navigate", url),
      click: (target) => inSession("click", target),
      flow: () => inSession("flow", "run", file),
      run: inSession,
    };
  },

  async "Tabrein, CLI, a script"(browser) {
    const run = runner(BINARY, browser);
    await run("session", "start", "--name", "bench");
    return {
      open: (url) => run("navigate", url, "--session", "bench"),
      flow: () => run("run", "--code", tabreinScript, "--quiet", "--session", "bench"),
    };
  },

  "Tabrein, MCP": (browser) => tabreinMcp(browser, {}),
  "Tabrein, MCP, `page_update: none`": (browser) => tabreinMcp(browser, { page_update: "none" }),
  "Tabrein, MCP, without `submit`": async (browser) => ({
    ...(await tabreinMcp(browser, {}, false)),
    click: undefined,
  }),

  async "agent-browser, CLI"(browser) {
    const run = runner(AGENT_BROWSER, browser);
    const tool = {
      open: (url) => run("open", url),
      click: (selector) => run("click", selector),
      snapshot: () => run("snapshot"),
      add: async (text) => (await run("fill", FIELD, text)) + (await run("press", "Enter")),
    };
    const batch = asList({
      snapshot: "snapshot",
      fill: (text) => `fill '${FIELD}' '${text}'`,
      enter: "press Enter",
      click: (selector) => `click '${selector}'`,
    });
    return {
      ...tool,
      todos: stepByStep(tool),
      flow: () => run("batch", "--bail", ...batch),
      pids: () => daemonOf(browser),
      close: () => stopDaemon(browser),
    };
  },

  async "agent-browser, MCP"(browser) {
    const server = await mcp(browser, AGENT_BROWSER, ["mcp"]);
    const call = (name, given) => server.call(`agent_browser_${name}`, given);
    const tool = {
      open: (url) => call("open", { url }),
      click: (selector) => call("click", { selector }),
      snapshot: () => call("snapshot", { interactive: false }),
      add: async (text) => (await call("fill", { selector: FIELD, text })) + (await call("press", { key: "Enter" })),
    };
    return {
      ...server,
      ...tool,
      todos: stepByStep(tool),
      pids: () => [...server.pids(), ...daemonOf(browser)],
      close: () => server.close().then(() => stopDaemon(browser)),
    };
  },

  async "playwright-core"(browser) {
    const { chromium } = createRequire(join(PEERS, "package.json"))("playwright-core");
    const connection = await chromium.connectOverCDP(`http://127.0.0.1:${browser.port}`);
    const [page] = connection.contexts()[0].pages();
    const tool = {
      open: (url) => page.goto(url),
      click: (selector) => page.click(selector),
      snapshot: () => page.ariaSnapshot({ mode: "ai" }),
      add: (text) => page.fill(FIELD, text).then(() => page.keyboard.press("Enter")),
    };
    return { ...tool, todos: stepByStep(tool), close: () => connection.close() };
  },

  "@playwright/mcp": (browser) => playwrightMcp(browser, []),
  "@playwright/mcp, tuned": (browser) => playwrightMcp(browser, ["--timeout-settle", "0", "--snapshot-mode", "none"]),

  async "chrome-devtools-mcp"(browser) {
    const program = peer("chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js");
    const server = await mcp(browser, process.execPath, [
      program,
      "--browserUrl",
      `http://127.0.0.1:${browser.port}`,
      "--no-usage-statistics",
      "--no-performance-crux",
    ]);
    const pageId = Number(/^(\d+): /m.exec(await server.call("list_pages"))[1]);
    const call = (name, given) => server.call(name, { pageId, ...given });
    // It has no selectors, so its elements come from the last snapshot.
    let seen = "";
    const uids = (what) => [...seen.matchAll(new RegExp(`uid=(\\S+) ${what}`, "g"))].map(([, uid]) => uid);
    const uidOf = (selector) =>
      selector === FILTER
        ? uids('link "Active"')[0]
        : TICKS.includes(selector)
          ? uids("checkbox").at(TICKS.indexOf(selector) - TODOS.length)
          : uids("button")[0];
    const tool = {
      open: (url) => call("navigate_page", { url }),
      click: (selector) => call("click", { uid: uidOf(selector) }),
      snapshot: async () => (seen = await call("take_snapshot")),
      add: async (value) =>
        (await call("fill", { uid: uids("textbox")[0], value })) + (await call("press_key", { key: "Enter" })),
    };
    return { ...server, ...tool, todos: stepByStep(tool) };
  },
};
