/** The controls that every row of a list repeats are named once, above the rows. */

import type { Pass } from "../dom/pass.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { quoted } from "./lines.ts";
import { nodeOf, type OutlineNode, type Part } from "./node.ts";
import { type Line, SHORT_LENGTH } from "./reading.ts";
import { isControlPart, rowLine } from "./row-line.ts";

/** With fewer rows, the line that names the controls costs more than it saves. */
const MIN_ROWS = 6;

/** In a look, half as many rows will do if it stands for this many controls. */
const MIN_CONTROLS = 12;

export interface Printed {
  text: string;
  /** The note that has to stand before the first of its list's rows that is printed. */
  legend?: { text: string };
}

/** A snapshot still gives each control's ref. A look gives the row's, and cuts the texts that the page cuts. */
export type Detail = "snapshot" | "look";

const nameOfPart = ({ node }: Part): string => node.line.replace(/^@e\d+ /, "");

function repeatableIn({ row }: OutlineNode, detail: Detail): Set<string> {
  const names = (row?.parts ?? [])
    .filter(({ node }) => node.kind === "control" && (detail === "look" || node.isWordless))
    .map(nameOfPart);
  // A value is the row's own, and of two alike neither could be named.
  return new Set(
    names.filter(
      (name) =>
        /^(?:button|checkbox|clickable|link) ?/.test(name) &&
        !/ ="| looks on| looks off/.test(name) &&
        names.indexOf(name) === names.lastIndexOf(name),
    ),
  );
}

/** What all rows have. In a look also what most have, if the others have something else in its place, as "★" for "☆". */
function repeatedIn(rows: Line[], detail: Detail): string[] {
  const counts = new Map<string, number>();
  for (const { node } of rows)
    for (const name of repeatableIn(node, detail)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const areAlike = detail === "look" && new Set(rows.map(controlCount)).size === 1;
  const named = [...counts].flatMap(([name, count]) =>
    count === rows.length || (areAlike && count > rows.length / 2) ? name : [],
  );
  const hasRefs = rows.every(({ node }) => node.row?.head.startsWith("@"));
  const isCrowded = detail === "look" && rows.length >= MIN_ROWS / 2 && rows.length * named.length >= MIN_CONTROLS;
  return (rows.length >= MIN_ROWS || isCrowded) && named.length >= (detail === "look" && hasRefs ? 1 : 2) ? named : [];
}

const controlCount = ({ node }: Line): number => node.row?.parts.filter(isControlPart).length ?? 0;

/** The rows that follow each other in one list, apart from its header. */
function listsIn(lines: Line[]): Line[][] {
  const lists: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.node.row) continue;
    const [before, list] = [lines[index - 1], lists.at(-1)];
    const isHeader = before && list?.length === 1 && controlCount(before) * 2 < controlCount(line);
    if (before?.node.row && before.node.element.parentNode === line.node.element.parentNode && !isHeader)
      list?.push(line);
    else lists.push([line]);
  }
  return lists;
}

/** A row's parts, with the beginning of its texts in the place of all of them. */
function withShortText({ element, words = "" }: OutlineNode, parts: Part[]): Part[] {
  if (words.length <= SHORT_LENGTH || parts.some(({ node }) => node.links?.length)) return parts;
  const text = nodeOf("text", element, quoted(words, SHORT_LENGTH));
  return [text, ...parts.filter(isControlPart).map(({ node }) => node)].map((node) => ({ node }));
}

/** How each line is printed among these. Without `detail`, as it is. A row that `isKnown` needs few of its words. */
export function printedLines(
  lines: Line[],
  detail: Detail | undefined,
  pass: Pass,
  isKnown: (line: Line) => boolean = () => false,
): Map<Line, Printed> {
  const textOf = (node: OutlineNode): string => (detail === "look" && node.short) || node.line;
  const printed = new Map<Line, Printed>(lines.map((line) => [line, { text: textOf(line.node) }]));
  if (!detail) return printed;
  for (const rows of listsIn(lines)) {
    const named = repeatedIn(rows, detail);
    if (named.length === 0 && detail === "snapshot") continue;
    const isAlways = rows.every(({ node }) => repeatableIn(node, detail).isSupersetOf(new Set(named)));
    const legend = {
      text:
        detail === "look"
          ? `(each row also has ${named.join(", ")}${isAlways ? "" : ", or what it shows instead"}: use NAME @ ROW)`
          : `(the refs that end each row are its ${named.join(", ")})`,
    };
    for (const line of rows) {
      const { head = "", parts = [] } = line.node.row ?? {};
      const own = parts.filter((part) => !named.includes(nameOfPart(part)));
      const needsRef = named.length > 0 && detail === "look" && !head.startsWith("@");
      const text = rowLine(
        needsRef ? `${refs.refresh(line.node.element, pass)} ${head}` : head,
        detail === "look" && isKnown(line) ? withShortText(line.node, own) : own,
        textOf,
        detail === "look",
      );
      const refOf = (name: string): string | undefined =>
        parts.find((part) => nameOfPart(part) === name)?.node.line.split(" ")[0];
      const ending = detail === "snapshot" ? named.map((name) => ` ${refOf(name)}`).join("") : "";
      printed.set(line, { text: text + ending, legend: named.length > 0 ? legend : undefined });
    }
  }
  return printed;
}
