import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { append } from "#protocol/commands/research.ts";
import { LIMITS } from "#protocol/limits.ts";
import { MessagePack } from "../../native-host/src/client/message-pack.ts";
import { perform } from "../../native-host/src/client/perform.ts";
import { startBrowser } from "../harness/browser.ts";
import { admittedSocket, rawSocket } from "../harness/socket.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

// A process for each of a hundred blank tabs would take most of the time.
const test = testWith(() => startBrowser({ args: ["--renderer-process-limit=3"] }));

const refusal = (words, code = "limit_exceeded") => ({
  code,
  message: expect.stringContaining(String(words)),
  hint: expect.stringMatching(/\w/),
});
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });

test("refuses a message and a handshake that are too large from their first bytes", async ({ browser, client }) => {
  const header = (length) => Buffer.from(length.toString(16).padStart(8, "0"), "hex");
  const admitted = await admittedSocket(browser.record(), new MessagePack());
  expect((await admitted.ask(header(LIMITS.messageBytes + 1))).error).toMatchObject(refusal(LIMITS.messageBytes));
  const stranger = await rawSocket(browser.record().socket);
  expect((await stranger.ask(`{"${"x".repeat(LIMITS.handshakeBytes)}`)).error).toMatchObject(
    refusal("handshake", "protocol_error"),
  );
  await Promise.all([admitted.closed, stranger.closed]);
  const beside = client.call("tool.wait_ms", { duration_ms: 100 });
  expect(await failure(client.call("system.ping", { text: "x".repeat(LIMITS.messageBytes) }))).toMatchObject(
    refusal(LIMITS.messageBytes),
  );
  expect((await beside).waited_ms).toBe(100);
});

test("refuses deep params, long texts, flows and timeouts, and does nothing of them", async ({
  open,
  client,
  site,
}) => {
  const page = await open(`<input oninput="record(value)">`);
  const steps = Array(LIMITS.flowSteps + 1).fill({ type: { text: "a", target: "input" } });
  expect([
    await failure(client.call("system.ping", nested(LIMITS.nesting + 1))),
    await failure(page.type("a".repeat(LIMITS.typedCharacters + 1), "input")),
    await failure(page.type("a", "input", { timeout_ms: LIMITS.timeoutMs + 1 })),
    await failure(client.call("flow.run", { session_id: page.id, flow: { steps } })),
  ]).toMatchObject([
    refusal(LIMITS.nesting),
    refusal(LIMITS.typedCharacters, "invalid_params"),
    refusal(LIMITS.timeoutMs, "invalid_params"),
    refusal(LIMITS.flowSteps),
  ]);
  expect(site.records).toEqual([]);
});

test("refuses files that are too large to upload, to run or to append", async ({ open, browser, client, site }) => {
  const page = await open(`<input type="file" onchange="record('changed')">`);
  const sized = (name, bytes) => {
    writeFileSync(join(browser.folder, name), "");
    truncateSync(join(browser.folder, name), bytes);
    return name;
  };
  const record = JSON.stringify({ text: "x".repeat(LIMITS.recordBytes) });
  const cli = async (words) => (await browser.cli([...words, "--json"], { cwd: browser.folder })).json;
  expect([
    await cli(["upload", "input", "--file", sized("film", LIMITS.uploadBytes + 1), "--session", page.id]),
    await cli(["flow", "validate", sized("flow.yaml", LIMITS.flowBytes + 1)]),
    await failure(perform(client, append, { file: "out.jsonl", record, workspace: browser.folder })),
  ]).toMatchObject([refusal("64 MiB"), refusal(LIMITS.flowBytes), refusal(LIMITS.recordBytes)]);
  expect(site.records).toEqual([]);
});

test("refuses a script's result that is too large", async ({ open }) => {
  const page = await open("<p>Big</p>");
  expect(await failure(page.evaluate(`"x".repeat(${LIMITS.htmlBytes + 1})`))).toMatchObject(refusal(LIMITS.htmlBytes));
});

test("keeps the latest console messages of a page that floods it", async ({ open }) => {
  const page = await open("<p>Noisy</p>", { profile: "test-execute" });
  const count = LIMITS.bufferedEntries + 200;
  await page.js(`for (let line = 1; line <= ${count}; line++) console.log("line " + line)`);
  const { entries } = await page.console({ limit: LIMITS.bufferedEntries });
  expect([entries.length, entries[0].text, entries.at(-1).text]).toEqual([
    LIMITS.bufferedEntries,
    "line 201",
    `line ${count}`,
  ]);
});

test("refuses one request too many, but still takes a cancel", async ({ browser }) => {
  const wire = await admittedSocket(browser.record());
  for (let id = 1; id <= LIMITS.requestsInFlight; id++)
    wire.send({ id, method: "tool.wait_ms", params: { duration_ms: 60_000 } });
  expect(await wire.ask({ id: "more", method: "system.ping" })).toMatchObject({
    id: "more",
    error: refusal(LIMITS.requestsInFlight),
  });
  await wire.ask({ id: "cancel", method: "cancel", params: { rpc_id: 1 } });
  await wire.next();
  expect(await wire.ask({ id: "more", method: "system.ping" })).toHaveProperty("result");
  wire.socket.destroy();
});

test("refuses one connection too many, and takes it when another has gone", async ({ browser }) => {
  const wires = [];
  const late = browser.connect();
  try {
    while (wires.length < LIMITS.connections) wires.push(await admittedSocket(browser.record()));
    expect(await failure(late.call("system.ping"))).toMatchObject(refusal(LIMITS.connections));
  } finally {
    for (const { socket } of wires) socket.destroy();
  }
  await expect.poll(() => late.call("session.list")).toEqual([]);
  await late.close();
});

test("refuses one session too many, and one tab too many", { timeout: 180_000 }, async ({ client }) => {
  const start = () => client.call("session.start", { mode: "group", timeout_ms: 120_000 });
  const starting = Array.from({ length: LIMITS.sessions }, start);
  expect(await failure(start())).toMatchObject(refusal(LIMITS.sessions));
  expect(new Set((await Promise.all(starting)).map(({ tab_id: id }) => id)).size).toBe(LIMITS.sessions);
  expect((await client.call("session.stop_all", { timeout_ms: 120_000 })).stopped).toHaveLength(LIMITS.sessions);
  const page = drive(client, (await start()).session_id);
  for (let tabs = 1; tabs < LIMITS.tabsPerSession; tabs++) await page.tabCreate();
  expect(await failure(page.tabCreate())).toMatchObject(refusal(LIMITS.tabsPerSession));
});
