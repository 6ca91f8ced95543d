import { z } from "zod";
import { defineCommand } from "../command.ts";
import { Bytes, PageResult, PlainTarget, Target } from "../schemas.ts";

const cursor = {
  since: z.int().min(0).default(0).describe("Only what came after this next_since."),
  limit: z.int().min(1).max(1000).default(100).describe("List at most this many."),
};
const paged = { next_since: z.int(), truncated: z.boolean().describe("There is more, or older entries were dropped.") };

export const ConsoleEntry = z.object({
  seq: z.int(),
  at: z.string(),
  level: z.string(),
  kind: z.enum(["console", "exception", "browser"]),
  text: z.string(),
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
  everyday: ["since"],
  result: PageResult.extend({ entries: z.array(ConsoleEntry), ...paged }),
});

export const NetworkEntry = z.object({
  seq: z.int(),
  id: z.string(),
  at: z.string(),
  method: z.string(),
  url: z.string(),
  type: z.string(),
  state: z.enum(["pending", "finished", "failed"]),
  status: z.int().nullable(),
  duration_ms: z.number().optional(),
  size: z.int().optional().describe("Bytes that came over the network."),
  error: z.string().optional(),
});
export type NetworkEntry = z.output<typeof NetworkEntry>;

export const network = defineCommand({
  name: "network",
  summary: "List the page's requests, or get one's body.",
  scope: "page",
  effect: "inspect",
  params: {
    ...cursor,
    filter: z.string().min(1).optional().describe("A part of the address, a status, a type, or `failed`."),
    body: z.string().optional().describe("Get the headers and the response body of the request with this id."),
    as_har: z.boolean().default(false).describe("Give all that is listed as a HAR log too."),
  },
  everyday: ["since", "filter", "body"],
  wireOnly: ["as_har"],
  clientParams: { har: z.string().optional().describe("Write the requests to this HAR file.") },
  result: PageResult.extend({
    entries: z.array(NetworkEntry),
    ...paged,
    body: z.string().optional(),
    base64: z.boolean().optional(),
    request_headers: z.record(z.string(), z.string()).optional(),
    response_headers: z.record(z.string(), z.string()).optional(),
    har: z.unknown().optional(),
  }),
});

export const audit = defineCommand({
  name: "audit",
  summary: "Check the page's accessibility with axe-core.",
  scope: "page",
  effect: "inspect",
  params: { within: PlainTarget.optional().describe("Only this ref or CSS selector.") },
  defaultTimeoutMs: 60_000,
  result: PageResult.extend({
    violations: z.array(
      z.object({
        id: z.string(),
        impact: z.string().nullable(),
        help: z.string(),
        refs: z.array(z.string()),
        count: z.int(),
      }),
    ),
  }),
});

export const locators = defineCommand({
  name: "locators",
  summary: "List targets that name one element and nothing else, the most durable first.",
  scope: "page",
  effect: "observe",
  params: { target: Target },
  args: ["target"],
  result: PageResult.extend({ locators: z.array(Target) }),
});

const out = z.string().optional().describe("The file to write. By default a new one under $TABREIN_HOME/captures.");

export const pdf = defineCommand({
  name: "pdf",
  summary: "Print the page to a PDF.",
  scope: "page",
  effect: "observe",
  params: { landscape: z.boolean().default(false).describe("Turn the paper.") },
  clientParams: { out },
  bytes: "data",
  result: PageResult.extend({ data: Bytes, format: z.literal("pdf"), byte_size: z.int() }),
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
  result: PageResult.extend({ trace: z.string() }),
});
