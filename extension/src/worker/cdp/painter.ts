import type { TabDebugger } from "./debugger.ts";

const KEEP_PAINTING_MS = 1500;

/**
 * A background tab gets one frame a second: animations crawl, a mouse move takes that long, and a screenshot may
 * hang. A tiny screencast makes it paint as a shown tab does. That costs CPU, so it runs only while something waits.
 */
export class Painter {
  readonly #cdp: TabDebugger;
  #stopTimer: ReturnType<typeof setTimeout> | undefined;
  #users = 0;

  constructor(cdp: TabDebugger) {
    this.#cdp = cdp;
    // A screencast does not always follow the tab to its next document.
    cdp.on("Page.frameNavigated", ({ frame }) => {
      if (frame.parentId || this.#stopTimer === undefined) return;
      this.#stopPainting();
      this.wake();
    });
    cdp.on("Page.screencastFrame", ({ sessionId }) =>
      cdp.post("Page.screencastFrameAck", { sessionId }).catch(() => {}),
    );
  }

  /** Paints from now until a little later. */
  wake(): void {
    if (!this.#cdp.isAttached) return;
    if (this.#stopTimer === undefined)
      this.#cdp
        .post("Page.startScreencast", { format: "jpeg", quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 })
        .catch(() => this.reset());
    clearTimeout(this.#stopTimer);
    this.#stopTimer = setTimeout(() => {
      // A capture beyond the viewport can wait for a frame that a running screencast never asks for. A new one does.
      this.#stopPainting();
      if (this.#users > 0) this.wake();
    }, KEEP_PAINTING_MS);
  }

  /** For when nothing is under way in the page: painting would only slow the next action down. */
  stopIfIdle(): void {
    if (this.#stopTimer !== undefined && this.#users === 0) this.#stopPainting();
  }

  #stopPainting(): void {
    this.reset();
    this.#cdp.post("Page.stopScreencast", undefined).catch(() => {});
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#users++;
    this.wake();
    try {
      return await work();
    } finally {
      this.#users--;
      this.wake();
    }
  }

  /** A new attachment has no screencast. */
  reset(): void {
    clearTimeout(this.#stopTimer);
    this.#stopTimer = undefined;
  }
}
