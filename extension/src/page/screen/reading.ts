/** One reading of the page, as lines. */

import { boxOf, type Pass, perPass, positionOf, viewportOf } from "../dom/pass.ts";
import { parentOf } from "../dom/tree.ts";
import { isOnScreen } from "../dom/visibility.ts";
import { MAX_ROW_HEIGHT } from "../structure/regions.ts";
import type { OutlineNode } from "./node.ts";
import { sideOf } from "./reach.ts";

export interface Line {
  node: OutlineNode;
  depth: number;
  parent: Line | undefined;
  isOnScreen: boolean;
  isNear: boolean;
  /** It is part of a toast, so its going is no news. */
  isPassing: boolean;
  /** Whether the agent has been given it. */
  isShown: boolean;
}

/** How much of its text it takes to know a line again. */
export const SHORT_LENGTH = 40;

/** Stands for each ref in a reading that hands none out, so that its lines have the same form. */
export const UNBOUND_REF = "@e0";

export const textOf = ({ node }: Line): string => node.line;

export const startOf = ({ node }: Line): string => node.words?.slice(0, SHORT_LENGTH - 1) ?? "";

const isInToast = perPass((element: Element, pass): boolean => {
  const parent = parentOf(element);
  if (positionOf(element, pass) !== "fixed") return parent !== null && isInToast(parent, pass);
  const { width, height } = boxOf(element, pass);
  return height < MAX_ROW_HEIGHT && width < viewportOf(document, pass)[0] * 0.6;
});

export function linesOf(tree: OutlineNode[], pass: Pass): Line[] {
  const lines: Line[] = [];
  const add = (node: OutlineNode, parent: Line | undefined): void => {
    const { width, height } = boxOf(node.place, pass);
    // What has no box is where the line before it is.
    const { isOnScreen: wasOnScreen = true, isNear: wasNear = true } = lines.at(-1) ?? {};
    const hasBox = width > 0 || height > 0;
    const line = {
      node,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      isOnScreen: hasBox ? isOnScreen(node.place, pass) : wasOnScreen,
      isNear: hasBox ? sideOf(node.place, pass) === 0 : wasNear,
      isPassing: !node.isLayer && !parent?.node.isLayer && isInToast(node.element, pass),
      isShown: false,
    };
    lines.push(line);
    for (const child of node.children) add(child, line);
  };
  for (const node of tree) add(node, undefined);
  return lines;
}

/** Page text cannot contain a ref, because `escapeText` escapes it. */
export function refsIn(lines: Line[]): string[] {
  return lines.flatMap(({ node }) => node.line.match(/@e\d+/g) ?? []);
}

/** A line is known by its first ref, or else by all of its text. */
export function identityOf(line: Line): string {
  return (line.node.kind !== "text" && /@e[1-9]\d*/.exec(line.node.line)?.[0]) || line.node.line;
}

/** The nearest line above it in the outline that passes the test. */
export function ancestorOf({ parent }: Line, test: (line: Line) => boolean): Line | undefined {
  return !parent || test(parent) ? parent : ancestorOf(parent, test);
}
