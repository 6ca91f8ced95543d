/** The lines of a result's text. Empty ones are left out. */
export type Lines = (string | false | null | undefined)[];

export function orElse(lines: string[], none: string): string[] {
  return lines.length > 0 ? lines : [none];
}
