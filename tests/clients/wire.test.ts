import { statSync } from "node:fs";
import { join } from "node:path";
import { MessagePack } from "../../native-host/src/client/message-pack.ts";
import { admittedSocket, rawSocket } from "../harness/socket.ts";
import { expect, test } from "../harness/test.ts";

test("keeps the socket and its token to their owner", ({ browser }) => {
  const modes = [
    join(browser.home, "run"),
    join(browser.home, "run", `${browser.id}.json`),
    browser.record().socket,
  ].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test.for([
  ["a wrong token", { id: 1, method: "system.handshake", params: { token: "guess" } }, "permission_denied"],
  ["a request before the handshake", { id: 1, method: "session.start" }, "protocol_error"],
  ["a broken first message", "{oops\n", "protocol_error"],
])("hangs up on %s", async ([, frame, code], { browser, client }) => {
  const wire = await rawSocket(browser.record().socket);
  expect((await wire.ask(frame)).error.code).toBe(code);
  await wire.closed;
  expect(await client.call("session.list")).toEqual([]);
});

test("answers each bad request, and goes on serving the connection", async ({ browser }) => {
  const wire = await admittedSocket(browser.record());
  const cases = [
    ["{oops\n", "protocol_error"],
    ["[1]\n", "protocol_error"],
    [{ method: "system.ping" }, "protocol_error"],
    [{ id: 1, method: "tool.clik" }, "unknown_method"],
    [{ id: 2, method: "tool.click", params: [] }, "invalid_params"],
    [{ id: 3, method: "tool.click", params: { session_id: 7 } }, "invalid_params"],
    [{ id: 4, method: "tool.snapshot", params: { session_id: "none" } }, "not_found"],
    [`{"id":5,"method":"system.ping","params":${'{"a":'.repeat(500)}1${"}".repeat(500)}}\n`, "limit_exceeded"],
    ['{"id":6,"method":"\\ud800"}\n', "unknown_method"],
  ];
  for (const [frame, code] of cases)
    expect((await wire.ask(frame)).error).toMatchObject({ code, hint: expect.stringMatching(/\w/) });
  wire.send({ id: "same", method: "tool.wait_ms", params: { duration_ms: 60_000 } });
  expect((await wire.ask({ id: "same", method: "system.ping" })).error.code).toBe("protocol_error");
  wire.send({ id: 7, method: "cancel", params: { rpc_id: "same" } });
  expect([await wire.next(), await wire.next()]).toEqual(
    expect.arrayContaining([
      { id: 7, result: { cancelled: true } },
      { id: "same", error: expect.objectContaining({ code: "cancelled" }) },
    ]),
  );
  wire.socket.destroy();
});

test("carries files and pictures as bytes in MessagePack", async ({ browser, open, site }) => {
  const page = await open(`<input type="file" onchange="this.files[0].bytes().then((bytes) => record([...bytes]))">`);
  const wire = await admittedSocket(browser.record(), new MessagePack());
  await wire.ask({
    id: 1,
    method: "tool.upload",
    params: { session_id: page.id, target: "input", files: [{ name: "a.bin", data: Buffer.from([0, 255, 10]) }] },
  });
  const { result } = await wire.ask({ id: 2, method: "tool.screenshot", params: { session_id: page.id } });
  expect([result.data.toString("latin1", 1, 4), result.data.length]).toEqual(["PNG", result.byte_size]);
  await expect.poll(() => site.records).toEqual([[0, 255, 10]]);
  wire.socket.destroy();
});

test("carries messages far larger than the native port takes, both ways", async ({ open }) => {
  const page = await open("<p>Big</p>");
  const text = '日本語 😀 "\\'.repeat(400_000);
  expect((await page.js(JSON.stringify(text))) === text).toBe(true);
});
