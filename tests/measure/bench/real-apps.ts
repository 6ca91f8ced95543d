import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { logIn, startApps } from "../../apps/apps.ts";
import { serverGroup } from "../../apps/servers.ts";
import { until } from "../../harness/browser.ts";
import { inPage } from "./measures.ts";

/** One row for each tool, since its other rows give the same snapshot. */
const TOOLS = /^(?:Tabrein, socket|agent-browser, CLI|@playwright\/mcp$|chrome-devtools-mcp)/;

/** The app, an address in it, and a text that tells that the screen has loaded. Every snapshot must have that text. */
const SCREENS = {
  "WordPress, posts": ["wordpress", "/wp-admin/edit.php", "Tide table 19"],
  "WordPress, settings": ["wordpress", "/wp-admin/options-general.php", "Tagline"],
  "phpMyAdmin, rows": ["phpmyadmin", "/index.php?route=/sql&db=harbour&table=berths", "Boat 25"],
  "Gitea, diff": ["gitea", "/skipper/fees/pulls/1/files", "fees.py"],
  "Gitea, issue": ["gitea", "/skipper/fees/issues/2", "winter"],
  // Last, since it asks before it lets the tab leave, and not every tool answers that.
  "JupyterLab, notebook": ["jupyterlab", "/lab/tree/survey.ipynb", "4 metres"],
};

/** For each screen, the tokens of each tool's whole snapshot. */
export async function tokensOfRealApps(entries) {
  const servers = serverGroup();
  const tokens = {};
  try {
    const apps = await startApps(servers);
    for (const entry of entries.filter(({ name }) => TOOLS.test(name))) {
      for (const app of Object.values(apps)) await logIn(entry.browser, app);
      for (const [screen, [app, path, text]] of Object.entries(SCREENS)) {
        await entry.tool.open(apps[app].url + path);
        const hasText = `document.body.innerText.includes(${JSON.stringify(text)})`;
        // A question that is asked while the page is being replaced may never be answered.
        const isShown = () => Promise.race([inPage(entry, apps[app].url, hasText).catch(() => false), sleep(3000)]);
        await until(isShown, `${screen} in ${entry.name}`, 60_000);
        await sleep(2000);
        const snapshot = await entry.tool.snapshot();
        assert.ok(snapshot.includes(text), `${entry.name} left “${text}” out of ${screen}`);
        tokens[screen] = { ...tokens[screen], [entry.name]: countTokens(snapshot) };
      }
    }
  } finally {
    await servers.close();
  }
  return tokens;
}
