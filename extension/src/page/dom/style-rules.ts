/** What the page's style sheets tell that computed styles do not, or only slowly. */
import { hiddenBy } from "./hidden-by.ts";
import { displayOf, type Pass, perPass } from "./pass.ts";
import { matches } from "./tree.ts";

/**
 * What a rule does to the elements of a selector. On hover it shows them, gives them another place or size, or gives
 * them the cursor of a link. Or it puts text before or after them.
 */
type Effect = "show" | "move" | "point" | "write";

interface Rule {
  selector: string;
  effect: Effect;
}

/** Whether a style sheet shows the element while the pointer is over one of its ancestors. */
export function appearsOnHover(element: Element, pass: Pass): boolean {
  const { show, move } = selectorsOf(element.getRootNode(), pass);
  if (show && matches(element, show)) return true;
  if (!move || displayOf(element, pass) === "none") return false;
  // Moving helps only an element that is hidden by its place or its size.
  const reason = hiddenBy(element, pass);
  return reason !== undefined && reason !== "transparent" && matches(element, move);
}

export function getsPointerOnHover(element: Element, pass: Pass): boolean {
  return pointedIn(element.getRootNode(), pass).has(element);
}

/** Reading the style of `::before` and `::after` is slow, so it is done only where this says yes. */
export function mayHaveGeneratedText(element: Element, pass: Pass): boolean {
  return writtenIn(document, pass).has(element) || element.shadowRoot !== null || element.getRootNode() !== document;
}

function elementsWith(effect: Effect): (root: Node, pass: Pass) => Set<Element> {
  return perPass((root: Node, pass) => {
    const selector = selectorsOf(root, pass)[effect];
    return new Set(selector ? (root as ParentNode).querySelectorAll(selector) : []);
  });
}

const pointedIn = elementsWith("point");
const writtenIn = elementsWith("write");

const selectorsOf = perPass((root: Node): Partial<Record<Effect, string>> => {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return {};
  const rules = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(rulesIn);
  return Object.fromEntries(
    // `:is()` skips a selector that it cannot read.
    [...Map.groupBy(rules, ({ effect }) => effect)].map(([effect, alike]) => [
      effect,
      `:is(${alike.map(({ selector }) => selector).join(",")})`,
    ]),
  );
});

const ANY_TEXT: Rule = { selector: "*", effect: "write" };

const rulesOfSheet = new WeakMap<CSSStyleSheet, { state: string; rules: Rule[] }>();

function rulesIn(sheet: CSSStyleSheet): Rule[] {
  let list: CSSRuleList;
  try {
    list = sheet.cssRules;
  } catch {
    // A sheet from another origin cannot be read.
    return [ANY_TEXT];
  }
  // Scripts add rules, and media queries follow the window.
  const state = `${list.length} ${innerWidth} ${innerHeight}`;
  let known = rulesOfSheet.get(sheet);
  if (known?.state !== state) {
    known = { state, rules: [...rulesInList(list, "")] };
    rulesOfSheet.set(sheet, known);
  }
  return known.rules;
}

function* rulesInList(list: CSSRuleList, outer: string): Generator<Rule> {
  for (const rule of list) {
    if (rule instanceof CSSImportRule) yield* rule.styleSheet ? rulesIn(rule.styleSheet) : [ANY_TEXT];
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    let selector = outer;
    if (rule instanceof CSSStyleRule)
      selector = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
    if (/:hover|::(?:before|after)/.test(selector) && "style" in rule && rule.style instanceof CSSStyleDeclaration)
      for (const one of selector.split(/,(?![^(]*\))/)) yield* effectsOf(one, rule.style);
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) yield* rulesInList(rule.cssRules, selector);
  }
}

const BOX_PROPERTY =
  /^(?:position|left|right|top|bottom|transform|translate|clip|clip-path|(?:max-)?(?:width|height))$/;

/** Nothing, or the glyphs of an icon font. */
const NO_TEXT = /^(?:|none|normal|"[\s\ue000-\uf8ff]*")$/;

function* effectsOf(selector: string, style: CSSStyleDeclaration): Generator<Rule> {
  const [owner = "", pseudo] = selector.split(/::(?=before|after)/);
  if (pseudo) {
    if (!NO_TEXT.test(style.content)) yield { selector: `${owner}:is(*)`, effect: "write" };
    return;
  }
  const hovered = selector.replace(/(?<!\\):hover/g, ":is(*)");
  if (hovered === selector) return;
  const { display, visibility, opacity, cursor } = style;
  if (cursor === "pointer") yield { selector: hovered, effect: "point" };
  if ((display !== "" && display !== "none") || visibility === "visible" || Number.parseFloat(opacity) > 0)
    yield { selector: hovered, effect: "show" };
  // The pointer cannot get onto an element that is out of reach, so only a rule for another element's hover moves it in.
  else if (/(?<!\\):hover\S*[\s>+~]+\S/.test(selector) && [...style].some((property) => BOX_PROPERTY.test(property)))
    yield { selector: hovered, effect: "move" };
}
