/** One way to encode and delimit messages on a socket. An instance serves one connection. */
export interface Framing {
  /** Whether messages can hold raw bytes. */
  readonly binary: boolean;
  encode(message: unknown): string | Uint8Array;
  /** The messages that this chunk completes, not yet decoded. Throws `MessageTooLarge` as soon as that is certain. */
  cut(chunk: Buffer, maxBytes: () => number): Iterable<Buffer>;
  decode(message: Buffer): unknown;
}

export class MessageTooLarge extends Error {}

const LINE_FEED = 0x0a;

export class JsonLines implements Framing {
  readonly binary = false;
  #chunks: Buffer[] = [];
  #length = 0;

  encode(message: unknown): string {
    return `${JSON.stringify(message)}\n`;
  }

  *cut(chunk: Buffer, maxBytes: () => number): Generator<Buffer> {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LINE_FEED, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      this.#chunks.push(piece);
      this.#length += piece.length;
      if (this.#length > maxBytes()) throw new MessageTooLarge();
      if (end < 0) return;
      const line = Buffer.concat(this.#chunks);
      this.#chunks = [];
      this.#length = 0;
      start = end + 1;
      if (line.some((byte) => byte > 0x20)) yield line;
    }
  }

  decode(message: Buffer): unknown {
    return JSON.parse(new TextDecoder().decode(message));
  }
}
