import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import {
  CANCEL,
  HANDSHAKE,
  type HandshakeResult,
  isRecord,
  type RequestId,
  type RequestMessage,
  type ServerMessage,
} from "#protocol/messages.ts";
import type { Hello } from "#protocol/native-messages.ts";
import { VERSION } from "#protocol/version.ts";
import { type Framing, JsonLines, MessageTooLarge } from "../client/framing.ts";
import { MessagePack } from "../client/message-pack.ts";
import type { SendToExtension } from "./native-port.ts";
import type { RequestLog } from "./request-log.ts";
import { asRequest, idOf, MESSAGE_HINT } from "./request-shape.ts";

const OPEN_BRACE = 0x7b;

/** A client that leaves this much unread has stopped reading. */
const MAX_UNREAD_BYTES = 2 * LIMITS.messageBytes;

/**
 * One client, from its handshake until it disconnects. Malformed requests are answered here and not forwarded to the
 * extension.
 */
export class ClientSocket {
  readonly #socket: Socket;
  readonly #number: number;
  readonly #hello: Hello;
  readonly #send: SendToExtension;
  readonly #log: RequestLog;
  /** It connected when the host already had the maximum number of connections. */
  readonly #isOverLimit: boolean;
  /** Each with the function that logs its outcome. */
  readonly #inFlight = new Map<RequestId, (status: string) => void>();
  #name = "";
  #framing: Framing | undefined;
  #isAuthenticated = false;
  #sending = 0;
  #isBehind = false;

  constructor(
    socket: Socket,
    number: number,
    hello: Hello,
    send: SendToExtension,
    log: RequestLog,
    isOverLimit: boolean,
  ) {
    this.#isOverLimit = isOverLimit;
    this.#log = log;
    this.#socket = socket;
    this.#number = number;
    this.#hello = hello;
    this.#send = send;
    const handshakeTimer = setTimeout(() => {
      if (!this.#isAuthenticated)
        this.#closeWithError(null, new TabreinError("protocol_error", "no handshake came", `send ${HANDSHAKE} first`));
    }, LIMITS.handshakeMs);
    socket.on("data", (chunk) => this.#read(chunk));
    socket.on("drain", () => this.#applyBackpressure());
    socket.on("error", () => {});
    socket.on("close", () => {
      clearTimeout(handshakeTimer);
      for (const logOutcome of this.#inFlight.values()) logOutcome("abandoned");
      if (this.#isAuthenticated) void send(number, { type: "closed", connection: number });
    });
  }

  /** Passes on what the extension has for this client. */
  deliver(message: ServerMessage, bytesAt: string[] | undefined): void {
    if ("id" in message && message.id !== null) {
      this.#inFlight.get(message.id)?.("error" in message ? message.error.code : "ok");
      this.#inFlight.delete(message.id);
    }
    if (bytesAt && this.#framing?.binary) turnIntoBytes(message, bytesAt);
    this.#write(message);
  }

  #read(chunk: Buffer): void {
    this.#framing ??= chunk[0] === OPEN_BRACE ? new JsonLines() : new MessagePack();
    try {
      for (const bytes of this.#framing.cut(chunk, () =>
        this.#isAuthenticated ? LIMITS.messageBytes : LIMITS.handshakeBytes,
      )) {
        if (this.#socket.writableEnded) return;
        this.#receive(bytes, this.#framing);
      }
    } catch (error) {
      if (!(error instanceof MessageTooLarge)) throw error;
      this.#closeWithError(
        null,
        this.#isAuthenticated
          ? new TabreinError(
              "limit_exceeded",
              `a message has more than ${LIMITS.messageBytes} bytes`,
              "send less at a time",
            )
          : new TabreinError(
              "protocol_error",
              "the first message is not a handshake",
              "start with `{` for JSON lines, or a 4-byte length for MessagePack",
            ),
      );
    }
  }

  #receive(bytes: Buffer, framing: Framing): void {
    let id: RequestId | null = null;
    try {
      const value = framing.decode(bytes);
      id = idOf(value);
      const request = asRequest(value);
      if (this.#isAuthenticated) this.#forward(request);
      else this.#authenticate(request);
    } catch (thrown) {
      const error =
        thrown instanceof TabreinError
          ? thrown
          : new TabreinError(
              "protocol_error",
              `a message is not valid ${framing.binary ? "MessagePack" : "JSON"}`,
              MESSAGE_HINT,
            );
      if (this.#isAuthenticated) this.#write({ id, error: error.toWire() });
      else this.#closeWithError(id, error);
    }
  }

  #authenticate({ id, method, params }: RequestMessage): void {
    const { browser, token, version } = this.#hello;
    const where = `the token is in $TABREIN_HOME/run/${browser.id}.json`;
    if (method !== HANDSHAKE) throw new TabreinError("protocol_error", `the first request must be ${HANDSHAKE}`, where);
    if (typeof params.token !== "string" || !timingSafeEqual(digest(params.token), digest(token))) {
      throw new TabreinError("permission_denied", "the token is wrong", where);
    }
    if (this.#isOverLimit)
      throw new TabreinError(
        "limit_exceeded",
        `the browser has ${LIMITS.connections} connections`,
        "close some; one connection can drive many sessions",
      );
    const client = {
      id: shortText(params.client_id) ?? randomUUID(),
      name: shortText(params.client) ?? "agent",
      ownsSessions: params.owns_sessions === true,
    };
    this.#isAuthenticated = true;
    this.#name = client.name;
    void this.#send(this.#number, { type: "opened", connection: this.#number, client });
    const result: HandshakeResult = {
      browser_instance_id: browser.id,
      browser_name: browser.name,
      client_id: client.id,
      version: VERSION,
      extension_version: version,
    };
    this.#write({ id, result });
  }

  #forward(message: RequestMessage): void {
    if (message.method === HANDSHAKE)
      throw new TabreinError(
        "protocol_error",
        "this connection has had its handshake",
        "open another to be another client",
      );
    if (this.#inFlight.has(message.id))
      throw new TabreinError(
        "protocol_error",
        "a request with this id is still in flight",
        "give each request its own id",
      );
    if (this.#inFlight.size >= LIMITS.requestsInFlight && message.method !== CANCEL) {
      throw new TabreinError(
        "limit_exceeded",
        `${LIMITS.requestsInFlight} requests are in flight on this connection`,
        "wait for answers before you send more",
      );
    }
    this.#inFlight.set(message.id, this.#log.begin(this.#name, message));
    const sent = this.#send(this.#number, { type: "request", connection: this.#number, frame: message });
    if (!sent) return;
    this.#sending++;
    this.#applyBackpressure();
    void sent.then(() => {
      this.#sending--;
      this.#applyBackpressure();
    });
  }

  #write(message: ServerMessage): void {
    if (!this.#socket.writable) return;
    if (this.#socket.writableLength > MAX_UNREAD_BYTES) this.#socket.destroy();
    else if (!this.#socket.write((this.#framing ?? new JsonLines()).encode(message))) this.#applyBackpressure();
  }

  /**
   * Stops reading from a client while it has too many unread replies, or while its last request is still being sent to
   * the extension.
   */
  #applyBackpressure(): void {
    const isBehind = this.#socket.writableLength > LIMITS.unreadBytes;
    if (isBehind !== this.#isBehind)
      void this.#send(this.#number, { type: "reading", connection: this.#number, isBehind });
    this.#isBehind = isBehind;
    if (this.#sending > 0 || isBehind) this.#socket.pause();
    else this.#socket.resume();
  }

  #closeWithError(id: RequestId | null, error: TabreinError): void {
    this.#write({ id, error: error.toWire() });
    // Discards the client's input for a moment before closing, because closing at once could make the client lose the
    // error.
    this.#socket.removeAllListeners("data").resume().end();
    setTimeout(() => this.#socket.destroy(), 500);
  }
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function shortText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value.slice(0, 128).toWellFormed() : undefined;
}

function turnIntoBytes(holder: unknown, [key = "", ...deeper]: string[]): void {
  if (!isRecord(holder)) return;
  const value = holder[key];
  if (deeper.length > 0) turnIntoBytes(value, deeper);
  else if (typeof value === "string") holder[key] = Buffer.from(value, "base64");
}
