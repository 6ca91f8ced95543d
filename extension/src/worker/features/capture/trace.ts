import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Progress } from "../../base/progress.ts";
import { failureOf } from "../../cdp/errors.ts";
import type { Tab } from "../../cdp/tab.ts";
import type { Lease } from "../../sessions/lease.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";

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
 * An extension's trace has the tab's own processes alone. Without the browser's own events, which say which of them show the page,
 * the Performance panel takes it for a trace of some other program.
 */
function browserEvents(renderers: Map<number, number>, { state, url }: Tab): object[] {
  return [...renderers]
    .sort(([, a], [, b]) => a - b)
    .map(([processId, ts], index) => {
      const frame = {
        frame: state.targetId,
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

class TraceCapture {
  readonly #tab: Tab;
  readonly #lease: Lease;
  #running: { events: string[]; size: number; isComplete: boolean; wasCut: boolean } | undefined;
  /** When each process first did something for the tab's main frame. */
  readonly #renderers = new Map<number, number>();

  constructor({ lease, tab }: LeasedTab) {
    this.#tab = tab;
    this.#lease = lease;
    lease.onHeldChange((isHeld) => isHeld && this.#cut());
    tab.cdp.on("Tracing.dataCollected", ({ value }) => {
      const trace = this.#running;
      if (!trace || trace.size > LIMITS.htmlBytes) return;
      trace.events.push(JSON.stringify(value).slice(1, -1));
      for (const { pid, ts, args } of value as TraceEvent[]) {
        const isOfPage = (args?.frame ?? args?.data?.frame ?? args?.beginData?.frame) === tab.state.targetId;
        if (isOfPage) this.#renderers.set(pid, Math.min(ts, this.#renderers.get(pid) ?? ts));
      }
      trace.size += trace.events.at(-1)?.length ?? 0;
    });
    tab.cdp.on("Tracing.tracingComplete", () => Object.assign(this.#running ?? {}, { isComplete: true }));
  }

  async start(progress: Progress): Promise<void> {
    try {
      await this.#tab.cdp.send(
        "Tracing.start",
        { traceConfig: { includedCategories: CATEGORIES, excludedCategories: ["*"] } },
        progress,
      );
    } catch (error) {
      if (failureOf(error) !== "already_tracing") throw error;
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
  #cut(): void {
    if (!this.#running || this.#running.wasCut) return;
    this.#running.wasCut = true;
    this.#tab.cdp.post("Tracing.end", undefined).catch(() => {});
  }

  async stop(progress: Progress): Promise<string> {
    const trace = this.#running;
    if (!trace)
      throw new TabreinError("invalid_params", "no trace is running in this tab", "begin one with `trace start`");
    try {
      if (!trace.wasCut) await this.#tab.cdp.send("Tracing.end", undefined, progress);
      await this.#tab.until(() => trace.isComplete, progress);
    } finally {
      this.#running = undefined;
    }
    if (trace.wasCut) this.#lease.report("notes", "the trace ends where the person took over");
    if (trace.size > LIMITS.htmlBytes)
      this.#lease.report("notes", "the trace was too long, and parts of it are missing");
    const first = browserEvents(this.#renderers, this.#tab).map((event) => JSON.stringify(event));
    return `{"traceEvents":[${[...first, ...trace.events].filter(Boolean).join(",\n")}]}`;
  }
}

export const traceCapture = tabFeature((leased) => new TraceCapture(leased));
