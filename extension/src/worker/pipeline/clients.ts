import { TabreinError } from "#protocol/errors.ts";
import type { EventMessage, EventName, Params, RequestId, ServerMessage } from "#protocol/messages.ts";
import type { ClientIdentity } from "#protocol/native-messages.ts";
import type { Progress } from "../base/progress.ts";
import type { Services } from "../features/services.ts";
import type { HoldRecord } from "../sessions/hold.ts";
import type { Session } from "../sessions/session.ts";
import { GateOut } from "./gate-out.ts";

/** How long an owner has to come back after a host restart. */
const RECLAIM_MS = 10_000;

/** `bytesAt` is where the message holds base64 that a MessagePack client is to get as bytes. */
export type SendToClient = (message: ServerMessage, bytesAt?: string[]) => void;

/** One connection to the host, as a handler sees it. */
export interface Client extends ClientIdentity {
  /** Its requests that are under way. */
  requests: Map<RequestId, Progress>;
  /** The sessions that it has used, whose events it gets. */
  sessionIds: Set<string>;
  /** While it is behind with reading, its requests wait for this, so that their results do not pile up in the host. */
  catchingUp?: PromiseWithResolvers<void>;
  /** Sends it an event, through the gate out. */
  emit(event: EventMessage): void;
}

/** The connected clients: which events each gets, and what ends when one goes away. */
export class Clients {
  readonly #services: Services;
  readonly #byConnection = new Map<number, Client>();
  #reclaimTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(services: Services) {
    this.#services = services;
    const { events } = services.sessions;
    events.on("hold", (session, before) => this.#announceHold(session, before));
    events.on("windowClosed", (session, windowId) =>
      this.#announce(session, "session.window_closed", { window_id: windowId }),
    );
    events.on("ended", (session, reason) => {
      this.#announce(session, "session.ended", { reason });
      for (const { sessionIds } of this.#byConnection.values()) sessionIds.delete(session.id);
    });
  }

  open(connection: number, identity: ClientIdentity, send: SendToClient): void {
    const emit = (event: EventMessage): void => send(new GateOut(this.#services.secrets).event(event));
    this.#byConnection.set(connection, { ...identity, requests: new Map(), sessionIds: new Set(), emit });
  }

  get(connection: number): Client | undefined {
    return this.#byConnection.get(connection);
  }

  noteReading(connection: number, isBehind: boolean): void {
    const client = this.get(connection);
    client?.catchingUp?.resolve();
    if (client) client.catchingUp = isBehind ? Promise.withResolvers() : undefined;
  }

  /** The client has hung up. */
  close(connection: number): void {
    const client = this.#remove(connection);
    if (client?.ownsSessions) this.#endSessionsWithoutOwner(client.id);
  }

  /** The host is gone, and every connection with it. */
  closeAll(): void {
    for (const connection of [...this.#byConnection.keys()]) this.#remove(connection);
  }

  /** Ends the sessions of every owner that has not connected again in a while. */
  waitForOwners(): void {
    clearTimeout(this.#reclaimTimer);
    this.#reclaimTimer = setTimeout(() => this.#endSessionsWithoutOwner(), RECLAIM_MS);
  }

  #remove(connection: number): Client | undefined {
    const client = this.get(connection);
    this.#byConnection.delete(connection);
    for (const progress of client?.requests.values() ?? [])
      progress.abort(new TabreinError("connection_lost", "the client went away", "nothing more was done"));
    return client;
  }

  #endSessionsWithoutOwner(onlyOf?: string): void {
    const { sessions } = this.#services;
    const connected = [...this.#byConnection.values()].map(({ id }) => id);
    for (const session of sessions.all) {
      const { ownerId } = session.record;
      if (ownerId !== undefined && ownerId === (onlyOf ?? ownerId) && !connected.includes(ownerId))
        void sessions.end(session, "owner_gone");
    }
  }

  /** A hold that the agent has asked for itself is no news to it. */
  #announceHold(session: Session, before: HoldRecord | undefined): void {
    const { hold: now, current } = session.record;
    const hold = now ?? before;
    if ((before && now) || hold?.kind === "help") return;
    this.#announce(session, now ? "session.user_interrupt" : "session.user_resumed", {
      tab_id: hold?.tabIds[0] ?? current?.tabId,
    });
  }

  /** Tells a session's owner, and the clients that have used it. */
  #announce({ id, record }: Session, event: EventName, payload: Params): void {
    for (const client of this.#byConnection.values())
      if (client.id === record.ownerId || client.sessionIds.has(id))
        client.emit({ event, payload: { session_id: id, ...payload } });
  }
}
