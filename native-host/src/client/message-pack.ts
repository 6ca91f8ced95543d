import { Packr } from "msgpackr/pack";
import { Unpackr } from "msgpackr/unpack";
import { type Framing, MessageTooLarge } from "./framing.ts";

// Plain maps and no extension types, so that every MessagePack library can read it.
const packr = new Packr({ useRecords: false, variableMapSize: true, encodeUndefinedAsNil: true });
const unpackr = new Unpackr({ useRecords: false, mapsAsObjects: true, int64AsType: "number", structuredClone: false });

const HEADER_BYTES = 4;

/** MessagePack behind a 4-byte big-endian length. */
export class MessagePack implements Framing {
  readonly binary = true;
  #chunks: Buffer[] = [];
  #length = 0;
  /** The length of the message whose header has been read. */
  #bodyBytes: number | undefined;

  encode(message: unknown): Uint8Array {
    const body = packr.pack(message);
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt32BE(body.length);
    return Buffer.concat([header, body]);
  }

  *cut(chunk: Buffer, maxBytes: () => number): Generator<Buffer> {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    while (this.#length >= (this.#bodyBytes ?? HEADER_BYTES)) {
      if (this.#bodyBytes === undefined) {
        this.#bodyBytes = this.#take(HEADER_BYTES).readUInt32BE();
        if (this.#bodyBytes > maxBytes()) throw new MessageTooLarge();
      } else {
        const body = this.#take(this.#bodyBytes);
        this.#bodyBytes = undefined;
        yield body;
      }
    }
  }

  #take(bytes: number): Buffer {
    const [only] = this.#chunks;
    const all = only && this.#chunks.length === 1 ? only : Buffer.concat(this.#chunks);
    this.#chunks = bytes < all.length ? [all.subarray(bytes)] : [];
    this.#length -= bytes;
    return all.subarray(0, bytes);
  }

  decode(message: Buffer): unknown {
    return unpackr.unpack(message);
  }
}
