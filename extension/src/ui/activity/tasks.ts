/** The log, sorted into days and tasks. */
import { agentName } from "../../common/agent-name.ts";
import { inOrderOfEvents, isDecision, type LogRow } from "../../common/log-rows.ts";
import { shownTimeOf } from "../parts/log-list.tsx";
import { describeOutcome, describeRow, siteOfRow } from "../parts/sentences.ts";

/** What one session did on one day. */
export interface Task {
  key: string;
  /** The midnight that its day began with. */
  day: number;
  /** Without one, these are the person's own changes. */
  agent: string | undefined;
  /** The agent's own words for it. */
  words: string[];
  sites: string[];
  /** In the order of events. */
  rows: LogRow[];
}

/** The newest first. Entries from before tasks had ids are told apart by their session's name. */
export function tasksOf(rows: LogRow[]): Task[] {
  const tasks = new Map<string, Task>();
  const lastWords = new Map<string, string>();
  let [day, nextDay] = [0, 0];
  for (const row of rows.toSorted(inOrderOfEvents)) {
    const time = shownTimeOf(row);
    if (time < day || time >= nextDay)
      [day, nextDay] = [0, 24].map((hours) => new Date(time).setHours(hours, 0, 0, 0)) as [number, number];
    const id = row.taskId ?? `${row.session_id} ${row.client}`;
    const key = `${day} ${id}`;
    const task = tasks.get(key) ?? {
      key,
      day,
      agent: row.client ? agentName(row.client) : undefined,
      words: [],
      sites: [],
      rows: [],
    };
    const [words = lastWords.get(id), site] = [row.names?.task, siteOfRow(row)];
    if (words) lastWords.set(id, words);
    if (words && !task.words.includes(words)) task.words.push(words);
    if (site && !task.sites.includes(site)) task.sites.push(site);
    task.rows.push(row);
    tasks.set(key, task);
  }
  return [...tasks.values()].reverse();
}

const LOOKING = /^(?:look|read|inspect|screenshot|wait|scroll|hover|status|tabs|start|end|flow|ask)$/;

const PAUSING = /^person\.(?:pause|take_over|hand_back)$/;

/** It may have changed something, or is what the person has decided. */
export const isNotable = (row: LogRow): boolean =>
  isDecision(row) ? !PAUSING.test(row.method) : !LOOKING.test(row.verb ?? "status");

/** Most rows read like some other, so a sentence is made once for all of those. */
const sentences = new Map<string, string>();

function searchTextOf(row: LogRow): string {
  const { method, status, error_code: code, ending, hasActed, names, site, level, client } = row;
  const target = row.verb === "open" || isDecision(row) ? row.target : "";
  const key = [method, status, code, ending, hasActed, names?.control, names?.detail, target, site, level, client].join(
    "\n",
  );
  const text = sentences.get(key) ?? folded(`${describeRow(row)} ${describeOutcome(row)} ${siteOfRow(row) ?? ""}`);
  sentences.set(key, text);
  return text;
}

const folded = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The steps that have every word of the query, in their own sentence or in their task's agent and words. */
export function search(tasks: Task[], query: string): Task[] {
  const wanted = folded(query)
    .split(/[\s"“”]+/)
    .filter(Boolean);
  return tasks.flatMap((task) => {
    const own = folded([task.agent, ...task.words].join(" "));
    const rest = wanted.filter((word) => !own.includes(word));
    const rows =
      rest.length === 0 ? task.rows : task.rows.filter((row) => rest.every((word) => searchTextOf(row).includes(word)));
    return rows.length > 0 ? [{ ...task, rows }] : [];
  });
}
