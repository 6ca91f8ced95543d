/** On a large page, a look reads only what is near the screen, so that its cost does not grow with the page. */
import { changes } from "../dom/changes.ts";
import { boxOf, displayOf, type Pass, viewportOf } from "../dom/pass.ts";
import { closest, focusedElement } from "../dom/tree.ts";
import { elementsOnTop } from "../structure/layers.ts";

/** A page with fewer elements is read whole in a few milliseconds more. */
const LARGE_PAGE_ELEMENTS = 2000;

/** How many screens above and below the viewport are near. */
const NEAR_SCREENS = 0.5;

/** Among more siblings than this, the near ones are found by bisection. */
const MANY_SIBLINGS = 100;

/** What floats is usually among the last of its siblings, wherever it is drawn. */
const LAST_SIBLINGS = 10;

/** Siblings that are not read. */
export interface Far {
  first: Element;
  last: Element;
  count: number;
}

export function isLargePage(): boolean {
  return document.getElementsByTagName("*")[LARGE_PAGE_ELEMENTS] !== undefined;
}

/** -1 for an element that is far above the screen, 1 for one far below, 0 for a near one, and NaN without a box. */
export function sideOf(element: Element, pass: Pass): number {
  const { top, bottom, width, height } = boxOf(element, pass);
  const [, screen] = viewportOf(document, pass);
  if (width === 0 && height === 0) return Number.NaN;
  return bottom < -NEAR_SCREENS * screen ? -1 : top > (1 + NEAR_SCREENS) * screen ? 1 : 0;
}

export class Reach {
  /** What has changed since the last look, with its ancestors. */
  readonly changed: Set<Node>;
  /** These are read wherever their boxes are, since something in them is drawn on the screen or has changed. */
  readonly #entered = new Set<Node>();
  readonly #pass: Pass;

  constructor(changeCount: number | undefined, pass: Pass) {
    this.#pass = pass;
    this.changed = (changeCount !== undefined && changes.touchedSince(changeCount)) || new Set();
    for (const element of [...elementsOnTop(document, pass), focusedElement()])
      closest(element, (outer) => this.#entered.has(outer) || !this.#entered.add(outer));
  }

  /** The children to read, with the runs of far ones in their places. */
  among(children: Node[]): (Node | Far)[] {
    const pass = this.#pass;
    const [from, to] = children.length > MANY_SIBLINGS ? this.#nearRange(children) : [0, children.length];
    const result: (Node | Far)[] = [];
    let far: Far | undefined;
    for (let index = 0; index < children.length; index++) {
      const child = children[index] as Node;
      const isMeasured = (index >= from && index < to) || index >= children.length - LAST_SIBLINGS;
      if (!(child instanceof Element)) {
        if (!far || (isMeasured && /\S/.test(child.textContent ?? ""))) result.push(child);
      } else if (this.#entered.has(child) || this.changed.has(child) || (isMeasured && !this.isFar(child))) {
        if (far && displayOf(child, pass) === "none") continue;
        far = undefined;
        result.push(child);
      } else if (far) Object.assign(far, { last: child, count: far.count + 1 });
      else {
        far = { first: child, last: child, count: 1 };
        result.push(far);
      }
    }
    return result;
  }

  /** A word of a paragraph is read with the rest of it. */
  isFar(element: Element): boolean {
    return Math.abs(sideOf(element, this.#pass)) === 1 && displayOf(element, this.#pass) !== "inline";
  }

  /** Where the near children begin and end. All of them, unless they are laid out from top to bottom. */
  #nearRange(children: Node[]): [from: number, to: number] {
    const boxedFrom = (start: number): Element | undefined =>
      children
        .slice(start, start + LAST_SIBLINGS)
        .find((child): child is Element => child instanceof Element && !Number.isNaN(sideOf(child, this.#pass)));
    const samples = [0, 0.25, 0.5, 0.75].map((share) => boxedFrom(Math.floor(share * children.length)));
    const tops = samples.map((sample) => (sample ? boxOf(sample, this.#pass).top : Number.NaN));
    if (!tops.every((top, index) => top > (tops[index - 1] ?? Number.NEGATIVE_INFINITY))) return [0, children.length];
    const firstWhere = (isPast: (side: number) => boolean, whenUnknown: boolean): number => {
      let [low, high] = [0, children.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        const element = boxedFrom(middle);
        if (element ? isPast(sideOf(element, this.#pass)) : whenUnknown) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    return [firstWhere((side) => side >= 0, true), firstWhere((side) => side > 0, false)];
  }
}
