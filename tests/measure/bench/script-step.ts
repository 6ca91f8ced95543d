import assert from "node:assert/strict";
import { inPage, median, timed } from "./measures.ts";

const CLICKS = 200;

/** The machine's speed drifts by more than the difference that is sought, so that is taken within each of many pairs. */
const PAIRS_PER_ROUND = 5;

/** Milliseconds for a click in a script, and on the socket. The script takes its own time, so its start is no part of it. */
export async function scriptStep(entry, url, rounds) {
  const { tool, browser } = entry;
  const code = `await page.title(); const start = Date.now();
    for (let click = 0; click < ${CLICKS}; click++) await page.locator("button").click();
    return (Date.now() - start) / ${CLICKS};`;
  const ways = {
    script: async () => (await browser.cli(["run", "--code", code, "-s", tool.page.id, "--json"])).json.value,
    socket: async () => {
      const [ms] = await timed(async () => {
        for (let click = 0; click < CLICKS; click++) await tool.click("button");
      });
      return ms / CLICKS;
    },
  };
  const times = { script: [], socket: [] };
  for (let pair = 0; pair < rounds * PAIRS_PER_ROUND; pair++)
    for (const way of pair % 2 ? ["script", "socket"] : ["socket", "script"]) {
      await tool.open(url);
      times[way].push(await ways[way]());
      assert.equal(await inPage(entry, url, "document.querySelector('output').textContent"), String(CLICKS));
    }
  const socket = median(times.socket);
  return [socket + median(times.script.map((ms, pair) => ms - times.socket[pair])), socket];
}
