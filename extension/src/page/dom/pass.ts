import { allRoots, type Root } from "./tree.ts";

/** A cache for one synchronous read of the document, during which the document does not change. */
export class Pass {
  /** One cache for each function that `perPass` has made. */
  readonly tables: (Map<unknown, unknown> | undefined)[] = [];
}

let tableCount = 0;

/** Stored in place of an `undefined` result, so that one look-up shows whether a result is cached. */
const CACHED_UNDEFINED = Symbol();

/** Memoizes a function for the length of a pass. */
export function perPass<Key, Value>(compute: (key: Key, pass: Pass) => Value): (key: Key, pass: Pass) => Value {
  const tableIndex = tableCount++;
  return (key, pass) => {
    pass.tables[tableIndex] ??= new Map();
    const table = pass.tables[tableIndex];
    const known = table.get(key);
    if (known !== undefined) return (known === CACHED_UNDEFINED ? undefined : known) as Value;
    const value = compute(key, pass);
    table.set(key, value === undefined ? CACHED_UNDEFINED : value);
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
export const boxOf = perPass((element: Element): DOMRect => element.getBoundingClientRect());
export const isVisibleStyle = perPass(
  (element: Element, pass): boolean => styleOf(element, pass).visibility === "visible",
);
