import { MASK } from "../../../common/page-api.ts";
import { isAvailableToUser } from "../../aria/available.ts";
import { isControl } from "../../aria/roles.ts";
import { isSecretField, maskText } from "../../aria/secrets.ts";
import { checkedState, isTextField, shownValue } from "../../aria/states.ts";
import { generatedText } from "../../dom/generated.ts";
import { hiddenBy, shownParts } from "../../dom/hidden-by.ts";
import { displayOf, type Pass, styleOf } from "../../dom/pass.ts";
import { appearsOnHover } from "../../dom/style-rules.ts";
import { fold, isInline, laidOutChildren, normalizeText, shownText } from "../../dom/text.ts";
import { childrenOf, matches } from "../../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser, textBox } from "../../dom/visibility.ts";

export interface CellOptions {
  /** Its fields are filters and the like, and no part of its text. */
  isHeader: boolean;
  /** For a row that has the pointer: another row, which shows what this one looks like without it. */
  peer: Element | undefined;
}

/** These stand for white space that the page keeps as it is, until the rest has been collapsed. */
const KEPT: Record<string, string> = { " ": "\ufdd1", "\t": "\ufdd2", "\n": "\ufdd3" };
const RESTORED = Object.fromEntries(Object.entries(KEPT).map(([space, mark]) => [mark, space]));

/** Marks a line that is an icon's name. */
const ICON = "\ufdd4";

/** An icon font draws a whole word in no more than this many times its size. */
const MAX_ICON_EMS = 1.1;

/** Texts that are fewer pixels apart read as one. */
const MIN_GAP = 2;

const keepSpaces = (text: string): string => text.replace(/[ \t\n]/g, (space) => KEPT[space] ?? space);

/** What a person reads in a cell, with what its fields hold and its icons say. Each of its separate boxes is a line. */
export function cellText(cell: Element, options: CellOptions, pass: Pass): string {
  const lines = textOfElement(cell, options, pass).split("\n").map(normalizeText).filter(Boolean);
  const words = fold(lines.filter((line) => !line.startsWith(ICON)).join(" "));
  const text = lines
    // A portrait is often named as the text beside it is.
    .filter((line) => !line.startsWith(ICON) || !` ${words} `.includes(` ${fold(line.slice(1))} `))
    .map((line) => line.replace(ICON, ""))
    .join("\n")
    .replace(/[\ufdd1-\ufdd3]/g, (mark) => RESTORED[mark] ?? mark)
    .replace(/^\s*\n|\s+$/g, "");
  return maskText(text || (isVisibleToUser(cell, pass) ? textInPictures(cell, options, pass) : ""));
}

function textOfElement(element: Element, options: CellOptions, pass: Pass): string {
  const display = displayOf(element, pass);
  // A page that draws its own check box hides the real one.
  const checked = checkedState(element);
  if (checked !== undefined && isControl(element))
    return options.isHeader || !isAvailableToUser(element, pass) ? "" : ` ${checked} ${shownText(element, pass)} `;
  if (display === "none" || isShownByHover(element, options, pass)) return "";
  if (hiddenBy(element, pass))
    return shownParts(element, pass)
      .map((part) => `\n${textOfElement(part, options, pass)}\n`)
      .join("");
  if (element.localName === "br") return "\n";
  if (isSecretField(element, pass) && !isTextField(element)) return ` ${MASK} `;
  if (matches(element, "input,select,textarea,progress,meter"))
    return options.isHeader || !isRendered(element, pass) ? "" : ` ${keepSpaces(fieldText(element, pass))} `;
  const inner = textOfChildren(element, options, pass);
  const icon = options.isHeader ? "" : iconWords(element, inner, pass);
  if (icon) return `\n${ICON}${icon}\n`;
  if (isInline(display)) return inner;
  return isOnOneLine(element, pass) ? ` ${inner} ` : `\n${inner}\n`;
}

/** The tooltip or the name of an element that shows no words. */
function iconWords(element: Element, inner: string, pass: Pass): string {
  const name =
    ["title", "aria-label", "alt"].map((attribute) => element.getAttribute(attribute)).find(Boolean) ??
    (element instanceof SVGElement ? element.querySelector(":scope > title")?.textContent : undefined);
  if (!name || !isRendered(element, pass)) return "";
  const text = normalizeText(inner);
  const isLigature =
    /^[a-z_]{4,}$/.test(text) &&
    textBox(element).width <= MAX_ICON_EMS * Number.parseFloat(styleOf(element, pass).fontSize);
  // A dash or a sign with a tooltip is a value.
  return isLigature || /^[\p{So}\p{M}•]*$/u.test(text) ? normalizeText(name) : "";
}

function textOfChildren(element: Element, options: CellOptions, pass: Pass): string {
  const { whiteSpaceCollapse } = styleOf(element, pass);
  let text = "";
  let last: Node | undefined;
  for (const child of laidOutChildren(element, pass)) {
    let own = "";
    if (child instanceof Element) own = textOfElement(child, options, pass);
    else if (!(child instanceof Text) || (/\S/.test(child.data) && hasIllegibleText(element, pass))) continue;
    else if (whiteSpaceCollapse === "collapse") own = child.data.replaceAll("\n", " ");
    else own = whiteSpaceCollapse === "preserve-breaks" ? child.data : keepSpaces(child.data);
    if (/\S/.test(own)) {
      if (last && areSeparate(last, child, element, pass)) text += "\n";
      last = child;
    }
    text += own;
  }
  return text;
}

/** Whether two neighbours are boxes with room between their texts, and not the words of one sentence. */
function areSeparate(one: Node, other: Node, parent: Element, pass: Pass): boolean {
  const isBox = (node: Node): boolean => {
    if (!(node instanceof Element)) return false;
    const { marginLeft, marginRight, paddingLeft, paddingRight } = styleOf(node, pass);
    const sides = [marginLeft, marginRight, paddingLeft, paddingRight];
    return !isInline(displayOf(node, pass)) || sides.some((side) => Number.parseFloat(side) >= MIN_GAP);
  };
  const isSentence = childrenOf(parent).some((child) => child instanceof Text && /[\p{L}\p{N}]/u.test(child.data));
  const areBoxes = isSentence
    ? isBox(one) && isBox(other)
    : one instanceof Element && other instanceof Element && (isBox(one) || isBox(other));
  if (!/(?:flex|grid)$/.test(displayOf(parent, pass)) && !areBoxes) return false;
  const [a, b] = [textBox(one), textBox(other)];
  return (
    a.width === 0 ||
    b.width === 0 ||
    Math.max(b.left - a.right, a.left - b.right, b.top - a.bottom + MIN_GAP) >= MIN_GAP
  );
}

function fieldText(field: Element, pass: Pass): string {
  const isButton = field instanceof HTMLInputElement && /^(?:button|submit|reset)$/.test(field.type);
  return isButton ? field.value : (shownValue(field, pass) ?? "");
}

/** Whether a box stands beside its siblings, and not below them. */
function isOnOneLine(element: Element, pass: Pass): boolean {
  const parent = element.parentElement && styleOf(element.parentElement, pass);
  return (
    /^(?:inline|table-cell)/.test(displayOf(element, pass)) ||
    (parent?.display.endsWith("flex") === true && parent.flexDirection.startsWith("row"))
  );
}

function isShownByHover(element: Element, { peer }: CellOptions, pass: Pass): boolean {
  if (!peer) return false;
  const twins = [...peer.getElementsByTagName(element.localName)].filter(
    (twin) => twin.getAttribute("class") === element.getAttribute("class"),
  );
  return twins.length > 0 && twins.every((twin) => !isVisibleToUser(twin, pass) && appearsOnHover(twin, pass));
}

/** For a cell without text: in a header the names of its pictures, and what a style sheet writes into it. */
function textInPictures(cell: Element, { isHeader }: CellOptions, pass: Pass): string {
  const nameOfPicture = (element: Element): string => {
    if (!isHeader || !isVisibleToUser(element, pass) || isControl(element)) return "";
    return ["alt", "aria-label", "title"].map((name) => element.getAttribute(name)).find(Boolean) ?? "";
  };
  const names = [cell, ...cell.querySelectorAll("*")].map(nameOfPicture);
  // A cell that is laid out as a block has its heading written before it instead.
  const marks =
    displayOf(cell, pass) === "table-cell"
      ? [generatedText(cell, "::before", pass), generatedText(cell, "::after", pass)]
      : [];
  return normalizeText([...new Set([...names, ...marks])].join(" "));
}
