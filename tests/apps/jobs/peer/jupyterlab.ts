import { CODE, COMMAND, checkNotebook, checkSum } from "../checks/jupyterlab.ts";

// The terminal is a canvas, and the browser refuses `clipboard read`.
const SELECTED_TEXT = `e=new ClipboardEvent("copy",{clipboardData:new DataTransfer})
document.querySelector(".xterm").dispatchEvent(e)
e.clipboardData.getData("text").trim()`;

export const jobs = {
  async "make, run and rename a notebook"(agent, { url, files }) {
    await agent.run("open", `${url}/lab/workspaces/notebook`);
    await agent.waitForText("Console");
    await agent.run("find", "role", "button", "click", "--name", "ipykernel");
    await agent.waitForText("| Idle", "--timeout", "90000");
    await agent.run("find", "role", "textbox", "fill", CODE);
    await agent.run("press", "Shift+Enter");
    await agent.waitForText("fee 42");
    await agent.run("press", "Control+s");
    await agent.waitForText("Rename");
    await agent.type("fees\n");
    await checkNotebook(files);
  },

  async "run a command in the terminal"(agent, { url, files }) {
    await agent.run("open", `${url}/lab/workspaces/terminal`);
    await agent.waitForText("Terminal");
    await agent.clickButton("Terminal");
    await agent.run("wait", ".xterm");
    await agent.type(COMMAND);
    await agent.run("drag", ".xterm", "#jp-top-panel");
    const [shown] = await agent.poll(/(?<=\\n)\d+ \d+/, "eval", SELECTED_TEXT);
    checkSum(files, shown);
  },
};
