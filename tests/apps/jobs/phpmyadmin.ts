import { checkCell, checkExport, NAME, QUERY } from "./checks/phpmyadmin.ts";

export const jobs = {
  async "run a query, edit a cell, export"(agent, { url, sql }, folder) {
    await agent.open(`${url}/index.php?route=/database/sql&db=harbour`);
    await agent.run("fill", await agent.ref('textbox in "Run SQL'), "--value", QUERY);
    await agent.run("click", await agent.ref('button "Go"'));
    await agent.run("wait-for", "--text", "Showing rows");
    await agent.run("fill", "--text", "Boat 7", "--exact", "--value", NAME);
    checkCell(sql);

    await agent.run("table", "--text", "Boat 12", "--exact", "--out", "berths.csv");
    checkExport(sql, folder);
  },
};
