// How long large transfers take, and how long they keep another agent waiting: node tests/measure/large.ts
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "../harness/agent.ts";
import { startBrowser, until } from "../harness/browser.ts";
import { startSite } from "../harness/site.ts";
import { admittedSocket } from "../harness/socket.ts";
import { clicksDuring, RECEIVER, TRANSFERS } from "../sessions/large.ts";
import { hostMemory } from "../sessions/memory.ts";

const [browser, site] = [await startBrowser(), await startSite()];
const client = browser.connect();
const open = async (url) => drive(client, (await client.call("tool.open", { url })).session_id);
try {
  const page = await open(site.add("/", RECEIVER));
  const other = await open(
    site.add("/other", `<button onclick="value++">Go</button>`).replace("127.0.0.1", "localhost"),
  );
  const rows = { "nothing, for 2 s": () => () => sleep(2000, () => true), ...TRANSFERS };
  for (const [what, prepare] of Object.entries(rows)) {
    const start = prepare({ browser, site, page });
    const startedAt = performance.now();
    const transfer = start();
    const times = (await clicksDuring(transfer, other)).sort((a, b) => a - b).map(Math.round);
    const took = Math.round(performance.now() - startedAt);
    await until(await transfer, "all of it");
    const clicks = `${times.length} clicks, median ${times[times.length >> 1]} ms, slowest ${times.at(-1)} ms`;
    console.log(`${what}: ${took} ms; beside it ${clicks}; host ${hostMemory(browser)} MiB`);
  }
  const deaf = await admittedSocket(browser.record());
  deaf.socket.pause();
  const params = { session_id: page.id, expression: `"x".repeat(1e6)` };
  for (let id = 1; id <= 1000; id++) deaf.send({ id, method: "tool.evaluate", params });
  // It runs when the requests before it are done, or have run out of time.
  await sleep(1000);
  const behind = page.evaluate("1", { timeout_ms: 600_000 }).then(() => true);
  let most = 0;
  while (!(await Promise.race([behind, sleep(100)]))) most = Math.max(most, hostMemory(browser));
  deaf.socket.destroy();
  console.log(`a client that asks for 1,000 MB and reads nothing: host at most ${most} MiB`);
  await sleep(30_000);
  console.log(`30 s later: host ${hostMemory(browser)} MiB`);
} finally {
  await client.close();
  site.close();
  await browser.close();
}
