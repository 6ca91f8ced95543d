import { diffArrays } from "diff";

/** Past this many edits a full snapshot is as good, and the diff would be slow. */
const MAX_EDITS = 1000;

const depthOf = (line: string): number => line.length - line.trimStart().length;
const refOf = (line: string): string | undefined => /^ *(@e\d+) /.exec(line)?.[1];

/** Page text cannot contain a ref, because `escapeText` escapes it. */
export function refsIn(lines: string[]): string[] {
  return lines.flatMap((line) => line.match(/@e\d+/g) ?? []);
}

/**
 * What changed between two outlines: `+` for a new line, `-` for one that is gone, `~` for the new state of a ref. A
 * change inside a row is preceded by the row's first line. Returns `undefined` if too much has changed.
 */
export function deltaOf(before: string[], after: string[]): { lines: string[]; removedRefs: string[] } | undefined {
  const parts = diffArrays(before, after, {
    maxEditLength: MAX_EDITS,
    comparator: (a, b) => a === b || a.trimStart() === b.trimStart(),
  });
  if (!parts) return undefined;
  const added = new Set(parts.flatMap((part) => (part.added ? part.value.map(refOf) : [])));
  const removed = new Map(
    parts.flatMap((part) => (part.removed ? part.value.map((line) => [refOf(line), line.trimStart()] as const) : [])),
  );
  const lines: string[] = [];
  let position = 0;
  let shownUpTo = 0;
  for (const { value, added: isAdded, removed: isRemoved } of parts) {
    const indent = value.reduce((least, line) => Math.min(least, depthOf(line)), Number.POSITIVE_INFINITY);
    if (isRemoved)
      lines.push(
        ...value.filter((line) => !(refOf(line) && added.has(refOf(line)))).map((line) => `- ${line.slice(indent)}`),
      );
    else if (isAdded) {
      const rowStart = rowStartIndex(after, position);
      if (rowStart >= shownUpTo && !/ near "/.test(value[0] ?? ""))
        lines.splice(lastRunOfRemovals(lines), 0, `  ${after[rowStart]?.trimStart()}`);
      const mark = (line: string): string =>
        refOf(line) && removed.has(refOf(line)) && removed.get(refOf(line)) !== line.trimStart() ? "~" : "+";
      lines.push(...value.map((line) => `${mark(line)} ${line.slice(indent)}`));
      shownUpTo = position + value.length;
    }
    if (!isRemoved) position += value.length;
  }
  const kept = new Set(refsIn(parts.flatMap((part) => (part.added ? part.value : []))));
  return {
    lines,
    removedRefs: refsIn(parts.flatMap((part) => (part.removed ? part.value : []))).filter((ref) => !kept.has(ref)),
  };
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
