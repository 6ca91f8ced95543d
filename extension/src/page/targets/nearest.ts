import { distance } from "fastest-levenshtein";
import type { Target } from "#protocol/target.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { placeholderOf } from "../aria/states.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { fold, shownText } from "../dom/text.ts";
import { contextOf } from "../structure/context.ts";
import { labelOf } from "../structure/labels.ts";
import { labelled, matchesOf, withPlaceholder } from "./matching.ts";
import { scopesOf } from "./narrowing.ts";

const MAX_CANDIDATES = 3000;

const MAX_DISTANCE = 0.6;

/** The elements that an agent whose target matches nothing most likely meant. */
export function nearestTo(target: Target, pass: Pass): Element[] {
  const present = (elements: Element[]): Element[] =>
    elements.slice(0, MAX_CANDIDATES).filter((element) => isAvailableToUser(element, pass));
  const { within, has_text: rowText, filters, nth, any, xpath } = target;
  // The first link of a chain that matches nothing is where it went wrong.
  if (typeof within === "object" && scopesOf(within, pass).length === 0) return nearestTo(within, pass);
  if (any || xpath !== undefined || /^\s*[>+~]/.test(target.css ?? "")) return [];
  if (target.ref === undefined && (within ?? rowText ?? filters ?? nth) !== undefined) {
    const unnarrowed = present(matchesOf(target, pass));
    const ownText = filters?.[0]?.text;
    if (unnarrowed[0] && ownText !== undefined)
      return ranked(unnarrowed, ownText, (element) => shownText(element, pass));
    if (unnarrowed[0]) return ranked(unnarrowed, rowText ?? "", (element) => contextOf(element, pass));
  }
  if (target.placeholder !== undefined)
    return ranked(present(withPlaceholder(pass)), target.placeholder, placeholderOf);
  const named = (element: Element): string => labelOf(element, pass);
  if (target.label !== undefined) return similar(present(labelled(pass)), target.label, named);
  const controls = present(queryAll(`${CONTROL_SELECTOR},h1,h2,h3,label`, pass));
  const wanted = target.name ?? target.text;
  if (wanted !== undefined) return similar(controls, wanted, named, target.role);
  const byAttributes = (element: Element): string =>
    element.getAttribute("data-testid") || element.id || element.getAttribute("class") || labelOf(element, pass);
  return ranked(controls, (target.test_id ?? target.css ?? target.role ?? "").replace(/^.*[#. ]/, ""), byAttributes);
}

type TextOf = (element: Element) => string;

/** From 0 for a text that has the words, to 1 for one that has nothing of them. */
function distanceOf(typed: string, shown: string): number {
  const [wanted, text] = [fold(typed).slice(0, 100), fold(shown).slice(0, 100)];
  return text !== "" && (text.includes(wanted) || (text.length > 2 && wanted.includes(text)))
    ? 0
    : distance(wanted, text) / Math.max(wanted.length, text.length, 1);
}

/** Each name once, and only those that the words could be a slip for. The screen has the others. */
function similar(elements: Element[], typed: string, textOf: TextOf, role?: string): Element[] {
  const near = elements.filter((element) => distanceOf(typed, textOf(element)) <= MAX_DISTANCE);
  const firsts = [...Map.groupBy(near, textOf).values()].flatMap(
    (alike) => ranked(alike, typed, textOf, role)[0] ?? [],
  );
  return ranked(firsts, typed, textOf, role);
}

function ranked(elements: Element[], typed: string, textOf: TextOf, role?: string): Element[] {
  const score = (element: Element): number =>
    distanceOf(typed, textOf(element)) + (role === undefined || roleOf(element) === role ? 0 : 0.3);
  return elements
    .map((element) => ({ element, score: score(element) }))
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ element }) => element);
}
