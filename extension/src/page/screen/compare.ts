/** Compares a reading with what the agent has been shown. */

import { type Baseline, shown } from "./baseline.ts";
import { isAnotherScreen, type News, newsOf } from "./news.ts";
import type { Reach } from "./reach.ts";
import { type Line, refsIn } from "./reading.ts";

export function compare(
  baseline: Baseline,
  now: Line[],
  isModal: boolean,
  reach: Reach | undefined,
): { news: News | undefined; isAnotherScreen: boolean } {
  const { behind, others } = baseline;
  const [opens, closes] = [isModal && !behind, !isModal && behind];
  const last = opens ? [] : closes || baseline.lines;
  const before = reach
    ? last.filter((line) => line.isNear || (line.isShown && reach.changed.has(line.node.element)))
    : last;
  const news = newsOf(before, now);
  const told = new Set(others.map(({ node }) => node.line));
  for (const line of now) line.isShown ||= told.has(line.node.line) && /[@"]/.test(line.node.line);
  if (!news) return { news, isAnotherScreen: true };
  const isOther = !opens && (isAnotherScreen(news, before, now) || last.length === 0);
  // What a scroll has brought within reach, or taken out of it, has not changed.
  const hasScrolled = reach !== undefined && baseline.scrollCount !== shown.scrollCount;
  for (const [line, was] of news.changed) {
    const isOnlyReached = reach && !was && !reach.changed.has(line.node.element) && (hasScrolled || !line.isNear);
    if (line.isShown || isOnlyReached) news.changed.delete(line);
    if (isOnlyReached && line.isOnScreen && !line.isShown) news.arrived.add(line);
  }
  for (const line of news.arrived) if (line.isShown) news.arrived.delete(line);
  const present = new Set([...now, ...before].map(({ node }) => node.line));
  const refsNow = new Set(refsIn(now));
  const vanished = others.filter(
    (line) =>
      !isModal &&
      (line.isNear || !reach) &&
      !present.has(line.node.line) &&
      !refsNow.has(refsIn([line])[0] ?? "") &&
      (line.node.row || !line.node.element.isConnected),
  );
  const closed = closes ? baseline.lines.filter(({ depth, node }) => depth === 0 && node.isLayer) : [];
  news.gone.set(undefined, [...(news.gone.get(undefined) ?? []), ...vanished]);
  news.gone.set(now[0], [...closed, ...(news.gone.get(now[0]) ?? [])]);
  if (hasScrolled)
    for (const [next, lines] of news.gone)
      news.gone.set(
        next,
        lines.filter(
          ({ node }) => !node.element.checkVisibility() || (reach.changed.has(node.element) && node.kind === "text"),
        ),
      );
  return { news, isAnotherScreen: isOther && (!hasScrolled || [...news.gone.values()].flat().length > 0) };
}
