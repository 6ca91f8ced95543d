import { allRoots, type Root } from "./tree.ts";

/** One look at a document that does not change meanwhile. What was worked out once is kept until it ends. */
export class Pass {
  readonly #tables = new Map<object, Map<unknown, unknown>>();

  table<Key, Value>(owner: object): Map<Key, Value> {
    let table = this.#tables.get(owner);
    if (!table) {
      table = new Map();
      this.#tables.set(owner, table);
    }
    return table as Map<Key, Value>;
  }
}

/** Makes a function work each answer out once in a pass. */
export function perPass<Key, Value>(compute: (key: Key, pass: Pass) => Value): (key: Key, pass: Pass) => Value {
  return (key, pass) => {
    const table = pass.table<Key, Value>(compute);
    let value = table.get(key);
    if (value === undefined && !table.has(key)) {
      value = compute(key, pass);
      table.set(key, value);
    }
    return value as Value;
  };
}

const rootsOf = perPass((_: Document): Root[] => allRoots());

export function roots(pass: Pass): Root[] {
  return rootsOf(document, pass);
}

/** Matches in the document and in every shadow root. */
export function queryAll(selector: string, pass: Pass): Element[] {
  return roots(pass).flatMap((root) => [...root.querySelectorAll(selector)]);
}

export const styleOf = perPass((element: Element): CSSStyleDeclaration => getComputedStyle(element));
export const displayOf = perPass((element: Element, pass): string => styleOf(element, pass).display);
export const boxOf = perPass((element: Element): DOMRect => element.getBoundingClientRect());
