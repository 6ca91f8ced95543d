import { type LogEntry, type LogFilter, log, metricsExport, metricsSummary } from "#protocol/commands/system.ts";
import { toolMethod } from "#protocol/tool-method.ts";
import { type Context, handle } from "../pipeline/handler.ts";
import { canSee, NO_GRANTS } from "../policy/session-limits.ts";

/** An agent reads only entries about sites that it may read. The newest entry is this very request. */
function readable({ services: { log, sessions, settings }, client }: Context): LogEntry[] {
  const stored = { settings: settings.current, grants: NO_GRANTS, profile: "full" } as const;
  return log.entries.slice(0, -1).filter(({ site, target = "", session_id: id = "" }) => {
    const limits = { ...stored, grants: sessions.live(id)?.limitsFor(client).grants ?? NO_GRANTS };
    return canSee(limits, site ? `https://${site}` : "") && canSee(limits, target);
  });
}

function filtered({ last, method, ...wanted }: LogFilter, entries: readonly LogEntry[]): LogEntry[] {
  const methods = method === undefined ? undefined : [method, toolMethod(method), method.replace(" ", ".")];
  const fields = (["session_id", "run_id", "flow", "step_index"] as const).filter(
    (field) => wanted[field] !== undefined,
  );
  const matching = entries.filter(
    (entry) => (methods?.includes(entry.method) ?? true) && fields.every((field) => entry[field] === wanted[field]),
  );
  return matching.slice(-(last ?? matching.length));
}

/** Calls to `metrics` itself are not counted. */
const measured = (context: Context): LogEntry[] =>
  readable(context).filter(
    ({ timing, method }) => timing && ![log, metricsExport, metricsSummary].some((own) => own.method === method),
  );

/** By nearest rank, so that each is a time that was measured. */
function percentiles(values: number[]): { p50: number; p95: number; p99: number; max: number } {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return { p50: at(0.5), p95: at(0.95), p99: at(0.99), max: at(1) };
}

export const logHandler = handle(log, (filter, context) => ({ entries: filtered(filter, readable(context)) }));

export const metricsExportHandler = handle(metricsExport, (filter, context) => ({
  entries: filtered(filter, measured(context)),
}));

export const metricsSummaryHandler = handle(metricsSummary, (filter, context) => ({
  entries: [...Map.groupBy(filtered(filter, measured(context)), ({ method }) => method)].map(([method, entries]) => {
    const phases = Map.groupBy(
      entries.flatMap(({ timing = {} }) => Object.entries(timing)),
      ([phase]) => phase,
    );
    return {
      method,
      count: entries.length,
      failures: entries.filter(({ status }) => status === "failure").length,
      ...percentiles(entries.map(({ duration_ms: duration = 0 }) => duration)),
      phases: Object.fromEntries(
        [...phases].map(([phase, values]) => [phase, percentiles(values.map(([, micros]) => micros))]),
      ),
    };
  }),
}));
