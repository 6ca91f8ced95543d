import assert from "node:assert/strict";
import { inPage, median, rest, timed } from "./measures.ts";
import { ordersPage } from "./pages.ts";

const PATIENT = { timeout_ms: 120_000 };
const REPEATS = 3;

/** For each size of a table: the median time of each way to look at it. */
export async function largePages(entry, site, rounds) {
  const { page } = entry.tool;
  const medians = {};
  for (const elements of [5000, 50_000]) {
    const url = site.add(`/orders${elements}`, ordersPage(elements));
    const last = `Order ${elements / 10 - 1}`;
    const times = { snapshot: [], again: [], delta: [], firstFind: [], find: [], read: [] };
    const time = async (name, look) => {
      await rest();
      const [ms, answer] = await timed(look);
      times[name].push(ms);
      return answer;
    };
    /** One cell gets a new word, which the next look has to have. */
    const change = async () => {
      const word = `new${times.again.length + times.delta.length + times.find.length}x`;
      await inPage(
        entry,
        url,
        `document.querySelectorAll("b")[${times.delta.length * 7 + times.find.length}].append(" ${word}")`,
      );
      return word;
    };
    for (let round = 0; round < rounds; round++) {
      await page.navigate(url, PATIENT);
      assert.ok((await time("snapshot", () => page.text({ max_tokens: 0, ...PATIENT }))).includes(last));
      const added = await change();
      assert.ok((await time("again", () => page.text({ max_tokens: 0, ...PATIENT }))).includes(added));
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        const word = await change();
        const { text, snapshot_kind: kind } = await time("delta", () =>
          page.snapshot({ incremental: true, ...PATIENT }),
        );
        assert.ok(kind === "incremental" && text.includes(word));
      }
      assert.ok((await time("firstFind", () => page.find(last, PATIENT))).total > 0);
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        const word = await change();
        assert.ok((await time("find", () => page.find(word, PATIENT))).total > 0);
      }
      assert.ok((await time("read", () => page.read(PATIENT))).chunks > elements / 1000);
    }
    medians[`${elements.toLocaleString("en")} elements`] = Object.fromEntries(
      Object.entries(times).map(([name, runs]) => [name, median(runs)]),
    );
  }
  return Object.entries(medians);
}
