import { execFileSync } from "node:child_process";

const megabytes = (bytes) => Math.round((bytes / 2 ** 20) * 10) / 10;

/** The host's resident memory, in MiB. */
export function hostMemory(browser) {
  return megabytes(1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(browser.record().pid)])));
}

/** A target's JavaScript heap after a garbage collection, in MiB. A page's includes the page script. */
export async function heapOf(browser, isWanted) {
  const target = await browser.devtools.attach((await browser.devtools.targets()).find(isWanted).targetId);
  for (const _ of [1, 2]) await target.send("HeapProfiler.collectGarbage");
  const { usedSize } = await target.send("Runtime.getHeapUsage");
  const { nodes } = await target.send("Memory.getDOMCounters").catch(() => ({}));
  await target.detach();
  return { heap: megabytes(usedSize), nodes };
}
