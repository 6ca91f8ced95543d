import type { ResultOf } from "../../../extension/src/protocol/command.ts";
import type { recordStop } from "../../../extension/src/protocol/commands/flows.ts";
import type {
  audit,
  consoleLog,
  locators,
  NetworkEntry,
  network,
} from "../../../extension/src/protocol/commands/inspecting.ts";
import type {
  fetch,
  read,
  redditSearch,
  redditThread,
  sources,
} from "../../../extension/src/protocol/commands/research.ts";
import type { storage } from "../../../extension/src/protocol/commands/state.ts";
import type { LogEntry, metricsSummary } from "../../../extension/src/protocol/commands/system.ts";
import { formatDuration } from "../../../extension/src/protocol/duration.ts";
import { clip, plural, quote } from "../../../extension/src/protocol/text.ts";
import { type Lines, orElse } from "./lines.ts";

type Written<Result> = Result & { path?: string };

const path = (result: { path: string }): Lines => [result.path];

const listing = ({ text, next }: ResultOf<typeof redditSearch>): Lines => [
  text || "nothing found",
  next && `next: after ${next}`,
];

const entries = ({ entries: list }: ResultOf<typeof storage>): Lines =>
  orElse(
    list.map(({ name, value, length }) => `${quote(name)}=${quote(value)} (${plural(length, "character")})`),
    "none",
  );

const log = (result: Written<{ entries: LogEntry[] }>): Lines =>
  result.path ? [result.path] : orElse(result.entries.map(logLine), "no entries");

/** The text of the commands for research and QA. */
export const FINDINGS: Record<string, (result: never) => Lines> = {
  "tool.read": ({ text, chunk, chunks, view, title, url, next_page: next }: ResultOf<typeof read>) => [
    `chunk ${chunk}/${chunks} of the ${view} ${quote(title, 120)} ${url}${next ? ` (next page: ${next})` : ""}`,
    text || "(nothing to read)",
  ],
  "tool.fetch": ({ status, body }: ResultOf<typeof fetch>) => [`HTTP ${status}`, body],
  "tool.reddit_subreddits": listing,
  "tool.reddit_search": listing,
  "tool.reddit_listing": listing,
  "tool.reddit_thread": ({ text, chunk, chunks }: ResultOf<typeof redditThread>) => [`chunk ${chunk}/${chunks}`, text],
  "tool.note": path,
  "tool.append": path,
  "tool.pdf": path,
  "tool.trace_stop": path,
  "tool.sources": (result: ResultOf<typeof sources>) =>
    orElse(
      result.sources.map(({ at, url }) => `${at} ${url}`),
      "no sources yet",
    ),
  "tool.record_stop": ({ path: file, flow, variables }: Written<ResultOf<typeof recordStop>>) => [
    `${file}: ${plural(flow.steps.length, "step")}${variables.length > 0 ? `, needs ${variables.join(", ")}` : ""}`,
  ],
  "tool.locators": (result: ResultOf<typeof locators>) =>
    orElse(
      result.locators.map((target) => JSON.stringify(target)),
      "no locator names it alone",
    ),
  "tool.console": (result: ResultOf<typeof consoleLog>) => [
    ...orElse(
      result.entries.map(({ level, kind, text, url, line }) =>
        [kind === "exception" ? "uncaught" : level, quote(text), url && `${clip(url, 200)}${line ? `:${line}` : ""}`]
          .filter(Boolean)
          .join(" "),
      ),
      "no messages",
    ),
    cursorLine(result),
  ],
  "tool.network": (result: Written<ResultOf<typeof network>>) => {
    if (result.path) return [`${result.path}: ${plural(result.entries.length, "request")}`];
    const requests = orElse(result.entries.map(requestLine), "no requests");
    if (result.body === undefined) return [...requests, cursorLine(result)];
    return [
      ...requests,
      `request headers ${JSON.stringify(result.request_headers)}`,
      `response headers ${JSON.stringify(result.response_headers)}`,
      `body${result.base64 ? " in base64" : ""}${result.truncated ? ", cut" : ""}:`,
      result.body,
    ];
  },
  "tool.audit": ({ violations }: ResultOf<typeof audit>) =>
    orElse(
      violations.map(
        ({ impact, id, help, refs, count }) => `${impact ?? "unrated"} ${id}: ${help} (${count}) ${refs.join(" ")}`,
      ),
      "no violations",
    ),
  "tool.cookies": entries,
  "tool.storage": entries,
  "tool.log": log,
  "tool.metrics_export": (result: Written<{ entries: LogEntry[] }>) =>
    result.path ? [result.path] : result.entries.map((entry) => JSON.stringify(entry)),
  "tool.metrics_summary": (result: Written<ResultOf<typeof metricsSummary>>) => {
    if (result.path || result.entries.length === 0) return [result.path ?? "no entries"];
    const rows = result.entries.map(({ method, count, failures, p50, p95, p99 }) => [
      method,
      count,
      failures,
      p50,
      p95,
      p99,
    ]);
    return [["method", "count", "failed", "p50 ms", "p95 ms", "p99 ms"], ...rows].map(
      ([name, ...figures]) => String(name).padEnd(26) + figures.map((figure) => String(figure).padStart(9)).join(""),
    );
  },
};

function cursorLine({ next_since: since, truncated }: { next_since: number; truncated: boolean }): string {
  return `next: since ${since}${truncated ? " (not all are listed)" : ""}`;
}

function requestLine({
  id,
  method,
  url,
  type,
  state,
  status,
  error,
  duration_ms: duration,
  size,
}: NetworkEntry): string {
  const outcome = state === "finished" ? status : [status, state, error].filter(Boolean).join(" ");
  return [
    id,
    method,
    clip(url, 300),
    outcome,
    type,
    duration !== undefined && formatDuration(duration),
    size && `${size}B`,
  ]
    .filter(Boolean)
    .join(" ");
}

function logLine(entry: LogEntry): string {
  const duration = entry.duration_ms !== undefined && formatDuration(entry.duration_ms);
  return [entry.at, entry.session_id ?? "-", entry.method, entry.target, entry.status, entry.error_code, duration]
    .filter(Boolean)
    .join(" ");
}
