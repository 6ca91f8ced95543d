import { isDrawnDropdown } from "../aria/clickable.ts";
import { boxAroundControl } from "../aria/control-box.ts";
import { faceOf } from "../aria/face.ts";
import { ligatureOf } from "../aria/icons.ts";
import { roleOf } from "../aria/roles.ts";
import { isSecretField } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { displayOf, type Pass, perPass } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { NON_TEXT_TAGS, normalizeText } from "../dom/text.ts";
import { childrenOf, contains } from "../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../dom/visibility.ts";
import { floats } from "./layers.ts";

/** One element's own text inside a row. */
export interface Piece {
  element: Element;
  text: string;
  /** A `title` is that of a link or a label. A `value` is typed or is a picture's. The page says that `live` text keeps changing. */
  kind: "heading" | "title" | "text" | "button" | "value" | "live";
  /** The `datetime` of a time. */
  moment?: string;
}

const MAX_PIECES = 40;
const MAX_ELEMENTS = 300;
export const MAX_PIECE_LENGTH = 300;
const EMPHASIS = /^(?:b|i|em|strong|mark|u|s|del|code|font|wbr)$/;

/** The boxes in a row that show a field's value: a dropdown's beside its field, and an editor's in its place. */
function valueBoxesIn(row: Element, pass: Pass): { dropdowns: Element[]; editors: (Element | undefined)[] } {
  const fields = row.firstElementChild ? [...row.querySelectorAll("input[role=combobox],textarea,[role=textbox]")] : [];
  const isDropdown = (field: Element): boolean => field.localName === "input" && field.role === "combobox";
  return {
    dropdowns: fields.filter(isDropdown).map((field) => boxAroundControl(field, pass)),
    editors: fields.filter((field) => !isDropdown(field)).map((field) => faceOf(field, pass)),
  };
}

/** The first texts of a row, in their order. */
export const piecesOf = perPass((row: Element, pass): Piece[] => collectPieces(row, pass));

/** `skips` names the elements whose texts are left out. */
export function collectPieces(row: Element, pass: Pass, skips?: (inner: Element) => boolean): Piece[] {
  const pieces: Piece[] = [];
  const { dropdowns, editors } = valueBoxesIn(row, pass);
  let elementsLeft = MAX_ELEMENTS;
  const add = (element: Element, raw: string, kind: Piece["kind"], moment?: string): void => {
    const text = /\S/.test(raw) && normalizeText(raw.slice(0, MAX_PIECE_LENGTH * 4)).slice(0, MAX_PIECE_LENGTH);
    if (text) pieces.push({ element, text, kind, moment });
  };
  const visit = (element: Element, kind: Piece["kind"], moment?: string): void => {
    let run = "";
    for (const child of childrenOf(element)) {
      if (pieces.length >= MAX_PIECES || elementsLeft <= 0) break;
      if (child instanceof Text) run += child.data;
      else if (!(child instanceof Element)) continue;
      else if (EMPHASIS.test(child.localName) && /\S/.test(run) && !child.firstElementChild) run += child.textContent;
      else if (elementsLeft-- > 0 && contributesText(child, row, pass) && !editors.includes(child) && !skips?.(child)) {
        add(element, run, kind, moment);
        run = "";
        if (isTextField(child)) add(child, isSecretField(child, pass) ? "" : child.value, "value");
        else if (child instanceof HTMLImageElement) add(child, child.alt, "value");
        else
          visit(
            child,
            dropdowns.includes(child) || (child.hasAttribute("class") && isDrawnDropdown(child, pass))
              ? "value"
              : kindInside(child, kind),
            child.getAttribute("datetime") ?? moment,
          );
      }
    }
    add(element, run, kind, moment);
  };
  visit(row, "text");
  return pieces;
}

/** The pieces that a person can read. Only these may be shown to the agent. */
export function legibleOf(pieces: Piece[], pass: Pass): Piece[] {
  return pieces.filter(({ element }) => isVisibleToUser(element, pass) && !hasIllegibleText(element, pass));
}

/** The piece that names a row: its heading, or else its first words, since an initial or a rank may come before them. */
export function leadOf(pieces: Piece[]): Piece | undefined {
  const written = pieces.filter(({ kind }) => kind === "heading" || kind === "title" || kind === "text");
  return (
    written.find(({ kind }) => kind === "heading") ??
    written.find(({ text }) => /\p{L}.{2}|.{2}\p{L}|\p{Lo}/u.test(text)) ??
    written[0] ??
    pieces.find(({ kind }) => kind !== "live")
  );
}

function contributesText(element: Element, row: Element, pass: Pass): boolean {
  if (NON_TEXT_TAGS.has(element.localName) && element.localName !== "textarea") return false;
  const role = roleOf(element);
  // The rows of a nested list, and what was opened in the row, are not part of this row's text.
  if (
    /^(?:menu|listbox|tooltip|dialog|tabpanel|treeitem)$/.test(role) ||
    (role === "listitem" && row.localName === "li")
  )
    return false;
  return (
    displayOf(element, pass) !== "none" &&
    !appearsOnHover(element, pass) &&
    !isAnnouncer(element, pass) &&
    !floats(element, pass) &&
    !ligatureOf(element, pass)
  );
}

/** It tells a screen reader what is happening, and so says nothing of the record. */
function isAnnouncer(element: Element, pass: Pass): boolean {
  return element.ariaLive !== null && !isVisibleToUser(element, pass);
}

function kindInside(element: Element, outer: Piece["kind"]): Piece["kind"] {
  const role = roleOf(element);
  if (outer === "live" || outer === "value" || outer === "button") return outer;
  if (/^(?:textbox|combobox)$/.test(role)) return "value";
  if (/^(?:status|timer|alert|progressbar|meter|marquee)$/.test(role)) return "live";
  if (outer === "heading" || role === "heading" || element.localName === "legend") return "heading";
  if (role === "button" && element.localName !== "summary" && element.childElementCount < 2) return "button";
  return role === "link" || role === "rowheader" || element.localName === "label" ? "title" : outer;
}

export function isBefore({ element: holder }: Piece, element: Element): boolean {
  if (holder !== element.parentNode)
    return (
      !contains(element, holder) && (element.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_PRECEDING) !== 0
    );
  const siblings = childrenOf(holder);
  return siblings.slice(0, siblings.indexOf(element)).some((node) => node instanceof Text && node.data.trim());
}
