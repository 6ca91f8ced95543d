import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "../../harness/agent.ts";
import { until } from "../../harness/browser.ts";
import { compare } from "./compare.ts";

/** Waits until two snapshots in a row are alike, so that both sides are asked about the same screen. */
async function untilStill(page) {
  let last = "";
  for (let tries = 0; tries < 20; tries++) {
    await sleep(1000);
    const text = await page.text({ max_tokens: 0 });
    if (text === last) return;
    last = text;
  }
}

async function checkScreen(browser, client, { name, url, reach }, out) {
  const earlier = new Set((await browser.devtools.targets()).map(({ targetId }) => targetId));
  const page = drive(client, (await client.call("tool.open", { url, timeout_ms: 90_000 })).session_id);
  try {
    await untilStill(page);
    await reach?.(page);
    await untilStill(page);
    const isOurs = (target) => target.type === "page" && target.url.startsWith("http") && !earlier.has(target.targetId);
    const { targetId } = await until(async () => (await browser.devtools.targets()).find(isOurs), url);
    const tab = await browser.devtools.attach(targetId);
    const result = await compare(page, tab).finally(tab.detach);
    if (out) {
      const file = join(out, name.replace(/\W+/g, "-"));
      writeFileSync(`${file}.txt`, `${result.snapshot}\n`);
      writeFileSync(`${file}.png`, Buffer.from((await page.screenshot()).data, "base64"));
    }
    return result;
  } finally {
    await client.call("session.stop", { session_id: page.id });
  }
}

const share = (missed, all) => `${all - missed} of ${all} (${((100 * (all - missed)) / all).toFixed(2)}%)`;

/** Prints each screen's counts and misses, and the totals. Tells whether both reach 99%, with every screen reached. */
export async function checkScreens(browser, screens, out) {
  if (out) mkdirSync(out, { recursive: true });
  const client = browser.connect();
  const total = { screens: 0, controls: 0, missedControls: 0, words: 0, missedWords: 0 };
  for (const screen of screens) {
    try {
      const result = await checkScreen(browser, client, screen, out);
      const { controls, missedControls, words, missedWords, missedTexts } = result;
      console.log(`${screen.name}: ${controls} controls, ${words} words`);
      for (const control of missedControls) console.log(`  no ref: ${control}`);
      if (missedWords > 0) console.log(`  not shown: ${JSON.stringify(missedTexts)}`);
      const counts = { screens: 1, controls, missedControls: missedControls.length, words, missedWords };
      for (const key in total) total[key] += counts[key];
    } catch (error) {
      console.log(`${screen.name}: not reached: ${error.message}`);
    }
  }
  await client.close();
  console.log(`\nScreens: ${total.screens} of ${screens.length}`);
  console.log(`Controls with a ref: ${share(total.missedControls, total.controls)}`);
  console.log(`Words in the snapshot: ${share(total.missedWords, total.words)}`);
  return (
    total.screens === screens.length &&
    total.missedControls <= total.controls / 100 &&
    total.missedWords <= total.words / 100
  );
}
