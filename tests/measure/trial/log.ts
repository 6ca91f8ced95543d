import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Call {
  /** The same for all calls of one turn. */
  turn: string;
  /** The program's arguments, or an MCP tool's name and its arguments as JSON. */
  words: string[];
  via: "cli" | "mcp";
  output: string;
  failed: boolean;
  /** How many images an MCP reply has. */
  images?: number;
}

export type Entry =
  | { type: "task"; name: string; url: string }
  | { type: "verdict"; name: string; passed: boolean }
  | ({ type: "call" } & Call);

export interface Task {
  name: string;
  url?: string;
  passed?: boolean;
  calls: Call[];
}

const NO_TASK = "(before any task)";

const logFile = (dir: string) => join(dir, "log.jsonl");

export function append(dir: string, entry: Entry): void {
  appendFileSync(logFile(dir), `${JSON.stringify({ time: new Date(), ...entry })}\n`);
}

/** The tasks in the order they were started, each with the calls that followed it. */
export function readTasks(dir: string): Task[] {
  const lines = existsSync(logFile(dir)) ? readFileSync(logFile(dir), "utf8").split("\n").filter(Boolean) : [];
  const tasks: Task[] = [];
  for (const entry of lines.map((line): Entry => JSON.parse(line))) {
    if (entry.type === "task") tasks.push({ name: entry.name, url: entry.url, calls: [] });
    if (entry.type === "verdict") findTask(tasks, entry.name).passed = entry.passed;
    if (entry.type === "call") {
      if (tasks.length === 0) tasks.push({ name: NO_TASK, calls: [] });
      tasks.at(-1)?.calls.push(entry);
    }
  }
  return tasks;
}

export function findTask(tasks: Task[], name: string): Task {
  const task = tasks.find((each) => each.name === name);
  if (task) return task;
  throw new Error(`there is no task "${name}"; the trial has ${tasks.map((each) => each.name).join(", ") || "none"}`);
}
