import assert from "node:assert/strict";
import { median, rest, timed } from "./measures.ts";
import { ordersPage } from "./pages.ts";

const PATIENT = { timeout_ms: 120_000 };
const CLICKS = 7;

/** What the command line prints after `open`. A build that has no look at the screen prints a snapshot. */
const firstLook = (page) =>
  page
    .snapshot({ screen: true, ...PATIENT })
    .catch((error) => (error.code === "invalid_params" ? page.snapshot(PATIENT) : Promise.reject(error)));

/** For each build and each size of a table: the median time of the first look, and of a click with its delta. */
export async function screenCost(entries, site, rounds) {
  const times = {};
  for (let round = 0; round <= rounds; round++)
    for (const elements of [5000, 50_000])
      for (const { name, tool } of entries) {
        const { page } = tool;
        await page.navigate(site.add(`/cost${elements}`, ordersPage(elements)), PATIENT);
        // The browser's own layout of the page is not the look's.
        await page.js("new Promise((done) => requestAnimationFrame(() => requestIdleCallback(done)))");
        await rest();
        const [lookMs, { text }] = await timed(() => firstLook(page));
        const run = { look: [lookMs], click: [] };
        for (const row of text.split(/^ *row/m).slice(1, CLICKS + 1)) {
          // A look names the checkboxes once, and gives each row's ref instead.
          const target = /(@e\d+) checkbox/.exec(row)?.[1];
          if (target) run.click.push(await timedTick(page, target));
        }
        for (const [, within] of [...text.matchAll(/(@e\d+) row/g)].slice(0, CLICKS))
          run.click.push(
            await timedTick(
              page,
              (await page.find({ target: { role: "checkbox", within }, ...PATIENT })).matches[0].ref,
            ),
          );
        assert.equal(run.click.length, CLICKS);
        if (round === 0) continue;
        times[name] ??= { 5000: { look: [], click: [] }, 50000: { look: [], click: [] } };
        for (const way in run) times[name][elements][way].push(...run[way]);
      }
  const medians = ({ look, click }) => ({ look: median(look), click: median(click) });
  return Object.entries(times).map(([name, sizes]) => ({
    name,
    small: medians(sizes[5000]),
    large: medians(sizes[50_000]),
  }));
}

async function timedTick(page, ref) {
  await rest();
  const [ms, { snapshot_delta: delta }] = await timed(() => page.click(ref, { page_update: "delta", ...PATIENT }));
  assert.match(delta.text, /checked/);
  return ms;
}
