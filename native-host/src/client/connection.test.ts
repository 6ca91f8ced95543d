import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "./connection.ts";

test.for([
  { bytes: 10, isOpenAfterAMinute: false },
  { bytes: 25_000_000, isOpenAfterAMinute: true },
])("gives up on a silent host, but later when $bytes bytes are on their way", async ({ bytes, isOpenAfterAMinute }) => {
  const server = createServer((socket) => socket.resume().on("error", () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(() => void server.close());
  const connection = new Connection(`127.0.0.1:${server.address().port}`);
  const answer = connection.request("tool.upload", { data: "x".repeat(bytes) }).catch((error) => error);
  vi.advanceTimersByTime(60_000);
  expect(connection.isOpen).toBe(isOpenAfterAMinute);
  vi.advanceTimersByTime(90_000);
  expect(await answer).toMatchObject({ code: "connection_lost" });
});
