/** The lines of JSON on stdin. One that is too long is refused by its id, and the next are read as usual. */
import { parse } from "jsonc-parser";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { RequestId } from "#protocol/messages.ts";

export interface Oversized {
  id: RequestId | null;
  error: TabreinError;
}

const LINE_FEED = 0x0a;

/** Clients write the id before the params or after them, so this much of each end is kept. */
const END_BYTES = 1024;

export async function* inputLines(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer | Oversized> {
  let [pieces, length, head]: [Buffer[], number, Buffer | undefined] = [[], 0, undefined];
  function* finish(): Generator<Buffer | Oversized> {
    const line = Buffer.concat(pieces);
    if (head) yield oversized(head.toString(), line.toString());
    else if (line.some((byte) => byte > 0x20)) yield line;
    [pieces, length, head] = [[], 0, undefined];
  }
  for await (const chunk of input)
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LINE_FEED, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      pieces.push(piece);
      length += piece.length;
      if (length > LIMITS.messageBytes) {
        head ??= Buffer.concat(pieces, END_BYTES);
        pieces = [Buffer.concat(pieces.slice(-2)).subarray(-END_BYTES)];
      }
      if (end >= 0) yield* finish();
      start += piece.length + 1;
    }
  yield* finish();
}

function oversized(head: string, tail: string): Oversized {
  const last = /[,{]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*(?:,[^{}]*)?\}\s*$/.exec(tail)?.[1];
  const message = `a request has at most ${LIMITS.messageBytes / 2 ** 20} MiB`;
  return {
    id: parse(head)?.id ?? JSON.parse(last ?? "null"),
    error: new TabreinError("limit_exceeded", message, "send less at a time"),
  };
}
