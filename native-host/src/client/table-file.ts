import { stringify } from "csv-stringify/sync";
import type { TableResult } from "#protocol/commands/table.ts";
import { printable } from "#protocol/text.ts";
import { withoutFormula } from "./formula.ts";

/** A table as the CSV or JSON that the file's name asks for. */
export function tableFile({ columns, rows, total_rows, complete }: TableResult, path: string): string {
  if (/\.json$/i.test(path)) return `${printable(JSON.stringify({ columns, rows, total_rows, complete }))}\n`;
  const lines = columns.some(Boolean) ? [columns, ...rows] : rows;
  return stringify(
    lines.map((cells) => cells.map((cell) => printable(withoutFormula(cell)))),
    // An empty line would be no row. A spreadsheet may split at a semicolon or a tab, and find a formula after it.
    { quoted_empty: columns.length === 1, quoted_match: /[;\t]/ },
  );
}
