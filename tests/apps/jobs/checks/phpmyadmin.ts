import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";

export const QUERY = "select id, boat, remark\n  from berths\n  where id <= 20";
export const NAME = 'Ann "B", junior';

export function checkCell(sql) {
  assert.equal(sql("select boat from harbour.berths where id = 7"), `${NAME}\n`);
}

export function checkExport(sql, folder) {
  const rows = parse(readFileSync(join(folder, "berths.csv")), { columns: true, bom: true });
  assert.equal(
    rows.map(({ id, boat, remark }) => `${id}\t${boat}\t${remark}\n`).join(""),
    sql(`use harbour; ${QUERY}`),
  );
}
