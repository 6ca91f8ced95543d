import { Command } from "commander";
import { expect, test } from "vitest";
import { commandRows } from "../../installers/build/command-rows.ts";
import { withCommandFirst } from "../../native-host/src/cli/command-words.ts";
import { declareFields } from "../../native-host/src/cli/flags.ts";

const rows = commandRows();

function read(line) {
  const argv = withCommandFirst(
    line.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, "")),
    rows,
  );
  const row = rows.find(({ name }) => `${argv.join(" ")} `.startsWith(`${name} `));
  const command = new Command().exitOverride();
  const readParams = declareFields(command, row);
  command.parse(argv.slice(row.name.split(" ").length), { from: "user" });
  return { [row.name]: readParams() };
}

const e1 = { ref: "e1" };

test.for([
  ["fill e1 hello", { fill: { target: e1, value: "hello" } }],
  ["fill --label Name 'Ann O'", { fill: { target: { label: "Name" }, value: "Ann O" } }],
  ["fill label=Name #1", { fill: { target: { label: "Name" }, value: "#1" } }],
  ["type e1 example.com", { type: { target: e1, text: "example.com" } }],
  ["type --target e1 --value e2", { type: { target: e1, text: "e2" } }],
  ["paste @e1 'a table for two'", { paste: { target: { ref: "@e1" }, text: "a table for two" } }],
  ["type e1 @ann", { type: { target: e1, text: "@ann" } }],
  ["type e4 label=Move", { type: { target: { label: "Move" }, text: "e4" } }],
  ["press e1 Enter", { press: { target: e1, key: "Enter" } }],
  ["press #q Enter", { press: { target: { css: "#q" }, key: "Enter" } }],
  ["select e1 S M", { select: { target: e1, values: ["S", "M"] } }],
  ["drag e1 e2", { drag: { target: e1, to: "e2" } }],
  ["scroll down", { scroll: { direction: "down" } }],
  ["scroll up e1", { scroll: { target: e1, direction: "up" } }],
  ["screenshot out.png --full", { screenshot: { out: "out.png", full_page: true } }],
  ["screenshot e1 ./img.png", { screenshot: { target: e1, out: "./img.png" } }],
  [`click 'button "Save"'`, { click: { target: { role: "button", name: "Save" } } }],
  ["--session a goto a.test", { navigate: { url: "a.test", session_id: "a" } }],
  ["eval 1 -s a", { evaluate: { expression: "1", session_id: "a" } }],
  ["type label=Name Ann", { type: { text: "Ann", target: { label: "Name" } } }],
  ["back", { "navigate-back": {} }],
  ["browser_tab_create a.test", { "tab create": { url: "a.test" } }],
  ["tabs", { "tab list": {} }],
  ["dblclick e1", { click: { target: e1, click_count: 2 } }],
  ["wait 500", { "wait-ms": { duration_ms: 500 } }],
  ["wait e1 --timeout 500", { "wait-for": { target: e1, timeout_ms: 500 } }],
  ["session stop --session a", { "session stop": { session_id: "a" } }],
])("reads `%s` as it is meant", ([line, meant]) => expect(read(line)).toEqual(meant));

test.for([
  ["type e4 #move", { type: { text: "e4", target: { css: "#move" } } }],
  ["type e4 input", { type: { text: "e4", target: { css: "input" } } }],
  ["type e4 e1", { type: { text: "e4", target: e1 } }],
  ["type e4 --label Move", { type: { text: "e4", target: { label: "Move" } } }],
  ["press # my-field", { press: { key: "#", target: { css: "my-field" } } }],
  ["screenshot div.png", { screenshot: { target: { css: "div.png" } } }],
  ["scroll --direction up footer", { scroll: { target: { css: "footer" }, direction: "up" } }],
  ["click [data-x=y]", { click: { target: { css: "[data-x=y]" } } }],
])("keeps the meaning of `%s`", ([line, meant]) => expect(read(line)).toEqual(meant));

test.for([
  ["fill e1 Ann Okafor", "in quotes"],
  ["fill e1 --text hello", "tabrein fill TARGET --value VALUE"],
  ["click #a --text b", "give one"],
  ["screenshot #a --text b", "give one"],
  ["scroll e1 down 500", "tabrein scroll TARGET --direction DIRECTION"],
  ["fill --value x", "PowerShell"],
])("refuses `%s`, and shows the right call", ([line, hint]) =>
  expect(() => read(line)).toThrow(expect.objectContaining({ hint: expect.stringContaining(hint) })),
);

test("can declare the flags of every command", () => {
  for (const row of rows.filter(({ ownCli }) => !ownCli))
    expect(declareFields(new Command(), row)).toBeTypeOf("function");
});
