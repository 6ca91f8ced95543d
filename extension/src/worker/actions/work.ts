/**
 * The one wait. An action's work is the navigation, requests, short timers and animations that it started. The action waits
 * for it within a budget, and the next action waits for what is left, and for a new document to be ready.
 */

import { messageOf } from "#protocol/errors.ts";
import { clip } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import type { InputOutcome } from "../../common/input.ts";
import type { Cause } from "../../common/work.ts";
import type { Progress } from "../base/progress.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import { isByScript, type TabRequest } from "../cdp/requests.ts";
import type { Tab } from "../cdp/tab.ts";
import type { TabContext } from "./context.ts";

/** What had happened in the tab before an action, to tell what the action has caused. */
export interface TabCounts {
  at: number;
  arrivals: number;
  documents: number;
  departures: number;
  requests: number;
  download: Tab["lastDownload"];
  fileChooser: Tab["fileChooser"];
}

export function countsOf({ navigation, requests, lastDownload, fileChooser }: Tab): TabCounts {
  const { arrivals, documents, departures } = navigation;
  return {
    at: Date.now(),
    arrivals,
    documents,
    departures,
    requests: requests.started,
    download: lastDownload,
    fileChooser,
  };
}

interface WaitOptions {
  /** As `Date.now()` counts. It is asked again as the wait goes on. */
  deadline(): number;
  /** The longest timers that are waited for. */
  delayMs?: number;
  /** Also waits for the first requests and timers of a new document, which may bind its handlers or fill its forms. */
  includesLoad?: boolean;
  /** Only for a navigation, a download or a popup. */
  isHasty?: boolean;
}

const works = new WeakMap<Tab, Work>();

export function workOf(tab: Tab): Work {
  return works.get(tab) ?? new Work(tab);
}

export function describeRequest({ method, url }: TabRequest): string {
  return `${method} ${clip(bareUrl(url), 120)}`;
}

export class Work {
  /** From before the first input of the last action. */
  before: TabCounts;
  /** How the page stood when it was last asked. */
  outcome: InputOutcome | undefined;
  lastInputAt = 0;
  readonly #tab: Tab;
  /** The documents that got input, and those that may have work of their own left. */
  readonly #acted = new Set<Frame>();
  readonly #working = new Set<Frame>();
  readonly #used = new WeakSet<Frame>();
  #isOpen = false;
  #endedAt = 0;
  #isDrawn = true;
  /** Requests up to this number, and these navigations and documents, are not waited for again. */
  #past = { requests: 0, departures: 0, documents: 0 };
  /** What the browser is expected to tell of, and since when. */
  #expected = new Map<string, number>();
  /** All that the page had been asked about. */
  #seen = "";
  /** The step of a document's loading about which it was last asked. */
  #askedAbout = 0;

  constructor(tab: Tab) {
    works.set(tab, this);
    this.#tab = tab;
    this.before = countsOf(tab);
    tab.requests.presumedCause = (): Cause => this.#presumedCause();
    tab.events.on("message", (message, frame) => {
      if (message.type === "working") this.#working.add(frame);
      else if (message.type === "request") tab.requests.claim(message.claim);
      else return;
      tab.events.notify();
    });
  }

  /** Call before each input. The first since `end` begins a new action. */
  noteInput(frame: Frame, before: TabCounts): void {
    if (!this.#isOpen) {
      this.before = before;
      this.#past = { requests: before.requests, departures: before.departures, documents: before.documents };
      this.#working.clear();
      this.#acted.clear();
      this.#seen = this.#signs();
    }
    [this.#isOpen, this.#isDrawn, this.lastInputAt, this.outcome] = [true, false, Date.now(), undefined];
    this.#expected.clear();
    this.#acted.add(frame);
    this.#used.add(frame);
  }

  /** Has the next wait ask this document whether it is done, and has drawn. */
  ask(frame: Frame): void {
    this.#working.add(frame);
  }

  /** Nobody waits for it now. What is left of it is still waited for by the next action. */
  end(): void {
    if (!this.#isOpen) return;
    [this.#isOpen, this.#endedAt] = [false, Date.now()];
    for (const frame of this.#acted) frame.post({ type: "end-work" });
  }

  /** What is under way now is never waited for again. */
  abandon(): void {
    const { navigation, requests } = this.#tab;
    this.end();
    this.#past = { requests: requests.started, departures: navigation.departures, documents: navigation.documents };
    [this.#endedAt, this.outcome, this.#seen] = [0, undefined, this.#signs()];
    this.#working.clear();
  }

  /** The documents that are still there, of all that have had input. */
  get usedFrames(): Frame[] {
    return this.#tab.frames.connected.filter((frame) => this.#used.has(frame));
  }

  /** Whether a document has come that no action has waited for. */
  get hasNewDocument(): boolean {
    return !this.#isOpen && this.#tab.navigation.documents > this.#past.documents;
  }

  /** What a page does without a sign in advance, it has begun by its next frame. */
  askIfJustActed(): void {
    if (!this.#isDrawn && Date.now() < this.lastInputAt + TIMES.tick) for (const frame of this.#acted) this.ask(frame);
  }

  /** The action's requests that are under way. */
  get requests(): TabRequest[] {
    return this.#tab.requests.awaited.filter(({ cause, number }) => cause === "action" && number > this.#past.requests);
  }

  /** When the work last showed progress. */
  get activeAt(): number {
    const { navigation, requests } = this.#tab;
    const isLoading = navigation.documents > this.#past.documents || navigation.departures > this.#past.departures;
    const loadingAt = isLoading ? [navigation.reachedAt, requests.lastLoadingAt] : [];
    return Math.max(this.lastInputAt, ...loadingAt, ...this.requests.map(({ activeAt }) => activeAt));
  }

  /** Resolves with what is left, in words, or with nothing when all is done. Only the end of the request makes it fail. */
  async wait(context: TabContext, options: WaitOptions): Promise<string | undefined> {
    const { tab, progress } = context;
    const leftMs = (): number => Math.min(options.deadline() - Date.now(), progress.remainingMs - TIMES.tick);
    for (;;) {
      const left = this.#left(options);
      if (context.lease.signal.aborted) return undefined;
      if (left && leftMs() <= 0) return left;
      if (left) {
        tab.painter.wake();
        await progress.withTimeout(Math.min(TIMES.tick, leftMs()), (limited) =>
          tab.until(() => context.lease.signal.aborted || this.#left(options) !== left, limited),
        );
        continue;
      }
      if (options.isHasty) return undefined;
      // What has come back, the page has yet to draw.
      if (this.#seen !== this.#signs()) for (const frame of this.#acted) this.#working.add(frame);
      this.#seen = this.#signs();
      if (options.includesLoad) this.#askIfJustLoaded();
      const frame = this.#nextToAsk(options);
      if (!frame) return undefined;
      const inPage = await this.#waitIn(frame, options, leftMs(), progress);
      if (inPage) return this.#left(options) ?? inPage;
    }
  }

  /** What a page sets going as it finishes loading, it may not have told of yet. */
  #askIfJustLoaded(): void {
    const { frames, navigation } = this.#tab;
    const { reachedAt } = navigation;
    if (!frames.connectedMain || !this.hasNewDocument || this.#askedAbout === reachedAt) return;
    this.#askedAbout = reachedAt;
    if (Date.now() < reachedAt + TIMES.lag) this.ask(frames.connectedMain);
  }

  #nextToAsk({ includesLoad }: WaitOptions): Frame | undefined {
    for (const frame of this.#working) if (frame.gone) this.#working.delete(frame);
    return this.#working.values().find((frame) => this.#acted.has(frame) || (includesLoad && frame.id === MAIN_FRAME));
  }

  async #waitIn(frame: Frame, options: WaitOptions, ms: number, progress: Progress): Promise<string | undefined> {
    const { delayMs = TIMES.brief } = options;
    this.#working.delete(frame);
    this.#tab.painter.wake();
    try {
      const outcome = await progress.withTimeout(
        Math.min(Math.max(ms, 0) + TIMES.lag, progress.remainingMs - 20),
        (limited) => frame.read("settle", { delayMs, ms }, limited),
      );
      if (outcome && this.#acted.has(frame)) [this.outcome, this.#isDrawn] = [outcome, true];
      if (outcome && !outcome.pending) return undefined;
      this.#working.add(frame);
      return outcome ? "a timer of the page" : "the page's scripts, which are busy";
    } catch (error) {
      if (progress.signal.aborted) throw error;
      return error instanceof FrameGone ? undefined : `the page, which cannot be watched: ${messageOf(error)}`;
    }
  }

  /** Differs once the action has made a request, or gone to another address. */
  #signs(): string {
    const { navigation, requests } = this.#tab;
    return `${navigation.arrivals} ${requests.recent.findLast(({ cause }) => cause === "action")?.number}`;
  }

  /** What the worker itself sees to be under way. */
  #left({ includesLoad, isHasty }: WaitOptions): string | undefined {
    const { navigation, requests, popups, url } = this.#tab;
    const hasDeparted = navigation.departures > this.#past.departures;
    if (hasDeparted && navigation.pendingUrl !== undefined)
      return `the page ${clip(bareUrl(navigation.pendingUrl), 120)}`;
    if (popups.asked > popups.seen && this.#expects("a new tab", TIMES.brief)) return "a new tab";
    const hasLeft = navigation.arrivals > this.before.arrivals || this.#tab.lastDownload !== this.before.download;
    const mayLeave = hasDeparted || (this.outcome?.leaving && !this.#expected.has("a new tab"));
    if (this.#isOpen && mayLeave && !hasLeft && this.#expects(`departure ${hasDeparted}`, TIMES.lag))
      return "a navigation or a download";
    popups.asked = popups.seen;
    if (isHasty) return undefined;
    if (navigation.documents > this.#past.documents && !navigation.failure) {
      const isFirst = (request: TabRequest): boolean =>
        request.cause === "load" && isByScript(request) && Date.now() < request.startedAt + TIMES.patience;
      const request = requests.ownScript(url) ?? (includesLoad ? requests.awaited.find(isFirst) : undefined);
      if (request) return describeRequest(request);
      if (navigation.reached === "commit") return "the rest of the page, or a script of it";
      // Handlers are also bound on `load`, but a picture that hangs must not hold every action up.
      if (includesLoad && navigation.reached !== "load" && Date.now() < navigation.reachedAt + TIMES.brief)
        return "the page's pictures and frames";
    }
    const [request] = this.requests;
    return request && describeRequest(request);
  }

  /** True for `ms` from when it is first asked. */
  #expects(what: string, ms: number): boolean {
    const since = this.#expected.get(what) ?? Date.now();
    this.#expected.set(what, since);
    return Date.now() < since + ms;
  }

  #presumedCause(): Cause {
    const { documents, reached, reachedAt, pendingUrl } = this.#tab.navigation;
    const isActing = this.#isOpen || Date.now() < this.#endedAt + TIMES.lag;
    if (isActing && (documents === this.before.documents || pendingUrl !== undefined)) return "action";
    return reached !== "load" || Date.now() < reachedAt + TIMES.lag ? "load" : "page";
  }
}

/** Before an action: it must not meet a document that is still loading, or a form that is about to be drawn anew. */
export async function untilReady(context: TabContext): Promise<void> {
  const { lease, tab, progress } = context;
  const work = workOf(tab);
  const latest = Date.now() + progress.remainingMs / 2;
  const deadline = (): number => Math.min(latest, work.activeAt + TIMES.stalled);
  const left = await work.wait(context, { deadline, includesLoad: true });
  if (left) lease.report("notes", `went ahead without waiting longer for ${left}`);
  work.abandon();
}

/** Before a look: it has to show what the last action brought, also if that action did not wait. */
export async function untilActionIsOver(context: TabContext): Promise<void> {
  const work = workOf(context.tab);
  const deadline = Math.min(Date.now() + context.progress.remainingMs / 2, work.lastInputAt + TIMES.budget);
  work.askIfJustActed();
  if (Date.now() < deadline) await work.wait(context, { deadline: () => deadline });
}
