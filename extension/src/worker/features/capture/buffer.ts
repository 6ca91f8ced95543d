import { LIMITS } from "#protocol/limits.ts";

/** The latest entries, each numbered so that a reader can go on where it stopped. */
export class EntryBuffer<Entry extends { seq: number }> {
  readonly #entries = new Set<Entry>();
  #lastSeq = 0;
  #droppedUpTo = 0;

  get all(): Entry[] {
    return [...this.#entries];
  }

  /** An entry that is added again has changed, and counts as new. Gives the one that had to make room. */
  add(entry: Entry): Entry | undefined {
    this.#entries.delete(entry);
    this.#entries.add(Object.assign(entry, { seq: ++this.#lastSeq }));
    const [oldest] = this.#entries;
    if (!oldest || this.#entries.size <= LIMITS.bufferedEntries) return undefined;
    this.#entries.delete(oldest);
    this.#droppedUpTo = oldest.seq;
    return oldest;
  }

  after(
    since: number,
    limit: number,
    test: (entry: Entry) => boolean,
  ): { entries: Entry[]; next_since: number; truncated: boolean } {
    // A cursor from before a restart of the worker is ahead of the count.
    const from = since > this.#lastSeq ? 0 : since;
    const matching = this.all.filter((entry) => entry.seq > from && test(entry));
    const entries = matching.slice(0, limit);
    const hasMore = matching.length > limit;
    return {
      entries,
      next_since: hasMore ? (entries.at(-1)?.seq ?? from) : this.#lastSeq,
      truncated: hasMore || this.#droppedUpTo > from,
    };
  }
}
