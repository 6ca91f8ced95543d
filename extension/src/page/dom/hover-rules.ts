import { type Pass, perPass } from "./pass.ts";

const selectorsOfSheet = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

/** Whether a style sheet shows the element while the pointer is over one of its ancestors. */
export function appearsOnHover(element: Element, pass: Pass): boolean {
  const selector = selectorOfRoot(element.getRootNode(), pass);
  return selector !== "" && element.matches(selector);
}

const selectorOfRoot = perPass((root: Node): string => {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return "";
  const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(selectorsIn);
  // `:is()` skips a selector that it cannot read.
  return selectors.length > 0 ? `:is(${selectors.join(",")})` : "";
});

function selectorsIn(sheet: CSSStyleSheet): string[] {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    // A sheet from another origin cannot be read.
    return [];
  }
  let known = selectorsOfSheet.get(sheet);
  if (known?.rules !== rules.length) {
    known = { rules: rules.length, selectors: [...revealingSelectors(rules, "")] };
    selectorsOfSheet.set(sheet, known);
  }
  return known.selectors;
}

function* revealingSelectors(rules: CSSRuleList, outer: string): Generator<string> {
  for (const rule of rules) {
    let selector = outer;
    if (rule instanceof CSSStyleRule)
      selector = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
    if (
      selector.includes(":hover") &&
      "style" in rule &&
      rule.style instanceof CSSStyleDeclaration &&
      makesVisible(rule.style)
    ) {
      yield* selector
        .split(/,(?![^(]*\))/)
        .filter((one) => /(?<!\\):hover/.test(one))
        .map((one) => one.replace(/(?<!\\):hover/g, ":is(*)"));
    }
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule)
      yield* revealingSelectors(rule.cssRules, selector);
  }
}

function makesVisible({ display, visibility, opacity }: CSSStyleDeclaration): boolean {
  return (display !== "" && display !== "none") || visibility === "visible" || Number.parseFloat(opacity) > 0;
}
