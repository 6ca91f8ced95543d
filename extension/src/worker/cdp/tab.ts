import type { Protocol } from "devtools-protocol";
import type { RefCounter } from "../../common/ref-numbers.ts";
import type { Progress } from "../base/progress.ts";
import { TabDebugger } from "./debugger.ts";
import { Frames } from "./frames.ts";
import { Interception } from "./interception.ts";
import { Keyboard } from "./keyboard.ts";
import { Mouse } from "./mouse.ts";
import { Navigation } from "./navigation.ts";
import { Painter } from "./painter.ts";
import { Presses } from "./presses.ts";
import { Requests } from "./requests.ts";
import { Runtime } from "./runtime.ts";
import { TabEmitter, type TabState } from "./tab-events.ts";

/** A page that hangs or has crashed answers no call, and it must still be possible to leave or reload it. */
const SET_UP_MS = 1000;

/** One tab of the browser, with all that is needed to see it and act in it. */
export class Tab {
  readonly id: number;
  readonly state: TabState;
  readonly events: TabEmitter;
  readonly cdp: TabDebugger;
  readonly presses = new Presses();
  readonly frames: Frames;
  readonly navigation: Navigation;
  readonly requests: Requests;
  readonly interception: Interception;
  readonly runtime: Runtime;
  readonly painter: Painter;
  readonly mouse: Mouse;
  readonly keyboard: Keyboard;
  /** How many tabs the page has asked for, and how many of them have been dealt with. */
  readonly popups = { asked: 0, seen: 0, lastUrl: "" };
  /** The last file chooser that the page opened, which the browser did not show. */
  fileChooser: { event: Protocol.Page.FileChooserOpenedEvent; sessionId: string | undefined } | undefined;
  lastDownload: Protocol.Page.DownloadWillBeginEvent | undefined;
  readonly #released = Promise.withResolvers<void>();
  #setUpAnswered: Promise<unknown> = Promise.resolve();

  /** All listeners are removed when `closed` is aborted. */
  constructor(state: TabState, refs: RefCounter, closed: AbortSignal) {
    this.id = state.tabId;
    this.state = state;
    const events = new TabEmitter(closed);
    const cdp = new TabDebugger(this.id, {
      setUp: (sessionId) => this.#setUp(sessionId),
      removeExtensionFrames: () => this.#removeExtensionFrames(),
      beforeReattach: () => this.interception.beforeReattach(),
      afterEvent: () => events.notify(),
      onCall: (method, params, handled) => this.presses.noteCall(method, params, handled),
    });
    this.events = events;
    this.cdp = cdp;
    this.navigation = new Navigation(cdp, state, events);
    this.frames = new Frames({ state, events, cdp, navigation: this.navigation, refs });
    this.requests = new Requests(cdp);
    this.interception = new Interception(state, cdp, events);
    this.runtime = new Runtime(cdp);
    this.painter = new Painter(cdp);
    this.mouse = new Mouse(cdp, this.painter);
    this.keyboard = new Keyboard(cdp, events);

    cdp.on("Page.windowOpen", ({ userGesture }) => userGesture && this.popups.asked++);
    cdp.on(
      "Page.frameRequestedNavigation",
      ({ disposition }) => (disposition === "newTab" || disposition === "newWindow") && this.popups.asked++,
    );
    cdp.on("Page.fileChooserOpened", (event, sessionId) => {
      this.fileChooser = { event, sessionId };
    });
    cdp.on("Page.downloadWillBegin", (download) => {
      this.lastDownload = download;
    });
  }

  get released(): Promise<void> {
    return this.#released.promise;
  }

  get url(): string {
    return this.state.url;
  }

  /** Resolves with the first value of `test` that is not false or undefined. It is called again after each event. */
  until<T>(test: () => T | false | undefined, progress: Progress): Promise<T> {
    return this.events.until(test, progress);
  }

  /**
   * Attaching waits only briefly for the page. Until its process has answered, a navigation to another process may bring
   * no events, so its arrival would be missed.
   */
  async untilSetUp(progress: Progress): Promise<void> {
    await progress.race(this.cdp.attach());
    await progress.race(this.#setUpAnswered);
  }

  /** Removes the page scripts and the debugger from the tab. */
  async release(): Promise<void> {
    this.frames.release();
    await this.interception.close();
    await this.cdp.release();
    this.#released.resolve();
  }

  async #setUp(sessionId: string | undefined): Promise<void> {
    const { cdp } = this;
    if (!sessionId) this.painter.reset();
    const calls: Promise<unknown>[] = [
      cdp.post("Page.enable", {}, sessionId),
      cdp.post(
        "Network.enable",
        { maxTotalBufferSize: 20_000_000, maxResourceBufferSize: 5_000_000, maxPostDataSize: 1 },
        sessionId,
      ),
      this.interception.setUp(sessionId),
      // A tab that was never shown drops input silently unless it believes it has focus.
      cdp.post("Emulation.setFocusEmulationEnabled", { enabled: true }, sessionId),
      ...this.runtime.setUp(sessionId),
    ];
    this.events.emit("attach", sessionId, (call) => calls.push(call));
    const answered = Promise.all(calls);
    if (!sessionId) this.#setUpAnswered = answered.catch(() => {});
    await Promise.race([answered, new Promise((resolve) => setTimeout(resolve, SET_UP_MS))]);
  }

  async #removeExtensionFrames(): Promise<boolean> {
    const wereAny = await this.frames.removeExtensionFrames();
    if (wereAny) this.events.emit("extensionFramesRemoved");
    await new Promise((resolve) => setTimeout(resolve, 20));
    return wereAny;
  }
}
