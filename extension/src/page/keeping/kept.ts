import { parentOf } from "../dom/tree.ts";

/**
 * What one reading of a page leaves for the next. A value is kept with an element, and is dropped when that
 * element, something in it, or the attributes or style of an ancestor change. What else it depends on has to be a
 * `watched` answer about an element in it, or be marked by `readAnew`.
 */
export class Kept {
  /** For each `watched` function, what it last said of each element. */
  readonly answers: (Map<Element, unknown> | undefined)[] = [];
  /** Elements whose values hold for one reading only. */
  readonly passing = new Set<Element>();
  readonly #values = new WeakMap<Element, unknown[]>();

  /** The list is replaced whenever the values are dropped. */
  valuesOf(element: Element): unknown[] | undefined {
    return this.#values.get(element);
  }

  /** Nothing is kept inside a shadow root, since no change there is followed. */
  roomFor(element: Element): unknown[] | undefined {
    let values = this.#values.get(element);
    if (values || element.getRootNode() !== document) return values;
    values = [];
    this.#values.set(element, values);
    return values;
  }

  note(index: number, element: Element, answer: unknown): void {
    this.answers[index] ??= new Map();
    const answers = this.answers[index];
    const known = answers.get(element);
    if (known === answer) return;
    if (known !== undefined) this.dropWithContent(element);
    answers.set(element, answer);
  }

  /** Drops the values of the element and its ancestors. */
  drop(element: Element | null): void {
    for (let outer = element; outer; outer = parentOf(outer)) this.#values.delete(outer);
  }

  dropWithContent(element: Element): void {
    this.drop(element);
    const inner = element.querySelectorAll("*");
    for (let index = 0, { length } = inner; index < length; index++) this.#values.delete(inner[index] as Element);
  }
}
