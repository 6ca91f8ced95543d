/** Reads Playwright's selectors, such as `tr:has-text("Ann") >> text=Edit`, as targets. */
import { isTraversal, parse, type Selector, SelectorType, stringify } from "css-what";
import type { Filter, Target } from "#protocol/target.ts";
import { targetFromString } from "#protocol/target-string.ts";

/** The same matches under a further condition. Conditions come before `nth`, so one after that needs a level of its own. */
export function narrowed(target: Target, { filters = [], ...more }: Pick<Target, "filters" | "nth">): Target {
  const base: Target = target.nth === undefined ? target : { xpath: ".", within: target };
  const all = [...(base.filters ?? []), ...filters];
  return { ...base, ...more, ...(all.length > 0 && { filters: all }) };
}

/** A target that is looked for inside another. */
export function inside(scope: Target | undefined, target: Target): Target {
  const { within, any } = target;
  if (!scope) return target;
  if (any) return { ...target, any: any.map((each) => inside(scope, each)) };
  return { ...target, within: typeof within === "object" ? inside(scope, within) : scope };
}

const PARTS = /(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?!>>).)+/gs;

export function targetOfSelector(selector: string, scope: Target | undefined): Target {
  const parts = (selector.match(PARTS) ?? [""]).map((part) => part.trim());
  let target = scope;
  for (const [index, typed] of parts.entries()) {
    // The match after `>>` begins with its second mark.
    const part = index > 0 ? typed.replace(/^>\s*/, "") : typed;
    const [, nth] = /^nth=(-?\d+)$/.exec(part) ?? [];
    if (target && nth) target = narrowed(target, { nth: Number(nth) });
    else if (target && part === "visible=true") target = narrowed(target, { filters: [{ state: "visible" }] });
    else target = inside(target, targetOfPart(part));
  }
  return target as Target;
}

function targetOfPart(part: string): Target {
  if (/^(?:\.\.|\.?\/\/|\(\/\/)/.test(part)) return { xpath: part };
  const [, source, flags] = /^text=\/(.+)\/([a-z]*)$/s.exec(part) ?? [];
  if (source) return { text: source, regexp: usableFlags(flags) };
  const [, , whole] = /^(?:text=)?(["'])(.+)\1$/s.exec(part) ?? [];
  if (whole) return { text: whole, exact: true };
  const { words, ...typed } = targetFromString(part);
  // To Playwright, plain words are a selector too.
  const target = words === undefined ? typed : { css: part };
  return target.css !== undefined && /:(?:has-text|text|text-is|visible|scope)\b/.test(target.css)
    ? targetOfList(parse(target.css))
    : target;
}

export const usableFlags = (flags: string = ""): string => flags.replace(/[gyd]/g, "");

function targetOfList(list: Selector[][]): Target {
  const [first, ...others] = list.map(targetOfCss);
  return first && others.length === 0 ? first : { any: list.map(targetOfCss) };
}

/** Playwright's pseudo-classes become filters, and what follows one is looked for from its matches. */
function targetOfCss(tokens: Selector[]): Target {
  let [scope, plain, filters]: [Target | undefined, Selector[], Filter[]] = [undefined, [], []];
  let ownText: Pick<Target, "text" | "exact"> | undefined;
  const flush = (): Target => {
    const css = stringify([plain]).trim();
    const last = plain.at(-1);
    // Without a tag or a class, only the innermost element with the text is meant.
    const own =
      (!last || isTraversal(last)) && ownText
        ? inside(css ? { css: css.replace(/[>+~]$/, "") } : undefined, ownText)
        : { css: `${css}${!last || isTraversal(last) ? " *" : ""}`.trim() };
    return narrowed(inside(scope, own), { filters });
  };
  for (const token of tokens) {
    const added = filtersOf(token);
    if (token.type === SelectorType.Pseudo && token.name === "scope") continue;
    if (token.type === SelectorType.Pseudo && /^text/.test(token.name)) ownText = added?.[0];
    if (added) filters.push(...added);
    else if (isTraversal(token) && filters.length > 0)
      [scope, plain, filters, ownText] = [flush(), [token], [], undefined];
    else plain.push(token);
  }
  return flush();
}

function filtersOf(token: Selector): Filter[] | undefined {
  if (token.type !== SelectorType.Pseudo) return undefined;
  const { name, data } = token;
  if (name === "visible") return [{ state: "visible" }];
  if (typeof data === "string" && /^(?:has-text|text|text-is)$/.test(name))
    return [{ text: data.replace(/^(["'])(.*)\1$/s, "$2"), ...(name === "text-is" && { exact: true }) }];
  if (!Array.isArray(data) || !data.flat().some(filtersOf)) return undefined;
  if (name === "has") return [{ has: targetOfList(data) }];
  const [only, more] = data.flat();
  return name === "not" && only && !more
    ? filtersOf(only)?.map((filter) => ({ ...filter, not: !filter.not }))
    : undefined;
}
