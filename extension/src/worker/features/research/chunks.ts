export const CHUNK_LENGTH = 6000;

/** A line of Markdown, or a part of a very long one, with what stood before it. */
export interface TextLine {
  text: string;
  /** Two line feeds before a new block, one inside a block, and none inside a line. */
  before: string;
}

export function linesOfMarkdown(markdown: string, length: number = CHUNK_LENGTH): TextLine[] {
  const strips: TextLine[] = [];
  const atSpaces = new RegExp(
    `[\\s\\S]{1,${length}}$|[\\s\\S]{${Math.ceil(length / 2)},${length - 1}}[\\s。]|[\\s\\S]{1,${length}}`,
    "gu",
  );
  let before = "";
  let fence: string | undefined;
  for (const line of markdown.split("\n")) {
    // A blank line in code is part of the code.
    if (line.trim() === "" && !fence) {
      before = "\n\n";
      continue;
    }
    const marker = /^[\s>]*(?:[-*] +|\d+\. +)?(`{3,})/.exec(line)?.[1];
    fence = fence ? (marker?.startsWith(fence) ? undefined : fence) : marker;
    (line.length > length ? (line.match(atSpaces) ?? []) : [line]).forEach((text, index) => {
      strips.push({ text, before: index > 0 ? "" : before });
    });
    before = "\n";
  }
  return strips;
}

/** Every line once, in order. A block is cut only when it is longer than a chunk, and a heading stays with what it heads. */
export function inChunks<Each extends TextLine>(strips: Each[], length: number = CHUNK_LENGTH): Each[][] {
  const sizeOf = (some: Each[]): number => some.reduce((sum, { text, before }) => sum + text.length + before.length, 0);
  const blocks: Each[][] = [];
  strips.forEach((strip, index) => {
    if (index === 0 || (strip.before === "\n\n" && !/^#{1,6} /.test(strips[index - 1]?.text ?? ""))) blocks.push([]);
    blocks.at(-1)?.push(strip);
  });
  const chunks: Each[][] = [[]];
  let size = 0;
  for (const unit of blocks.flatMap((block) => (sizeOf(block) > length ? block.map((strip) => [strip]) : [block]))) {
    if (size > 0 && size + sizeOf(unit) > length) {
      chunks.push([]);
      size = 0;
    }
    chunks.at(-1)?.push(...unit);
    size += sizeOf(unit);
  }
  return chunks;
}

export function textOf(chunk: TextLine[]): string {
  return chunk.map(({ text, before }, index) => (index > 0 ? before : "") + text).join("");
}
