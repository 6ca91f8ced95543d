import { type Command, Option } from "commander";
import { parseDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { TARGET_FIELDS, TARGET_KINDS, targetFromString } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import type { CommandRow, Field } from "./command-table.ts";

const PLACEHOLDERS: Partial<Record<Field["kind"], string>> = {
  number: "n",
  duration: "time",
  point: "x,y",
  list: "a,b",
  id: "id",
};

const TARGET_FLAGS: Field[] = Object.entries({ ...TARGET_FIELDS, selector: "The same as --css." }).map(
  ([param, description]) => ({
    param,
    flag: param.replace("_", "-"),
    kind: param === "exact" ? "switch" : "string",
    description,
    required: false,
  }),
);

export function takesTarget(row: CommandRow): boolean {
  return [...row.args, ...row.flags].some(({ kind }) => kind === "target");
}

export function argUsage({ flag, kind, required }: Field): string {
  return required && kind !== "target" ? `<${flag}>` : `[${flag}]`;
}

/** The ways to write a field's flag. A boolean has a negative one wherever that means something. */
export function flagUsages({ flag, kind, default: fallback }: Field): string[] {
  if (kind === "switch" || (kind === "boolean" && fallback === false)) return [`--${flag}`];
  if (kind === "boolean") return [`--${flag}`, `--no-${flag}`];
  if (kind === "markup") return [`--${flag} [markup]`];
  return [`--${flag} <${PLACEHOLDERS[kind] ?? "value"}>`];
}

export function describeField({ description, choices, default: fallback, kind }: Field): string {
  const hasDefault = (typeof fallback === "string" || typeof fallback === "number") && kind !== "duration";
  return [
    description,
    choices && `One of ${choices.join(", ")}.`,
    hasDefault && `Default: ${fallback}.`,
    kind === "repeated" && "Repeatable.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Gives a command its arguments and flags. The function that it returns reads them as params. */
export function declareFields(command: Command, row: CommandRow): () => Params {
  const params: Params = {};
  const target: Params = {};
  for (const field of row.args)
    command.argument(
      argUsage(field),
      field.kind === "target" ? "A ref such as @e3, or a CSS selector." : describeField(field),
    );
  for (const field of row.flags.filter(({ kind }) => kind !== "target"))
    declareFlag(command, field, params, "Options:");
  if (takesTarget(row)) for (const field of TARGET_FLAGS) declareFlag(command, field, target, "Target:");

  return () => {
    const words = [...command.args];
    // A word without a tag is not the flag's value, but the next argument.
    for (const { param, kind } of row.flags) {
      const value = params[param];
      if (kind !== "markup" || typeof value !== "string" || value.includes("<")) continue;
      words.push(value);
      params[param] = true;
    }
    row.args.forEach((field, index) => {
      const text = words[index];
      if (text === undefined) return;
      if (field.kind !== "target") params[field.param] = readValue(field, text);
      else if ([...TARGET_KINDS, "selector"].some((kind) => kind in target)) {
        throw new TabreinError(
          "invalid_params",
          `${row.name} got two targets: ${quote(text, 80)} and a flag`,
          "give one; --within and --has-text narrow it",
        );
      } else Object.assign(target, targetFromString(text));
    });
    return Object.keys(target).length > 0 ? { ...params, target } : params;
  };
}

function declareFlag(command: Command, field: Field, into: Params, heading: string): void {
  for (const usage of flagUsages(field)) {
    const option = new Option(usage, usage.startsWith("--no-") ? `Switch --${field.flag} off.` : describeField(field));
    command.addOption(option.helpGroup(heading));
    command.on(`option:${option.name()}`, (text: string | null | undefined) => {
      const earlier = into[field.param];
      const value = typeof text !== "string" ? !option.negate : readValue(field, text);
      if (Array.isArray(value)) into[field.param] = [earlier ?? [], value].flat();
      else if (earlier === undefined || earlier === value) into[field.param] = value;
      else
        throw new TabreinError(
          "invalid_params",
          `--${field.flag} was given twice, with different values`,
          "give it once",
        );
    });
  }
}

function readValue({ kind, flag }: Field, text: string): unknown {
  switch (kind) {
    case "duration":
      return parseDuration(text);
    case "number":
      return readNumber(flag, text);
    case "id":
      return /^\d{1,15}$/.test(text) ? Number(text) : text;
    case "list":
      return text.split(/[,+]/);
    case "repeated":
      return [text];
    case "point": {
      const [x, y, ...more] = text.split(",");
      if (!x || !y || more.length > 0)
        throw new TabreinError(
          "invalid_params",
          `${flag} must be a point, not ${quote(text, 40)}`,
          `write it like --${flag} 120,48`,
        );
      return { x: readNumber(flag, x), y: readNumber(flag, y) };
    }
    default:
      return text;
  }
}

function readNumber(flag: string, text: string): number {
  if (/^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$/.test(text)) return Number(text);
  throw new TabreinError(
    "invalid_params",
    `${flag} must be a number, not ${quote(text, 40)}`,
    "use plain digits, such as 1200",
  );
}
