import { connect, type Socket } from "node:net";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import {
  CANCEL,
  type EventMessage,
  HANDSHAKE,
  type Handshake,
  type HandshakeResult,
  type Params,
  PING,
  type RequestId,
  type ScriptStep,
  type ServerMessage,
  type Timing,
} from "#protocol/messages.ts";
import { JsonLines } from "./framing.ts";

export interface CallOptions {
  /** Aborting it cancels the request in the browser. */
  signal?: AbortSignal;
  /** Receives the measured phases, whether the request succeeds or fails. */
  onTiming?: (timing: Timing) => void;
  /** Tags the request in the operation log. */
  runId?: string;
  /** `run` sets this for the steps of a script. */
  step?: ScriptStep;
}

interface Pending {
  resolve: (result: unknown) => void;
  reject: (error: TabreinError) => void;
  onTiming: CallOptions["onTiming"];
}

/** A connection that is silent for one whole interval gets a ping, and is closed after another. */
const HEARTBEAT_MS = 10_000;

/** A ping waits behind a large request, which gets to the extension at least this fast, even on a busy machine. */
const BYTES_PER_MS = 250;

/** One socket to one host. Requests may be pipelined. It is never reopened, and no request is ever sent twice. */
export class Connection {
  onEvent: (event: EventMessage) => void = () => {};
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #framing = new JsonLines();
  readonly #pending = new Map<RequestId, Pending>();
  #requests = 0;
  #silentIntervals = 0;
  #sentBy = 0;
  #failure: Error | undefined;

  /** `address` is a socket's path or `host:port`. */
  constructor(address: string) {
    const [, host, port] = /^\[?([^/\\]+?)\]?:(\d+)$/.exec(address) ?? [];
    this.#socket = port ? connect({ host, port: Number(port), noDelay: true }) : connect(address);
    this.#socket.on("data", (chunk) => this.#read(chunk));
    this.#socket.on("error", (error) => {
      this.#failure = error;
    });
    const heartbeat = setInterval(() => this.#onHeartbeat(), HEARTBEAT_MS).unref();
    this.closed = new Promise((resolve) => {
      this.#socket.on("close", () => {
        clearInterval(heartbeat);
        for (const { reject } of this.#pending.values()) reject(connectionLost());
        this.#pending.clear();
        resolve();
      });
    });
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  /** Fails with the socket's own error when there is one, since that shows why no host could be reached. */
  async handshake(handshake: Handshake, timeoutMs: number): Promise<HandshakeResult> {
    const giveUp = (): void => void this.#socket.destroy(Object.assign(new Error("no answer"), { code: "ETIMEDOUT" }));
    const timer = setTimeout(giveUp, timeoutMs);
    try {
      return (await this.request(HANDSHAKE, { ...handshake })) as HandshakeResult;
    } catch (error) {
      this.close();
      throw this.#failure ?? error;
    } finally {
      clearTimeout(timer);
    }
  }

  async request(method: string, params: Params, { signal, onTiming, runId, step }: CallOptions = {}): Promise<unknown> {
    if (signal?.aborted)
      throw new TabreinError("cancelled", "the request was cancelled before it was sent", "nothing was done");
    if (!this.isOpen) throw connectionLost();
    const id = String(++this.#requests);
    const line = this.#framing.encode({ id, method, params, timing: onTiming && true, run_id: runId, step });
    // The host would close the connection on a message this large, which would fail every other request on it.
    if (line.length > LIMITS.messageBytes / 3 && Buffer.byteLength(line) > LIMITS.messageBytes) {
      throw new TabreinError(
        "limit_exceeded",
        `the request has more than ${LIMITS.messageBytes} bytes`,
        "send less at a time",
      );
    }
    this.#socket.write(line);
    this.#sentBy = Math.max(this.#sentBy, Date.now()) + line.length / BYTES_PER_MS;
    const cancel = (): void => void this.request(CANCEL, { rpc_id: id }).catch(() => {});
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject, onTiming }));
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  close(): void {
    this.#socket.destroy();
  }

  #read(chunk: Buffer): void {
    this.#silentIntervals = 0;
    try {
      for (const line of this.#framing.cut(chunk, () => Number.POSITIVE_INFINITY)) {
        this.#receive(this.#framing.decode(line) as ServerMessage);
      }
    } catch {
      this.#socket.destroy(Object.assign(new Error("not a Tabrein host"), { code: "EPROTO" }));
    }
  }

  #receive(message: ServerMessage): void {
    if ("event" in message) {
      queueMicrotask(() => this.onEvent(message));
      return;
    }
    // An error without an id is about the whole connection, so it fails every pending request.
    for (const id of message.id === null ? [...this.#pending.keys()] : [message.id]) {
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      if (message.timing) pending?.onTiming?.(message.timing);
      if ("error" in message) pending?.reject(TabreinError.fromWire(message.error));
      else pending?.resolve(message.result);
    }
  }

  #onHeartbeat(): void {
    if (Date.now() < this.#sentBy && this.#pending.size > 0) return;
    if (++this.#silentIntervals > 2) this.close();
    else if (this.#silentIntervals === 2) this.request(PING, {}).catch(() => {});
  }
}

function connectionLost(): TabreinError {
  return new TabreinError(
    "connection_lost",
    "the connection to the browser broke before the answer came",
    "the action may have run: take a snapshot before you repeat it",
  );
}
