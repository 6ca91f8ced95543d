import { folderWith } from "../harness/folder.ts";
import { testInPage } from "../harness/test.ts";

/** `run(page, code)` runs a script with the built program, in the folder `cwd`. `value` is for one that has to succeed. */
export const withRun = (test) =>
  test.extend({
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    cwd: ({}, use) => use(folderWith()),
    run: ({ browser, cwd }, use) =>
      use((page, code, flags = ["--json"], env = {}) =>
        browser.cli(["run", "-", "-s", page.id, ...flags], { cwd, env, input: code }),
      ),
    value: ({ run }, use) =>
      use(async (page, code) => {
        const { json, code: exitCode } = await run(page, code);
        if (exitCode !== 0) throw new Error(`${json.message}; ${json.hint}`);
        return json.value;
      }),
  });

export const test = withRun(testInPage);

export const INVOICES = `<table><thead><tr><th>Who<th>State<th>Total<th></thead><tbody>${[
  ["Ann", "Overdue", 10],
  ["Bo", "Paid", 20],
  ["Cy", "Overdue", 30],
  ["Di", "Overdue", 40],
]
  .map(
    ([who, state, total]) =>
      `<tr><td><a href="/invoice?of=${who}">${who}</a><td>${state}<td class="total">${total}<td><button onclick="record('${who}'); closest('tr').remove()">Remind</button>`,
  )
  .join("")}</table><label>Note <input onchange="record(value)"></label>`;
