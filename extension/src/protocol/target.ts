import { TabreinError } from "./errors.ts";
import { clip, quote } from "./text.ts";

/** How an agent names an element. Exactly one of `TARGET_KINDS` is set. */
export interface Target {
  ref?: string;
  css?: string;
  role?: string;
  name?: string;
  label?: string;
  placeholder?: string;
  text?: string;
  test_id?: string;
  xpath?: string;
  any?: Target[];
  exact?: boolean;
  regexp?: string;
  within?: string | Target;
  has_text?: string;
  filters?: Filter[];
  nth?: number;
}

/** Keeps the matches that have this text, this element in them, or this state. With `not`, it keeps the others. */
export interface Filter {
  text?: string;
  exact?: boolean;
  regexp?: string;
  has?: Target;
  state?: string;
  not?: boolean;
}

export const TARGET_KINDS = ["ref", "css", "role", "label", "placeholder", "text", "test_id", "xpath", "any"] as const;

/** The fields that have no flag on the command line. Scripts build targets with them. */
export const WIRE_TARGET_FIELDS = {
  any: "A list of targets, of which any may match.",
  regexp: "The name, label, placeholder or text is a regular expression, with these flags, such as `i`.",
  filters:
    "A list of conditions on the match itself: `text` (with `exact` or `regexp`), `has` (a target in it) or `state` (a word of its line, such as `checked`). `not` turns one round.",
};

/** The CLI's flags for a target, and the reference's table of them. */
export const TARGET_FIELDS: Record<Exclude<keyof Target, keyof typeof WIRE_TARGET_FIELDS>, string> = {
  ref: "A ref from a snapshot, such as @e3.",
  css: "A CSS selector. It also matches inside frames and shadow roots.",
  role: "An ARIA role, such as button.",
  name: "With a role: the accessible name.",
  label: "The label of a field.",
  placeholder: "The placeholder of a field.",
  text: "The text of an element.",
  test_id: "The whole data-testid, data-test-id or data-test attribute.",
  xpath: "An XPath expression. On the wire it starts from `within`, if that is a target.",
  exact: "Match the whole text, with its case. Otherwise any part matches, in any case.",
  within: 'Only inside this ref or CSS selector, or "dialog". On the wire it may be a target.',
  has_text: "Only in the row, card or dialog that has this text.",
  nth: "Only this one of the matches that are shown, from 0. -1 is the last.",
};

/** The number of `@e3` or `e3`. */
export function refNumber(text: string | undefined): number | undefined {
  const digits = /^@?e(\d{1,15})$/.exec(text ?? "")?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function formatRef(number: number): string {
  return `@e${number}`;
}

export function describeTarget(target: Target): string {
  const { any, name, regexp, within, has_text: rowText, filters = [], nth } = target;
  const kind = TARGET_KINDS.find((candidate) => target[candidate] !== undefined) ?? "css";
  const value = kind === "any" ? "" : (target[kind] ?? "");
  const own = kind === "ref" || kind === "role" ? value : `${kind.replace("_", " ")} ${describeWords(value, regexp)}`;
  const scope =
    typeof within === "object" ? describeTarget(within) : refNumber(within) ? within : quote(within ?? "", 120);
  return [
    any ? `(${any.map(describeTarget).join(" or ")})` : target.xpath === "." && within ? scope : own,
    name !== undefined && describeWords(name, regexp),
    ...filters.map(describeFilter),
    nth !== undefined && `(nth ${nth})`,
    within !== undefined && target.xpath !== "." && `within ${scope}`,
    rowText !== undefined && `beside ${quote(rowText, 120)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function describeWords(words: string, regexp: string | undefined): string {
  return `${regexp === undefined ? "" : "matching "}${quote(words, 120)}`;
}

function describeFilter({ text = "", regexp, has, state, not }: Filter): string {
  if (state !== undefined) return `that is ${not ? "not " : ""}${quote(state, 40)}`;
  return `${not ? "without" : "with"} ${has ? describeTarget(has) : `text ${describeWords(text, regexp)}`}`;
}

/** The ref that a target starts from: its own, or that of its outermost `within`. */
export function firstRef({ ref, within }: Target): string | undefined {
  if (typeof within === "object") return firstRef(within) ?? ref;
  return refNumber(within) === undefined ? ref : within;
}

/** An element as results and errors show it. `context` is the text that identifies its row, card or section. */
export interface ElementSummary {
  ref: string;
  role: string;
  name: string;
  context: string;
}

export function describeElement({ ref, role, name, context }: ElementSummary): string {
  return [ref, role, name && quote(name, 120), context && context !== name && `in ${quote(context, 80)}`]
    .filter(Boolean)
    .join(" ");
}

export const MAX_LISTED_MATCHES = 10;

/** The hint has fewer than the data, since the screen follows it. */
const MAX_NAMED_MATCHES = 5;

export function ambiguous(target: Target, matches: ElementSummary[], total: number): TabreinError {
  const named = matches
    .slice(0, MAX_NAMED_MATCHES)
    .map(({ ref, role, name, context }) =>
      describeElement({ ref, role: role === "generic" ? "" : role, name: clip(name, 60), context: clip(context, 60) }),
    );
  const more = total > named.length ? `, and ${total - named.length} more` : "";
  return new TabreinError(
    "ambiguous_target",
    `${describeTarget(target)} matches ${total} elements`,
    `use a ref, or add " @ WORDS" of its row, or --nth: ${named.join(", ")}${more}`,
    { match_count: total, matches },
  );
}
