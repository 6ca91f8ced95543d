/** One way to put frames on a socket. An instance serves one connection. */
export interface Framing {
  /** Whether frames can hold bytes as such. */
  readonly binary: boolean;
  encode(frame: unknown): string | Uint8Array;
  /** The frames that this chunk completes, not yet decoded. Throws `MessageTooLarge` as soon as that is certain. */
  cut(chunk: Buffer, maxBytes: () => number): Iterable<Buffer>;
  decode(frame: Buffer): unknown;
}

export class MessageTooLarge extends Error {}

const LINE_FEED = 0x0a;

export class JsonLines implements Framing {
  readonly binary = false;
  #chunks: Buffer[] = [];
  #length = 0;

  encode(frame: unknown): string {
    return `${JSON.stringify(frame)}\n`;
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

  decode(frame: Buffer): unknown {
    return JSON.parse(new TextDecoder().decode(frame));
  }
}
