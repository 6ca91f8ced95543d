/** The texts of a list's rows, by which it can be told later whether a row was like another. It keeps no element alive. */
import { type Pass, perPass } from "../../dom/pass.ts";
import { type Piece, piecesOf } from "../../structure/pieces.ts";

export interface ListIndex {
  /** For each text and each key, the places of the rows that have it. */
  rowsWith: Map<string, number[]>;
  /** All of each row's texts, and its key. */
  contents: string[][];
}

/** The row's `data-` ids, and where its first link leads. */
export const keyOf = perPass((row: Element): string => {
  const ids = row.getAttributeNames().filter((name) => /^data-(?:(?!test)[a-z]+-)?(?:id|key|uuid)$/.test(name));
  const link = row.querySelector("a[href]:not([href^='#'],[href^='javascript:'],[role=menuitem])");
  return [...ids.map((name) => row.getAttribute(name)), link?.getAttribute("href")].join(" ").trim();
});

function indexOf(rows: { pieces: Piece[]; key: string }[]): ListIndex {
  const contents = rows.map(({ pieces, key }) => textsOf(pieces, key));
  const rowsWith = new Map<string, number[]>();
  for (const [place, texts] of contents.entries())
    for (const text of new Set(texts)) {
      if (!rowsWith.has(text)) rowsWith.set(text, []);
      rowsWith.get(text)?.push(place);
    }
  return { rowsWith, contents };
}

export const indexOfList = perPass(
  (rows: Element[], pass: Pass): ListIndex =>
    indexOf(rows.map((row) => ({ pieces: piecesOf(row, pass), key: keyOf(row, pass) }))),
);

export const indexOfFlatList = perPass(
  (rows: Piece[][]): ListIndex => indexOf(rows.map((pieces) => ({ pieces, key: "" }))),
);

export function textsOf(pieces: Pick<Piece, "text">[], key: string): string[] {
  return [...pieces.map(({ text }) => text), ...(key ? [`key ${key}`] : [])];
}

/** The contents of the rows that have all of these texts. */
export function rowsWithAll({ rowsWith, contents }: ListIndex, texts: string[]): string[][] {
  const [rarest = [...contents.keys()]] = texts
    .map((text) => rowsWith.get(text) ?? [])
    .sort((a, b) => a.length - b.length);
  return rarest.map((place) => contents[place] ?? []).filter((row) => texts.every((text) => row.includes(text)));
}

/** Whether a row with these texts has a twin that nothing tells from it. */
export function hasTwin(list: ListIndex | undefined, pieces: Pick<Piece, "text">[], key: string): boolean {
  if (!list) return false;
  const alike = rowsWithAll(list, textsOf(pieces, key));
  const shortest = Math.min(...alike.map(({ length }) => length));
  return alike.filter(({ length }) => length === shortest).length > 1;
}
