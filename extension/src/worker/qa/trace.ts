import { hasCode, TabreinError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Tab } from "../browser/tab.ts";
import type { Progress } from "../pipeline/progress.ts";

/** What the Performance panel draws from. */
const CATEGORIES = [
  ...["devtools.timeline", "v8.execute", "blink.user_timing", "blink.console", "loading", "latencyInfo"],
  ...["devtools.timeline", "devtools.timeline.frame", "devtools.timeline.stack", "v8.cpu_profiler"].map(
    (name) => `disabled-by-default-${name}`,
  ),
];

export class Trace {
  readonly #tab: Tab;
  #running: { events: string[]; size: number; isComplete: boolean; wasCut: boolean } | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.debuggee.on("Tracing.dataCollected", ({ value }) => {
      const trace = this.#running;
      if (!trace || trace.size > LIMITS.htmlBytes) return;
      trace.events.push(JSON.stringify(value).slice(1, -1));
      trace.size += trace.events.at(-1)?.length ?? 0;
    });
    tab.debuggee.on("Tracing.tracingComplete", () => Object.assign(this.#running ?? {}, { isComplete: true }));
  }

  async start(progress: Progress): Promise<void> {
    try {
      await this.#tab.debuggee.send(
        "Tracing.start",
        { traceConfig: { includedCategories: CATEGORIES, excludedCategories: ["*"] } },
        progress,
      );
    } catch (error) {
      if (!hasCode(error, "cdp_failed") || !/already/.test(error.message)) throw error;
      throw new TabreinError(
        "invalid_params",
        "a trace is already running in this browser",
        "end it with `trace stop`",
      );
    }
    this.#running = { events: [], size: 0, isComplete: false, wasCut: false };
  }

  /** A trace has the addresses and the keys of what the person does, so it ends when they take over. */
  cut(): void {
    if (!this.#running || this.#running.wasCut) return;
    this.#running.wasCut = true;
    this.#tab.debuggee.post("Tracing.end", undefined).catch(() => {});
  }

  async stop(progress: Progress): Promise<string> {
    const trace = this.#running;
    if (!trace)
      throw new TabreinError("invalid_params", "no trace is running in this tab", "begin one with `trace start`");
    try {
      if (!trace.wasCut) await this.#tab.debuggee.send("Tracing.end", undefined, progress);
      await this.#tab.until(() => trace.isComplete, progress);
    } finally {
      this.#running = undefined;
    }
    if (trace.wasCut) this.#tab.report("notes", "the trace ends where the person took over");
    if (trace.size > LIMITS.htmlBytes) this.#tab.report("notes", "the trace was too long, and parts of it are missing");
    return `{"traceEvents":[${trace.events.filter(Boolean).join(",\n")}]}`;
  }
}
