import { clip } from "#protocol/text.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { placeholderOf, shownValue, stateWords } from "../aria/states.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { fold } from "../dom/text.ts";
import { contextOf, labelOf } from "../structure/context.ts";
import type { OutlineNode } from "./node.ts";
import { outlineTree } from "./walk.ts";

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

const ownWordsOf = perPass((control: Element, pass): string =>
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
  outlineTree(undefined, false, pass).forEach(visit);
  return [...byOwnText, ...byContext];
}

/** What `find` tells of a control besides its name, as far as it has any. */
export function stateOf(element: Element, pass: Pass): { value?: string; states?: string[] } {
  if (!isControl(element)) return {};
  const [value, states] = [shownValue(element, pass), stateWords(element)];
  return { ...(value && { value: clip(value, 200) }), ...(states.length > 0 && { states }) };
}
