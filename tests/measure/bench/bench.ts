// npm run bench [-- --article FILE] [--rounds N] [--only PATTERN] [--measures PATTERN] [--against CHECKOUT]
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { findBrowser } from "../../../native-host/src/setup/find-browser.ts";
import { compareJobs } from "../../apps/jobs/compare.ts";
import { ROOT, startSite } from "../../harness/site.ts";
import { loadBuild } from "./build.ts";
import { CONTESTANTS } from "./contestants.ts";
import { largePages } from "./large-pages.ts";
import { manyCards } from "./many-cards.ts";
import { clicks, footprint, idleCpu, median, memoryAfterTransfer, snapshots, timed, todos } from "./measures.ts";
import { COUNTER, madeUpArticle, TODOMVC } from "./pages.ts";
import { closeFirstRunPage, installPeers } from "./peers.ts";
import { tokensOfRealApps } from "./real-apps.ts";
import { report } from "./report.ts";
import { screenCost } from "./screen-cost.ts";
import { scriptStep } from "./script-step.ts";
import { runProgram } from "./spawner.ts";

const text = (fallback) => ({ type: "string", default: fallback });
const { values: flags } = parseArgs({
  options: { article: text(""), rounds: text("5"), only: text(""), measures: text(""), against: text("") },
});
const names = Object.keys(CONTESTANTS).filter((name) => name.match(flags.only));
const isWanted = (measure) => measure.match(flags.measures);

const versions = installPeers();
const builds = [await loadBuild(ROOT, "")];
if (flags.against) builds.push(await loadBuild(resolve(flags.against), ` (${basename(resolve(flags.against))})`));
if (names.some((name) => name.startsWith("Tabrein, CLI"))) for (const build of builds) build.packageBinary();

const site = await startSite();
const article = flags.article ? readFileSync(flags.article) : madeUpArticle();
const urls = {
  counter: site.add("/counter", COUNTER),
  article: site.add("/article", (_, response) =>
    response.setHeader("content-type", "text/html; charset=utf-8").end(article),
  ),
  todos: site.origin + TODOMVC,
};

const entries = [];
const own = {};
try {
  for (const name of names)
    for (const { suffix, startBrowser, contestants } of name.startsWith("Tabrein") && !name.endsWith("script")
      ? builds
      : builds.slice(0, 1)) {
      const entry = { name: name + suffix, browser: await startBrowser(), runs: [] };
      entries.push(entry);
      if (!name.startsWith("Tabrein")) await closeFirstRunPage(entry.browser);
      entry.tool = await contestants[name](entry.browser);
    }
  const measures = {
    click: (entry) => entry.tool.click && clicks(entry, urls.counter),
    snapshot: (entry) => entry.tool.snapshot && snapshots(entry, urls.article),
    todos: (entry) => entry.tool.todos && todos(entry, urls.todos, "todos"),
    flow: (entry) => entry.tool.flow && todos(entry, urls.todos, "flow"),
  };
  // The tools take turns, so that a slow moment of the machine falls on all alike. Round 0 warms them up.
  for (const [name, measure] of Object.entries(measures).filter(([each]) => isWanted(each))) {
    console.error(`measuring ${name}`);
    for (let round = 0; round <= Number(flags.rounds); round++)
      for (const entry of entries) {
        const run = await measure(entry);
        if (round > 0 && run) entry.runs.push(run);
      }
  }
  for (const entry of entries) entry.runs.push(footprint(entry));

  const [socket, cli] = ["Tabrein, socket", "Tabrein, CLI"].map((name) => entries.find((entry) => entry.name === name));
  if (cli && isWanted("cli")) {
    const empty = join(cli.browser.folder, "empty.cjs");
    writeFileSync(empty, "");
    await cli.tool.open(urls.counter);
    const ways = {
      empty: () => runProgram(process.execPath, [empty], { env: {} }),
      find: () => cli.tool.run("find", "count"),
    };
    const times = { empty: [], find: [] };
    for (let round = 0; round < 41; round++) for (const way in ways) times[way].push((await timed(ways[way]))[0]);
    own.cli = [median(times.find), median(times.empty)];
  }
  if (socket && isWanted("script")) own.scriptStep = await scriptStep(socket, urls.counter, Number(flags.rounds));
  if (socket && isWanted("idle") && process.platform === "linux")
    own.idleCpu = await idleCpu(socket.browser.record().pid);
  if (socket && isWanted("memory")) own.memoryAfterTransfer = await memoryAfterTransfer(socket, site);
  const sockets = entries.filter(({ name }) => name.startsWith("Tabrein, socket"));
  if (socket && isWanted("screen")) own.screen = await screenCost(sockets, site, Number(flags.rounds));
  if (socket && isWanted("large")) {
    own.large = [];
    for (const entry of sockets)
      for (const [page, times] of [...(await largePages(entry, site, 3)), await manyCards(entry, site, 3)])
        own.large.push({ name: entry.name, page, times });
  }
  if (isWanted("apps")) {
    console.error("measuring apps");
    // The other figures still stand on a machine that cannot run the apps.
    own.apps = await tokensOfRealApps(entries).catch((error) => error);
  }
} finally {
  for (const { tool, browser } of entries) {
    await tool?.close?.();
    await browser.close();
  }
  site.close();
  for (const build of builds) build.stopSpawner();
}
if (isWanted("jobs")) {
  console.error("measuring jobs");
  own.jobs = await compareJobs().catch((error) => error);
}

const chromium = /[\d.]{5,}/.exec(execFileSync(findBrowser(), ["--version"], { encoding: "utf8", stdio: "pipe" }));
const peers = Object.entries(versions).map((pair) => pair.join(" "));
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${process.platform}, Chromium ${chromium}, Node ${process.versions.node}; ${peers.join(", ")}.\n`,
);
console.log(report(entries, own));
