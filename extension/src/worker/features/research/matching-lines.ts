import { diffArrays } from "diff";

type Pair = readonly [was: number, is: number];

/** The position of each line that occurs once. */
function singles(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return new Map([...places].filter(([, index]) => index >= 0));
}

/**
 * Which lines of two texts are the same lines, in order. One that repeats, such as "Thanks!", counts only next to one
 * that does not: a plain diff would pair each new "Thanks!" with an old one, and it would never be read.
 */
export function matchingLines(older: string[], newer: string[]): Pair[] {
  const [wasAt, isAt] = [singles(older), singles(newer)];
  const shared = (of: Map<string, number>): string[] =>
    [...of.keys()].filter((line) => wasAt.has(line) && isAt.has(line));
  const anchors = (diffArrays(shared(wasAt), shared(isAt), { timeout: 2000 }) ?? [])
    .flatMap(({ added, removed, value }) => (added || removed ? [] : value))
    .map((line): Pair => [wasAt.get(line) ?? 0, isAt.get(line) ?? 0]);
  const pairs: Pair[] = [];
  let [was, is] = [0, 0];
  for (const [wasEnd, isEnd] of [...anchors, [older.length, newer.length] as const]) {
    while (was < wasEnd && is < isEnd && older[was] === newer[is]) pairs.push([was++, is++]);
    let back = 0;
    while (was + back < wasEnd && is + back < isEnd && older[wasEnd - back - 1] === newer[isEnd - back - 1]) back++;
    for (; back >= 0; back--) pairs.push([wasEnd - back, isEnd - back]);
    [was, is] = [wasEnd + 1, isEnd + 1];
  }
  return pairs.slice(0, -1);
}
