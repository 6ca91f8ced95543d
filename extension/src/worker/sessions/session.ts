import type { Mode } from "#protocol/commands/session.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Profile } from "#protocol/profiles.ts";
import { BLANK } from "#protocol/url.ts";
import type { OverlayLayout } from "../../common/ui-messages.ts";
import { Tab } from "../browser/tab.ts";
import type { Core } from "../core.ts";
import type { Progress } from "../pipeline/progress.ts";
import { goneError, type Lease } from "./lease.ts";

/** What is kept of a session in `chrome.storage.session`. */
export interface SessionRecord {
  id: string;
  /** Whether its id is a name that a client chose. */
  named: boolean;
  mode: Mode;
  profile: Profile;
  clientName: string;
  /** The only client that may drive it. */
  ownerId?: string;
  idleMs: number;
  allowPrivate?: boolean;
  /** Public names that turned out to lead to a private address. */
  privateOrigins?: string[];
  /** The origins on which the person has allowed it to act, though their rule is to ask. */
  grants?: string[];
  overlayLayout?: OverlayLayout;
  /** The proxy that it has set for the whole browser, without credentials. */
  proxy?: string;
  startedAt: number;
  lastUsedAt: number;
  /** The Agent Window, and our own page in it. */
  window?: { id: number; pageTabId: number };
  groupId?: number;
  /** When it asked for a tab that has no lease yet. */
  openingSince?: number;
  leases: Lease[];
  /** The current tab. It stays here when the tab is gone, since a session never moves to another by itself. */
  current?: Lease;
  /** No ref from here on has been handed out. */
  refCeiling: number;
}

/** Refs are reserved this many at a time, so that the counter need not be stored with each. */
const REF_RESERVE = 200;

const STALE_CLOCK_MS = 5000;

export class Session {
  readonly record: SessionRecord;
  readonly tabs = new Map<number, Tab>();
  /** What it has put into secret fields, so that it can be masked in the console and the network. It is never stored. */
  readonly secrets = new Set<string>();
  nextRef: number;
  readonly core: Core;
  readonly #ended = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #requests = 0;

  constructor(record: SessionRecord, core: Core) {
    this.record = record;
    this.core = core;
    this.nextRef = record.refCeiling;
    for (const lease of record.leases) this.tabs.set(lease.tabId, new Tab(lease, this));
    record.current = record.leases.find(({ tabId }) => tabId === record.current?.tabId) ?? record.current;
  }

  get id(): string {
    return this.record.id;
  }

  get profile(): Profile {
    return this.record.profile;
  }

  /** Aborted, with the cause, when the session ends. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** For how long nobody has used it. */
  get idleForMs(): number {
    return this.#requests > 0 || this.record.leases.some(({ hold }) => hold) ? 0 : Date.now() - this.record.lastUsedAt;
  }

  save(): void {
    this.core.sessions.save();
  }

  markEnded(cause: TabreinError): void {
    this.#ended.abort(cause);
  }

  takeRefsUpTo(next: number): void {
    this.nextRef = Math.max(this.nextRef, next);
    if (this.nextRef <= this.record.refCeiling) return;
    this.record.refCeiling = this.nextRef + REF_RESERVE;
    this.save();
  }

  /** Runs the work when all that came before it is over. One that gives up while it waits leaves the order as it is. */
  async inTurn<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    const earlier = this.#queue;
    const { promise: over, resolve } = Promise.withResolvers<void>();
    this.#queue = earlier.then(() => over);
    this.#requests++;
    progress.follow(this.ended);
    const { trail } = progress;
    const { doing } = trail;
    const queuedAt = performance.now();
    try {
      trail.doing = "waiting for the session's earlier requests";
      await progress.race(earlier);
      trail.doing = doing;
      trail.queueMs = (trail.queueMs ?? 0) + performance.now() - queuedAt;
      return await work();
    } finally {
      this.#requests--;
      this.touch();
      resolve();
    }
  }

  /** One of the session's tabs, by default its current one. */
  tab(id?: number | string): Tab {
    const { current } = this.record;
    const wanted = id ?? current?.tabId;
    const tab = this.tabs.values().find(({ lease }) => lease.tabId === wanted || lease.targetId === wanted);
    if (tab) return tab;
    if (current && (current.tabId === wanted || current.targetId === wanted)) throw goneError(current);
    throw new TabreinError(
      "not_found",
      `session ${this.id} has no tab ${JSON.stringify(wanted)}`,
      "`tab list` shows its tabs",
    );
  }

  add(lease: Lease): Tab {
    const tab = new Tab(lease, this);
    this.tabs.set(tab.id, tab);
    this.record.leases.push(lease);
    this.record.current ??= lease;
    if (lease.url !== BLANK) void tab.frames.coverAll();
    this.save();
    return tab;
  }

  select(tab: Tab): void {
    this.record.current = tab.lease;
    this.save();
  }

  async remove(tab: Tab, reason?: TabreinError): Promise<void> {
    this.tabs.delete(tab.id);
    this.record.leases = this.record.leases.filter((lease) => lease !== tab.lease);
    this.save();
    await tab.release(reason);
  }

  touch(): void {
    const isStoredClockStale =
      Math.floor(Date.now() / STALE_CLOCK_MS) !== Math.floor(this.record.lastUsedAt / STALE_CLOCK_MS);
    this.record.lastUsedAt = Date.now();
    if (isStoredClockStale) this.save();
  }
}
