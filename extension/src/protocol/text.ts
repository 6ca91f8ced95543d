/** Controls, line separators and the marks that reorder or hide text: a terminal or a model would act on them. */
const UNSAFE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

function escapeUnits(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The inside of a JSON string, in which text that looks like a ref is escaped too. */
export function escapeText(text: string): string {
  if (!/[^ !#-?A-[\]-~]/.test(text)) return text;
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(UNSAFE, escapeUnits)
    .replace(/@(?=e\d)/g, "\\u0040");
}

/** Untrusted text as a JSON string on one line. */
export function quote(text: string, maxLength: number = Number.POSITIVE_INFINITY): string {
  return `"${escapeText(clip(text, maxLength))}"`;
}

/** Text that is safe to write to a terminal. Line feeds and tabs stay. JSON stays valid JSON. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === "\n" || character === "\t" ? character : escapeUnits(character),
  );
}

export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function isRegExp(source: string, flags: string = ""): boolean {
  try {
    return new RegExp(source, flags) instanceof RegExp;
  } catch {
    return false;
  }
}

/** A regular expression that matches this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
