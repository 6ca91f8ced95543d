import { allRoots, type Root } from "./tree.ts";

/** A cache for one synchronous read of the document, during which the document does not change. */
export class Pass {
  /** For each argument, the result of each function that `perPass` has made. */
  readonly #results = new Map<unknown, unknown[]>();
  /** Most questions are about the same element as the one before. */
  #lastKey: unknown = this;
  #lastResults: unknown[] = [];

  resultsFor(key: unknown): unknown[] {
    if (key === this.#lastKey) return this.#lastResults;
    let results = this.#results.get(key);
    if (!results) {
      results = new Array(functionCount);
      this.#results.set(key, results);
    }
    this.#lastKey = key;
    this.#lastResults = results;
    return results;
  }
}

let functionCount = 0;

/** Stored in place of an `undefined` result, so that one look-up shows whether a result is cached. */
const CACHED_UNDEFINED = Symbol();

/** Memoizes a function for the length of a pass. */
export function perPass<Key, Value>(compute: (key: Key, pass: Pass) => Value): (key: Key, pass: Pass) => Value {
  const index = functionCount++;
  return (key, pass) => {
    const results = pass.resultsFor(key);
    const known = results[index];
    if (known !== undefined) return (known === CACHED_UNDEFINED ? undefined : known) as Value;
    const value = compute(key, pass);
    results[index] = value === undefined ? CACHED_UNDEFINED : value;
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

export const viewportOf = perPass((_: Document): [width: number, height: number] => [innerWidth, innerHeight]);
export const styleOf = perPass((element: Element): CSSStyleDeclaration => getComputedStyle(element));
export const displayOf = perPass((element: Element, pass): string => styleOf(element, pass).display);
export const cutsOverflow = perPass((element: Element, pass): boolean => {
  const { overflowX, overflowY } = styleOf(element, pass);
  return overflowX !== "visible" || overflowY !== "visible";
});
export const positionOf = perPass((element: Element, pass): string => styleOf(element, pass).position);

export const boxOf = perPass((element: Element): DOMRect => element.getBoundingClientRect());

export const isVisibleStyle = perPass(
  (element: Element, pass): boolean => styleOf(element, pass).visibility === "visible",
);
