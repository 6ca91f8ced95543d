import { expect, test } from "vitest";
import { parse } from "yaml";
import { hasServer, withoutServer, withServer } from "./text-settings.ts";

const AT = ["mcp_servers", "tabrein"];
const SERVER = { command: 'C:\\a "b": #c', args: ["mcp"] };

test.for([
  "",
  "# Only a comment",
  "\ufeffmodel: x # mine\r\n",
  "mcp_servers:\nmodel: x\n",
  "mcp_servers: # mine\n    # first\n    other:\n        command: x\nmodel:   'x'\n",
  "notes: |\n  mcp_servers:\n",
])("adds a server to the YAML %j, and takes it out again", (before) => {
  const { text, added } = withServer("yaml", before, AT, SERVER);
  const { mcp_servers: servers, ...rest } = parse(before) ?? {};
  expect(parse(text)).toEqual({ ...rest, mcp_servers: { ...servers, tabrein: SERVER } });
  expect(withoutServer("yaml", text, AT, { added, value: SERVER })).toBe(before);
});

test.for([
  ["toml", "enabled = false\n"],
  ["toml", '\n[mcp_servers.tabrein.tools.click]\napproval_mode = "prompt"\n'],
  ["yaml", "    timeout: 5\n"],
  ["yaml", "  other:\n    command: x\n"],
])("takes no lines out of %s on which the person's %j depends", ([format, theirs]) => {
  const { text, added } = withServer(format, "", AT, SERVER);
  expect(withoutServer(format, text + theirs, AT, { added, value: SERVER })).toBeUndefined();
});

test("keeps a table that came later on a line of its own", () => {
  const { text, added } = withServer("toml", 'model = "x"', AT, SERVER);
  expect(withoutServer("toml", `${text}[tui]\n`, AT, { added, value: SERVER })).toBe('model = "x"\n[tui]\n');
});

test.for([
  ['[ mcp_servers."tabrein" ]', true],
  ['[mcp_servers]\ntabrein = { command = "x" }', true],
  ['mcp_servers.tabrein.command = "x"', true],
  ['[projects."/src/tabrein"]\n[mcp_servers.tabrein-old]\n# [mcp_servers.tabrein]', false],
])("tells whether the TOML %j has the server", ([text, has]) => {
  expect(hasServer("toml", text, AT)).toBe(has);
});
