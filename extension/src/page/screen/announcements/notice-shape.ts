/** Tells a message that has no role, such as a form's errors, by how it is drawn: as a small tinted box with a border. */
import { CONTROL_SELECTOR } from "../../aria/roles.ts";
import { isTinted } from "../../dom/colour.ts";
import { boxOf, displayOf, type Pass, perPass, styleOf } from "../../dom/pass.ts";
import { childrenOf, enclosing, ownElements } from "../../dom/tree.ts";
import { atEnds, countChoices, MAX_CHILDREN } from "./toast-shape.ts";

/** A badge or a chip is narrower. */
const MIN_WIDTH = 160;

const MAX_CHARACTERS = 1000;
const MAX_ELEMENTS = 40;
const MAX_CHOICES = 5;

export const isNoticeShaped = perPass((element: Element, pass): boolean => {
  if (!isTinted(element, pass) || /^(?:inline$|table-)/.test(displayOf(element, pass))) return false;
  const { borderWidth, borderColor, backgroundColor, cursor } = styleOf(element, pass);
  const { width, height } = boxOf(element, pass);
  return (
    /[1-9]/.test(borderWidth) &&
    borderColor !== backgroundColor &&
    cursor !== "pointer" &&
    width >= MIN_WIDTH &&
    height < innerHeight / 2 &&
    !element.getElementsByTagName("*")[MAX_ELEMENTS] &&
    element.textContent.replace(/\s+/g, " ").length <= MAX_CHARACTERS &&
    !enclosing(element, `${CONTROL_SELECTOR},nav,pre,thead,[role=tooltip]`) &&
    !element.querySelector("input:not([type=hidden]),select,textarea,table,pre") &&
    countChoices(element) <= MAX_CHOICES &&
    !isOneOfMany(element)
  );
});

/** Cards, rows and chat messages come in longer runs than notices do. */
function isOneOfMany(element: Element): boolean {
  const siblings = [...(element.parentElement?.children ?? [])].slice(-MAX_CHILDREN);
  const isAlike = (other: Element): boolean =>
    other.localName === element.localName && other.classList[0] === element.classList[0];
  if (element.classList.length === 0) return element.localName === "li";
  return siblings.filter(isAlike).length > 3;
}

/** The outermost notices in these subtrees, among their first wide elements. */
export function noticesIn(roots: Element[], maxElements: number, pass: Pass): Element[] {
  const notices: Element[] = [];
  const elements = [...roots];
  for (const [index, element] of elements.entries()) {
    if (index >= maxElements) break;
    const display = displayOf(element, pass);
    if (display === "none" || ownElements.has(element)) continue;
    // A wrapper may have no box.
    const { width } = boxOf(element, pass);
    if (width > 0 && width < MIN_WIDTH) continue;
    if (isNoticeShaped(element, pass)) notices.push(element);
    else elements.push(...atEnds(childrenOf(element).filter((child) => child instanceof Element)));
  }
  return notices;
}
