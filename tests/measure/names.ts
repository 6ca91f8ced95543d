// Compares accessible names with those that web-platform-tests expects, and times them on an article:
// node tests/measure/names.ts ACCNAME_FOLDER ARTICLE.html
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { startBrowser } from "../harness/browser.ts";
import { bundled } from "../harness/bundle.ts";
import { startSite } from "../harness/site.ts";

const [folder, article] = process.argv.slice(2);
const [browser, site] = await Promise.all([startBrowser(), startSite()]);
site.add("/names.js", await bundled("names.js"));
const tidy = (name) => name.replace(/[ \t\n\f\r]+/g, " ").trim();
const CASES = `[...document.querySelectorAll("[data-expectedlabel]")]`;

async function load(url) {
  const tab = await browser.personOpens(url);
  await tab.evaluate(`import("/names.js").then(() => {})`);
  return tab;
}

const right = {};
let total = 0;
for (const file of readdirSync(folder).filter((name) => name.endsWith(".html"))) {
  const tab = await load(site.addFolder("/accname/", folder) + file);
  const cases = await tab.evaluate(`${CASES}.map(({ dataset }) => ({ ...dataset }))`);
  const names = await tab.evaluate(
    `Object.fromEntries(Object.entries(namers).map(([namer, name]) => [namer, name(${CASES})]))`,
  );
  names.Chromium = [];
  for (const index of cases.keys()) {
    const { result } = await tab.send("Runtime.evaluate", { expression: `${CASES}[${index}]` });
    const { nodes } = await tab.send("Accessibility.getPartialAXTree", {
      objectId: result.objectId,
      fetchRelatives: false,
    });
    names.Chromium.push(nodes[0].name?.value ?? "");
  }
  total += cases.length;
  for (const [namer, given] of Object.entries(names)) {
    cases.forEach(({ expectedlabel, testname }, index) => {
      if (tidy(given[index]) === tidy(expectedlabel)) right[namer] = (right[namer] ?? 0) + 1;
      else if (namer === "Tabrein")
        console.log(
          `miss: ${file}: ${testname}: ${JSON.stringify(given[index])}, not ${JSON.stringify(expectedlabel)}`,
        );
    });
  }
  await tab.close();
}
const tab = await load(site.addFolder("/article/", dirname(article)) + basename(article));
for (const [namer, count] of Object.entries(right)) {
  const timed = `(() => { const start = performance.now(); namers[${JSON.stringify(namer)}]([...document.links]); return performance.now() - start })()`;
  const times = [];
  while (namer !== "Chromium" && times.length < 9) times.push(await tab.evaluate(timed));
  console.log(
    `${namer}: ${count} of ${total} (${((100 * count) / total).toFixed(1)}%)${times.length ? `, ${times.sort((a, b) => a - b)[4].toFixed(1)} ms for the article's links` : ""}`,
  );
}
site.close();
await browser.close();
