import { expect, test } from "vitest";
import { parseChord } from "../../common/keys.ts";
import { keyDown } from "./keyboard.ts";

test("editing shortcuts carry their command on macOS, and only there", () => {
  const commands = (keys, mac) => {
    const { key, modifiers } = parseChord(keys, [], mac);
    return keyDown(key, modifiers, mac).commands;
  };
  expect([commands("Ctrl+A", true), commands("Shift+Cmd+Z", true), commands("Ctrl+A", false)]).toEqual([
    ["selectAll"],
    ["redo"],
    undefined,
  ]);
});
