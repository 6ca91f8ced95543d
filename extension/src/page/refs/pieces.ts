import { roleOf } from "../aria/roles.ts";
import { isSecretField } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { displayOf, type Pass, perPass } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { NON_TEXT_TAGS, normalizeText } from "../dom/text.ts";
import { childrenOf } from "../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../dom/visibility.ts";
import { isActionWord, isMarkedAsTitle, isVolatileElement, stablePart } from "./volatile.ts";

/** One element's own text inside a row. */
export interface Piece {
  element: Element;
  text: string;
  /** The text without the parts that change by themselves, such as times and counts. Empty if nothing else is left. */
  stable: string;
  kind: "heading" | "title" | "text" | "value";
}

const MAX_PIECES = 12;
const MAX_PIECE_LENGTH = 300;
const EMPHASIS = /^(?:b|i|em|strong|mark|u|s|del|code|font|wbr)$/;

/** The first texts of a row, in their order. Buttons are left out, since every row has the same ones. */
export const piecesOf = perPass((row: Element, pass): Piece[] => {
  const pieces: Piece[] = [];
  const add = (element: Element, raw: string, kind: Piece["kind"], volatile: boolean): void => {
    if (!/\S/.test(raw)) return;
    const text = normalizeText(raw.slice(0, MAX_PIECE_LENGTH * 4)).slice(0, MAX_PIECE_LENGTH);
    // In a table's first column, a small number is an id and not a count.
    const isId = pieces.length === 0 && /^\d+$/.test(text) && element.matches("td:first-child,th:first-child");
    if (text && !(kind === "title" && isActionWord(text)))
      pieces.push({ element, text, kind, stable: volatile ? "" : isId ? text : stablePart(text) });
  };
  const visit = (element: Element, kind: Piece["kind"], volatile: boolean): void => {
    let run = "";
    for (const child of childrenOf(element)) {
      if (pieces.length >= MAX_PIECES) break;
      if (child instanceof Text) run += child.data;
      else if (!(child instanceof Element)) continue;
      else if (continuesText(child, element, run)) run += child.textContent;
      else if (pieces.length === 0 && !/\S/.test(run) && isTitleButton(child, row))
        add(child, child.textContent, "title", false);
      else if (contributesText(child, row, pass)) {
        add(element, run, kind, volatile);
        run = "";
        if (isTextField(child)) add(child, isSecretField(child, pass) ? "" : child.value, "value", false);
        else if (child instanceof HTMLImageElement) add(child, child.alt, "value", false);
        else visit(child, kindInside(child, kind), volatile || isVolatileElement(child) || isVolatilePhrase(child));
      }
    }
    add(element, run, kind, volatile);
  };
  visit(row, "text", false);
  return pieces;
});

/** The pieces that a person can read. Only these may be shown to the agent. */
export function legibleOf(pieces: Piece[], pass: Pass): Piece[] {
  return pieces.filter(({ element }) => isVisibleToUser(element, pass) && !hasIllegibleText(element, pass));
}

/**
 * Whether a button's text is the name of its row's record, judged by the neighbouring row's button having a different
 * text.
 */
function isTitleButton(element: Element, row: Element): boolean {
  if (element.localName !== "button" || !/^(?:li|tr)$/.test(row.localName) || element.hasAttribute("aria-pressed"))
    return false;
  const text = element.textContent.trim();
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  return (
    /\p{L}{2}/u.test(text) &&
    neighbour?.querySelector("button")?.textContent.trim() !== text &&
    element.childElementCount < 2
  );
}

/** Whether an element is a word in its parent's sentence, and not a field of its own. */
function continuesText(child: Element, parent: Element, textBefore: string): boolean {
  const isWord =
    EMPHASIS.test(child.localName) ||
    (child.localName === "span" && (parent.localName === "p" || /:\s*$/.test(textBefore)));
  return isWord && /\S/.test(textBefore) && child.childElementCount === 0 && !isVolatileElement(child);
}

function contributesText(element: Element, row: Element, pass: Pass): boolean {
  if (NON_TEXT_TAGS.has(element.localName) && element.localName !== "textarea") return false;
  const role = roleOf(element);
  if (role === "button" && element.localName !== "summary" && element.childElementCount < 2) return false;
  // The rows of a nested list, and a menu that was opened in the row, are not part of this row's text.
  if (
    /^(?:menu|listbox|tooltip|dialog)$/.test(role) ||
    (role === "listitem" && row.localName === "li") ||
    role === "treeitem"
  )
    return false;
  return displayOf(element, pass) !== "none" && !appearsOnHover(element, pass);
}

/** A count whose parts are elements of their own, as in `<b>2</b> <span>items</span> left`. */
function isVolatilePhrase(element: Element): boolean {
  if (element.childElementCount === 0 || !/^(?:span|p|small)$/.test(element.localName)) return false;
  const text = element.textContent;
  return text.length < 60 && /\d/.test(text) && stablePart(normalizeText(text)) === "";
}

function kindInside(element: Element, outer: Piece["kind"]): Piece["kind"] {
  const role = roleOf(element);
  if (outer === "heading" || role === "heading" || element.localName === "legend") return "heading";
  return role === "link" || role === "rowheader" || element.localName === "label" || isMarkedAsTitle(element)
    ? "title"
    : outer;
}

/** A row's texts, the most identifying first. The first `needed` of them identify it even when it has no siblings. */
export interface Identity {
  texts: string[];
  needed: number;
  /** The piece that names the row in results and errors. */
  lead: Piece | undefined;
}

export function identityOf(pieces: Piece[]): Identity {
  const stable = pieces.filter((piece) => piece.stable !== "" && piece.kind !== "value");
  // An avatar's initials, a bullet or a rank may come before the name.
  const firstWord = stable.find((piece) => piece.stable.length > 2) ?? stable[0];
  const heading = stable.find(({ kind }) => kind === "heading");
  const title = stable.find(({ kind }) => kind === "title");
  const numbered = stable.slice(0, 6).filter((piece) => /\d{3}|#\d|[A-Z]-\d/.test(piece.stable));
  const leading = heading
    ? stable.filter(
        ({ kind, element }) =>
          kind === "heading" && (heading.element.contains(element) || element.contains(heading.element)),
      )
    : [firstWord, title];
  // "Name:", a date or a sequence number does not identify a row without the text that follows it.
  const needsNextPiece = firstWord && !heading && /:$|^\P{L}+$|^\p{L}{3} \d{1,2}(?:, \d{4})?$/u.test(firstWord.text);
  const nextPiece = needsNextPiece ? stable[stable.indexOf(firstWord) + 1] : undefined;
  const id = stable[0] && /^\d+$/.test(stable[0].text) ? stable[0] : undefined;
  const needed = new Set([...leading, nextPiece, id, ...numbered].filter((piece) => piece !== undefined));
  const ordered = [...new Set([...needed, ...stable, ...pieces.filter(({ kind }) => kind === "value"), ...pieces])];
  return {
    // What looked like a count may be the only difference between "Report (1)" and "Report (2)".
    texts: [
      ...ordered.map((piece) => piece.stable || piece.text),
      ...stable.filter((piece) => piece.stable !== piece.text).map(({ text }) => text),
    ],
    needed: Math.max(needed.size, Math.min(1, ordered.length)),
    lead: ordered[0],
  };
}

export const identityOfRow = perPass((row: Element, pass): Identity => identityOf(piecesOf(row, pass)));
