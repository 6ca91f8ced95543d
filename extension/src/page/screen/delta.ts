import { diffArrays } from "diff";

/** Past this many edits a full snapshot is as good, and the diff would be slow. */
const MAX_EDITS = 1000;

const MAX_GONE = 8;

const depthOf = (line: string): number => line.length - line.trimStart().length;
const refOf = (line: string): string | undefined => /^ *(@e\d+) /.exec(line)?.[1];
const trimmed = (line: string): string => line.trimStart();

/** Page text cannot contain a ref, because `escapeText` escapes it. */
export function refsIn(lines: string[]): string[] {
  return lines.flatMap((line) => line.match(/@e\d+/g) ?? []);
}

/**
 * What changed between two outlines: `+` for a new line, `-` for one that is gone, `~` for the new state or place of a
 * ref. A change inside a row is preceded by the row's first line, and a line that has moved says where to.
 * Returns `undefined` if too much has changed.
 */
export function deltaOf(before: string[], after: string[]): { lines: string[]; removedRefs: string[] } | undefined {
  const parts = diffArrays(before, after, {
    maxEditLength: MAX_EDITS,
    comparator: (a, b) => a === b || trimmed(a) === trimmed(b),
  });
  if (!parts) return undefined;
  const added = parts.flatMap((part) => (part.added ? part.value : []));
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  const [addedRefs, removedRefs] = [new Set(added.map(refOf)), new Set(removed.map(refOf))];
  const removedLines = new Set(removed.map(trimmed));
  const lines: string[] = [];
  let position = 0;
  let shownUpTo = 0;
  for (const { value, added: isAdded, removed: isRemoved } of parts) {
    const indent = value.reduce((least, line) => Math.min(least, depthOf(line)), Number.POSITIVE_INFINITY);
    if (isRemoved) {
      const gone = value.filter((line) => !refOf(line) || !addedRefs.has(refOf(line)));
      lines.push(...shortened(gone.map((line) => line.slice(indent))).map((line) => `- ${line}`));
      continue;
    }
    if (isAdded) {
      const movedAt = value.findIndex((line) => /[@"]/.test(line) && removedLines.has(trimmed(line)));
      const rowStart = rowStartIndex(after, position);
      if (movedAt < 0 && rowStart >= shownUpTo && !/ near "/.test(value[0] ?? ""))
        lines.splice(lastRunOfRemovals(lines), 0, `  ${trimmed(after[rowStart] ?? "")}`);
      for (const [index, line] of value.entries()) {
        const mark = refOf(line) && removedRefs.has(refOf(line)) ? "~" : "+";
        lines.push(`${mark} ${line.slice(indent)}${index === movedAt ? placeOf(after, position) : ""}`);
      }
      shownUpTo = position + value.length;
    }
    position += value.length;
  }
  const kept = new Set(refsIn(added));
  return { lines, removedRefs: refsIn(removed).filter((ref) => !kept.has(ref)) };
}

/** What is gone is of no more use, so a long run of it is told by its ends. */
function shortened(gone: string[]): string[] {
  if (gone.length <= MAX_GONE) return gone;
  return [...gone.slice(0, 3), `(${gone.length - 4} more lines)`, ...gone.slice(-1)];
}

/** Where the lines from `index` on are now, by the nearest ref or text before them. */
function placeOf(lines: string[], index: number): string {
  const above = lines.findLast((line, at) => at < index && /[@"]/.test(line));
  if (above === undefined) return " (moved to the start)";
  const text = /"(?:\\u.{4}|\\.|[^"\\]){0,60}/.exec(above)?.[0];
  return ` (moved after ${refsIn([above]).at(-1) ?? `${text}"`})`;
}

/** The index of the first line of the row that a line is in, or -1. */
function rowStartIndex(lines: string[], index: number): number {
  const depth = depthOf(lines[index] ?? "");
  const parent = lines.slice(Math.max(0, index - 30), index).findLastIndex((line) => depthOf(line) < depth);
  const at = Math.max(0, index - 30) + parent;
  return parent >= 0 && /^ *(?:listitem|row|group|article)$/.test(lines[at] ?? "") && at + 1 < index ? at + 1 : -1;
}

function lastRunOfRemovals(lines: string[]): number {
  return lines.findLastIndex((line) => !line.startsWith("-")) + 1;
}
