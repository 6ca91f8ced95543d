import { isDialog, roleOf } from "../aria/roles.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { parentOf } from "../dom/tree.ts";

const ROW_ROLES = /^(?:listitem|row|article|treeitem|dialog|alertdialog)$/;
const NEVER_ROWS = /^(?:html|body|main|td|th|tbody|thead|ul|ol|label|button|slot)$/;
const STATE_CLASS = /^(?:odd|even|alt|first|last|active|selected|current|open|done|completed|unread|is-.*|bg-.*)$/;

/** Text outside one of these landmarks or dialogs does not identify the elements inside it. */
export function isBoundary(element: Element): boolean {
  return /^(?:navigation|banner|contentinfo|complementary|menubar)$/.test(roleOf(element)) || isDialog(element);
}

/** What siblings that come from one template have in common. */
function shapeOf(element: Element): string {
  const firstClass = element
    .getAttribute("class")
    ?.split(/\s+/)
    .find((name) => name !== "" && !STATE_CLASS.test(name));
  return firstClass
    ? `${element.localName}.${firstClass}`
    : `${element.localName}>${element.firstElementChild?.localName}>${element.lastElementChild?.localName}`;
}

const childrenByShape = perPass((parent: ParentNode): Map<string, Element[]> => Map.groupBy(parent.children, shapeOf));

/** The element and its siblings of the same kind. */
export function peersOf(element: Element, pass: Pass): Element[] {
  const parent = element.parentNode;
  if (!parent) return [element];
  return ROW_ROLES.test(roleOf(element))
    ? (childrenByTag(parent, pass).get(element.localName) ?? [])
    : (childrenByShape(parent, pass).get(shapeOf(element)) ?? []);
}

const childrenByTag = perPass(
  (parent: ParentNode): Map<string, Element[]> => Map.groupBy(parent.children, (child) => child.localName),
);

export function isDeclaredRow(element: Element): boolean {
  return ROW_ROLES.test(roleOf(element));
}

/** The record's id from the row's `data-` attributes. It distinguishes rows that have the same text. */
export function recordKeyOf(row: Element): string {
  return row
    .getAttributeNames()
    .filter((name) => /^data-(?:(?!test|react|row-id)[a-z]+-)?(?:id|key|uuid)$/.test(name))
    .map((name) => row.getAttribute(name))
    .join(" ");
}

/** A row, card or dialog: by its role, or because it is one of several alike. */
export const isRow = perPass((element: Element, pass): boolean => {
  if (isDeclaredRow(element)) return true;
  if (NEVER_ROWS.test(element.localName) || /cell$/.test(element.getAttribute("role") ?? "")) return false;
  const { previousElementSibling: before, nextElementSibling: after } = element;
  if (!before && !after) return false;
  const shape = shapeOf(element);
  return (
    (before !== null && shapeOf(before) === shape) ||
    (after !== null && shapeOf(after) === shape) ||
    peersOf(element, pass).length > 1
  );
});

/** The rows around an element, from the inside out. */
export const rowsAround = perPass((element: Element, pass): Element[] => {
  const parent = parentOf(element);
  if (!parent) return [];
  const outer = isBoundary(parent) ? [] : rowsAround(parent, pass);
  return isRow(parent, pass) ? [parent, ...outer] : outer;
});

const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading],legend,caption";

/** The nearest heading before the element. */
export const headingAbove = perPass((element: Element, pass): Element | undefined => {
  const parent = parentOf(element);
  if (!parent) return undefined;
  return (
    headingsBeforeChildren(element.parentNode ?? parent, pass).get(element) ??
    (isBoundary(parent) ? undefined : headingAbove(parent, pass))
  );
});

const headingsBeforeChildren = perPass((parent: ParentNode, pass): Map<Element, Element> => {
  const before = new Map<Element, Element>();
  if (!parent.querySelector(HEADINGS)) return before;
  let last: Element | undefined;
  for (const child of parent.children) {
    if (last) before.set(child, last);
    // A heading inside a sibling counts when that is a title bar, and not a section of its own.
    const isTitleBar =
      child.childElementCount <= 4 &&
      !/^(?:section|form|nav|aside|fieldset|table|ul|ol)$/.test(child.localName) &&
      !isRow(child, pass);
    const heading = child.matches(HEADINGS)
      ? child
      : isTitleBar
        ? child.querySelector(`:scope > :is(${HEADINGS})`)
        : null;
    if (heading?.checkVisibility()) last = heading;
  }
  return before;
});
