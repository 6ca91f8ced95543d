import { hiddenBy } from "./hidden-by.ts";
import { displayOf, type Pass, perPass } from "./pass.ts";

/** The elements of a `:hover` rule, which either shows them or gives them another place or size. */
interface HoverRule {
  selector: string;
  does: "show" | "move";
}

const rulesOfSheet = new WeakMap<CSSStyleSheet, { count: number; rules: HoverRule[] }>();

const BOX_PROPERTY =
  /^(?:position|left|right|top|bottom|transform|translate|clip|clip-path|(?:max-)?(?:width|height))$/;

/** Whether a style sheet shows the element while the pointer is over one of its ancestors. */
export function appearsOnHover(element: Element, pass: Pass): boolean {
  const { show, move } = selectorsOfRoot(element.getRootNode(), pass);
  if (show && element.matches(show)) return true;
  // Moving helps only an element that is hidden by its place or its size.
  const reason = move && displayOf(element, pass) !== "none" ? hiddenBy(element, pass) : undefined;
  return move !== undefined && reason !== undefined && reason !== "transparent" && element.matches(move);
}

const selectorsOfRoot = perPass((root: Node): { [Does in HoverRule["does"]]?: string } => {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return {};
  const { show, move } = Object.groupBy(
    [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(rulesIn),
    ({ does }) => does,
  );
  // `:is()` skips a selector that it cannot read.
  const anyOf = (rules: HoverRule[]): string => `:is(${rules.map(({ selector }) => selector).join(",")})`;
  return { show: show && anyOf(show), move: move && anyOf(move) };
});

function rulesIn(sheet: CSSStyleSheet): HoverRule[] {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    // A sheet from another origin cannot be read.
    return [];
  }
  let known = rulesOfSheet.get(sheet);
  if (known?.count !== rules.length) {
    known = { count: rules.length, rules: [...hoverRules(rules, "")] };
    rulesOfSheet.set(sheet, known);
  }
  return known.rules;
}

function* hoverRules(rules: CSSRuleList, outer: string): Generator<HoverRule> {
  for (const rule of rules) {
    let selector = outer;
    if (rule instanceof CSSStyleRule)
      selector = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
    const does =
      selector.includes(":hover") &&
      "style" in rule &&
      rule.style instanceof CSSStyleDeclaration &&
      effectOf(rule.style);
    if (does) {
      // The pointer cannot get onto an element that is out of reach, so only a rule for another element's hover moves it in.
      const hover = does === "show" ? /(?<!\\):hover/ : /(?<!\\):hover\S*[\s>+~]+\S/;
      yield* selector
        .split(/,(?![^(]*\))/)
        .filter((one) => hover.test(one))
        .map((one) => ({ selector: one.replace(/(?<!\\):hover/g, ":is(*)"), does }));
    }
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) yield* hoverRules(rule.cssRules, selector);
  }
}

function effectOf(style: CSSStyleDeclaration): HoverRule["does"] | undefined {
  const { display, visibility, opacity } = style;
  if ((display !== "" && display !== "none") || visibility === "visible" || Number.parseFloat(opacity) > 0)
    return "show";
  return [...style].some((property) => BOX_PROPERTY.test(property)) ? "move" : undefined;
}
