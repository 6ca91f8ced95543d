import { textOf } from "#protocol/chunks.ts";
import { fetch, read } from "#protocol/commands/research.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { PageValue } from "../../common/page-api.ts";
import type { Tab } from "../browser/tab.ts";
import { untilShown } from "../engine/snapshot.ts";
import { handle } from "../pipeline/handler.ts";
import { READERS } from "../research/readers.ts";
import { catchUpWith, chunkOf, type Line, markdownOf } from "../research/reading.ts";
import { siteFetch } from "../research/site-fetch.ts";

interface Reading {
  /** Which document, at which address. */
  place: string;
  /** The view that was asked for, and whether it was only what is new. */
  wish: string;
  page: Omit<PageValue<"read">, "markdown">;
  lines: Line[];
  history: Line[];
}

const readings = new WeakMap<Tab, Reading>();

export const readHandler = handle(read, async ({ chunk: number, view, new: onlyNew }, context) => {
  const { tab, progress } = context;
  await untilShown(context);
  const reading = await tab.frames.withMain(progress, async (frame): Promise<Reading> => {
    const [place, wish] = [`${frame.documentId} ${tab.url.replace(/#(?![/!]).*/, "")}`, `${view} ${onlyNew}`];
    const last = readings.get(tab);
    // Later chunks come from the same reading as the first, so that a page that changes meanwhile shifts nothing.
    if (number > 1 && last?.place === place && last.wish === wish) return last;
    const { markdown, ...page } = await markdownOf(frame, view, context);
    // An endless list rewrites its address as it is scrolled, and is still the same text.
    const { lines, history } = catchUpWith(last?.place.startsWith(frame.documentId) ? last.history : [], markdown);
    return { place, wish, page, history, lines: onlyNew ? lines.filter(({ isRead }) => !isRead) : lines };
  });
  readings.set(tab, reading);
  const { chunk, chunks } = chunkOf(reading.lines, number);
  for (const line of chunk) line.isRead = true;
  const { url, title, nextPage, view: used } = reading.page;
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
