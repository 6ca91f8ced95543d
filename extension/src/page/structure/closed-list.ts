/** The options of a drawn dropdown that keeps its list in the page while it is closed. */

import { isDrawnDropdown } from "../aria/clickable.ts";
import { ligatureOf } from "../aria/icons.ts";
import { roleOf } from "../aria/roles.ts";
import { textMatchesBackground } from "../dom/colour.ts";
import { displayOf, type Pass, positionOf, styleOf } from "../dom/pass.ts";
import { fold, NON_TEXT_TAGS, normalizeText, shownText } from "../dom/text.ts";
import { referencedBy } from "../dom/tree.ts";
import { hasWords } from "./labels.ts";

/** Whether it would show if its list did. */
function showsWithParent(element: Element, pass: Pass): boolean {
  const { fontSize, opacity, visibility } = styleOf(element, pass);
  return (
    displayOf(element, pass) !== "none" &&
    visibility === styleOf(element.parentElement ?? element, pass).visibility &&
    Number.parseFloat(fontSize) >= 3 &&
    Number(opacity) > 0.05 &&
    positionOf(element, pass) !== "absolute" &&
    !textMatchesBackground(element, pass)
  );
}

/** An option's label is its first text. A description may follow. */
function labelIn(element: Element, pass: Pass): string {
  if (NON_TEXT_TAGS.has(element.localName) || !showsWithParent(element, pass) || ligatureOf(element, pass)) return "";
  for (const child of element.childNodes) {
    const text = child instanceof Element ? labelIn(child, pass) : child instanceof Text ? child.data : "";
    if (hasWords(text)) return normalizeText(text);
  }
  return "";
}

/** Only while it shows a prompt: one that has a value is seldom touched, and a task then names the new one. */
export function optionsToChooseFrom(control: Element, pass: Pass): string[] {
  const isCombobox = roleOf(control) === "combobox" && !/^(?:input|select)$/.test(control.localName);
  if (!isCombobox && !isDrawnDropdown(control, pass)) return [];
  const list = [...referencedBy(control, "aria-controls"), control.nextElementSibling, control.lastElementChild].find(
    (near) => near?.firstElementChild && /^(?:absolute|fixed)$/.test(positionOf(near, pass)),
  );
  const options = [...(list?.children ?? [])]
    .filter((option) => option.ariaDisabled !== "true" && option.role !== "group")
    .map((option) => ({ label: labelIn(option, pass), value: option.getAttribute("data-value") }))
    .filter(({ label, value }) => label !== "" && value !== "");
  const shown = fold(shownText(control, pass));
  const isChosen = ({ label, value }: (typeof options)[number]): boolean =>
    shown.includes(fold(label)) || (value !== null && shown.startsWith(fold(value)));
  return options.some(isChosen) ? [] : options.map(({ label }) => label);
}
