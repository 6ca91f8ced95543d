import { z } from "zod";
import { defineCommand } from "../command.ts";
import { LIMITS } from "../limits.ts";
import { orElse } from "../print.ts";
import { Box, Bytes, PageResult, PlainTarget, Target, UsedTarget } from "../schemas.ts";
import { marked, OwnText } from "../secrecy.ts";
import { describeElement } from "../target.ts";
import { quote } from "../text.ts";
import { LOOK_TOKENS } from "../tokens.ts";

export const DEFAULT_MAX_TOKENS = 8000;

export const maxTokens = z
  .int()
  .refine((tokens) => tokens === 0 || tokens >= 50, "must be at least 50, or 0 for no cap")
  .optional()
  // Only declared, since the worker applies the one that suits the view.
  .meta({ default: DEFAULT_MAX_TOKENS })
  .describe(`Cap the outline, keeping what is on screen first. 0 is no cap. A look at the screen has ${LOOK_TOKENS}.`);

const Snapshot = PageResult.extend({
  text: z.string(),
  url: z.string(),
  title: z.string(),
  ref_count: z.int(),
  truncated: z.boolean(),
  next_cursor: OwnText.nullable(),
  snapshot_kind: z.enum(["full", "incremental"]),
  document_version: z.int(),
  removed_refs: z.array(OwnText),
});
export type Snapshot = Omit<z.output<typeof Snapshot>, "tab_id">;

export const snapshot = defineCommand({
  name: "snapshot",
  summary: "Show the whole page as an outline, with a ref for everything that can be used.",
  scope: "page",
  effect: "observe",
  params: {
    interactive: z.boolean().default(false).describe("Only what can be used, and the headings."),
    within: PlainTarget.optional().describe("Only this target."),
    incremental: z.boolean().default(false).describe("Only what has changed since it was last shown."),
    rest: z.boolean().default(false).describe("Only what has not been shown, such as the end of a long list."),
    screen: z.boolean().default(false).describe("Only what is on the screen, with a map of the rest."),
    max_depth: z.int().min(1).optional().describe("Only this many levels."),
    max_tokens: maxTokens,
    cursor: z.string().max(64).optional().describe("Continue a capped snapshot from its next_cursor."),
  },
  moreArgs: ["within"],
  result: Snapshot,
  print: ({ text, snapshot_kind: kind }) => [text || (kind === "full" ? "(the page shows nothing)" : "(no change)")],
  mcp: { everyday: ["rest", "within", "cursor"] },
});

export const find = defineCommand({
  name: "find",
  summary: "List the elements that match words or a target, each with its row. Does not wait for one.",
  scope: "page",
  effect: "observe",
  params: {
    query: z
      .string()
      .max(1000)
      .regex(/\S/, "must not be empty")
      .optional()
      .describe("Words in any order, or a pattern with *."),
    target: Target.optional(),
    limit: z.int().min(1).max(10_000).default(20).describe("List at most this many."),
  },
  args: ["query"],
  result: PageResult.extend({
    matches: z.array(
      UsedTarget.extend({
        value: z.string().optional(),
        states: z.array(OwnText).optional(),
        box: Box.describe("In the viewport, in CSS pixels."),
        row: z.string().optional().describe("The line of its row."),
        legend: z.string().optional().describe("Names the controls that `row` leaves out, since every row has them."),
      }),
    ),
    total: z.int(),
  }),
  print: ({ matches, total }) => [
    ...orElse(
      [
        ...new Set(
          matches.flatMap((match) =>
            [
              match.legend ?? [],
              match.row ??
                [
                  describeElement({ ...match, role: match.role === "generic" ? "" : match.role }),
                  match.value && `=${quote(match.value)}`,
                  ...(match.states ?? []),
                  // Only its place tells one without a name from the next.
                  !match.name && `at ${match.box.x},${match.box.y} ${match.box.width}x${match.box.height}`,
                ]
                  .filter(Boolean)
                  .join(" "),
            ].flat(),
          ),
        ),
      ],
      "no matches",
    ),
    total > matches.length && `… and ${total - matches.length} more; --limit shows them`,
  ],
  mcp: { everyday: ["query"] },
});

export const getHtml = defineCommand({
  name: "get-html",
  summary: "Get the HTML of the page or of an element, with secrets masked.",
  scope: "page",
  effect: "inspect",
  params: {
    target: Target.optional(),
    max_bytes: z
      .int()
      .min(1)
      .max(LIMITS.htmlBytes)
      .default(512 * 1024)
      .describe("Cut the HTML after this many bytes."),
  },
  args: ["target"],
  clientParams: { out: z.string().optional().describe("Write the HTML to this file.") },
  result: PageResult.extend({
    html: z.string(),
    truncated: z.boolean(),
    byte_size: z.int().describe("Before any cut."),
  }),
  files: {
    // The default cap saves an agent's tokens, which a file does not need.
    writes: { param: "out", field: "html", format: "text", impliedParams: () => ({ max_bytes: LIMITS.htmlBytes }) },
  },
  print: ({ path, html, truncated, byte_size: size }) => [
    path ?? html,
    truncated && `… cut; --max-bytes ${size} gets it all`,
  ],
  mcp: { rawText: true },
});

export const screenshot = defineCommand({
  name: "screenshot",
  summary: "Take a picture of the viewport, the full page or an element.",
  verb: "screenshot",
  scope: "page",
  effect: "observe",
  params: {
    target: Target.optional(),
    full_page: z
      .boolean()
      .default(false)
      .describe("The whole page, not just the viewport. It scrolls through it, and back."),
    annotate: z.boolean().default(false).describe("Draw the refs."),
    max_side: z
      .int()
      .min(16)
      .max(16_384)
      .default(1568)
      .describe("Scale down until the longer side has at most this many pixels."),
    format: z.enum(["png", "jpeg"]).optional().describe("By default png, or what the name of --out says."),
  },
  args: ["target"],
  moreArgs: ["out"],
  clientParams: {
    out: z.string().optional().describe("The file to write. By default a new one under $TABREIN_HOME/captures."),
  },
  bytes: "data",
  result: PageResult.extend({
    data: marked("revealed", Bytes),
    width: z.int(),
    height: z.int(),
    scale: z.number().describe("Picture pixels for each CSS pixel."),
    format: z.enum(["png", "jpeg"]),
    byte_size: z.int(),
  }),
  files: {
    writes: {
      param: "out",
      field: "data",
      format: "base64",
      defaultName: ({ format }) => `screenshot.${format}`,
      impliedParams: (path) => (/\.jpe?g$/i.test(path) ? { format: "jpeg" } : {}),
    },
  },
  mcp: { everyday: ["target", "full_page"], image: true },
});

export const evaluate = defineCommand({
  name: "evaluate",
  aliases: ["eval"],
  summary: "Run JavaScript in the page: an expression, or a function that is given the target. Awaits promises.",
  scope: "page",
  effect: "script",
  params: { expression: z.string().min(1).describe("The code."), target: Target.optional() },
  args: ["expression", "target"],
  result: PageResult.extend({ ok: z.literal(true), value: marked("revealed", z.unknown()) }),
  script: ({ expression }) => String(expression),
  print: ({ value }) => [JSON.stringify(value ?? null)],
  mcp: { everyday: ["expression", "target"] },
});

export const resize = defineCommand({
  name: "resize",
  summary: "Emulate a viewport size until the session ends. No window moves.",
  verb: "emulate",
  scope: "page",
  effect: "interact",
  params: {
    width: z.int().min(50).max(10_000).describe("In CSS pixels."),
    height: z.int().min(50).max(10_000).describe("In CSS pixels."),
    device_scale_factor: z.number().min(0.25).max(4).optional().describe("The device pixel ratio."),
  },
  args: ["width", "height"],
  result: PageResult.extend({ width: z.int(), height: z.int(), device_scale_factor: z.number() }),
});
