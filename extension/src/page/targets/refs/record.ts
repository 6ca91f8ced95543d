/** Which record a control belongs to: what the page shows around it, and the keys and addresses that go with that. */

import { isClickable } from "../../aria/clickable.ts";
import { faceOf } from "../../aria/face.ts";
import { CHECKABLE_ROLES, CONTROL_SELECTOR, isDialog, roleOf } from "../../aria/roles.ts";
import { isTextField } from "../../aria/states.ts";
import { boxOf, displayOf, type Pass, perPass } from "../../dom/pass.ts";
import { closest, contains, matches, parentOf } from "../../dom/tree.ts";
import { boxAround, isOwnRow } from "../../structure/context.ts";
import { flatRowOf } from "../../structure/flat-rows.ts";
import { labelOf } from "../../structure/labels.ts";
import { isDialogBox, isLayer } from "../../structure/layers.ts";
import { isBefore, leadOf, type Piece, piecesOf } from "../../structure/pieces.ts";
import { headingAbove, isDeclaredRow, peersOf, rowsAround } from "../../structure/rows.ts";
import { indexOfFlatList, indexOfList, keyOf, type ListIndex } from "./list-index.ts";
import { isAmount } from "./numbers.ts";
import { wordsOf } from "./renames.ts";

export interface Surroundings {
  /** Whether it is in a list. In a flat one, its row has no element. */
  isListed: boolean;
  row: Element | undefined;
  box: Element | undefined;
  /** The texts of its row, or else of the small box or the dialog around it. */
  pieces: Piece[];
  /** The texts of the rows of its list. */
  listIndex(): ListIndex | undefined;
  /** The ids and the address that the page gives its row. */
  key: string;
  /** Its own address, and the label of its menu or dialog: one of those often serves every row. */
  target: string;
  /** What names the rows around its row, its dialog, or its section. */
  titles: { holder: Element; lead: Piece }[];
}

const MAX_ROWS = 4;

/** The row or box that an element had. It stays that, however the list shrinks or the box grows. */
export type Holders = Partial<Record<"row" | "box", WeakRef<Element>>>;

const answers = perPass((_: Document): Map<Element, [Holders | undefined, Surroundings]> => new Map());

/** A snapshot asks twice: to check a ref, and to note how things are now. */
export function surroundingsOf(element: Element, known: Holders | undefined, pass: Pass): Surroundings {
  const [asked, answer] = answers(document, pass).get(element) ?? [];
  if (answer && asked === known) return answer;
  const surroundings = findSurroundings(element, known, pass);
  answers(document, pass).set(element, [known, surroundings]);
  return surroundings;
}

function findSurroundings(element: Element, known: Holders | undefined, pass: Pass): Surroundings {
  const still = (holder: Element | undefined): Element | undefined =>
    holder && contains(holder, element) ? holder : undefined;
  // The text around an editor's hidden field is its content.
  const face = roleOf(element) === "textbox" ? faceOf(element, pass) : undefined;
  if (face) return findSurroundings(face, known, pass);
  const address = element.localName === "a" ? (element.getAttribute("href") ?? "") : "";
  if (address && standsAlone(element, address, pass))
    return {
      isListed: false,
      row: undefined,
      box: undefined,
      pieces: [],
      listIndex: () => undefined,
      key: "",
      target: address,
      titles: [],
    };
  if (isLayer(element, pass)) {
    const pieces = [leadOf(piecesOf(element, pass)) ?? []].flat().filter(() => isDialogBox(element, pass));
    return {
      isListed: false,
      row: undefined,
      box: undefined,
      pieces,
      listIndex: () => undefined,
      key: "",
      target: "",
      titles: [],
    };
  }
  const around = isOwnRow(element, pass) ? [element, ...rowsAround(element, pass)] : rowsAround(element, pass);
  const others = (row: Element): Piece[] =>
    piecesOf(row, pass).filter((piece) => row === element || !contains(element, piece.element));
  const rows = around
    .values()
    .filter((row) => (keyOf(row, pass) || leadOf(others(row))) && isRecordRow(row, element, pass))
    .take(MAX_ROWS)
    .toArray();
  const flat = flatRowOf(element, pass);
  // A group of buttons inside a row is not the record.
  const short = rows.filter((each) => each === element || !isTall(each, pass));
  const own = short.find((each) =>
    others(each).some(({ kind, text }) => kind !== "button" && /[\p{L}\p{N}]/u.test(text)),
  );
  const row = flat ? undefined : (still(known?.row?.deref()) ?? own ?? short[0]);
  const dialog = closest(parentOf(element), (outer) => isDialogBox(outer, pass));
  // A row of a list is known by its own text, and the fields of a form by its heading.
  const isInForm = isTextField(element) && !rows.some(isDeclaredRow);
  const heading = (!(row || flat) || isInForm) && headingAbove(element, pass);
  const panel = closest(parentOf(element), (outer) => /^(?:menu|dialog|alertdialog)$/.test(roleOf(outer)));
  const isMenuEntry =
    /^(?:tab|option)$/.test(roleOf(element)) || (address.length > 1 && element.parentElement?.localName === "li");
  const boxed = flat || row || isMenuEntry ? undefined : boxAround(element, pass, dialog ?? still(known?.box?.deref()));
  // What follows a form's field is its messages and suggestions, which come and go.
  const labels = row && isInForm ? others(row).filter((piece) => isBefore(piece, element)) : [];
  const pieces = flat?.pieces ?? (labels[0] ? labels : row ? others(row) : piecesOfBox(element, boxed, pass));
  // The row around a dropdown shows what its options do, so only its lead counts for them.
  const isInDropdown = roleOf(element) === "option" && row !== undefined && row !== element;
  return {
    box: boxed?.box,
    isListed: Boolean(flat || row),
    row,
    // Dashes, dots and stars hold a place, and identify nothing.
    pieces: (isInDropdown ? [leadOf(pieces) ?? []].flat() : pieces).filter(({ text }) =>
      /[\p{L}\p{N}\p{So}]/u.test(text),
    ),
    listIndex: () => (flat ? indexOfFlatList(flat.list, pass) : row && indexOfList(peersOf(row, pass), pass)),
    key: row ? keyOf(row, pass) : "",
    target: address + (panel?.getAttribute("aria-label") ?? ""),
    titles: [...rows.filter((each) => !dialog || contains(dialog, each)), dialog, heading].flatMap((holder) => {
      const lead = holder && holder !== row && leadOf(others(holder));
      return lead && !/value|button/.test(lead.kind) && !isInSiblingRow(lead, element, pass) ? { holder, lead } : [];
    }),
  };
}

/** The first row of a list does not name the list, for the other rows. */
function isInSiblingRow({ element: holder, kind }: Piece, element: Element, pass: Pass): boolean {
  const branch = closest(holder, (outer) => contains(parentOf(outer) ?? outer, element));
  if (!branch || kind === "heading" || contains(branch, element)) return false;
  const isItem = isDeclaredRow(branch) || isClickable(branch, pass) || branch.querySelector(CONTROL_SELECTOR) !== null;
  return isItem && peersOf(branch, pass).length > 1;
}

/** Too much changes in such a row for all of it to count. Its lead does. */
const isTall = (row: Element, pass: Pass): boolean => boxOf(row, pass).height > Math.max(innerHeight, 800);

const wordsOfName = perPass(wordsOf);

/** Columns and toolbars look like rows too. A row of plain elements needs a peer with a control like this one. */
function isRecordRow(row: Element, element: Element, pass: Pass): boolean {
  if (isDialog(row)) return false;
  if (row === element || isDeclaredRow(row)) return true;
  if (isTall(row, pass)) return false;
  const name = labelOf(element, pass);
  const [first, second, third] = peersOf(element, pass);
  // The groups of a menu are alike too, and their entries have nothing to do with each other.
  const isMenuEntry = first && second && third && boxOf(second, pass).top >= boxOf(first, pass).bottom - 1;
  const isAlike = (other: Element): boolean =>
    roleOf(other) === roleOf(element) &&
    (CHECKABLE_ROLES.has(roleOf(other)) ||
      (roleOf(other) === "generic" && isClickable(other, pass) && !isMenuEntry) ||
      labelOf(other, pass) === name ||
      !wordsOfName(labelOf(other, pass), pass).isDisjointFrom(wordsOfName(name, pass)));
  return peersOf(row, pass)
    .slice(0, 4)
    .some((peer) => peer !== row && peer.querySelectorAll(element.localName).values().take(20).some(isAlike));
}

/**
 * Outside a list, text before a control says what it is for, and text after it is its output, unless that is all there
 * is on its line. Of a form only the opening and the amounts count, since its messages come and go.
 */
function piecesOfBox(element: Element, found: ReturnType<typeof boxAround>, pass: Pass): Piece[] {
  if (found) {
    const { box, before } = found;
    const isForm = box.querySelector("input:not([type=checkbox],[type=radio]),textarea,select,[contenteditable]");
    const fieldsAt = before.findIndex(({ kind }) => kind === "title" || kind === "heading");
    return isForm ? before.filter((piece, at) => at <= Math.max(fieldsAt, 0) || isAmount(piece.text)) : before;
  }
  const [next, parent] = [element.nextElementSibling, element.parentElement];
  if (!next || !parent || parent === document.body || matches(next, `output,[role],[aria-live],${CONTROL_SELECTOR}`))
    return [];
  const isOnItsLine = displayOf(next, pass).startsWith("inline") || displayOf(parent, pass).endsWith("flex");
  return isOnItsLine ? piecesOf(next, pass).slice(0, 1) : [];
}

const linksByText = perPass(
  (root: Node): Map<string, Element[]> =>
    Map.groupBy((root as ParentNode).querySelectorAll("a[href]"), (link) => link.textContent),
);

/** A link in running text, or with a text that no other has, leads where its address says, whatever is around it. */
function standsAlone(link: Element, address: string, pass: Pass): boolean {
  if (link.hasAttribute("onclick") || link.hasAttribute("role") || /^javascript:/i.test(address)) return false;
  if (address[0] === "#") return document.getElementById(address.slice(1)) !== null;
  const isInSentence = link.parentElement?.localName === "p" && link.nextSibling instanceof Text;
  return isInSentence || linksByText(link.getRootNode(), pass).get(link.textContent)?.length === 1;
}
