import { z } from "zod";
import { defineCommand } from "../command.ts";
import { TabreinError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { PageResult, PlainTarget, Target } from "../schemas.ts";
import { plural, quote } from "../text.ts";

/** A reply with more would cost an agent more tokens than it has asked for. */
export const DEFAULT_MAX_ROWS = 500;

const TableResult = PageResult.extend({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.string())),
  row_count: z.int().describe("How many rows were read."),
  total_rows: z.int().nullable().describe("How many the table has. Null when that is not known."),
  complete: z.boolean().describe("When false, a note says what is missing and how to get it."),
});
export type TableResult = z.output<typeof TableResult>;

export const table = defineCommand({
  name: "table",
  summary:
    "Read a table, a grid or a list of like cards as rows. The target may wrap it or be in it, and is needed only if there are several.",
  verb: "read",
  scope: "page",
  effect: "interact",
  leastEffect: "observe",
  params: {
    target: Target.optional(),
    all: z.boolean().default(false).describe("Scroll through a table that draws or loads its rows as it is scrolled."),
    next: PlainTarget.optional().describe("The target to click for each further page."),
    max_rows: z
      .int()
      .min(1)
      .max(LIMITS.tableRows)
      .optional()
      .describe(`Stop after this many rows. By default ${DEFAULT_MAX_ROWS}, unless --all, --next or --out is given.`),
  },
  args: ["target"],
  moreArgs: ["out"],
  clientParams: { out: z.string().optional().describe("Write the rows to this .csv or .json file.") },
  defaultTimeoutMs: 120_000,
  result: TableResult,
  files: {
    writes: {
      param: "out",
      field: "rows",
      format: "table",
      impliedParams: (path) => {
        if (/\.(?:csv|json)$/i.test(path)) return { max_rows: LIMITS.tableRows };
        throw new TabreinError("invalid_params", `${quote(path, 200)} names no format`, "end it in .csv or .json");
      },
    },
  },
  print: ({ path, columns, rows, row_count: count, total_rows: total, complete }) => {
    const line = (cells: string[]): string => cells.map((cell) => quote(cell)).join(",");
    const counted = total !== null && total > count ? `${count} of ${total} rows` : plural(count, "row");
    return [
      `${counted}${complete ? "" : ", incomplete"}${path ? `: ${path}` : ""}`,
      columns.some(Boolean) && `columns: ${line(columns)}`,
      ...(path ? [] : rows.map(line)),
    ];
  },
  mcp: {
    summary:
      "Read a table, grid or list as rows. Of several, target anything in one. all scrolls a virtual one, next is its next-page control.",
    everyday: ["target", "all", "next", "out"],
    descriptions: { out: "A .csv or .json file." },
  },
});
