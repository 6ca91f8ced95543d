import type { StartParams } from "#protocol/commands/session.ts";
import { formatDuration } from "#protocol/duration.ts";
import { TabreinError, type WireError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { EventName, Params } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Tab } from "../browser/tab.ts";
import { stateChanged } from "../changes.ts";
import type { Core } from "../core.ts";
import type { Client } from "../link/clients.ts";
import { clearOrphanedProxy } from "../qa/proxy.ts";
import type { Lease } from "./lease.ts";
import { closePlace } from "./places.ts";
import { Session, type SessionRecord } from "./session.ts";

const DEFAULT_IDLE_MS = 30 * 60_000;

/** How long an owner has to come back after a host restart. */
const RECLAIM_MS = 10_000;
const ENDED_KEPT = 500;

/** Without vowels, so that no id spells a word. */
const ID_LETTERS = "bcdfghjkmnpqrstvwxz";

const ENDINGS = {
  stopped: "it was stopped",
  idle: "it was idle for too long",
  owner_gone: "the program that owned it went away",
  window_closed: "its Agent Window was closed",
  not_started: "it could not be started",
  user_aborted: "the person stopped it",
};
export type Ending = keyof typeof ENDINGS;

interface Stored {
  sessions?: SessionRecord[];
  closing?: SessionRecord[];
  ended?: [id: string, cause: WireError][];
}

/** All sessions: who may drive which, which tab is whose, and why the ended ones ended. */
export class Sessions {
  /** Those that have ended and still have tabs to close. They are stored, so that the next worker can finish that. */
  readonly closing = new Set<Session>();
  readonly #core: () => Core;
  readonly #live = new Map<string, Session>();
  readonly #ended = new Map<string, WireError>();
  readonly #idleTimers = new Map<Session, ReturnType<typeof setTimeout>>();
  #reclaimTimer: ReturnType<typeof setTimeout> | undefined;
  #isSaving = false;

  constructor(core: () => Core) {
    this.#core = core;
  }

  /** Takes up what a stopped worker has left. */
  async restore(): Promise<void> {
    const stored = await chrome.storage.session.get<Stored>(["sessions", "closing", "ended"]);
    const { sessions = [], closing = [], ended = [] } = stored;
    for (const [id, cause] of ended) this.#ended.set(id, cause);
    for (const record of sessions) this.#admit(record);
    for (const record of closing) {
      const session = new Session(record, this.#core());
      void this.#close(session, causeOf(session, "stopped"));
    }
    this.awaitOwners();
  }

  /** Those that have come as far as a tab. */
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

  named(id: string): Session {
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

  /** The session, if this client may drive it. */
  driven(id: string, client: Client): Session {
    const session = this.named(id);
    const { ownerId, clientName } = session.record;
    if (ownerId !== undefined && ownerId !== client.id) {
      throw new TabreinError(
        "permission_denied",
        `session ${id} is owned by ${quote(clientName, 60)}`,
        "start a session of your own; `session stop` can end this one",
      );
    }
    client.sessionIds.add(id);
    return session;
  }

  holderOf(tabId: number | undefined): { session: Session; tab: Tab } | undefined {
    for (const session of this.#live.values()) {
      const tab = session.tabs.get(tabId ?? -1);
      if (tab) return { session, tab };
    }
    return undefined;
  }

  /** Registers a session at once, so that requests can queue behind its start. It has no tab yet. */
  create(
    { name, profile = "full", allow_private: allowPrivate, idle_ms: idleMs = DEFAULT_IDLE_MS }: StartParams,
    mode: SessionRecord["mode"],
    client: Client,
  ): Session {
    if (this.#live.size >= LIMITS.sessions)
      throw new TabreinError("limit_exceeded", `${LIMITS.sessions} sessions are live`, "stop some with `session stop`");
    const id = name ?? this.#freshId();
    const now = Date.now();
    // A ref from an earlier session of this name must not come to mean something in this one.
    const refCeiling = Number(this.#ended.get(id)?.data.next_ref ?? 1);
    this.#ended.delete(id);
    client.sessionIds.add(id);
    const ownerId = client.ownsSessions ? client.id : undefined;
    return this.#admit({
      id,
      named: name !== undefined,
      mode,
      profile,
      clientName: client.name,
      ownerId,
      idleMs,
      allowPrivate,
      startedAt: now,
      lastUsedAt: now,
      leases: [],
      refCeiling,
    });
  }

  /** Ends a session and clears its place. Gives the ids of the person's tabs that it had. */
  async end(session: Session, ending: Ending): Promise<number[]> {
    if (session.ended.aborted) return [];
    const cause = causeOf(session, ending);
    session.markEnded(cause);
    clearTimeout(this.#idleTimers.get(session));
    this.#idleTimers.delete(session);
    this.#live.delete(session.id);
    this.#ended.set(session.id, cause.toWire());
    for (const id of this.#ended.keys().take(Math.max(0, this.#ended.size - ENDED_KEPT))) this.#ended.delete(id);
    this.announce(session, "session.ended", { reason: ending });
    return this.#close(session, cause);
  }

  async #close(session: Session, cause: TabreinError): Promise<number[]> {
    this.closing.add(session);
    this.save();
    try {
      if (session.record.proxy) await clearOrphanedProxy(this.all);
      return await closePlace(session, cause);
    } finally {
      this.closing.delete(session);
      this.save();
    }
  }

  announce(session: Session, event: EventName, payload: Params = {}): void {
    this.#core().clients.announce(session.id, session.record.ownerId, {
      event,
      payload: { session_id: session.id, ...payload },
    });
  }

  /** Ends the sessions of an owner that has hung up, or of every owner that is not connected. */
  endOrphans(onlyOf?: string): void {
    for (const session of this.all) {
      const { ownerId } = session.record;
      if (ownerId !== undefined && ownerId === (onlyOf ?? ownerId) && !this.#core().clients.has(ownerId))
        void this.end(session, "owner_gone");
    }
  }

  /** The host is gone, and every connection with it. */
  awaitOwners(): void {
    clearTimeout(this.#reclaimTimer);
    this.#reclaimTimer = setTimeout(() => this.endOrphans(), RECLAIM_MS);
  }

  #admit(record: SessionRecord): Session {
    const session = new Session(record, this.#core());
    this.#live.set(session.id, session);
    if (record.ownerId === undefined) this.#watchIdleness(session);
    this.save();
    return session;
  }

  #watchIdleness(session: Session): void {
    const check = (): void =>
      session.idleForMs >= session.record.idleMs ? void this.end(session, "idle") : this.#watchIdleness(session);
    this.#idleTimers.set(session, setTimeout(check, Math.max(20, session.record.idleMs - session.idleForMs)));
  }

  #freshId(): string {
    const id = [...crypto.getRandomValues(new Uint32Array(4))]
      .map((random) => ID_LETTERS[random % ID_LETTERS.length])
      .join("");
    return this.#live.has(id) || this.#ended.has(id) ? this.#freshId() : id;
  }

  save(): void {
    stateChanged();
    if (this.#isSaving) return;
    this.#isSaving = true;
    queueMicrotask(() => {
      this.#isSaving = false;
      void chrome.storage.session.set<Stored>({
        sessions: this.all.map(({ record }) => forStorage(record)),
        closing: [...this.closing].map(({ record }) => forStorage(record)),
        ended: [...this.#ended],
      });
    });
  }
}

/** An address may carry a secret in its query. The next worker asks the browser for it again. */
function forStorage({ leases, current, ...record }: SessionRecord): SessionRecord {
  const bare = (lease: Lease): Lease => ({ ...lease, url: bareUrl(lease.url) });
  return { ...record, leases: leases.map(bare), current: current && bare(current) };
}

function causeOf({ id, nextRef, record }: Session, ending: Ending): TabreinError {
  const message = `session ${id} has ended: ${ending === "idle" ? `it was idle for ${formatDuration(record.idleMs)}` : ENDINGS[ending]}`;
  const data = { session_id: id, reason: ending, named: record.named, next_ref: nextRef };
  if (ending === "user_aborted")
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
