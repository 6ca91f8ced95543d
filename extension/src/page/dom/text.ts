import { hiddenBy, shownParts } from "./hidden-by.ts";
import { displayOf, type Pass, perPass, styleOf } from "./pass.ts";
import { childrenOf } from "./tree.ts";
import { hasIllegibleText } from "./visibility.ts";

/** Elements whose children are never shown as text. */
export const NON_TEXT_TAGS = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "head",
  "title",
  "desc",
  "defs",
  "iframe",
  "object",
  "video",
  "audio",
  "canvas",
  "textarea",
  "select",
  "datalist",
]);

/** Collapses runs of white space to one space, and removes invisible characters and icon-font glyphs. */
export function normalizeText(text: string): string {
  if (!/[^!-~ ]| {2}/.test(text)) return text.trim();
  return text
    .replace(/[\u00ad\u200b\ufeff\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

export function isInline(display: string): boolean {
  return display === "inline" || display === "contents" || display.startsWith("ruby");
}

/**
 * Whether a margin or padding separates an inline element from the element before it, where there is no white space.
 */
export function hasGapBefore(element: Element, pass: Pass): boolean {
  const before = element.previousSibling;
  if (!(before instanceof Element)) return false;
  const [left, right] = [styleOf(before, pass), styleOf(element, pass)];
  return [left.marginRight, left.paddingRight, right.marginLeft, right.paddingLeft].some(
    (gap) => Number.parseFloat(gap) >= 2,
  );
}

/** The children that the browser lays out. */
export function laidOutChildren(element: Element, pass: Pass): Node[] {
  if (NON_TEXT_TAGS.has(element.localName)) return [];
  if (displayOf(element, pass) !== "inline" && styleOf(element, pass).contentVisibility === "hidden") return [];
  const children = childrenOf(element);
  return element instanceof HTMLDetailsElement && !element.open
    ? children.filter((child) => child.nodeName === "SUMMARY")
    : children;
}

const rawTextOf = perPass((element: Element, pass): string => {
  let text = "";
  for (const child of laidOutChildren(element, pass)) {
    if (child instanceof Text) text += /\S/.test(child.data) && hasIllegibleText(element, pass) ? " " : child.data;
    else if (child instanceof Element) {
      const display = displayOf(child, pass);
      if (display === "none") continue;
      if (hiddenBy(child, pass)) for (const part of shownParts(child, pass)) text += ` ${rawTextOf(part, pass)} `;
      else
        text += isInline(display) && child.localName !== "br" ? rawTextOf(child, pass) : ` ${rawTextOf(child, pass)} `;
    }
  }
  return text;
});

/** The text that a person sees in an element, on one line. */
export function shownText(element: Element, pass: Pass): string {
  return normalizeText(rawTextOf(element, pass));
}

/**
 * An editor's text with its line breaks: one for each block and each `<br>` that is not just a placeholder which gives
 * a block its height.
 */
export function editorText(editor: Element, pass: Pass): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = (): void => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const visit = (element: Element): void => {
    for (const child of childrenOf(element)) {
      if (child instanceof Text) {
        const keepsSpaces = styleOf(element, pass).whiteSpaceCollapse !== "collapse";
        if (keepsSpaces || line !== undefined || /[^ \t\n]/.test(child.data))
          line = (line ?? "") + (keepsSpaces ? child.data : child.data.replace(/[ \t\n]+/g, " "));
      } else if (child instanceof HTMLBRElement) {
        line ??= "";
        endLine();
      } else if (child instanceof HTMLImageElement) line = (line ?? "") + child.alt;
      else if (
        child instanceof Element &&
        displayOf(child, pass) !== "none" &&
        child.getAttribute("aria-hidden") !== "true"
      ) {
        const block = !displayOf(child, pass).startsWith("inline") && !isInline(displayOf(child, pass));
        if (block) endLine();
        visit(child);
        if (block) endLine();
      }
    }
  };
  visit(editor);
  endLine();
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\ufeff]/g, "");
}

/** For comparing texts without regard to case or white space. */
export const fold = (text: string): string => normalizeText(text).normalize().toLowerCase();
