import { isDialog, roleOf } from "../aria/roles.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, perPass, queryAll } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { contains, parentOf } from "../dom/tree.ts";
import { boxAround, isSmall, piecesAround, piecesBefore } from "./box.ts";
import { flatRowOf } from "./flat-rows.ts";
import { distinguishingTextCount, labelOf, rowsWithText } from "./meaning.ts";
import { type Identity, identityOf, identityOfRow, legibleOf, type Piece, piecesOf } from "./pieces.ts";
import { headingAbove, isDeclaredRow, peersOf, recordKeyOf } from "./rows.ts";
import { isActionWord, isConsequentialAction, isStatusMessage, stablePart } from "./volatile.ts";

/**
 * An element around a ref's element that identifies which record it belongs to, with the texts that it had when the ref
 * was made.
 */
export interface Anchor {
  kind: "row" | "outer row" | "flat row" | "box" | "heading" | "key" | "label" | "address";
  element: WeakRef<Element>;
  texts: string[];
  /**
   * How many of the texts must stay the same. The others are compared too once a sibling row has the same leading
   * texts.
   */
  needed: number;
  /** The text that an error message may show for it. Never hidden text. */
  label: string;
}

export function anchorsOf(element: Element, pass: Pass): Anchor[] {
  const anchor = (
    kind: Anchor["kind"],
    holder: Element,
    texts: string[],
    lead?: Piece,
    needed = texts.length,
  ): Anchor => ({
    kind,
    element: new WeakRef(holder),
    texts,
    needed,
    label: legibleOf(lead ? [lead] : [], pass)[0]?.text ?? "",
  });
  if (isSelfIdentifyingLink(element, pass))
    return [anchor("address", element, currentTexts("address", element, element, pass))];
  const anchors: Anchor[] = [];
  const flat = flatRowOf(element, pass);
  if (flat) {
    const { texts, lead, needed } = identityOf(flat);
    anchors.push(anchor("flat row", element, texts, lead, needed));
  }
  const rows = rowsWithText(element, pass);
  for (const [depth, row] of rows.entries()) {
    const identity = identityFor(element, row, pass);
    if (!representsRecord(row, identity, element, depth === 0 ? undefined : rows[0], pass)) continue;
    const needed = depth === 0 ? distinguishingTextCount(row, identity, pass) : identity.needed;
    anchors.push(anchor(depth === 0 ? "row" : "outer row", row, identity.texts, identity.lead, needed));
  }
  const keyed = rows.find((row) => recordKeyOf(row) !== "");
  const inDeclaredRow = rows.some(isDeclaredRow);
  const box =
    rows.slice(0, 2).find(isDialog) ?? (anchors.length > 0 || inDeclaredRow ? undefined : boxFor(element, pass));
  if (box) {
    const pieces = identifyingText(element, box, pass);
    const texts = pieces.map(({ stable }) => stable);
    anchors.push(anchor("box", box, texts, pieces[0]));
  }
  if (keyed) anchors.push(anchor("key", keyed, [recordKeyOf(keyed)]));
  // One menu or panel often serves every row, and only its label says which.
  const labelled = isConsequentialAction(labelOf(element, pass)) && element.parentElement?.closest("[aria-label]");
  if (labelled && /^(?:menu|group|dialog|alertdialog)$/.test(roleOf(labelled)))
    anchors.push(anchor("label", labelled, currentTexts("label", labelled, element, pass)));
  // A row of a list is identified by its own text. The fields of a form are identified by its heading.
  const heading = !inDeclaredRow && (rows.length === 0 || isTextField(element)) && headingAbove(element, pass);
  if (heading) {
    const texts = currentTexts("heading", heading, element, pass);
    anchors.push(anchor("heading", heading, texts, piecesOf(heading, pass)[0]));
  }
  return anchors;
}

/** Whether every anchor of the element still has the text that it had. */
export function anchorsUnchanged(anchors: Anchor[], element: Element, pass: Pass): boolean {
  return anchors.every(({ kind, element: weak, texts, needed }) => {
    let holder = weak.deref();
    if (kind === "heading") holder = holder?.isConnected ? holder : headingAbove(element, pass);
    else if (holder && !contains(holder, element)) holder = undefined;
    // A row that was moved to another list is still the same row.
    if (!holder) return kind === "outer row" || kind === "key";
    const now = currentTexts(kind, holder, element, pass);
    if (kind === "box") return texts.every((text) => now.includes(text));
    // A flat list that has shrunk to one row is no longer detected as a list, so the text is looked for in the whole
    // container.
    if (kind === "flat row" && now.length === 0)
      return piecesOf(parentOf(parentOf(element) ?? element) ?? element, pass).some(
        ({ stable }) => stable === texts[0],
      );
    const changed = texts.findIndex((text, index) => now[index] !== text);
    if (changed < 0 || changed < needed) return changed < 0;
    return kind !== "row" || changed >= distinguishingTextCount(holder, identityFor(element, holder, pass), pass);
  });
}

const NUMBERED_RECORD = /^(?!page|step|slide|level|round)\p{L}+ \d+(?! of|\/)\b/iu;

/** Updates the anchors for counters near a control that the agent's own click has changed, as in "Page 2 of 9". */
export function updateCounters(anchors: Anchor[], element: Element, pass: Pass): void {
  if (isConsequentialAction(labelOf(element, pass))) return;
  const pattern = (text: string): string => text.replace(/(?<![#\d-])\d{1,3}(?!\d)/g, "0").replace(/s\b/g, "");
  for (const anchor of anchors) {
    const holder = anchor.element.deref();
    const isAlone = anchor.kind === "box" || anchor.kind === "heading";
    if (!holder || !(isAlone || (anchor.kind === "row" && isLayout(holder, element, pass)))) continue;
    const now = currentTexts(anchor.kind, holder, element, pass);
    anchor.texts = anchor.texts.map((text) =>
      now.includes(text) || NUMBERED_RECORD.test(text)
        ? text
        : (now.find((other) => pattern(other) === pattern(text)) ?? text),
    );
  }
}

function currentTexts(kind: Anchor["kind"], holder: Element, element: Element, pass: Pass): string[] {
  switch (kind) {
    case "address":
      return [element.getAttribute("href") ?? ""];
    case "key":
      return [recordKeyOf(holder)];
    case "label":
      return [stablePart(holder.getAttribute("aria-label") ?? "")];
    case "heading":
      return [stablePart(normalizeText(holder.textContent))];
    case "flat row":
      return identityOf(flatRowOf(element, pass) ?? []).texts;
    case "box":
      return piecesAround(element, holder, pass).map(({ stable }) => stable);
    default:
      return identityFor(element, holder, pass).texts;
  }
}

/** Leaves out a field's own value and a button's own name, which do not identify the row. */
function identityFor(element: Element, row: Element, pass: Pass): Identity {
  const pieces = piecesOf(row, pass);
  const isOwn = (piece: Piece): boolean => element.contains(piece.element);
  const changesItself = row !== element && (isTextField(element) || /^(?:textbox|button)$/.test(roleOf(element)));
  return changesItself && pieces.some(isOwn)
    ? identityOf(pieces.filter((piece) => !isOwn(piece)))
    : identityOfRow(row, pass);
}

/**
 * Whether a row represents a record. Layout columns look like rows too, so an outer row needs a row role, a heading, or
 * a sibling with the same control.
 */
function representsRecord(
  row: Element,
  { lead }: Identity,
  element: Element,
  inner: Element | undefined,
  pass: Pass,
): boolean {
  const hasStableText = lead?.stable !== "";
  if (isDeclaredRow(row)) return hasStableText || (!inner && !isDialog(row));
  if (lead && isStatusMessage(lead.element, lead.text) && isLayout(row, element, pass)) return false;
  if (!inner) return hasStableText || peersOf(row, pass).length > 2;
  // The cells of a row that is made of plain elements look like rows themselves.
  const holdsCell = !isDeclaredRow(inner) && inner.parentElement === row && row.childElementCount <= 8;
  return lead?.kind === "heading" || holdsCell || (!isDeclaredRow(inner) && !isLayout(row, element, pass));
}

/** Whether a plain element merely looks like its siblings, none of which has a control like this one. */
function isLayout(row: Element, element: Element, pass: Pass): boolean {
  if (isDeclaredRow(row)) return false;
  const name = labelOf(element, pass);
  const hasSameControl = (peer: Element): boolean =>
    peer !== row &&
    isSmall(peer, pass) &&
    [...peer.getElementsByTagName(element.localName)].some((other) => labelOf(other, pass) === name);
  return !peersOf(row, pass).slice(0, 3).some(hasSameControl);
}

/**
 * Text after a control is usually its output. But next to a control such as Delete or Approve, it may name the record.
 */
function boxFor(element: Element, pass: Pass): Element | undefined {
  const parent = parentOf(element);
  const mayUseTextAfter =
    parent && parent !== document.body && isConsequentialAction(labelOf(element, pass)) && isSmall(parent, pass);
  return boxAround(element, pass) ?? (mayUseTextAfter ? parent : undefined);
}

/**
 * The texts in a box that identify the element's record. A title like "Confirm" above a Delete button identifies none,
 * so for such a button all the text before it counts.
 */
function identifyingText(element: Element, box: Element, pass: Pass): Piece[] {
  const before = piecesBefore(element, box, pass);
  if (before.length === 0) return isDialog(box) ? [] : piecesAround(element, box, pass).slice(0, 1);
  if (isConsequentialAction(labelOf(element, pass)) && !box.querySelector("input:not([type=checkbox]),textarea,select"))
    return before;
  const { texts, needed } = identityOf(before);
  return before.filter(({ stable }) => texts.slice(0, needed).includes(stable));
}

const linksByText = perPass(
  (_: Document, pass): Map<string, Element[]> => Map.groupBy(queryAll("a[href]", pass), (link) => link.textContent),
);

const linksByHref = perPass(
  (_: Document, pass): Map<string | null, Element[]> =>
    Map.groupBy(queryAll("a[href^='#']", pass), (link) => link.getAttribute("href")),
);

/** A link with its own unique text and a real URL leads to the same place, whatever text is around it. */
function isSelfIdentifyingLink(element: Element, pass: Pass): boolean {
  if (element.localName !== "a" || element.hasAttribute("onclick") || element.hasAttribute("role")) return false;
  const address = element.getAttribute("href") ?? "";
  if (/^(?:$|javascript:)/i.test(address) || (address[0] === "#" && !document.getElementById(address.slice(1))))
    return false;
  const text = element.textContent;
  const name = text.trim();
  // A footnote's "^" is not descriptive, but no other link has the same `href`.
  if (address[0] === "#" && !/\p{L}{2}/u.test(name) && linksByHref(document, pass).get(address)?.length === 1)
    return true;
  if (
    name.length < 3 ||
    isActionWord(name) ||
    isConsequentialAction(name) ||
    /\b(?:next|prev|more|older|newer)/i.test(name)
  )
    return false;
  return linksByText(document, pass).get(text)?.length === 1 || element.parentElement?.localName === "p";
}
