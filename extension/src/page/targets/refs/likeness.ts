/** What is noted of a control so that it can be known again after the page has drawn it anew. */

import { holdsValue, isClickable, isDrawnDropdown } from "../../aria/clickable.ts";
import { isControl, isDialog } from "../../aria/roles.ts";
import { type Pass, perPass } from "../../dom/pass.ts";
import { closest, contains, parentOf } from "../../dom/tree.ts";
import { labelOf } from "../../structure/labels.ts";
import { isLayer } from "../../structure/layers.ts";
import type { Piece } from "../../structure/pieces.ts";
import { regionOf } from "../../structure/regions.ts";
import { isBoundary, isRow, peersOf, siblingCount } from "../../structure/rows.ts";
import { hasTwin } from "./list-index.ts";
import type { Surroundings } from "./record.ts";
import { subjectAround } from "./subject.ts";
import { typed } from "./typed.ts";

export interface Likeness {
  tag: string;
  /** A wrapper has the same text as the clickable in it. */
  isClickable: boolean;
  /** So has a row, and the box inside it that holds its texts. */
  isRow: boolean;
  /** How many elements up its row is. */
  rowDepth: number;
  /** Nothing told it from another control, so no element can be known to be it. */
  hasTwin: boolean;
  /** Its markup, where only that tells it from others in its row or region. */
  markup: string;
  /** What a dropdown without a role shows, which is no part of its name. */
  choice: string;
  /** The texts that say what its region shows. */
  subject: Pick<Piece, "text" | "kind">[];
  /** Empty in a menu or a bar that serves every page. */
  address: string;
  /** In a dialog or a menu: the number of the control that opened it, since its own words may fit any record. */
  opener: number | undefined;
  /** How much had been typed by then. */
  typedCount: number;
}

const MAX_MARKUP = 400;

/** Among more than this, a control is not told from the others. */
const MAX_LOOKALIKES = 20;

const wordsOf = (element: Element, pass: Pass): string =>
  `${element.getAttribute("aria-label") ?? element.getAttribute("title") ?? element.getAttribute("placeholder")} ${element.getAttribute("name") ?? element.getAttribute("href")} ${element.getAttribute("type")} ${holdsValue(element, pass) ? "" : element.textContent}`;

const markupOf = perPass(
  (element: Element): string =>
    `${element.parentElement?.getAttribute("class")} ${element.outerHTML.slice(0, MAX_MARKUP)}`,
);

const groupsIn = perPass((_: Element): Map<string, Map<string, Element[]>> => new Map());

/** The elements in `holder` with the same tag and words, apart from the element's own wrappers and parts. */
function lookalikesIn(holder: Element, element: Element, pass: Pass): Element[] {
  const groups = groupsIn(holder, pass);
  const byWords =
    groups.get(element.localName) ??
    Map.groupBy(holder.getElementsByTagName(element.localName), (other) => wordsOf(other, pass));
  groups.set(element.localName, byWords);
  return (byWords.get(wordsOf(element, pass)) ?? [])
    .slice(0, MAX_LOOKALIKES + 1)
    .filter((other) => !contains(other, element) && !contains(element, other) && other.checkVisibility());
}

const rowsByContent = perPass(
  (list: Element): Map<string, Element[]> => Map.groupBy(list.children, (row) => row.textContent),
);

/** A list's index has only the near rows. */
function hasFarTwin(row: Element, pass: Pass): boolean {
  const [list, near] = [row.parentElement, peersOf(row, pass)];
  if (!list || siblingCount(row, pass) <= near.length + 20) return false;
  return (
    rowsByContent(list, pass)
      .get(row.textContent)
      ?.some((other) => !near.includes(other)) === true
  );
}

const servesEveryPage = perPass(
  (region: Element): boolean => closest(region, (outer) => isBoundary(outer) && !isDialog(outer)) !== undefined,
);

const isInLayer = perPass((element: Element, pass): boolean => {
  const parent = parentOf(element);
  return isLayer(element, pass) || (parent !== null && isInLayer(parent, pass));
});

export const isPlainClickable = (element: Element, pass: Pass): boolean =>
  !isControl(element) && isClickable(element, pass);

export function likenessOf(element: Element, around: Surroundings, opener: number, pass: Pass): Likeness {
  const { row, listIndex, pieces, key, isListed } = around;
  const region = regionOf(element, pass);
  const isKnownByItself =
    row === element ||
    isLayer(element, pass) ||
    (isListed && !row) ||
    (around.target !== "" && element.localName === "a");
  const lookalikes = isKnownByItself ? [] : lookalikesIn(row ?? around.box ?? region, element, pass);
  // The markup of a field changes with its value, but its place among the others does not.
  const isPlaced = holdsValue(element, pass) && (row !== undefined || pieces.length > 0);
  const place = (): number =>
    lookalikes.filter((other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING).length;
  const markup =
    lookalikes.length === 0 ? "" : isPlaced ? `${place()} of ${lookalikes.length}` : markupOf(element, pass);
  let rowDepth = 0;
  for (let outer: Element | null = element; row && outer && outer !== row; outer = parentOf(outer)) rowDepth++;
  return {
    tag: element.localName,
    isClickable: isPlainClickable(element, pass),
    isRow: isRow(element, pass),
    rowDepth,
    hasTwin:
      hasTwin(listIndex(), pieces, key) ||
      (row !== undefined && hasFarTwin(row, pass)) ||
      lookalikes.length >= MAX_LOOKALIKES ||
      lookalikes.some((other) => markupOf(other, pass) === markup),
    markup,
    choice: isDrawnDropdown(element, pass) ? labelOf(element, pass) : "",
    subject: subjectAround(element, around, pass).map(({ text, kind }) => ({ text, kind })),
    address: servesEveryPage(region, pass) ? "" : location.href,
    opener: isInLayer(element, pass) ? opener : undefined,
    typedCount: typed.count,
  };
}
