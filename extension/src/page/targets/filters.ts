import type { Filter, Target } from "#protocol/target.ts";
import { nameOf } from "../aria/name.ts";
import { isControl } from "../aria/roles.ts";
import { stateWords } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { drawnStates } from "../structure/drawn-state.ts";
import { matcher } from "./matching.ts";

/** Tells whether an element meets a filter's condition. `resolve` gives all matches of a target. */
export function testOf(
  { text = "", exact, regexp, has, state }: Filter,
  resolve: (target: Target) => Element[],
  pass: Pass,
): (element: Element) => boolean {
  if (has) {
    const holders = new Set<Element>();
    for (const inner of resolve(has))
      for (let outer = parentOf(inner); outer && !holders.has(outer); outer = parentOf(outer)) holders.add(outer);
    return (element) => holders.has(element);
  }
  if (state !== undefined) return (element) => statesOf(element, pass).includes(state);
  const matches = matcher(text, exact, regexp);
  return (element) => matches(shownText(element, pass) || (isControl(element) ? nameOf(element, pass) : ""));
}

function statesOf(element: Element, pass: Pass): string[] {
  const level = element.getAttribute("aria-level") ?? /^h(\d)$/.exec(element.localName)?.[1];
  return [
    ...stateWords(element),
    ...drawnStates(element, pass),
    ...(isVisibleToUser(element, pass) ? ["visible"] : []),
    ...(level ? [`level ${level}`] : []),
  ];
}
