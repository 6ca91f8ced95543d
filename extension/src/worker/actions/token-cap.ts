import { plural } from "#protocol/text.ts";
import { estimateTokens } from "#protocol/tokens.ts";

export interface Lines {
  lines: string[];
  /** For each line, "1" if it is on screen. */
  onScreen: string;
}

export const depthOf = (line: string): number => line.length - line.trimStart().length;

/** Room for the lines that say what was left out. */
const NOTE_TOKENS = 45;

/**
 * Shows as many of the lines that are not yet `shown` as fit, and marks them. What is on screen comes first, then
 * what follows it, then what is above. `more` is the command that shows the rest.
 */
export function cap(
  { lines, onScreen }: Lines,
  shown: Uint8Array,
  maxTokens: number,
  more: string,
): { text: string; isComplete: boolean } {
  const isFirstPage = !shown.includes(1);
  const left = [...lines.keys()].filter((index) => !shown[index]);
  const parents = parentsOf(lines);
  const picked = new Set<number>();
  let room = maxTokens;
  const fitsWhole =
    maxTokens === 0 ||
    left.every((index) => {
      room -= estimateTokens(lines[index] ?? "") + 1;
      return room >= 0;
    });
  if (fitsWhole && isFirstPage) return { text: lines.join("\n"), isComplete: true };

  room = fitsWhole ? Number.POSITIVE_INFINITY : maxTokens - NOTE_TOKENS;
  const pick = (index: number): boolean => {
    const needed: number[] = [];
    for (let at = index; at >= 0 && !picked.has(at); at = parents[at] ?? -1) needed.push(at);
    const gap = picked.has(index - 1) || picked.has(index + 1) ? 0 : 6;
    const cost = needed.reduce((sum, at) => sum + estimateTokens(lines[at] ?? "") + 1, needed.length > 0 ? gap : 0);
    // One line is always shown, or a cursor could never get past a long one.
    if (cost > room && picked.size > 0) return false;
    room -= cost;
    for (const at of needed) picked.add(at);
    return true;
  };
  const isLeaf = (index: number): boolean => parents[index + 1] !== index;
  const visible = isFirstPage ? left.filter((index) => onScreen[index] === "1" && isLeaf(index)) : [];
  const start = visible[Math.floor(visible.length / 2)] ?? 0;
  [...visible, ...left.filter((index) => index >= start), ...left.filter((index) => index < start).reverse()].every(
    pick,
  );

  const out: string[] = [];
  let skipped = 0;
  for (const [index, line] of lines.entries()) {
    if (picked.has(index)) {
      if (skipped > 0) out.push(`… ${plural(skipped, "line")}`);
      out.push(line);
      skipped = 0;
    } else if (!shown[index]) skipped++;
  }
  for (const index of picked) shown[index] = 1;
  const rest = left.filter((index) => !shown[index]).length;
  if (rest > 0)
    out.push(
      `… ${rest} of ${plural(lines.length, "line")} left out; \`${more}\` shows more, \`find\` or \`--within\` narrows`,
    );
  return { text: out.join("\n"), isComplete: rest === 0 };
}

function parentsOf(lines: string[]): number[] {
  const lastAtDepth: number[] = [];
  return lines.map((line, index) => {
    const depth = depthOf(line);
    lastAtDepth[depth] = index;
    return lastAtDepth[depth - 1] ?? -1;
  });
}
