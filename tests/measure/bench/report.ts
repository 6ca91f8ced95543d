import { median } from "./measures.ts";
import { comparisons, totalOf } from "./targets.ts";

const COLUMNS = {
  click: "Click",
  firstSnapshot: "Article, first snapshot",
  snapshot: "Later ones",
  tokens: "Its tokens",
  todos: "TodoMVC",
  todoTokens: "Its tokens",
  flow: "As one batch",
  listTokens: "Tool list tokens",
  memory: "Memory, MB",
};

const number = (value) =>
  value === undefined ? "" : value.toLocaleString("en", { maximumFractionDigits: value < 20 ? 1 : 0 });

export const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function appsTable(apps) {
  if (apps instanceof Error) return `The real apps were not measured: ${apps.message}`;
  const tools = Object.keys(Object.values(apps)[0] ?? {});
  const rows = Object.entries(apps).map(([screen, tokens]) => [screen, ...tools.map((tool) => number(tokens[tool]))]);
  const totals = tools.map((tool) => number(Object.values(apps).reduce((sum, tokens) => sum + tokens[tool], 0)));
  return table(["Tokens of a snapshot", ...tools], [...rows, ["All", ...totals]]);
}

const WAYS = {
  tabrein: "Looking: Tabrein",
  peer: "agent-browser",
  tabreinByHeart: "By heart: Tabrein",
  peerByHeart: "agent-browser",
};

function jobsTable(jobs) {
  if (jobs instanceof Error) return `The jobs were not measured: ${jobs.message}`;
  const cells = (figureOf) =>
    Object.keys(WAYS).map((way) => `${number(figureOf(way, "calls"))} / ${number(figureOf(way, "tokens"))}`);
  return table(
    ["Calls / tokens", ...Object.values(WAYS)],
    [
      ...Object.entries(jobs).map(([title, job]) => [title, ...cells((way, unit) => job[way][unit])]),
      ["All", ...cells((way, unit) => totalOf(jobs, way, unit))],
    ],
  );
}

const LOOKS = {
  snapshot: "First snapshot",
  again: "Later ones",
  delta: "`--incremental`",
  firstFind: "First `find`",
  find: "Later ones",
  read: "`read`",
};

function largeTable(large) {
  return table(
    ["Median ms", ...Object.values(LOOKS)],
    large.map(({ name, page, times }) => [
      `${name}, ${page}`,
      ...Object.keys(LOOKS).map((look) => number(times[look])),
    ]),
  );
}

function screenTable(builds) {
  return table(
    ["Median ms", "First look, 5,000 elements", "50,000", "Click with its delta, 500 rows", "5,000"],
    builds.map(({ name, small, large }) => [
      name,
      ...[small.look, large.look, small.click, large.click].map((ms) => number(ms)),
    ]),
  );
}

function targetsTable(rows) {
  return table(
    ["Against the best other tool in this run", "Tabrein", "Compared with", "Ratio", "Target", ""],
    rows.map(({ what, ours, theirs, against, target }) => [
      what,
      number(ours),
      `${number(theirs)} (${against})`,
      `${(ours / theirs).toFixed(2)}×`,
      `${target}×`,
      ours / theirs <= target ? "met" : "missed",
    ]),
  );
}

/** Markdown tables: Tabrein's ratios against its targets, and the medians that they come from. */
export function report(entries, own) {
  const { idleCpu, large, apps, jobs } = own;
  const figure = (name, field) =>
    median(entries.find((entry) => entry.name === name)?.runs.flatMap((run) => run[field] ?? []) ?? []);
  const names = entries.map(({ name }) => name);
  const [words, links] = ["lostWords", "lostLinks"].map((field) => figure("Tabrein, socket", field));
  return [
    targetsTable(comparisons(names, figure, own)),
    table(
      ["Median ms", ...Object.values(COLUMNS)],
      names.map((name) => [name, ...Object.keys(COLUMNS).map((field) => number(figure(name, field)))]),
    ),
    words !== undefined &&
      `Tabrein's snapshot of the article lacks ${words} of the words and ${links} of the links that the page shows.`,
    own.screen && screenTable(own.screen),
    large && largeTable(large),
    apps && appsTable(apps),
    jobs && jobsTable(jobs),
    idleCpu !== undefined && `In 5 idle seconds the host's main thread used ${number(idleCpu)} ms of CPU.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
