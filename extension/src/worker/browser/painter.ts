import type { Debuggee } from "./debuggee.ts";

const LINGER_MS = 1500;

/**
 * A background tab gets one frame a second: animations crawl, a mouse move takes that long, and a screenshot may
 * hang. A tiny screencast makes it paint as a shown tab does. That costs CPU, so it runs only while something waits.
 */
export class Painter {
  readonly #debuggee: Debuggee;
  #stop: ReturnType<typeof setTimeout> | undefined;
  #holders = 0;

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
    // A screencast does not always follow the tab to its next document.
    debuggee.on("Page.frameNavigated", ({ frame }) => {
      if (frame.parentId || this.#stop === undefined) return;
      this.#rest();
      this.wake();
    });
    debuggee.on("Page.screencastFrame", ({ sessionId }) =>
      debuggee.post("Page.screencastFrameAck", { sessionId }).catch(() => {}),
    );
  }

  /** Paints from now until a little later. */
  wake(): void {
    if (!this.#debuggee.isAttached) return;
    if (this.#stop === undefined)
      this.#debuggee
        .post("Page.startScreencast", { format: "jpeg", quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 })
        .catch(() => this.reset());
    clearTimeout(this.#stop);
    this.#stop = setTimeout(() => (this.#holders > 0 ? this.wake() : this.#rest()), LINGER_MS);
  }

  /** For when nothing is under way in the page: painting would only slow the next action down. */
  restIfIdle(): void {
    if (this.#stop !== undefined && this.#holders === 0) this.#rest();
  }

  #rest(): void {
    this.reset();
    this.#debuggee.post("Page.stopScreencast", undefined).catch(() => {});
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#holders++;
    this.wake();
    try {
      return await work();
    } finally {
      this.#holders--;
      this.wake();
    }
  }

  /** A new attachment has no screencast. */
  reset(): void {
    clearTimeout(this.#stop);
    this.#stop = undefined;
  }
}
