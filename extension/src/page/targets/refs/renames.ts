import { isDrawnDropdown } from "../../aria/clickable.ts";
import { CONTROL_SELECTOR, roleOf } from "../../aria/roles.ts";
import { type Pass, perPass, queryAll } from "../../dom/pass.ts";
import { isOwnRow } from "../../structure/context.ts";
import { labelOf, titleOf } from "../../structure/labels.ts";
import { isLayer } from "../../structure/layers.ts";
import { piecesOf } from "../../structure/pieces.ts";
import { isRecount, withoutNumbers } from "./numbers.ts";
import { hasTicked } from "./ticking.ts";

/** The name that has to stay the same for a ref to stay valid. */
export const nameKey = perPass((element: Element, pass): string =>
  isOwnRow(element, pass) || isLayer(element, pass) || isDrawnDropdown(element, pass) ? "" : titleOf(element, pass),
);

const patternOf = (control: Element, pass: Pass): string =>
  `${roleOf(control)} ${withoutNumbers(labelOf(control, pass))}`;

const controlsByPattern = perPass(
  (_: Document, pass): Map<string, Element[]> =>
    Map.groupBy(queryAll(CONTROL_SELECTOR, pass), (control) => patternOf(control, pass)),
);

/** Whether the element's name differs from `was` only in a time that ticks, or in the count of a badge. */
export function hasSameName(was: string, element: Element, seconds: number, pass: Pass): boolean {
  const name = nameKey(element, pass);
  if (name === was) return true;
  const hasBadge =
    /\(\d+\)/.test(name + was) ||
    piecesOf(element, pass).some((piece) => piece.element !== element && /^\d{1,2}\+?$/.test(piece.text)) ||
    name === was.replace(/ ?\d+/, "");
  const isOnlyNumber = (hasBadge && isRecount(was, name)) || hasTicked(was, name, seconds);
  // In "Report (1)" and "Report (2)", the number is all that tells them apart.
  return isOnlyNumber && (controlsByPattern(document, pass).get(patternOf(element, pass))?.length ?? 0) < 2;
}

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

export const wordsOf = (text: string): Set<string> =>
  new Set([...WORDS.segment(text)].flatMap(({ isWordLike, segment }) => (isWordLike ? segment : [])));

/**
 * Whether a control that the agent has used may have renamed itself so. "Play" becomes "Pause", but "Delete Bob" that
 * has become "Delete Carol" is the same action for the next record.
 */
export function isRename(was: string, now: string): boolean {
  const [before, after] = [wordsOf(was), wordsOf(now)];
  return before.isDisjointFrom(after) || before.isSubsetOf(after) || after.isSubsetOf(before) || isRecount(was, now);
}
