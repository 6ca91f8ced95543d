import { on } from "node:events";
import type { Socket } from "node:net";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { HANDSHAKE, type RequestMessage } from "#protocol/messages.ts";
import { type Framing, JsonLines } from "../client/framing.ts";
import { MessagePack } from "../client/message-pack.ts";
import { asRequest } from "../relay/request-shape.ts";

/** Reads a connection's first request and no more: what was pipelined behind it stays in the paused socket. */
export class FirstMessage {
  /** The framing that the client chose, which the reply has to use. */
  framing: Framing = new JsonLines();
  readonly #socket: Socket;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  async read(): Promise<RequestMessage> {
    const request = await this.#cut().catch(() => undefined);
    if (request?.method === HANDSHAKE) return request;
    throw new TabreinError("protocol_error", "the first message is not a handshake", `send ${HANDSHAKE} first`);
  }

  async #cut(): Promise<RequestMessage | undefined> {
    const chunks: Buffer[] = [];
    const signal = AbortSignal.timeout(LIMITS.handshakeMs);
    for await (const _ of on(this.#socket, "readable", { signal, close: ["close"] })) {
      const chunk: Buffer | null = this.#socket.read();
      if (!chunk) continue;
      // A web page can only send an HTTP request. Its first bytes read as a MessagePack length of about a gigabyte, so
      // it is refused.
      if (chunks.length === 0 && chunk.toString("latin1", 0, 1) !== "{") this.framing = new MessagePack();
      chunks.push(chunk);
      const [message] = this.framing.cut(chunk, () => LIMITS.handshakeBytes);
      if (!message) continue;
      // A message has four bytes of length before it, or a line feed after it.
      this.#socket.unshift(Buffer.concat(chunks).subarray(message.length + (this.framing.binary ? 4 : 1)));
      return asRequest(this.framing.decode(message));
    }
    return undefined;
  }
}
