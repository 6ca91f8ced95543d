import { strikethrough } from "@joplin/turndown-plugin-gfm";
import { Readability } from "@mozilla/readability";
import Turndown from "turndown";
import { FRAME_MARK } from "../../common/page-api.ts";
import { provide } from "./registry.ts";

const BOILERPLATE =
  "nav,aside,[role=navigation],[role=banner],[role=contentinfo],[role=complementary],:is(header,footer):not(article *)";
const LOOKS_LIKE_POST =
  "article,[role=article],[class*=comment i],[class*=repl i],[class*=post i],[class*=answer i],[class*=message i],[id*=comment i]";

/** The share of the body text that the article view may leave out. */
const MAX_LOSS = 0.15;

const turndown = new Turndown({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  bulletListMarker: "-",
  emDelimiter: "*",
}).use(strikethrough);
const escapeMarkdown = turndown.escape.bind(turndown);
// Escapes page text so that it cannot be mistaken for a ref or for markup.
turndown.escape = (text): string =>
  escapeMarkdown(text)
    .replace(/@(?=e\d)/g, "@\\")
    .replace(/<(?=[a-z/!])/gi, "\\<")
    .replace(/(?<=[\p{L}\d])\\_(?=[\p{L}\d])/gu, "_");

turndown.addRule("refs", {
  filter: "a",
  replacement: (content, node) => {
    const { ref, button } = node.dataset;
    const text = content.trim();
    if (!ref || !text) return content;
    if (text.includes("\n")) return `\n\n${text} [open](${ref})\n\n`;
    return button === undefined ? `[${text}](${ref})` : ` [${text}](${ref}) `;
  },
});

/** Syntax highlighters make each line a block, with or without a line break of its own. */
function linesOf(node: Node, before: string = ""): string {
  const withLineEnd = (text: string): string =>
    node.nodeName === "DIV" && /[^\n]/.test(text.slice(-1)) ? `${text}\n` : text;
  if (node.nodeName === "BR") return `${before}\n`;
  if (node.nodeType === Node.TEXT_NODE) return before + node.textContent;
  const start = withLineEnd(before);
  const lines = [...node.childNodes].reduce((text, child) => linesOf(child, text), start);
  return withLineEnd(lines);
}

// Without the `^`, 10⁶ would read as 106. A footnote needs none, because it is written as a link.
turndown.addRule("raised", {
  filter: (node) => node.localName === "sup" && !node.querySelector("a") && !node.closest("a"),
  replacement: (content) => (/^[\d(+−-]|^\p{L}$/u.test(content) ? `^${content}` : content),
});

turndown.addRule("items", {
  filter: "li",
  replacement: (content, node) => {
    const marker = node.dataset.number ? `${node.dataset.number}. ` : "- ";
    const text = content.replace(/^\n+/, "").replace(/\n+$/, "\n");
    return `\n${marker}${text.replaceAll("\n", "\n    ")}\n`;
  },
});

turndown.addRule("code", {
  filter: "pre",
  replacement: (_, node) => {
    for (const button of node.querySelectorAll("a[data-button]"))
      if (/^\s*copy(?: code| to clipboard)?\s*$/i.test(button.textContent)) button.remove();
    const code = linesOf(node).replace(/\n$/, "");
    const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `\n\n${fence}${/lang(?:uage)?-([\w+#-]+)/.exec(`${node.className} ${node.firstElementChild?.className}`)?.[1] ?? ""}\n${code}\n${fence}\n\n`;
  },
});

/** Old forums lay their posts out in tables. The GFM plugin would keep those as HTML, so tables are written here. */
const layouts = new WeakMap<Element, boolean>();

function isLayout(node: Element): boolean {
  const table = node.closest("table");
  if (!table) return true;
  if (!layouts.has(table))
    layouts.set(
      table,
      table.querySelector("table,pre,blockquote,h1,h2,h3") !== null ||
        table.textContent.includes(FRAME_MARK) ||
        table.querySelector(":is(td,th) + :is(td,th)") === null,
    );
  return layouts.get(table) === true;
}

const cell = (content: string, node: Element): string =>
  ` ${content
    .trim()
    .replace(/\s*\n\s*/g, " ")
    .replaceAll("|", "\\|")} |${" |".repeat(Math.min(50, Math.max(0, Number(node.getAttribute("colspan")) - 1) || 0))}`;

turndown.addRule("cells", {
  filter: ["td", "th"],
  replacement: (content, node) => (isLayout(node) ? `\n\n${content}\n\n` : cell(content, node)),
});
turndown.addRule("rows", {
  filter: "tr",
  replacement: (content, node) => {
    if (isLayout(node)) return content;
    const isFirst = node.closest("table")?.querySelector("tr") === node;
    return `\n|${content}\n${isFirst ? `|${" --- |".repeat(content.split(/(?<!\\)\|/).length - 1)}\n` : ""}`;
  },
});
turndown.addRule("row groups", { filter: ["thead", "tbody", "tfoot"], replacement: (content) => content });

const textWithoutSpaces = (node: Node): string => node.textContent?.replace(/\s+/g, "") ?? "";

/** The text outside links, the main heading and boilerplate such as navigation, headers and footers. */
function bodyText(root: Element): string {
  const rest = root.cloneNode(true) as Element;
  for (const element of rest.querySelectorAll(`a,h1,${BOILERPLATE}`)) element.remove();
  return textWithoutSpaces(rest);
}

function keepsMainContent(page: Element, article: Element): boolean {
  const kept = textWithoutSpaces(article);
  // Readability would keep the posts of a thread, and drop some of their authors.
  const posts = [...page.querySelectorAll("article,[role=article]")].filter(
    (post) => !post.closest(BOILERPLATE) && bodyText(post).length > 40,
  );
  if (posts.length > 2) return false;
  const losesPost = [...page.querySelectorAll(`${LOOKS_LIKE_POST},[data-button][data-ref]`)].some((post) => {
    const blocks = post.matches("a")
      ? [post]
      : [...post.querySelectorAll("p,div:not(:has(p,div))"), ...(post.querySelector("p,div") ? [] : [post])];
    return (
      !post.closest(BOILERPLATE) &&
      blocks.some(
        (block) =>
          !kept.includes(textWithoutSpaces(block)) &&
          (post.matches("a")
            ? post.hasAttribute("data-folded") || /more|repl|comment/i.test(block.textContent)
            : bodyText(block).length > 0),
      )
    );
  });
  const losesFrame = textWithoutSpaces(page).split(FRAME_MARK).length > kept.split(FRAME_MARK).length;
  return !losesPost && !losesFrame && bodyText(article).length >= bodyText(page).length * (1 - MAX_LOSS);
}

/**
 * Markdown has no `rowspan`, so a filler cell goes into each spanned row. Otherwise the columns of those rows would
 * shift.
 */
function fillRowSpans(table: Element): void {
  const below: number[] = [];
  for (const row of table.querySelectorAll("tr")) {
    let column = 0;
    for (const next of [...row.children, null]) {
      for (; (below[column] ?? 0) > 0; column++) {
        below[column] = (below[column] ?? 0) - 1;
        row.insertBefore(row.ownerDocument.createElement("td"), next).textContent = "(as above)";
      }
      const [wide = 1, high = 1] = ["colspan", "rowspan"].map((name) => Number(next?.getAttribute(name)) || 1);
      for (const end = column + Math.min(50, wide); next && column < end; column++) below[column] = high - 1;
    }
  }
}

function numberItems(list: HTMLOListElement): void {
  const items = [...list.querySelectorAll<HTMLLIElement>(":scope > li")];
  let number = list.reversed && !list.hasAttribute("start") ? items.length : list.start;
  for (const item of items) {
    if (item.hasAttribute("value")) number = item.value;
    item.dataset.number = String(number);
    number += list.reversed ? -1 : 1;
  }
}

function toMarkdown(root: HTMLElement): string {
  for (const list of root.querySelectorAll("ol")) numberItems(list);
  for (const table of root.querySelectorAll("table:has([rowspan])")) if (!isLayout(table)) fillRowSpans(table);
  // Turndown drops an empty cell, which would shift the columns.
  for (const empty of root.querySelectorAll("td,th"))
    if (!textWithoutSpaces(empty) && !isLayout(empty)) empty.textContent = "\u200b";
  return turndown.turndown(root).replaceAll("\u200b", "");
}

provide("markdown", (copy, view) => {
  const parsed =
    view === "page"
      ? null
      : new Readability(copy.cloneNode(true) as Document, {
          keepClasses: true,
          serializer: (node) => node as HTMLElement,
        }).parse();
  const article = parsed?.content;
  if (!article || (view === "auto" && ((parsed.length ?? 0) < 500 || !keepsMainContent(copy.body, article))))
    return { markdown: toMarkdown(copy.body), view: "page" };
  const title = copy.querySelector("h1");
  if (title && !textWithoutSpaces(article).includes(textWithoutSpaces(title))) article.prepend(title);
  return { markdown: toMarkdown(article), view: "article" };
});
