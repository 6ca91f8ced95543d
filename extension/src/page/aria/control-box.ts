/** A dropdown's control is often a thin field inside a larger box, which shows the chosen values beside it. */

import { boxOf, displayOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { fold, isInline, laidOutChildren, normalizeText, shownText } from "../dom/text.ts";
import { contains, elementAt, matches, parentOf, referencedBy } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { labelsOf } from "./name.ts";
import { isTextField } from "./states.ts";

const MAX_DEPTH = 5;

const OTHER_FIELDS = "input:not([type=hidden]),select,textarea,[role=combobox]";

function isDrawnBox(element: Element, pass: Pass): boolean {
  const { borderBottomWidth, boxShadow } = styleOf(element, pass);
  return (Number.parseFloat(borderBottomWidth) > 0 || boxShadow !== "none") && isVisibleToUser(element, pass);
}

/** The ancestors that belong to this control alone, from the inside out. */
export function wrappersOf(control: Element, pass: Pass): Element[] {
  const wrappers: Element[] = [];
  const isAnother = (field: Element): boolean =>
    !contains(control, field) && !contains(field, control) && isVisibleToUser(field, pass) && !isFloating(field);
  const isFloating = (inner: Element | null): boolean =>
    inner !== null &&
    !contains(inner, control) &&
    (/absolute|fixed/.test(styleOf(inner, pass).position) || isFloating(parentOf(inner)));
  for (let outer = parentOf(control); outer && wrappers.length < MAX_DEPTH; outer = parentOf(outer)) {
    if (matches(outer, "body,form,main,dialog") || outer.querySelectorAll(OTHER_FIELDS).values().some(isAnother)) break;
    wrappers.push(outer);
  }
  return wrappers;
}

/** What a person takes for the control. */
export const boxAroundControl = perPass((control: Element, pass): Element => {
  if (!isTextField(control) && shownText(control, pass) !== "") return control;
  const labels = [...labelsOf(control, pass), ...referencedBy(control, "aria-labelledby")];
  const boxes = [control, ...wrappersOf(control, pass)].filter(
    (box) => box === control || !labels.some((label) => label !== control && contains(box, label)),
  );
  return boxes.find((box) => isDrawnBox(box, pass)) ?? boxes.slice(0, 3).at(-1) ?? control;
});

export interface ShownText {
  element: Element;
  text: string;
}

/** The innermost blocks of text in an element, apart from those in `skipped`. */
export function textsIn(element: Element, pass: Pass, skipped: Element[] = []): ShownText[] {
  if (skipped.includes(element) || shownText(element, pass) === "") return [];
  const children = laidOutChildren(element, pass).filter((child) => child instanceof Element);
  const hasOwnText = laidOutChildren(element, pass).some((child) => child instanceof Text && /\S/.test(child.data));
  const isOneBlock = children.every(
    (child) => shownText(child, pass) === "" || (hasOwnText && isInline(displayOf(child, pass))),
  );
  if (isOneBlock) return isVisibleToUser(element, pass) ? [{ element, text: shownText(element, pass) }] : [];
  const own = hasOwnText && isVisibleToUser(element, pass) ? [{ element, text: ownTextOf(element) }] : [];
  return [...own, ...children.flatMap((child) => textsIn(child, pass, skipped))];
}

function ownTextOf(element: Element): string {
  return normalizeText([...element.childNodes].map((child) => (child instanceof Text ? child.data : " ")).join(""));
}

/** Whether a text is the value, or a list or a path with it as one entry. "Guinea-Bissau" does not have "Guinea". */
export function hasEntry(text: string, value: string): boolean {
  const entries = (whole: string): string => `|${fold(whole).replace(/\s*[,;:/>›、，]\s*/g, "|")}|`;
  return entries(text).includes(entries(value));
}

/** Whether the value stands beside an emptied field, as a tag. */
export function showsValue(field: Element, value: string, pass: Pass): boolean {
  const wrapper = wrappersOf(field, pass).slice(0, 3).at(-1);
  return wrapper !== undefined && textsIn(wrapper, pass).some(({ text }) => hasEntry(text, value));
}

export interface Tag extends ShownText {
  remover: Element;
}

const REMOVERS = "button,[role=button],svg,i,[role=img]";

/** The chosen values of a control that takes several: each a small box with a text, and then an icon that removes it. */
export function tagsIn(box: Element, control: Element, skipped: Element[], pass: Pass): Tag[] {
  const texts = textsIn(box, pass, skipped).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  return texts.flatMap((shown) => {
    const holdsOnlyIt = (outer: Element): boolean =>
      outer !== box &&
      !contains(outer, control) &&
      !texts.some((other) => other !== shown && contains(outer, other.element));
    for (let tag: Element | null = shown.element; tag && holdsOnlyIt(tag); tag = parentOf(tag)) {
      const label = boxOf(shown.element, pass);
      const remover = [...tag.querySelectorAll(REMOVERS)].find(
        (icon) =>
          isVisibleToUser(icon, pass) &&
          !contains(icon, shown.element) &&
          (matches(icon, "button,[role=button]") || boxOf(icon, pass).left > label.left + label.width / 2),
      );
      if (remover) return { ...shown, remover };
    }
    return [];
  });
}

/** Whether the pointer can reach the element's middle, once it is scrolled into view. */
export function isUnderPointer(element: Element): boolean {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return width > 1 && contains(element, elementAt(x + width / 2, y + height / 2));
}
