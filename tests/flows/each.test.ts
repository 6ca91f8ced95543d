import { readFileSync } from "node:fs";
import { join } from "node:path";
import { outcomeOf, spawnCli } from "../harness/cli.ts";
import { folderWith } from "../harness/folder.ts";
import { expect, testInPage as test } from "../harness/test.ts";

const FLOW = `steps:
  - fill_form: { fields: [{ target: Name, value: "{{first_name}}" }], submit: Add }
  - wait_ms: "{{pause}}"
`;
const PAGE = `<label>Name <input maxlength="5"></label><button onclick="record(document.querySelector('input').value)">Add</button>`;

test("runs once for each row, goes on after one that fails, and reports each", async ({ open, browser, site }) => {
  const cwd = folderWith({ "add.yaml": FLOW, "rows.csv": "\ufeffFirst name;Id\r\nAnn;1\r\nToo long;2\r\n{{a}};3\r\n" });
  const words = ["flow", "run", "add.yaml", "--each", "rows.csv", "-s", (await open(PAGE)).id, "--json"];
  const { json, stderr, code } = await browser.cli([...words, "--var", "pause=0", "--junit", "report.xml"], { cwd });
  expect([code, site.records]).toEqual([1, ["Ann", "{{a}}"]]);
  expect(json.data.rows.map(({ row, passed, error }) => [row, passed, error?.code])).toEqual([
    [1, true, undefined],
    [2, false, "value_rejected"],
    [3, true, undefined],
  ]);
  expect(stderr).toMatch(/^✓ row 1\/3 .*\n✗ row 2\/3: add.yaml:2: /s);
  expect(readFileSync(join(cwd, "report.xml"), "utf8")).toMatch(/tests="3" failures="1".*name="row 2"[^>]*><failure/s);
  expect((await browser.cli(words, { cwd })).json.message).toBe("rows.csv has no column for {{pause}}");
});

test("types a long id from a JSON file as it was written, and refuses a cell that is no text", async ({
  open,
  browser,
  site,
}) => {
  const files = {
    "add.yaml": FLOW,
    "long.json": '[{"first_name":9007199254740993}]',
    "deep.json": '[{"first_name":{"a":1}}]',
  };
  const [cwd, { id }] = [folderWith(files), await open(PAGE.replace(' maxlength="5"', ""))];
  const each = (file) =>
    browser.cli(["flow", "run", "add.yaml", "--each", file, "--var", "pause=0", "-s", id], { cwd });
  await each("long.json");
  expect([(await each("deep.json")).stderr, site.records]).toEqual([
    expect.stringContaining("a list or an object"),
    ["9007199254740993"],
  ]);
});

test("says where to go on after Ctrl+C, and runs no row twice", async ({ open, browser, site }) => {
  const cwd = folderWith({ "add.yaml": FLOW, "rows.csv": "first_name,pause\nAnn,0\nBo,20s\nCy,0\n" });
  const words = ["flow", "run", "add.yaml", "--each", "rows.csv", "-s", (await open(PAGE)).id, "--json"];
  const child = spawnCli(words, { cwd, env: { TABREIN_HOME: browser.home } });
  await expect.poll(() => site.records).toEqual(["Ann", "Bo"]);
  child.kill("SIGINT");
  expect((await outcomeOf(child)).json).toMatchObject({
    code: "cancelled",
    hint: expect.stringContaining("--from-row 3"),
  });
  expect((await browser.cli([...words, "--from-row", "3"], { cwd })).json.rows).toEqual([
    { row: 3, passed: true, error: null },
  ]);
  expect(site.records).toEqual(["Ann", "Bo", "Cy"]);
});
