import { isRecord } from "./messages.ts";
import { escapeRegExp, isRegExp } from "./text.ts";

const PLACEHOLDER = /\{\{\s*([\p{L}_][\p{L}\p{N}_.-]*)\s*\}\}/gu;

export type Path = (string | number)[];

export function isPlaceholder(text: string): boolean {
  return text.replace(PLACEHOLDER, "") === "";
}

export function hasPlaceholder(text: unknown): boolean {
  return typeof text === "string" && text.search(PLACEHOLDER) >= 0;
}

export function mapStrings(value: unknown, change: (text: string, path: Path) => string, path: Path): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, index]));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapStrings(field, change, [...path, key])]))
    : value;
}

/** Each variable that a flow uses, with the path of its first use. */
export function variablesIn(flow: unknown): Map<string, Path> {
  const found = new Map<string, Path>();
  const note = (text: string, path: Path): string => {
    for (const [, name = ""] of text.matchAll(PLACEHOLDER)) if (!found.has(name)) found.set(name, path);
    return text;
  };
  mapStrings(flow, note, []);
  return found;
}

/**
 * Uses `\x` escapes where possible, because outside a string literal `\u` escapes could spell the name of a function.
 */
const escapeCodeUnits = (text: string): string =>
  text.replace(/[\s\S]/g, (unit) => {
    const hex = unit.charCodeAt(0).toString(16);
    return hex.length <= 2 ? `\\x${hex.padStart(2, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });

/** A value stays text: inside a script, a pattern, a query or a selector it is escaped for that language. */
function escaperFor(template: string, at: number, path: Path, isPattern: boolean): (value: string) => string {
  const [field, step] = [path.at(-1), path.at(-2)];
  const isWhole = isPlaceholder(template);
  if (field === "expression") return (value) => (/^-?\d+(?:\.\d+)?$/.test(value) ? value : escapeCodeUnits(value));
  if (field === "url_matches" || field === "until_url") return escapeRegExp;
  // A template such as `?page={{n}}` is no regular expression, and is looked for as plain text.
  if (isPattern) return isRegExp(template.replace(PLACEHOLDER, "x")) ? escapeRegExp : (value) => value;
  if (field === "url" && /[?&][^=&#]+=[^&#]*$/.test(template.slice(0, at)))
    return (value) => encodeURIComponent(value.toWellFormed());
  const isSelector = /^(?:css|selector|within|target|to)$/.test(String(field)) || step === "targets";
  return isSelector && !isWhole
    ? (value) => value.replace(/[^\w\u0080-\uffff-]/g, (mark) => `\\${mark.charCodeAt(0).toString(16)} `)
    : (value) => value;
}

/** Substitutes the variables in one pass, so `{{…}}` inside a variable's value is left as it is. */
export function withVariables<Flow>(
  flow: Flow,
  variables: Record<string, string>,
  isPatternAt: (path: Path) => boolean = () => false,
): Flow {
  const fill = (template: string, path: Path): string =>
    template.replace(PLACEHOLDER, (whole, name, at) =>
      Object.hasOwn(variables, name) ? escaperFor(template, at, path, isPatternAt(path))(variables[name] ?? "") : whole,
    );
  return mapStrings(flow, fill, []) as Flow;
}
