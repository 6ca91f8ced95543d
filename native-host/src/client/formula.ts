/** A sign starts a formula, unless only a number follows it. */
const FORMULA = /^\s*(?:[=@]|[+-](?![\d.,]*(?:e[+-]?\d+)?%?$))/i;

/** A cell for a CSV file, with a `'` before it if a spreadsheet would run it. */
export function withoutFormula(cell: string): string {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}
