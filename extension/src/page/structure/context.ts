import { boxAroundControl } from "../aria/control-box.ts";
import { faceOf } from "../aria/face.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { builtIn, childrenOf, closest, contains, matches, parentOf } from "../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../dom/visibility.ts";
import { flatRowOf } from "./flat-rows.ts";
import { leadOf, legibleOf, type Piece, piecesOf } from "./pieces.ts";
import { headingAbove, isBoundary, isDeclaredRow, peersOf, rowsAround } from "./rows.ts";

const MAX_ROWS = 4;
const MAX_BOX_DEPTH = 3;
const MAX_BOX_ELEMENTS = 40;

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

/** A row or a card that is itself the control. Its name is all of its text, so it is checked as a row instead. */
export function isOwnRow(element: Element, pass: Pass): boolean {
  if (element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby")) return false;
  return (
    isDeclaredRow(element) ||
    (element.childElementCount > 1 &&
      /^(?:generic|link|option)$/.test(roleOf(element)) &&
      piecesOf(element, pass).length > 1)
  );
}

/** The rows around an element that have some text of their own, from the inside out. */
function rowsWithText(element: Element, pass: Pass): IteratorObject<Element, undefined> {
  const hasText = (row: Element): boolean =>
    piecesOf(row, pass).some((piece) => piece.kind !== "button" && !contains(element, piece.element));
  return rowsAround(element, pass).values().filter(hasText).take(MAX_ROWS);
}

/** The `given` container, or else a small container with text before the element, such as a card without peers. */
export function boxAround(
  element: Element,
  pass: Pass,
  given?: Element,
): { box: Element; before: Piece[] } | undefined {
  let box = given ?? parentOf(element);
  for (let depth = 0; box && box !== document.body && depth < MAX_BOX_DEPTH; depth++) {
    if (box !== given && (box.getElementsByTagName("*")[MAX_BOX_ELEMENTS] || box.querySelector("article"))) break;
    const before = piecesOf(box, pass).filter((piece) => !/button|value/.test(piece.kind) && isBefore(piece, element));
    if (before.length > 0) return { box, before };
    box = isBoundary(box) ? null : parentOf(box);
  }
  return undefined;
}

function isBefore({ element: holder }: Piece, element: Element): boolean {
  if (holder !== element.parentNode)
    return (
      !contains(element, holder) && (element.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_PRECEDING) !== 0
    );
  const siblings = childrenOf(holder);
  return siblings.slice(0, siblings.indexOf(element)).some((node) => node instanceof Text && node.data.trim());
}

/** The text by which a person would say where the element is: that of its row, or else its section's heading. */
export const contextOf = perPass((element: Element, pass): string => {
  const ownName = labelOf(element, pass);
  // The text around an editor's hidden field is its content.
  const face = roleOf(element) === "textbox" ? faceOf(element, pass) : undefined;
  if (face) return contextOf(face, pass);
  const isItem = ownName !== "" && /^(?:option|tab|menuitem\w*)$/.test(roleOf(element));
  const [beside] = isItem ? [] : legibleOf(flatRowOf(element, pass) ?? [], pass);
  if (beside) return maskText(beside.text);
  const named = namedPartAround(element, pass);
  const section = closest(named ?? null, (outer) => roleOf(outer) === "region" && nameOf(outer, pass) !== "");
  for (const row of rowsWithText(element, pass)) {
    // The panes of an app are alike too, and are no rows of a list.
    if (section && row !== section && contains(row, section) && !isDeclaredRow(row)) break;
    if (isItem && named && !(isDeclaredRow(row) && contains(row, named))) continue;
    const label = normalizeText(row.getAttribute("aria-label") ?? "") || rowLabel(element, row, ownName, pass);
    if (label) return maskText(label);
  }
  return contextOutsideRows(element, ownName, named, pass);
});

function namedPartAround(element: Element, pass: Pass): Element | undefined {
  const parent = parentOf(element);
  return parent ? namedPartAt(parent, pass) : undefined;
}

const namedPartAt = perPass((element: Element, pass): Element | undefined =>
  /^(?:region|form|group|navigation|dialog|alertdialog|toolbar|listbox)$/.test(roleOf(element)) &&
  nameOf(element, pass) !== ""
    ? element
    : namedPartAround(element, pass),
);

function contextOutsideRows(element: Element, ownName: string, named: Element | undefined, pass: Pass): string {
  const heading = headingAbove(element, pass);
  if (named && !(heading && contains(named, heading))) return maskText(normalizeText(nameOf(named, pass)));
  const box = boxAround(element, pass)?.box;
  if (box && !(heading && contains(box, heading))) return maskText(rowLabel(element, box, ownName, pass));
  return heading && isVisibleToUser(heading, pass) ? maskText(shownText(heading, pass)) : "";
}

/** A row's lead, and as many of its other texts as tell it from the peers that have the same lead. */
function rowLabel(element: Element, row: Element, ownName: string, pass: Pass): string {
  const own = matches(element, "input[role=combobox]") ? boxAroundControl(element, pass) : element;
  const legible = legibleOf(piecesOf(row, pass), pass).filter(
    (piece) => !contains(own, piece.element) && piece.text !== ownName && piece.kind !== "button",
  );
  const lead = leadOf(legible);
  if (!lead) return "";
  // Highlighting cuts a line of code into pieces that mean nothing by themselves.
  const code = lead.element.closest("code,pre");
  if (code && contains(row, code) && !code.textContent.trim().includes("\n")) return shownText(code, pass);
  const texts = [lead.text];
  const [pieces, ranks] = [piecesOf(row, pass), rarityOfPieces(row, pass)];
  const rankOf = (piece: Piece): number => ranks[pieces.indexOf(piece)] ?? 0;
  let rarest = rankOf(lead);
  for (const piece of legible) {
    if (rankOf(piece) < rarest) texts.push(piece.text);
    rarest = Math.min(rarest, rankOf(piece));
  }
  return texts.join(" ");
}

/** For each text of a row, how many of the others are shared by fewer of its peers. */
const rarityOfPieces = perPass((row: Element, pass): number[] => {
  const byText = rowsByText(peersOf(row, pass), pass);
  const counts = piecesOf(row, pass).map(({ text }) => byText.get(text)?.size ?? 1);
  return counts.map((count) => counts.reduce((rarer, other) => rarer + Number(other < count), 0));
});

export const rowsByText = perPass((rows: Element[], pass): Map<string, Set<Element>> => {
  const byText = new Map<string, Set<Element>>();
  for (const row of rows)
    for (const { text } of piecesOf(row, pass)) byText.set(text, (byText.get(text) ?? new Set<Element>()).add(row));
  return byText;
});

/** The text right beside a control that has no name. */
export const textBeside = perPass((element: Element, pass): string => {
  const [row] = rowsWithText(element, pass);
  const ofRow = row && isDeclaredRow(row) && !isDialog(row) ? maskText(rowLabel(element, row, "", pass)) : "";
  return ofRow || nearestText(element, pass);
});

function nearestText(element: Element, pass: Pass): string {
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
  for (let node = builtIn(from, side); node; node = builtIn(node, side)) {
    if (node instanceof Element && (matches(node, `br,${CONTROL_SELECTOR}`) || node.querySelector(CONTROL_SELECTOR)))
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
