import { createNanoEvents } from "nanoevents";
import type { StartParams } from "#protocol/commands/session.ts";
import { formatDuration } from "#protocol/duration.ts";
import { TabreinError, type WireError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { ClientIdentity } from "#protocol/native-messages.ts";
import { quote } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import { needRoom, storeUntilBrowserQuits } from "../base/session-storage.ts";
import { stateChanged } from "../base/state-changes.ts";
import { NO_GRANTS } from "../policy/session-limits.ts";
import type { Consent } from "./consent.ts";
import type { HoldRecord } from "./hold.ts";
import type { Lease, LeaseRecord } from "./lease.ts";
import { Session, type SessionOwner, type SessionRecord } from "./session.ts";
import type { StoredSettings } from "./settings.ts";
import { closeTabs } from "./tab-placement.ts";

const DEFAULT_IDLE_MS = 30 * 60_000;
const ENDED_KEPT = 500;

/** Without vowels, so that no id spells a word. */
const ID_LETTERS = "bcdfghjkmnpqrstvwxz";

const END_REASONS = {
  stopped: "it was stopped",
  idle: "it was idle for too long",
  owner_gone: "the program that owned it went away",
  window_closed: "its Agent Window was closed",
  not_started: "it could not be started",
  user_aborted: "the person stopped it",
};
export type EndReason = keyof typeof END_REASONS;

interface Stored {
  sessions?: SessionRecord[];
  closing?: SessionRecord[];
  ended?: [id: string, cause: WireError][];
}

interface Events {
  /** A session has leased a tab, or a new worker has restored a lease. Nothing has happened in the tab yet. */
  lease(lease: Lease, session: Session): void;
  hold(session: Session, before: HoldRecord | undefined): void;
  windowClosed(session: Session, windowId: number): void;
  /** A listener hands its clean-up to `waitFor`, so that `session stop` answers only after it. */
  ended(session: Session, reason: EndReason, waitFor: (cleanUp: Promise<unknown>) => void): void;
}

/** All sessions: who may drive which, which tab is whose, and why the ended ones ended. */
export class Sessions {
  readonly events = createNanoEvents<Events>();
  /** Those that have ended and still have tabs to close. They are stored, so that the next worker can finish that. */
  readonly closing = new Set<Session>();
  /** The tabs that agents' pages have just opened, and that have neither a lease nor their first page yet. */
  readonly newPopups = new Set<number>();
  isRestoring = false;
  readonly #consent: Consent;
  readonly #owner: SessionOwner;
  readonly #live = new Map<string, Session>();
  readonly #ended = new Map<string, WireError>();
  readonly #idleTimers = new Map<Session, ReturnType<typeof setTimeout>>();
  #isSaving = false;

  constructor(settings: StoredSettings, consent: Consent) {
    this.#consent = consent;
    this.#owner = {
      settings,
      heldDomains: (own): string[] => [
        ...(consent.stop.sites ?? []).map(({ domain }) => domain),
        ...this.all.flatMap((other) => (other !== own && other.hold.kind === "taken" ? other.domains : [])),
      ],
      save: () => this.#save(),
      onLease: (lease, session) => this.events.emit("lease", lease, session),
      onHoldChange: (session, before) => this.events.emit("hold", session, before),
    };
  }

  /** Restores the sessions that a stopped worker has stored. */
  async restore(): Promise<void> {
    const stored = await chrome.storage.session.get<Stored>(["sessions", "closing", "ended"]);
    const { sessions = [], closing = [], ended = [] } = stored;
    for (const [id, cause] of ended) this.#ended.set(id, cause);
    this.isRestoring = true;
    for (const record of sessions) this.#add(record);
    this.isRestoring = false;
    for (const record of closing) {
      const session = new Session(record, this.#owner);
      const cause = causeOf(session, "stopped");
      session.markEnded(cause);
      void this.#close(session, cause, []);
    }
  }

  /** Those that have got their first tab. */
  get started(): Session[] {
    return this.all.filter(({ record }) => record.current);
  }

  get all(): Session[] {
    return [...this.#live.values()];
  }

  live(id: string): Session | undefined {
    return this.#live.get(id);
  }

  causeOfEnd(id: string): TabreinError | undefined {
    const cause = this.#ended.get(id);
    return cause && TabreinError.fromWire(cause);
  }

  /** Fails for a session that has ended, and says why it ended. */
  get(id: string): Session {
    const session = this.#live.get(id);
    if (session) return session;
    throw (
      this.causeOfEnd(id) ??
      new TabreinError(
        "not_found",
        `there is no session ${quote(id, 64)}`,
        "`tabrein session list` shows the live ones, and `tabrein open URL` starts one",
        { reason: "unknown_session" },
      )
    );
  }

  /** The session, unless another client owns it. */
  getFor(client: ClientIdentity, id: string): Session {
    const session = this.get(id);
    const { ownerId, clientName } = session.record;
    if (ownerId === undefined || ownerId === client.id) return session;
    throw new TabreinError(
      "permission_denied",
      `session ${id} is owned by ${quote(clientName, 60)}`,
      "start a session of your own; `session stop` can end this one",
    );
  }

  leaseOf(tabId: number | undefined): { session: Session; lease: Lease } | undefined {
    for (const session of this.#live.values()) {
      const lease = session.leases.get(tabId ?? -1);
      if (lease) return { session, lease };
    }
    return undefined;
  }

  /** Registers a session at once, so that requests can queue behind its start. It has no tab yet. */
  create(
    { name, profile = "full", allow_private: allowPrivate, idle_ms: idleMs = DEFAULT_IDLE_MS }: StartParams,
    mode: SessionRecord["mode"],
    client: ClientIdentity,
    sites: string[] | undefined,
  ): Session {
    if (this.#live.size >= LIMITS.sessions)
      throw new TabreinError("limit_exceeded", `${LIMITS.sessions} sessions are live`, "stop some with `session stop`");
    needRoom({ name, sites });
    const id = name ?? this.#freshId();
    const now = Date.now();
    // A ref from an earlier session of this name must not come to mean something in this one.
    const refCeiling = Number(this.#ended.get(id)?.data.next_ref ?? 1);
    this.#ended.delete(id);
    return this.#add({
      id,
      named: name !== undefined,
      mode,
      profile,
      clientName: client.name,
      ownerId: client.ownsSessions ? client.id : undefined,
      idleMs,
      allowPrivate,
      sites,
      grants: NO_GRANTS,
      startedAt: now,
      lastUsedAt: now,
      leases: [],
      refCeiling,
    });
  }

  /** Ends a session, and closes its own tabs. Gives the ids of the person's tabs that it had. */
  async end(session: Session, reason: EndReason): Promise<number[]> {
    if (session.ended.aborted) return [];
    const cause = causeOf(session, reason);
    // An agent must not get out of a Take over by ending its session.
    if (session.hold.kind === "taken" && (reason === "stopped" || reason === "owner_gone"))
      this.#consent.stopAt(session.domains);
    session.markEnded(cause);
    clearTimeout(this.#idleTimers.get(session));
    this.#idleTimers.delete(session);
    this.#live.delete(session.id);
    this.#ended.set(session.id, cause.toWire());
    for (const id of this.#ended.keys().take(Math.max(0, this.#ended.size - ENDED_KEPT))) this.#ended.delete(id);
    const cleanUps: Promise<unknown>[] = [];
    this.events.emit("ended", session, reason, (cleanUp) => cleanUps.push(cleanUp));
    return this.#close(session, cause, cleanUps);
  }

  /** The person's Stop. It ends these sessions, and their agents need an Allow before they work in any other. */
  stopByPerson(sessions: Session[]): void {
    this.#consent.stopAgents(sessions.map(({ record }) => record.clientName));
    for (const { domains, record } of sessions) this.#consent.stopAt(domains, record.clientName);
    for (const session of sessions) void this.end(session, "user_aborted");
  }

  async #close(session: Session, cause: TabreinError, cleanUps: Promise<unknown>[]): Promise<number[]> {
    this.closing.add(session);
    this.#save();
    for (const { tab, isHeld } of session.leases.values()) if (isHeld) this.#consent.markHeld(tab.id, true);
    try {
      const [returned] = await Promise.all([closeTabs(session, cause), ...cleanUps]);
      return returned;
    } finally {
      this.closing.delete(session);
      this.#save();
    }
  }

  #add(record: SessionRecord): Session {
    const session = new Session(record, this.#owner);
    this.#live.set(session.id, session);
    if (record.ownerId === undefined) this.#endWhenIdle(session);
    this.#save();
    return session;
  }

  #endWhenIdle(session: Session): void {
    const check = (): void =>
      session.idleForMs >= session.record.idleMs ? void this.end(session, "idle") : this.#endWhenIdle(session);
    this.#idleTimers.set(session, setTimeout(check, Math.max(20, session.record.idleMs - session.idleForMs)));
  }

  #freshId(): string {
    const id = [...crypto.getRandomValues(new Uint32Array(4))]
      .map((random) => ID_LETTERS[random % ID_LETTERS.length])
      .join("");
    return this.#live.has(id) || this.#ended.has(id) ? this.#freshId() : id;
  }

  #save(): void {
    stateChanged();
    if (this.#isSaving) return;
    this.#isSaving = true;
    queueMicrotask(() => {
      this.#isSaving = false;
      void storeUntilBrowserQuits<Stored>({
        sessions: this.all.map(({ record }) => forStorage(record)),
        closing: [...this.closing].map(({ record }) => forStorage(record)),
        ended: [...this.#ended],
      });
    });
  }
}

/** An address may carry a secret, or what was typed. The next worker asks the browser for it again. */
function forStorage({ leases, current, ...record }: SessionRecord): SessionRecord {
  const bare = (lease: LeaseRecord): LeaseRecord => ({
    ...lease,
    url: bareUrl(URL.parse("/", lease.url)?.href ?? lease.url),
  });
  return { ...record, leases: leases.map(bare), current: current && bare(current) };
}

function causeOf({ id, refs, record }: Session, reason: EndReason): TabreinError {
  const message = `session ${id} has ended: ${reason === "idle" ? `it was idle for ${formatDuration(record.idleMs)}` : END_REASONS[reason]}`;
  const data = { session_id: id, reason, named: record.named, next_ref: refs.next };
  if (reason === "user_aborted")
    return new TabreinError(
      "user_aborted",
      message,
      "do not retry; tell the person where you stopped, and wait for their word",
      data,
    );
  return new TabreinError(
    "session_ended",
    message,
    "its tabs and refs are gone; `tabrein open URL` starts a new one",
    data,
  );
}
