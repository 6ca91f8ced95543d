import fc from "fast-check";
import { expect, test } from "vitest";
import { PART_LENGTH, PartJoiner, PartSender, split } from "./parts.ts";

test("messages come back whole however they are cut and interleaved, with no part ending in half a character", () => {
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: "binary" }), { maxLength: 4 }),
      fc.integer({ min: 1, max: 9 }),
      fc.infiniteStream(fc.nat()),
      (texts, length, turns) => {
        const queues = texts.map((text, number) => [
          ...split(JSON.stringify({ type: "x", number, text }), number, length),
        ]);
        const joiner = new PartJoiner();
        const joined = [];
        for (let open = queues; open.length > 0; open = open.filter((queue) => queue.length > 0)) {
          const part = open[turns.next().value % open.length].shift();
          expect(part.text.isWellFormed()).toBe(true);
          const whole = joiner.take(part);
          if (whole) joined[whole.number] = whole.text;
        }
        expect(joined).toEqual(texts);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("a large message keeps its lane's order, lets other lanes pass, and fits the native port", async () => {
  const joiner = new PartJoiner();
  const arrived = [];
  const post = (message) => {
    expect(new Blob([JSON.stringify(message)]).size).toBeLessThan(2 ** 20);
    arrived.push(joiner.take(message)?.type);
  };
  const sender = new PartSender(post, async () => {});
  await Promise.all([
    sender.send(1, { type: "large", text: '語"'.repeat(PART_LENGTH * 2) }),
    sender.send(1, { type: "behind" }),
    sender.send(2, { type: "beside" }),
  ]);
  expect(arrived.filter(Boolean)).toEqual(["beside", "large", "behind"]);
});
