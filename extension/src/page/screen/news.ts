/** What is new in a reading, compared with the last one. */
import { diffArrays } from "diff";
import { plural } from "#protocol/text.ts";
import { OPTIONS, quoted } from "./lines.ts";
import { ancestorOf, identityOf, type Line, SHORT_LENGTH, textOf } from "./reading.ts";
import { isControlPart, rowLine, textsOf } from "./row-line.ts";

/** Past this many edits it is another screen, and the diff would be slow. */
const MAX_EDITS = 1000;

/** Fewer changed lines than this are never another screen. */
const MIN_SCREEN_LINES = 6;

/** Of more lines that are gone, only the first are told. */
const MAX_GONE = 3;

export interface News {
  /** The lines that are new or have changed, each with the one that it was. */
  changed: Map<Line, Line | undefined>;
  /** New lines that stand for an old one, whose refs they have not inherited. */
  renewed: Map<Line, Line>;
  /** Lines that are as they were, in another place. */
  moved: Set<Line>;
  /** Lines that are as they were, but that a scroll has brought onto the screen for the first time. */
  arrived: Set<Line>;
  /** What is gone, by the line that now follows its place. */
  gone: Map<Line | undefined, Line[]>;
}

/** Also marks the lines that the agent already has. `undefined` if too much differs. */
export function newsOf(before: Line[], now: Line[]): News | undefined {
  const parts = diffArrays(before.map(textOf), now.map(textOf), { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const news: News = { changed: new Map(), renewed: new Map(), moved: new Set(), arrived: new Set(), gone: new Map() };
  const removed = new Map<Line, Line | undefined>();
  let [from, to] = [0, 0];
  for (const { count, added, removed: isRemoved } of parts)
    for (let left = count; left > 0; left--) {
      const [was, line] = [added ? undefined : before[from++], isRemoved ? undefined : now[to++]];
      if (was && line) {
        line.isShown = was.isShown;
      } else if (line) news.changed.set(line, undefined);
      else if (was) removed.set(was, now[to]);
    }
  const earlier = Map.groupBy(removed.keys(), identityOf);
  for (const line of news.changed.keys()) {
    const was = /[@"]/.test(textOf(line)) ? earlier.get(identityOf(line))?.shift() : undefined;
    if (!was) continue;
    removed.delete(was);
    news.changed.set(line, was.isShown ? was : undefined);
    if (was.isShown && textOf(was) === textOf(line)) news.moved.add(line);
  }
  // A row that was drawn anew with other texts is known by its first, and a line that only has new refs needs no farewell.
  const likenessOf = ({ node }: Line): string =>
    node.row?.parts.find((part) => !isControlPart(part))?.node.line ?? node.line.replace(/@e\d+| highlighted/g, "");
  const alike = Map.groupBy(removed.keys(), likenessOf);
  const isInPlaceOf = (was: Line, line: Line): boolean => {
    const [start, end] = [now.indexOf(removed.get(was) as Line), now.indexOf(line)];
    return start >= 0 && start <= end && now.slice(start, end).every((between) => news.changed.has(between));
  };
  for (const [line, paired] of news.changed) {
    const candidates = paired || !/"/.test(textOf(line)) ? undefined : alike.get(likenessOf(line));
    const was = candidates?.length === 1 ? candidates.pop() : undefined;
    if (!was?.isShown || (was.node.row && !isInPlaceOf(was, line))) continue;
    removed.delete(was);
    news.renewed.set(line, was);
  }
  for (const [was, next] of removed)
    if (was.isShown && !was.isPassing) news.gone.set(next, [...(news.gone.get(next) ?? []), was]);
  return news;
}

/** Whether most of the screen is new. What opens over the page does not count. */
export function isAnotherScreen({ changed, renewed, gone }: News, before: Line[], now: Line[]): boolean {
  const isOfPage = (line: Line): boolean =>
    line.isOnScreen &&
    !line.node.isLayer &&
    !ancestorOf(line, (outer) => outer.depth > 0 && outer.node.isLayer === true);
  const lengthOf = (lines: Iterable<Line>): number =>
    [...lines].filter(isOfPage).reduce((sum, line) => sum + textOf(line).length, 0);
  const added = [...changed].flatMap(([line, was]) => (was ? [] : line));
  const removed = [...gone.values(), ...renewed.values()]
    .flat()
    .filter((line) => !ancestorOf(line, ({ node }) => node.isLayer === true) || before[0]?.node.isLayer);
  const isMany = (lines: Line[]): boolean => lines.filter(isOfPage).length >= MIN_SCREEN_LINES;
  const isReplaced = isMany(removed) && added.length > 0 && lengthOf(removed) > lengthOf(before) / 3;
  return (
    isReplaced ||
    (isMany([...changed.keys()]) &&
      removed.length + changed.size - added.length > 2 &&
      lengthOf(changed.keys()) > lengthOf(now) / 2)
  );
}

/** What is gone is of no more use, so it is told in few words. */
export function goneLines(gone: Line[]): string[] {
  const outermost = gone.filter(
    (line) =>
      !ancestorOf(line, (outer) => gone.includes(outer) && /[@"]/.test(textOf(outer))) && /[@"]/.test(textOf(line)),
  );
  const told = outermost.slice(0, outermost.length > MAX_GONE + 1 ? MAX_GONE - 1 : undefined).map(shortForm);
  return [
    ...told,
    ...(told.length < outermost.length ? [`(${plural(outermost.length - told.length, "more line")})`] : []),
  ];
}

/** A line that the agent knows, as far as it takes to know it again. */
export function shortForm({ node }: Line): string {
  // A row of fields is known by the first of them.
  if (node.row)
    return `${node.row.head} ${node.words ? quoted(node.words, SHORT_LENGTH) : (node.row.parts[0]?.node.line ?? "")}`;
  const isLong = node.line.length > SHORT_LENGTH + 20;
  if (isLong && node.kind === "text") return quoted(node.words ?? "", SHORT_LENGTH);
  return (
    (node.kind === "control" && /^@e\d+ \w+(?: (?:icon |near )?"(?:[^"\\]|\\.)*")?/.exec(node.line)?.[0]) || node.line
  );
}

/** A `select` that has changed its value, without the options that it had before too. */
export function withoutKnownOptions({ node }: Pick<Line, "node">, ...earlier: Pick<Line, "node">[]): string {
  const [, rest = node.line, options] = (node.kind === "control" && OPTIONS.exec(node.line)) || [];
  return options && earlier.some((was) => was.node.line.endsWith(options)) ? rest : node.line;
}

const isNamedField = ({ line }: Line["node"]): boolean => /^@e\d+ (?:textbox|combobox|spinbutton) "/.test(line);

/** A row that has changed: its texts, and of its controls only those that differ. */
export function changedRow(line: Line, was: Line): string | undefined {
  const [row, old] = [line.node.row, was.node.row];
  if (!row || !old) return undefined;
  const known = new Set(old.parts.map(({ node }) => node.line));
  const countOf = ({ parts }: typeof row): number => parts.filter(isControlPart).length;
  if (countOf(row) < countOf(old)) return undefined;
  const changed = row.parts.filter((part) => isControlPart(part) && !known.has(part.node.line));
  if (textsOf(row.parts) === textsOf(old.parts))
    return rowLine(
      row.head.startsWith("@") || changed.some(({ node }) => !isNamedField(node)) ? shortForm(line) : "",
      changed.map(({ node }) => ({ node })),
      (node) => withoutKnownOptions({ node }, ...old.parts),
    ).trimStart();
  const parts = row.parts.filter((part) => !isControlPart(part) || changed.includes(part));
  return rowLine(row.head, parts, (node) => (known.has(node.line) && node.short) || node.line);
}
