// npm run test:apps [-- --only PATTERN] [--verbose] [--repeat N]
import { parseArgs } from "node:util";
import { startBrowser } from "../../harness/browser.ts";
import { openPopup } from "../../harness/person.ts";
import { logIn, startApps } from "../apps.ts";
import { startRedmine } from "../redmine.ts";
import { serverGroup } from "../servers.ts";
import { Agent } from "./agent.ts";
import * as gitea from "./gitea.ts";
import * as jupyterlab from "./jupyterlab.ts";
import { startAnswering } from "./person.ts";
import * as phpmyadmin from "./phpmyadmin.ts";
import * as redmine from "./redmine.ts";
import * as wordpress from "./wordpress.ts";

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    verbose: { type: "boolean" },
    repeat: { type: "string", default: "1" },
  },
});

const [servers, browser] = [serverGroup(), await startBrowser()];
const results = {};
/** In the second run of a job. */
const MOST_QUESTIONS = 2;
const loggedIn = new Set();

/** With `asked`, under Ask before sending. `round` keeps what a job makes apart from what it has made before. */
async function runJob(title, job, app, round = 0, asked = undefined) {
  if (!title.match(flags.only)) return;
  if (!loggedIn.has(app)) await logIn(browser, app);
  loggedIn.add(app);
  const [agent, start] = [new Agent(browser), performance.now()];
  const person = asked && startAnswering(browser, asked);
  const error = await job(agent, app, browser.folder, round).catch((thrown) => thrown);
  const seconds = Math.round((performance.now() - start) / 100) / 10;
  await agent.end();
  const questions = (await person?.stop()) ?? [];
  const isTooMany = asked && round === 2 && questions.length > MOST_QUESTIONS;
  results[title] = {
    passed: !error && !isTooMany,
    calls: agent.calls,
    tokens: agent.tokens,
    seconds,
    questions: questions.length,
  };
  if (error || flags.verbose) console.log(agent.transcript.slice(flags.verbose ? 0 : -4).join(""));
  if (person && (error || isTooMany || flags.verbose)) console.log(`${title} asked about`, questions);
  if (error) console.error(`${title} failed:`, error);
}

async function runRedmineJobs() {
  const app = await startRedmine(servers);
  for (const [name, job] of Object.entries(redmine.shortJobs)) await runJob(`redmine: ${name}`, job, app);
  let round = 0;
  for (const network of [undefined, "fast-3g"])
    for (const [name, job] of Object.entries(redmine.jobs))
      for (let run = 1; run <= Number(flags.repeat); run++)
        await runJob(
          `redmine, ${network ?? "loopback"}, run ${run}: ${name}`,
          job,
          Object.assign(app, { network }),
          ++round,
        );
}

async function runOtherJobs() {
  const apps = await startApps(servers);
  for (const [app, { jobs }] of Object.entries({ wordpress, jupyterlab, gitea, phpmyadmin }))
    for (const [name, job] of Object.entries(jobs)) await runJob(`${app}: ${name}`, job, apps[app]);
  const popup = await openPopup(browser);
  await popup.setDefaultRule("confirm");
  await popup.close();
  for (const [app, { jobs, askedJobs }] of Object.entries({ wordpress, gitea }))
    for (const round of [1, 2])
      for (const [name, asked] of Object.entries(askedJobs))
        await runJob(`${app}, asking, run ${round}: ${name}`, jobs[name], apps[app], round, asked);
}

try {
  // Starting an app takes longer than its jobs do.
  if (!/^\^?(?:wordpress|jupyterlab|gitea|phpmyadmin)/.test(flags.only)) await runRedmineJobs();
  if (!/^\^?redmine/.test(flags.only)) await runOtherJobs();
} finally {
  await browser.close();
  await servers.close();
}
console.table(results);
const all = Object.values(results);
process.exitCode = all.length > 0 && all.every(({ passed }) => passed) ? 0 : 1;
