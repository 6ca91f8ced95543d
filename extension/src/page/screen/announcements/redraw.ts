/** Which of the text that a change has added is new, and which was only drawn again. */
import { closest } from "../../dom/tree.ts";

/** No more texts than this are compared. */
const MAX_TEXTS = 2000;

/** A change that brings back this share of its text has redrawn the screen, and not gone to another. */
const REDRAWN_SHARE = 0.5;

function textsIn(nodes: Iterable<Node>): string[] {
  const texts: string[] = [];
  for (const node of nodes) {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    for (let text = node instanceof Text ? node : walker.nextNode(); text; text = walker.nextNode()) {
      const words = text.nodeValue?.trim();
      if (words && texts.push(words) >= MAX_TEXTS) return texts;
    }
  }
  return texts;
}

const lengthOf = ({ textContent }: Node): number => textContent?.replace(/\s/g, "").length ?? 0;

export class Redraw {
  readonly #added: Set<Node>;
  readonly #removed: Set<Node>;
  #oldTexts: Set<string> | undefined;

  constructor(added: Set<Node>, removed: Set<Node>) {
    this.#added = added;
    this.#removed = removed;
  }

  get #old(): Set<string> {
    this.#oldTexts ??= new Set(textsIn(this.#removed));
    return this.#oldTexts;
  }

  /** Whether all of an element's text was added, and did not come as a part of something larger. */
  cameAlone(element: Element): boolean {
    const root = closest(element, (outer) => this.#added.has(outer));
    if (root) return root.shadowRoot !== null || lengthOf(root) <= lengthOf(element);
    const inside = [...this.#added].filter((node) => element.contains(node));
    return inside.reduce((sum, node) => sum + lengthOf(node), 0) >= lengthOf(element);
  }

  /** Whether no text outside the element was added with it. */
  isAllOf(element: Element): boolean {
    return this.#added.values().every((node) => !node.isConnected || element.contains(node) || lengthOf(node) === 0);
  }

  /** Whether the element was added with a text that the change has not also removed. */
  isNew(element: Element): boolean {
    const wasAdded = closest(element, (outer) => this.#added.has(outer)) !== undefined || this.cameAlone(element);
    return wasAdded && textsIn([element]).some((text) => !this.#old.has(text));
  }

  /** Whether the element came alone, or with a part of the page that is otherwise much as it was. */
  isOnSameScreen(element: Element): boolean {
    const root = closest(element, (outer) => this.#added.has(outer));
    const own = new Set(textsIn([element]));
    const others = textsIn(root ? this.#added.values().filter((node) => node.isConnected) : []).filter(
      (text) => !own.has(text),
    );
    const isAddedToScreen = this.#old.size === 0 && this.cameAlone(element);
    return isAddedToScreen || others.filter((text) => this.#old.has(text)).length >= others.length * REDRAWN_SHARE;
  }
}
