import { stringify } from "csv-stringify/sync";
import type { TableResult } from "#protocol/commands/table.ts";
import { isRecord } from "#protocol/messages.ts";
import { printable } from "#protocol/text.ts";
import { withoutFormula } from "./formula.ts";

/** A table as the CSV or JSON that the file's name asks for. */
export function tableFile({ columns, rows, total_rows, complete }: TableResult, path: string): string {
  return isJson(path) ? json({ columns, rows, total_rows, complete }) : csv(columns, rows);
}

/** A script's value. As CSV, each item of a list is a row, and the keys of objects are its columns. */
export function valueFile(value: unknown, path: string): string {
  if (isJson(path)) return json(value ?? null);
  const items = Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
  const columns = items.every(isRecord) ? [...new Set(items.flatMap(Object.keys))] : [];
  const cellOf = (cell: unknown): string =>
    typeof cell === "object" && cell ? JSON.stringify(cell) : String(cell ?? "");
  const cellsOf = (item: unknown): unknown[] =>
    columns.length > 0 && isRecord(item)
      ? columns.map((key) => (Object.hasOwn(item, key) ? item[key] : ""))
      : Array.isArray(item)
        ? item
        : [item];
  return csv(
    columns,
    items.map((item) => cellsOf(item).map(cellOf)),
  );
}

const isJson = (path: string): boolean => /\.json$/i.test(path);

const json = (value: unknown): string => `${printable(JSON.stringify(value))}\n`;

function csv(columns: string[], rows: string[][]): string {
  const lines = columns.some(Boolean) ? [columns, ...rows] : rows;
  return stringify(
    lines.map((cells) => cells.map((cell) => printable(withoutFormula(cell)))),
    // An empty line would be no row. A spreadsheet may split at a semicolon or a tab, and find a formula after it.
    { quoted_empty: lines[0]?.length === 1, quoted_match: /[;\t]/ },
  );
}
