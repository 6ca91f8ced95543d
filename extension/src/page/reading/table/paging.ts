/** What the page shows around a table to say that it has other rows than these. */
import { asksForMoreText, isActionLabel } from "../../../common/action-label.ts";
import type { Paging } from "../../../common/table-view.ts";
import { isClickable } from "../../aria/clickable.ts";
import { roleOf } from "../../aria/roles.ts";
import { boxOf, type Pass } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { closest, contains, matches, parentOf } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { shownNameOf, withoutIcons } from "../../structure/labels.ts";
import { refs } from "../../targets/refs/ref-table.ts";
import { canTurnPage, leadsBack, leadsOn } from "../next-page.ts";
import { shownRows } from "./rows.ts";
import { displayedChildren, type Table } from "./structure.ts";
import { surroundingsOf } from "./surroundings.ts";

/** A longer text is no pager's. */
const MAX_COUNT_LENGTH = 80;

/** A button for more rows is at most this many pixels below the table, and from its middle. */
const MAX_GAP = 80;
const MAX_OFF_CENTRE = 20;

export function pagingOf(table: Table, pass: Pass): Paging {
  const { before, after } = surroundingsOf(table, pass);
  const parts = [...after, ...before].filter((part) => isVisibleToUser(part, pass));
  const controls = parts.filter((part) => isPressable(part, pass));
  const usable = controls.filter((control) => canTurnPage(control, pass));
  const texts = parts.map((part) => shownText(part, pass)).filter(({ length }) => length <= MAX_COUNT_LENGTH);
  const range = rowRange(texts, shownRows(table, pass).body.length);
  const pages = numberedPages(controls, pass) ?? pageOfPages(texts);
  const below = usable.filter((control) => after.includes(control));
  const next =
    usable.find((control) => leadsOn(control, pass)) ?? below.find((control) => loadsMore(control, table, pass));
  const arrows = arrowsAmong(controls, pass).map((arrow) => canTurnPage(arrow, pass));
  const hasEarlier = pages?.current
    ? pages.current > 1
    : usable.some((control) => leadsBack(control, pass)) || arrows[0];
  const isAtEnd = controls.some((control) => leadsOn(control, pass) && !canTurnPage(control, pass));
  const hasLater = pages && (pages.current ? pages.current < pages.last : !isAtEnd);
  // Numbers are surer than buttons, which some pages leave enabled at the ends.
  const hasRowsAfter = range ? range.to < range.total : Boolean(next || hasLater || arrows.at(-1));
  const control = next ?? (arrows.at(-1) ? arrowsAmong(controls, pass).at(-1) : undefined);
  return {
    hasRowsBefore: range?.from ? range.from > 1 : Boolean(hasEarlier),
    hasRowsAfter,
    total: range?.total,
    next: hasRowsAfter && control ? refs.summarize(control, pass) : undefined,
    isGuessed: next !== undefined && !leadsOn(next, pass) && !asksForMoreText(labelOf(next, pass)),
  };
}

function isPressable(element: Element, pass: Pass): boolean {
  const isButton = (outer: Element): boolean => /^(?:button|link)$/.test(roleOf(outer));
  return isButton(element) || (isClickable(element, pass) && !closest(element, isButton));
}

const labelOf = (control: Element, pass: Pass): string =>
  withoutIcons(shownText(control, pass), control, pass) || shownNameOf(control, pass);

/** By its label, or in any language by standing alone under the middle of the table. */
function loadsMore(control: Element, table: Table, pass: Pass): boolean {
  const label = labelOf(control, pass);
  if (leadsBack(control, pass) || /^\P{L}*$/u.test(label) || matches(control, "summary,[aria-haspopup]")) return false;
  if (asksForMoreText(label)) return true;
  const [box, { left, right, top, bottom }] = [boxOf(control, pass), boxOf(table.at(-1) ?? table[0], pass)];
  const row = closest(parentOf(control), (outer) => boxOf(outer, pass).width > box.width + 2 * MAX_OFF_CENTRE);
  const middles = [{ left, right }, ...(row ? [boxOf(row, pass)] : [])].map((outer) => (outer.left + outer.right) / 2);
  return (
    box.top > top &&
    box.top - bottom < MAX_GAP &&
    middles.some((middle) => Math.abs((box.left + box.right) / 2 - middle) < MAX_OFF_CENTRE) &&
    (!row || contains(row, table[0]) || shownText(row, pass) === shownText(control, pass)) &&
    !isActionLabel(label, false)
  );
}

/** Buttons without words, side by side, of which those at one end are disabled. */
function arrowsAmong(controls: Element[], pass: Pass): Element[] {
  const wordless = controls.filter((control) => !/[\p{L}\p{N}]/u.test(labelOf(control, pass)));
  const groups = Map.groupBy(wordless, (control) => Math.round(boxOf(control, pass).top)).values();
  const isPager = ([first, ...rest]: Element[]): boolean =>
    !!first && canTurnPage(first, pass) !== canTurnPage(rest.at(-1) ?? first, pass);
  return groups.find(isPager) ?? [];
}

interface Pages {
  current: number | undefined;
  last: number;
}

/** A row of page numbers. The current one is marked, is no control, or is the only one that looks as it does. */
function numberedPages(controls: Element[], pass: Pass): Pages | undefined {
  const isNumber = (element: Element): boolean => /^\d{1,6}$/.test(shownText(element, pass));
  for (const control of controls.filter(isNumber)) {
    const bar = closest(control, (outer) => !isNumber(outer));
    if (!bar) continue;
    const items = displayedChildren(bar, pass).filter(isNumber);
    const numberOf = (item: Element): number => Number(shownText(item, pass));
    const all = shownText(bar, pass).match(/\d+/g)?.map(Number) ?? [];
    const numbers = all.length < items.length ? items.map(numberOf) : all;
    if (!numbers.some((number, index) => numbers[index + 1] === number + 1)) continue;
    const isMarked = (item: Element): boolean =>
      [item, ...item.children].some((part) => matches(part, "[aria-current]:not([aria-current=false])")) ||
      !controls.some((each) => contains(item, each) && canTurnPage(each, pass));
    const byLook = Map.groupBy(items, (item) => `${item.className} ${item.firstElementChild?.className}`);
    const odd = [...byLook.values()].filter(({ length }) => length === 1).flat();
    const current = items.find(isMarked) ?? (odd.length === 1 ? odd[0] : undefined);
    return { current: current && numberOf(current), last: Math.max(...items.map(numberOf)) };
  }
  return undefined;
}

/** A whole number, with or without separators for thousands. */
const NUMBER = String.raw`(?<![\d.,])(\d{1,3}(?:[,.' ]\d{3})+|\d+)(?![.,]?\d)`;
/** A slash or a word or two, such as "of" and "out of", in any language. */
const OF = String.raw`(?: ?/ ?|(?: \p{L}+){1,3} )`;
const RANGE = new RegExp(String.raw`${NUMBER}(?: ?[-–—~] ?| \p{L}{1,4} )${NUMBER}${OF}${NUMBER}`, "u");
const SHARE = new RegExp(`${NUMBER}${OF}${NUMBER}(?![/-])`, "u");

const numbersIn = (text: string, pattern: RegExp): number[] =>
  pattern
    .exec(text)
    ?.slice(1)
    .map((digits) => Number(digits.replace(/\D/g, ""))) ?? [];

/** From "11–20 of 200" or "10 of 200", where that agrees with the number of rows. */
function rowRange(texts: string[], rows: number): { from?: number; to: number; total: number } | undefined {
  for (const text of texts) {
    const [from = 0, to = 0, total = 0] = numbersIn(text, RANGE);
    // Rows that head a group are not counted by the page.
    if (from > 0 && to <= total && to - from < rows && to - from + 1 >= rows / 2) return { from, to, total };
  }
  const [to, total = 0] =
    texts.map((text) => numbersIn(text, SHARE)).find(([shown, all = 0]) => shown === rows && all > rows && rows > 1) ??
    [];
  return to ? { to, total } : undefined;
}

/** From "Page 2 of 9", or "2 / 9". */
function pageOfPages(texts: string[]): Pages | undefined {
  const own = texts.filter((text) => /^\P{L}*(?:\p{L}+ )?\d+(?: ?\/ ?| \p{L}{1,4} )\d+\P{L}*$/u.test(text));
  const [current, last = 0] =
    own.map((text) => numbersIn(text, SHARE)).find(([at = 0, all = 0]) => at > 0 && at <= all) ?? [];
  return current ? { current, last } : undefined;
}
