/** The operation log as the person gets it. The worker writes it, and the activity page reads what is stored. */
import type { LogEntry } from "#protocol/commands/system.ts";
import type { Permission } from "#protocol/site-rules.ts";
import type { Verb } from "#protocol/verbs.ts";

/** Entries are stored a page at a time, so that a write does not grow with the log. */
export const LOG_PAGE_PREFIX = "log:";

/** For how many days the names in the log are kept. */
export const NAME_DAYS = [30, 7, 1, 0] as const;

/** How a request ended, where its status and its error's code would mislead. */
export type Ending = "not_found" | "not_usable" | "unconfirmed" | "no_answer" | "declined" | "moved_on";

/** What only the person is shown. No agent gets any of it. */
export interface PersonsFields {
  /** Tells a session from an earlier one of its name. */
  taskId?: string;
  /** When it first touched the page or else ended, as `Date.now()` counts. It may have waited long before that. */
  happenedAt?: number;
  hasActed?: boolean;
  ending?: Ending;
  /** For a decision about sites. */
  level?: Permission["level"];
  /** These are erased after the days that the person has chosen. A task is named once, and again when it changes. */
  names?: { control?: string; detail?: string; task?: string };
}

export type StoredEntry = LogEntry & PersonsFields;

export interface LogRow extends StoredEntry {
  verb?: Verb;
  isWaiting?: boolean;
}

export const isDecision = ({ method }: LogEntry): boolean => method.startsWith("person.");

/** What has yet to happen comes last. */
export const timeOf = ({ happenedAt, at, status }: StoredEntry): number =>
  happenedAt ?? (status === "running" ? Number.MAX_SAFE_INTEGER : Date.parse(at));

export const inOrderOfEvents = (one: StoredEntry, other: StoredEntry): number =>
  timeOf(one) - timeOf(other) || one.id - other.id;
