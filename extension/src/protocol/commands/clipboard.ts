import { z } from "zod";
import { defineCommand } from "../command.ts";
import { LIMITS } from "../limits.ts";
import { printAction } from "../print.ts";
import { ActionResult, actionParams, FieldTarget, Target } from "../schemas.ts";
import { inputFileParams, UploadedFiles } from "./files.ts";

const Content = z.string().max(LIMITS.pastedCharacters);

/** As a switch, it says that the text is HTML. */
const Html = z.preprocess<unknown, z.ZodOptional<z.ZodString>, string | boolean | undefined>(
  (value) => (/^(?:true|false)$/.test(String(value)) ? (String(value) === "true" ? "" : undefined) : value),
  Content.optional(),
);

export const paste = defineCommand({
  name: "paste",
  summary: "Paste text, HTML or files, into the target or wherever the focus is.",
  verb: "type",
  edits: true,
  typedParam: "text",
  scope: "page",
  effect: "interact",
  params: {
    text: Content.optional().describe("The text."),
    target: FieldTarget.optional(),
    html: Html.optional().meta({ kind: "markup" }).describe("HTML to paste. Without a value, the text is HTML."),
    files: UploadedFiles.optional(),
    ...actionParams,
  },
  args: ["text", "target"],
  wireOnly: ["files"],
  clientParams: { ...inputFileParams, file: inputFileParams.file.optional() },
  result: ActionResult,
  files: { reads: { param: "file", into: "files" } },
  print: printAction,
  mcp: { everyday: ["text", "target", "html"] },
});

export const copy = defineCommand({
  name: "copy",
  summary: "Give the whole text of an editor or a terminal, or else the selection, and keep it for Ctrl+V.",
  verb: "copy",
  scope: "page",
  effect: "interact",
  params: { target: Target.optional() },
  args: ["target"],
  result: ActionResult.extend({ text: z.string() }),
  recordedParams: ["target"],
  print: ({ text }) => [text || "(empty)"],
  mcp: { everyday: ["target"], harmless: true },
});
