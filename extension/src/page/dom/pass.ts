import { allRoots, type Root } from "./tree.ts";

/** One look at a document that does not change meanwhile. What was worked out once is kept until it ends. */
export class Pass {
  /** One for each function that `perPass` has made. */
  readonly tables: (Map<unknown, unknown> | undefined)[] = [];
}

let tableCount = 0;

/** Stands for an answer that is `undefined`, so that one look-up tells whether there is an answer. */
const NOTHING = Symbol();

/** Makes a function work each answer out once in a pass. */
export function perPass<Key, Value>(compute: (key: Key, pass: Pass) => Value): (key: Key, pass: Pass) => Value {
  const slot = tableCount++;
  return (key, pass) => {
    pass.tables[slot] ??= new Map();
    const table = pass.tables[slot];
    const known = table.get(key);
    if (known !== undefined) return (known === NOTHING ? undefined : known) as Value;
    const value = compute(key, pass);
    table.set(key, value === undefined ? NOTHING : value);
    return value;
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
export const isVisibleStyle = perPass(
  (element: Element, pass): boolean => styleOf(element, pass).visibility === "visible",
);
