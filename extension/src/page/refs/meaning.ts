import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { shownText, tidy } from "../dom/text.ts";
import { closest, contains, parentOf } from "../dom/tree.ts";
import { hasIllegibleText, isSeen } from "../dom/visibility.ts";
import { type Identity, identityOf, identityOfRow, type Piece, piecesOf } from "./pieces.ts";
import { headingAbove, isBoundary, isDeclaredRow, peersOf, rowsAround } from "./rows.ts";
import { stablePart, withoutRelativeTimes } from "./volatile.ts";

/** Something around an element that says which record it is about, with the texts that it had. */
export interface Anchor {
  kind: "row" | "outer row" | "box" | "heading";
  element: WeakRef<Element>;
  texts: string[];
}

const MAX_ROWS = 3;
const MAX_BOX_DEPTH = 3;
const MAX_BOX_ELEMENTS = 40;

/** The name that an agent sees. An element with neither a role nor a label goes by its text. */
export const labelOf = perPass((element: Element, pass): string => {
  const name = tidy(nameOf(element, pass));
  if (
    name ||
    isTextField(element) ||
    !/^(?:generic|none|paragraph|listitem|code|strong|emphasis|term|definition|time|status|alert)$/.test(
      roleOf(element),
    )
  )
    return name;
  return shownText(element, pass).slice(0, 200);
});

/** The part of a name that counts for a ref. */
export function nameKey(element: Element, pass: Pass): string {
  // A row's name is all of its text, status and all. It is its own anchor instead.
  return isOwnAnchor(element, pass) ? "" : withoutRelativeTimes(labelOf(element, pass));
}

function isOwnAnchor(element: Element, pass: Pass): boolean {
  if (element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby")) return false;
  return (
    isDeclaredRow(element) ||
    (element.childElementCount > 1 &&
      /^(?:generic|link|option)$/.test(roleOf(element)) &&
      piecesOf(element, pass).length > 1)
  );
}

/** A field's own value says nothing of which field it is. */
function identityFor(element: Element, row: Element, pass: Pass): Identity {
  const takesText = isTextField(element) || (element instanceof HTMLElement && element.isContentEditable);
  return takesText
    ? identityOf(piecesOf(row, pass).filter((piece) => !element.contains(piece.element)))
    : identityOfRow(row, pass);
}

/** The rows around an element that have some text, from the inside out. */
function tellingRows(element: Element, pass: Pass): Element[] {
  const rows = isOwnAnchor(element, pass) ? [element, ...rowsAround(element, pass)] : rowsAround(element, pass);
  const telling = (row: Element): boolean =>
    piecesOf(row, pass).some((piece) => row === element || !element.contains(piece.element));
  const found: Element[] = [];
  for (const row of rows) if (found.length < MAX_ROWS && telling(row)) found.push(row);
  return found;
}

export function anchorsOf(element: Element, pass: Pass): Anchor[] {
  const rows = tellingRows(element, pass);
  const anchors = rows.flatMap((row, depth): Anchor[] => {
    const identity = identityFor(element, row, pass);
    // Columns of a layout look like rows too. Further out, only a role or a heading makes one count.
    const hasStableText = identity.lead?.stable !== "";
    const counts = isDeclaredRow(row)
      ? depth === 0 || hasStableText
      : depth === 0
        ? hasStableText || peersOf(row, pass).length > 2
        : identity.lead?.kind === "heading" || isNextTo(row, rows[0]);
    if (!counts || (isDialog(row) && !hasStableText)) return [];
    return [
      {
        kind: depth === 0 ? "row" : "outer row",
        element: new WeakRef(row),
        texts: identity.texts.slice(0, depth === 0 ? lengthThatTellsApart(row, identity, pass) : identity.needed),
      },
    ];
  });
  if (rows.some(isDeclaredRow)) return anchors;
  const box = anchors.length > 0 ? undefined : boxAround(element, pass);
  if (box) anchors.push({ kind: "box", element: new WeakRef(box), texts: textsNow("box", box, element, pass) });
  // Rows of a list stand for themselves. The fields of a form are about what its heading says.
  const heading = rows.length === 0 || isTextField(element) ? headingAbove(element, pass) : undefined;
  if (heading)
    anchors.push({
      kind: "heading",
      element: new WeakRef(heading),
      texts: textsNow("heading", heading, element, pass),
    });
  return anchors;
}

/** The cells of a row that is made of plain elements look like rows themselves. */
function isNextTo(outer: Element, inner: Element | undefined): boolean {
  return inner !== undefined && !isDeclaredRow(inner) && inner.parentElement === outer && outer.childElementCount <= 8;
}

/** How many of its texts it takes to tell a row from its peers. */
function lengthThatTellsApart(row: Element, { texts, needed }: Identity, pass: Pass): number {
  if (texts.length <= needed) return needed;
  const counts = prefixCounts(peersOf(row, pass), pass);
  const sharing = (length: number): number => counts.get(texts.slice(0, length).join("\n")) ?? 1;
  const fewest = sharing(texts.length);
  let length = needed;
  while (sharing(length) > fewest) length++;
  return length;
}

const prefixCounts = perPass((peers: Element[], pass): Map<string, number> => {
  const counts = new Map<string, number>();
  for (const peer of peers.length > 1 ? peers : []) {
    let prefix: string | undefined;
    for (const text of identityOfRow(peer, pass).texts) {
      prefix = prefix === undefined ? text : `${prefix}\n${text}`;
      counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    }
  }
  return counts;
});

function piecesBefore(element: Element, box: Element, pass: Pass): Piece[] {
  const precedes = ({ element: holder }: Piece): boolean =>
    holder === element.parentNode
      ? hasTextBefore(element)
      : !element.contains(holder) &&
        (holder.compareDocumentPosition(element) &
          (Node.DOCUMENT_POSITION_FOLLOWING | Node.DOCUMENT_POSITION_DISCONNECTED)) !==
          0;
  const inOtherItem = ({ element: holder }: Piece): boolean =>
    holder.closest("li")?.parentElement?.contains(element) === true && box.contains(holder.closest("li"));
  return piecesOf(box, pass).filter(
    (piece) => piece.stable !== "" && piece.kind !== "value" && precedes(piece) && !inOtherItem(piece),
  );
}

function hasTextBefore(element: Element): boolean {
  for (let node = element.previousSibling; node; node = node.previousSibling)
    if (node instanceof Text && node.data.trim()) return true;
  return false;
}

const isSmall = perPass((box: Element): boolean => box.getElementsByTagName("*")[MAX_BOX_ELEMENTS] === undefined);

/** A small container whose text leads up to the element: a card that has no peers. Text after it is mostly its result. */
function boxAround(element: Element, pass: Pass): Element | undefined {
  let box = parentOf(element);
  for (let depth = 0; box && box !== document.body && depth < MAX_BOX_DEPTH && isSmall(box, pass); depth++) {
    if (piecesBefore(element, box, pass).length > 0) return box;
    box = isBoundary(box) ? null : parentOf(box);
  }
  return undefined;
}

function textsNow(kind: Anchor["kind"], holder: Element, element: Element, pass: Pass): string[] {
  if (kind === "heading") return [stablePart(tidy(holder.textContent))];
  if (kind !== "box") return identityFor(element, holder, pass).texts;
  const { texts, needed } = identityOf(piecesBefore(element, holder, pass));
  return texts.slice(0, needed);
}

/** Whether all that was around the element still says what it said. */
export function anchorsHold(anchors: Anchor[], element: Element, pass: Pass): boolean {
  return anchors.every(({ kind, element: weak, texts }) => {
    let holder = weak.deref();
    if (kind === "heading") holder = holder?.isConnected ? holder : headingAbove(element, pass);
    else if (holder && !contains(holder, element)) holder = undefined;
    // A row that was moved to another list is still the same row.
    if (!holder) return kind === "outer row";
    const now = textsNow(kind, holder, element, pass);
    return texts.every((text, index) => now[index] === text);
  });
}

/** The text by which a person would say where the element is: that of its row, or else its section's heading. */
export function contextOf(element: Element, pass: Pass): string {
  const ownName = labelOf(element, pass);
  for (const row of tellingRows(element, pass)) {
    const label =
      row === element ? "" : tidy(row.getAttribute("aria-label") ?? "") || rowLabel(element, row, ownName, pass);
    if (label) return maskText(label);
  }
  const heading = headingAbove(element, pass);
  const named = closest(
    parentOf(element),
    (outer) =>
      /^(?:region|form|group|navigation|dialog|alertdialog)$/.test(roleOf(outer)) && nameOf(outer, pass) !== "",
  );
  if (named && !(heading && contains(named, heading))) return maskText(tidy(nameOf(named, pass)));
  const box = boxAround(element, pass);
  if (box && !(heading && box.contains(heading))) return maskText(rowLabel(element, box, ownName, pass));
  return heading && isSeen(heading, pass) ? maskText(shownText(heading, pass)) : "";
}

function rowLabel(element: Element, row: Element, ownName: string, pass: Pass): string {
  const legible = piecesOf(row, pass).filter(
    (piece) =>
      !element.contains(piece.element) &&
      piece.text !== ownName &&
      isSeen(piece.element, pass) &&
      !hasIllegibleText(piece.element, pass),
  );
  const { lead, texts } = identityOf(legible);
  if (!lead) return "";
  const whole = identityOfRow(row, pass);
  const length = lengthThatTellsApart(row, whole, pass);
  return length > whole.needed ? texts.slice(0, length).join(" ") : lead.text;
}

/** The text right beside a control that has no name. */
export function textBeside(element: Element, pass: Pass): string {
  const [row] = tellingRows(element, pass);
  const ofRow = row && isDeclaredRow(row) && !isDialog(row) ? maskText(rowLabel(element, row, "", pass)) : "";
  if (ofRow) return ofRow;
  const sides =
    isTextField(element) || element instanceof HTMLSelectElement
      ? (["previousSibling", "nextSibling"] as const)
      : (["nextSibling", "previousSibling"] as const);
  for (
    let from: Element | null = element, depth = 0;
    from && from !== document.body && depth < MAX_BOX_DEPTH;
    from = parentOf(from), depth++
  ) {
    for (const side of sides) {
      const text = firstText(from, side, pass);
      if (text) return maskText(text);
    }
  }
  return contextOf(element, pass);
}

function firstText(from: Element, side: "previousSibling" | "nextSibling", pass: Pass): string {
  for (let node = from[side]; node; node = node[side]) {
    if (node instanceof Element && (node.matches(`br,${CONTROL_SELECTOR}`) || node.querySelector(CONTROL_SELECTOR)))
      break;
    const legible =
      node instanceof Element
        ? isSeen(node, pass)
        : node instanceof Text && !hasIllegibleText(node.parentElement ?? from, pass);
    const text = !legible ? "" : node instanceof Element ? shownText(node, pass) : tidy(node.textContent ?? "");
    if (text) return text;
  }
  return "";
}
