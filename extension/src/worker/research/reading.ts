import { inChunks, linesOfMarkdown, type TextLine } from "#protocol/chunks.ts";
import { TabreinError } from "#protocol/errors.ts";
import { plural } from "#protocol/text.ts";
import { FRAME_MARK, type PageArgs, type PageValue } from "../../common/page-api.ts";
import type { Frame } from "../browser/frame.ts";
import { CHILD_FRAME_MS } from "../browser/frames.ts";
import { loadHeavy } from "../browser/heavy-parts.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { samePlaces } from "./same-places.ts";

export interface Line extends TextLine {
  /** Its text without what changes when the page draws it anew. */
  key: string;
  isRead: boolean;
}

/** The page with the text of its frames in place. */
export async function markdownOf(
  frame: Frame,
  view: PageArgs<"read">["view"],
  context: PageContext,
): Promise<PageValue<"read">> {
  const { tab, progress } = context;
  await loadHeavy("markdown", frame, context);
  const page = await frame.ask("read", { view }, progress);
  const inner: string[] = [];
  for (const slot of page.frames) {
    const child = await tab.frames.child(frame, slot, progress);
    const theirs =
      child &&
      (await progress.briefly(CHILD_FRAME_MS * 5, (brief) =>
        markdownOf(child, "page", { ...context, progress: brief }),
      ));
    inner.push(theirs?.markdown ?? "(a frame that cannot be read)");
  }
  return {
    ...page,
    markdown: page.markdown.replace(new RegExp(`${FRAME_MARK}(\\d+)`, "g"), (_, index) => inner[index] ?? ""),
  };
}

/**
 * The lines of the page as it is now, each marked if it was read before. `history` comes back with them merged in,
 * since a list that scrolls drops its old rows and may bring them back.
 */
export function catchUpWith(history: Line[], markdown: string): { lines: Line[]; history: Line[] } {
  const lines = linesOfMarkdown(markdown).map((strip) => ({
    ...strip,
    key: strip.text.replace(/\(@e\d+\)|^[\s>]*(?:\d+\. )?/g, ""),
    isRead: false,
  }));
  const merged: Line[] = [];
  let [next, taken] = [0, 0];
  for (const [was, is] of [...samePlaces(keysOf(history), keysOf(lines)), [history.length, lines.length] as const]) {
    for (const line of history.slice(next, was)) if (line.isRead) merged.push(line);
    next = was + 1;
    for (; taken <= is && taken < lines.length; taken++) merged.push(lines[taken] as Line);
    Object.assign(lines[is] ?? {}, { isRead: history[was]?.isRead });
  }
  return { lines, history: merged };
}

const keysOf = (lines: Line[]): string[] => lines.map(({ key }) => key);

export function chunkOf<Each extends TextLine>(strips: Each[], number: number): { chunk: Each[]; chunks: number } {
  const chunks = inChunks(strips);
  const chunk = chunks[number - 1];
  if (!chunk)
    throw new TabreinError(
      "invalid_params",
      `there is no chunk ${number}: the text has ${plural(chunks.length, "chunk")}`,
      "you have read it all; the next page, if any, was named with the last one",
    );
  return { chunk, chunks: chunks.length };
}
