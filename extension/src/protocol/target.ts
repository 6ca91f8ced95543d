import { TabreinError } from "./errors.ts";
import { quote } from "./text.ts";

/** How an agent names an element. Exactly one of ref, css, role, label, placeholder, text and test_id is set. */
export interface Target {
  ref?: string;
  css?: string;
  role?: string;
  name?: string;
  label?: string;
  placeholder?: string;
  text?: string;
  test_id?: string;
  exact?: boolean;
  within?: string;
  has_text?: string;
}

export const TARGET_KINDS = ["ref", "css", "role", "label", "placeholder", "text", "test_id"] as const;

/** The CLI's flags for a target, and the reference's table of them. */
export const TARGET_FIELDS: Record<keyof Target, string> = {
  ref: "A ref from a snapshot, such as @e3.",
  css: "A CSS selector. It also matches inside frames and shadow roots.",
  role: "An ARIA role, such as button.",
  name: "With a role: the accessible name.",
  label: "The label of a field.",
  placeholder: "The placeholder of a field.",
  text: "The text of an element.",
  test_id: "The whole data-testid, data-test-id or data-test attribute.",
  exact: "Match the whole text, with its case. Otherwise any part matches, in any case.",
  within: 'Only inside this ref or CSS selector, or "dialog".',
  has_text: "Only in the row, card or dialog that has this text.",
};

/** The number of `@e3` or `e3`. */
export function refNumber(text: string | undefined): number | undefined {
  const digits = /^@?e(\d{1,15})$/.exec(text ?? "")?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function formatRef(number: number): string {
  return `@e${number}`;
}

const NAMED_KIND = /^(ref|css|role|label|placeholder|text|test_?id)=(?:"(.*)"|'(.*)'|(.+))$/is;

/** `role=button[name="Save"]`, as Playwright has it. */
const ROLE_WITH_NAME = /^role=([a-z]+)\[name=(?:"(.*)"|'(.*)'|([^\]/][^\]]*))\]$/s;

/** `button "Save"`, as a snapshot has it. */
const ROLE_AND_NAME = /^([a-z]+) "(.+)"$/s;

/** A plain string is a ref, a CSS selector, or one of two forms that no selector has: `text=Save` and `button "Save"`. */
export function targetFromString(text: string): Target {
  if (text.startsWith("@") || refNumber(text) !== undefined) return { ref: text };
  const [, namedRole, ...names] = ROLE_WITH_NAME.exec(text) ?? [];
  if (namedRole) return { role: namedRole, name: names.join("") };
  const [, kind, ...values] = NAMED_KIND.exec(text) ?? [];
  if (kind) return { [kind.toLowerCase().replace("testid", "test_id")]: values.join("") };
  const [, role, name] = ROLE_AND_NAME.exec(text) ?? [];
  return role ? { role, name } : { css: text };
}

export function describeTarget(target: Target): string {
  const kind = TARGET_KINDS.find((candidate) => target[candidate] !== undefined) ?? "css";
  const value = target[kind] ?? "";
  const words = [kind === "ref" || kind === "role" ? value : `${kind.replace("_", " ")} ${quote(value, 120)}`];
  if (target.name !== undefined) words.push(quote(target.name, 120));
  if (target.within !== undefined)
    words.push(`within ${refNumber(target.within) ? target.within : quote(target.within, 120)}`);
  if (target.has_text !== undefined) words.push(`beside ${quote(target.has_text, 120)}`);
  return words.join(" ");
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

export function ambiguous(target: Target, matches: ElementSummary[], total: number): TabreinError {
  const more = total > matches.length ? `, and ${total - matches.length} more` : "";
  return new TabreinError(
    "ambiguous_target",
    `${describeTarget(target)} matches ${total} elements`,
    `use a ref, or narrow it with --has-text, --within or --exact: ${matches.map(describeElement).join(", ")}${more}`,
    { match_count: total, matches },
  );
}
