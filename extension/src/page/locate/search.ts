import { distance } from "fastest-levenshtein";
import type { Target } from "#protocol/target.ts";
import { clip } from "#protocol/text.ts";
import { CONTROL_SELECTOR, isControl, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { shownValue, stateWords } from "../aria/states.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { useKept } from "../keeping/keeper.ts";
import { kept } from "../keeping/memos.ts";
import type { OutlineNode } from "../outline/node.ts";
import { outlineTree } from "../outline/walk.ts";
import { contextOf, labelOf } from "../rows/context.ts";
import { labelled, matchesOf, placeholderOf, withPlaceholder } from "./matching.ts";
import { isAvailableToUser } from "./narrowing.ts";

const fold = (text: string): string => normalizeText(text).normalize().toLowerCase();

function queryTest(query: string): (text: string) => boolean {
  if (!query.includes("*")) {
    const words = fold(query).split(" ");
    return (text) => words.every((word) => text.includes(word));
  }
  const parts = fold(query).split("*");
  return (text) => {
    let from = 0;
    return parts.every((part) => {
      const at = text.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
}

const ownWordsOf = kept((control, pass): string =>
  fold(
    `${roleOf(control)} ${maskText(labelOf(control, pass))} ${placeholderOf(control)} ${shownValue(control, pass) ?? ""}`,
  ),
);

/**
 * What `find WORDS` lists: the snapshot's elements that match. Those that match by their own text come before those
 * that match by their context.
 */
export function findByWords(query: string, pass: Pass): Element[] {
  const matchesQuery = queryTest(query);
  const byOwnText = new Set<Element>();
  const byContext = new Set<Element>();
  const visit = ({ element, words, links: inLine = [], children }: OutlineNode): void => {
    const links = inLine.map((link) => link.element);
    const isOfControl = isControl(element);
    for (const control of isOfControl ? [element] : links) {
      const own = ownWordsOf(control, pass);
      if (matchesQuery(own)) byOwnText.add(control);
      else if (matchesQuery(`${own} ${fold(contextOf(control, pass))}`)) byContext.add(control);
    }
    if (!isOfControl && words && matchesQuery(fold(words)) && !links.some((link) => byOwnText.has(link)))
      byOwnText.add(element);
    children.forEach(visit);
  };
  useKept(pass);
  outlineTree(undefined, false, pass).forEach(visit);
  return [...byOwnText, ...byContext];
}

/** What `find` tells of a control besides its name, as far as it has any. */
export function stateOf(element: Element, pass: Pass): { value?: string; states?: string[] } {
  if (!isControl(element)) return {};
  const [value, states] = [shownValue(element, pass), stateWords(element)];
  return { ...(value && { value: clip(value, 200) }), ...(states.length > 0 && { states }) };
}

const MAX_CANDIDATES = 3000;

/** The elements that an agent whose target matches nothing most likely meant. */
export function nearestTo(target: Target, pass: Pass): Element[] {
  const present = (elements: Element[]): Element[] =>
    elements.slice(0, MAX_CANDIDATES).filter((element) => isAvailableToUser(element, pass));
  if (target.ref === undefined && (target.within !== undefined || target.has_text !== undefined)) {
    const unnarrowed = present(matchesOf(target, pass));
    if (unnarrowed.length > 0) return ranked(unnarrowed, target.has_text ?? "", (element) => contextOf(element, pass));
  }
  if (target.placeholder !== undefined)
    return ranked(present(withPlaceholder(pass)), target.placeholder, placeholderOf);
  if (target.label !== undefined)
    return ranked(present(labelled(pass)), target.label, (element) => labelOf(element, pass));
  const controls = present(queryAll(`${CONTROL_SELECTOR},h1,h2,h3,label`, pass));
  const wanted = target.name ?? target.text;
  if (wanted !== undefined) return ranked(controls, wanted, (element) => labelOf(element, pass), target.role);
  const byAttributes = (element: Element): string =>
    element.getAttribute("data-testid") || element.id || element.getAttribute("class") || labelOf(element, pass);
  return ranked(controls, (target.test_id ?? target.css ?? target.role ?? "").replace(/^.*[#. ]/, ""), byAttributes);
}

function ranked(elements: Element[], typed: string, textOf: (element: Element) => string, role?: string): Element[] {
  const wanted = fold(typed).slice(0, 100);
  const score = (element: Element): number => {
    const text = fold(textOf(element)).slice(0, 100);
    const textDistance =
      text !== "" && (text.includes(wanted) || wanted.includes(text))
        ? 0
        : distance(wanted, text) / Math.max(wanted.length, text.length, 1);
    return textDistance + (role === undefined || roleOf(element) === role ? 0 : 0.3);
  };
  return elements
    .map((element) => ({ element, score: score(element) }))
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ element }) => element);
}
