/** Compares a reading with what the agent has been shown. */
import { type Baseline, shown } from "./baseline.ts";
import { isAnotherScreen, type News, newsOf } from "./news.ts";
import type { Reach } from "./reach.ts";
import { type Line, refsIn } from "./reading.ts";

export interface Reading {
  /** With the notes on what was not read. */
  lines: Line[];
  /** It is of a modal dialog alone. */
  isModal: boolean;
  /** It is of what is near the screen alone. */
  reach: Reach | undefined;
}

export interface Comparison {
  /** Missing if too much differs. */
  news: News | undefined;
  isAnotherScreen: boolean;
}

/** Also marks the lines that the agent already has. */
export function compare(baseline: Baseline, reading: Reading): Comparison {
  const { isModal, reach } = reading;
  const now = reading.lines.filter(({ node }) => !node.unread);
  const [opens, closes] = [isModal && !baseline.behind, !isModal && baseline.behind];
  const last = opens ? [] : closes || baseline.lines;
  const before = reach ? last.filter((line) => line.isNear || reach.changed.has(line.node.element)) : last;
  const news = newsOf(before, now);
  // A toast stays above a dialog that opens.
  const toasts = opens ? baseline.lines.filter(({ isPassing, isShown }) => isPassing && isShown) : [];
  const told = new Set([...baseline.others, ...toasts].map(({ node }) => node.line));
  for (const line of now) line.isShown ||= told.has(line.node.line) && /[@"]/.test(line.node.line);
  if (!news) return { news, isAnotherScreen: true };
  for (const line of news.changed.keys()) if (line.isShown) news.changed.delete(line);
  if (reach) dropWhatOnlyMoved(news, reading, reach, baseline.scrollCount !== shown.scrollCount);
  const isOther = !opens && (last.length === 0 || isAnotherScreen(news, before, now));
  const closed = closes ? baseline.lines.filter(({ depth, node }) => depth === 0 && node.isLayer) : [];
  news.gone.set(now[0], [...closed, ...(news.gone.get(now[0]) ?? [])]);
  if (!isModal && !closes)
    news.gone.set(undefined, [
      ...(news.gone.get(undefined) ?? []),
      ...vanished(baseline.others, [...before, ...now], reach),
    ]);
  return { news, isAnotherScreen: isOther };
}

/** What has come within reach, or gone out of it, has not changed. */
function dropWhatOnlyMoved({ changed, gone }: News, { lines }: Reading, reach: Reach, hasScrolled: boolean): void {
  const isUntouched = (line: Line): boolean =>
    changed.has(line) && !changed.get(line) && !reach.changed.has(line.node.element);
  const reached = new Set<Line>();
  for (const inOrder of [lines, lines.toReversed()]) {
    let isAtEdge = false;
    for (const line of inOrder) {
      isAtEdge = line.node.unread !== undefined || (isAtEdge && isUntouched(line) && (hasScrolled || !line.isOnScreen));
      if (isAtEdge || (!line.isNear && isUntouched(line))) reached.add(line);
    }
  }
  for (const line of reached) changed.delete(line);
  const isFar = ({ node: { element } }: Line): boolean =>
    element.checkVisibility() && !reach.changed.has(element) && reach.isFar(element);
  for (const [next, lines] of gone)
    gone.set(
      next,
      lines.filter((line) => !isFar(line)),
    );
}

/** The lines that were shown apart from the last reading, and that the page no longer has. */
function vanished(others: Line[], present: Line[], reach: Reach | undefined): Line[] {
  const [texts, refs] = [new Set(present.map(({ node }) => node.line)), new Set(refsIn(present))];
  const isLeft = (line: Line): boolean => texts.has(line.node.line) || refs.has(refsIn([line])[0] ?? "");
  return others.filter((line) => (line.isNear || !reach) && !line.node.element.isConnected && !isLeft(line));
}
