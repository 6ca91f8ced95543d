import { table } from "../bench/report.ts";
import { commandName } from "./command-name.ts";
import { FIGURES, sum, tokensOf } from "./figures.ts";
import { readTasks, type Task } from "./log.ts";
import { readSettings, TOOLS, type Tool } from "./settings.ts";

/** What one tool did in all its trials. A task that several trials have is in it several times. */
interface Side {
  tool: Tool;
  tasks: Task[];
}

const number = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });
const named = (tasks: Task[], name: string) => tasks.filter((task) => task.name === name);
const namesIn = (sides: Side[]) => [...new Set(sides.flatMap(({ tasks }) => tasks.map(({ name }) => name)))];

function cellsOf(tasks: Task[]): string[] {
  const { Passed, ...costs } = FIGURES;
  const judged = tasks.filter(({ passed }) => passed !== undefined);
  const cells = [
    judged.length > 0 ? `${sum(judged, Passed)} of ${judged.length}` : "no verdict",
    ...Object.values(costs).map((figureOf) => number(sum(tasks, figureOf))),
  ];
  return tasks.length > 0 ? cells : cells.map(() => "");
}

function tasksTable(sides: Side[]): string {
  const [first, ...others] = Object.keys(FIGURES);
  return table(
    ["Task", ...sides.flatMap(({ tool }) => [`${tool}: ${first}`, ...others])],
    [
      ...namesIn(sides).map((name) => [name, ...sides.flatMap(({ tasks }) => cellsOf(named(tasks, name)))]),
      ["All", ...sides.flatMap(({ tasks }) => cellsOf(tasks))],
    ],
  );
}

/** Compares only tasks with a verdict for both tools. One that a tool has done several times counts by its mean. */
function ratiosTable(sides: Side[]): string {
  const judged = sides.map(({ tasks }) => tasks.filter(({ passed }) => passed !== undefined));
  const names = namesIn(sides).filter((name) => judged.every((tasks) => named(tasks, name).length > 0));
  return table(
    [`Tasks that both did: ${names.length}`, ...sides.map(({ tool }) => tool), "Ratio"],
    Object.entries(FIGURES).map(([title, figureOf]) => {
      const mean = (tasks: Task[]) => sum(tasks, figureOf) / tasks.length;
      const [ours = 0, theirs = 0] = judged.map((tasks) => sum(names, (name) => mean(named(tasks, name))));
      return [title, number(ours), number(theirs), theirs > 0 ? `${(ours / theirs).toFixed(2)}×` : ""];
    }),
  );
}

function commandsTable({ tool, tasks }: Side): string {
  const allCalls = tasks.flatMap(({ calls }) => calls);
  const commands = [...Map.groupBy(allCalls, ({ words }) => commandName(words))]
    .map(([name, calls]) => ({ name, calls, tokens: sum(calls, tokensOf) }))
    .sort((a, b) => b.tokens - a.tokens);
  const total = sum(commands, ({ tokens }) => tokens) || 1;
  return table(
    [`${tool}: Command`, "Calls", "Failed", "Tokens", "Share"],
    commands.map(({ name, calls, tokens }) => [
      name,
      number(calls.length),
      number(calls.filter(({ failed }) => failed).length),
      number(tokens),
      `${Math.round((100 * tokens) / total)}%`,
    ]),
  );
}

/** Markdown tables: the tools side by side, their ratios, and where each tool's tokens went. */
export function report(dirs: string[]): string {
  const dirsByTool = Map.groupBy(new Set(dirs), (dir) => readSettings(dir).tool);
  const sides = TOOLS.flatMap((tool) => {
    const tasks = dirsByTool.get(tool)?.flatMap(readTasks);
    return tasks ? [{ tool, tasks }] : [];
  });
  const ratios = sides.length > 1 ? [ratiosTable(sides)] : [];
  return [tasksTable(sides), ...ratios, ...sides.map(commandsTable)].join("\n\n");
}
