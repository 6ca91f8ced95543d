import { distance } from "fastest-levenshtein";
import type { Target } from "#protocol/target.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { placeholderOf } from "../aria/states.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { fold } from "../dom/text.ts";
import { contextOf } from "../structure/context.ts";
import { labelOf } from "../structure/labels.ts";
import { labelled, matchesOf, withPlaceholder } from "./matching.ts";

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
