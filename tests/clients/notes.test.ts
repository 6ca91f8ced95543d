import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../harness/cli.ts";
import { folderWith } from "../harness/folder.ts";

function workspace(files = {}) {
  const cwd = folderWith(files);
  return {
    cwd,
    run: (...words) =>
      runCli([...words, "--json"], { cwd, env: { TABREIN_HOME: join(cwd, "none"), TABREIN_SESSION: "other" } }),
    text: (name) => readFileSync(join(cwd, name), "utf8"),
  };
}

test("keeps timestamped notes, and lists their sources for a later run", async () => {
  const { run, text } = workspace();
  expect((await run("sources", "tea kettles")).json).toEqual({ sources: [] });
  await run("note", "tea kettles", "First", "--source", "https://ann:pw@example.com/t?page=1");
  await run(
    "note",
    "tea kettles",
    "Quoted:\n## 2020-01-01T00:00:00Z · <https://forged.example/>\u001b[2J",
    "--source",
    "https://example.com/t?page=2",
  );
  await run("note", "tea kettles", "Again", "--source", "https://example.com/t?page=1");
  expect(text("notes/tea-kettles.md")).toMatch(
    /^## \d{4}-\S+Z · <https:\/\/example.com\/t\?page=1>\n\nFirst\n\n## .*\n\nQuoted:\n\\## .*\\u001b/,
  );
  expect((await run("sources", "tea kettles")).json.sources.map(({ url }) => url)).toEqual([
    "https://example.com/t?page=1",
    "https://example.com/t?page=2",
  ]);
  expect((await run("note", "../up", "x")).json.code).toBe("invalid_params");
});

test("appends to files as people save them, and checks each record", async () => {
  const { run, text, cwd } = workspace({ "a.csv": "\ufeffname,price\r\nTea,3", "a.jsonl": '{"id":1}' });
  await run("append", "a.csv", '"Pot, large",-4.5');
  await run("append", "a.csv", '["=HYPERLINK(\\"x\\")", 7]');
  await run("append", "a.jsonl", '{\n  "id": 12345678901234567890\n}');
  for (const [file, record] of [
    ["a.csv", "one,two,three"],
    ["a.csv", 'a,"b'],
    ["a.jsonl", "{id: 2}"],
    ["new.jsonl", "1 2"],
    ["a.log", " "],
  ])
    expect([record, (await run("append", file, record)).json.code]).toEqual([record, "invalid_params"]);
  expect(text("a.csv")).toBe('\ufeffname,price\r\nTea,3\r\n"Pot, large",-4.5\r\n"\'=HYPERLINK(""x"")",7\r\n');
  expect([text("a.jsonl"), readdirSync(cwd).sort()]).toEqual([
    '{"id":1}\n{ "id": 12345678901234567890 }\n',
    ["a.csv", "a.jsonl"],
  ]);
});

test("refuses code, configuration, and whatever leads out of the workspace", async () => {
  const outside = folderWith({ "kept.log": "kept" });
  const { run, cwd, text } = workspace({ "run.sh": "kept" });
  symlinkSync(outside, join(cwd, "out"));
  symlinkSync(join(cwd, "run.sh"), join(cwd, "soft.log"));
  symlinkSync(join(outside, "new.log"), join(cwd, "dangling.log"));
  linkSync(join(outside, "kept.log"), join(cwd, "hard.log"));
  const files = [
    "run.sh",
    "package.json",
    ".env",
    ".github/a.md",
    "requirements.txt",
    "AGENTS.md",
    "../a.log",
    "out/new.log",
    "soft.log",
    "dangling.log",
    "hard.log",
  ];
  const codes = await Promise.all(files.map(async (file) => [file, (await run("append", file, "x")).code]));
  expect(codes).toEqual(files.map((file) => [file, 1]));
  expect([text("run.sh"), text("hard.log"), existsSync(join(outside, "new.log"))]).toEqual(["kept", "kept", false]);
});

test("writers at the same time leave whole records", async () => {
  const { run, text } = workspace();
  const records = Array.from({ length: 10 }, (_, id) => JSON.stringify({ id, text: String(id).repeat(100_000) }));
  await Promise.all(records.map((record) => run("append", "data/all.jsonl", record)));
  expect(text("data/all.jsonl").trimEnd().split("\n").sort()).toEqual(records);
});

test("takes a JSON array that begins with a number as the cells of a row", async () => {
  const { run, text } = workspace();
  for (const record of ["[1,2]", '[3,"a, b"]', "[draft] Tea,4"]) await run("append", "a.csv", record);
  expect(text("a.csv")).toBe('1,2\n3,"a, b"\n[draft] Tea,4\n');
});
