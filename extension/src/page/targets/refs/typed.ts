/** What has been typed into fields. A page that shows it has not put another record there. */
import { isTextField } from "../../aria/states.ts";
import { normalizeText } from "../../dom/text.ts";
import { MAX_PIECE_LENGTH, type Piece } from "../../structure/pieces.ts";

const MAX_VALUES = 200;

class Typed {
  /** How many inputs there have been. */
  count = 0;
  /** Each with the count at its last input. */
  readonly #values = new Map<string, number>();
  readonly #byField = new WeakMap<Element, string>();

  start(signal: AbortSignal): void {
    const note = (event: Event): void => {
      const [field] = event.composedPath();
      if (!event.isTrusted || !(field instanceof Element) || !isTextField(field)) return;
      const value = normalizeText(field.value).slice(0, MAX_PIECE_LENGTH);
      this.#byField.set(field, value);
      this.#values.set(value, ++this.count);
      if (this.#values.size > MAX_VALUES) this.#values.delete(this.#values.keys().next().value ?? "");
    };
    addEventListener("input", note, { capture: true, signal });
    signal.addEventListener("abort", () => this.#values.clear());
  }

  /** Whether it was typed into any field after that count. */
  hasSince(text: string, count: number): boolean {
    return (this.#values.get(text) ?? 0) > count;
  }

  /** Whether it is the value that was last typed into that very field. */
  isIn({ element, text }: Piece): boolean {
    return this.#byField.get(element) === text;
  }
}

export const typed = new Typed();
