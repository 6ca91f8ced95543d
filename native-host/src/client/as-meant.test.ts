import { expect, test } from "vitest";
import { COMMANDS } from "#protocol/commands/index.ts";
import { asMeant } from "./as-meant.ts";

const read = (name, args) =>
  asMeant(
    COMMANDS.find((command) => command.name === name),
    args,
  );

test.for([
  ["tab select", { tab_id: "123" }, { tab_id: 123 }],
  ["read", { chunk: "2", new: "true", within: null }, { chunk: 2, new: true }],
  ["fill", { ref: "e1", text: 42 }, { target: "e1", value: "42" }],
  ["fill", { target: "e1", value: "null" }, { target: "e1", value: "null" }],
  ["select", { selector: "#a", value: "2" }, { target: "#a", values: ["2"] }],
  ["select", { target: "#a", values: "1.50" }, { target: "#a", values: ["1.50"] }],
  ["select", { target: "#a", values: '["S", 2]' }, { target: "#a", values: ["S", "2"] }],
  ["click", { target: '{"role":"button","ref":null}' }, { target: { role: "button" } }],
  ["wait-for", { text: "Saved" }, { target: { text: "Saved" } }],
  ["fill", { label: "Name", text: "Ann" }, { target: { label: "Name" }, value: "Ann" }],
  ["route add", { pattern: "*", body: { a: null } }, { pattern: "*", body: { a: null } }],
  ["flow", { steps: [{ press: { key: 1, target: null } }] }, { steps: [{ press: { key: "1" } }] }],
])("reads %s %j as it is meant", ([name, args, meant]) => expect(read(name, args)).toEqual(meant));
