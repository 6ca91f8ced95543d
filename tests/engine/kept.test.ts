import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../endurance/seeded.ts";
import { ROOT } from "../harness/site.ts";
import { expect, testInPage as test } from "../harness/test.ts";

const SCRIPT = readFileSync(join(ROOT, "tests/pages/restless.js"), "utf8");
const SEEDS = [1, 2, 3, 4, 5, 6];
const ROUNDS = 30;

const restless = (seed, more = "") => `${more}<script>${SCRIPT}</script><script>build(${seed})</script>`;

/** A snapshot of a part reads that part anew. */
const fresh = (page, within) => page.text({ max_tokens: 0, within });

/** With another style sheet, nothing that was kept is used. */
const DROP_ALL = `for (const each of [document, frames[0].document]) each.head.append(each.createElement("style"))`;

const unindented = (lines) => lines.map((line) => line.trim());

test.for(SEEDS)(
  "what is kept of a changing page gives what a fresh walk gives (seed %i)",
  async (seed, { open, site }) => {
    const inner = site.add(`/inner${seed}`, restless(seed + 1000, "<script>document.body.id = 'inner'</script>"));
    const page = await open(
      restless(seed, `<script>document.body.id = "outer"</script><iframe src="${inner}"></iframe>`),
    );
    const { below, pick } = seeded(seed);
    const changes = [];
    const texts = new Set();
    for (let round = 1; round <= ROUNDS; round++) {
      changes.push(
        await page.js(`Array.from({ length: ${1 + below(3)} }, ${pick(["window", "window", "frames[0]"])}.change)`),
      );
      if (below(6) === 0) await page.hover({ at: { x: 40 + below(200), y: 200 + below(400) } });
      const query = pick(["alder", "edit birch", "buy cedar", "textbox elm", "button damson", "checkbox alder"]);
      const find = async () => (await page.find(query, { limit: 100 })).matches;
      if (below(2) === 0) await find();
      const kept = await page.text({ max_tokens: 0 });
      texts.add(kept);
      const after = `after ${changes.slice(-2).join("; ")} in round ${round}`;
      expect(kept, after).toBe(await fresh(page, "#outer"));
      const lines = kept.split("\n");
      const ofFrame = lines.slice(
        1,
        lines.findIndex((line, index) => index > 0 && !line.startsWith(" ")),
      );
      expect(unindented(ofFrame), after).toEqual(unindented((await fresh(page, "#inner")).split("\n")));
      if (round % 10 > 0) continue;
      const found = await find();
      await page.js(DROP_ALL);
      expect(found, `find ${query}, ${after}`).toEqual(await find());
    }
    expect(texts.size, "rounds that changed the snapshot").toBeGreaterThan(ROUNDS / 3);
  },
);

test.for([
  [
    "a field's message that stands elsewhere",
    `<div><input aria-label="Age" aria-invalid="true" aria-describedby="why"></div><p id="why">Too low</p>`,
    `why.textContent = "Too high"`,
    'invalid because "Too high"',
  ],
  [
    "another row that has come to have the same name",
    `<ul><li><input type="checkbox"><b>Ann</b> <p>Oslo</p><li><input type="checkbox"><b id="other">Bob</b> <p>Rome</p></ul>`,
    `other.textContent = "Ann"`,
    'checkbox near "Ann Oslo"',
  ],
  [
    "a rule that a script has changed",
    `<style>p { display: none }</style><div><p>Sale</p></div>`,
    `document.styleSheets[0].cssRules[0].style.display = "block"`,
    '"Sale"',
  ],
])("follows %s", async ([, body, change, expected], { open }) => {
  const page = await open(body);
  expect(await page.text()).not.toContain(expected);
  await page.js(change);
  expect(await page.text()).toContain(expected);
});
