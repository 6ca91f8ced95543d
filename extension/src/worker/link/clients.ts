import { TabreinError } from "#protocol/errors.ts";
import type { EventMessage, RequestId, ServerMessage } from "#protocol/messages.ts";
import type { ClientIdentity } from "#protocol/native-messages.ts";
import type { Progress } from "../pipeline/progress.ts";

/** One connection to the host. */
export interface Client extends ClientIdentity {
  /** Its requests that are under way. */
  requests: Map<RequestId, Progress>;
  /** The sessions that it has used, whose events it gets. */
  sessionIds: Set<string>;
  /** While it is behind with reading, its requests wait for this, so that their results do not pile up in the host. */
  catchingUp?: PromiseWithResolvers<void>;
  send(frame: ServerMessage, bytesAt?: string[]): void;
}

export class Clients {
  readonly #byConnection = new Map<number, Client>();

  open(connection: number, identity: ClientIdentity, send: Client["send"]): Client {
    const client: Client = { ...identity, requests: new Map(), sessionIds: new Set(), send };
    this.#byConnection.set(connection, client);
    return client;
  }

  get(connection: number): Client | undefined {
    return this.#byConnection.get(connection);
  }

  noteReading(connection: number, isBehind: boolean): void {
    const client = this.get(connection);
    client?.catchingUp?.resolve();
    if (client) client.catchingUp = isBehind ? Promise.withResolvers() : undefined;
  }

  has(clientId: string): boolean {
    return this.#byConnection.values().some(({ id }) => id === clientId);
  }

  /** Cancels what the client has under way. Nobody is left to hear how it went. */
  close(connection: number): Client | undefined {
    const client = this.#byConnection.get(connection);
    this.#byConnection.delete(connection);
    for (const progress of client?.requests.values() ?? [])
      progress.abort(new TabreinError("connection_lost", "the client went away", "nothing more was done"));
    return client;
  }

  closeAll(): void {
    for (const connection of [...this.#byConnection.keys()]) this.close(connection);
  }

  /** Tells a session's owner, and the clients that have used it. */
  announce(sessionId: string, ownerId: string | undefined, frame: EventMessage): void {
    for (const client of this.#byConnection.values()) {
      if (client.id === ownerId || client.sessionIds.has(sessionId)) client.send(frame);
      if (frame.event === "session.ended") client.sessionIds.delete(sessionId);
    }
  }
}
