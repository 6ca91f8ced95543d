import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, contains, parentOf } from "../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../dom/visibility.ts";
import { boxAround, MAX_BOX_DEPTH } from "./box.ts";
import { flatRowOf } from "./flat-rows.ts";
import { type Identity, identityOf, identityOfRow, legibleOf, piecesOf } from "./pieces.ts";
import { headingAbove, isDeclaredRow, peersOf, rowsAround } from "./rows.ts";
import { withoutTimesAndCounts } from "./volatile.ts";

const MAX_ROWS = 4;

/** The name that an agent sees. An element with neither a role nor a label is named by its text. */
export const labelOf = perPass((element: Element, pass): string => {
  const name = normalizeText(nameOf(element, pass));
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

/** The part of an element's name that must stay the same for its ref to stay valid. */
export function nameKey(element: Element, pass: Pass): string {
  // A row's name is all of its text, including a status that may change. So the row is checked as its own anchor
  // instead.
  if (isOwnAnchor(element, pass)) return "";
  const name = labelOf(element, pass);
  const badge = /\d/.test(name)
    ? normalizeText(element.querySelector("[class*=badge i],.count,.counter")?.textContent ?? "")
    : "";
  return withoutTimesAndCounts(/^\d+\+?$/.test(badge) && name !== badge ? name.replace(badge, "") : name);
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

/** The rows around an element that have some text, from the inside out. */
export function rowsWithText(element: Element, pass: Pass): Element[] {
  const rows = isOwnAnchor(element, pass) ? [element, ...rowsAround(element, pass)] : rowsAround(element, pass);
  const hasText = (row: Element): boolean =>
    piecesOf(row, pass).some((piece) => row === element || !element.contains(piece.element));
  const found: Element[] = [];
  for (const row of rows) if (found.length < MAX_ROWS && hasText(row)) found.push(row);
  return found;
}

/** How many of its texts it takes to distinguish a row from its similar siblings. */
export function distinguishingTextCount(row: Element, { texts, needed }: Identity, pass: Pass): number {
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

/** The text by which a person would say where the element is: that of its row, or else its section's heading. */
export function contextOf(element: Element, pass: Pass): string {
  const ownName = labelOf(element, pass);
  const [beside] = legibleOf(flatRowOf(element, pass) ?? [], pass);
  if (beside) return maskText(beside.text);
  for (const row of rowsWithText(element, pass)) {
    const label =
      row === element
        ? ""
        : normalizeText(row.getAttribute("aria-label") ?? "") || rowLabel(element, row, ownName, pass);
    if (label) return maskText(label);
  }
  const heading = headingAbove(element, pass);
  const named = closest(
    parentOf(element),
    (outer) =>
      /^(?:region|form|group|navigation|dialog|alertdialog)$/.test(roleOf(outer)) && nameOf(outer, pass) !== "",
  );
  if (named && !(heading && contains(named, heading))) return maskText(normalizeText(nameOf(named, pass)));
  const box = boxAround(element, pass);
  if (box && !(heading && box.contains(heading))) return maskText(rowLabel(element, box, ownName, pass));
  return heading && isVisibleToUser(heading, pass) ? maskText(shownText(heading, pass)) : "";
}

function rowLabel(element: Element, row: Element, ownName: string, pass: Pass): string {
  const legible = legibleOf(piecesOf(row, pass), pass).filter(
    (piece) => !element.contains(piece.element) && piece.text !== ownName,
  );
  const { lead, texts } = identityOf(legible);
  if (!lead) return "";
  const whole = identityOfRow(row, pass);
  const length = distinguishingTextCount(row, whole, pass);
  return length > whole.needed ? texts.slice(0, Math.min(length, legible.length)).join(" ") : lead.text;
}

/** The text right beside a control that has no name. */
export function textBeside(element: Element, pass: Pass): string {
  const [row] = rowsWithText(element, pass);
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
        ? isVisibleToUser(node, pass)
        : node instanceof Text && !hasIllegibleText(node.parentElement ?? from, pass);
    const text = !legible
      ? ""
      : node instanceof Element
        ? shownText(node, pass)
        : normalizeText(node.textContent ?? "");
    if (text) return text;
  }
  return "";
}
