/** Text that a style sheet puts before or after an element. */
import { textMatchesBackground } from "./colour.ts";
import type { Pass } from "./pass.ts";
import { mayHaveGeneratedText } from "./style-rules.ts";
import { isInline } from "./text.ts";

export type Pseudo = "::before" | "::after";

/** For an accessible name, which takes the alternative text behind a slash. */
export function generatedName(element: Element, pseudo: Pseudo, pass: Pass): string {
  const style = styleWithContent(element, pseudo, pass);
  if (!style) return "";
  const [shown = "", alternative] = stringsOf(style.content);
  return alternative === undefined && isInline(style.display) ? shown : ` ${alternative ?? shown} `;
}

/** What a person reads there: words, numbers, signs and ticks, and no bullets or other ornaments. */
export function generatedText(element: Element, pseudo: Pseudo, pass: Pass): string {
  const style = styleWithContent(element, pseudo, pass);
  const [text = ""] = style ? stringsOf(style.content) : [];
  if (!style || !/[\p{L}\p{N}\p{Sc}+−*✓-✘-]/u.test(text) || !isLegible(style)) return "";
  if (textMatchesBackground(element, pass, style)) return "";
  return isInline(style.display) && style.marginLeft === "0px" && style.marginRight === "0px" ? text : ` ${text} `;
}

function styleWithContent(element: Element, pseudo: Pseudo, pass: Pass): CSSStyleDeclaration | undefined {
  if (!mayHaveGeneratedText(element, pass)) return undefined;
  const style = getComputedStyle(element, pseudo);
  const isDrawn = !/^(?:none|normal|)$/.test(style.content) && style.display !== "none";
  return isDrawn && style.visibility === getComputedStyle(element).visibility ? style : undefined;
}

/** A pseudo-element has no box that a script could measure, so its style has to tell. */
function isLegible(style: CSSStyleDeclaration): boolean {
  const below = (value: string, least: number): boolean => Number.parseFloat(value) < least;
  return !(
    style.visibility !== "visible" ||
    below(style.opacity, 0.05) ||
    below(style.fontSize, 3) ||
    [style.textIndent, style.left, style.top, style.marginLeft].some((offset) => below(offset, -500)) ||
    (style.overflow !== "visible" && (below(style.width, 2) || below(style.height, 2))) ||
    style.clip !== "auto" ||
    style.clipPath !== "none" ||
    style.transform.startsWith("matrix(0, 0, 0, 0") ||
    style.scale === "0"
  );
}

/** The strings of a `content` property, and those behind its slash. */
function stringsOf(content: string): string[] {
  const parts = [""];
  for (const token of content.match(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"(?:\\.|[^"\\])*"|\//g) ?? []) {
    if (token === "/") parts.push("");
    else if (token.startsWith('"'))
      parts[parts.length - 1] += token
        .slice(1, -1)
        .replace(
          /\\(?:([\da-f]{1,6}) ?|(.))/gi,
          (_, code, plain) => plain ?? String.fromCodePoint(Number.parseInt(code, 16)),
        );
  }
  return parts;
}
