type Pair = readonly [was: number, is: number];

/** The position of each line that occurs once. */
function singles(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return new Map([...places].filter(([, index]) => index >= 0));
}

interface Chain {
  pair: Pair;
  length: number;
  before: Chain | undefined;
}

/**
 * Those of the pairs, which are in the older text's order, that are in the newer one's too and have the most text. A few
 * names that come again in a feed must not outweigh the post at which two readings overlap.
 */
function longestInOrder(pairs: Pair[], newer: string[]): Pair[] {
  // A Fenwick tree of the longest chain that ends before each place of the newer text.
  const tree: (Chain | undefined)[] = [];
  const longer = (a: Chain | undefined, b: Chain | undefined): Chain | undefined =>
    (b?.length ?? 0) > (a?.length ?? 0) ? b : a;
  const longestBefore = (place: number): Chain | undefined =>
    place > 0 ? longer(tree[place], longestBefore(place & (place - 1))) : undefined;
  for (const pair of pairs) {
    const [, is] = pair;
    const before = longestBefore(is);
    const chain = { pair, before, length: (before?.length ?? 0) + (newer[is]?.length ?? 0) + 1 };
    for (let place = is + 1; place <= newer.length; place += place & -place) tree[place] = longer(tree[place], chain);
  }
  const inOrder: Pair[] = [];
  for (let chain = longestBefore(newer.length); chain; chain = chain.before) inOrder.push(chain.pair);
  return inOrder.reverse();
}

/**
 * Which lines of two texts are the same lines, in order. One that repeats, such as "Thanks!", counts only next to one
 * that does not: a plain diff would pair each new "Thanks!" with an old one, and it would never be read.
 */
export function matchingLines(older: string[], newer: string[]): Pair[] {
  const [wasAt, isAt] = [singles(older), singles(newer)];
  const shared = [...wasAt].flatMap(([line, was]): Pair[] => {
    const is = isAt.get(line);
    return is === undefined ? [] : [[was, is]];
  });
  const anchors = longestInOrder(shared, newer);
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
