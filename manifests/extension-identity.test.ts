import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { EXTENSION_ID, EXTENSION_KEY } from "./extension-identity.ts";

test("the extension's id is the one that its key gives", () => {
  const hex = createHash("sha256").update(EXTENSION_KEY, "base64").digest("hex").slice(0, 32);
  expect(hex.replace(/./g, (digit) => "abcdefghijklmnop"[Number.parseInt(digit, 16)])).toBe(EXTENSION_ID);
});
