/** Reads the rows for `run --input` and `flow run --each`. */
import Papa from "papaparse";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { plural, quote } from "#protocol/text.ts";
import { readTextFile } from "./text-file.ts";

/** Excel's way to name the delimiter. */
export const SEP_LINE = /^"?sep=(.)"?[,;\t]*\n/i;

/** The value of a .json file, or one object for each row of a .csv file. */
export function readInput(path: string): unknown {
  if (!/\.(?:csv|tsv|json)$/i.test(path))
    throw new TabreinError(
      "invalid_params",
      `${quote(path, 200)} is no .csv or .json file`,
      'save it as "CSV UTF-8", with .csv at the end of its name',
    );
  const text = readTextFile(path, "input", LIMITS.inputBytes);
  const invalid = (problem: string, hint: string): TabreinError =>
    new TabreinError("invalid_params", `${path}: ${problem}`, hint, { file: path });
  if (!/\.json$/i.test(path)) return rowsOf(text, invalid);
  try {
    return JSON.parse(text, keepingLongNumbers);
  } catch (error) {
    throw invalid(
      `it is not JSON: ${messageOf(error)}`,
      "JSON has straight double quotes, no comments, and no comma before ] or }",
    );
  }
}

/** An id that has more digits than a number can hold stays as it was written. */
function keepingLongNumbers(_: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value;
}

function rowsOf(file: string, invalid: (problem: string, hint: string) => TabreinError): Record<string, string>[] {
  const text = file.replace(SEP_LINE, "").replace(/^[\s,;]*\n/, "");
  // The names of the columns tell the delimiter more surely than cells do, in which all of them may occur.
  const [heading = ""] = text.split("\n", 1);
  if (heading.trim() === "") throw invalid("the file is empty", "begin it with a name for each column");
  const mark = SEP_LINE.exec(file)?.[1] ?? Papa.parse(heading, { delimitersToGuess: [",", ";", "\t"] }).meta.delimiter;
  const [, ...later] = heading.split(mark);
  // People who type a file put a space after each.
  const delimiter = later[0] && later.every((name) => name.startsWith(" ")) ? `${mark} ` : mark;
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n", skipEmptyLines: "greedy" });
  const [names = [], ...rows] = data;
  if (errors[0])
    throw invalid(
      "a quote is not closed, or has text after it",
      'put the whole cell in quotes, and write a quote in it as ""',
    );
  if (rows.length > LIMITS.inputRows)
    throw new TabreinError("limit_exceeded", `the input has more than ${LIMITS.inputRows} rows`, "split it");
  const columns = names.map((name) => name.trim().normalize());
  const twice = columns.find((name, at) => name !== "" && columns.indexOf(name) !== at);
  if (twice !== undefined) throw invalid(`two columns are called ${quote(twice, 40)}`, "rename one");
  const named = columns.filter(Boolean).length;
  return rows.map((cells, index) => {
    const isLong = cells.some((cell, at) => !columns[at] && cell.trim() !== "");
    if (isLong || cells.length <= columns.findLastIndex(Boolean))
      throw invalid(
        `row ${index + 1} has ${isLong ? "a cell that no column names" : plural(cells.length, "cell")}, and the first line names ${plural(named, "column")}`,
        `begin the file with a name for each column, and put a cell that has ${quote(delimiter)} in it in quotes`,
      );
    return Object.fromEntries(columns.flatMap((name, at) => (name ? [[name, cells[at] ?? ""]] : [])));
  });
}
