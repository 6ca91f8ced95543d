import { MASK } from "../../../common/page-api.ts";
import { isAvailableToUser } from "../../aria/available.ts";
import { isControl, roleOf } from "../../aria/roles.ts";
import { isSecretField, maskText } from "../../aria/secrets.ts";
import { checkedState, isTextField, shownValue } from "../../aria/states.ts";
import { generatedText } from "../../dom/generated.ts";
import { hiddenBy, shownParts } from "../../dom/hidden-by.ts";
import { displayOf, type Pass, styleOf } from "../../dom/pass.ts";
import { appearsOnHover } from "../../dom/style-rules.ts";
import { hasGapBefore, isInline, laidOutChildren, normalizeText, shownText } from "../../dom/text.ts";
import { matches } from "../../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser } from "../../dom/visibility.ts";

export interface CellOptions {
  /** Its fields are filters and the like, and no part of its text. */
  isHeader: boolean;
  /** For a row that has the pointer: another row, which shows what this one looks like without it. */
  peer: Element | undefined;
}

/** These stand for white space that the page keeps as it is, until the rest has been collapsed. */
const KEPT: Record<string, string> = { " ": "\ufdd1", "\t": "\ufdd2", "\n": "\ufdd3" };
const RESTORED = Object.fromEntries(Object.entries(KEPT).map(([space, mark]) => [mark, space]));

const keepSpaces = (text: string): string => text.replace(/[ \t\n]/g, (space) => KEPT[space] ?? space);

/** What a person reads in a cell, with its line breaks and what its fields hold. */
export function cellText(cell: Element, options: CellOptions, pass: Pass): string {
  const text = textOfElement(cell, options, pass)
    .split("\n")
    .map(normalizeText)
    .filter(Boolean)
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
  if (isInline(display)) return hasGapBefore(element, pass) ? ` ${inner}` : inner;
  return isOnOneLine(element, pass) ? ` ${inner} ` : `\n${inner}\n`;
}

function textOfChildren(element: Element, options: CellOptions, pass: Pass): string {
  const { whiteSpaceCollapse } = styleOf(element, pass);
  let text = "";
  for (const child of laidOutChildren(element, pass)) {
    if (child instanceof Element) text += textOfElement(child, options, pass);
    else if (!(child instanceof Text) || (/\S/.test(child.data) && hasIllegibleText(element, pass))) continue;
    else if (whiteSpaceCollapse === "collapse") text += child.data.replaceAll("\n", " ");
    else text += whiteSpaceCollapse === "preserve-breaks" ? child.data : keepSpaces(child.data);
  }
  return text;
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

/** For a cell without text: the names of its pictures, and what a style sheet writes into it. */
function textInPictures(cell: Element, { isHeader }: CellOptions, pass: Pass): string {
  const nameOfPicture = (element: Element): string => {
    if (!isVisibleToUser(element, pass) || (isHeader ? isControl(element) : roleOf(element) !== "img")) return "";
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
