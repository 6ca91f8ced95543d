import { messageOf, TabreinError } from "#protocol/errors.ts";
import { BLANK, bareUrl, isOfWebPage } from "#protocol/url.ts";
import type { FrameOwner, PageArgs, PageMethod, PageValue } from "../../common/page-api.ts";
import type { RefCounter } from "../../common/ref-numbers.ts";
import { type Hooks, hooksFor, KEPT_GLOBALS } from "../../page/main-world/hooks.ts";
import { randomHex } from "../base/ids.ts";
import { inBackground, type Progress } from "../base/progress.ts";
import type { TabDebugger } from "./debugger.ts";
import { failureOf } from "./errors.ts";
import { Frame, FrameGone, RESPONSE_MS } from "./frame.ts";
import type { Navigation } from "./navigation.ts";
import { injectPageScript, targetOf } from "./page-script.ts";
import type { TabEmitter, TabState } from "./tab-events.ts";

export const MAIN_FRAME = 0;

/** No script can be put into a blank tab. */
export class BlankPage extends TabreinError {
  constructor() {
    super("not_found", "the tab is blank", "navigate to a page first");
  }
}

export interface FramesOptions {
  state: TabState;
  events: TabEmitter;
  cdp: TabDebugger;
  navigation: Navigation;
  refs: RefCounter;
}

/** The page scripts of one tab. They are injected when a document starts, or else when one is first needed. */
export class Frames {
  readonly #tab: FramesOptions;
  readonly #frames = new Map<number, Frame>();
  #unlistedInjection: Promise<void> | undefined;

  constructor(tab: FramesOptions) {
    this.#tab = tab;
    // A page that is on its way out may still answer, so it is not asked any more.
    tab.cdp.on("Page.frameNavigated", ({ frame }, child) => {
      if (!child && !frame.parentId) for (const each of this.connected) each.drop();
      if (!frame.url.startsWith("blob:")) return;
      this.#unlistedInjection = undefined;
      void this.#injectIntoUnlisted();
    });
    tab.cdp.whenDetached(() => {
      this.#unlistedInjection = undefined;
    });
  }

  get connected(): Frame[] {
    for (const [id, { gone }] of this.#frames) if (gone) this.#frames.delete(id);
    return [...this.#frames.values()];
  }

  /** The main frame, if its page script is connected right now. */
  get connectedMain(): Frame | undefined {
    return this.#live(MAIN_FRAME);
  }

  accept(port: chrome.runtime.Port): void {
    const { state, events, refs } = this.#tab;
    const frame = new Frame(port, {
      pageUrl: state.url,
      refs,
      onMessage: (message, from) => events.emit("message", message, from),
      onChange: () => state.version++,
    });
    this.#frames.get(frame.id)?.drop();
    this.#frames.set(frame.id, frame);
    frame.post({ type: "lease", key: state.key, channel: this.#channel });
    events.emit("frame", frame);
    events.notify();
  }

  /** Early, so that our listeners come before the page's own. */
  documentStarted(frameId: number, documentId: string): void {
    const known = this.#frames.get(frameId);
    if (known?.documentId === documentId && !known.gone) return;
    known?.drop();
    this.#inject(frameId).catch(() => {});
  }

  release(): void {
    for (const frame of this.connected) frame.post({ type: "release" });
    this.#frames.clear();
  }

  /** The frames that `chrome.webNavigation` knows in the tab, whether or not they are shown. */
  async list(): Promise<chrome.webNavigation.GetAllFrameResultDetails[]> {
    return (await chrome.webNavigation.getAllFrames({ tabId: this.#tab.state.tabId })) ?? [];
  }

  /** For a tab that already has documents, so that the person's input is noticed in all of them. */
  async injectIntoAll(): Promise<void> {
    for (const { frameId, documentId, documentLifecycle } of await this.list().catch(() => []))
      if (documentLifecycle === "active") this.documentStarted(frameId, documentId);
    void this.#injectIntoUnlisted();
  }

  /** Takes other extensions' frames out of the page, and tells whether there were any. */
  async removeExtensionFrames(): Promise<boolean> {
    const removeIn = (frameId: number): Promise<number | undefined> =>
      inBackground(RESPONSE_MS, async (progress) =>
        (await this.#get(frameId, progress)).callUnchecked("removeExtensionFrames", null, progress),
      );
    return (await Promise.all((await this.list()).map(({ frameId }) => removeIn(frameId)))).some(Boolean);
  }

  async main(progress: Progress): Promise<Frame> {
    const { state, cdp, navigation } = this.#tab;
    for (let failures = 0; ; await progress.sleep(20)) {
      // A tab that does not believe that it has the focus runs its timers late, and drops input.
      if (!cdp.isAttached) await progress.race(cdp.attach());
      navigation.checkUsable();
      try {
        return await this.#get(MAIN_FRAME, progress);
      } catch (error) {
        progress.signal.throwIfAborted();
        const url = (await chrome.webNavigation.getFrame({ tabId: state.tabId, frameId: MAIN_FRAME }))?.url || BLANK;
        const { pendingUrl } = await chrome.tabs.get(state.tabId);
        if (pendingUrl && pendingUrl !== BLANK) continue;
        if (url === BLANK) throw new BlankPage();
        if (!isOfWebPage(url))
          throw new TabreinError(
            "permission_denied",
            `${bareUrl(url)} pages are off limits to agents`,
            "navigate to an http or https address",
          );
        if (failureOf(error) === "error_page") throw navigation.errorPage();
        if (++failures > 10)
          throw new TabreinError(
            "permission_denied",
            `the browser keeps Tabrein out of this page: ${messageOf(error)}`,
            "navigate to another page",
          );
      }
    }
  }

  /** `Frame.read` in the main frame, and again when the page was replaced meanwhile. */
  readMain<M extends PageMethod>(method: M, args: PageArgs<M>, progress: Progress): Promise<PageValue<M>> {
    return this.withMain(progress, (frame) => frame.read(method, args, progress));
  }

  /** For work that changes nothing, and so can be done again when the page was replaced meanwhile. */
  async withMain<T>(progress: Progress, work: (frame: Frame) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work(await this.main(progress));
      } catch (error) {
        if (!(error instanceof FrameGone)) throw error;
      }
    }
  }

  /** The frame inside a frame element. Undefined when it has no document that a script can be injected into. */
  async child(parent: Frame, owner: FrameOwner, progress: Progress): Promise<Frame | "hung" | undefined> {
    const knownId = parent.childIds.get(owner.key);
    const known = knownId === undefined ? undefined : await this.#reach(knownId, progress);
    if (known) return known;
    parent.childIds.delete(owner.key);
    const listed = await this.list();
    const children = listed.filter(({ parentFrameId, errorOccurred }) => parentFrameId === parent.id && !errorOccurred);
    const isFree = (frameId: number): boolean =>
      frameId !== knownId && ![...parent.childIds.values()].includes(frameId);
    // A frame inside a shadow root has no index.
    const found = await this.#identify(
      parent,
      owner,
      children.map(({ frameId }) => frameId).filter(isFree),
      owner.index < 0,
      progress,
    );
    if (found instanceof Frame) return found;
    const amongUnlisted = async (): Promise<Frame | "hung" | undefined> => {
      await progress.withTimeout(RESPONSE_MS, (limited) => limited.race(this.#injectIntoUnlisted()));
      const unlisted = this.connected.map(({ id }) => id).filter((id) => !listed.some(({ frameId }) => frameId === id));
      // The parent of these is not known, so an index would not tell.
      return this.#identify(parent, owner, unlisted.filter(isFree), true, progress);
    };
    let other = await amongUnlisted();
    if (owner.isBlob && !(other instanceof Frame)) {
      // A frame with a process of its own can load before the debugger listens there, and so after the last injection.
      this.#unlistedInjection = undefined;
      other = await amongUnlisted();
    }
    return other instanceof Frame ? other : found;
  }

  /** Which of the candidates is in a frame element: by its index, or by a nonce that its parent sends it. */
  async #identify(
    parent: Frame,
    owner: FrameOwner,
    candidates: number[],
    byNonce: boolean,
    progress: Progress,
  ): Promise<Frame | "hung" | undefined> {
    if (candidates.length === 0) return undefined;
    const nonce = byNonce ? randomHex(8) : undefined;
    if (nonce) await parent.callUnchecked("sendFrameNonce", { key: owner.key, nonce }, progress);
    let isAnyHung = false;
    const ifItIs = async (frameId: number): Promise<Frame> => {
      const frame = await this.#reach(frameId, progress);
      isAnyHung ||= frame === "hung";
      for (let tries = 0; frame instanceof Frame && tries < (nonce ? 10 : 1); tries++) {
        if (tries > 0) await progress.sleep(10);
        const position = await progress.withTimeout(RESPONSE_MS, (limited) =>
          frame.callUnchecked("framePosition", null, limited),
        );
        if (nonce ? position?.nonce === nonce : position?.index === owner.index) return frame;
        if (position?.index !== owner.index) break;
      }
      throw new FrameGone();
    };
    const found = await Promise.any(candidates.map(ifItIs)).catch(() => undefined);
    progress.signal.throwIfAborted();
    if (found) parent.childIds.set(owner.key, found.id);
    return found ?? (isAnyHung ? "hung" : undefined);
  }

  async #reach(frameId: number, progress: Progress): Promise<Frame | "hung" | undefined> {
    try {
      const frame =
        this.#live(frameId) ?? (await progress.withTimeout(RESPONSE_MS, (limited) => this.#get(frameId, limited)));
      return !frame || (await frame.isHung(progress)) ? "hung" : frame;
    } catch {
      return undefined;
    }
  }

  #live(frameId: number): Frame | undefined {
    const frame = this.#frames.get(frameId);
    return frame?.gone ? undefined : frame;
  }

  async #get(frameId: number, progress: Progress): Promise<Frame> {
    let frame = this.#live(frameId);
    if (frame) return frame;
    await progress.race(this.#inject(frameId));
    frame = await progress.withTimeout(250, (limited) => this.#tab.events.until(() => this.#live(frameId), limited));
    if (!frame) throw new FrameGone();
    return frame;
  }

  /** The source text of a main-world script that talks to the page script. */
  sourceOf<Args extends unknown[]>(name: string, script: (hooks: Hooks, ...args: Args) => void, ...args: Args): string {
    const hooks = `(${hooksFor})(...${JSON.stringify([this.#channel, name])})`;
    const call = `((hooks) => hooks && (${script})(hooks, ...${JSON.stringify(args)}))(${hooks})`;
    return `(({ ${KEPT_GLOBALS} }) => ${call})(window)`;
  }

  get #channel(): string {
    return `p${this.#tab.state.key.slice(0, 12)}`;
  }

  /** `chrome.webNavigation` neither lists a `blob:` frame nor tells of it, so it is only reached along with all others. */
  #injectIntoUnlisted(): Promise<void> {
    this.#unlistedInjection ??= this.#inject("all").catch(() => {});
    return this.#unlistedInjection;
  }

  #inject(frameId: number | "all"): Promise<void> {
    return injectPageScript(targetOf(this.#tab.state.tabId, frameId));
  }
}
