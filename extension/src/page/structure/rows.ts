import { isDialog, roleOf } from "../aria/roles.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { matches, parentOf } from "../dom/tree.ts";

const ROW_ROLES = /^(?:listitem|row|article|treeitem|dialog|alertdialog)$/;
const NEVER_ROWS = /^(?:html|body|main|td|th|tbody|thead|ul|ol|label|button|slot)$/;

/** Text outside one of these landmarks or dialogs does not identify the elements inside it. */
export function isBoundary(element: Element): boolean {
  return /^(?:navigation|banner|contentinfo|complementary|menubar)$/.test(roleOf(element)) || isDialog(element);
}

/** What siblings without a class have in common, if they come from one template. */
function shapeOf(element: Element): string {
  return `${element.localName}>${element.firstElementChild?.localName}>${element.lastElementChild?.localName}`;
}

/** Rows are compared with the others of their own block of this many, and of the blocks before and after it. */
const BLOCK_ROWS = 30;

const childElementsOf = perPass((parent: ParentNode): Element[] => {
  const children: Element[] = [];
  // Iterating over `children` takes several times as long.
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
});
const blocksOf = perPass((_: ParentNode): Map<number, Element[]> => new Map());
const placesIn = perPass(
  (siblings: Element[]): Map<Element, number> => new Map(siblings.map((each, at) => [each, at])),
);

/** `childElementCount` counts anew each time, which is slow in a long list. */
export function siblingCount(element: Element | undefined, pass: Pass): number {
  const parent = element?.parentNode;
  return parent ? childElementsOf(parent, pass).length : 0;
}

/** The element and its siblings. Of a long list only the near ones, so that no question costs more there. */
function nearSiblings(element: Element, parent: ParentNode, pass: Pass): Element[] {
  const all = childElementsOf(parent, pass);
  if (all.length <= 3 * BLOCK_ROWS) return all;
  const blocks = blocksOf(parent, pass);
  // Only a reading of the whole list pays for a map of it.
  const place = blocks.size > 8 ? placesIn(all, pass).get(element) : all.indexOf(element);
  const block = Math.floor((place ?? 0) / BLOCK_ROWS);
  const near = blocks.get(block) ?? all.slice(Math.max(0, block - 1) * BLOCK_ROWS, (block + 2) * BLOCK_ROWS);
  blocks.set(block, near);
  return near;
}

const byShape = perPass((siblings: Element[]): Map<string, Element[]> => Map.groupBy(siblings, shapeOf));
const byTag = perPass((siblings: Element[]): Map<string, Element[]> => Map.groupBy(siblings, (each) => each.localName));

const byClass = perPass((siblings: Element[]): Map<string, Element[]> => {
  const groups = new Map<string, Element[]>();
  for (const sibling of siblings)
    for (const name of sibling.classList) {
      const key = `${sibling.localName}.${name}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(sibling);
    }
  return groups;
});

/** The element and its near siblings of the same kind. */
export const peersOf = perPass((element: Element, pass): Element[] => {
  const parent = element.parentNode;
  if (!parent) return [element];
  const siblings = nearSiblings(element, parent, pass);
  if (isDeclaredRow(element)) return byTag(siblings, pass).get(element.localName) ?? [];
  if (element.classList.length === 0) return byShape(siblings, pass).get(shapeOf(element)) ?? [];
  // The class that most of them share is the template's, and not a state's.
  return [...element.classList]
    .map((name) => byClass(siblings, pass).get(`${element.localName}.${name}`) ?? [])
    .reduce((most, alike) => (alike.length > most.length ? alike : most));
});

export function isDeclaredRow(element: Element): boolean {
  return ROW_ROLES.test(roleOf(element));
}

/** A row, card or dialog: by its role, or because it is one of several alike. */
export const isRow = perPass((element: Element, pass): boolean => {
  if (isDeclaredRow(element)) return true;
  if (NEVER_ROWS.test(element.localName) || /cell$/.test(element.getAttribute("role") ?? "")) return false;
  return peersOf(element, pass).length > 1;
});

/** The rows around an element, from the inside out. */
export const rowsAround = perPass((element: Element, pass): Element[] => {
  const parent = parentOf(element);
  if (!parent) return [];
  const outer = isBoundary(parent) ? [] : rowsAround(parent, pass);
  return isRow(parent, pass) ? [parent, ...outer] : outer;
});

const HEADINGS = ":is(h1,h2,h3,h4,h5,h6):not([role],[contenteditable]),[role=heading],legend,caption";

/** The nearest heading before the element. */
export const headingAbove = perPass((element: Element, pass): Element | undefined => {
  const parent = parentOf(element);
  if (!parent) return undefined;
  const siblings = nearSiblings(element, element.parentNode ?? parent, pass);
  return headingsBefore(siblings, pass).get(element) ?? (isBoundary(parent) ? undefined : headingAbove(parent, pass));
});

const headingsBefore = perPass((siblings: Element[], pass): Map<Element, Element> => {
  const before = new Map<Element, Element>();
  if (!siblings[0]?.parentNode?.querySelector(HEADINGS)) return before;
  let last: Element | undefined;
  for (const child of siblings) {
    if (last) before.set(child, last);
    // A heading inside a sibling counts when that is a title bar, and not a section of its own.
    const isTitleBar =
      child.childElementCount <= 4 &&
      !/^(?:section|form|nav|aside|fieldset|table|ul|ol)$/.test(child.localName) &&
      !isRow(child, pass);
    const heading = matches(child, HEADINGS)
      ? child
      : isTitleBar
        ? child.querySelector(`:scope > :is(${HEADINGS})`)
        : null;
    if (heading?.checkVisibility()) last = heading;
  }
  return before;
});
