/** The text that a code editor or a terminal has drawn, which its hidden field does not hold. */
import { hiddenBy } from "../dom/hidden-by.ts";
import { boxOf, displayOf, isVisibleStyle, type Pass, perPass } from "../dom/pass.ts";
import { editorText, laidOutChildren } from "../dom/text.ts";
import { hasIllegibleText } from "../dom/visibility.ts";
import { editorsIn, faceOf, isMonospace } from "./face.ts";
import { roleOf } from "./roles.ts";

export interface Drawing {
  text: string;
  /** The elements that it is drawn in. Line numbers are not among them. */
  blocks: Set<Element>;
  /** The lines fill the editor, so there may be others. */
  fillsFace: boolean;
}

interface Line {
  block: Element;
  text: string;
  box: DOMRect;
}

export const drawingOf = perPass((field: Element, pass): Drawing | undefined => {
  const face = faceOf(field, pass);
  if (!face || editorsIn(face.getRootNode(), pass).get(face) !== field) return undefined;
  // Editors reuse their elements, so the order in the document means nothing.
  const lines = withoutGutter(linesIn(face, field, pass), boxOf(face, pass).width).sort(
    (a, b) => a.box.top - b.box.top,
  );
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return undefined;
  const height = Math.max(1, Math.min(...lines.map(({ box }) => box.height)));
  const text = lines.reduce((above, line, index) => {
    const gap = line.box.top - (lines[index - 1]?.box.bottom ?? line.box.top + height);
    return above + "\n".repeat(Math.min(1000, Math.max(0, Math.round(gap / height) + 1))) + line.text;
  }, "");
  const { top, bottom } = boxOf(face, pass);
  const isScrolled = first.box.top < top - 1 || boxOf(first.block.parentElement ?? face, pass).top < top - height;
  return {
    text: text.replace(/ +$/gm, ""),
    blocks: new Set(lines.map(({ block }) => block)),
    fillsFace: isScrolled || (lines.length > 2 && last.box.bottom > bottom - 2 * height),
  };
});

/** The innermost blocks with text. What has a role, such as a search box or a list of suggestions, is no text of the editor. */
function linesIn(block: Element, field: Element, pass: Pass): Line[] {
  const inner = laidOutChildren(block, pass).filter(
    (child): child is Element => child instanceof Element && !/^(?:inline|none)/.test(displayOf(child, pass)),
  );
  if (inner.some((child) => child.localName !== "span"))
    return inner.flatMap((child) =>
      child !== field &&
      /^(?:generic|none|code)$/.test(roleOf(child)) &&
      isVisibleStyle(child, pass) &&
      !hiddenBy(child, pass)
        ? linesIn(child, field, pass)
        : [],
    );
  const text = isMonospace(block, pass) && !hasIllegibleText(block, pass) ? editorText(block, pass) : "";
  return text.trim() ? [{ block, text, box: boxOf(block, pass) }] : [];
}

/** Line numbers stand to the left of all other text. */
function withoutGutter(lines: Line[], faceWidth: number): Line[] {
  const isNumber = ({ text }: Line): boolean => /^\s*\d+\s*$/.test(text);
  const widest = lines.reduce((best, line) => (line.box.width > best.box.width ? line : best), lines[0] as Line);
  // In an empty editor, they are all the text that there is.
  const isWide = ({ box }: Line): boolean => box.width > Math.max(widest.box.width / 2, faceWidth / 8);
  return lines.filter((line) => !isNumber(line) || (isWide(line) && line.box.left >= widest.box.left));
}
