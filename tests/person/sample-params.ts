import { z } from "zod";

/**
 * Params with which a command does its work, by their names. A command that requires a param that is not here fails the
 * tests that go through every definition, and then needs a value here.
 */
export function sampleParams(command, values) {
  const known = { ...SAMPLES, ...values, ...values.for?.[command.name] };
  const { shape } = command.schema;
  const isWanted = (name) =>
    ["session_id", "target", "query"].includes(name) || !z.safeParse(shape[name], undefined).success;
  const params = Object.keys(shape)
    .filter(isWanted)
    .map((name) => {
      if (!(name in known)) throw new Error(`${command.name} needs a sample value for ${name}`);
      return [name, known[name]];
    });
  return { ...Object.fromEntries(params), ...SPECIAL[command.name], ...values.for?.[command.name] };
}

const SAMPLES = {
  target: "#field",
  text: "x",
  key: "a",
  sites: "example.com",
  values: ["one"],
  files: [{ name: "a.txt", data: "" }],
  expression: "(record('script'), document.title)",
  query: "go",
  what: "text",
  fields: [{ target: "#field", value: "x" }],
  steps: ["#field=x", "#go"],
  sub: "typescript",
  width: 900,
  height: 700,
  prompt: "Well?",
  duration_ms: 1,
  rpc_id: "none",
  pattern: "/mocked",
  topic: "topic",
  file: "data.txt",
  record: "a line",
  flow: { steps: [{ snapshot: {} }, { click: { target: "#go" } }] },
};

/** What the names alone do not give. */
const SPECIAL = {
  fill: { value: "x" },
  click: { target: "#go", page_update: "delta" },
  paste: { text: "x" },
  drag: { to: "#go" },
  select: { target: "select" },
  check: { target: "#box" },
  uncheck: { target: "#box" },
  upload: { target: "#file" },
  download: { target: "#download" },
  get: { target: "#go" },
  find: { target: undefined },
  "get-html": { target: undefined },
  table: { target: undefined },
  evaluate: { target: undefined },
  assert: { target: undefined, url_matches: "." },
  cookies: { reveal: true },
  storage: { reveal: true },
  "route add": { status: 500 },
  "proxy set": { url: "http://127.0.0.1:9" },
  "reddit thread": { url: "/comments/a1" },
};
