import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { JsonLines, MessageTooLarge } from "./framing.ts";
import { MessagePack } from "./message-pack.ts";

const value = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    fc.integer(),
    fc.boolean(),
    fc.constant(null),
    fc.string({ unit: "grapheme" }),
    fc.array(tie("any")),
    fc.record({ a: tie("any"), "b\n": tie("any") }),
  ),
})).any;

describe.for([JsonLines, MessagePack].map((Framing) => [Framing.name, Framing]))("%s", ([, Framing]) => {
  test("gives back the messages, wherever the stream is cut", () => {
    fc.assert(
      fc.property(
        fc.array(fc.record({ params: value })),
        fc.infiniteStream(fc.integer({ min: 1, max: 40 })),
        (messages, sizes) => {
          const framing = new Framing();
          const read = [];
          for (
            let rest = Buffer.concat(messages.map((message) => Buffer.from(framing.encode(message))));
            rest.length > 0;
          ) {
            const size = sizes.next().value;
            for (const bytes of framing.cut(rest.subarray(0, size), () => 1e6)) read.push(framing.decode(bytes));
            rest = rest.subarray(size);
          }
          expect(read).toEqual(messages);
        },
      ),
      { seed: 1, numRuns: 200 },
    );
  });

  test("refuses a message that is too large before all of it has come", () => {
    const framing = new Framing();
    const start = Buffer.from(framing.encode({ text: "x".repeat(1000) })).subarray(0, 200);
    expect(() => [...framing.cut(start, () => 100)]).toThrow(MessageTooLarge);
  });
});
