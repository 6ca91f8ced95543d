import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";

const QUERY = "select id, boat, remark\n  from berths\n  where id <= 20";
const NAME = 'Ann "B", junior';

export const jobs = {
  async "run a query, edit a cell, export"(agent, { url, sql }, folder) {
    await agent.open(`${url}/index.php?route=/database/sql&db=harbour`);
    await agent.run("find", "--role", "textbox");
    await agent.run("fill", await agent.ref('textbox in "Run SQL'), "--value", QUERY);
    await agent.run("click", await agent.ref('button "Go"'));
    await agent.run("wait-for", "--text", "Showing rows");
    const cell = await agent.ref('"Boat 7"');
    await agent.run("fill", cell, "--value", NAME);
    assert.equal(sql("select boat from harbour.berths where id = 7"), `${NAME}\n`);

    await agent.run("table", await agent.ref('"Boat 12"'), "--out", "berths.csv");
    const rows = parse(readFileSync(join(folder, "berths.csv")), { columns: true, bom: true });
    assert.equal(
      rows.map(({ id, boat, remark }) => `${id}\t${boat}\t${remark}\n`).join(""),
      sql(`use harbour; ${QUERY}`),
    );
  },
};
