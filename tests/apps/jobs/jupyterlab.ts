import assert from "node:assert/strict";
import { CODE, COMMAND, checkNotebook, checkSum } from "./checks/jupyterlab.ts";

export const jobs = {
  async "make, run and rename a notebook"(agent, { url, files }) {
    await agent.open(`${url}/lab/workspaces/notebook`);
    await agent.run("wait-for", "--text", "Console");
    await agent.run("click", await agent.ref('row heading 2 "Notebook"', "ipykernel"));
    await agent.run("wait-for", "--text", "| Idle", "--timeout", "90s");
    await agent.run("find", "--role", "textbox");
    await agent.run("fill", await agent.ref("textbox"), "--value", CODE);
    await agent.run("press", "Shift+Enter");
    const [, fee] = await agent.poll(/"fee (\d+)"/, "find", "fee");
    assert.equal(fee, "42");
    await agent.run("press", "Ctrl+S");
    await agent.run("fill", await agent.ref('textbox "File name"'), "--value", "fees.ipynb", "--submit");
    await checkNotebook(files);
  },

  async "run a command in the terminal"(agent, { url, files }) {
    await agent.open(`${url}/lab/workspaces/terminal`);
    await agent.act("select", await agent.ref('menuitem "File"'), "--value", "New", "--value", "Terminal");
    await agent.run("wait-for", "--label", "Terminal input");
    const terminal = await agent.ref('textbox "Terminal input"');
    await agent.run("type", COMMAND, terminal);
    const [shown] = await agent.poll(/^\d+ \d+$/m, "copy", terminal);
    checkSum(files, shown);
  },
};
