/** The part of the page that belongs to a table without being its rows: where its pager and its count are. */
import { roleOf } from "../../aria/roles.ts";
import { boxOf, type Pass } from "../../dom/pass.ts";
import { contains, parentOf } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { shownRows } from "./rows.ts";
import { cellsOf, displayedChildren, isTable, markedRowsOf, type Table } from "./structure.ts";

/** No more elements than this are looked at on each side. */
const MAX_ELEMENTS = 400;

export type Surroundings = Record<"before" | "after", Element[]>;

/** Each side is in the order of the document, and ends at the next heading or table. */
export function surroundingsOf(table: Table, pass: Pass): Surroundings {
  const { header, body } = shownRows(table, pass);
  // A pager may be in a row of one cell, at either end.
  const isData = ({ elements }: (typeof body)[number], index: number): boolean =>
    (index > 0 && index < body.length - 1) || cellsOf(elements[0], pass).length > 1 || !hasColumns;
  const hasColumns = [...header, ...body.slice(0, 3)].some(({ elements }) => cellsOf(elements[0], pass).length > 1);
  const rows = new Set([...header, ...body.filter(isData)].flatMap(({ elements }) => elements));
  const partsOf = (root: Element): Element[] => {
    const parts: Element[] = [];
    const add = (element: Element): void => {
      if (parts.length >= MAX_ELEMENTS || rows.has(element)) return;
      parts.push(element);
      for (const child of displayedChildren(element, pass)) add(child);
    };
    add(root);
    return parts;
  };
  const isOtherTable = (part: Element): boolean => isTable(part) && markedRowsOf(part, pass).length > 1;
  const isHeading = (part: Element): boolean => roleOf(part) === "heading" && isVisibleToUser(part, pass);

  const before: Element[] = [];
  for (const siblings of siblingsOutward(table[0], "before", pass)) {
    const level: Element[] = [];
    let end: "table" | "heading" | undefined;
    for (const sibling of siblings) {
      const parts = partsOf(sibling);
      end = parts.some(isOtherTable) ? "table" : parts.some(isHeading) ? "heading" : undefined;
      if (end !== "table") level.unshift(...parts);
      if (end || level.length >= MAX_ELEMENTS) break;
    }
    // What lies between two tables is the upper one's.
    if (end !== "table") before.unshift(...level);
    if (end || before.length >= MAX_ELEMENTS) break;
  }

  const after = table.flatMap(partsOf).filter((part) => !table.some((own) => own === part));
  for (const sibling of siblingsOutward(table.at(-1) ?? table[0], "after", pass)
    .toArray()
    .flat()) {
    const parts = partsOf(sibling);
    const end = parts.findIndex(isHeading);
    if (parts.some(isOtherTable) || after.length >= MAX_ELEMENTS) break;
    // A column beside the table may come between it and its pager.
    if (end >= 0 && isBeside(sibling, table[0], pass)) continue;
    after.push(...(end < 0 ? parts : parts.slice(1, end).filter((part) => !contains(part, parts[end] ?? null))));
    if (end >= 0) break;
  }
  return { before, after };
}

function isBeside(element: Element, table: Element, pass: Pass): boolean {
  const [box, { left, right }] = [boxOf(element, pass), boxOf(table, pass)];
  return box.left >= right || box.right <= left;
}

/** The siblings on one side of the element, the nearest first, and then those of each of its ancestors. */
function* siblingsOutward(start: Element, side: keyof Surroundings, pass: Pass): Generator<Element[]> {
  for (let inner = start, outer = parentOf(start); outer; inner = outer, outer = parentOf(outer)) {
    const siblings = displayedChildren(outer, pass);
    const place = siblings.indexOf(inner);
    yield side === "after" ? siblings.slice(place + 1) : siblings.slice(0, place).reverse();
    if (/dialog$/.test(roleOf(outer))) return;
  }
}
