/** Reads the arguments of a tool or a script's step as a model meant them, where they could mean nothing else. What is valid stays as it is. */

import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { stepCommand } from "#protocol/flow.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { TARGET_SPELLINGS } from "#protocol/schemas.ts";
import { TARGET_FIELDS } from "#protocol/target.ts";

/** What other tools, or our other commands, call a param. One counts only where the command has none of that name. */
const OTHER_NAMES: Record<string, string[]> = {
  ref: ["target"],
  selector: ["target"],
  text: ["value"],
  value: ["values", "text"],
  paths: ["file"],
  script: ["expression"],
  expression: ["code"],
  var: ["vars"],
  variables: ["vars"],
};

const TARGETS = /^(?:target|to|within|next|submit)$/;

function parsedJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Models write null for what they mean to leave out. */
const withoutNulls = (record: Params): Params =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));

const asText = (value: unknown): unknown =>
  typeof value === "number" || typeof value === "boolean" ? String(value) : value;

function valueAsMeant(name: string, field: z.core.$ZodType | undefined, value: unknown): unknown {
  const parsed = parsedJson(value);
  // No selector starts with a brace.
  if (TARGETS.test(name) && isRecord(parsed)) return withoutNulls(parsed);
  if (name === "fields" && Array.isArray(parsed))
    return parsed.map((each) =>
      isRecord(each) ? { ...each, target: valueAsMeant("target", undefined, each.target) } : each,
    );
  // A tab's id may be a target's id too, which is never a short number.
  if (name === "tab_id" && typeof value === "string" && /^\d{1,15}$/.test(value)) return parsed;
  const readings = [value, parsed, asText(value), Array.isArray(parsed) ? parsed.map(asText) : [asText(value)]];
  return (field && readings.find((reading) => reading !== null && z.safeParse(field, reading).success)) ?? value;
}

export function asMeant(
  { schema, clientParams, wireOnly = [], args: positional = [] }: AnyCommand,
  given: Params,
): Params {
  const fields: z.ZodRawShape = { ...schema.shape, ...clientParams };
  const has = (name: string): boolean => Object.hasOwn(fields, name) && !wireOnly.includes(name);
  const args = withoutNulls(given);
  const nameOf = (name: string): string =>
    (!has(name) && Object.hasOwn(OTHER_NAMES, name) && OTHER_NAMES[name]?.find((own) => has(own) && !(own in args))) ||
    name;
  const named = Object.entries(args).map(([typed, value]): [string, unknown] => {
    const name = nameOf(typed);
    return [
      name,
      name === "steps" && !positional.includes(name)
        ? stepsAsMeant(value)
        : valueAsMeant(name, has(name) ? fields[name] : undefined, value),
    ];
  });
  // A target's fields may stand beside the other arguments, as its flags do on the command line.
  const lacksTarget = has("target") && !named.some(([name]) => name === "target");
  const loose = named.filter(
    ([name]) => lacksTarget && !has(name) && Object.hasOwn({ ...TARGET_FIELDS, ...TARGET_SPELLINGS }, name),
  );
  const rest = Object.fromEntries(named.filter((entry) => !loose.includes(entry)));
  return loose.length > 0 ? { ...rest, target: Object.fromEntries(loose) } : rest;
}

function stepsAsMeant(given: unknown): unknown {
  const steps = parsedJson(given);
  const stepAsMeant = ([name, params]: [string, unknown]): [string, unknown] => {
    const command = stepCommand(name);
    return [name, command && isRecord(params) ? asMeant(command, params) : params];
  };
  return Array.isArray(steps)
    ? steps.map((step) => (isRecord(step) ? Object.fromEntries(Object.entries(step).map(stepAsMeant)) : step))
    : steps;
}
