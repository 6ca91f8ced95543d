/** Asks Readability which texts of a page belong to its article. */
import { Readability } from "@mozilla/readability";

/** Readability takes seconds for a page with many more elements than this, so it gets a sample of one. */
const LARGE_PAGE = 5000;

/** It learns no more from thousands of cards than from this many. */
const MAX_ALIKE = 100;

/** A block with more text may be the article, whatever it looks like. */
const MAX_ITEM_LENGTH = 500;

const ITEM = /^(?:div|section|article|li|tr|figure|a)$/;

export const squeezed = (node: Node): string => node.textContent?.replace(/\s+/g, "") ?? "";

export function textsIn(root: Node): Node[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts: Node[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts;
}

/** A copy of a page with only the first items of each long list. */
class Sample {
  readonly document: Document;
  /** Each text of the page, with a number that texts at the same place of like items share. */
  readonly texts: { text: string; place: number; isSampled: boolean }[] = [];
  readonly #places = new Map<string, number>();
  readonly #counts = new Map<string, number>();

  constructor(page: Document) {
    this.document = page.implementation.createHTMLDocument(page.title);
    this.#copy(page.body, 0, this.document.body);
  }

  #copy(from: Element, place: number, into: Element | undefined): void {
    for (let child = from.firstChild; child; child = child.nextSibling) {
      if (!(child instanceof Element)) {
        this.texts.push({ text: squeezed(child), place, isSampled: into !== undefined });
        into?.appendChild(child.cloneNode());
        continue;
      }
      const path = `${place} ${child.localName} ${child.className.split(" ", 1)}`;
      const inner = this.#places.get(path) ?? this.#places.size + 1;
      this.#places.set(path, inner);
      const isTaken = into && !this.#isSurplus(child, inner);
      this.#copy(child, inner, isTaken ? into.appendChild(child.cloneNode() as Element) : undefined);
    }
  }

  #isSurplus(element: Element, place: number): boolean {
    if (!ITEM.test(element.localName) || !element.firstElementChild) return false;
    if (element.localName === "a" && element.closest("p")) return false;
    const kind = `${place} ${element.firstElementChild.localName}`;
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return count > MAX_ALIKE && element.textContent.length < MAX_ITEM_LENGTH;
  }
}

function keptTextsOf(page: Document): Set<string> | undefined {
  const content = new Readability(page, { serializer: (node) => node }).parse()?.content;
  return content ? new Set(textsIn(content).map(squeezed)) : undefined;
}

/** The texts without their white space. One that is not in the sample goes as most in its place did. */
export function articleTexts(page: Document): Set<string> | undefined {
  if (!page.body.getElementsByTagName("*")[LARGE_PAGE]) return keptTextsOf(page.cloneNode(true) as Document);
  const { document: sample, texts } = new Sample(page);
  const kept = keptTextsOf(sample);
  if (!kept) return undefined;
  const votes: number[] = [];
  for (const { text, place, isSampled } of texts)
    if (isSampled && text) votes[place] = (votes[place] ?? 0) + (kept.has(text) ? 1 : -1);
  for (const { text, place, isSampled } of texts) if (!isSampled && (votes[place] ?? 0) > 0) kept.add(text);
  return kept;
}
