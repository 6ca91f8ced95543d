import { isDialog, roleOf } from "../aria/roles.ts";
import { perPass } from "../dom/pass.ts";
import { builtIn, matches, parentOf } from "../dom/tree.ts";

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

const childrenByShape = perPass(
  (parent: ParentNode): Map<string, Element[]> => Map.groupBy(builtIn(parent, "children"), shapeOf),
);

const childrenByClass = perPass((parent: ParentNode): Map<string, Element[]> => {
  const classes = [...builtIn(parent, "children")].flatMap((child) =>
    [...child.classList].map((name) => ({ child, key: `${child.localName}.${name}` })),
  );
  return new Map([...Map.groupBy(classes, ({ key }) => key)].map(([key, all]) => [key, all.map(({ child }) => child)]));
});

/** The element and its siblings of the same kind. */
export const peersOf = perPass((element: Element, pass): Element[] => {
  const parent = builtIn(element, "parentNode");
  if (!parent) return [element];
  if (isDeclaredRow(element)) return childrenByTag(parent, pass).get(element.localName) ?? [];
  if (element.classList.length === 0) return childrenByShape(parent, pass).get(shapeOf(element)) ?? [];
  // The class that most of them share is the template's, and not a state's.
  return [...element.classList]
    .map((name) => childrenByClass(parent, pass).get(`${element.localName}.${name}`) ?? [])
    .reduce((most, alike) => (alike.length > most.length ? alike : most));
});

const childrenByTag = perPass(
  (parent: ParentNode): Map<string, Element[]> => Map.groupBy(builtIn(parent, "children"), (child) => child.localName),
);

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
  return (
    headingsBeforeChildren(builtIn(element, "parentNode") ?? parent, pass).get(element) ??
    (isBoundary(parent) ? undefined : headingAbove(parent, pass))
  );
});

const headingsBeforeChildren = perPass((parent: ParentNode, pass): Map<Element, Element> => {
  const before = new Map<Element, Element>();
  if (!parent.querySelector(HEADINGS)) return before;
  let last: Element | undefined;
  for (const child of builtIn(parent, "children")) {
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
