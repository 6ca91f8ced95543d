import { hasCode, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { bareUrl } from "#protocol/url.ts";
import { MASK } from "../../common/page-api.ts";
import type { Tab } from "../browser/tab.ts";
import type { Progress } from "../pipeline/progress.ts";
import { isCredential, withoutSecrets } from "./masking.ts";

/** What the Performance panel draws from. */
const CATEGORIES = [
  ...["devtools.timeline", "v8.execute", "blink.user_timing", "blink.console", "loading", "latencyInfo"],
  ...["devtools.timeline", "devtools.timeline.frame", "devtools.timeline.stack", "v8.cpu_profiler"].map(
    (name) => `disabled-by-default-${name}`,
  ),
];

interface TraceEvent {
  pid: number;
  ts: number;
  args?: { frame?: string; data?: { frame?: string }; beginData?: { frame?: string } };
}

/**
 * An extension's trace has the tab's own processes alone. Without the browser's word on which of them show the page,
 * the Performance panel takes it for a trace of some other program.
 */
function announcements(renderers: Map<number, number>, { lease, url }: Tab): object[] {
  return [...renderers]
    .sort(([, a], [, b]) => a - b)
    .map(([processId, ts], index) => {
      const frame = {
        frame: lease.targetId,
        url: bareUrl(url),
        name: "",
        processId,
        isInPrimaryMainFrame: true,
        isOutermostMainFrame: true,
      };
      const data = index === 0 ? { frames: [frame], persistentIds: true } : frame;
      const name = index === 0 ? "TracingStartedInBrowser" : "FrameCommittedInBrowser";
      return {
        name,
        cat: "disabled-by-default-devtools.timeline",
        ph: "I",
        s: "t",
        pid: processId,
        tid: 0,
        ts,
        args: { data },
      };
    });
}

/** A trace has every address, and the headers of every response. */
function maskerFor({ session }: Tab): (this: { name?: unknown }, key: string, value: unknown) => unknown {
  return function (key, value): unknown {
    if (typeof value !== "string" || /^(?:cat|ph|frame|id)$/.test(key) || (key === "name" && "ph" in this))
      return value;
    return key === "value" && isCredential(String(this.name)) ? MASK : withoutSecrets(value, session.secrets);
  };
}

export class Trace {
  readonly #tab: Tab;
  #running: { events: string[]; size: number; isComplete: boolean; wasCut: boolean } | undefined;
  /** When each process first did something for the tab's main frame. */
  readonly #renderers = new Map<number, number>();

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.debuggee.on("Tracing.dataCollected", ({ value }) => {
      const trace = this.#running;
      if (!trace || trace.size > LIMITS.htmlBytes) return;
      trace.events.push(JSON.stringify(value, maskerFor(tab)).slice(1, -1));
      for (const { pid, ts, args } of value as TraceEvent[]) {
        const isOfPage = (args?.frame ?? args?.data?.frame ?? args?.beginData?.frame) === tab.lease.targetId;
        if (isOfPage) this.#renderers.set(pid, Math.min(ts, this.#renderers.get(pid) ?? ts));
      }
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
    this.#renderers.clear();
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
    const first = announcements(this.#renderers, this.#tab).map((event) => JSON.stringify(event));
    return `{"traceEvents":[${[...first, ...trace.events].filter(Boolean).join(",\n")}]}`;
  }
}
