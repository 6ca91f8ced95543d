/** Prints as much of a reading as a budget allows, the screen first, and says what it leaves out. */
import { plural } from "#protocol/text.ts";
import { estimateTokens } from "#protocol/tokens.ts";
import { type Pass, perPass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { contains } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { isRow } from "../structure/rows.ts";
import { quoted } from "./lines.ts";
import { ancestorOf, type Line } from "./reading.ts";
import type { Printed } from "./repeats.ts";

/** Room for the notes on what is left out. */
const NOTE_TOKENS = 80;

/** A note names this many of the headings that it stands for. */
const MAX_HEADINGS = 12;

/**
 * The lines that fit. After those on the screen come whole parts of the rest, such as a form or the end of a list, the
 * nearest first. Half a list would only have to be asked for again, so it is given only with `fillsUp`.
 */
export function fitting(printed: Map<Line, Printed>, lines: Line[], maxTokens: number, fillsUp: boolean): Set<Line> {
  const legends = new Set([...printed.values()].map(({ legend }) => legend?.text ?? ""));
  const costOf = (line: Line): number => estimateTokens(printed.get(line)?.text ?? "") + 1;
  let room = maxTokens - estimateTokens([...legends].join(""));
  const fits = (some: Line[]): boolean => {
    let left = room;
    return some.every((line) => {
      left -= costOf(line);
      return left >= 0;
    });
  };
  if (maxTokens === 0 || fits(lines)) return new Set(lines);
  room -= Math.min(NOTE_TOKENS, maxTokens / 2);
  const picked = new Set<Line>();
  const pick = (line: Line): boolean => {
    if (picked.has(line)) return true;
    const parent = ancestorOf(line, (outer) => printed.has(outer));
    if ((parent && !pick(parent)) || !fits([line])) return false;
    room -= costOf(line);
    picked.add(line);
    return true;
  };
  const onScreen = lines.filter((line) => line.isOnScreen);
  // On a crowded screen, the end of a list is missed least.
  const {
    row = [],
    text = [],
    other = [],
  } = Object.groupBy(onScreen, ({ node }) =>
    node.row ? "row" : node.kind === "text" && node.line.length > 200 ? "text" : "other",
  );
  for (const some of [row.slice(0, 5), text.slice(0, 2), other, text, row]) some.every(pick);
  const start = Math.max(0, lines.indexOf(onScreen[0] as Line));
  const rest = [...lines.slice(start), ...lines.slice(0, start)].filter((line) => !picked.has(line));
  if (fillsUp) rest.every(pick);
  else for (const part of partsOfRest(rest)) if (fits(part)) part.forEach(pick);
  return picked;
}

/** Runs of rows, and the runs of other lines between them. */
function partsOfRest(lines: Line[]): Line[][] {
  const parts: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const before = lines[index - 1];
    if (!before || Boolean(before.node.row) !== Boolean(line.node.row) || (line.depth === 0 && before.depth > 0))
      parts.push([]);
    parts.at(-1)?.push(line);
  }
  // What follows a list that is left out would read as its end.
  const costly = parts.findIndex((part) => part.length > 8 && part[0]?.node.row);
  return costly < 0
    ? parts
    : parts.filter((part, index) => index <= costly || part.some(({ node }) => node.kind === "control"));
}

const headingsOf = perPass((_: Document): Element[] => [...document.querySelectorAll("h1,h2,h3").values().take(200)]);

function headingsIn({ node }: Line, pass: Pass): string[] {
  if (!node.unread) return node.kind === "heading" ? [node.words ?? ""] : [];
  const [first, { last }] = [node.element, node.unread];
  const isAfter = (one: Element, other: Element): boolean =>
    (other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
  return headingsOf(document, pass)
    .values()
    .filter(
      (heading) =>
        (heading === first || isAfter(heading, first)) && (contains(last, heading) || isAfter(last, heading)),
    )
    .filter((heading) => isVisibleToUser(heading, pass))
    .take(MAX_HEADINGS + 1)
    .map((heading) => shownText(heading, pass))
    .toArray();
}

/** What stands for lines that are left out: how many rows they have, their regions and their headings. */
export function noteOnRest(lines: Line[], pass: Pass): string {
  const far = lines.filter(({ node }) => node.unread);
  const isList = ({ node }: Line): boolean =>
    (node.unread?.count ?? 0) > 2 && isRow(node.element, pass) && node.element.localName !== "p";
  const rows =
    lines.filter(({ node }) => node.row).length +
    far.filter(isList).reduce((sum, { node }) => sum + (node.unread?.count ?? 0), 0);
  const others = lines.filter(({ node }) => !node.row && !node.unread).length;
  const counts = [
    rows > 0 && plural(rows, "more row"),
    far.every(isList) ? others > 0 && plural(others, "more line") : "more",
  ];
  const regions = lines.filter(({ node }) =>
    /^(?:navigation|main|contentinfo|complementary|form|frame|region)\b/.test(node.line),
  );
  const headings = lines.flatMap((line) => headingsIn(line, pass)).filter(Boolean);
  const named = [...regions.map(({ node }) => node.line), ...headings.map((text) => quoted(text, 50))];
  const map =
    named.length > 0
      ? `, with ${named.slice(0, MAX_HEADINGS).join(", ")}${named.length > MAX_HEADINGS ? ", …" : ""}`
      : "";
  return `… ${counts.filter(Boolean).join(" and ")}${map}`;
}
