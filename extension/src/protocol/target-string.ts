/** A target as an agent types it in one string. */

import { htmlTagNames } from "html-tag-names";
import { svgTagNames } from "svg-tag-names";
import { refNumber, type Target } from "./target.ts";
import { escapeRegExp } from "./text.ts";

/** `words` are what the page calls an element. The command decides whether that is its text or its label. */
export type TypedTarget = Target & { words?: string };

const NAMED_KIND = /^(ref|css|role|label|placeholder|text|test_?id|xpath)=(?:"(.*)"|'(.*)'|(.+))$/is;

/** `role=button[name="Save"]`, as Playwright has it. */
const ROLE_WITH_NAME = /^role=([a-z]+)\[name=(?:"(.*)"|'(.*)'|([^\]/][^\]]*))\]$/s;

/** `button "Save"`, as a snapshot has it. */
const ROLE_AND_NAME = /^([a-z]+) "(.+)"$/s;

/** A reply prints a control without a name as its role alone. */
const ROLE_ALONE = /^(?:checkbox|radio|switch|textbox|searchbox|combobox|spinbutton|slider)$/;

/** An id, a class, an attribute or a pseudo-class, alone or after a tag. */
const SELECTOR_START = /^(?:[#.][\p{L}_\\-]|[[:>~/*]|[a-z][\w-]*(?:#[\p{L}_\\-]|\[))/u;

/** A made-up tag with a class, as in `todo.done`. A file's or a site's name looks the same. */
const TAG_WITH_CLASS = /^(?:[a-z][\w-]* )*[a-z][\w-]*[.:][a-z][^@]*$/;

/** Names alone. `view` is an SVG tag, and an icon's `add-row` could be a custom element. */
const NAMES = /^(?!(?:a|button|input|select|textarea)$)[\w -]+$/;

/** Whether it reads as CSS, as `ul li.done` does and `Sign in` does not. */
function isSelector(text: string, prefersWords: boolean): boolean {
  if (prefersWords ? NAMES.test(text) : TAG_WITH_CLASS.test(text)) return !prefersWords;
  const isTag = (name: string): boolean =>
    /^[a-z][a-z\d]*-[a-z\d-]*$/.test(name) ||
    [htmlTagNames, svgTagNames].some((names) => names.includes(name) || names.includes(name.toLowerCase()));
  for (const part of text.trim().split(/\s*[\s,>+~]\s*/)) {
    if (SELECTOR_START.test(part)) return true;
    const [, name = "", rest] = /^([a-z][\w-]*)($|[#.:[]\S)/i.exec(part) ?? [];
    if (!isTag(name) || (!rest && /^[A-Z][a-z]/.test(name))) return SELECTOR_START.test(text.trim());
    if (rest) return true;
  }
  return !/^[A-Z\s]+$/.test(text);
}

/** Where a separator first stands outside quotes and brackets, or -1. */
export function indexOutsideQuotes(text: string, separator: string): number {
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|\[[^[\]]*\]|./gs))
    if (token.length === 1 && text.startsWith(separator, index)) return index;
  return -1;
}

const PLACE_MARK = " @ ";

/** `Edit @ Ann` is the one in Ann's row, and `Edit @ e7` the one inside e7. After `text=` and its like, all is literal. */
export function targetFromString(text: string, prefersWords: boolean = false): TypedTarget {
  const [, namedRole, ...names] = ROLE_WITH_NAME.exec(text) ?? [];
  if (namedRole) return { role: namedRole, name: names.join("") };
  const [, kind, ...values] = NAMED_KIND.exec(text) ?? [];
  if (kind) return { [kind.toLowerCase().replace("testid", "test_id")]: values.join("") };
  const at = text.includes(PLACE_MARK) ? indexOutsideQuotes(text, PLACE_MARK) : -1;
  if (at < 0) return unplaced(text, prefersWords);
  const place = text.slice(at + PLACE_MARK.length).replace(/^"(.+)"$/s, "$1");
  return {
    ...unplaced(text.slice(0, at), prefersWords),
    [refNumber(place) !== undefined || place === "dialog" ? "within" : "has_text"]: place,
  };
}

function unplaced(text: string, prefersWords: boolean): TypedTarget {
  if (text.startsWith("@") || refNumber(text) !== undefined) return { ref: text };
  const [, role, name] = ROLE_AND_NAME.exec(text) ?? [];
  // A reply parts a row's texts with bars, which the page need not have.
  if (role === "row" && name?.includes(" | "))
    return { role, name: name.split(" | ").map(escapeRegExp).join("[ |]+"), regexp: "i" };
  if (role) return { role, name };
  if (ROLE_ALONE.test(text)) return { role: text };
  return isSelector(text, prefersWords) ? { css: text } : { words: text.replace(/^"(.+)"$/s, "$1") };
}
