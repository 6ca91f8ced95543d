import { escapeText } from "#protocol/text.ts";
import { maskText } from "../aria/secrets.ts";
import { normalizeText } from "../dom/text.ts";

export interface InlineLink {
  element: Element;
  ref: string;
  name: string;
}

/** A token cap can keep or drop only whole lines, so a long text becomes several. */
const MAX_LINE = 2000;

/** Inline text and the links in it, from one block boundary to the next. */
export class TextRun {
  /** The text before each link, and after the last. */
  readonly #texts = [""];
  readonly links: InlineLink[] = [];
  #keepsSpaces = false;

  /** With `keepsSpaces`, the white space of the whole run is shown as it is. */
  addText(text: string, keepsSpaces: boolean = false): void {
    this.#keepsSpaces ||= keepsSpaces;
    this.#texts[this.#texts.length - 1] += keepsSpaces || !text.includes("\n") ? text : text.replace(/\s+/g, " ");
  }

  /** Separates what follows from what came before. */
  addGap(): void {
    if (!/\s$/.test(this.#texts.at(-1) ?? "") && (this.links.length > 0 || this.#texts[0])) this.addText(" ");
  }

  addLink(link: InlineLink): void {
    this.links.push(link);
    this.#texts.push("");
  }

  get hasText(): boolean {
    return this.#texts.some((text) => normalizeText(text) !== "");
  }

  /** Without refs and escapes. */
  get words(): string {
    return maskText(normalizeText(this.#texts.map((text, index) => text + (this.links[index]?.name ?? "")).join("")));
  }

  /** Quoted, with each link as `[text](@e1)`. */
  lines(): { line: string; links: InlineLink[] }[] {
    let last = { line: "", links: [] as InlineLink[] };
    const lines = [last];
    const append = (escaped: string): void => {
      if (last.line.length + escaped.length > MAX_LINE && last.line) {
        last = { line: "", links: [] };
        lines.push(last);
      }
      last.line += escaped;
    };
    this.#texts.forEach((raw, index) => {
      const link = this.links[index];
      let text = this.#keepsSpaces ? raw.replaceAll("\u00a0", " ") : normalizeText(`.${raw}.`).slice(1, -1);
      if (index === 0) text = text.replace(this.#keepsSpaces ? /^\s*\n/ : /^ /, "");
      text = maskText(link ? text : text.trimEnd());
      for (const chunk of text.length > MAX_LINE
        ? (text.match(/[\s\S]{1,1000}(?:\s|$)|[\s\S]{1,1000}/gu) ?? [])
        : [text])
        append(escapeText(chunk));
      if (!link) return;
      append(`[${escapeText(maskText(link.name))}](${link.ref})`);
      last.links.push(link);
    });
    return lines.flatMap(({ line, links }) => (line.trim() ? { line: `"${line}"`, links } : []));
  }
}
