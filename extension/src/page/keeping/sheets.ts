/** Finds the elements whose style may have changed though none of their attributes, or their ancestors', has. */
import { parse, type Selector, SelectorType, stringify } from "css-what";

/** A selector that asks for more than the attributes of an element and its ancestors. */
export interface Changeable {
  selector: string;
  /** It matches nothing unless the page has all of these. */
  classes: string[];
  /** Its rule also depends on the size of a container. */
  followsSize: boolean;
}

export interface Styling {
  /** Differs when a rule has changed, or another has come to apply. */
  text: string;
  changeable: Changeable[];
}

interface Analysis extends Styling {
  queries: string[];
}

/** What the browser's own style sheet and the snapshot make of an element's state and siblings. */
const STATES: Changeable[] = [
  ":checked",
  ":indeterminate",
  ":user-invalid",
  ":disabled",
  ":popover-open",
  ":modal",
  ":not(:defined)",
  "summary:first-of-type",
  "td ~ th, th:has(~ td)",
].map((selector) => ({ selector, classes: [], followsSize: false }));

const analyses = new WeakMap<CSSStyleSheet, Analysis>();

/** Throws for a sheet that is from another origin, or that has a rule whose elements cannot be told. */
export function stylingOf(sheets: CSSStyleSheet[]): Styling {
  const all = sheets.map((sheet) => {
    const analysis = analysisOf(sheet);
    const media = [sheet.media.mediaText, ...analysis.queries].map((query) => matchMedia(query).matches);
    return { ...analysis, text: `${sheet.disabled} ${media} ${analysis.text}` };
  });
  return {
    text: all.map(({ text }) => text).join("\n"),
    changeable: [...STATES, ...all.flatMap(({ changeable }) => changeable)],
  };
}

/** With those that they import. Throws for a sheet from another origin. */
export function sheetsOfDocument(): CSSStyleSheet[] {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  for (const sheet of sheets)
    for (const rule of sheet.cssRules) {
      if (rule instanceof CSSStyleRule) break;
      if (rule instanceof CSSImportRule && rule.styleSheet) sheets.push(rule.styleSheet);
    }
  return sheets;
}

/** Rules in a layer or a media query count too. It takes no longer than counting to `limit`. */
export function hasMoreRules(sheets: CSSStyleSheet[], limit: number): boolean {
  const lists = sheets.map(({ cssRules }) => cssRules);
  let count = lists.reduce((sum, { length }) => sum + length, 0);
  for (const list of lists) {
    if (count > limit) break;
    for (const rule of list) {
      if (!(rule instanceof CSSGroupingRule)) continue;
      lists.push(rule.cssRules);
      count += rule.cssRules.length;
    }
  }
  return count > limit;
}

/** No event tells of a script's change to a rule, so the text of all is compared. */
function analysisOf(sheet: CSSStyleSheet): Analysis {
  const text = Array.from(sheet.cssRules, ({ cssText }) => cssText).join("");
  const known = analyses.get(sheet);
  if (known?.text === text) return known;
  const analysis: Analysis = { text, changeable: [], queries: [] };
  addRules(sheet.cssRules, "", false, analysis);
  analyses.set(sheet, analysis);
  return analysis;
}

function addRules(rules: CSSRuleList, outer: string, followsSize: boolean, analysis: Analysis): void {
  for (const rule of rules) {
    if (rule instanceof CSSScopeRule) throw new Error("a scoped rule's selector does not name its elements");
    if (rule instanceof CSSMediaRule || rule instanceof CSSImportRule) analysis.queries.push(rule.media.mediaText);
    const selector =
      rule instanceof CSSStyleRule ? rule.selectorText.replaceAll(/(?<!\\)&/g, `:is(${outer || ":root"})`) : outer;
    if ("style" in rule && selector && (followsSize || /[:+~]/.test(selector)))
      analysis.changeable.push(...parse(selector).flatMap((one) => changeables(one, followsSize)));
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule)
      addRules(rule.cssRules, selector, followsSize || rule instanceof CSSContainerRule, analysis);
  }
}

function changeables(tokens: Selector[], followsSize: boolean): Changeable[] {
  const pseudoAt = tokens.findIndex(({ type }) => type === SelectorType.PseudoElement);
  const own = pseudoAt < 0 ? tokens : tokens.slice(0, pseudoAt);
  if (!followsSize && own.every(isSettled)) return [];
  const selector = stringify([own]) + (pseudoAt < 0 ? "" : ":is(*)");
  const classes = own.flatMap((token) =>
    token.type === SelectorType.Attribute && token.name === "class" && token.ignoreCase === "quirks"
      ? token.value.toLowerCase()
      : [],
  );
  // A snapshot also has what would show under the pointer.
  const hovered = selector.replace(/(?<!\\):hover/g, ":is(*)");
  const isAlsoHovered = hovered !== selector && !parse(hovered).flat().every(isSettled);
  return [selector, ...(isAlsoHovered ? [hovered] : [])].map((each) => ({ selector: each, classes, followsSize }));
}

function isSettled(token: Selector): boolean {
  if (token.type !== SelectorType.Pseudo)
    return token.type !== SelectorType.Adjacent && token.type !== SelectorType.Sibling;
  if (token.name === "root") return true;
  return /^(?:is|where|not)$/.test(token.name) && Array.isArray(token.data) && token.data.flat().every(isSettled);
}

/** The elements of each selector that has any, and those of the rules that follow a size. */
export function matchAll(changeable: Changeable[]): { matches: Map<string, Element[]>; sized: Element[] } {
  const present = changeable.some(({ classes }) => classes.length > 0) ? classesInDocument() : new Set<string>();
  const matches = new Map<string, Element[]>();
  const sized: Element[] = [];
  for (const { selector, classes, followsSize } of changeable) {
    if (!classes.every((name) => present.has(name))) continue;
    const elements = matches.get(selector) ?? [...document.querySelectorAll(selector)];
    matches.set(selector, elements);
    if (followsSize) for (const element of elements) sized.push(element);
  }
  return { matches, sized };
}

function classesInDocument(): Set<string> {
  const values = new Set(Array.from(document.querySelectorAll("[class]"), (element) => element.getAttribute("class")));
  return new Set(
    [...values]
      .join(" ")
      .toLowerCase()
      .split(/[ \t\n\f\r]+/),
  );
}
