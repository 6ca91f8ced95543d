import { fetch, read } from "#protocol/commands/research.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { PageValue } from "../../common/page-api.ts";
import { untilShown } from "../actions/until-shown.ts";
import type { Tab } from "../cdp/tab.ts";
import { textOf } from "../features/research/chunks.ts";
import { READERS } from "../features/research/readers.ts";
import { chunkOf, type Line, markdownOf, markReadLines, undrawnNote } from "../features/research/reading.ts";
import { siteFetch } from "../features/research/site-fetch.ts";
import { handle } from "../pipeline/handler.ts";

interface Reading {
  /** Which document, at which address. */
  key: string;
  /** The view and the part that were asked for, and whether it was only what is new. */
  options: string;
  page: Omit<PageValue<"read">, "markdown">;
  lines: Line[];
  history: Line[];
}

/** An article that leaves out no more characters than a menu has gets no note. */
const MAX_UNMENTIONED = 300;

const readings = new WeakMap<Tab, Reading>();

export const readHandler = handle(read, async ({ chunk: number, view, within, new: onlyNew }, context) => {
  const { tab, progress } = context;
  await untilShown(context);
  const reading = await tab.frames.withMain(progress, async (frame): Promise<Reading> => {
    const [key, options] = [
      `${frame.documentId} ${tab.url.replace(/#(?![/!]).*/, "")}`,
      JSON.stringify([view, within, onlyNew]),
    ];
    const last = readings.get(tab);
    // Later chunks come from the same reading as the first, so that a page that changes meanwhile shifts nothing.
    if (number > 1 && last?.key === key && last.options === options) return last;
    const { markdown, ...page } = await markdownOf(frame, { view, within }, context);
    // An endless list rewrites its address as it is scrolled, and is still the same text.
    const { lines, history } = markReadLines(last?.key.startsWith(frame.documentId) ? last.history : [], markdown);
    return { key, options, page, history, lines: onlyNew ? lines.filter(({ isRead }) => !isRead) : lines };
  });
  readings.set(tab, reading);
  const { chunk, chunks } = chunkOf(reading.lines, number);
  for (const line of chunk) line.isRead = true;
  const { url, title, nextPage, view: used, leftOut, undrawn } = reading.page;
  const partial = undrawnNote(undrawn);
  if (partial) context.lease.report("notes", partial);
  if (leftOut > MAX_UNMENTIONED && number === chunks && !onlyNew)
    context.lease.report(
      "notes",
      `${leftOut} characters of menus, link lists and the like are left out; --view page has them`,
    );
  return { text: textOf(chunk), chunk: number, chunks, view: used, url, title, next_page: nextPage };
});

export const fetchHandler = handle(fetch, ({ url }, context) => {
  const origin = URL.parse(url, context.tab.url)?.origin ?? URL.parse(url)?.origin ?? "";
  const reader = READERS.find(({ origins }) => origins.includes(origin));
  if (!reader)
    throw new TabreinError(
      "permission_denied",
      "fetch works only on sites that have a reader",
      `those are ${READERS.flatMap(({ origins }) => origins).join(", ")}; elsewhere use \`navigate\` and \`read\``,
    );
  return siteFetch(reader, url, context);
});
