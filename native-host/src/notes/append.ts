import { extname } from "node:path";
import { parse } from "csv-parse/sync";
import type { ParamsOf } from "#protocol/command.ts";
import type { append } from "#protocol/commands/research.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { plural, printable, quote } from "#protocol/text.ts";
import { withoutFormula } from "../client/formula.ts";
import { writablePath } from "../client/writable.ts";
import { appendAtomically } from "./atomic-append.ts";

/** Checks a record against the start of its file, and gives it as it is to be written. */
type Format = (record: string, head: string) => string;

function jsonLine(record: string): string {
  try {
    JSON.parse(record);
  } catch (error) {
    throw new TabreinError(
      "invalid_params",
      `the record is not JSON: ${messageOf(error)}`,
      `give one value, such as '{"id":1}'`,
    );
  }
  // The text is kept and not serialized again, because a long number would lose digits. Replacing line breaks is safe,
  // since JSON has none inside a string.
  return printable(record.trim().replace(/[ \t]*[\r\n]\s*/g, " "));
}

/** A text that begins like a list of strings is meant as one, also when it has a mistake. */
function isJsonArray(record: string): boolean {
  try {
    return Array.isArray(JSON.parse(record));
  } catch {
    return /^\s*\[\s*".*\]\s*$/s.test(record);
  }
}

function cellsOf(record: string, delimiter: string): string[] {
  const hint = `quote a cell that has a comma or a quote, or give the cells as a JSON array: '["a","b"]'`;
  let rows: unknown[][];
  try {
    rows = isJsonArray(record) ? [JSON.parse(record)] : parse(record, { delimiter, bom: true });
  } catch (error) {
    throw new TabreinError("invalid_params", `the record is not a row: ${messageOf(error)}`, hint);
  }
  const [cells, another] = rows;
  if (!cells || another)
    throw new TabreinError("invalid_params", `the record has ${plural(rows.length, "row")}`, "append one at a time");
  return cells.map((cell) => (typeof cell === "string" ? cell : JSON.stringify(cell)));
}

function rowWith(delimiter: string): Format {
  return (record, head) => {
    const cells = cellsOf(record, delimiter);
    const [columns = cells] = parse(head, { delimiter, to: 1, relax_quotes: true, skip_empty_lines: true });
    if (columns.length !== cells.length)
      throw new TabreinError(
        "invalid_params",
        `the record has ${plural(cells.length, "cell")}, and the file's first row ${columns.length}`,
        `give one for each of ${quote(columns.join(delimiter), 200)}, with ${quote(delimiter)} between them`,
      );
    return cells
      .map((cell) => plainText(withoutFormula(cell)))
      .map((cell) => (/["\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell))
      .join(delimiter);
  };
}

export function plainText(text: string): string {
  return printable(text.replace(/\r\n/g, "\n").replace(/\n+$/, ""));
}

const FORMATS: Record<string, Format> = {
  ".jsonl": jsonLine,
  ".ndjson": jsonLine,
  ".csv": rowWith(","),
  ".tsv": rowWith("\t"),
  ".log": plainText,
  ".txt": plainText,
  ".md": plainText,
};

export function checkRecord(text: string, what: string): void {
  if (text.trim() === "") throw new TabreinError("invalid_params", `the ${what} is empty`, "give its text");
  if (Buffer.byteLength(text) > LIMITS.recordBytes)
    throw new TabreinError("limit_exceeded", `the ${what} has more than ${LIMITS.recordBytes} bytes`, "split it");
}

export async function appendRecord(
  { file, record }: ParamsOf<typeof append>,
  workspace: string,
): Promise<{ path: string }> {
  checkRecord(record, "record");
  const path = writablePath(file, workspace);
  const format = FORMATS[extname(path).toLowerCase()];
  if (!format)
    throw new TabreinError(
      "permission_denied",
      `${quote(file, 200)} may be code or configuration`,
      `append writes only ${Object.keys(FORMATS).join(", ")} files`,
    );
  await appendAtomically(path, (head) => format(record, head));
  return { path };
}
