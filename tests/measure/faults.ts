// Breaks things at random while agents work: node tests/measure/faults.ts [FAULTS] [SEED]

import { startBrowser } from "../harness/browser.ts";
import { startSite } from "../harness/site.ts";
import { runFaults } from "../sessions/fault-run.ts";

const [count = 200, seed = 1] = process.argv.slice(2).map(Number);
const [browser, site] = [await startBrowser(), await startSite()];
try {
  const { backInMs, wrongs, ...figures } = await runFaults({ browser, site, seed, count });
  const spread = (times) => ({ median: times.sort((a, b) => a - b)[times.length >> 1], most: times.at(-1) });
  const back = Object.fromEntries(Object.entries(backInMs).map(([kind, times]) => [kind, spread(times)]));
  console.log(JSON.stringify({ seed, ...figures, backInMs: back, wrongs }, null, 2));
  process.exitCode = Object.values(wrongs).flat().length > 0 || back["kill the host"].most > 2000 ? 1 : 0;
} finally {
  site.close();
  await browser.close();
}
