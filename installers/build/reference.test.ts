import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { VERSION } from "#protocol/version.ts";
import { reference } from "./reference.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("docs/reference.md is what `npm run docs` writes", () => {
  expect(read("docs/reference.md")).toBe(reference());
});

test("the package and the protocol have one version", () => {
  expect(JSON.parse(read("package.json")).version).toBe(VERSION);
});
