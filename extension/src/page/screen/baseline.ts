/** What the agent has been shown of this document, by any command. The next reply starts from it. */
import { changes } from "../dom/changes.ts";
import { identityOf, type Line, startOf, textOf } from "./reading.ts";
import { textsOf } from "./row-line.ts";

export interface Baseline {
  /** The last reading. */
  lines: Line[];
  /** While that is of a modal dialog: the last one of the page behind it. */
  behind: Line[] | undefined;
  /** Lines that were shown apart from it, by `find`, `snapshot --within` or a snapshot of the parts that it did not reach. */
  others: Line[];
  changeCount: number;
  scrollCount: number;
}

const MAX_FACTS = 20_000;

/** Of a longer reading, only what is near the screen is kept for later ones. */
const MAX_LINES = 1000;

class Shown {
  baseline: Baseline | undefined;
  scrollCount = 0;
  /** The one before, for when the last did not reach the agent. */
  #previous: Baseline | undefined;
  /** Each line that was shown, and each pair of neighbours. A screen that comes back is known by these. */
  readonly #facts = new Set<string>();
  #lastFacts: string[] = [];
  /** The texts of the rows that were shown, by their beginning. `undefined` where several begin alike. */
  readonly #rows = new Map<string, string | undefined>();
  #lastRows: string[] = [];

  start(signal: AbortSignal): void {
    addEventListener("scroll", () => this.scrollCount++, { capture: true, passive: true, signal });
  }

  /** To be called before each reading, so that `restore` undoes that one alone. */
  begin(): void {
    this.#previous = this.baseline;
    this.#lastFacts = [];
    this.#lastRows = [];
  }

  remember(lines: Line[], { behind, others }: Pick<Baseline, "behind" | "others">): void {
    this.baseline = { lines, behind, others, changeCount: changes.count, scrollCount: this.scrollCount };
    if (this.#facts.size > MAX_FACTS) this.#forgetLines();
    const isKept = (line: Line): boolean => line.isShown && (line.isNear || lines.length <= MAX_LINES);
    for (const line of lines)
      if (isKept(line) && line.node.row) this.#noteRow(startOf(line), textsOf(line.node.row.parts));
    const facts = lines.flatMap((line, at) => {
      if (!isKept(line)) return [];
      return lines[at + 1]?.isShown ? [textOf(line), pairOf(line, lines[at + 1])] : textOf(line);
    });
    this.#lastFacts = facts.filter((fact) => !this.#facts.has(fact));
    for (const fact of this.#lastFacts) this.#facts.add(fact);
  }

  #noteRow(start: string, texts: string): void {
    if (!this.#rows.has(start)) this.#lastRows.push(start);
    this.#rows.set(start, this.#rows.has(start) && this.#rows.get(start) !== texts ? undefined : texts);
  }

  /** Whether a row with these texts has been shown, whatever its refs were, and is known by their beginning. */
  hasTexts(line: Line): boolean {
    return line.node.row !== undefined && this.#rows.get(startOf(line)) === textsOf(line.node.row.parts);
  }

  /** For lines of a part of the page. */
  add(lines: Line[]): void {
    const { baseline = { lines: [], behind: undefined, others: [], changeCount: changes.count, scrollCount: 0 } } =
      this;
    this.baseline = { ...baseline, others: [...baseline.others, ...lines.map((line) => ({ ...line, isShown: true }))] };
  }

  /** Whether any reply has had this line. */
  has(line: Line): boolean {
    return this.#facts.has(textOf(line));
  }

  /** Whether one has been shown right after the other, whatever they said then. */
  hasInOrder(line: Line | undefined, next: Line | undefined): boolean {
    return this.#facts.has(pairOf(line, next));
  }

  /** Returns a test of whether the last reading had a line between the same two others. */
  lastOrder(): (before: Line | undefined, line: Line, after: Line | undefined) => boolean {
    const { lines = [], behind = [] } = this.baseline ?? {};
    let pairs: Set<string> | undefined;
    return (before, line, after) => {
      pairs ??= new Set([lines, behind].flatMap((some) => some.map((each, at) => pairOf(each, some[at + 1]))));
      return pairs.has(pairOf(before, line)) && pairs.has(pairOf(line, after));
    };
  }

  restore(): void {
    this.baseline = this.#previous;
    for (const fact of this.#lastFacts) this.#facts.delete(fact);
    for (const start of this.#lastRows) this.#rows.delete(start);
  }

  forget(): void {
    this.baseline = undefined;
    this.#previous = undefined;
    this.#forgetLines();
  }

  #forgetLines(): void {
    this.#facts.clear();
    this.#rows.clear();
  }
}

const pairOf = (line: Line | undefined, next: Line | undefined): string =>
  `${line && identityOf(line)}\n${next && identityOf(next)}`;

export const shown = new Shown();
