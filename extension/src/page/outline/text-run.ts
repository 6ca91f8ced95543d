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
  readonly links: InlineLink[] = [];
  /** The text before each link, and after the last. */
  readonly #texts = [""];

  addText(text: string): void {
    this.#texts[this.#texts.length - 1] += text;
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

  /** Quoted, with each link as `[text](@e1)`. `preformatted` text keeps its white space. */
  lines(preformatted: boolean): string[] {
    const lines = [""];
    const append = (escaped: string): void => {
      if ((lines.at(-1)?.length ?? 0) + escaped.length > MAX_LINE && lines.at(-1)) lines.push("");
      lines[lines.length - 1] += escaped;
    };
    this.#texts.forEach((raw, index) => {
      const text = maskText(preformatted ? raw : normalizeText(`.${raw}.`).slice(1, -1));
      for (const chunk of text.length > MAX_LINE
        ? (text.match(/[\s\S]{1,1000}(?:\s|$)|[\s\S]{1,1000}/gu) ?? [])
        : [text])
        append(escapeText(chunk));
      const link = this.links[index];
      if (link) append(`[${escapeText(maskText(link.name))}](${link.ref})`);
    });
    return lines.map((line) => line.trim()).flatMap((line) => (line ? `"${line}"` : []));
  }
}
