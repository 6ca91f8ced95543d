/** Turns a chain of Playwright's locator calls into a target. */
import { TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { Filter, Target } from "#protocol/target.ts";
import type { Link } from "./guest.ts";
import { inside, narrowed, targetOfSelector, usableFlags } from "./selectors.ts";

/** As `get element` gives it. */
export interface Found {
  ref: string;
  text: string;
  row: string;
}

/** A match of `all()` that no other was like, with the locator and the address that it was found by. */
export interface Match {
  found: Found;
  chain: Link[];
  url: string;
}

/** The refs that have taken the place of stale ones. */
type NewRefs = ReadonlyMap<string, string>;

type Builder = (scope: Target | undefined, args: unknown[], newRefs: NewRefs) => Target;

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

function filtered(target: Target, { hasText, hasNotText, has, hasNot, visible }: Params, newRefs: NewRefs): Target {
  const filters: (Filter | false)[] = [
    hasText !== undefined && wordsOf(hasText),
    hasNotText !== undefined && { ...wordsOf(hasNotText), not: true },
    has !== undefined && { has: targetOfValue(has, newRefs) },
    hasNot !== undefined && { has: targetOfValue(hasNot, newRefs), not: true },
    visible !== undefined && { state: "visible", not: !visible },
  ];
  return narrowed(target, { filters: filters.filter((filter) => filter !== false) });
}

function own(scope: Target | undefined): Target {
  if (scope) return scope;
  throw misuse("that is a method of a locator, and not of the page", "begin with page.getByRole(…) or page.locator(…)");
}

const BUILDERS: Record<string, Builder> = {
  locator: (scope, [selector, options], newRefs) =>
    filtered(
      chainOf(selector)
        ? inside(scope, targetOfValue(selector, newRefs))
        : targetOfSelector(textOf(selector, "the selector"), scope),
      optionsOf(options),
      newRefs,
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
  ref: (_, [ref], newRefs) => ({ ref: newRefs.get(String(ref)) ?? textOf(ref, "the ref") }),
  frameLocator: (scope, [selector]) => targetOfSelector(textOf(selector, "the selector"), scope),
  contentFrame: own,
  filter: (scope, [options], newRefs) => filtered(own(scope), optionsOf(options), newRefs),
  first: (scope) => narrowed(own(scope), { nth: 0 }),
  last: (scope) => narrowed(own(scope), { nth: -1 }),
  nth: (scope, [nth]) => narrowed(own(scope), { nth: Number(textOf(nth, "the index")) }),
  or: (scope, [other], newRefs) => ({ any: [own(scope), targetOfValue(other, newRefs)] }),
};

export const BUILDER_NAMES = Object.keys(BUILDERS);

/** Undefined for the page itself. */
export function targetOfChain(chain: Link[], newRefs: NewRefs): Target | undefined {
  return chain.reduce<Target | undefined>((scope, { name, args = [] }) => {
    const build = Object.hasOwn(BUILDERS, name) ? BUILDERS[name] : undefined;
    if (!build) throw misuse(`a locator has no ${name}`, "use it on `page`");
    return build(scope, args, newRefs);
  }, undefined);
}

/** For an argument that is a locator or a selector. */
export function targetOfValue(value: unknown, newRefs: NewRefs): Target {
  const chain = chainOf(value);
  return chain ? own(targetOfChain(chain, newRefs)) : targetOfSelector(textOf(value, "the selector"), undefined);
}
