import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../../tests/harness/folder.ts";
import { readInput } from "./input-rows.ts";

function read(content) {
  const path = join(folderWith(), "rows.csv");
  writeFileSync(path, content);
  return readInput(path);
}

test.for([
  'name,sum\n"Lee, Ann","1,5"\n',
  "\ufeffname;sum\r\nLee, Ann;1,5\r\n;\r\n",
  "name\tsum\rLee, Ann\t1,5",
  "sep=|\nname|sum\nLee, Ann|1,5\n",
  'name, sum\n"Lee, Ann", "1,5"\n',
  '\n,,\nname,sum,\n\n"Lee, Ann","1,5",\n',
])("reads %j as the one row that it has", (content) => {
  expect(read(content)).toEqual([{ name: "Lee, Ann", sum: "1,5" }]);
});

test.for([
  ["", "is empty"],
  ["name,sum\nLee, Ann,5\n", "row 1 has a cell that no column names"],
  ["name,sum\nAnn,1\nBo\n", "row 2 has 1 cell"],
  ['name,sum\n"Ann,5\n', "a quote is not closed"],
  ["name,name\nAnn,Bo\n", 'two columns are called "name"'],
  [Buffer.from("name\nZ\xfcrich", "latin1"), "not UTF-8"],
])("says what is wrong with %j", ([content, problem]) => {
  expect(() => read(content)).toThrow(problem);
});
