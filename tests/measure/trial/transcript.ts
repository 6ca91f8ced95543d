import { commandLine } from "../../../native-host/src/setup/shell-word.ts";
import { FIGURES, tokensOf, turnsOf } from "./figures.ts";
import { type Call, findTask, readTasks, type Task } from "./log.ts";
import { readSettings, type Tool } from "./settings.ts";

function printCall(tool: Tool, call: Call): string {
  const line = call.via === "mcp" ? `> ${call.words.join(" ")}` : `$ ${commandLine([tool, ...call.words])}`;
  return `${line}  # ${tokensOf(call)} tokens${call.failed ? ", failed" : ""}\n${call.output}`.trimEnd();
}

function printTask(tool: Tool, task: Task): string {
  const verdict = task.passed === undefined ? "no verdict" : task.passed ? "passed" : "failed";
  const costs = `${FIGURES.Turns(task)} turns, ${FIGURES.Calls(task)} calls, ${FIGURES.Tokens(task)} tokens`;
  const turns = turnsOf(task).map((calls, index) =>
    [`--- turn ${index + 1}`, ...calls.map((call) => printCall(tool, call))].join("\n"),
  );
  return [`=== ${task.name}: ${verdict}, ${costs}\n${task.url ?? ""}`.trimEnd(), ...turns].join("\n\n");
}

/** Every call with its output, of one task or of all. */
export function transcript(dir: string, name?: string): string {
  const [{ tool }, tasks] = [readSettings(dir), readTasks(dir)];
  return (name ? [findTask(tasks, name)] : tasks).map((task) => printTask(tool, task)).join("\n\n");
}
