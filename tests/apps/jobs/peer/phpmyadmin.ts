import { checkCell, checkExport, NAME, QUERY } from "../checks/phpmyadmin.ts";

const RESULT_AS_CSV = `"id,boat,remark\\n"+[...document.querySelectorAll(".table_results tbody tr")].map(r=>[...r.cells].slice(-3).map(c=>'"'+c.innerText.replaceAll('"','""')+'"')).join("\\n")`;

export const jobs = {
  async "run a query, edit a cell, export"(agent, { url, sql }, folder) {
    await agent.run("open", `${url}/index.php?route=/database/sql&db=harbour`);
    await agent.run("snapshot", "-i", "-s", "#sqlqueryform .CodeMirror");
    await agent.run("fill", agent.ref("textbox"), QUERY);
    await agent.run("press", "Control+Enter");
    await agent.waitForText("Showing rows");
    // The rows still move then, and `dblclick` does not wait for them to rest.
    await agent.run("wait", "2000");
    // `find` cannot double-click.
    await agent.run("dblclick", 'xpath=//td[.="Boat 7"]');
    await agent.run("press", "Control+a");
    await agent.type(`${NAME}\n`);
    await agent.waitForText("1 row affected");
    checkCell(sql);

    await agent.save(RESULT_AS_CSV, "berths.csv");
    checkExport(sql, folder);
  },
};
