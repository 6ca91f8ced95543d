import { z } from "zod";
import { defineCommand } from "../command.ts";
import { PageResult, Target } from "../schemas.ts";

const OF_ELEMENT = [
  "text",
  "value",
  "attribute",
  "style",
  "checked",
  "visible",
  "enabled",
  "editable",
  "box",
  "element",
  "control",
] as const;
export type ElementProperty = (typeof OF_ELEMENT)[number];

/** What `get control` gives: how a value is set there, and what it shows now. */
export interface Control {
  ref: string;
  kind: "text" | "list" | "list or text" | "tick" | "radios" | "file";
  holds: string[];
  labels: string[];
}

export const get = defineCommand({
  name: "get",
  summary:
    "Give one fact about an element, or about each match. Only `visible`, `count` and --all do not wait for one.",
  scope: "page",
  effect: "inspect",
  leastEffect: "observe",
  params: {
    what: z.enum([...OF_ELEMENT, "count", "url", "title"]).describe("The fact."),
    target: Target.optional(),
    attribute: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe("Its name, or that of a CSS property. Only `href` is given where agents may only read."),
    all: z.boolean().default(false).describe("A list, for all matches that are shown."),
  },
  args: ["what", "target"],
  moreArgs: ["attribute"],
  result: PageResult.extend({ value: z.unknown() }),
  print: ({ value }) =>
    (Array.isArray(value) && value.length > 0 ? value : [value]).map((each) => JSON.stringify(each)),
  mcp: { readOnly: true },
});
