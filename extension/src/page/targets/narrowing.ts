import { refNumber, type Target } from "#protocol/target.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { isClickable } from "../aria/clickable.ts";
import { nameOf } from "../aria/name.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { isTextField, shownValue } from "../aria/states.ts";
import { boxOf, type Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, inDocumentOrder, matches, parentOf } from "../dom/tree.ts";
import { isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { contextOf } from "../structure/context.ts";
import { flatRowOf } from "../structure/flat-rows.ts";
import { isBehindModal, modalOf } from "../structure/layers.ts";
import { legibleOf, piecesOf } from "../structure/pieces.ts";
import { isDeclaredRow, isRow, rowsAround } from "../structure/rows.ts";
import { startsFromScope, testOf } from "./filters.ts";
import { matcher } from "./matcher.ts";
import { byCss, byRelativeCss, byRole, byXpath, matchesOf } from "./matching.ts";
import { byPrintedWords } from "./printed-words.ts";
import { refs } from "./refs/ref-table.ts";

/** In pixels: how far a text may stand out above or below a control on its line. */
const LINE_SLACK = 10;

export interface Matches {
  /** Matches that count for strictness: more than one makes the target ambiguous. */
  shown: Element[];
  hidden: Element[];
}

/** The elements that `within` names. "dialog" is all that a reply calls so. */
export function scopesOf(within: string | Target, pass: Pass, root?: Element): Element[] {
  if (typeof within === "object") return Object.values(resolveTarget(within, pass, root)).flat();
  const ref = refNumber(within);
  if (within === "dialog")
    return [
      ...byRole("dialog", pass),
      ...byRole("alertdialog", pass),
      ...[modalOf(document, pass)?.dialog ?? []].flat(),
    ];
  return ref === undefined ? byCss(within, pass) : [refs.resolve(ref, pass) ?? []].flat();
}

/**
 * The elements that a target names. Its own rule comes first, and then the words that replies print. With `root`, it is looked
 * for from there.
 */
export function resolveTarget(target: Target, pass: Pass, root?: Element): Matches {
  const scopes = target.within === undefined ? root && [root] : scopesOf(target.within, pass, root);
  const all = everyMatch(target, scopes, pass, root);
  if (target.nth === undefined) return all;
  const counted = countedOf(all, pass);
  const one = (counted[0] ? counted : all.hidden).at(target.nth);
  return { shown: all.shown.filter((each) => each === one), hidden: all.hidden.filter((each) => each === one) };
}

/** The matches that `nth` counts and `get --all` lists, in order. What is behind a dialog counts only if nothing else does. */
export function countedOf({ shown, hidden }: Matches, pass: Pass): Element[] {
  const inFront = shown.filter((element) => !isBehindModal(element, pass));
  const options = (): Element[] =>
    hidden.filter((each) => each.localName === "option" && isAvailableToUser(each.closest("select") ?? each, pass));
  return (inFront[0] ? inFront : shown[0] ? shown : options()).toSorted(inDocumentOrder);
}

/** Where a target is looked for. Undefined for the whole page. */
type Scopes = Element[] | undefined;

function ownMatches(target: Target, scopes: Scopes, pass: Pass, root: Element | undefined): Element[] {
  const { any, css = "", xpath } = target;
  const ref = refNumber(target.ref);
  if (ref !== undefined) return [refs.resolve(ref, pass) ?? []].flat();
  if (any) return [...new Set(any.flatMap((each) => scopesOf(each, pass, root)))];
  if (!scopes || !startsFromScope(target)) return matchesOf(target, pass);
  const from = (scope: Element): Element[] => (xpath === undefined ? byRelativeCss(css, scope) : byXpath(xpath, scope));
  return [...new Set(scopes.flatMap(from))];
}

/** The controls that a reply prints with the target's words. */
export function printedMatches(
  target: Target,
  pass: Pass,
  scopes: Scopes = target.within === undefined ? undefined : scopesOf(target.within, pass),
): Matches {
  const words = target.name ?? target.label ?? target.text;
  const isWanted = matcher(words ?? "", target.exact || words === "", target.regexp);
  return narrowed(byPrintedWords(target, isWanted, pass), target, scopes, pass);
}

function everyMatch(target: Target, scopes: Scopes, pass: Pass, root: Element | undefined): Matches {
  const words = target.name ?? target.label ?? target.text;
  const own = narrowed(ownMatches(target, scopes, pass, root), target, scopes, pass);
  const isMissed = own.shown.every((element) => isBehindModal(element, pass)) && (words ?? target.role) !== undefined;
  const printed = isMissed ? printedMatches(target, pass, scopes) : own;
  const isBetter = printed.shown.some((element) => !own.shown[0] || !isBehindModal(element, pass));
  return isBetter ? printed : own;
}

function narrowed(all: Element[], target: Target, scopes: Scopes, pass: Pass): Matches {
  let elements = all;
  if (scopes && !startsFromScope(target)) {
    const outers = new Set(scopes);
    // An element's own text is in it too.
    const start = (element: Element): Element | null => (target.text === undefined ? parentOf(element) : element);
    elements = elements.filter((element) => closest(start(element), (outer) => outers.has(outer)));
  }
  for (const filter of target.filters ?? []) {
    const passes = testOf(filter, (inner, root) => scopesOf(inner, pass, root), pass);
    elements = elements.filter((element) => passes(element) !== (filter.not === true));
  }
  if (target.has_text !== undefined) elements = filterByRowText(elements, target.has_text, target.exact, pass);
  const { shown = [], hidden = [] } = Object.groupBy(elements, (element) =>
    isAvailableToUser(element, pass) ? "shown" : "hidden",
  );
  // A row may show its button only because the pointer happens to be over it. The hidden buttons of its sibling rows
  // then count as shown too, so that the match is not taken to be unique.
  const hoveredLists = new Set(
    shown.flatMap((element) =>
      rowsAround(element, pass)
        .slice(0, 2)
        .filter((row) => matches(row, ":hover"))
        .map((row) => row.parentNode),
    ),
  );
  const inSiblingRow = (element: Element): boolean =>
    rowsAround(element, pass)
      .slice(0, 2)
      .some(
        (row) =>
          hoveredLists.has(row.parentNode) && isRendered(row, pass) && !matches(row, ":hover") && isDeclaredRow(row),
      );
  const shownOnHover = new Set(
    hoveredLists.size > 0 ? hidden.filter((element) => isControl(element) && inSiblingRow(element)) : [],
  );
  return { shown: [...shown, ...shownOnHover], hidden: hidden.filter((element) => !shownOnHover.has(element)) };
}

function filterByRowText(elements: Element[], text: string, exact: boolean | undefined, pass: Pass): Element[] {
  const anyPart = matcher(text, false);
  const whole = matcher(text, exact);
  const hasText = (row: Element): boolean => {
    const matchingPieces = piecesOf(row, pass).filter((piece) => whole(piece.text));
    if (matchingPieces.length > 0 && (!isVisibleToUser(row, pass) || legibleOf(matchingPieces, pass).length > 0))
      return true;
    if (whole(nameOf(row, pass))) return true;
    return (
      !exact &&
      anyPart(
        `${textOutsideNestedRows(row, pass)} ${[...row.querySelectorAll("input")]
          .filter(isTextField)
          .map((field) => shownValue(field, pass))
          .join(" ")}`,
      )
    );
  };
  const all = new Set(elements);
  const containsAnotherMatch = (row: Element, element: Element): boolean =>
    elements.some((other) => other !== element && contains(row, other));
  return elements.filter((element) => {
    const flat = flatRowOf(element, pass)?.pieces;
    if (flat && legibleOf(flat, pass).some((piece) => whole(piece.text))) return true;
    if (flat && !rowsAround(element, pass).some(isDeclaredRow)) return false;
    const rows =
      isRow(element, pass) && !isControl(element) ? [element, ...rowsAround(element, pass)] : rowsAround(element, pass);
    for (const row of rows) {
      // Further out than the nearest row, look-alike elements without a row role are page layout. Their text is shared
      // by several matches, so it identifies none.
      if (row !== rows[0] && !isDeclaredRow(row) && all.size > 1 && containsAnotherMatch(row, element)) break;
      if (hasText(row)) return true;
      if (
        isDeclaredRow(row) &&
        piecesOf(row, pass).some((piece) => !contains(element, piece.element) || row === element)
      )
        return false;
    }
    if (isOnLineOfCard(element, whole, pass)) return true;
    return whole(contextOf(element, pass)) || (rows.length === 0 && ownContainerHasText(element, elements, hasText));
  });
}

/** A list that a search has left one row of is no list any more. That row still is one line, which can be clicked. */
function isOnLineOfCard(element: Element, hasText: (text: string) => boolean, pass: Pass): boolean {
  const card = closest(parentOf(element), (outer) => isClickable(outer, pass));
  const { top, bottom } = boxOf(closest(element, (outer) => boxOf(outer, pass).height > 0) ?? element, pass);
  const isOnLine = (text: Element): boolean =>
    boxOf(text, pass).top >= top - LINE_SLACK && boxOf(text, pass).bottom <= bottom + LINE_SLACK;
  const pieces = card ? piecesOf(card, pass) : [];
  return (
    pieces.every((piece) => isOnLine(piece.element) || !isRendered(piece.element, pass)) &&
    legibleOf(pieces, pass).some(({ text }) => hasText(text))
  );
}

/** Whether the largest container that holds no other match has the text. */
function ownContainerHasText(element: Element, matches: Element[], hasText: (box: Element) => boolean): boolean {
  // The only entry of a list that has a button differs from the others in that, and so is no row by its shape.
  const isEntry = (own: Element): boolean =>
    own !== element &&
    own.firstElementChild?.contains(element) === false &&
    [own.previousElementSibling, own.nextElementSibling].some(
      (other) =>
        other?.localName === own.localName && other.firstElementChild?.localName === own.firstElementChild?.localName,
    ) &&
    !isControl(own.firstElementChild);
  let box = element;
  for (let depth = 0, outer = parentOf(box); outer && depth < 3 && !isEntry(box); depth++, outer = parentOf(box)) {
    const candidate = outer;
    if (
      /^(?:body|main|html)$/.test(outer.localName) ||
      matches.some((other) => other !== element && contains(candidate, other))
    )
      break;
    box = outer;
  }
  return hasText(box);
}

/** A comment's text does not include that of its replies. */
function textOutsideNestedRows(row: Element, pass: Pass): string {
  const role = roleOf(row);
  const nested = isDeclaredRow(row)
    ? [...row.querySelectorAll(row.localName)].filter((inner) => roleOf(inner) === role)
    : [];
  const text = shownText(row, pass) || row.textContent;
  return nested.reduce((rest, inner) => rest.replace(shownText(inner, pass), " "), text);
}
