import { displayOf, type Pass } from "../../dom/pass.ts";
import { isInline, laidOutChildren, normalizeText } from "../../dom/text.ts";
import { closest, parentOf } from "../../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../../dom/visibility.ts";

/** No more of one element is read, so that a large one costs no more than a small one. */
const MAX_NODES = 400;

/** The text nodes that a person can read, in their order. The elements inside that `skips` names are left out. */
export function shownTexts(root: Node, pass: Pass, skips: (element: Element) => boolean = () => false): Text[] {
  const texts: Text[] = [];
  const left = [root];
  for (let count = 0; left.length > 0 && count < MAX_NODES; count++) {
    const node = left.pop();
    if (node instanceof Text) {
      const parent = /\S/.test(node.data) && parentOf(node);
      if (parent && isVisibleToUser(parent, pass) && !hasIllegibleText(parent, pass)) texts.push(node);
    } else if (node instanceof Element && displayOf(node, pass) !== "none") {
      if (node !== root && skips(node)) continue;
      left.push(...laidOutChildren(node, pass).slice(0, MAX_NODES).reverse());
    }
  }
  return texts;
}

/** The paragraph, list item or other block that a text is in. */
export function blockOf(text: Text, pass: Pass): Element | undefined {
  return closest(parentOf(text), (element) => !isInline(displayOf(element, pass)));
}

export function joinTexts(texts: Text[], pass: Pass): string {
  const isApart = (before: Text | undefined, text: Text): boolean =>
    before !== undefined && (blockOf(before, pass) !== blockOf(text, pass) || hasSpaceBefore(text));
  return normalizeText(texts.map((text, index) => (isApart(texts[index - 1], text) ? " " : "") + text.data).join(""));
}

/** Nodes with nothing but white space are not among the shown texts. */
function hasSpaceBefore(text: Text): boolean {
  const before = text.previousSibling ?? text.parentElement?.previousSibling;
  return before?.nodeName === "BR" || (before instanceof Text && /\s$/.test(before.data));
}
