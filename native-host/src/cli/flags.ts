import { type Command, Option } from "commander";
import { parseDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { TARGET_FIELDS, TARGET_KINDS } from "#protocol/target.ts";
import { targetFromString } from "#protocol/target-string.ts";
import { quote } from "#protocol/text.ts";
import { assignWords, usageOf } from "./arguments.ts";
import type { CommandRow, Field } from "./command-table.ts";
import { fieldsOf, variablesOf } from "./pairs.ts";

const PLACEHOLDERS: Partial<Record<Field["kind"], string>> = {
  number: "n",
  duration: "time",
  point: "x,y",
  list: "a,b",
  id: "id",
  variables: "name=value",
};

const TARGET_FLAGS: Field[] = Object.entries({ ...TARGET_FIELDS, selector: "The same as --css." }).map(
  ([param, description]) => ({
    param,
    flag: param.replace("_", "-"),
    kind: param === "exact" ? "switch" : param === "nth" ? "number" : "string",
    description,
    required: false,
  }),
);

export function takesTarget(row: CommandRow): boolean {
  return [...row.args, ...row.flags].some(({ kind }) => kind === "target");
}

export function argUsage({ flag, kind, required }: Field): string {
  if (kind === "fields") return "<target> <value>...";
  if (kind === "repeated" && required) return `<${flag}...>`;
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
    (kind === "repeated" || kind === "variables") && "Repeatable.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** How other tools write the same flag. */
const OTHER_SPELLINGS: Record<string, string[]> = {
  session: ["-s"],
  interactive: ["-i"],
  out: ["-o", "--output", "--path"],
  "full-page": ["--full"],
};

/** Gives a command its arguments and flags. The function that it returns reads them as params. */
export function declareFields(command: Command, row: CommandRow): () => Params {
  const params: Params = {};
  const target: Params = {};
  // An argument may be given by its name too, so only `readParams` can tell that it is missing.
  command.allowExcessArguments().usage(["[options]", ...row.args.map(argUsage)].join(" "));
  for (const field of row.args)
    command.argument(
      `[${field.flag}]`,
      field.kind === "target" ? "A ref such as e3, words of the page, or a CSS selector." : describeField(field),
    );
  for (const field of row.flags.filter(({ kind }) => kind !== "target"))
    declareFlag(command, field, params, "Options:");
  if (takesTarget(row)) for (const field of TARGET_FLAGS) declareFlag(command, field, target, "Target:");
  for (const field of row.args) {
    const flag = command.options.some(({ long }) => long === `--${field.flag}`) ? "value" : field.flag;
    declareFlag(command, { ...field, flag }, params, undefined);
  }

  return () => {
    const words = [...command.args];
    // A word without a tag is not the flag's value, but the next argument.
    for (const { param, kind } of row.flags) {
      const value = params[param];
      if (kind !== "markup" || typeof value !== "string" || value.includes("<")) continue;
      words.push(value);
      params[param] = true;
    }
    const hasTarget = [...TARGET_KINDS, "selector"].some((kind) => kind in target);
    for (const [field, word] of assignWords(row, words, [...Object.keys(params), ...(hasTarget ? ["target"] : [])]))
      setParam(params, field, readValue(field, word));
    for (const { param, kind } of [...row.args, ...row.flags]) {
      const given = params[param];
      if (kind === "variables" && Array.isArray(given)) params[param] = variablesOf(given);
      if (kind === "fields" && Array.isArray(given)) params[param] = fieldsOf(given);
    }
    if (typeof params.target === "string") Object.assign(target, targetFromString(params.target));
    const all = Object.keys(target).length > 0 ? { ...params, target } : params;
    const missing = row.args.find(({ param, required }) => required && all[param] === undefined);
    if (!missing) return all;
    const inPowerShell = missing.kind === "target" ? "; PowerShell drops a word such as @e3, so write e3" : "";
    throw new TabreinError(
      "invalid_params",
      `${row.name}: ${missing.flag} is required`,
      `write \`${usageOf(row)}\`${inPowerShell}`,
    );
  };
}

/** Without a heading, the help leaves it out. */
function declareFlag(command: Command, field: Field, into: Params, heading: string | undefined): void {
  const [usual = "", ...negative] = flagUsages(field);
  const others = (OTHER_SPELLINGS[field.flag] ?? []).map((name) => usual.replace(/^\S+/, name));
  for (const usage of [usual, ...negative, ...others]) {
    const option = new Option(usage, usage.startsWith("--no-") ? `Switch --${field.flag} off.` : describeField(field));
    command.addOption(heading && !others.includes(usage) ? option.helpGroup(heading) : option.hideHelp());
    command.on(`option:${option.name()}`, (text: string | null | undefined) =>
      setParam(into, field, typeof text !== "string" ? !option.negate : readValue(field, text)),
    );
  }
}

function setParam(params: Params, { param, flag }: Field, value: unknown): void {
  const earlier = params[param];
  if (Array.isArray(value)) params[param] = [earlier ?? [], value].flat();
  else if (earlier === undefined || earlier === value) params[param] = value;
  else throw new TabreinError("invalid_params", `--${flag} was given twice, with different values`, "give it once");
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
    case "fields":
    case "variables":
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
