import { LIMITS } from "#protocol/limits.ts";
import type { DrawnCell, DrawnRow } from "../../../common/table-view.ts";

/** Cells whose positions differ by at most this many pixels are in one column. */
const SAME_COLUMN = 3;

/** The cells of one row by their column, from all views in which it was drawn. */
export type Cells = Map<number, Pick<DrawnCell, "text" | "span">>;

const lengthOf = (cells: Cells): number => cells.values().reduce((sum, { text }) => sum + text.length + 1, 0);

/** The rows that have been read so far, and how they line up in columns. */
export class Sheet {
  readonly header: Cells[] = [];
  readonly rows: Cells[] = [];
  /** For a table that draws only some of its columns and does not number them. */
  isByPosition = false;
  readonly #maxRows: number;
  readonly #positions: number[] = [];
  readonly #slots = new Map<string | undefined, number>();
  #characters = 0;

  constructor(maxRows: number) {
    this.#maxRows = maxRows;
  }

  /** How many more rows to read. One more than is given shows that there are more. */
  get room(): number {
    return this.#characters > LIMITS.tableCharacters ? 0 : Math.max(0, this.#maxRows + 1 - this.rows.length);
  }

  /** Adds what is drawn of a row to what is known of it. */
  merge(row: DrawnRow, known: Cells = new Map()): Cells {
    for (const { column, slot, span, left, text } of row.cells) {
      if (slot !== undefined && !this.#slots.has(slot)) this.#slots.set(slot, this.#slots.size);
      const key = this.#slots.get(slot) ?? (this.isByPosition ? this.#columnAt(left) : column);
      if (text !== "" || !known.has(key)) known.set(key, { text, span: this.isByPosition ? 1 : span });
    }
    return known;
  }

  mergeHeader(rows: DrawnRow[]): void {
    for (const [index, row] of rows.entries()) this.header[index] = this.merge(row, this.header[index]);
  }

  add(rows: Cells[]): void {
    for (const cells of rows) {
      this.rows.push(cells);
      this.#characters += lengthOf(cells);
    }
  }

  remove(start: number, count: number): void {
    for (const cells of this.rows.splice(start, count)) this.#characters -= lengthOf(cells);
  }

  /** Columns and rows of equal length, within the limits. `cut` names the limit that left something out. */
  toTable(): { columns: string[]; rows: string[][]; width: number; cut?: "rows" | "columns" | "characters" } {
    const allKeys = this.#columnKeys();
    const keys = allKeys.slice(0, LIMITS.tableColumns);
    const rows: string[][] = [];
    let characters = 0;
    for (const cells of this.rows.slice(0, this.#maxRows)) {
      const row = keys.map((key) => cells.get(key)?.text ?? "");
      characters += lengthOf(cells) + Math.max(0, keys.length - cells.size);
      if (characters > LIMITS.tableCharacters) break;
      rows.push(row);
    }
    const cutRows = rows.length === this.#maxRows ? "rows" : "characters";
    return {
      columns: keys.map((key) => this.#nameOf(key)),
      rows,
      width: allKeys.length,
      cut: rows.length < this.rows.length ? cutRows : keys.length < allKeys.length ? "columns" : undefined,
    };
  }

  #columnAt(left: number): number {
    const known = this.#positions.find((position) => Math.abs(position - left) <= SAME_COLUMN);
    if (known === undefined) this.#positions.push(left);
    return known ?? left;
  }

  /** A column is where a cell starts. An empty heading with nothing below it only makes room for a scroll bar. */
  #columnKeys(): number[] {
    const keys = new Set<number>();
    for (const cells of [...this.header, ...this.rows]) {
      const countsIfEmpty = !this.isByPosition && (this.rows.length === 0 || !this.header.includes(cells));
      for (const [key, { text }] of cells) if (text !== "" || countsIfEmpty) keys.add(key);
    }
    return [...keys].sort((a, b) => a - b);
  }

  /** The headings above a column, from the top down. */
  #nameOf(column: number): string {
    const texts = this.header.map(
      (cells) =>
        cells
          .entries()
          .find(([key, { span }]) => key <= column && column < key + span && (key === column || span > 1))?.[1].text,
    );
    return [...new Set(texts)].filter(Boolean).join(" / ").replaceAll("\n", " ");
  }
}
