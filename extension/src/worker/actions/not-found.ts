import { htmlTagNames } from "html-tag-names";
import { svgTagNames } from "svg-tag-names";
import { describeTarget, type Target } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { NotYet } from "../../common/page-api.ts";

const TAGS = new Set([...htmlTagNames, ...svgTagNames].map((name) => name.toLowerCase()));

/** Whether a selector is more likely words of the page, such as `Sign in`. A custom element's name has a hyphen. */
export function isWords(css: string): boolean {
  if (!/^\p{L}[\p{L}\p{N}\s,.-]*$/u.test(css)) return false;
  const names = css.split(/[\s,]+/).map((word) => word.replace(/\..*/, ""));
  return (
    /^\p{Lu}\p{Ll}/u.test(css) || names.some((name) => name && !name.includes("-") && !TAGS.has(name.toLowerCase()))
  );
}

export function notFound(target: Target): NotYet {
  const { css } = target;
  const missing = {
    notYet: "locator_not_found",
    matchesNothing: true,
    message: `nothing matches ${describeTarget(target)}`,
  } as const;
  if (css === undefined || !isWords(css))
    return { ...missing, hint: "look for it with `find`", patienceMs: TIMES.patience };
  return {
    ...missing,
    hint: `a bare target is a ref or a CSS selector; for words on the page write ${quote(`text=${css}`, 130)}, and for a field ${quote(`label=${css}`, 130)}`,
    // A page may make up an element's name, so even such a selector is tried for a moment.
    patienceMs: TIMES.reflex,
  };
}
