// npm run test:apps [-- --only PATTERN] [--verbose]
import { parseArgs } from "node:util";
import { startBrowser } from "../../harness/browser.ts";
import { logIn, startApps } from "../apps.ts";
import { serverGroup } from "../servers.ts";
import { Agent } from "./agent.ts";
import { jobs as gitea } from "./gitea.ts";
import { jobs as jupyterlab } from "./jupyterlab.ts";
import { jobs as phpmyadmin } from "./phpmyadmin.ts";
import { jobs as wordpress } from "./wordpress.ts";

const { values: flags } = parseArgs({
  options: { only: { type: "string", default: "" }, verbose: { type: "boolean" } },
});

const [servers, browser] = [serverGroup(), await startBrowser()];
const results = {};
try {
  const apps = await startApps(servers);
  for (const [app, jobs] of Object.entries({ wordpress, jupyterlab, gitea, phpmyadmin })) {
    const wanted = Object.entries(jobs).filter(([name]) => `${app}: ${name}`.match(flags.only));
    if (wanted.length > 0) await logIn(browser, apps[app]);
    for (const [name, job] of wanted) {
      const [agent, start] = [new Agent(browser), performance.now()];
      const error = await job(agent, apps[app], browser.folder).catch((thrown) => thrown);
      const seconds = Math.round((performance.now() - start) / 100) / 10;
      results[`${app}: ${name}`] = { passed: !error, calls: agent.calls, tokens: agent.tokens, seconds };
      if (error || flags.verbose) console.log(agent.transcript.slice(flags.verbose ? 0 : -4).join(""));
      if (error) console.error(`${app}: ${name} failed:`, error);
      await agent.end();
    }
  }
} finally {
  await browser.close();
  await servers.close();
}
console.table(results);
const all = Object.values(results);
process.exitCode = all.length > 0 && all.every(({ passed }) => passed) ? 0 : 1;
