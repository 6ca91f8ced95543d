import { checkCell, checkExport, NAME, QUERY } from "./checks/phpmyadmin.ts";

export const jobs = {
  async "run a query, edit a cell, export"(agent, { url, sql }, folder) {
    await agent.open(`${url}/index.php?route=/database/sql&db=harbour`);
    await agent.run("fill", await agent.ref('textbox near "Run SQL'), "--value", QUERY);
    await agent.run("click", await agent.ref('button "Go"'));
    await agent.run("wait-for", "--text", "Showing rows");
    const cell = await agent.ref('"Boat 7"');
    await agent.run("fill", cell, "--value", NAME);
    checkCell(sql);

    await agent.run("table", await agent.ref('"Boat 12"'), "--out", "berths.csv");
    checkExport(sql, folder);
  },
};
