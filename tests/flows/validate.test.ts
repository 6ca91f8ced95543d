import { expect, test } from "vitest";
import { runCli } from "../harness/cli.ts";
import { folderWith } from "../harness/folder.ts";

const validate = (content, ...more) =>
  runCli(["flow", "validate", "f.yaml", "--json", ...more], { cwd: folderWith({ "f.yaml": content }) });

test.for([
  ["steps:\n  - reload\n  - clik: { target: a }", /^f.yaml:3: .*no step "clik"/, /did you mean click/],
  ["steps:\n  - fill:\n      target: a\n      valeu: x", /^f.yaml:4: /, /did you mean value/],
  ["steps:\n  - click:\n      target:\n        lable: x", /^f.yaml:4: /, /did you mean label/],
  ["steps:\n  - navigate: { url: a.com, wait_until: laod }", /^f.yaml:2: /, /did you mean load/],
  ["name: x\nstep: []", /^f.yaml:2: /, /did you mean steps/],
  [
    "steps:\n  - reload\nassertions:\n  - { target: a, visibel: true }",
    /^f.yaml:4: assertion 1/,
    /did you mean visible/,
  ],
  ["steps:\n  - fill: { target: a, value: {{task}} }", /^f.yaml:2: a variable/, /in quotes/],
  ["steps:\n  - navigate:\n      url: {{site}}/path", /^f.yaml:3: a variable/, /in quotes/],
  ["steps:\n  - fill:\n      target: a\n      value: #1", /^f.yaml:4: /, /# begins a comment/],
  ["steps:\n  - fill: { target: a, value: “x” }", /^f.yaml:2: .*curly/, /straight/],
  ["steps:\n\t- reload", /^f.yaml:2: /, /spaces/],
  ["timeout: soon\nsteps: [reload]", /^f.yaml:1: .*duration/, /500ms/],
  ["```yaml\nsteps: [reload]\n```", /^f.yaml:1: .*fence/, /remove/],
  ["name:\u00a0x\nsteps: [reload]", /^f.yaml:1: .*no-break/, /plain space/],
  ["steps:\r  - reload\r  - clik", /^f.yaml:3: /, /did you mean click/],
  ["steps:\n  - fill:\n      target: a\n      value: Order #12", /^f.yaml:4: # begins a comment/, /in quotes/],
  ["steps:\n  - fill:\n      target: a\n      value: !Secret 1", /^f.yaml:4: ! begins a YAML tag/, /in quotes/],
  ["steps:\n  - fill: { target: a, value: 1,200 }", /^f.yaml:2: /, /a comma ends a value/],
  ['steps:\n  - screenshot: { out: "C:\\Users\\a.png" }', /^f.yaml:2: a backslash/, /single quotes/],
  ['{\n  "name": "x", // mine\n  "steps": ["reload"]\n}', /^f.yaml:2: \/\/ does not/, /with #/],
  ["", /^f.yaml:1: /, /steps/],
  [Buffer.from("\ufeffsteps: [reload]", "utf16le"), /not UTF-8/, /save it as UTF-8/],
])("names the line and the fix of a mistake: %j", async ([content, message, hint]) => {
  expect((await validate(content)).json).toMatchObject({
    code: "invalid_params",
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
});

test("needs no browser, names the variables, and refuses a flow past the limit", async () => {
  const flow = 'name:\nsteps:\n  - navigate: "{{site}}"\n  - wait_ms: "{{pause}}"';
  expect((await validate(flow)).json).toMatchObject({ valid: true, name: "f", steps: 2, variables: ["site", "pause"] });
  expect((await validate(flow, "--var", "sitee=x")).json.hint).toContain("did you mean sitee");
  expect((await validate(`steps:\n${"  - reload\n".repeat(5001)}`)).json.code).toBe("limit_exceeded");
});

test("a variable can give a count", async () => {
  const flow = 'steps:\n  - assert: { target: li, count: "{{rows}}" }';
  expect((await validate(flow, "--var", "rows=3")).json.valid).toBe(true);
  expect((await validate(flow, "--var", "rows=three")).json.message).toContain("expected number");
});

test.for(
  [
    ["no end", undefined, "has more than 4194304 bytes"],
    ["many keys", Array.from({ length: 350_000 }, (_, key) => `k${key}: 1\n`).join(""), "more than 200 keys"],
    ["deep nesting", `steps: ${"[".repeat(100_000)}`, "nest deeper than 64 levels"],
    ["an alias inside itself", "steps: &all\n  - click: *all\n", "would nest without end"],
  ]
    .filter(([, text]) => text || process.platform !== "win32")
    .map(([name, text, limit]) => ({ name, text, limit })),
)("refuses a file with $name, and names the limit", async ({ text, limit }) => {
  const cwd = folderWith({ "flow.yaml": text ?? "" });
  expect((await runCli(["flow", "validate", text ? "flow.yaml" : "/dev/zero"], { cwd })).stderr).toContain(limit);
});
