import { clip } from "#protocol/text.ts";
import { asksForMoreText } from "../../common/action-label.ts";
import { FRAME_MARK, type FrameOwner, MASK, type PageArgs, type PageValue } from "../../common/page-api.ts";
import { shouldListControl } from "../aria/available.ts";
import { nameOf } from "../aria/name.ts";
import { isControl, isEditingHost, roleOf } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { generatedText, type Pseudo } from "../dom/generated.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { mathDrawnBy, mathText } from "../dom/math.ts";
import { boxOf, displayOf, type Pass, styleOf } from "../dom/pass.ts";
import { isInline, laidOutChildren, normalizeText, shownText } from "../dom/text.ts";
import { childrenOf, enclosing, matches } from "../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { lazyScript } from "../libraries/registry.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { codeIn, isLineNumbers } from "./code.ts";
import { followAction } from "./followable.ts";
import { nextPage } from "./next-page.ts";

/** Tags that mean something in Markdown or to Readability. Any other becomes a `div` or a `span`, by how it is laid out. */
const KEPT_TAGS =
  /^(?:h[1-6]|p|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|td|th|caption|pre|code|blockquote|b|strong|i|em|del|s|sup|br|hr|article|main|nav|aside|header|footer|section|figure|figcaption)$/;

const TABLE_TAGS: Record<string, string> = {
  table: "table",
  grid: "table",
  row: "tr",
  cell: "td",
  gridcell: "td",
  columnheader: "th",
  rowheader: "th",
  rowgroup: "tbody",
};

/** Soft hyphens, and the glyphs of icon fonts. */
const INVISIBLE = /[\u00ad\ue000-\uf8ff]/g;

const pageText = (text: string): string => maskText(text.replaceAll(FRAME_MARK, "").replace(INVISIBLE, ""));

function tagOf(element: Element, role: string, inline: boolean): string {
  if (KEPT_TAGS.test(element.localName)) return element.localName;
  if (role === "heading") return `h${/^[1-6]$/.exec(element.getAttribute("aria-level") ?? "")?.[0] ?? 2}`;
  if (Object.hasOwn(TABLE_TAGS, role) && enclosing(element, "[role=table],[role=grid]"))
    return TABLE_TAGS[role] ?? "div";
  return inline ? "span" : "div";
}

/** Whether margins separate an inline element from the text beside it, as with two counters in a row. */
function hasSideMargins(element: Element, pass: Pass): boolean {
  if (!displayOf(element, pass).startsWith("inline") || enclosing(element, "pre,code")) return false;
  const { marginLeft, marginRight } = styleOf(element, pass);
  return Number.parseFloat(marginLeft) + Number.parseFloat(marginRight) >= 4;
}

/** Whether a block is one line high and stands in a row with its siblings, as the parts of a byline do. */
function isLineItem(element: Element, pass: Pass): boolean {
  const parent = element.parentElement;
  if (!parent || !displayOf(parent, pass).endsWith("flex") || !matches(element, ":is(div,p,span,time):not([role])"))
    return false;
  return (
    styleOf(parent, pass).flexDirection === "row" &&
    boxOf(parent, pass).height < 2 * Number.parseFloat(styleOf(element, pass).fontSize)
  );
}

/** A longer name on a control without text is no label for an icon. */
const MAX_ICON_NAME = 80;

/** The name of a control that is drawn as an icon. One whose own text is illegible has none, since that is hidden text. */
function iconName(control: Element, pass: Pass): string {
  const { width, height } = boxOf(control, pass);
  const hasIllegible = (element: Element): boolean =>
    childrenOf(element).some((child) =>
      child instanceof Element
        ? displayOf(child, pass) !== "none" &&
          !hiddenBy(child, pass) &&
          !(child instanceof SVGElement) &&
          hasIllegible(child)
        : child instanceof Text && normalizeText(child.data) !== "",
    );
  if (Math.min(width, height) < 4 || !isVisibleToUser(control, pass) || hasIllegible(control)) return "";
  return clip(maskText(normalizeText(nameOf(control, pass))), MAX_ICON_NAME);
}

/** A link to the very place where it is, as a heading has for its address to be copied. */
function isPermalink(element: Element): boolean {
  if (!(element instanceof HTMLAnchorElement) || element.hash.length < 2) return false;
  const heading = enclosing(element, "h1,h2,h3,h4,h5,h6,dt");
  const places = [element, heading, heading?.parentElement, heading?.previousElementSibling];
  return (
    heading !== null &&
    element.pathname === location.pathname &&
    places.some((place) => place?.id === element.hash.slice(1))
  );
}

/** The lines of a text whose line breaks are shown. Markdown would drop plain spaces at their starts. */
function keptLines(text: string, copy: Document): (Node | string)[] {
  return text
    .replace(/^[ \t]+/gm, (indent) =>
      indent === " " ? indent : indent.replaceAll("\t", "    ").replaceAll(" ", "\u00a0"),
    )
    .split("\n")
    .flatMap((line, index) => (index > 0 ? [copy.createElement("br"), line] : line));
}

/** A part of the page as Markdown, with a placeholder where each frame's own text belongs. */
export function read(root: Element | null, { view, readOnly }: PageArgs<"read">, pass: Pass): PageValue<"read"> {
  // A document without a window loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument(maskText(document.title));
  const frames: FrameOwner[] = [];

  function emptyCopyOf(element: Element): HTMLElement {
    const role = roleOf(element);
    const inline = isInline(displayOf(element, pass)) || displayOf(element, pass).startsWith("inline");
    const isUsable =
      (isControl(element) && !isEditingHost(element) && !isPermalink(element) && shouldListControl(element, pass)) ||
      (styleOf(element, pass).cursor === "pointer" &&
        element.childElementCount === 0 &&
        !enclosing(element, "a,button,summary") &&
        asksForMoreText(element.textContent));
    const tag = isUsable ? "a" : isLineItem(element, pass) ? "span" : tagOf(element, role, inline);
    const copied = copy.createElement(tag);
    for (const name of [
      "id",
      "class",
      "role",
      "start",
      "reversed",
      "colspan",
      "rowspan",
      ...(tag === "li" ? ["value"] : []),
    ])
      if (element.hasAttribute(name)) copied.setAttribute(name, element.getAttribute(name) ?? "");
    if (isUsable && !(readOnly && "refused" in followAction(element, pass)))
      copied.dataset.ref = refs.bind(element, pass);
    if (isUsable && role !== "link") copied.dataset.button = "";
    if (
      isUsable &&
      role !== "link" &&
      (matches(element, "details:not([open]) > summary") || asksForMoreText(shownText(element, pass)))
    )
      copied.dataset.expander = "";
    return copied;
  }

  function copyInto(parent: Element, element: Element): void {
    const display = displayOf(element, pass);
    // A task list shows its state in disabled checkboxes.
    if (matches(element, "li input[type=checkbox]:disabled") && isRendered(element, pass))
      parent.append(matches(element, ":checked") ? "☑ " : "☐ ");
    if (display === "none" || matches(element, "input,select,textarea,svg")) return;
    if (hiddenBy(element, pass)) {
      for (const part of shownParts(element, pass)) copyInto(parent, part);
      return;
    }
    if (isFrame(element)) {
      if (isRendered(element, pass))
        parent.appendChild(copy.createElement("p")).append(`${FRAME_MARK}${frames.push(frameOwnerOf(element)) - 1}`);
      return;
    }
    if (element.localName === "embed" && isRendered(element, pass)) {
      parent.append(" (embedded content that cannot be read) ");
      return;
    }
    if (element instanceof HTMLImageElement) {
      if (element.alt.trim() && isRendered(element, pass))
        parent.append(` (image: ${maskText(normalizeText(element.alt))}) `);
      return;
    }
    if (isSecretField(element, pass)) {
      parent.append(` ${MASK} `);
      return;
    }
    if (isLineNumbers(element, pass) || (isPermalink(element) && !/[\p{L}\p{N}]/u.test(element.textContent))) return;
    const math = element.localName === "math" ? element : mathDrawnBy(element);
    if (math) {
      const formula = parent.appendChild(copy.createElement(math.getAttribute("display") === "block" ? "p" : "span"));
      if (!hasIllegibleText(element, pass)) formula.append(pageText(mathText(math, pass)));
      return;
    }
    const code = codeIn(element, pass);
    if (code !== undefined) {
      const className = [element, element.firstElementChild].map((each) => each?.getAttribute("class")).join(" ");
      Object.assign(parent.appendChild(copy.createElement("pre")), { className, textContent: pageText(code) });
      return;
    }
    const copied = emptyCopyOf(element);
    const keepsLines = styleOf(element, pass).whiteSpaceCollapse !== "collapse";
    const addGenerated = (pseudo: Pseudo): void => {
      const text = generatedText(element, pseudo, pass);
      if (text) copied.append(pageText(text));
    };
    addGenerated("::before");
    for (const child of laidOutChildren(element, pass)) {
      if (child instanceof Element) copyInto(copied, child);
      else if (child instanceof Text && !(/\S/.test(child.data) && hasIllegibleText(element, pass)))
        copied.append(...(keepsLines ? keptLines(pageText(child.data), copy) : [pageText(child.data)]));
    }
    addGenerated("::after");
    if (copied.dataset.ref && !normalizeText(copied.textContent)) copied.replaceChildren(iconName(element, pass));
    const needsSpaces =
      (copied.localName === "a" && !isInline(display)) || isLineItem(element, pass) || hasSideMargins(element, pass);
    if (element.localName === "rt") parent.append("(", copied.textContent, ")");
    else parent.append(...(needsSpaces ? [" ", copied, " "] : [copied]));
  }

  if (root) copyInto(copy.body, root);
  return {
    ...lazyScript("markdown")(copy, view),
    frames,
    title: maskText(document.title),
    url: location.href,
    nextPage: nextPage(pass),
  };
}
