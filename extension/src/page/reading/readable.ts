import { clip } from "#protocol/text.ts";
import { asksForMoreText } from "../../common/action-label.ts";
import {
  FRAME_MARK,
  type FrameOwner,
  MASK,
  type PageArgs,
  type PageValue,
  type UndrawnList,
} from "../../common/page-api.ts";
import { shouldListControl } from "../aria/available.ts";
import { nameOf } from "../aria/name.ts";
import { isControl, isEditingHost, roleOf } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { generatedText, type Pseudo } from "../dom/generated.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { mathDrawnBy, mathText } from "../dom/math.ts";
import { boxOf, displayOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { mayHaveGeneratedText } from "../dom/style-rules.ts";
import { isInline, laidOutChildren, normalizeText, shownText } from "../dom/text.ts";
import { childrenOf, enclosing, matches } from "../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { lazyScript } from "../libraries/registry.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { codeIn, inShownOrder, isLineNumbers } from "./code.ts";
import { followAction } from "./followable.ts";
import { nextPage } from "./next-page.ts";
import { undrawnListAround, undrawnListAt } from "./undrawn-lists.ts";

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

const KEPT_ATTRIBUTES = /^(?:id|class|role|start|reversed|colspan|rowspan)$/;

/** Soft hyphens, and the glyphs of icon fonts. */
const INVISIBLE = /[\u00ad\ue000-\uf8ff]/g;

const pageText = (text: string): string => maskText(text.replaceAll(FRAME_MARK, "").replace(INVISIBLE, ""));

function tagOf(element: Element, inline: boolean): string {
  if (KEPT_TAGS.test(element.localName)) return element.localName;
  const role = roleOf(element);
  if (role === "heading") return `h${/^[1-6]$/.exec(element.getAttribute("aria-level") ?? "")?.[0] ?? 2}`;
  if (Object.hasOwn(TABLE_TAGS, role) && enclosing(element, "[role=table],[role=grid]"))
    return TABLE_TAGS[role] ?? "div";
  return inline ? "span" : "div";
}

/** Whether margins separate an inline element from the text beside it, as with two counters in a row. */
function hasSideMargins(element: Element, pass: Pass): boolean {
  if (!displayOf(element, pass).startsWith("inline")) return false;
  const { marginLeft, marginRight } = styleOf(element, pass);
  return Number.parseFloat(marginLeft) + Number.parseFloat(marginRight) >= 4 && !enclosing(element, "pre,code");
}

/** Whether a block is one line high and stands in a row with its siblings, as the parts of a byline do. */
function isLineItem(element: Element, pass: Pass): boolean {
  const parent = /^(?:div|p|span|time)$/.test(element.localName) && element.parentElement;
  if (!parent || !displayOf(parent, pass).endsWith("flex") || element.hasAttribute("role")) return false;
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
  if (!(element instanceof HTMLAnchorElement) || !element.getAttribute("href")?.includes("#")) return false;
  const heading = enclosing(element, "h1,h2,h3,h4,h5,h6,dt");
  const places = [element, heading, heading?.parentElement, heading?.previousElementSibling];
  return (
    heading !== null &&
    element.hash.length > 1 &&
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

/** Many controls of a list have the same label. */
const isExpanderLabel = perPass(asksForMoreText);

/** A part of the page as Markdown, with a placeholder where each frame's own text belongs. */
export function read(root: Element | null, { view, readOnly }: PageArgs<"read">, pass: Pass): PageValue<"read"> {
  // A document without a window loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument(maskText(document.title));
  const frames: FrameOwner[] = [];
  const undrawn: UndrawnList[] = [(root && undrawnListAround(root, pass)) ?? []].flat();
  /** Above 0 inside such a list. */
  let undrawnDepth = undrawn.length;

  /** Whether it gets a link, which is written with its ref. */
  function isUsable(element: Element): boolean {
    if (isControl(element) && !isEditingHost(element) && !isPermalink(element) && shouldListControl(element, pass))
      return true;
    return (
      element.childElementCount === 0 &&
      styleOf(element, pass).cursor === "pointer" &&
      !enclosing(element, "a,button,summary") &&
      isExpanderLabel(element.textContent, pass)
    );
  }

  function emptyCopyOf(element: Element, tag: string): HTMLElement {
    const copied = copy.createElement(tag);
    for (const name of element.getAttributeNames())
      if (KEPT_ATTRIBUTES.test(name) || (name === "value" && tag === "li"))
        copied.setAttribute(name, element.getAttribute(name) ?? "");
    return copied;
  }

  /** Gives the control's ref, unless the session may not use it. */
  function markControl(copied: HTMLElement, control: Element): string | undefined {
    const ref = readOnly && "refused" in followAction(control, pass) ? undefined : refs.refresh(control, pass);
    if (ref) copied.setAttribute("data-ref", ref);
    if (roleOf(control) === "link") return ref;
    copied.setAttribute("data-button", "");
    const isSummary = control.localName === "summary" && matches(control, "details:not([open]) > *");
    if (isSummary || isExpanderLabel(shownText(control, pass), pass)) copied.setAttribute("data-expander", "");
    return ref;
  }

  function copyInto(parent: Element, element: Element): void {
    const [tag, display] = [element.localName, displayOf(element, pass)];
    // A task list shows its state in disabled checkboxes.
    if (tag === "input" && matches(element, "li [type=checkbox]:disabled") && isRendered(element, pass))
      parent.append(matches(element, ":checked") ? "☑ " : "☐ ");
    if (display === "none" || /^(?:input|select|textarea|svg)$/.test(tag)) return;
    if (hiddenBy(element, pass)) {
      for (const part of shownParts(element, pass)) copyInto(parent, part);
      return;
    }
    if (isFrame(element)) {
      if (isRendered(element, pass))
        parent.appendChild(copy.createElement("p")).append(`${FRAME_MARK}${frames.push(frameOwnerOf(element)) - 1}`);
      return;
    }
    if (tag === "embed" && isRendered(element, pass)) {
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
    if (isPermalink(element) && !/[\p{L}\p{N}]/u.test(element.textContent)) return;
    const children = laidOutChildren(element, pass);
    // Half of a page's elements hold one line of text, and the checks for what else one may be would take most of the time.
    const line = children.length === 1 && children[0] instanceof Text ? children[0].data : undefined;
    const isPlain = line !== undefined && !/\n|^[\d\s]+$/.test(line) && !/^(?:pre|math)$/.test(tag);
    if (isPlain || !(copyFormula(parent, element) || copyCode(parent, element)))
      copyText(parent, element, children, isPlain);
  }

  function copyFormula(parent: Element, element: Element): boolean {
    const math = element.localName === "math" ? element : mathDrawnBy(element);
    if (!math) return false;
    const formula = parent.appendChild(copy.createElement(math.getAttribute("display") === "block" ? "p" : "span"));
    if (!hasIllegibleText(element, pass)) formula.append(pageText(mathText(math, pass)));
    return true;
  }

  /** Tells whether the element is code, or the line numbers beside it. */
  function copyCode(parent: Element, element: Element): boolean {
    if (isLineNumbers(element, pass)) return true;
    const code = codeIn(element, pass);
    if (code === undefined) return false;
    const className = [element, element.firstElementChild].map((each) => each?.getAttribute("class")).join(" ");
    Object.assign(parent.appendChild(copy.createElement("pre")), { className, textContent: pageText(code) });
    return true;
  }

  function copyText(parent: Element, element: Element, children: Node[], isPlain: boolean): void {
    const display = displayOf(element, pass);
    const [isLink, isInRow] = [isUsable(element), isLineItem(element, pass)];
    const inline = isInline(display) || display.startsWith("inline");
    const copied = emptyCopyOf(element, isLink ? "a" : isInRow ? "span" : tagOf(element, inline));
    const ref = isLink && markControl(copied, element);
    let hasWords = false;
    const addText = (text: string): void => {
      if (/\S/.test(text) && hasIllegibleText(element, pass)) return;
      const shown = pageText(text);
      hasWords ||= normalizeText(shown) !== "";
      const keepsLines = /^[ \t]|\n/.test(shown) && styleOf(element, pass).whiteSpaceCollapse !== "collapse";
      if (keepsLines) copied.append(...keptLines(shown, copy));
      else copied.append(shown);
    };
    const hasGenerated = mayHaveGeneratedText(element, pass);
    const addGenerated = (pseudo: Pseudo): void => {
      const text = hasGenerated && generatedText(element, pseudo, pass);
      if (text) copied.append(pageText(text));
    };
    const list = isPlain ? undefined : undrawnListAt(element, pass);
    if (list) {
      undrawn.push(list);
      undrawnDepth++;
      copied.setAttribute("data-undrawn", "");
    }
    addGenerated("::before");
    // Such a list may reuse the element of an item that has left the view for one at its other end.
    for (const child of undrawnDepth > 0 ? inShownOrder(children, pass) : children) {
      if (child instanceof Element) copyInto(copied, child);
      else if (child instanceof Text) addText(child.data);
    }
    addGenerated("::after");
    if (list) undrawnDepth--;
    if (ref && !hasWords && !normalizeText(copied.textContent)) copied.replaceChildren(iconName(element, pass));
    if (element.localName === "rt") parent.append("(", copied.textContent, ")");
    else if ((isLink && !isInline(display)) || isInRow || hasSideMargins(element, pass))
      parent.append(" ", copied, " ");
    else parent.appendChild(copied);
  }

  if (root) copyInto(copy.body, root);
  return {
    ...lazyScript("markdown")(copy, view),
    frames,
    undrawn,
    title: maskText(document.title),
    url: location.href,
    nextPage: nextPage(pass),
  };
}
