import { median } from "./measures.ts";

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

const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function appsTable(apps) {
  if (apps instanceof Error) return `The real apps were not measured: ${apps.message}`;
  const tools = Object.keys(Object.values(apps)[0] ?? {});
  const rows = Object.entries(apps).map(([screen, tokens]) => [screen, ...tools.map((tool) => number(tokens[tool]))]);
  const totals = tools.map((tool) => number(Object.values(apps).reduce((sum, tokens) => sum + tokens[tool], 0)));
  return table(["Tokens of a snapshot", ...tools], [...rows, ["All", ...totals]]);
}

/** Markdown tables: the medians, Tabrein's ratios to the best peer against its targets, and the real apps. */
export function report(entries, { cli, idleCpu, scaling = {}, apps }) {
  const figure = (name, field) =>
    median(entries.find((entry) => entry.name === name)?.runs.flatMap((run) => run[field] ?? []) ?? []);
  const names = entries.map(({ name }) => name);
  const peers = names.filter((name) => !name.startsWith("Tabrein"));
  const row = (what, ours, theirs, against, target) => {
    if (ours === undefined || theirs === undefined) return [];
    const ratio = ours / theirs;
    return [
      [
        what,
        number(ours),
        `${number(theirs)} (${against})`,
        `${ratio.toFixed(2)}×`,
        `${target}×`,
        ratio <= target ? "met" : "missed",
      ],
    ];
  };
  const versus = (what, name, field, target, rivals = peers) => {
    const [best] = rivals
      .filter((peer) => figure(peer, field) !== undefined)
      .sort((a, b) => figure(a, field) - figure(b, field));
    return row(what, figure(name, field), figure(best, field), best, target);
  };
  const overMcp = peers.filter((name) => /mcp/i.test(name));
  const socket = "Tabrein, socket";
  const targets = [
    ...versus("Click", socket, "click", 0.5),
    ...versus("Article, first snapshot after loading", socket, "firstSnapshot", 0.4),
    ...versus("Article, later snapshots", socket, "snapshot", 0.4),
    ...versus("Article, tokens", socket, "tokens", 0.55),
    ...versus("TodoMVC over MCP, `page_update: none`", "Tabrein, MCP, page_update none", "todos", 0.4, overMcp),
    ...versus("TodoMVC as one flow, on the socket", socket, "flow", 1),
    ...versus("TodoMVC as one flow, from the CLI", "Tabrein, CLI", "flow", 1),
    ...row("One CLI command (`find`)", cli?.[0], cli?.[1], "empty Node script", 1.6),
    ...row("Host memory, MB", figure(socket, "memory"), 70, "limit", 1),
    ...Object.entries(scaling).flatMap(([name, [small, large]]) =>
      row(`\`${name}\` at 50,000 elements`, large, small, "at 5,000", 12),
    ),
  ];
  const [words, links] = [figure(socket, "lostWords"), figure(socket, "lostLinks")];
  return [
    table(
      ["Median ms", ...Object.values(COLUMNS)],
      names.map((name) => [name, ...Object.keys(COLUMNS).map((field) => number(figure(name, field)))]),
    ),
    table(["", "Tabrein", "Best other", "Ratio", "Target", ""], targets),
    words !== undefined &&
      `Tabrein's snapshot of the article lacks ${words} of the words and ${links} of the links that the page shows.`,
    apps && appsTable(apps),
    idleCpu !== undefined && `In 5 idle seconds the host's main thread used ${number(idleCpu)} ms of CPU.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
