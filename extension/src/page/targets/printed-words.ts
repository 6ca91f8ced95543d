/** Whatever a reply prints of a control works as a target, also where ARIA would not call it so. */

import type { Target } from "#protocol/target.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { holdsValue, isClickable, isDrawnDropdown } from "../aria/clickable.ts";
import { titleOfIcon } from "../aria/icons.ts";
import { labelsOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, canonicalRole, isControl, roleOf } from "../aria/roles.ts";
import { placeholderOf } from "../aria/states.ts";
import { isFrame } from "../dom/frames.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { fold, shownText } from "../dom/text.ts";
import { closest, contains, matches, ownElements } from "../dom/tree.ts";
import { columnHeaderOf } from "../structure/columns.ts";
import { toggleState } from "../structure/drawn-toggle.ts";
import { labelOf, standInsOf, textBeside } from "../structure/labels.ts";
import { floats, isBehindModal, isDialogBox } from "../structure/layers.ts";
import { piecesOf } from "../structure/pieces.ts";
import { isRow, rowsAround } from "../structure/rows.ts";
import { matcher } from "./matcher.ts";

/** The words that a reply has in the place of a role, and what each stands for. */
export const PRINTED_ROLES: Record<string, (element: Element, pass: Pass) => boolean> = {
  clickable: (element, pass) => !isControl(element) && isClickable(element, pass),
  draggable: (element) => element.getAttribute("draggable") === "true",
  icon: (element) => titleOfIcon(element) !== "",
  popup: floats,
  dialog: isDialogBox,
  row: (element, pass) => isRow(element, pass) && (roleOf(element) === "listitem" || isClickable(element, pass)),
};

/** The innermost rows that have the words. A card counts before a line of it, if only the card has controls. */
function rowsWith(isWanted: (words: string) => boolean, pass: Pass): Element[] {
  const isUsable = (row: Element): boolean => row.querySelector(CONTROL_SELECTOR) !== null || isClickable(row, pass);
  const rows = queryAll("body *:not(script,style,svg *,option)", pass).filter(
    (row) =>
      !ownElements.has(row) && isRow(row, pass) && !isControl(row) && (piecesOf(row, pass).length > 1 || isUsable(row)),
  );
  const own = new Set(rows.filter((row) => [...printedWordsOf(row, pass), shownText(row, pass)].some(isWanted)));
  const isRecord = (row: Element): boolean =>
    isUsable(row) && piecesOf(row, pass).some(({ element }) => !closest(element, isControl));
  // What holds other records is a section, and its buttons are theirs.
  const sections = new Set(rows.flatMap((row) => (isRecord(row) && !own.has(row) ? rowsAround(row, pass) : [])));
  const around = new Set([...own].flatMap((row) => rowsAround(row, pass)));
  const widened = (row: Element): Element =>
    [row, ...rowsAround(row, pass).filter((outer) => !sections.has(outer))].find(isUsable) ?? row;
  return [...new Set([...own].filter((row) => !around.has(row)).map(widened))];
}

/** What a reply may call the element. */
export function printedWordsOf(element: Element, pass: Pass): string[] {
  const ofRow = isRow(element, pass) && !isControl(element) ? piecesOf(element, pass).map(({ text }) => text) : [];
  return [
    labelOf(element, pass),
    ...standInsOf(element, pass),
    placeholderOf(element),
    titleOfIcon(element),
    ...ofRow,
  ].filter(Boolean);
}

/** A dropdown shows its value and a field its placeholder, so the text before either is printed as its label. */
export function labelBeside(element: Element, pass: Pass): string {
  const opensList =
    element.hasAttribute("aria-haspopup") ||
    (element.localName === "button" && /dropdown|select/i.test(element.className));
  return (holdsValue(element, pass) || opensList) && labelsOf(element, pass).length === 0
    ? textBeside(element, pass, true)
    : "";
}

function takesNoValue(element: Element, pass: Pass): boolean {
  if (roleOf(element) !== "button") return matches(element, "a[href]");
  return toggleState(element, pass) === undefined && !matches(element, "[aria-pressed]") && !labelBeside(element, pass);
}

/** The fields in a column with those words, unless a field in view has them as its own. */
function belowHeader(label: string, isWanted: (words: string) => boolean, found: Element[], pass: Pass): Element[] {
  const isField = (element: Element): boolean => holdsValue(element, pass) || toggleState(element, pass) !== undefined;
  if (found.some((each) => isField(each) && isAvailableToUser(each, pass) && !isBehindModal(each, pass))) return [];
  const fields = queryAll(":is(td,[role=cell],[role=gridcell]) *", pass)
    .filter(isField)
    .map((field) => ({ field, header: columnHeaderOf(field, pass) }))
    .filter(({ header }) => isWanted(header));
  const whole = fields.filter(({ header }) => bare(header) === bare(label));
  return (whole[0] ? whole : fields).map(({ field }) => field);
}

/** For a target that nothing matches by its own rule: the controls that a reply prints with its words. */
export function byPrintedWords(
  { role, name, label, text, filters }: Target,
  isWanted: (words: string) => boolean,
  pass: Pass,
): Element[] {
  const filter = filters?.find((each) => each.text !== undefined && !each.not);
  // Without words, most things that have a sibling would be a row.
  if (role === "row" && (name || filter))
    return rowsWith(name ? isWanted : matcher(filter?.text ?? "", filter?.exact, filter?.regexp), pass);
  const printedRole = role !== undefined && Object.hasOwn(PRINTED_ROLES, role) ? PRINTED_ROLES[role] : undefined;
  const isOfKind = (element: Element): boolean => {
    if (role !== undefined) return printedRole ? printedRole(element, pass) : roleOf(element) === canonicalRole(role);
    if (label !== undefined && element.localName === "fieldset") return element.querySelector("[type=radio]") !== null;
    return (
      isControl(element) ||
      isClickable(element, pass) ||
      (text !== undefined && !isFrame(element) && titleOfIcon(element) !== "")
    );
  };
  // A button that is only near the word "deleted" is no Delete button.
  const isOnlyNear = (element: Element, words: string): boolean =>
    label === undefined &&
    !holdsValue(element, pass) &&
    /^(?:button|generic|link)$/.test(roleOf(element)) &&
    words === textBeside(element, pass) &&
    fold(words) !== fold(name ?? text ?? "");
  const found = queryAll(":not(html,head,head *,script,style,svg *,option)", pass).filter(
    (element) =>
      !ownElements.has(element) &&
      isOfKind(element) &&
      ((name ?? label ?? text) === undefined ||
        [...printedWordsOf(element, pass), label === undefined ? "" : labelBeside(element, pass)].some(
          (words) => words && isWanted(words) && !isOnlyNear(element, words),
        )),
  );
  const below = label === undefined ? [] : belowHeader(label, isWanted, found, pass);
  if (below[0]) return below;
  // A label is that of a field or a switch rather than of a button that happens to be near it.
  const fields =
    label === undefined
      ? []
      : found.filter((element) => !takesNoValue(element, pass) && !isWanted(labelOf(element, pass)));
  // A dropdown without a label is known by what it shows.
  if (fields[0] && !fields.some((field) => holdsValue(field, pass)))
    fields.push(...found.filter((element) => isDrawnDropdown(element, pass)));
  const best = fields[0] ? fields : label !== undefined ? found.filter((element) => roleOf(element) !== "link") : found;
  return best.filter((element) => !best.slice(0, 50).some((other) => other !== element && contains(element, other)));
}

/** A name without the symbols around it. */
export const bare = (text: string): string => fold(text).replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N})]+$/gu, "");

/** Whether the target's words are all that the element is called, and not only a part of it. */
export function isWholeMatch(element: Element, words: string, pass: Pass): boolean {
  const texts = [
    ...printedWordsOf(element, pass),
    shownText(element, pass),
    labelBeside(element, pass),
    ...piecesOf(element, pass)
      .slice(0, 2)
      .map(({ text }) => text),
  ];
  return texts.some((text) => fold(text) === fold(words) || (bare(words) !== "" && bare(text) === bare(words)));
}
