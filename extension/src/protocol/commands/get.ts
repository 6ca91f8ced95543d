import { z } from "zod";
import { defineCommand } from "../command.ts";
import { PageResult, Target } from "../schemas.ts";
import type { ElementSummary } from "../target.ts";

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

export interface Button extends ElementSummary {
  is_red: boolean;
}

/** What `get submit` gives, of the open dialog or of the form that is being filled in. */
export interface SubmitButtons {
  /** Missing if the page does not show which it is. */
  main?: Button;
  buttons: Button[];
}

/** An entry of what `get dialogs` gives. */
export interface OpenDialog {
  title: string;
  text: string;
  /** With a Cancel, but without the others that only close it. */
  buttons: Button[];
  has_empty_field: boolean;
  /** It is only a group of buttons in the page, such as Yes and No. */
  is_inline: boolean;
}

export const get = defineCommand({
  name: "get",
  summary:
    "Give one fact about an element, or about each match. Only `visible`, `count` and --all do not wait for one.",
  scope: "page",
  effect: "inspect",
  leastEffect: "observe",
  params: {
    what: z
      .enum([...OF_ELEMENT, "count", "url", "title", "submit", "dialogs"])
      .describe("The fact. The last four are of the page, and take no target."),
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
