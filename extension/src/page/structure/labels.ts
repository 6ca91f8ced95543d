/** What a control is called. Replies print these words, and targets match them. */

import { isClickable, isUsable } from "../aria/clickable.ts";
import { iconName, ligatureOf } from "../aria/icons.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { contains, matches, parentOf } from "../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../dom/visibility.ts";
import { floats } from "./layers.ts";
import { leadOf, legibleOf, piecesOf } from "./pieces.ts";
import { isDeclaredRow, rowsAround } from "./rows.ts";

const NAMED_BY_TEXT = /^(?:generic|none|paragraph|listitem|code|strong|emphasis|term|definition|time|status|alert)$/;

/** How many wrappers may lie between a control and its text. */
const MAX_WRAPPERS = 3;

/** A neighbour with more texts than this is a part of the page, and no label. */
const MAX_LABEL_PIECES = 4;

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** A text of the element without the words that an icon font draws as pictures. */
export function withoutIcons(text: string, element: Element, pass: Pass): string {
  if (!/(?<!\S)[a-z]/.test(text)) return text;
  let rest = text;
  for (const part of [element, ...(element.firstElementChild ? element.querySelectorAll("*").values().take(10) : [])]) {
    const word = ligatureOf(part, pass);
    if (word) rest = rest.replace(word, " ");
  }
  return normalizeText(rest);
}

/** The accessible name, as a reply prints it. */
export const shownNameOf = perPass((element: Element, pass): string => {
  const name = normalizeText(nameOf(element, pass));
  return name && !matches(element, "[aria-label],[aria-labelledby]") ? withoutIcons(name, element, pass) : name;
});

/** The name that an agent sees. An element with neither a role nor a label is named by its text. */
export const labelOf = perPass((element: Element, pass): string => {
  const name = shownNameOf(element, pass);
  if (name || isTextField(element) || !NAMED_BY_TEXT.test(roleOf(element))) return name;
  return withoutIcons(shownText(element, pass).slice(0, 200), element, pass);
});

/** The name, or else the icon's. */
export function titleOf(element: Element, pass: Pass): string {
  const isDrawn = !isTextField(element) && element.localName !== "input" && isUsable(element, pass);
  return labelOf(element, pass) || (isDrawn && iconName(element, pass)) || "";
}

/** What stands in for the name of a control that has no words: its icon, and the text beside it. */
export function standInsOf(control: Element, pass: Pass): string[] {
  return hasWords(labelOf(control, pass)) ? [] : [iconName(control, pass) ?? "", textBeside(control, pass)];
}

/** The text that a person takes for the label of a control that has none. */
export function textBeside(
  control: Element,
  pass: Pass,
  isField: boolean = isTextField(control) || control instanceof HTMLSelectElement,
): string {
  const wrappers = [control];
  for (let outer = parentOf(control); outer && outer !== document.body; outer = parentOf(outer)) {
    if (wrappers.length === MAX_WRAPPERS || isDeclaredRow(outer)) break;
    // What stands beside a group of buttons is not the label of each.
    if (
      !isField &&
      outer
        .querySelectorAll(CONTROL_SELECTOR)
        .values()
        .some((other) => !contains(control, other))
    )
      break;
    wrappers.push(outer);
  }
  const nearest = (...sides: Side[]): string =>
    wrappers
      .values()
      .flatMap((from) => sides.map((side) => firstText(control, from, side, pass)))
      .find(Boolean) ?? "";
  const ofRow = (): string => {
    const row = rowsAround(control, pass).find((each) => /^(?:row|listitem|treeitem)$/.test(roleOf(each)));
    const others = row ? piecesOf(row, pass).filter((piece) => !contains(control, piece.element)) : [];
    const first = leadOf(others);
    return (first && legibleOf([first], pass)[0]?.text) ?? leadOf(legibleOf(others, pass))?.text ?? "";
  };
  if (!isField) return maskText(ofRow() || nearest("nextSibling", "previousSibling"));
  // What follows a field is its unit, unless it is a label that floats into it.
  const floating =
    control.nextElementSibling?.matches("label:not(:has(input),[for])") &&
    firstText(control, control, "nextSibling", pass);
  const before = (): string =>
    (rowsAround(control, pass)[0]?.localName === "tr" && ofRow()) || nearest("previousSibling");
  return maskText(
    (control.previousElementSibling?.localName !== "label" && floating) ||
      before() ||
      ofRow() ||
      nearest("nextSibling"),
  );
}

type Side = "previousSibling" | "nextSibling";

function firstText(control: Element, from: Element, side: Side, pass: Pass): string {
  const stepFrom = (at: Node): ChildNode | null => (side === "nextSibling" ? at.nextSibling : at.previousSibling);
  for (let node = stepFrom(from); node; node = stepFrom(node)) {
    let text = "";
    if (node instanceof Text) text = hasIllegibleText(node.parentElement ?? from, pass) ? "" : normalizeText(node.data);
    else if (node instanceof Element) {
      if (matches(node, `br,${CONTROL_SELECTOR}`) || node.querySelector(CONTROL_SELECTOR)) break;
      if (!isVisibleToUser(node, pass) || floats(node, pass) || ligatureOf(node, pass)) continue;
      const pieces = legibleOf(piecesOf(node, pass), pass);
      if (pieces.length > MAX_LABEL_PIECES || (isClickable(node, pass) && parentOf(node) !== parentOf(control))) break;
      // A setting has its title, and then its description.
      const isOneLine = pieces.every(
        ({ element }) => element === node || getComputedStyle(element).display === "inline",
      );
      text = isOneLine ? withoutIcons(shownText(node, pass), node, pass) : (leadOf(pieces)?.text ?? "");
    }
    if (hasWords(text)) return text;
  }
  return "";
}
