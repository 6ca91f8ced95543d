/**
 * Each page of a site repeats its menus, toolbars and footer. Those that the agent has had on an earlier page are only
 * counted. A line is known by its words and its neighbour's, since a new document has new refs.
 */
import { holdsValue } from "../aria/clickable.ts";
import type { Pass } from "../dom/pass.ts";
import { ancestorOf, type Line } from "./reading.ts";

/** Fewer lines than this cost no more than the note on them. */
const MIN_LINES = 5;

const SITE_LANDMARK = /^(?:banner|contentinfo|navigation|toolbar)\b/;

const wordsOf = ({ node }: Line): string => node.line.replace(/@e\d+| highlighted| current/g, "");

/** A message, a record or a field is the page's own, however like another page's it is. */
function mayRepeat(line: Line, pass: Pass): boolean {
  const { kind, row, element, isLayer } = line.node;
  const isOfLandmark = [line, ancestorOf(line, ({ node }) => SITE_LANDMARK.test(node.line))].some(
    (each) => each && SITE_LANDMARK.test(each.node.line),
  );
  if (kind === "frame" || kind === "note" || isLayer || ancestorOf(line, ({ node }) => node.isLayer === true))
    return false;
  if (kind === "control" && !row) return !holdsValue(element, pass) && / "/.test(line.node.line);
  return isOfLandmark || (kind === "structure" && !row);
}

/** For each line but the first: it and the one before it, if both may be on other pages too. */
function pairsIn(lines: Line[], pass: Pass): (string | undefined)[] {
  const words = lines.map((line) => (mayRepeat(line, pass) ? wordsOf(line) : undefined));
  return words.map((own, at) => own && words[at - 1] && `${words[at - 1]}\n${own}`);
}

/** What the worker keeps of this page for the next. */
export function shownMenus(lines: Line[], pass: Pass): string[] {
  const near = lines.filter(({ isNear }) => isNear);
  return pairsIn(near, pass).flatMap((pair, at) => (pair && near[at]?.isShown && near[at - 1]?.isShown ? pair : []));
}

/** The stretches of lines that follow each other as they did on an earlier page. */
export function knownMenus(lines: Line[], earlier: string[], pass: Pass): Line[] {
  if (earlier.length === 0) return [];
  const known = new Set(earlier);
  const stretches: Line[][] = [];
  for (const [at, pair] of pairsIn(lines, pass).entries()) {
    if (!pair || !known.has(pair)) stretches.push([]);
    stretches.at(-1)?.push(lines[at] as Line);
  }
  // A container's line stays with what is printed below it.
  for (const stretch of stretches) while (stretch.at(-1)?.node.children[0]) stretch.pop();
  return stretches.filter((stretch) => stretch.length >= MIN_LINES).flat();
}
