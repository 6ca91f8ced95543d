import { MessagePack } from "../../native-host/src/client/message-pack.ts";
import { rawSocket } from "../harness/socket.ts";
import { test as base, expect } from "../harness/test.ts";
import { person } from "../setup/person.ts";
import { CHECKOUT } from "../setup/shop.ts";
import { serving } from "./serving.ts";

const test = base.extend({ person, serving });

const handshake = (token, more = {}) => ({ id: 0, method: "system.handshake", params: { token, ...more } });

test("lets an agent without the home folder work, across a host restart", async ({
  browser,
  client: _,
  serving,
  site,
  person,
}) => {
  expect(serving.socket).toMatch(/^127\.0\.0\.1:\d+$/);
  const env = { TABREIN_SOCKET: serving.socket, TABREIN_TOKEN: serving.token, TABREIN_SESSION: "far" };
  await person.tabrein(["open", site.add("/", CHECKOUT)], { env });
  await person.tabrein(["fill", "#email", "--value", "far@example.com"], { env });
  await browser.killHost();
  await person.tabrein(["click", "--text", "Continue"], { env });
  expect(site.records).toEqual([{ email: "far@example.com" }]);
});

test("is named as the thing to check when its address leads nowhere", async ({ person }) => {
  const env = { TABREIN_SOCKET: person.path("gone.sock"), TABREIN_TOKEN: "any" };
  expect((await person.tabrein(["status", "--json"], { env })).json.hint).toContain("`tabrein serve` or the tunnel");
});

test("takes its own token or the browser's, and no other", async ({ browser, serving }) => {
  for (const token of ["", "wrong", undefined, serving.token.slice(1)]) {
    const wire = await rawSocket(serving.address);
    expect((await wire.ask(handshake(token))).error.code).toBe("permission_denied");
    await wire.closed;
  }
  const wire = await rawSocket(serving.address);
  expect((await wire.ask(handshake(browser.record().token))).result.browser_instance_id).toBe(browser.id);
  wire.socket.destroy();
});

test("passes on MessagePack that is pipelined behind the handshake, and the hang-up", async ({ client, serving }) => {
  const framing = new MessagePack();
  const wire = await rawSocket(serving.address, framing);
  const frames = [handshake(serving.token, { owns_sessions: true }), { id: 1, method: "session.start" }];
  wire.send(Buffer.concat(frames.map((frame) => framing.encode(frame))));
  expect([(await wire.next()).id, (await wire.next()).result.mode]).toEqual([0, "isolated"]);
  wire.socket.destroy();
  await expect.poll(() => client.call("session.list")).toEqual([]);
});

test("is of no use to a web page, even one that has the token", async ({ client, open, serving }) => {
  const page = await open("<p>Any site</p>");
  const body = [handshake(serving.token), { id: 1, method: "session.start", params: { name: "page" } }]
    .map((frame) => `\n${JSON.stringify(frame)}\n`)
    .join("");
  const outcomes = await page.js(`Promise.all([
    fetch("http://${serving.socket}/", { method: "POST", mode: "no-cors", body: ${JSON.stringify(body)} })
      .then(() => "answered", () => "failed"),
    new Promise((done) => Object.assign(new WebSocket("ws://${serving.socket}/"),
      { onopen: () => done("answered"), onerror: () => done("failed") })),
  ])`);
  expect(outcomes).toEqual(["failed", "failed"]);
  expect(await client.call("session.list")).toMatchObject([{ session_id: page.id }]);
});

test("refuses to start with a bad port, an empty host, a short token or no browser", async ({
  browser,
  serving,
  person,
}) => {
  const serve = async (words, env = {}) => (await browser.cli(["serve", "--json", ...words], { env })).json.message;
  expect(await serve(["--port", "http"])).toContain("is not a port");
  expect(await serve(["--port", String(serving.port)])).toContain("EADDRINUSE");
  expect(await serve(["--port", "0", "--host", ""])).toContain("--host is empty");
  expect(await serve(["--port", "0"], { TABREIN_TOKEN: "1234" })).toContain("fewer than 16");
  expect(await serve(["--port", "0"], { TABREIN_HOME: person.home })).toContain("no browser");
});
