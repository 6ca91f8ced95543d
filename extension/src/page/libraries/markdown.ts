import { strikethrough } from "@joplin/turndown-plugin-gfm";
import Turndown from "turndown";
import { keepArticle } from "./article.ts";
import { provide } from "./registry.ts";
import { isLayout, tidy } from "./tidy.ts";

const turndown = new Turndown({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  bulletListMarker: "-",
  emDelimiter: "*",
}).use(strikethrough);
const escapeMarkdown = turndown.escape.bind(turndown);
/** Most texts need no escape, and trying each of them takes long. */
const PLAIN = /^(?!\d+\. )[\p{L}\p{N} ][\p{L}\p{N} .,:;!?'"%$()-]*$/u;
// Escapes page text so that it cannot be mistaken for a ref or for markup.
turndown.escape = (text): string =>
  PLAIN.test(text)
    ? text
    : escapeMarkdown(text)
        .replace(/@(?=e\d)/g, "@\\")
        .replace(/<(?=[a-z/!])/gi, "\\<")
        .replace(/(?<=[\p{L}\d])\\_(?=[\p{L}\d])/gu, "_");

turndown.addRule("refs", {
  filter: "a",
  replacement: (content, node) => {
    const ref = node.getAttribute("data-ref");
    const text = content.trim();
    if (!ref || !text) return content;
    if (text.includes("\n")) return `\n\n${text} [open](${ref})\n\n`;
    return `[${text}](${ref})`;
  },
});

// Without the `^`, 10⁶ would read as 106. A footnote needs none, because it is written as a link.
turndown.addRule("raised", {
  filter: (node) => node.localName === "sup" && !node.querySelector("a") && !node.closest("a"),
  replacement: (content) => (/^[\d(+−-]|^\p{L}$/u.test(content) ? `^${content}` : content),
});

turndown.addRule("items", {
  filter: "li",
  replacement: (content, node) => {
    const marker = node.dataset.number ? `${node.dataset.number}. ` : "- ";
    const text = content.replace(/^\s+/, "").replace(/\s*\n\s*$/, "\n");
    return `\n${marker}${text.replaceAll("\n", "\n    ")}\n`;
  },
});

turndown.addRule("code", {
  filter: "pre",
  replacement: (_, node) => {
    const code = node.textContent;
    const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `\n\n${fence}${/lang(?:uage)?-([\w+#-]+)/.exec(node.className)?.[1] ?? ""}\n${code}\n${fence}\n\n`;
  },
});

// The GFM plugin would keep some tables as HTML, so they are written here.
const cell = (content: string, node: Element): string =>
  ` ${content
    .replace(/^[ \n]+|\s+$/g, "")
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

provide("markdown", (copy, view) => {
  const leftOut = view === "page" ? undefined : keepArticle(copy, view === "article");
  tidy(copy.body);
  // Turndown would work on a clone, which is slow to make and not needed: nothing reads the copy afterwards.
  const body = Object.assign(copy.body, { cloneNode: () => copy.body });
  const markdown = turndown
    .turndown(body)
    .replaceAll("\u200b", "")
    .replaceAll("\u00a0", " ")
    // Turndown ends a line with two spaces, and fills the empty lines of a quote or a list item.
    .replace(/ +$/gm, "");
  return { markdown, view: leftOut === undefined ? "page" : "article", leftOut: leftOut ?? 0 };
});
