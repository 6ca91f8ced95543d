import { createNanoEvents } from "nanoevents";
import { TabreinError } from "#protocol/errors.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { BLANK, bareUrl } from "#protocol/url.ts";
import type { RefCounter } from "../../common/ref-numbers.ts";
import { randomHex } from "../base/ids.ts";
import { Tab } from "../cdp/tab.ts";
import type { TabState } from "../cdp/tab-events.ts";
import type { Hold } from "./hold.ts";

/** Of each kind, between two replies. A page can raise alerts without end. */
const MAX_TAB_EVENTS = 20;

/** What is kept of a lease in `chrome.storage.session`. */
export interface LeaseRecord extends TabState {
  /** Whose tab it is. The session's own closes with it, and the person's stays. */
  owner: "agent" | "person";
  /** The browser has unloaded the tab, which ends the lease. */
  discarded?: boolean;
  /** The size to give a tab that has none, as a discarded one has until it is shown. */
  fallbackSize?: { width: number; height: number };
  /** See `storedState`. */
  features?: Record<string, unknown>;
}

/** What a lease needs of its session. */
export interface LeaseHolder {
  readonly refs: RefCounter;
  readonly hold: Hold;
  save(): void;
}

/** One session's exclusive right to one tab. */
export class Lease {
  readonly record: LeaseRecord;
  readonly tab: Tab;
  /** When the agent last began to act in the tab. */
  lastActionAt = 0;
  /** It is a popup whose first request has neither brought a page nor failed. */
  isOnFirstLoad = false;
  readonly #holder: LeaseHolder;
  readonly #ended = new AbortController();
  readonly #emitter = createNanoEvents<{ held(isHeld: boolean): void }>();
  #tabEvents: TabEvents = {};
  #wasHeld: boolean;
  /** Whether the person has used the tab during the present hold. */
  #wasUsed: boolean;

  constructor(record: LeaseRecord, holder: LeaseHolder) {
    this.record = record;
    this.#holder = holder;
    this.tab = new Tab(record, holder.refs, this.signal);
    this.#wasHeld = this.isHeld;
    this.#wasUsed = holder.hold.hasUsed(record.tabId);
  }

  /** Aborted, with the cause, when the tab is closed or the lease ends. All listeners on the tab go with it. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Whether the tab is the person's for now. What happens in it then is not told to the agent. */
  get isHeld(): boolean {
    return this.#holder.hold.includes(this.record.tabId);
  }

  onHeldChange(listener: (isHeld: boolean) => void): void {
    this.#emitter.on("held", listener);
  }

  /** For the session to call when its hold has changed. */
  updateHold(): void {
    this.tab.events.notify();
    if (this.#holder.hold.kind) for (const frame of this.tab.frames.connected) frame.post({ type: "disarm" });
    if (!this.isHeld && this.#wasUsed) this.#tabEvents.user_intervened = true;
    this.#wasUsed = this.#holder.hold.hasUsed(this.record.tabId);
    if (this.isHeld === this.#wasHeld) return;
    this.#wasHeld = this.isHeld;
    this.#emitter.emit("held", this.isHeld);
  }

  /** Keeps something for the next reply. */
  report<Kind extends Exclude<keyof TabEvents, "user_intervened" | "copied">>(
    kind: Kind,
    event: NonNullable<TabEvents[Kind]>[number],
  ): void {
    if (this.isHeld) return;
    const list: unknown[] = this.#tabEvents[kind] ?? [];
    if (list.length < MAX_TAB_EVENTS && !list.includes(event))
      this.#tabEvents = { ...this.#tabEvents, [kind]: [...list, event] };
  }

  reportCopied(text: string): void {
    this.#tabEvents.copied = text;
  }

  takeTabEvents(): TabEvents {
    const events = this.#tabEvents;
    this.#tabEvents = {};
    const fromPerson = this.#holder.hold.takeNotes();
    return fromPerson.length > 0 ? { ...events, notes: [...fromPerson, ...(events.notes ?? [])] } : events;
  }

  save(): void {
    this.#holder.save();
  }

  async tabExists(): Promise<boolean> {
    return !this.signal.aborted && (await chrome.tabs.get(this.tab.id).catch(() => undefined)) !== undefined;
  }

  goneError(): TabreinError {
    return this.signal.reason instanceof TabreinError ? this.signal.reason : goneError(this.record);
  }

  async end(reason: TabreinError = goneError(this.record)): Promise<void> {
    this.#ended.abort(reason);
    this.#emitter.events = {};
    await this.tab.release();
  }
}

export async function targetIds(): Promise<Map<number | undefined, string>> {
  const targets = await chrome.debugger.getTargets();
  return new Map(targets.filter(({ type }) => type === "page").map(({ tabId, id }) => [tabId, id]));
}

export function newLeaseRecord(
  tabId: number,
  targetId: string,
  owner: LeaseRecord["owner"],
  url: string | undefined,
): LeaseRecord {
  return { tabId, targetId, owner, key: randomHex(12), url: url || BLANK, version: 0 };
}

export function goneError({ tabId, targetId, url, discarded }: LeaseRecord): TabreinError {
  return new TabreinError(
    "tab_gone",
    `tab ${tabId} ${discarded ? "was discarded by the browser, to save memory" : "was closed, or has gone back to the person"}`,
    "`tab list` shows what is left; go on with `tab select` or `tab create`, or start a new session",
    { tab_id: tabId, target_id: targetId, last_url: bareUrl(url) },
  );
}
