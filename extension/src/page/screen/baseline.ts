/** What the agent has been shown of this document, by any command. The next reply starts from it. */
import { changes } from "../dom/changes.ts";
import type { Line } from "./reading.ts";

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

const MAX_PAIRS = 10_000;

class Shown {
  baseline: Baseline | undefined;
  scrollCount = 0;
  /** The one before, for when the last did not reach the agent. */
  #previous: Baseline | undefined;
  /** Each line that was shown, with the one after it. A screen that comes back is known by these. */
  readonly #pairs = new Set<string>();
  #lastPairs: string[] = [];

  start(signal: AbortSignal): void {
    addEventListener("scroll", () => this.scrollCount++, { capture: true, passive: true, signal });
  }

  /** To be called before each reading, so that `restore` undoes that one alone. */
  begin(): void {
    this.#previous = this.baseline;
    this.#lastPairs = [];
  }

  remember(lines: Line[], { behind, others }: Pick<Baseline, "behind" | "others">): void {
    this.baseline = { lines, behind, others, changeCount: changes.count, scrollCount: this.scrollCount };
    if (this.#pairs.size > MAX_PAIRS) this.#pairs.clear();
    const shownPairs = lines.flatMap((line, index) =>
      line.isNear && line.isShown && lines[index + 1]?.isShown ? pairOf(line, lines[index + 1]) : [],
    );
    this.#lastPairs = shownPairs.filter((pair) => !this.#pairs.has(pair));
    for (const pair of this.#lastPairs) this.#pairs.add(pair);
  }

  /** For lines of a part of the page. */
  add(lines: Line[]): void {
    const { baseline = { lines: [], behind: undefined, others: [], changeCount: changes.count, scrollCount: 0 } } =
      this;
    this.baseline = { ...baseline, others: [...baseline.others, ...lines.map((line) => ({ ...line, isShown: true }))] };
  }

  /** Whether the line has been shown between the same two others. */
  wasShownBetween(before: Line | undefined, line: Line, after: Line | undefined): boolean {
    return this.#pairs.has(pairOf(before, line)) && this.#pairs.has(pairOf(line, after));
  }

  restore(): void {
    this.baseline = this.#previous;
    for (const pair of this.#lastPairs) this.#pairs.delete(pair);
  }

  forget(): void {
    this.baseline = undefined;
    this.#previous = undefined;
    this.#pairs.clear();
  }
}

const pairOf = (line: Line | undefined, next: Line | undefined): string =>
  `${line?.node.line}\n${next?.node.line}`.replaceAll(" highlighted", "");

export const shown = new Shown();
