import { z } from "zod";
import { defineCommand } from "../command.ts";
import { Milliseconds } from "../schemas.ts";
import { SessionInfo } from "./session.ts";

const BrowserInfo = z.object({
  browser_instance_id: z.string(),
  name: z.string(),
  version: z.string().describe("The extension's."),
  user_agent: z.string(),
  session_count: z.int(),
});

export const ping = defineCommand({
  name: "ping",
  method: "system.ping",
  summary: "Make one round trip to the extension.",
  scope: "browser",
  effect: "none",
  params: { session_id: z.string().optional().describe("Also ask whether this browser knows the session.") },
  result: z.object({ pong: z.literal(true), session: z.enum(["live", "ended", "unknown"]).optional() }),
});

export const status = defineCommand({
  name: "status",
  method: "system.status",
  summary: "Show the browser and its sessions, checked live.",
  scope: "browser",
  effect: "none",
  params: {},
  result: BrowserInfo.extend({ connected: z.literal(true), sessions: z.array(SessionInfo) }),
});

export const browsers = defineCommand({
  name: "browsers",
  method: "browser.list",
  summary: "List the connected browsers.",
  scope: "browser",
  effect: "none",
  params: {},
  result: z.array(BrowserInfo),
});

export const cancel = defineCommand({
  name: "cancel",
  method: "cancel",
  summary: "Cancel a request that was sent on this connection.",
  scope: "browser",
  effect: "none",
  params: { rpc_id: z.union([z.string(), z.number()]).describe("The request's id.") },
  result: z.object({ cancelled: z.boolean() }),
});

export const waitMs = defineCommand({
  name: "wait-ms",
  summary: "Wait for a fixed time. Prefer wait-for, which waits for a condition.",
  scope: "either",
  effect: "observe",
  params: { duration_ms: Milliseconds.describe("How long.") },
  args: ["duration_ms"],
  result: z.object({ waited_ms: z.int() }),
});

export const LogEntry = z.object({
  id: z.int(),
  at: z.string().describe("When it started, in ISO 8601."),
  method: z.string(),
  status: z.enum(["running", "success", "failure"]),
  client: z.string(),
  session_id: z.string().optional(),
  tab_id: z.int().optional(),
  target: z.string().optional().describe("The kind of target, or an address without its query."),
  error_code: z.string().optional(),
  duration_ms: z.number().optional(),
  run_id: z.string().optional(),
  flow: z.string().optional(),
  step_index: z.int().optional(),
  timing: z.record(z.string(), z.number()).optional(),
});
export type LogEntry = z.output<typeof LogEntry>;

const LogFilter = z.object({
  last: z.int().min(1).optional().describe("Only this many of the newest entries."),
  method: z.string().optional().describe("Only this method, such as tool.click or click."),
  session_id: z.string().optional().describe("Only this session."),
  run_id: z.string().optional().describe("Only requests tagged with this run id."),
  flow: z.string().optional().describe("Only the steps of the flow with this name."),
  step_index: z.int().min(1).optional().describe("Only the steps with this number."),
});
export type LogFilter = z.output<typeof LogFilter>;

const ofLog = {
  scope: "browser",
  effect: "none",
  params: LogFilter.shape,
  // The CLI's global --run-id fills it in.
  wireOnly: ["run_id"] as "run_id"[],
  clientParams: { out: z.string().optional().describe("Write the entries to this JSON file.") },
} as const;

export const log = defineCommand({
  name: "log",
  summary: "Show the extension's operation log, oldest first. --run-id narrows it to one run.",
  ...ofLog,
  result: z.object({ entries: z.array(LogEntry) }),
});

const Percentiles = z.object({ p50: z.number(), p95: z.number(), p99: z.number(), max: z.number() });

export const metricsSummary = defineCommand({
  name: "metrics summary",
  summary: "Show how long each method took in the extension: in ms as a whole, and in microseconds by phase.",
  ...ofLog,
  result: z.object({
    entries: z.array(
      Percentiles.extend({
        method: z.string(),
        count: z.int(),
        failures: z.int(),
        phases: z.record(z.string(), Percentiles),
      }),
    ),
  }),
});

export const metricsExport = defineCommand({
  name: "metrics export",
  summary: "Give the timing of each request that the operation log still has.",
  ...ofLog,
  result: z.object({ entries: z.array(LogEntry) }),
});
