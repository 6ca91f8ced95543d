import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Profile } from "#protocol/profiles.ts";
import type { Mode } from "#protocol/session-schemas.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { BLANK } from "#protocol/url.ts";
import type { RefCounter } from "../../common/ref-numbers.ts";
import type { Progress } from "../base/progress.ts";
import { needRoom } from "../base/session-storage.ts";
import { stateChanged } from "../base/state-changes.ts";
import { domainOf } from "../policy/domains.ts";
import { NO_GRANTS, type SessionLimits, type TaskGrants } from "../policy/session-limits.ts";
import { Hold, type HoldRecord } from "./hold.ts";
import { goneError, Lease, type LeaseRecord } from "./lease.ts";
import type { StoredSettings } from "./settings.ts";

/** What is kept of a session in `chrome.storage.session`. */
export interface SessionRecord extends Omit<SessionLimits, "settings" | "allowedAddresses" | "heldDomains"> {
  id: string;
  /** Whether its id is a name that a client chose. */
  named: boolean;
  mode: Mode;
  clientName: string;
  /** What its agent says that it is for, and which sites that needs. */
  task?: string;
  namedSites?: string[];
  /** The only client that may drive it. */
  ownerId?: string;
  idleMs: number;
  hold?: HoldRecord;
  startedAt: number;
  lastUsedAt: number;
  /** The Agent Window, and our own page in it. */
  window?: { id: number; pageTabId: number };
  groupId?: number;
  /** When it asked for a tab that has no lease yet. */
  openingSince?: number;
  leases: LeaseRecord[];
  /** The current tab. It stays here when the tab is gone, since a session never moves to another by itself. */
  current?: LeaseRecord;
  /** No ref from here on has been handed out. */
  refCeiling: number;
  /** See `storedState`. */
  features?: Record<string, unknown>;
}

/** What a session needs of the list that it is in. */
export interface SessionOwner {
  settings: StoredSettings;
  heldDomains(own: Session): string[];
  save(): void;
  onLease(lease: Lease, session: Session): void;
  onHoldChange(session: Session, before: HoldRecord | undefined): void;
}

/** Refs are reserved this many at a time, so that the counter need not be stored with each. */
const REF_RESERVE = 200;

/** The time of the last use is stored at most this often. */
const SAVE_LAST_USE_MS = 5000;

const REFUSED_KEPT = 3;

export class Session {
  readonly record: SessionRecord;
  /** By tab id. */
  readonly leases = new Map<number, Lease>();
  readonly hold: Hold;
  readonly refs: RefCounter;
  readonly #owner: SessionOwner;
  readonly #ended = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #requests = 0;
  /** Neither is stored, since an address may carry a secret. */
  #refusedAddresses: string[] = [];
  readonly #allowedAddresses: string[] = [];

  constructor(record: SessionRecord, owner: SessionOwner) {
    this.record = record;
    this.#owner = owner;
    this.refs = refCounter(record, () => this.save());
    this.hold = new Hold(record, this.ended, (before) => {
      this.#noteUse();
      this.save();
      for (const lease of this.leases.values()) lease.updateHold();
      owner.onHoldChange(this, before);
    });
    record.current = record.leases.find(({ tabId }) => tabId === record.current?.tabId) ?? record.current;
    for (const lease of record.leases) this.#startLease(lease);
  }

  get id(): string {
    return this.record.id;
  }

  get profile(): Profile {
    return this.record.profile;
  }

  get limits(): SessionLimits {
    const { grants, profile, allowPrivate, privateOrigins, sites, hasRoutes } = this.record;
    const [settings, allowedAddresses] = [this.#owner.settings.current, this.#allowedAddresses];
    const heldDomains = this.#owner.heldDomains(this);
    return { settings, heldDomains, grants, profile, allowPrivate, privateOrigins, sites, allowedAddresses, hasRoutes };
  }

  /** What a client may be told of it. The sites of a task are not for another agent to look in on. */
  limitsFor({ id }: { id: string }): SessionLimits {
    return (this.record.ownerId ?? id) === id ? this.limits : { ...this.limits, grants: NO_GRANTS };
  }

  grant(changes: (before: TaskGrants) => Partial<TaskGrants>): void {
    this.record.grants = { ...this.record.grants, ...changes(this.record.grants) };
    this.save();
  }

  /** Where it works, and where the person has gone from there during a hold. */
  get domains(): string[] {
    const urls = [...this.leases.values()].map(({ tab }) => tab.url);
    const sites = [...urls.flatMap((url) => siteOf(url) ?? []), ...this.record.grants.sites.map(({ site }) => site)];
    return [...new Set([...sites, ...this.hold.popupSites].map(domainOf))];
  }

  /** The latest addresses that it was refused because they look like actions. The person may allow one. */
  get refusedAddresses(): readonly string[] {
    return this.#refusedAddresses;
  }

  noteRefusedAddress(url: string): void {
    this.#refusedAddresses = [...this.#refusedAddresses.filter((other) => other !== url), url].slice(-REFUSED_KEPT);
    stateChanged();
  }

  allowAddress(url: string): void {
    this.#allowedAddresses.push(url);
    this.#refusedAddresses = this.#refusedAddresses.filter((other) => other !== url);
    stateChanged();
  }

  /** Aborted, with the cause, when the session ends. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** For how long nobody has used it. */
  get idleForMs(): number {
    return this.#requests > 0 || this.hold.kind ? 0 : Date.now() - this.record.lastUsedAt;
  }

  save(): void {
    this.#owner.save();
  }

  markEnded(cause: TabreinError): void {
    this.#ended.abort(cause);
  }

  /** Runs the work when all that was queued before it is over. A request that gives up meanwhile leaves the order as it is. */
  async enqueue<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    const earlier = this.#queue;
    const { promise: over, resolve } = Promise.withResolvers<void>();
    this.#queue = earlier.then(() => over);
    this.#requests++;
    progress.abortWith(this.ended);
    const { request } = progress;
    const { activity } = request;
    const queuedAt = performance.now();
    try {
      request.activity = "waiting for the session's earlier requests";
      await progress.race(earlier);
      request.activity = activity;
      request.queueMs = (request.queueMs ?? 0) + performance.now() - queuedAt;
      return await work();
    } finally {
      this.#requests--;
      this.#noteUse();
      resolve();
    }
  }

  /** The lease of a tab, by its id or its target id. By default that of the current tab. */
  lease(id?: number | string): Lease {
    const { current } = this.record;
    const wanted = id ?? current?.tabId;
    const isWanted = ({ tabId, targetId }: LeaseRecord): boolean => tabId === wanted || targetId === wanted;
    const lease = this.leases.values().find(({ record }) => isWanted(record));
    if (lease) return lease;
    if (current && isWanted(current)) throw goneError(current);
    throw new TabreinError(
      "not_found",
      `session ${this.id} has no tab ${JSON.stringify(wanted)}`,
      "`tab list` shows its tabs",
    );
  }

  get hasRoomForTab(): boolean {
    return this.leases.size < LIMITS.tabsPerSession;
  }

  checkRoomForTab(): void {
    if (!this.hasRoomForTab)
      throw new TabreinError(
        "limit_exceeded",
        `the session has ${LIMITS.tabsPerSession} tabs`,
        "close some with `tab close`",
      );
    needRoom(this.id);
  }

  add(record: LeaseRecord): Lease {
    this.record.leases.push(record);
    this.record.current ??= record;
    const lease = this.#startLease(record);
    if (record.url !== BLANK) void lease.tab.frames.injectIntoAll();
    this.save();
    return lease;
  }

  select(lease: Lease): void {
    this.record.current = lease.record;
    this.save();
  }

  async remove(lease: Lease, reason?: TabreinError): Promise<void> {
    this.leases.delete(lease.tab.id);
    this.record.leases = this.record.leases.filter((record) => record !== lease.record);
    this.save();
    await lease.end(reason);
  }

  #startLease(record: LeaseRecord): Lease {
    const lease = new Lease(record, this);
    this.leases.set(record.tabId, lease);
    this.#owner.onLease(lease, this);
    return lease;
  }

  #noteUse(): void {
    const isSaveDue =
      Math.floor(Date.now() / SAVE_LAST_USE_MS) !== Math.floor(this.record.lastUsedAt / SAVE_LAST_USE_MS);
    this.record.lastUsedAt = Date.now();
    if (isSaveDue) this.save();
  }
}

function refCounter(record: SessionRecord, save: () => void): RefCounter {
  const counter = {
    next: record.refCeiling,
    advanceTo(next: number): void {
      counter.next = Math.max(counter.next, next);
      if (counter.next <= record.refCeiling) return;
      record.refCeiling = counter.next + REF_RESERVE;
      save();
    },
  };
  return counter;
}
