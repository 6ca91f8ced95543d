import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { JsonLines } from "../../native-host/src/client/framing.ts";
import { MessagePack } from "../../native-host/src/client/message-pack.ts";
import { startBrowser } from "../harness/browser.ts";
import { admittedSocket, rawSocket } from "../harness/socket.ts";
import { expect, testWith } from "../harness/test.ts";
import { hostMemory } from "../sessions/memory.ts";

const test = testWith(startBrowser);

test("hangs up on clients that never shake hands, however they dawdle", async ({ browser, client }) => {
  const before = hostMemory(browser);
  const wires = await Promise.all(Array.from({ length: 200 }, () => rawSocket(browser.record().socket)));
  const [silent, ...dawdling] = wires;
  const drip = setInterval(() => dawdling.map((wire) => wire.send(`{${" ".repeat(200)}`)), 100);
  try {
    expect(await client.call("session.list")).toEqual([]);
    expect((await silent.next()).error).toMatchObject({ code: "protocol_error", message: "no handshake came" });
    expect(hostMemory(browser) - before).toBeLessThan(30);
    await Promise.all(wires.map(({ closed }) => closed));
  } finally {
    clearInterval(drip);
  }
});

test("takes no more from a client that does not read, and goes on when it does", async ({ browser, client }) => {
  const before = hostMemory(browser);
  const wire = await admittedSocket(browser.record());
  wire.socket.pause();
  // The host answers these by itself, each with more bytes than it got.
  const batch = `{"id":"${"x".repeat(200)}"}\n`.repeat(1000);
  const isTaken = () => wire.send(batch) || Promise.race([once(wire.socket, "drain"), sleep(1000, false)]);
  let batches = 1;
  while ((await isTaken()) && batches < 500) batches++;
  expect(batches).toBeLessThan(30);
  expect(hostMemory(browser) - before).toBeLessThan(64);
  expect(await client.call("session.list")).toEqual([]);
  wire.socket.resume();
  wire.send({ id: "last", method: "system.ping" });
  let answers = 0;
  while ((await wire.next()).id !== "last") answers++;
  expect(answers).toBe(batches * 1000);
  wire.socket.destroy();
});

test("runs no more of a client's requests while it leaves their results unread", async ({ browser, open, site }) => {
  const { id: session_id } = await open("<p>Page</p>");
  const wire = await admittedSocket(browser.record());
  wire.socket.pause();
  const params = { session_id, expression: "record(1), 'x'.repeat(1e6)" };
  for (let id = 1; id <= 40; id++) wire.send({ id, method: "tool.evaluate", params });
  let ran = 0;
  while (ran === 0 || ran < site.records.length) {
    ran = site.records.length;
    await sleep(1000);
  }
  expect(ran).toBeLessThan(30);
  wire.socket.resume();
  for (let id = 1; id <= 40; id++) expect((await wire.next()).result.value).toHaveLength(1e6);
  wire.socket.destroy();
});

const json = fc.jsonValue({
  maxDepth: 3,
  stringUnit: fc.oneof(
    fc.constantFrom("\ud800", "\udfff", "\0", "\uffff"),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  ),
});
const request = fc.record(
  {
    id: fc.oneof(json, fc.integer(), fc.double(), fc.constantFrom("\ud800", "")),
    method: fc.oneof(
      json,
      fc.constantFrom("system.ping", "session.list", "tool.snapshot", "flow.run", "cancel", "tool.log", "__proto__"),
    ),
    params: fc.oneof(
      json,
      fc.dictionary(fc.constantFrom("session_id", "rpc_id", "flow", "timeout_ms", "__proto__", "constructor"), json),
    ),
    run_id: json,
  },
  { requiredKeys: ["id", "method"] },
);
const BODIES = {
  JSON: [
    JsonLines,
    (bytes) => Buffer.concat([Buffer.from("x"), bytes.filter((byte) => byte !== 10), Buffer.from("\n")]),
  ],
  MessagePack: [MessagePack, (bytes) => Buffer.concat([Buffer.of(0, 0, 0, bytes.length), bytes])],
};

test.for(Object.keys(BODIES))("answers each random %s frame once, from the same host", async (name, { browser }) => {
  const [Framing, framed] = BODIES[name];
  const { pid } = browser.record();
  const wire = await admittedSocket(browser.record(), new Framing());
  const frame = fc.oneof(request, fc.uint8Array({ maxLength: 40 }).map(framed));
  const lost = wire.closed.then(() => "the connection was lost");
  for (const each of fc.sample(frame, { seed: 1, numRuns: 600 })) {
    const answer = await Promise.race([wire.ask(each), lost, sleep(10_000, "no answer", { ref: false })]);
    expect(answer.result ?? answer.error?.hint, `${answer} to ${fc.stringify(each)}`).toBeDefined();
  }
  expect((await wire.ask({ id: "last", method: "system.ping" })).id).toBe("last");
  expect(browser.record().pid).toBe(pid);
  wire.socket.destroy();
});
