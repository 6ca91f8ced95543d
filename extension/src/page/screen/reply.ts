/** Writes a reading as a reply has it: as a screen, or as the changes to the last one. */
import { plural } from "#protocol/text.ts";
import type { Pass } from "../dom/pass.ts";
import { shown } from "./baseline.ts";
import { fitting, noteOnRest } from "./look.ts";
import { changedRow, goneLines, type News, shortForm, withoutKnownOptions } from "./news.ts";
import { ancestorOf, type Line, refsIn, startOf } from "./reading.ts";
import { type Detail, type Printed, printedLines } from "./repeats.ts";
import { knownMenus } from "./site-menus.ts";

/** Less than this is printed again, since a note on it would be no shorter. */
const MIN_UNCHANGED_LINES = 3;
const MIN_EARLIER_LENGTH = 220;

const HOW_TO_GET_MORE = "; `snapshot --rest` shows what is left out";

export interface ReplyOptions {
  maxTokens: number;
  /** Whether to use all of the budget, also for half a list. */
  fillsUp: boolean;
  /** Without it, each row is printed with all of its controls. */
  detail: Detail | undefined;
  earlierMenus?: string[];
}

/** The lines of a reply. It marks those that it is given as shown. */
export class Reply {
  readonly texts: string[] = [];
  /** Where each printed line of the reading is among them. */
  readonly places = new Map<Line, number>();
  isComplete = true;
  readonly #legends = new Set<Printed["legend"]>([undefined]);
  #lastNote = -1;
  #hasMenus = false;

  add(line: Line, { text, legend }: Printed, indent: string): void {
    if (!this.#legends.has(legend)) this.texts.push(`${" ".repeat(indent.length)}${legend?.text}`);
    this.#legends.add(legend);
    this.places.set(line, this.texts.length);
    this.texts.push(indent + text);
    line.isShown = true;
  }

  /** Only the first such note says how to use them. */
  addMenus(lines: Line[], indent: string): void {
    for (const line of lines) line.isShown = true;
    const controls = lines.filter(({ node }) => node.kind === "control");
    const nameOf = ({ node }: Line): string | undefined => /"(?:[^"\\]|\\.)*"/.exec(node.line)?.[0];
    const named = controls.map(nameOf);
    const marked = controls.filter(({ node }) => /"[^"]* (?:current|highlighted)\b[^"]*$/.test(node.line)).map(nameOf);
    const now = marked.length > 0 ? `, now at ${marked.join(", ")}` : "";
    const ends = named.length > 1 ? `, ${named[0]} to ${named.at(-1)}` : "";
    const how = this.#hasMenus ? "" : " (their old refs are stale: use their words)";
    this.#hasMenus = true;
    this.texts.push(`${indent}… ${plural(lines.length, "line")} as on an earlier page${ends}${now}${how}`);
  }

  /** Only the last such note says how to get the rest. */
  addLeftOut(lines: Line[], indent: string, pass: Pass): void {
    if (!this.isComplete)
      this.texts[this.#lastNote] = this.texts[this.#lastNote]?.slice(0, -HOW_TO_GET_MORE.length) ?? "";
    this.isComplete = false;
    this.#lastNote = this.texts.push(indent + noteOnRest(lines, pass) + HOW_TO_GET_MORE) - 1;
  }
}

function runsOf<Kind>(lines: Line[], kindOf: (line: Line) => Kind): { kind: Kind; lines: Line[] }[] {
  const runs: { kind: Kind; lines: Line[] }[] = [];
  for (const line of lines) {
    const [kind, last] = [kindOf(line), runs.at(-1)];
    if (last?.kind === kind) last.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return runs;
}

/** The stretches that an earlier reply had, in the same order. Each of their lines leads to its stretch. */
function shownEarlier(lines: Line[], test: (line: Line) => boolean): Map<Line, Line[]> {
  const stretches: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    if (!test(line) || !shown.has(line)) continue;
    const [before, last] = [lines[at - 1], stretches.at(-1)];
    if (before && last?.at(-1) === before && shown.hasInOrder(before, line)) last.push(line);
    else stretches.push([line]);
  }
  // A container's line stays with what is printed below it.
  for (const stretch of stretches) while (stretch.at(-1)?.node.children[0]) stretch.pop();
  const isLong = (stretch: Line[]): boolean =>
    stretch.length > 2 && stretch.reduce((sum, { node }) => sum + node.line.length, 0) >= MIN_EARLIER_LENGTH;
  return new Map(stretches.filter(isLong).flatMap((stretch) => stretch.map((line) => [line, stretch])));
}

function foldEarlier(lines: Line[], indent: string, reply: Reply): void {
  for (const line of lines) line.isShown = true;
  const named = lines.filter(({ node }) => /[@"]/.test(node.line)).map(shortForm);
  const ends = named.length > 1 ? `, from ${named[0]} to ${named.at(-1)}` : "";
  reply.texts.push(`${indent}… ${plural(lines.length, "line")} as shown earlier${ends}`);
}

/** Returns a test of whether the agent has had a row's texts, and can tell it from the others by their beginning. */
function knownRows(lines: Line[]): (line: Line) => boolean {
  const byStart = Map.groupBy(lines, startOf);
  return (line) => shown.hasTexts(line) && byStart.get(startOf(line))?.length === 1;
}

/** Lines that are `settled` are only counted: the agent has them, or has been told that they are left out. */
export function screenOf(
  lines: Line[],
  settled: Set<Line> | undefined,
  { maxTokens, fillsUp, detail, earlierMenus = [] }: ReplyOptions,
  pass: Pass,
): Reply {
  // Which rows a list has is news, unless they follow each other as they did.
  const wasBetween = shown.lastOrder();
  const inOrder = new Set(
    lines.filter(
      (line, at) =>
        settled?.has(line) && (!line.node.row || !line.isShown || wasBetween(lines[at - 1], line, lines[at + 1])),
    ),
  );
  const unchanged = new Set(
    runsOf(lines, (line) => inOrder.has(line)).flatMap((run) =>
      run.kind && run.lines.length >= MIN_UNCHANGED_LINES ? run.lines : [],
    ),
  );
  const earlier = shownEarlier(lines, (line) => settled !== undefined && !unchanged.has(line));
  const menus = new Set(knownMenus(lines, earlierMenus, pass));
  const wanted = lines.filter(
    (line) => ![unchanged, earlier, menus].some((some) => some.has(line)) && !line.node.unread,
  );
  const isKnownRow = (line: Line): boolean =>
    settled !== undefined && (line.isShown || shown.has(line)) && line.node.row?.head.startsWith("@") === true;
  const printed = printedLines(
    wanted.filter((line) => !isKnownRow(line)),
    detail,
    pass,
    settled && knownRows(lines),
  );
  for (const line of wanted.filter(isKnownRow)) printed.set(line, { text: shortForm(line) });
  const picked = fitting(printed, wanted, maxTokens, fillsUp);
  const kindOf = (line: Line): string | Line[] =>
    picked.has(line)
      ? "printed"
      : unchanged.has(line)
        ? "unchanged"
        : (earlier.get(line) ?? (menus.has(line) ? "menus" : "left out"));
  const reply = new Reply();
  for (const { kind, lines: run } of runsOf(lines, kindOf)) {
    const indent = " ".repeat(run[0]?.depth ?? 0);
    if (kind === "unchanged") reply.texts.push(`${indent}… ${plural(run.length, "line")} unchanged`);
    else if (Array.isArray(kind)) foldEarlier(run, indent, reply);
    else if (kind === "menus") reply.addMenus(run, indent);
    else if (kind === "left out") reply.addLeftOut(run, indent, pass);
    else for (const line of run) reply.add(line, printed.get(line) as Printed, " ".repeat(line.depth));
  }
  return reply;
}

/** `+` marks a new line and what is below it, `~` one that has changed or moved, and `-` one that is gone. */
export function changesOf(lines: Line[], news: News, { maxTokens, fillsUp, detail }: ReplyOptions, pass: Pass): Reply {
  const { changed, renewed, moved, arrived, gone } = news;
  const isNew = (line: Line): boolean => changed.has(line) && !changed.get(line);
  const earlier = shownEarlier(lines, isNew);
  const fresh = lines.filter((line) => (isNew(line) || arrived.has(line)) && !earlier.has(line));
  const printed = printedLines(fresh, detail, pass, knownRows(lines));
  for (const [line, was] of changed) {
    if (!was) continue;
    const text = moved.has(line) ? shortForm(line) + placeOf(line, lines, moved) : changedRow(line, was);
    printed.set(line, { text: text ?? withoutKnownOptions(line, was) });
  }
  const picked = fitting(
    printed,
    lines.filter((line) => printed.has(line)),
    maxTokens,
    fillsUp,
  );
  const reply = new Reply();
  const waiting: Line[] = [];
  const addGone = (next: Line | undefined): void => {
    waiting.push(...(gone.get(next) ?? []));
    // What is below a new line stays with it.
    if (next?.parent && isNew(next.parent)) return;
    for (const text of goneLines(waiting.splice(0))) reply.texts.push(`- ${text}`);
  };
  const indentOf = (line: Line): string => {
    const parent =
      line.parent && isNew(line.parent) && (picked.has(line.parent) || earlier.has(line.parent))
        ? line.parent
        : undefined;
    if (parent && isNew(line)) return " ".repeat(indentOf(parent).length + 1);
    return changed.get(line) || renewed.has(line) ? "~ " : changed.has(line) ? "+ " : "  ";
  };
  for (const line of lines) {
    addGone(line);
    const stretch = earlier.get(line);
    if (line === stretch?.[0]) foldEarlier(stretch, indentOf(line), reply);
    if (!picked.has(line)) continue;
    // A new entry of a menu is told with its menu.
    const layer = ancestorOf(line, ({ node, depth }) => node.isLayer === true && depth > 0);
    if (layer && !picked.has(layer) && !reply.places.has(layer) && isNew(line))
      reply.add(layer, { text: layer.node.line }, "  ");
    reply.add(line, printed.get(line) as Printed, indentOf(line));
  }
  addGone(undefined);
  const leftOut = [...printed.keys()].filter((line) => !picked.has(line));
  if (leftOut.length > 0) reply.addLeftOut(leftOut, "+ ", pass);
  return reply;
}

/** Where a line is now, by the nearest ref or text before it. Lines that have moved with it need no word. */
function placeOf(line: Line, lines: Line[], moved: Set<Line>): string {
  const above = lines.slice(0, lines.indexOf(line)).findLast(({ node }) => /[@"]/.test(node.line));
  if (!above) return " (moved to the start)";
  return moved.has(above) ? "" : ` (moved after ${refsIn([above])[0] ?? shortForm(above)})`;
}
