import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../harness/browser.ts";

const CODE = `def fee(nights):
    if nights > 3:
        return {"rate": 2}["rate"] * nights
    return nights

print("fee", fee(21))`;

export const jobs = {
  async "make, run and rename a notebook"(agent, { url, files }) {
    await agent.open(`${url}/lab/workspaces/notebook`);
    await agent.run("wait-for", "--text", "Console");
    await agent.run("click", await agent.ref('(ipykernel)" in "Notebook"', "ipykernel"));
    await agent.run("wait-for", "--text", "| Idle", "--timeout", "90s");
    await agent.run("find", "--role", "textbox");
    await agent.run("fill", await agent.ref("textbox"), "--value", CODE);
    await agent.run("press", "Shift+Enter");
    const [, fee] = await agent.poll(/"fee (\d+)"/, "find", "fee");
    assert.equal(fee, "42");
    await agent.run("press", "Ctrl+S");
    await agent.run("fill", await agent.ref('textbox "File name"'), "--value", "fees.ipynb");
    await agent.run("click", await agent.ref('button "Rename'));

    const path = join(files, "fees.ipynb");
    const saved = () => existsSync(path) && JSON.parse(readFileSync(path, "utf8")).cells[0]?.outputs[0];
    assert.equal((await until(saved, "the notebook")).text.join(""), "fee 42\n");
    assert.equal(JSON.parse(readFileSync(path, "utf8")).cells[0].source.join(""), CODE);
    assert.ok(!existsSync(join(files, "Untitled.ipynb")));
  },

  async "run a command in the terminal"(agent, { url, files }) {
    await agent.open(`${url}/lab/workspaces/terminal`);
    await agent.act("select", await agent.ref('menuitem "File"'), "--value", "New", "--value", "Terminal");
    await agent.run("wait-for", "--label", "Terminal input");
    const terminal = await agent.ref('textbox "Terminal input"');
    await agent.run("type", "cksum < depths.csv | tee sum.txt\n", terminal);
    const [shown] = await agent.poll(/^\d+ \d+$/m, "copy", terminal);
    assert.equal(readFileSync(join(files, "sum.txt"), "utf8"), `${shown}\n`);
  },
};
