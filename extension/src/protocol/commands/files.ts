import { z } from "zod";
import { defineCommand } from "../command.ts";
import { LIMITS } from "../limits.ts";
import { printAction } from "../print.ts";
import { ActionResult, actionParams, Bytes, FieldTarget, Target } from "../schemas.ts";
import { marked } from "../secrecy.ts";

const UploadedFile = z.strictObject({
  name: z.string().min(1).max(255),
  type: z.string().max(255).default(""),
  path: z.string().min(1).max(4096).optional().describe("For a file of a folder: its path, with the folder's name."),
  data: Bytes,
});
export type UploadedFile = z.output<typeof UploadedFile>;

export const UploadedFiles = z
  .array(UploadedFile)
  .min(1)
  .max(LIMITS.uploadFiles)
  .describe("Each file's name, MIME type and data.");

export const inputFileParams = {
  file: z.array(z.string()).describe("A file inside the workspace. `upload` takes a folder too."),
  workspace: z.string().optional().describe("The folder that files may come from. By default the working directory."),
};

export const upload = defineCommand({
  name: "upload",
  summary: "Give files to a file input, the button that opens one, or a drop zone.",
  verb: "upload",
  scope: "page",
  effect: "interact",
  params: {
    target: FieldTarget,
    files: UploadedFiles,
    ...actionParams,
  },
  args: ["target"],
  moreArgs: ["file"],
  wireOnly: ["files"],
  clientParams: inputFileParams,
  result: ActionResult.extend({ files: z.array(z.object({ name: z.string(), byte_size: z.int() })) }),
  files: { reads: { param: "file", into: "files" } },
  print: printAction,
  mcp: { everyday: ["target", "file"] },
});

export const download = defineCommand({
  name: "download",
  summary: "Click an element, and save the file that it downloads or that the browser shows.",
  verb: "download",
  scope: "page",
  effect: "browser",
  params: { target: Target, ...actionParams },
  args: ["target"],
  moreArgs: ["out"],
  clientParams: { out: z.string().optional().describe("Move it to this file, or into this folder.") },
  result: ActionResult.extend({ path: marked("revealed", z.string()), byte_size: z.int() }),
  files: { writes: { param: "out", field: "path", format: "download" } },
  print: printAction,
  mcp: { summary: "Click an element that starts a download, and get the file.", everyday: ["target", "out"] },
});
