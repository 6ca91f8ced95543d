import { type ErrorCode, TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { plural, quote } from "#protocol/text.ts";
import { FRAME_MARK, type PageArgs, type PageValue, type UndrawnList } from "../../../common/page-api.ts";
import type { TabContext } from "../../actions/context.ts";
import { allFrames, type FrameTree, walkFrames } from "../../actions/frame-walk.ts";
import { partOfPage, takeStep } from "../../actions/locate.ts";
import type { Frame } from "../../cdp/frame.ts";
import { loadLazyScript } from "../../cdp/lazy-scripts.ts";
import { isReadOnly } from "../../policy/session-limits.ts";
import { inChunks, linesOfMarkdown, type TextLine } from "./chunks.ts";
import { matchingLines } from "./matching-lines.ts";
import { readPdf } from "./pdf.ts";

export interface Line extends TextLine {
  /** Its text without what changes when the page draws it anew. */
  key: string;
  isRead: boolean;
}

const PDF_REFUSALS: ErrorCode[] = ["unsupported", "limit_exceeded", "navigation_failed"];

type Page = PageValue<"read">;
type View = PageArgs<"read">["view"];

const argsFor = ({ site }: Frame, view: View, { session }: TabContext): PageArgs<"read"> => ({
  view,
  readOnly: isReadOnly(session.limits, site),
});

async function readFrame(frame: Frame, view: View, context: TabContext): Promise<Page> {
  const pdfUrl = await frame.read("pdfUrl", null, context.progress);
  if (pdfUrl) return readPdf(pdfUrl, frame, context);
  await loadLazyScript("markdown", context.tab.id, frame, context.progress);
  return frame.read("read", argsFor(frame, view, context), context.progress);
}

/** A PDF that is refused leaves the page around it readable. */
async function readInnerFrame(frame: Frame, context: TabContext): Promise<Page> {
  try {
    return await readFrame(frame, "page", context);
  } catch (error) {
    if (!(error instanceof TabreinError) || !(PDF_REFUSALS.includes(error.code) || error.data.reason === "action_url"))
      throw error;
    context.lease.report("notes", `${error.message}; ${error.hint}`);
    return {
      markdown: "(a PDF that cannot be read)",
      view: "page",
      leftOut: 0,
      undrawn: [],
      frames: [],
      title: "",
      url: "",
      nextPage: null,
    };
  }
}

async function readPart(within: Target, view: View, context: TabContext): Promise<{ frame: Frame; page: Page }> {
  const as = view === "auto" ? "page" : view;
  for (;;) {
    const { frame, value } = await takeStep(context, within, "read", (inner) => argsFor(inner, as, context));
    if (value) return { frame, page: value };
    await loadLazyScript("markdown", context.tab.id, frame, context.progress);
  }
}

/** The page, or a part of it, with the text of its frames in place. */
export async function markdownOf(
  main: Frame,
  { view, within }: { view: View; within?: Target },
  context: TabContext,
): Promise<Page> {
  const { frame, page } = within
    ? await readPart(await partOfPage(within, context), view, context)
    : { frame: main, page: await readFrame(main, view, context) };
  const tree = await walkFrames(
    frame,
    page,
    {
      framesIn: ({ frames }) => frames,
      visit: (inner, progress) => readInnerFrame(inner, { ...context, progress }),
    },
    context,
  );
  return { ...page, markdown: joinFrames(tree), undrawn: allFrames(tree).flatMap(({ answer }) => answer.undrawn) };
}

function joinFrames({ answer, children }: FrameTree<PageValue<"read">>): string {
  return answer.markdown.replace(new RegExp(`${FRAME_MARK}(\\d+)`, "g"), (_, index) => {
    const child = children[index];
    return child ? joinFrames(child) : "(a frame that cannot be read)";
  });
}

/** Says that the text is only a part, and how to get the rest. */
export function undrawnNote(lists: UndrawnList[]): string | undefined {
  const list = lists.find(({ below }) => below) ?? lists[0];
  if (!list) return undefined;
  const scroll = (direction: string): string =>
    `\`${["scroll", list.area && quote(list.area), direction].filter(Boolean).join(" ")}\``;
  const [up, down] = [scroll("--direction up"), scroll("--direction down")];
  const way = list.below
    ? `more is below${list.above ? " and above" : ""}: repeat ${down} and \`read --new\` until the end`
    : `this is its end, and earlier items are above: ${up} and \`read --new\` get any that you have not read`;
  return `this is not all: a list draws only the items near the view; ${way}`;
}

/**
 * The lines of the page as it is now, each marked if it was read before. `history` comes back with them merged in,
 * since a list that scrolls drops its old rows and may bring them back.
 */
export function markReadLines(history: Line[], markdown: string): { lines: Line[]; history: Line[] } {
  const lines = linesOfMarkdown(markdown).map((strip) => ({
    ...strip,
    key: strip.text.replace(/\(@e\d+\)|^[\s>]*(?:\d+\. )?/g, ""),
    isRead: false,
  }));
  const merged: Line[] = [];
  let [next, taken] = [0, 0];
  for (const [was, is] of [...matchingLines(keysOf(history), keysOf(lines)), [history.length, lines.length] as const]) {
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
