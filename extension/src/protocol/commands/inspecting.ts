import { z } from "zod";
import { defineCommand } from "../command.ts";
import { formatDuration } from "../duration.ts";
import { LIMITS } from "../limits.ts";
import { orElse, printPath } from "../print.ts";
import { Bytes, PageResult, PlainTarget, Target } from "../schemas.ts";
import { marked, OwnText } from "../secrecy.ts";
import type { Target as TargetFields } from "../target.ts";
import { clip, plural, quote } from "../text.ts";

const cursor = {
  since: z.int().min(0).default(0).describe("Only what came after this next_since."),
  limit: z.int().min(1).max(1000).default(100).describe("List at most this many."),
  page: z.boolean().default(false).describe("Only the current page's, and the latest if there are too many."),
};
const paged = {
  next_since: z.int(),
  truncated: z.boolean().describe("There is more, or older entries were left out."),
};

export const ConsoleEntry = z.object({
  seq: z.int(),
  at: OwnText,
  level: OwnText,
  kind: z.enum(["console", "exception", "browser"]),
  text: marked("captured", z.string()),
  url: z.string(),
  line: z.int().optional(),
});
export type ConsoleEntry = z.output<typeof ConsoleEntry>;

export const consoleLog = defineCommand({
  name: "console",
  summary: "List the page's console messages and uncaught errors.",
  scope: "page",
  effect: "inspect",
  params: cursor,
  result: PageResult.extend({ entries: z.array(ConsoleEntry), ...paged }),
  print: (result) => [...orElse(result.entries.map(messageLine), "no messages"), cursorLine(result)],
  mcp: { everyday: ["page", "since"] },
});

export const NetworkEntry = z.object({
  seq: z.int(),
  id: OwnText,
  at: OwnText,
  method: z.string(),
  url: marked("captured", z.string()),
  type: OwnText,
  state: z.enum(["pending", "finished", "failed"]),
  status: z.int().nullable(),
  duration_ms: z.number().optional(),
  size: z.int().optional().describe("Bytes that came over the network."),
  error: z.string().optional(),
});
export type NetworkEntry = z.output<typeof NetworkEntry>;

export const MAX_BODY = 1024 * 1024;

const Headers = marked("captured", z.record(z.string(), z.string()));

export const network = defineCommand({
  name: "network",
  summary: "List the page's requests, or get one's body.",
  scope: "page",
  effect: "inspect",
  params: {
    ...cursor,
    filter: z
      .string()
      .min(1)
      .optional()
      .describe("A part of the address, a status, a type, a method, `failed` or `cancelled`."),
    body: z.string().optional().describe("Get the headers and both bodies of the request with this id."),
    as_har: z.boolean().default(false).describe("Give all that is listed as a HAR log too."),
  },
  wireOnly: ["as_har"],
  clientParams: { har: z.string().optional().describe("Write the requests to this HAR file.") },
  result: PageResult.extend({
    entries: z.array(NetworkEntry),
    ...paged,
    body: marked("captured", z.string(), { bytesIf: "base64", maxLength: MAX_BODY }).optional(),
    base64: z.boolean().optional(),
    request_headers: Headers.optional(),
    request_body: marked("sent", z.string(), { maxLength: 20_000 }).optional(),
    response_headers: Headers.optional(),
    har: marked("captured", z.unknown()).optional(),
  }),
  files: {
    writes: {
      param: "har",
      field: "har",
      format: "json",
      impliedParams: () => ({ limit: LIMITS.bufferedEntries, as_har: true }),
    },
  },
  print: (result) => {
    if (result.path) return [`${result.path}: ${plural(result.entries.length, "request")}`];
    const requests = orElse(result.entries.map(requestLine), "no requests");
    if (result.body === undefined) return [...requests, cursorLine(result)];
    return [
      ...requests,
      `request headers ${JSON.stringify(result.request_headers)}`,
      result.request_body !== undefined && `request body ${quote(result.request_body, Number.POSITIVE_INFINITY)}`,
      `response headers ${JSON.stringify(result.response_headers)}`,
      `body${result.base64 ? " in base64" : ""}${result.truncated ? ", cut" : ""}:`,
      result.body,
    ];
  },
  mcp: { everyday: ["page", "filter", "body"], rawText: true },
});

export const audit = defineCommand({
  name: "audit",
  summary: "Check the page's accessibility with axe-core.",
  scope: "page",
  effect: "inspect",
  params: { within: PlainTarget.optional().describe("Only this target.") },
  defaultTimeoutMs: 60_000,
  result: PageResult.extend({
    violations: z.array(
      z.object({
        id: z.string(),
        impact: z.string().nullable(),
        help: z.string(),
        refs: z.array(OwnText),
        count: z.int(),
      }),
    ),
  }),
  print: ({ violations }) =>
    orElse(
      violations.map(
        ({ impact, id, help, refs, count }) => `${impact ?? "unrated"} ${id}: ${help} (${count}) ${refs.join(" ")}`,
      ),
      "no violations",
    ),
});

const Words = z.string().optional();

/** A target without others in it. */
const Locator: z.ZodType<TargetFields> = z.object({
  ...{ ref: z.any().optional(), css: Words, role: Words, name: Words, label: Words, placeholder: Words },
  ...{ text: Words, test_id: Words, exact: z.boolean().optional(), within: Words, has_text: Words },
});

export const locators = defineCommand({
  name: "locators",
  summary: "List targets that name one element and nothing else, the most durable first.",
  scope: "page",
  effect: "observe",
  params: { target: Target },
  args: ["target"],
  result: PageResult.extend({ locators: marked("reusable", z.array(Locator)) }),
  print: (result) =>
    orElse(
      result.locators.map((target) => JSON.stringify(target)),
      "no locator names it alone",
    ),
});

const out = z.string().optional().describe("The file to write. By default a new one under $TABREIN_HOME/captures.");

export const pdf = defineCommand({
  name: "pdf",
  summary: "Print the page to a PDF.",
  verb: "screenshot",
  scope: "page",
  effect: "observe",
  params: { landscape: z.boolean().default(false).describe("Turn the paper.") },
  moreArgs: ["out"],
  clientParams: { out },
  bytes: "data",
  result: PageResult.extend({ data: marked("revealed", Bytes), format: z.literal("pdf"), byte_size: z.int() }),
  files: { writes: { param: "out", field: "data", format: "base64", defaultName: () => "page.pdf" } },
  print: printPath,
});

export const traceStart = defineCommand({
  name: "trace start",
  summary: "Start a performance trace of the tab.",
  scope: "page",
  effect: "inspect",
  params: {},
  result: PageResult.extend({ tracing: z.literal(true) }),
});

export const traceStop = defineCommand({
  name: "trace stop",
  summary: "End the trace, and write a file for the Performance panel of DevTools.",
  scope: "page",
  effect: "inspect",
  params: {},
  clientParams: { out },
  defaultTimeoutMs: 120_000,
  result: PageResult.extend({ trace: marked("captured-json", z.string()) }),
  files: { writes: { param: "out", field: "trace", format: "text", defaultName: () => "trace.json", onlyOnce: true } },
  print: printPath,
});

function messageLine({ level, kind, text, url, line }: ConsoleEntry): string {
  return [kind === "exception" ? "uncaught" : level, quote(text), url && `${clip(url, 200)}${line ? `:${line}` : ""}`]
    .filter(Boolean)
    .join(" ");
}

function requestLine({ id, method, url, type, state, status, error, duration_ms: ms, size }: NetworkEntry): string {
  const outcome = state === "finished" ? status : [status, state, error].filter(Boolean).join(" ");
  return [id, method, clip(url, 300), outcome, type, ms !== undefined && formatDuration(ms), size && `${size}B`]
    .filter(Boolean)
    .join(" ");
}

function cursorLine({ next_since: since, truncated }: { next_since: number; truncated: boolean }): string {
  return `next: since ${since}${truncated ? " (not all are listed)" : ""}`;
}
