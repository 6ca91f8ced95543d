/** Which of several matches a command that needs one element means. */
import type { Target } from "#protocol/target.ts";
import { isDrawnDropdown, isUsable } from "../aria/clickable.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { fold, shownText } from "../dom/text.ts";
import { closest, contains, enclosing } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { labelOf, titleOf, withoutIcons } from "../structure/labels.ts";
import { isBehindModal, modalOf } from "../structure/layers.ts";
import { leadOf, piecesOf } from "../structure/pieces.ts";
import { rowsAround } from "../structure/rows.ts";
import { matcher } from "./matcher.ts";
import { type Matches, printedMatches } from "./narrowing.ts";
import { bare, isWholeMatch } from "./printed-words.ts";

const wordsOf = (target: Target): string | undefined =>
  target.regexp === undefined ? (target.name ?? target.label ?? target.text ?? target.placeholder) : undefined;

/** What is behind a dialog counts last, and a whole match wins over partial ones. */
export function bestOf({ shown, hidden }: Matches, target: Target, isClick: boolean, pass: Pass): Element[] {
  const words = wordsOf(target);
  const isByText = isClick && words !== undefined && target.text !== undefined;
  const own = withRecordBehind({ shown, hidden }, words, pass);
  const matches = isByText && target.nth === undefined ? withUnwritten(own, target, words, pass) : own;
  const inFront = matches.length < 2 ? [] : matches.filter((element) => !isBehindModal(element, pass));
  const inRow = inNearestRow(inFront[0] ? inFront : matches, target.has_text, pass);
  const near = atWordStart(inRow, words, (element) => `${labelOf(element, pass)} ${shownText(element, pass)}`);
  if (near.length < 2) return near;
  const usable = isByText ? forClick(near, words, pass) : near;
  const whole = words === undefined || usable.length > MAX_COMPARED ? [] : wholeMatches(usable, target, words, pass);
  // A heading may have the same words as the button below it.
  const controls = whole.filter((element) => isUsable(usedAs(element, pass), pass));
  const [best, another] = whole.length === 1 ? whole : controls;
  const inToolbar = another && besideRowTools(controls, pass);
  if (inToolbar) return [inToolbar];
  if (best && !another && !usable.some((other) => other !== best && isRival(other, best, words ?? "", pass)))
    return [best];
  // A row's title and its preview may both have the words.
  const owners = new Set(usable.slice(0, MAX_COMPARED).map((element) => usedAs(element, pass)));
  return target.text !== undefined && owners.size === 1 ? usable.slice(0, 1) : usable;
}

const MAX_COMPARED = 200;

/** `button "Design"` is how a reply prints that button, and not the one that it prints as "✎ Design". */
function wholeMatches(matches: Element[], { name }: Target, words: string, pass: Pass): Element[] {
  const asPrinted = name === undefined ? [] : matches.filter((element) => fold(labelOf(element, pass)) === fold(name));
  if (asPrinted[0]) return asPrinted;
  // If all have the same text, a part of it means what all of it would.
  const [text = "", another] = new Set(matches.map((element) => fold(shownText(element, pass))));
  const meant = another === undefined && text.includes(fold(words)) ? text : words;
  return matches.filter((element) => isWholeMatch(element, meant, pass));
}

const isInHeading = (element: Element): boolean =>
  closest(element, (outer) => roleOf(outer) === "heading") !== undefined;

/**
 * An icon that is called "Settings" has no such text, nor has the dropdown beside the label "Country". They take the place
 * of the matches, unless one that can be clicked has just those words, or is the only such.
 */
function withUnwritten(matches: Element[], target: Target, words: string, pass: Pass): Element[] {
  if (matches.length > MAX_COMPARED) return matches;
  const usable = matches.filter(
    (element) => (isUsable(usedAs(element, pass), pass) || isOwnLabel(element)) && !isBehindModal(element, pass),
  );
  if (usable.length === 1 || usable.some((element) => isWholeMatch(element, words, pass))) return matches;
  const named = printedMatches({ ...target, text: undefined, label: words }, pass).shown.filter(
    (element) => isDrawnDropdown(element, pass) && isWholeMatch(element, words, pass),
  );
  const icons = printedMatches(target, pass).shown.filter(
    (element) => isUsable(element, pass) && bare(titleOf(element, pass)) === bare(words),
  );
  const unwritten = [...new Set([...icons, ...named])].filter((element) => !isBehindModal(element, pass));
  return unwritten[0] ? unwritten : matches;
}

const isOwnLabel = (element: Element): boolean => Boolean(enclosing(element, "label")?.control);

/**
 * A click means what is called so, and not what only has the words in it: the tab "Draft (3)" and not a row's status, the
 * button "Create key" and not the heading above it.
 */
function forClick(matches: Element[], words: string, pass: Pass): Element[] {
  if (matches.length > MAX_COMPARED) return matches;
  const ownerTitle = (element: Element): string => {
    const owner = usedAs(element, pass);
    if (!isUsable(owner, pass)) return "";
    return (!isControl(owner) && leadOf(piecesOf(owner, pass))?.text) || titleOf(owner, pass);
  };
  const isCalledSo = (element: Element): boolean => {
    const title = bare(ownerTitle(element));
    return (/^(?:button|tab)$/.test(roleOf(element)) ? title.replace(/ \(\d+\)$/, "") : title) === bare(words);
  };
  const ownText = (element: Element): string =>
    isUsable(element, pass) ? withoutIcons(shownText(element, pass), element, pass) : "";
  const isDetail = (element: Element): boolean =>
    !fold(`${ownerTitle(element)} ${ownText(element)}`).includes(fold(words));
  if (bare(words) === "") return matches;
  if (matches.some(isCalledSo)) return matches.filter((element) => isCalledSo(element) || !isDetail(element));
  // Plain text that is all of the words may have a listener that nothing shows.
  const isProse = (element: Element): boolean =>
    ownerTitle(element) === "" && (isInHeading(element) || !isWholeMatch(element, words, pass));
  const beginsSo = (element: Element): boolean =>
    isControl(element) && bare(ownerTitle(element)).startsWith(`${bare(words)} `);
  return matches.some(beginsSo) ? matches.filter((element) => !isProse(element)) : matches;
}

/** While rows are selected, the toolbar's button comes before those that each row shows under the pointer. */
function besideRowTools(controls: Element[], pass: Pass): Element | undefined {
  const listOf = (control: Element): ParentNode | null | undefined => {
    const tools = closest(control, (outer) => appearsOnHover(outer, pass));
    return tools && rowsWithMore(tools, pass)[0]?.parentNode;
  };
  const lists = controls.map(listOf);
  const [own, another] = controls.filter((_, at) => !lists[at]);
  const hasSelection = lists.some((list) =>
    list?.querySelector("input:checked,[aria-checked=true],[aria-selected=true]"),
  );
  return own && !another && hasSelection && !lists.some((list) => list?.contains(own)) ? own : undefined;
}

/** In a dialog, `Block "Ann"` is not what "Ann" means while that is the name of a record behind it. */
function withRecordBehind({ shown, hidden }: Matches, words: string | undefined, pass: Pass): Element[] {
  const all = [...shown, ...hidden];
  if (words === undefined || all.length < 2 || all.length > MAX_COMPARED || !modalOf(document, pass)) return shown;
  const { behind = [], inFront = [] } = Object.groupBy(all, (each) =>
    isBehindModal(each, pass) ? "behind" : "inFront",
  );
  const record = behind.find(
    (each) => !isUsable(each, pass) && isRendered(each, pass) && isWholeMatch(each, words, pass),
  );
  const onlyMentions = (each: Element): boolean =>
    isUsable(each, pass) && !fold(labelOf(each, pass)).startsWith(fold(words)) && !isWholeMatch(each, words, pass);
  return record && inFront.every((each) => !shown.includes(each) || onlyMentions(each)) ? [record] : shown;
}

/** "Merge" does not mean "Emergency" while another match has it at the start of a word, and inside a word its case has to fit. */
function atWordStart(matches: Element[], words: string | undefined, textOf: (element: Element) => string): Element[] {
  if (words === undefined || matches.length > MAX_COMPARED) return matches;
  const [start, segmenter] = [fold(words), new Intl.Segmenter(undefined, { granularity: "word" })];
  const isOnlyInside = (element: Element): boolean => {
    const text = fold(textOf(element));
    return (
      text.includes(start) &&
      !segmenter
        .segment(text)
        [Symbol.iterator]()
        .some(({ index }) => text.startsWith(start, index))
    );
  };
  const better = matches.filter((element) => !isOnlyInside(element));
  // The first word is the one that begins inside another.
  const [first = ""] = words.trim().split(/\s/);
  return better[0] ? better : matches.filter((element) => textOf(element).includes(first));
}

/** The rows around an element that show more than it does. */
export function rowsWithMore(element: Element, pass: Pass): Element[] {
  return rowsAround(element, pass).filter((row) =>
    piecesOf(row, pass).some((piece) => !contains(element, piece.element)),
  );
}

/** The same control for something else: with a remark after its words, or in another row that its words do not name. */
function isRival(other: Element, best: Element, words: string, pass: Pass): boolean {
  if (roleOf(other) !== roleOf(best)) return false;
  if (isControl(best) && fold(labelOf(other, pass)).startsWith(`${fold(words)} (`)) return true;
  const [row, otherRow] = [best, other].map((element) => rowsWithMore(element, pass)[0]);
  const lead = row && leadOf(piecesOf(row, pass));
  return (
    roleOf(best) === "button" &&
    row !== otherRow &&
    lead !== undefined &&
    !contains(best, lead.element) &&
    row?.parentNode === otherRow?.parentNode
  );
}

/** A section's own button is beside the text of all its rows, and a row's button only beside its own. */
function inNearestRow(matches: Element[], text: string | undefined, pass: Pass): Element[] {
  if (text === undefined || matches.length > MAX_COMPARED) return matches;
  const hasText = matcher(text, false);
  const rows = new Map(
    matches.map((element) => [element, rowsAround(element, pass).find((row) => hasText(shownText(row, pass)))]),
  );
  const isAroundAnother = (row: Element | undefined): boolean =>
    rows.values().some((other) => other && row && other !== row && contains(row, other));
  const textOfRow = (element: Element): string => {
    const row = rows.get(element);
    return row ? shownText(row, pass) : text;
  };
  const inner = matches.filter((element) => !isAroundAnother(rows.get(element)));
  // The row that is called "Follow-Up" comes before one that has it as its category.
  const isCalledSo = (row: Element | undefined): boolean =>
    !!row && fold(leadOf(piecesOf(row, pass))?.text ?? "") === fold(text);
  const named = inner.filter((element) => isCalledSo(rows.get(element)));
  return named[0] ? named : atWordStart(inner, text, textOfRow);
}

/** What a click on the element is meant for: the control or the clickable row that its text is part of. */
export function usedAs(element: Element, pass: Pass): Element {
  return closest(element, (outer) => isUsable(outer, pass)) ?? element;
}
