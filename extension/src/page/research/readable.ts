import { asksForMoreText } from "../../common/action-like.ts";
import { FRAME_MARK, type FrameOwner, MASK, type PageArgs, type PageValue } from "../../common/page-api.ts";
import { nameOf } from "../aria/name.ts";
import { isControl, isEditingHost, roleOf } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { displayOf, type Pass, styleOf } from "../dom/pass.ts";
import { isInline, laidOutChildren, normalizeText } from "../dom/text.ts";
import { hasIllegibleText, isRendered } from "../dom/visibility.ts";
import { lazyScript } from "../lazy/registry.ts";
import { frameOwnerOf, isFrame } from "../locate/frames.ts";
import { shouldListControl } from "../outline/shown.ts";
import { refs } from "../refs/ref-table.ts";
import { followAction } from "./followable.ts";
import { nextPage } from "./next-page.ts";

/** Tags that mean something in Markdown or to Readability. Any other becomes a `div` or a `span`, by how it is laid out. */
const KEPT_TAGS =
  /^(?:h[1-6]|p|ul|ol|li|table|thead|tbody|tfoot|tr|td|th|caption|pre|code|blockquote|b|strong|i|em|del|s|sup|br|hr|article|main|nav|aside|header|footer|section|figure|figcaption)$/;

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

function tagOf(element: Element, role: string, inline: boolean): string {
  if (KEPT_TAGS.test(element.localName)) return element.localName;
  if (role === "heading") return `h${/^[1-6]$/.exec(element.getAttribute("aria-level") ?? "")?.[0] ?? 2}`;
  if (Object.hasOwn(TABLE_TAGS, role) && element.closest("[role=table],[role=grid]")) return TABLE_TAGS[role] ?? "div";
  return inline ? "span" : "div";
}

/** Whether margins separate an inline element from the text beside it, as with two counters in a row. */
function hasSideMargins(element: Element, pass: Pass): boolean {
  if (!displayOf(element, pass).startsWith("inline") || element.closest("pre,code")) return false;
  const { marginLeft, marginRight } = styleOf(element, pass);
  return Number.parseFloat(marginLeft) + Number.parseFloat(marginRight) >= 4;
}

/** The page as Markdown, with a placeholder where each frame's own text belongs. */
export function read({ view, readOnly }: PageArgs<"read">, pass: Pass): PageValue<"read"> {
  // A document without a window loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument(maskText(document.title));
  const frames: FrameOwner[] = [];

  function emptyCopyOf(element: Element): HTMLElement {
    const role = roleOf(element);
    const inline = isInline(displayOf(element, pass)) || displayOf(element, pass).startsWith("inline");
    const isUsable =
      (isControl(element) && !isEditingHost(element) && shouldListControl(element, pass)) ||
      (styleOf(element, pass).cursor === "pointer" &&
        element.childElementCount === 0 &&
        !element.closest("a,button,summary") &&
        asksForMoreText(element.textContent));
    const tag = isUsable ? "a" : tagOf(element, role, inline);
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
    if (element.matches("details:not([open]) > summary")) copied.dataset.folded = "";
    return copied;
  }

  function copyInto(parent: Element, element: Element): void {
    const display = displayOf(element, pass);
    // A task list shows its state in disabled checkboxes.
    if (element.matches("li input[type=checkbox]:disabled") && isRendered(element, pass))
      parent.append(element.matches(":checked") ? "☑ " : "☐ ");
    if (display === "none" || element.matches("input,select,textarea,svg")) return;
    if (display !== "contents" && hiddenBy(element, pass)) {
      for (const part of shownParts(element, pass)) copyInto(parent, part);
      return;
    }
    if (isFrame(element)) {
      if (isRendered(element, pass))
        parent.appendChild(copy.createElement("p")).append(`${FRAME_MARK}${frames.push(frameOwnerOf(element)) - 1}`);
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
    const copied = emptyCopyOf(element);
    const keepsLines =
      element.localName !== "pre" &&
      !element.closest("pre") &&
      styleOf(element, pass).whiteSpaceCollapse !== "collapse";
    for (const child of laidOutChildren(element, pass)) {
      if (child instanceof Element) copyInto(copied, child);
      else if (child instanceof Text && !(/\S/.test(child.data) && hasIllegibleText(element, pass))) {
        const text = maskText(child.data.replaceAll(FRAME_MARK, ""));
        copied.append(
          ...(keepsLines
            ? text.split("\n").flatMap((line, index) => (index > 0 ? [copy.createElement("br"), line] : line))
            : [text]),
        );
      }
    }
    if (copied.dataset.ref && !copied.textContent.trim()) copied.append(maskText(normalizeText(nameOf(element, pass))));
    const needsSpaces =
      (copied.localName === "a" && !isInline(display) && !element.closest("pre")) || hasSideMargins(element, pass);
    if (element.localName === "rt") parent.append("(", copied.textContent, ")");
    else parent.append(...(needsSpaces ? [" ", copied, " "] : [copied]));
  }

  if (document.body) copyInto(copy.body, document.body);
  return {
    ...lazyScript("markdown")(copy, view),
    frames,
    title: maskText(document.title),
    url: location.href,
    nextPage: nextPage(pass),
  };
}
