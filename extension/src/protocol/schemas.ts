import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { isRecord } from "./messages.ts";
import { marked, OwnText } from "./secrecy.ts";
import { formatRef, refNumber, TARGET_KINDS, type Target as TargetFields } from "./target.ts";
import { targetFromString } from "./target-string.ts";
import { isRegExp } from "./text.ts";

/** `kind` tells the CLI how to read a param that JSON Schema's type does not explain. */
export const Milliseconds = z.int().min(0).max(LIMITS.timeoutMs).meta({ kind: "duration" });

export const Pattern = z
  .string()
  .min(1)
  .max(2000)
  .refine((source) => isRegExp(source), "is not a valid regular expression");

const NonBlankText = z.string().max(10_000).regex(/\S/, "must not be empty");

const Ref = z
  .string()
  .refine((text) => refNumber(text) !== undefined, "must look like @e3")
  .transform((text) => formatRef(refNumber(text) ?? 0));

export const TARGET_SPELLINGS: Record<string, string> = { selector: "css", testId: "test_id", hasText: "has_text" };

function normalizeTarget(given: unknown, wordsKind: "text" | "label"): unknown {
  const value = typeof given === "string" ? targetFromString(given) : given;
  if (!isRecord(value)) return value;
  const spellings: Record<string, string> = { ...TARGET_SPELLINGS, words: wordsKind };
  // Where both spellings are given, the unusual one stays and is refused as unknown.
  const spelling = (key: string): string => {
    const usual = Object.hasOwn(spellings, key) ? spellings[key] : undefined;
    return usual && !(usual in value) ? usual : key;
  };
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [spelling(key), field]));
}

/** A target in a target. A schema that names itself would need `$ref`, which MCP clients do not take. */
const InnerTarget: z.ZodType<TargetFields> = z.looseObject({}).transform((value, context) => {
  const { data, error } = Target.safeParse(value, { reportInput: true });
  for (const issue of error?.issues ?? []) context.issues.push(issue as z.core.$ZodRawIssue);
  return data ?? z.NEVER;
});

const RegExpFlags = z.string().regex(/^i?m?s?[uv]?$/, "must be flags of a regular expression, such as i");

const BAD_PATTERN = "has words that are no valid regular expression";

function hasValidPattern({ name, label, placeholder, text, regexp }: TargetFields): boolean {
  return regexp === undefined || isRegExp(name ?? label ?? placeholder ?? text ?? "", regexp);
}

const Filter = z
  .strictObject({
    text: z.string().max(10_000).optional(),
    exact: z.boolean().optional(),
    regexp: RegExpFlags.optional(),
    has: InnerTarget.optional(),
    state: z.string().max(40).optional(),
    not: z.boolean().optional(),
  })
  .refine(
    ({ text, has, state }) => [text, has, state].filter((each) => each !== undefined).length === 1,
    "needs exactly one of text, has, state",
  )
  .refine(hasValidPattern, BAD_PATTERN);

const TargetObject: z.ZodType<TargetFields> = z
  .strictObject({
    ref: Ref.optional(),
    css: NonBlankText.optional(),
    role: z
      .string()
      .regex(/^[a-z-]+$/i, "must be an ARIA role, such as button")
      .toLowerCase()
      .optional(),
    name: z.string().max(10_000).optional(),
    label: NonBlankText.optional(),
    placeholder: NonBlankText.optional(),
    text: NonBlankText.optional(),
    test_id: NonBlankText.optional(),
    xpath: NonBlankText.optional(),
    any: z.array(InnerTarget).min(1).max(20).optional(),
    exact: z.boolean().optional(),
    regexp: RegExpFlags.optional(),
    within: z.union([NonBlankText, InnerTarget]).optional(),
    has_text: NonBlankText.optional(),
    filters: z.array(Filter).max(20).optional(),
    nth: z.int().optional(),
  })
  .refine(
    (target) => TARGET_KINDS.filter((kind) => target[kind] !== undefined).length === 1,
    `needs exactly one of ${TARGET_KINDS.join(", ")}`,
  )
  .refine((target) => target.name === undefined || target.role !== undefined, "has a name but no role")
  .refine(hasValidPattern, BAD_PATTERN);

type TargetSchema = z.ZodType<TargetFields, TargetFields | string>;

const targetWith = (wordsKind: "text" | "label"): TargetSchema =>
  z
    .preprocess<unknown, z.ZodType<TargetFields>, TargetFields | string>(
      (value) => normalizeTarget(value, wordsKind),
      TargetObject,
    )
    .meta({ kind: "target" });

/** Plain words are the element's text. */
export const Target: TargetSchema = targetWith("text");

/** For a command that works on a field: plain words are its label. */
export const FieldTarget: TargetSchema = targetWith("label");

/** A second target of a command, which the CLI takes as one ref or selector. */
export const PlainTarget = Target.meta({ kind: "string" });

export const Point = z.strictObject({ x: z.number(), y: z.number() }).meta({ kind: "point" });

export const Box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

export const Bytes = OwnText.describe("Bytes in MessagePack, base64 in JSON.");

export const Modifiers = z
  .array(z.string())
  .max(8)
  .meta({ kind: "list" })
  .default([])
  .describe("Keys to hold: Ctrl, Shift, Alt, Meta or Mod.");

export const dialogParams = {
  dialog: z
    .enum(["accept", "dismiss"])
    .default("dismiss")
    .describe("The answer to a confirm, prompt or beforeunload dialog."),
  dialog_text: z.string().optional().describe("What to type into a prompt dialog."),
};

export const actionParams = {
  page_update: z
    .enum(["none", "signal", "delta"])
    .default("signal")
    .meta({ agentDefault: "delta" })
    .describe("What the reply says of the page: nothing, whether it changed, or what is new."),
  ...dialogParams,
};

export const forceParam = z.boolean().default(false).describe("Go ahead although it has aria-disabled.");

export type ActionParams = z.output<z.ZodObject<typeof actionParams>>;

/** Something that the browser itself asks, outside the page. Only the person can answer it. */
export const Prompt = z.object({
  kind: marked("own", z.enum(["login", "permission", "print", "warning"])),
  message: z.string(),
  hint: OwnText,
});
export type Prompt = z.output<typeof Prompt>;

/** Only `text` is the person's own. The rest is from the page. */
export const PersonsComment = z.object({
  number: z.int().describe("As on its pin."),
  text: z.string(),
  url: z.string(),
  tab_id: z.int(),
  ref: z.string().optional().describe("If the session has the tab, and the element is still there."),
  element: z.string(),
  selector: marked("reusable", z.string()).optional().describe("CSS."),
  source: z.string().optional().describe("Such as src/App.jsx:12, where a development build tells."),
  picture: OwnText.optional().describe(
    "A JPEG in base64. A client writes it to a file, and gives `path` in its place.",
  ),
  path: OwnText.optional(),
});
export type PersonsComment = z.output<typeof PersonsComment>;

/** What else happened in the tab during a command. Each field is present only when there is something to report. */
export const TabEvents = z.object({
  announcements: z.array(z.string()).optional(),
  prompts: z.array(Prompt).optional(),
  dialogs: z.array(z.object({ type: OwnText, message: z.string(), accepted: z.boolean() })).optional(),
  opened_tabs: z.array(z.object({ tab_id: z.int(), url: z.string(), joined: z.boolean() })).optional(),
  downloads: z.array(z.object({ url: z.string(), filename: z.string() })).optional(),
  failed_requests: z
    .array(
      z.object({
        method: z.string(),
        url: marked("captured", z.string(), { maxLength: 300 }),
        status: z.int().nullable(),
        error: OwnText.optional(),
      }),
    )
    .optional(),
  copied: z.string().optional(),
  comments: z.array(PersonsComment).optional(),
  user_intervened: z.literal(true).optional(),
  notes: z.array(z.string()).optional(),
});
export type TabEvents = z.output<typeof TabEvents>;

/** What went wrong as a page saved for the last time. */
export const ClosingEvents = TabEvents.pick({ failed_requests: true, notes: true });
export type ClosingEvents = z.output<typeof ClosingEvents>;

export const PageResult = TabEvents.extend({ tab_id: z.int() });

export const SnapshotDelta = z.object({
  status: z.enum(["available", "unchanged", "full_required", "delta_unavailable"]),
  text: z.string(),
  removed_refs: z.array(OwnText),
});
export type SnapshotDelta = z.output<typeof SnapshotDelta>;

export const UsedTarget = z.object({ ref: OwnText, role: OwnText, name: z.string(), context: z.string() });

export const ActionResult = PageResult.extend({
  used_target: UsedTarget.nullable(),
  document_changed: z.boolean(),
  document_change_known: z.boolean(),
  document_version: z.int(),
  navigated_to: z.string().optional(),
  snapshot_delta: SnapshotDelta.optional(),
  verified: z
    .enum(["confirmed", "unverified"])
    .optional()
    .describe("Whether the app is known to have taken the value or state. A note says why not."),
});
export type ActionResult = z.output<typeof ActionResult>;

/** The fields of an error's data that are not masked as plain text is. */
export const ErrorData = TabEvents.extend({
  reason: OwnText,
  failed_check: OwnText,
  failed_method: OwnText,
  session_id: OwnText,
  target_id: OwnText,
  // Each step's outcome has been masked by its own command's marks.
  completed_steps: marked("own", z.unknown()),
  failed_step_result: marked("own", z.unknown()),
  evidence: z.object({
    screenshot: Bytes,
    console_errors: marked("captured", z.array(z.string()), { maxLength: 500 }),
  }),
});

/** The same for an event's payload. */
export const EventPayload = z.object({ session_id: OwnText, reason: OwnText, method: OwnText });
