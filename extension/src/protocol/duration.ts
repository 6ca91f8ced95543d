import { TabreinError } from "./errors.ts";
import { quote } from "./text.ts";

const UNIT_MS: Record<string, number> = { "": 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Milliseconds from `500ms`, `2s`, `1.5m`, `1h` or a bare number of milliseconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?|\.\d+) ?(ms|s|m|h)?$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? 1));
  if (!Number.isSafeInteger(ms)) {
    throw new TabreinError("invalid_params", `${quote(text, 40)} is not a duration`, "write it like 500ms, 2s or 1m");
  }
  return ms;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  return ms < 120_000 ? `${Number((ms / 1000).toFixed(1))}s` : `${Math.round(ms / 60_000)}m`;
}
