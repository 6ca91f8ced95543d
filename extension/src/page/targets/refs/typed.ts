/** What has been typed into fields. A page that shows it has not put another record there. */
import { isTextField } from "../../aria/states.ts";
import { normalizeText } from "../../dom/text.ts";
import { MAX_PIECE_LENGTH, type Piece } from "../../structure/pieces.ts";

const MAX_VALUES = 200;

class Typed {
  readonly #values = new Set<string>();
  readonly #byField = new WeakMap<Element, string>();

  start(signal: AbortSignal): void {
    const note = (event: Event): void => {
      const [field] = event.composedPath();
      if (!event.isTrusted || !(field instanceof Element) || !isTextField(field)) return;
      const value = normalizeText(field.value).slice(0, MAX_PIECE_LENGTH);
      this.#byField.set(field, value);
      this.#values.add(value);
      if (this.#values.size > MAX_VALUES) this.#values.delete(this.#values.values().next().value ?? "");
    };
    addEventListener("input", note, { capture: true, signal });
    signal.addEventListener("abort", () => this.#values.clear());
  }

  /** Whether any field has held it. */
  has(text: string): boolean {
    return this.#values.has(text);
  }

  /** Whether it is the value that was last typed into that very field. */
  isIn({ element, text }: Piece): boolean {
    return this.#byField.get(element) === text;
  }
}

export const typed = new Typed();
