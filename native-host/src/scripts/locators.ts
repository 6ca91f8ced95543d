/** Turns a chain of Playwright's locator calls into a target. */
import { TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { Filter, Target } from "#protocol/target.ts";
import type { Link } from "./guest.ts";
import { inside, narrowed, targetOfSelector, usableFlags } from "./selectors.ts";

/** What tells one match of `all()` from the others, for when its ref has gone stale, as it does with a new page. */
export interface Identity {
  text?: string;
  context?: string;
}

/** `stale` has the refs that are known to be stale. */
type Builder = (scope: Target | undefined, args: unknown[], stale: ReadonlySet<string>) => Target;

export function misuse(message: string, hint: string): TabreinError {
  return new TabreinError("script_error", message, hint);
}

export const optionsOf = (value: unknown): Params => (isRecord(value) ? value : {});

export const chainOf = (value: unknown): Link[] | undefined =>
  isRecord(value) && Array.isArray(value.$chain) ? value.$chain : undefined;

export function textOf(value: unknown, what: string): string {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
  throw misuse(
    `${what} is ${value === undefined || value === null ? "undefined" : "no text"}`,
    "check the names of your `vars` and columns",
  );
}

/** A string or a regular expression, as the words of a target or a filter. */
export function wordsOf(value: unknown, exact?: unknown): { text: string; exact?: boolean; regexp?: string } {
  if (isRecord(value) && typeof value.$regexp === "string")
    return { text: value.$regexp, regexp: usableFlags(String(value.flags)) };
  return { text: textOf(value, "the text to look for"), ...(exact === true && { exact }) };
}

const byWords =
  (kind: "text" | "label" | "placeholder"): Builder =>
  (scope, [words, options]) => {
    const { text, ...how } = wordsOf(words, optionsOf(options).exact);
    return inside(scope, { [kind]: text, ...how });
  };

const byAttribute =
  (name: string): Builder =>
  (scope, [words, options]) =>
    inside(scope, {
      css: `[${name}${optionsOf(options).exact ? "" : "*"}=${JSON.stringify(textOf(words, `the ${name}`))}${optionsOf(options).exact ? "" : " i"}]`,
    });

function filtered(
  target: Target,
  { hasText, hasNotText, has, hasNot, visible }: Params,
  stale: ReadonlySet<string>,
): Target {
  const filters: (Filter | false)[] = [
    hasText !== undefined && wordsOf(hasText),
    hasNotText !== undefined && { ...wordsOf(hasNotText), not: true },
    has !== undefined && { has: targetOfValue(has, stale) },
    hasNot !== undefined && { has: targetOfValue(hasNot, stale), not: true },
    visible !== undefined && { state: "visible", not: !visible },
  ];
  return narrowed(target, { filters: filters.filter((filter) => filter !== false) });
}

function own(scope: Target | undefined): Target {
  if (scope) return scope;
  throw misuse("that is a method of a locator, and not of the page", "begin with page.getByRole(…) or page.locator(…)");
}

const BUILDERS: Record<string, Builder> = {
  locator: (scope, [selector, options], stale) =>
    filtered(
      chainOf(selector)
        ? inside(scope, targetOfValue(selector, stale))
        : targetOfSelector(textOf(selector, "the selector"), scope),
      optionsOf(options),
      stale,
    ),
  getByRole: (scope, [role, options]) => {
    const { name, exact, level, ...states } = optionsOf(options);
    const { text, ...how } = name === undefined ? { text: undefined } : wordsOf(name, exact);
    const filters = ["checked", "disabled", "expanded", "pressed", "selected"].flatMap((state): Filter[] =>
      states[state] === undefined ? [] : [{ state, not: !states[state] }],
    );
    if (level !== undefined) filters.push({ state: `level ${level}` });
    return narrowed(inside(scope, { role: textOf(role, "the role"), name: text, ...how }), { filters });
  },
  getByText: byWords("text"),
  getByLabel: byWords("label"),
  getByPlaceholder: byWords("placeholder"),
  getByTestId: (scope, [id]) => inside(scope, { test_id: textOf(id, "the test id") }),
  getByTitle: byAttribute("title"),
  getByAltText: byAttribute("alt"),
  ref: (_, [ref]) => ({ ref: textOf(ref, "the ref") }),
  frameLocator: (scope, [selector]) => targetOfSelector(textOf(selector, "the selector"), scope),
  contentFrame: own,
  filter: (scope, [options], stale) => filtered(own(scope), optionsOf(options), stale),
  first: (scope) => narrowed(own(scope), { nth: 0 }),
  last: (scope) => narrowed(own(scope), { nth: -1 }),
  nth: (scope, [nth]) => narrowed(own(scope), { nth: Number(textOf(nth, "the index")) }),
  or: (scope, [other], stale) => ({ any: [own(scope), targetOfValue(other, stale)] }),
};

export const BUILDER_NAMES = Object.keys(BUILDERS);

/** The link that `all()` adds to a chain, for one match. */
export const matchLink = (ref: string, identity: Identity | undefined): Link => ({
  name: "match",
  args: [ref, identity],
});

const match: Builder = (scope, [ref, identity], stale) => {
  const { text, context }: Identity = optionsOf(identity);
  if (!stale.has(String(ref)) || (text ?? context) === undefined) return { ref: String(ref) };
  return {
    xpath: ".",
    within: scope,
    ...(text === undefined ? { has_text: context, exact: true } : { filters: [{ text, exact: true }] }),
  };
};

/** The refs in a chain for which there is another way to the element. */
export function replaceableRefs(chain: Link[]): string[] {
  return chain.flatMap(({ name, args: [ref, identity] = [] }) => (name === "match" && identity ? String(ref) : []));
}

/** Undefined for the page itself. */
export function targetOfChain(chain: Link[], stale: ReadonlySet<string>): Target | undefined {
  return chain.reduce<Target | undefined>((scope, { name, args = [] }) => {
    const build = name === "match" ? match : Object.hasOwn(BUILDERS, name) ? BUILDERS[name] : undefined;
    if (!build) throw misuse(`a locator has no ${name}`, "use it on `page`");
    return build(scope, args, stale);
  }, undefined);
}

/** For an argument that is a locator or a selector. */
export function targetOfValue(value: unknown, stale: ReadonlySet<string>): Target {
  const chain = chainOf(value);
  return chain ? own(targetOfChain(chain, stale)) : targetOfSelector(textOf(value, "the selector"), undefined);
}
