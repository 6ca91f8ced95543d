import type { TabDebugger } from "./debugger.ts";

/** These stay open by design, or show nothing when they end. */
const ENDLESS = /^(?:EventSource|WebSocket|Media|Ping|CSPViolationReport|Prefetch|Preflight)$/;

/** Requests whose end may change what the page says. */
const CHANGES_PAGE = /^(?:XHR|Fetch|Document|Script)$/;

/** The tab's requests that are under way. */
export class Requests {
  /** How many have started. */
  started = 0;
  lastActiveAt = 0;
  readonly #open = new Map<string, { number: number; type: string }>();

  constructor(cdp: TabDebugger) {
    const end = (requestId: string): void => {
      if (this.#open.delete(requestId)) this.lastActiveAt = Date.now();
    };
    cdp.on("Network.requestWillBeSent", ({ requestId, type = "Other", request, loaderId }) => {
      // A worker's script has no loader, and its end is told to the worker alone.
      if (ENDLESS.test(type) || !loaderId || !request.url.startsWith("http")) return;
      this.#open.set(requestId, { number: ++this.started, type });
      this.lastActiveAt = Date.now();
    });
    // A frame's document may end in another process, before we are attached to that.
    cdp.on("Network.responseReceived", ({ requestId, type }) => type === "Document" && end(requestId));
    cdp.on("Page.frameNavigated", ({ frame }, child) => !child && !frame.parentId && this.#forgetAll());
    cdp.on("Network.loadingFinished", ({ requestId }) => end(requestId));
    cdp.on("Network.loadingFailed", ({ requestId }) => end(requestId));
    cdp.whenDetached(() => this.#forgetAll());
  }

  get openCount(): number {
    return this.#open.size;
  }

  /** Whether one that started after the first `count` may still change the page. */
  isWaitingSince(count: number): boolean {
    return (
      this.started > count && this.#open.values().some(({ number, type }) => number > count && CHANGES_PAGE.test(type))
    );
  }

  #forgetAll(): void {
    this.#open.clear();
    this.lastActiveAt = Date.now();
  }
}
