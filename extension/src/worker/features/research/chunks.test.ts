import fc from "fast-check";
import { expect, test } from "vitest";
import { inChunks, linesOfMarkdown, textOf } from "./chunks.ts";

test("chunks of any text lose and repeat nothing, and keep to their length", () => {
  const piece = fc.constantFrom("word ", "漢", "😀", "\n", "\n\n", "\n# Title\n\n", "\n```\n", "x".repeat(70));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 200, size: "max" }), (pieces) => {
      const chunks = inChunks(linesOfMarkdown(pieces.join(""), 50), 50).map(textOf);
      expect(chunks.join("").replace(/\s/g, "")).toBe(pieces.join("").replace(/\s/g, ""));
      expect(chunks.filter((chunk) => [...chunk].length > 50 || !chunk.isWellFormed())).toEqual([]);
    }),
    { seed: 1 },
  );
});
