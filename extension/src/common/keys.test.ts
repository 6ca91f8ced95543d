import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TabreinError } from "#protocol/errors.ts";
import { clickModifier, parseChord } from "./keys.ts";

const SEEDED = { seed: 1, numRuns: 500 };

const codeOf = (work) => {
  try {
    work();
    return "accepted";
  } catch (error) {
    return error instanceof TabreinError ? error.code : error;
  }
};

describe("keys", () => {
  test("are read whatever the order, case and spelling of their modifiers", () => {
    const spellings = { Ctrl: "Control", SHIFT: "Shift", option: "Alt", Cmd: "Meta" };
    fc.assert(
      fc.property(
        fc.shuffledSubarray(Object.keys(spellings)),
        fc.constantFrom(["enter", "Enter"], ["Esc", "Escape"], ["F5", "F5"], ["+", "Equal"], ["k", "KeyK"]),
        (held, [typed, code]) => {
          expect(parseChord([...held, typed].join("+"), [], false)).toMatchObject({
            modifiers: held.map((name) => spellings[name]),
            key: { code },
          });
        },
      ),
      SEEDED,
    );
  });

  test("are either read or refused with a hint, whatever is typed", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom("+", " ", "a", "Ctrl", "😀", "constructor", "\n") }), (text) =>
        /^(accepted|invalid_params)$/.test(codeOf(() => parseChord(text, [], false))),
      ),
      SEEDED,
    );
  });

  test("mean Command on macOS where they edit text", () => {
    expect(["Ctrl+A", "Mod+K", "Ctrl+K"].map((keys) => parseChord(keys, [], true).modifiers)).toEqual([
      ["Meta"],
      ["Meta"],
      ["Control"],
    ]);
  });
});

test("a click with Ctrl is one with Meta on macOS", () => {
  expect([clickModifier("Ctrl", true), clickModifier("Ctrl", false), clickModifier("Shift", true)]).toEqual([
    "Meta",
    "Control",
    "Shift",
  ]);
});
