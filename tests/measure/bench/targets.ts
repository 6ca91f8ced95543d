/** The rows that run an MCP server and change none of its settings. */
const MCP_DEFAULTS = /^(?:Tabrein, MCP|agent-browser, MCP|@playwright\/mcp|chrome-devtools-mcp)$/;

/** Every row but those of a second build of Tabrein. */
const ANY_WAY = /[^)]$/;

const HOST_MB = 70;

export const totalOf = (jobs, tool, unit) => Object.values(jobs).reduce((sum, job) => sum + job[tool][unit], 0);

/** Like with like: defaults with defaults, and each tool's best way with the others' best. What was not measured is left out. */
export function comparisons(names, figure, { cli, scriptStep, screen, jobs, memoryAfterTransfer }) {
  const best = (field, ways, isOurs) =>
    names
      .filter((name) => ways.test(name) && name.startsWith("Tabrein") === isOurs && figure(name, field) !== undefined)
      .sort((a, b) => figure(a, field) - figure(b, field))[0];
  const row = (what, ours, theirs, against, target) => ({ what, ours, theirs, against, target });
  const versus = (what, field, ways, target) => {
    const [ours, theirs] = [best(field, ways, true), best(field, ways, false)];
    return row(what, figure(ours, field), figure(theirs, field), theirs, target);
  };
  const inJobs = (unit, target, way = "") => {
    const total = (tool) => (jobs && !(jobs instanceof Error) ? totalOf(jobs, tool, unit) : undefined);
    return row(
      `Jobs in real apps${way && ", by heart"}: ${unit}`,
      total(`tabrein${way}`),
      total(`peer${way}`),
      "agent-browser, CLI",
      target,
    );
  };
  const [{ small, large } = {}] = screen ?? [];
  return [
    versus("TodoMVC over MCP, defaults", "todos", MCP_DEFAULTS, 0.6),
    versus("Click over MCP, defaults", "click", MCP_DEFAULTS, 0.6),
    versus("Click, each tool's fastest way", "click", ANY_WAY, 0.5),
    versus("The article's snapshot, first after loading", "firstSnapshot", ANY_WAY, 0.4),
    versus("The article's snapshot, later", "snapshot", ANY_WAY, 0.4),
    versus("Its tokens", "tokens", ANY_WAY, 0.55),
    row("The first look at 50,000 elements", large?.look, small?.look, "at 5,000", 3),
    row("A click with its delta on 5,000 rows", large?.click, small?.click, "on 500", 3),
    row("One CLI command (`find`)", cli?.[0], cli?.[1], "an empty Node script", 1.4),
    row("A click in a script", scriptStep?.[0], scriptStep && scriptStep[1] + 1, "one on the socket, and 1 ms", 1),
    inJobs("calls", 0.7),
    inJobs("tokens", 0.4),
    inJobs("calls", 0.7, "ByHeart"),
    inJobs("tokens", 0.4, "ByHeart"),
    row("The host's memory in MB, idle", figure("Tabrein, socket", "memory"), HOST_MB, "the limit", 1),
    row("The same after a 50 MB transfer", memoryAfterTransfer, HOST_MB, "the limit", 1),
  ].filter(({ ours, theirs }) => ours !== undefined && theirs !== undefined);
}
