import type { Protocol } from "devtools-protocol";
import { TabreinError } from "#protocol/errors.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import type { HoldKind } from "../../common/ui-messages.ts";
import { Hold } from "../person/hold.ts";
import { Presses, pressIn } from "../person/presses.ts";
import { type Progress, unattended } from "../pipeline/progress.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import { isPrivateAddress } from "../policy/private-hosts.ts";
import { Console } from "../qa/console.ts";
import { applyEmulation } from "../qa/emulation.ts";
import { withoutTypedSecrets } from "../qa/masking.ts";
import { Trace } from "../qa/trace.ts";
import { Traffic } from "../qa/traffic.ts";
import { showRightTab } from "../sessions/focus.ts";
import { goneError, type Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";
import { Debuggee } from "./debuggee.ts";
import { Dialogs } from "./dialogs.ts";
import { Frames } from "./frames.ts";
import { Keyboard } from "./keyboard.ts";
import { Mouse } from "./mouse.ts";
import { Navigation } from "./navigation.ts";
import { Painter } from "./painter.ts";
import { Requests } from "./requests.ts";
import { Runtime } from "./runtime.ts";

/** Of each kind, between two replies. A page can raise alerts without end. */
const MAX_HAPPENINGS = 20;

/** A leased tab, with all that is needed to see it and act in it. */
export class Tab {
  readonly id: number;
  readonly lease: Lease;
  readonly session: Session;
  readonly hold: Hold;
  readonly presses = new Presses();
  readonly debuggee: Debuggee;
  readonly frames: Frames;
  readonly navigation: Navigation;
  readonly requests: Requests;
  readonly dialogs: Dialogs;
  readonly runtime: Runtime;
  readonly console: Console;
  readonly traffic: Traffic;
  readonly trace: Trace;
  readonly painter: Painter;
  readonly mouse: Mouse;
  readonly keyboard: Keyboard;
  /** How many tabs the page has asked for, and how many of them have come. */
  readonly popups = { asked: 0, seen: 0, lastUrl: "" };
  /** Deltas show the page as the last snapshot did. */
  lastViewWasInteractive = false;
  /** The last file chooser that the page opened, which the browser did not show. */
  fileChooser: { event: Protocol.Page.FileChooserOpenedEvent; sessionId: string | undefined } | undefined;
  lastDownload: Protocol.Page.DownloadWillBeginEvent | undefined;
  readonly #closed = new AbortController();
  readonly #waiters = new Set<() => void>();
  #happenings: TabEvents = {};

  constructor(lease: Lease, session: Session) {
    this.id = lease.tabId;
    this.lease = lease;
    this.session = session;
    this.hold = new Hold(this);
    this.debuggee = new Debuggee(this.id, {
      setUp: (child) => this.#setUp(child),
      removeExtensionFrames: () => this.#removeExtensionFrames(),
      afterEvent: () => this.notify(),
      beforeCall: (method) =>
        /^Input\.|^Page\.(?:navigate|reload|capture|print)|^Runtime\.(?:evaluate|call)/.test(method) &&
        this.hold.check(),
      onCall: (method, params, handled) => {
        const press = pressIn(method, params);
        if (press) this.presses.sent(press, handled);
      },
    });
    this.frames = new Frames(this);
    this.requests = new Requests(this.debuggee);
    this.dialogs = new Dialogs(this);
    this.navigation = new Navigation(this);
    this.runtime = new Runtime(this.debuggee);
    // Whoever tests a site wants its console from the first page on.
    this.runtime.isWanted = session.profile === "test-execute" || session.profile === "probe-readonly";
    this.console = new Console(this);
    this.traffic = new Traffic(this);
    this.trace = new Trace(this);
    this.painter = new Painter(this.debuggee);
    this.mouse = new Mouse(this);
    this.keyboard = new Keyboard(this);
    this.#listen();
  }

  get url(): string {
    return this.lease.url;
  }

  /** Aborted when the tab is closed or its lease ends. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Resolves with the first value of `test` that is not false or undefined. It is asked again after each event. */
  async until<T>(test: () => T | false | undefined, progress: Progress): Promise<T> {
    for (;;) {
      const value = test();
      if (value !== false && value !== undefined) return value;
      this.closed.throwIfAborted();
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#waiters.add(resolve);
      await progress.race(promise).finally(() => this.#waiters.delete(resolve));
    }
  }

  notify(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Keeps something for the next reply. */
  report<Kind extends Exclude<keyof TabEvents, "user_intervened">>(
    kind: Kind,
    happening: NonNullable<TabEvents[Kind]>[number],
  ): void {
    if (this.hold.kind) return;
    const list: unknown[] = this.#happenings[kind] ?? [];
    if (list.length < MAX_HAPPENINGS && !list.includes(happening))
      this.#happenings = { ...this.#happenings, [kind]: [...list, happening] };
    this.notify();
  }

  takeHappenings(): TabEvents {
    const happenings = this.#happenings;
    this.#happenings = {};
    return happenings;
  }

  /** The title and the address that an agent may be told. */
  describe({ title = "", url, pendingUrl }: chrome.tabs.Tab): { title: string; url: string } {
    const address = url || pendingUrl || "";
    if (this.hold.kind || whyUnseeable(this.session, address)) return { title: "", url: "" };
    // A page without a title has its address for one.
    return {
      title: withoutTypedSecrets(title, this.session.secrets),
      url: withoutTypedSecrets(address, this.session.secrets),
    };
  }

  holdChanged(before: HoldKind | undefined): void {
    const { session, debuggee, hold } = this;
    session.touch();
    session.save();
    this.notify();
    if (before && hold.kind) return;
    for (const child of [undefined, ...debuggee.children])
      debuggee.post("Page.setInterceptFileChooserDialog", { enabled: !hold.kind }, child).catch(() => {});
    if (before !== "help" && hold.kind !== "help")
      session.core.sessions.announce(session, hold.kind ? "session.user_interrupt" : "session.user_resumed", {
        tab_id: this.id,
      });
    if (hold.kind) {
      this.trace.cut();
      for (const frame of this.frames.connected) frame.post({ type: "disarm" });
      return;
    }
    this.#happenings.user_intervened = true;
    this.dialogs.answerOpenOne();
    void showRightTab(session);
  }

  async exists(): Promise<boolean> {
    return !this.closed.aborted && (await chrome.tabs.get(this.id).catch(() => undefined)) !== undefined;
  }

  goneError(): TabreinError {
    return this.closed.reason instanceof TabreinError ? this.closed.reason : goneError(this.lease);
  }

  /** Takes all of ours out of the tab. */
  async release(reason: TabreinError = goneError(this.lease)): Promise<void> {
    this.#closed.abort(reason);
    this.notify();
    this.frames.release();
    await this.debuggee.release();
  }

  #listen(): void {
    const { debuggee } = this;

    debuggee.on("Network.responseReceived", ({ type, response: { url, remoteIPAddress = "" } }) => {
      const { record } = this.session;
      if (type !== "Document" || record.profile !== "research" || !isPrivateAddress(remoteIPAddress)) return;
      record.privateOrigins = [...new Set([...(record.privateOrigins ?? []), new URL(url).origin])];
      this.session.save();
    });
    debuggee.on("Page.windowOpen", ({ userGesture }) => userGesture && !this.hold.kind && this.popups.asked++);
    debuggee.on(
      "Page.frameRequestedNavigation",
      ({ disposition }) => (disposition === "newTab" || disposition === "newWindow") && this.popups.asked++,
    );
    debuggee.on("Page.fileChooserOpened", (event, sessionId) => {
      this.fileChooser = { event, sessionId };
    });
    debuggee.on("Page.downloadWillBegin", (download) => {
      this.lastDownload = download;
      this.report("downloads", { url: bareUrl(download.url), filename: clip(download.suggestedFilename, 255) });
    });
  }

  async #setUp(child: string | undefined): Promise<void> {
    const { debuggee, lease } = this;
    if (!child) this.painter.reset();
    const calls = Promise.all([
      debuggee.post("Page.enable", {}, child),
      debuggee.post(
        "Network.enable",
        { maxTotalBufferSize: 20_000_000, maxResourceBufferSize: 5_000_000, maxPostDataSize: 1 },
        child,
      ),
      debuggee.post("Page.setInterceptFileChooserDialog", { enabled: !this.hold.kind }, child),
      debuggee.post(
        "Target.setAutoAttach",
        { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: "iframe" }] },
        child,
      ),
      // A tab that was never shown drops input silently unless it believes it has focus.
      debuggee.post("Emulation.setFocusEmulationEnabled", { enabled: true }, child),
      this.runtime.isWanted && debuggee.post("Runtime.enable", undefined, child),
      this.runtime.isWanted && debuggee.post("Log.enable", undefined, child),
      (lease.viewport || lease.emulation) && applyEmulation(this, child),
    ]);
    // A page that hangs or has crashed answers none of them, and has to be left or reloaded all the same.
    await Promise.race([calls, new Promise((resolve) => setTimeout(resolve, 1000))]);
  }

  async #removeExtensionFrames(): Promise<boolean> {
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.id })) ?? [];
    const evictIn = (frameId: number): Promise<number | undefined> =>
      unattended(1000, async (progress) =>
        (await this.frames.get(frameId, progress)).ask("removeExtensionFrames", null, progress),
      );
    const evicted = (await Promise.all(all.map(({ frameId }) => evictIn(frameId)))).some(Boolean);
    if (evicted)
      this.report("notes", "another extension's frame kept Tabrein out of the page, and was taken out of it");
    await new Promise((resolve) => setTimeout(resolve, 20));
    return evicted;
  }
}
