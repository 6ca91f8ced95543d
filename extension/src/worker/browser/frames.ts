import { messageOf, TabreinError } from "#protocol/errors.ts";
import { BLANK, bareUrl, isWebUrl } from "#protocol/url.ts";
import type { FrameOwner, PageArgs, PageMethod, PageValue } from "../../common/page-api.ts";
import { reportTimers } from "../../page/main-world/timers.ts";
import pageScript from "../../page/page.ts?iife";
import { randomHex } from "../link/identity.ts";
import { updateOverlay } from "../person/views.ts";
import type { Progress } from "../pipeline/progress.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import { Frame, FrameGone } from "./frame.ts";
import type { Tab } from "./tab.ts";

export const MAIN_FRAME = 0;

/** A frame of another site may hang. The rest of the page is used without it. */
export const CHILD_FRAME_MS = 1000;

/** No script can be put into a blank tab. */
export class BlankPage extends TabreinError {
  constructor() {
    super("not_found", "the tab is blank", "navigate to a page first");
  }
}

/** The page scripts of one tab. They are put in when a document starts, or else when one is first needed. */
export class Frames {
  readonly #tab: Tab;
  readonly #frames = new Map<number, Frame>();

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  get connected(): Frame[] {
    for (const [id, { gone }] of this.#frames) if (gone) this.#frames.delete(id);
    return [...this.#frames.values()];
  }

  accept(port: chrome.runtime.Port): void {
    const tab = this.#tab;
    const frame = new Frame(port, tab);
    this.#frames.get(frame.id)?.drop();
    this.#frames.set(frame.id, frame);
    frame.post({ type: "lease", key: tab.lease.key, timerChannel: this.#timerChannel });
    frame.post({ type: "record", on: tab.lease.recording !== undefined });
    updateOverlay(tab, tab.session.core);
    tab.notify();
  }

  /** Early, so that our listeners come before the page's own. */
  documentStarted(frameId: number, documentId: string): void {
    const known = this.#frames.get(frameId);
    if (known?.documentId === documentId && !known.gone) return;
    known?.drop();
    this.#inject(frameId).catch(() => {});
  }

  /** A page that is on its way out may still answer, so it is not asked any more. */
  dropAll(): void {
    for (const frame of this.connected) frame.drop();
  }

  release(): void {
    for (const frame of this.connected) frame.post({ type: "release" });
    this.#frames.clear();
  }

  /** Injects into the documents that the tab had before it was leased, so that the person's input is noticed in all of them. */
  async coverAll(): Promise<void> {
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.#tab.id }).catch(() => undefined)) ?? [];
    for (const { frameId, documentId, documentLifecycle } of all)
      if (documentLifecycle === "active") this.documentStarted(frameId, documentId);
  }

  async main(progress: Progress): Promise<Frame> {
    const frame = await this.#main(progress);
    const unseeable = whyUnseeable(this.#tab.session, frame.site);
    if (unseeable) throw unseeable;
    return frame;
  }

  async #main(progress: Progress): Promise<Frame> {
    for (let failures = 0; ; await progress.sleep(20)) {
      // A tab that does not believe that it has the focus runs its timers late, and drops input.
      if (!this.#tab.debuggee.isAttached) await progress.race(this.#tab.debuggee.attach());
      this.#tab.navigation.checkUsable();
      try {
        return await this.get(MAIN_FRAME, progress);
      } catch (error) {
        progress.signal.throwIfAborted();
        const url = (await chrome.webNavigation.getFrame({ tabId: this.#tab.id, frameId: MAIN_FRAME }))?.url || BLANK;
        const { pendingUrl } = await chrome.tabs.get(this.#tab.id);
        if (pendingUrl && pendingUrl !== BLANK) continue;
        if (url === BLANK) throw new BlankPage();
        if (!isWebUrl(url))
          throw new TabreinError(
            "permission_denied",
            `${bareUrl(url)} pages are off limits to agents`,
            "navigate to an http or https address",
          );
        if (/error page/.test(messageOf(error))) throw this.#tab.navigation.errorPage();
        if (++failures > 10)
          throw new TabreinError(
            "permission_denied",
            `the browser keeps Tabrein out of this page: ${messageOf(error)}`,
            "navigate to another page",
          );
      }
    }
  }

  /** For calls that change nothing, which can be made again when the page was replaced meanwhile. */
  async askMain<Method extends PageMethod>(
    method: Method,
    args: PageArgs<Method>,
    progress: Progress,
  ): Promise<PageValue<Method>> {
    return this.withMain(progress, (frame) => frame.ask(method, args, progress));
  }

  async withMain<T>(progress: Progress, work: (frame: Frame) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work(await this.main(progress));
      } catch (error) {
        if (!(error instanceof FrameGone)) throw error;
      }
    }
  }

  async get(frameId: number, progress: Progress): Promise<Frame> {
    const live = (): Frame | undefined => (this.#frames.get(frameId)?.gone ? undefined : this.#frames.get(frameId));
    let frame = live();
    if (frame) return frame;
    await progress.race(this.#inject(frameId));
    frame = await progress.briefly(250, (brief) => this.#tab.until(live, brief));
    if (!frame) throw new FrameGone();
    return frame;
  }

  /** The frame inside a frame element. Nothing when it has no document that the session may read. */
  async child(parent: Frame, slot: FrameOwner, progress: Progress): Promise<Frame | undefined> {
    const frame = await this.#child(parent, slot, progress);
    return frame && !whyUnseeable(this.#tab.session, frame.site) ? frame : undefined;
  }

  async #child(parent: Frame, slot: FrameOwner, progress: Progress): Promise<Frame | undefined> {
    const reach = (frameId: number): Promise<Frame | undefined> =>
      progress.briefly(CHILD_FRAME_MS, (brief) => this.get(frameId, brief)).catch(() => undefined);
    const knownId = parent.childIds.get(slot.key);
    const known = knownId === undefined ? undefined : await reach(knownId);
    if (known) return known;
    parent.childIds.delete(slot.key);
    const nonce = randomHex(8);
    if (slot.index < 0) await parent.ask("sendFrameNonce", { key: slot.key, nonce }, progress);
    const taken = new Set(parent.childIds.values());
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.#tab.id })) ?? [];
    const candidates = all.filter(
      ({ parentFrameId, frameId, errorOccurred }) =>
        parentFrameId === parent.id && !taken.has(frameId) && frameId !== knownId && !errorOccurred,
    );
    const claim = async (frameId: number): Promise<Frame> => {
      const frame = await reach(frameId);
      for (let tries = 0; frame && tries < (slot.index < 0 ? 10 : 1); tries++) {
        if (tries > 0) await progress.sleep(10);
        const place = await progress.briefly(CHILD_FRAME_MS, (brief) => frame.ask("place", null, brief));
        if (slot.index < 0 ? place?.nonce === nonce : place?.index === slot.index) return frame;
        if (place?.index !== -1) break;
      }
      throw new FrameGone();
    };
    const found = await Promise.any(candidates.map(({ frameId }) => claim(frameId))).catch(() => undefined);
    progress.signal.throwIfAborted();
    if (found) parent.childIds.set(slot.key, found.id);
    return found;
  }

  get #timerChannel(): string {
    return `t${this.#tab.lease.key.slice(0, 12)}`;
  }

  async #inject(frameId: number): Promise<void> {
    const where = { target: { tabId: this.#tab.id, frameIds: [frameId] }, injectImmediately: true };
    await Promise.all([
      chrome.scripting.executeScript({ ...where, world: "MAIN", func: reportTimers, args: [this.#timerChannel] }),
      chrome.scripting.executeScript({ ...where, files: [pageScript] }),
    ]);
  }
}
