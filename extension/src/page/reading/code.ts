/** Blocks of code, in a `<pre>` or as an editor or a terminal draws them. */

import { asksForMoreText } from "../../common/action-label.ts";
import { roleOf } from "../aria/roles.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { boxOf, displayOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { isInline, laidOutChildren, shownText } from "../dom/text.ts";
import { matches } from "../dom/tree.ts";
import { hasIllegibleText } from "../dom/visibility.ts";

const NOT_IN_CODE = "a[href],button,p,li,table,pre,iframe,h1,h2,h3,h4,h5,h6";

let pen: OffscreenCanvasRenderingContext2D | null | undefined;

const isFixedWidthFont = perPass((family: string): boolean => {
  pen ??= new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return false;
  pen.font = `16px ${family}`;
  return pen.measureText("il.").width === pen.measureText("WMm").width;
});

function isFixedWidthBlock(element: Element, pass: Pass): boolean {
  return !isInline(displayOf(element, pass)) && isFixedWidthFont(styleOf(element, pass).fontFamily, pass);
}

/** The column of line numbers beside a block of code. */
export function isLineNumbers(element: Element, pass: Pass): boolean {
  if (!isFixedWidthBlock(element, pass) || !/^[\d\s]+$/.test(element.textContent)) return false;
  const { right, top, width } = boxOf(element, pass);
  const numbers = shownText(element, pass)
    .split(" ")
    .map(Number)
    .sort((a, b) => a - b);
  let column = element;
  while (
    !column.nextElementSibling?.textContent.trim() &&
    column.parentElement?.textContent.trim() === element.textContent.trim()
  )
    column = column.parentElement;
  const beside = column.nextElementSibling && boxOf(column.nextElementSibling, pass);
  return (
    numbers.length > 1 &&
    numbers.every((number, index) => number === (numbers[0] ?? 0) + index) &&
    !!beside &&
    beside.left >= right - 1 &&
    beside.bottom > top &&
    beside.width > width
  );
}

/** The element's text with its indentation, if it is a block of code. */
export function codeIn(element: Element, pass: Pass): string | undefined {
  const isPre = element.localName === "pre";
  if (
    !isPre &&
    (!isFixedWidthBlock(element, pass) ||
      matches(element, `td,th,tr,${NOT_IN_CODE}`) ||
      element.querySelector(NOT_IN_CODE))
  )
    return undefined;
  const code = withCode("", element, pass)
    .replaceAll("\u00a0", " ")
    .replace(/^\s*\n|\s+$/g, "");
  const keepsSpaces = (inner: Element): boolean => styleOf(inner, pass).whiteSpaceCollapse !== "collapse";
  const isLaidOutAsCode = (): boolean =>
    element.textContent.includes("\u00a0") || [element, ...element.querySelectorAll("*")].some(keepsSpaces);
  return isPre || (code.includes("\n") && isLaidOutAsCode()) ? code : undefined;
}

/** An editor or a list may place its lines itself, in any order. */
export function inShownOrder(children: Node[], pass: Pass): Node[] {
  const isPlaced = (child: Node): child is Element =>
    child instanceof Element && styleOf(child, pass).position === "absolute";
  const lines = children.filter(
    (child) => child instanceof Element || (child instanceof Text && /\S/.test(child.data)),
  );
  if (lines.length < 2 || !lines.every(isPlaced)) return children;
  return lines.toSorted((a, b) => boxOf(a, pass).top - boxOf(b, pass).top);
}

/** A button such as Copy, or line numbers. One at the start of its line is known by being left out of a selection. */
function isBesideCode(element: Element, parent: Element, before: string, pass: Pass): boolean {
  if (roleOf(element) === "button") return !asksForMoreText(shownText(element, pass));
  const isLineNumber =
    /^\n?$/.test(before.slice(-1)) &&
    /^\s*\d+\s*$/.test(element.textContent) &&
    styleOf(element, pass).userSelect === "none" &&
    styleOf(parent, pass).userSelect !== "none";
  return isLineNumber || isLineNumbers(element, pass);
}

const withLineEnd = (code: string): string => (/[^\n]/.test(code.slice(-1)) ? `${code}\n` : code);

/** Adds an element's text to the code before it. A line may be a block, with or without a line break of its own. */
function withCode(before: string, element: Element, pass: Pass): string {
  const isOnOneLine = (a: Element | null, b: Element | null): boolean =>
    !!a && !!b && boxOf(a, pass).height > 0 && boxOf(b, pass).height > 0 && boxOf(a, pass).top === boxOf(b, pass).top;
  const keepsSpaces = styleOf(element, pass).whiteSpaceCollapse !== "collapse";
  const drawsSpaces = keepsSpaces && !/flex|grid/.test(displayOf(element, pass));
  let code = before;
  for (const child of inShownOrder(laidOutChildren(element, pass), pass)) {
    if (child instanceof Text) {
      const isSpace = !/[^ \t\n]/.test(child.data);
      if (isSpace ? !drawsSpaces && /^\n?$/.test(code.slice(-1)) : hasIllegibleText(element, pass)) continue;
      code += keepsSpaces ? child.data : child.data.replace(/[ \t\n]+/g, " ");
    } else if (
      !(child instanceof Element) ||
      displayOf(child, pass) === "none" ||
      isBesideCode(child, element, code, pass)
    )
      continue;
    else if (child.localName === "br") code += "\n";
    else if (displayOf(child, pass) !== "contents" && hiddenBy(child, pass))
      code = shownParts(child, pass).reduce((text, part) => withCode(text, part, pass), code);
    else if (/^(?:inline|contents|ruby)/.test(displayOf(child, pass))) code = withCode(code, child, pass);
    else {
      const start = isOnOneLine(child.previousElementSibling, child) ? code : withLineEnd(code);
      code = withCode(start, child, pass);
      const isEmptyLine = code.length === start.length && boxOf(child, pass).height > 0 && child.childElementCount < 2;
      if (!isOnOneLine(child, child.nextElementSibling)) code = isEmptyLine ? `${code}\n` : withLineEnd(code);
    }
  }
  return code;
}
