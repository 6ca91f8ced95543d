import Papa from "papaparse";
import { TabreinError } from "#protocol/errors.ts";
import { SEP_LINE } from "../client/input-rows.ts";

/** One way to split a table's file. */
export interface Layout {
  delimiter: string;
  /** The cells of its first row. */
  columns: string[];
  /** Whether every row ends with a delimiter, as some exports write them. */
  hasTrailingDelimiter: boolean;
}

/** Empty lines, comments, and a title with an empty row below it. */
const ABOVE_THE_TABLE = /^(?:[ \t]*\n|# .*\n|[^,;\s][^,;\t\n]*[,;\t]*\n[,;\t ]*\n)+(?=.*\S)/;

/** A few rows suffice, and the last one of a long head is cut off. */
const SAMPLE = { preview: 10, newline: "\n", skipEmptyLines: true } as const;

/** Those of the delimiters that the parser would guess if it knew no other, or else the first of them. */
export function delimitersOf(table: string, delimiters: string[]): string[] {
  const readings = delimiters.flatMap((delimiter) => {
    const { errors, data } = Papa.parse<string[]>(table, { ...SAMPLE, delimitersToGuess: [delimiter] });
    const [cells = []] = data;
    const fits = cells.length > 1 && !errors.some(({ type, row }) => type === "Delimiter" || row === 0);
    return fits ? { delimiter, splitsQuotes: cells.some((cell) => cell.includes('"')) } : [];
  });
  const whole = readings.filter(({ splitsQuotes }) => !splitsQuotes);
  const fitting = (whole.length > 0 ? whole : readings).map(({ delimiter }) => delimiter);
  return fitting.length > 0 ? fitting : delimiters.slice(0, 1);
}

/** The ways in which the start of a file can be split, given the delimiters that its kind may have. */
export function layoutsOf(head: string, delimiters: string[]): Layout[] {
  const text = head.replace(/\r\n?/g, "\n");
  const named = SEP_LINE.exec(text)?.[1];
  const table = text.replace(SEP_LINE, "").replace(ABOVE_THE_TABLE, "").replace(/^\s+$/, "");
  return (named ? [named] : delimitersOf(table, delimiters)).map((delimiter) => {
    const { data: rows, errors } = Papa.parse<string[]>(table, { ...SAMPLE, delimiter });
    if (errors.some(({ code, row }) => code === "MissingQuotes" && row === 0))
      throw new TabreinError(
        "invalid_params",
        "the file's first row has a quote that is not closed",
        "close it there, or name a new file",
      );
    const hasTrailingDelimiter = rows.length > 1 && rows.every((row) => row.at(-1) === "");
    return { delimiter, columns: rows[0] ?? [], hasTrailingDelimiter };
  });
}
