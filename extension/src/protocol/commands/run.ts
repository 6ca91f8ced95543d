import { z } from "zod";
import { defineCommand } from "../command.ts";
import { TabreinError } from "../errors.ts";
import { printWritten } from "../print.ts";
import { actionParams, SnapshotDelta, TabEvents } from "../schemas.ts";
import { plural, quote } from "../text.ts";

export const run = defineCommand({
  name: "run",
  summary: "Run a script with Playwright's names, or a recipe. Each of its steps is an ordinary command.",
  scope: "session",
  effect: "none",
  params: {
    script: z.string().min(1).optional().describe("A file, - for stdin, or the name of a recipe."),
    code: z.string().optional().describe("The body of an async function, which has `page`, `vars` and `input`."),
    vars: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
      .meta({ kind: "variables" })
      .optional()
      .describe("A value for `vars`."),
    input: z
      .union([z.string(), z.array(z.unknown())])
      .optional()
      .describe("A .csv or .json file, which becomes `input`. The library and MCP also take the rows."),
    save: z.string().optional().describe("If it succeeds, keep it as a recipe of this name."),
    about: z.string().optional().describe("What the recipe does, for whoever opens its site next."),
    page_update: actionParams.page_update,
    dialog: actionParams.dialog,
  },
  args: ["script"],
  flags: { vars: "var" },
  clientParams: {
    out: z.string().optional().describe("Write the value to this .csv or .json file."),
    workspace: z
      .string()
      .optional()
      .describe("The folder with the recipes and the files to upload. By default the working directory."),
  },
  defaultTimeoutMs: 10 * 60 * 1000,
  result: TabEvents.extend({
    value: z.unknown(),
    logs: z.array(z.string()),
    steps: z.int(),
    navigated_to: z.string().optional(),
    snapshot_delta: SnapshotDelta.optional(),
    recipe: z.string().optional().describe("The file that it was saved as."),
  }),
  runsScript: true,
  hasProof: true,
  files: {
    writes: {
      param: "out",
      field: "value",
      format: "value",
      onlyOnce: true,
      impliedParams: (path) => {
        if (/\.(?:csv|json)$/i.test(path)) return {};
        throw new TabreinError("invalid_params", `${quote(path, 200)} names no format`, "end it in .csv or .json");
      },
    },
  },
  print: ({ steps, logs, value, path, recipe, navigated_to: url, snapshot_delta: delta }) => [
    `ok, ${plural(steps, "step")}${url ? ` (navigated to ${url})` : ""}`,
    ...printWritten([...logs, ...(value === undefined || value === null ? [] : [value])]),
    path && `the value is in ${path}`,
    recipe && `saved as ${recipe}`,
    delta?.text,
  ],
  mcp: {
    summary:
      "Run many steps in one call. code is an async function's body with Playwright's page and locators, page.ref(\"e3\"), vars and console.log. save keeps it as a recipe, which script names.",
    everyday: ["code", "script", "vars", "save", "about"],
    descriptions: { code: "", script: "", vars: "", save: "", about: "" },
    rawText: true,
  },
});
