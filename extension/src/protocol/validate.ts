import type { z } from "zod";
import type { AnyCommand } from "./command.ts";
import { TabreinError } from "./errors.ts";
import { didYouMean } from "./suggest.ts";
import { TARGET_FIELDS } from "./target.ts";
import { clip, quote } from "./text.ts";

/** Checks a request's params. The error names every wrong one. */
export function validate<Schema extends z.ZodObject>(
  command: AnyCommand & { schema: Schema },
  params: unknown,
): z.output<Schema> {
  const schema: Schema = command.schema;
  const parsed = schema.safeParse(params, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 5);
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  const known = Object.keys(unknown?.path.length ? TARGET_FIELDS : command.schema.shape);
  throw new TabreinError(
    "invalid_params",
    `${command.name}: ${issues.map(describeIssue).join("; ")}`,
    `${didYouMean(unknown?.keys[0] ?? "", known)}\`tabrein ${command.name} --help\` shows what it takes`,
    { reason: unknown ? "unknown_param" : "wrong_param" },
  );
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  const path = issue.path.join(".");
  if (issue.code === "unrecognized_keys") {
    return `unknown ${path ? `field of ${path}` : "param"} ${issue.keys
      .slice(0, 5)
      .map((key) => quote(key, 40))
      .join(", ")}`;
  }
  if (issue.input === undefined) return `${path} is required`;
  const message = clip(issue.message, 200);
  return /^[a-z]/.test(message) ? `${path} ${message}` : `${path}: ${message.replace(/^Invalid (input|option): /, "")}`;
}
