import type { Pass } from "../../dom/pass.ts";
import { normalizeText } from "../../dom/text.ts";
import { joinTexts, shownTexts } from "./shown-texts.ts";
import { type Outlet, Source } from "./source.ts";

/** The hidden and the shown text come within this time of each other. */
const PAIR_MS = 1000;

const MAX_KEPT = 30;

/** Anything shorter is found in other text by chance. */
const MIN_CHARACTERS = 5;

/**
 * Some pages show a notice without any role, and repeat it for screen readers in a hidden live region. Hidden text is
 * never told, but it marks the same words as an announcement where they have just come to be seen.
 */
export class Echoes {
  readonly #source: Source;
  #hidden: { text: string; at: number }[] = [];
  #added: { node: Node; at: number }[] = [];

  constructor(outlet: Outlet) {
    this.#source = new Source(outlet, "other");
  }

  noteHidden(region: Element): void {
    const text = normalizeText(region.textContent);
    if (text.length >= MIN_CHARACTERS) this.#hidden = [...this.#hidden.slice(-MAX_KEPT), { text, at: Date.now() }];
  }

  look(added: Node[], pass: Pass): void {
    const now = Date.now();
    const isRecent = ({ at }: { at: number }): boolean => now - at < PAIR_MS;
    this.#added = [...this.#added.filter(isRecent), ...added.slice(-MAX_KEPT).map((node) => ({ node, at: now }))].slice(
      -MAX_KEPT,
    );
    this.#hidden = this.#hidden.filter(isRecent).filter(({ text }) => {
      const isShown = this.#added.some(({ node }) => {
        const all = normalizeText(node.textContent ?? "");
        return (
          all.length < 4 * text.length + 100 &&
          all.includes(text) &&
          joinTexts(shownTexts(node, pass), pass).includes(text)
        );
      });
      if (isShown) this.#source.say(text, false);
      return !isShown;
    });
  }
}
