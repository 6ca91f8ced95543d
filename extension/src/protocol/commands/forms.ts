import { z } from "zod";
import { defineCommand } from "../command.ts";
import { LIMITS } from "../limits.ts";
import { type Lines, type PrintOptions, printAction } from "../print.ts";
import {
  ActionResult,
  actionParams,
  FieldTarget,
  forceParam,
  Milliseconds,
  Modifiers,
  PlainTarget,
} from "../schemas.ts";
import { OwnText } from "../secrecy.ts";
import { escapeText, plural, quote } from "../text.ts";

export const fill = defineCommand({
  name: "fill",
  summary: "Set a field, slider, date, code, editor or grid cell, and check that the app took it.",
  verb: "type",
  edits: true,
  typedParam: "value",
  scope: "page",
  effect: "interact",
  params: {
    target: FieldTarget,
    value: z.string().max(LIMITS.filledCharacters).optional().describe("The text."),
    clear_before: z.boolean().optional().describe("Alone, empty the field. Switched off, append to it."),
    secret: z.boolean().default(false).describe("Mask this field from now on."),
    submit: z.boolean().default(false).describe("Then press Enter in it."),
    ...actionParams,
  },
  args: ["target"],
  moreArgs: ["value"],
  flags: { clear_before: "clear" },
  clientParams: {
    value_env: z.string().optional().describe("Take the value from this environment variable, and mask the field."),
  },
  result: ActionResult.extend({
    value_length: z.int(),
    reformatted: z.boolean(),
    value: z.string().optional().describe("What the field holds, if it was reformatted."),
    suggestions: z.array(z.object({ ref: OwnText, name: z.string() })).optional(),
  }),
  secret: { param: "value", flag: "secret", envParam: "value_env" },
  print: ({ suggestions = [], value_length: _, reformatted: __, value: holds, ...result }, options) => [
    ...printAction({ ...result, ...(holds !== undefined && { holds }) }, options),
    ...suggestions
      .filter(({ ref }) => !result.snapshot_delta?.text.includes(`${ref} `))
      .map(({ ref, name }) => `${ref} option ${quote(name)}`),
  ],
  mcp: { everyday: ["target", "value", "submit"] },
});

const FormField = z.strictObject({
  target: FieldTarget,
  value: z.union([z.string(), z.number(), z.boolean(), z.array(z.string()).max(1000)]),
  secret: z.boolean().optional(),
});
export type FormField = z.output<typeof FormField>;

const FieldVerdict = z.object({
  field: z.string(),
  verified: z.enum(["confirmed", "unverified", "rejected", "skipped"]),
  reason: z.string().optional(),
  label: z.string().optional().describe("Its whole label, if the target had a part of that."),
  holds: z.string().optional().describe("What it holds, if the app has rewritten the value."),
});
export type FieldVerdict = z.output<typeof FieldVerdict>;

export const fillForm = defineCommand({
  name: "fill-form",
  summary: "Set several fields, dropdowns, boxes and radio groups in order, then read all back.",
  verb: "type",
  scope: "session",
  effect: "interact",
  params: {
    fields: z
      .array(FormField)
      .min(1)
      .max(LIMITS.formFields)
      .meta({ kind: "fields" })
      .describe("Pairs of a target and its value. Plain words are a label. A box takes true or false."),
    submit: PlainTarget.optional().describe("Then click this, unless a field has lost or refused its value."),
    tab_id: z.int().optional().describe("Another of the session's tabs than its current one."),
    ...actionParams,
  },
  args: ["fields"],
  defaultTimeoutMs: 120_000,
  result: ActionResult.extend({ fields: z.array(FieldVerdict) }),
  print: ({ fields, tab_id: _, ...result }, options) => {
    const confirmed = fields.filter(({ verified }) => verified === "confirmed").length;
    const [first = "", ...rest] = printAction(result as ActionResult, options);
    return [
      first && `${first}; ${confirmed} of ${plural(fields.length, "field")} confirmed`,
      ...fields.map(({ field, label }) => label && `${field} is ${quote(label, 60)}`),
      ...fields.map(({ field, verified, reason, holds }) =>
        verified === "confirmed"
          ? holds && `${field} holds ${quote(holds, 200)}`
          : `unverified: ${field}${reason ? `: ${reason}` : ""}`,
      ),
      ...rest,
    ];
  },
});

export const type = defineCommand({
  name: "type",
  summary: "Type text key by key, into the target or wherever the focus is.",
  verb: "type",
  edits: true,
  typedParam: "text",
  scope: "page",
  effect: "interact",
  params: {
    text: z.string().min(1).max(LIMITS.typedCharacters).describe("The text."),
    target: FieldTarget.optional(),
    ...actionParams,
  },
  args: ["text", "target"],
  result: ActionResult,
  print: printAction,
  mcp: { everyday: ["text", "target"] },
});

export const press = defineCommand({
  name: "press",
  summary: "Press a key or a shortcut, on the target or wherever the focus is.",
  verb: "press",
  scope: "page",
  effect: "interact",
  params: {
    key: z.string().min(1).max(100).describe("Such as Enter, ArrowDown or Ctrl+A."),
    target: FieldTarget.optional(),
    modifiers: Modifiers,
    hold_ms: Milliseconds.default(0).describe("How long to keep it down."),
    repeat: z.int().min(1).max(LIMITS.keyRepeats).default(1).describe("How many times."),
    ...actionParams,
  },
  args: ["key", "target"],
  flags: { hold_ms: "hold-ms" },
  result: ActionResult,
  durationParam: "hold_ms",
  print: printAction,
  mcp: { everyday: ["key", "target", "repeat"] },
});

export const select = defineCommand({
  name: "select",
  summary: "Choose in any dropdown or list: it opens, searches, picks and checks.",
  verb: "choose",
  edits: true,
  scope: "page",
  effect: "interact",
  params: {
    target: FieldTarget,
    values: z.array(z.string()).max(10_000).describe("An option's value or label."),
    by: z.enum(["label", "value"]).optional().describe("For when one option's value is another's label."),
    ...actionParams,
  },
  args: ["target"],
  moreArgs: ["values"],
  flags: { values: "value" },
  result: ActionResult.extend({ selected_values: z.array(z.string()), selected_labels: z.array(z.string()) }),
  print: ({ selected_values: _, selected_labels: labels, ...result }, options) => {
    const isShown = labels.every((label) => result.snapshot_delta?.text.includes(escapeText(label)));
    return printAction({ ...result, ...(!isShown && { selected: labels }) }, options);
  },
  mcp: {
    everyday: ["target", "values"],
    descriptions: { values: "Existing options. For a new entry, fill it and press Enter." },
  },
});

const Toggled = ActionResult.extend({
  checked: z.boolean(),
  changed: z.boolean().describe("False when it already was so."),
});

function printToggled({ checked, changed, ...result }: z.output<typeof Toggled>, options: PrintOptions): Lines {
  return printAction({ ...result, ...(!changed && { already: checked ? "checked" : "unchecked" }) }, options);
}

export const check = defineCommand({
  name: "check",
  summary: "Tick a checkbox, radio button or switch, unless it is ticked.",
  verb: "tick",
  edits: true,
  scope: "page",
  effect: "interact",
  params: { target: FieldTarget, force: forceParam, ...actionParams },
  args: ["target"],
  result: Toggled,
  print: printToggled,
  mcp: { everyday: ["target"] },
});

export const uncheck = defineCommand({
  name: "uncheck",
  summary: "Untick a checkbox or switch, if it is ticked.",
  verb: "untick",
  edits: true,
  scope: "page",
  effect: "interact",
  params: { target: FieldTarget, force: forceParam, ...actionParams },
  args: ["target"],
  result: Toggled,
  print: printToggled,
  mcp: { everyday: ["target"] },
});
