/** The operation log in `chrome.storage.local`. Only its newest pages are in memory. */
import { LIMITS } from "#protocol/limits.ts";
import { LOG_PAGE_PREFIX, type StoredEntry } from "../../../common/log-rows.ts";
import type { StoredSettings } from "../../sessions/settings.ts";

const PAGE_SIZE = 100;
const PAGES_AT_ONCE = 100;
const WRITE_DELAY_MS = 300;
const HOUR_MS = 3_600_000;

/** No page before this one has names left. */
const NAMES_FROM = "logNamesFrom";

type Pages = Map<number, StoredEntry[]>;

const pageOf = (id: number): number => Math.floor(id / PAGE_SIZE);
const keyOf = (page: number): string => LOG_PAGE_PREFIX + page;

async function storedPages(): Promise<number[]> {
  const keys = (await chrome.storage.local.getKeys()).filter((key) => key.startsWith(LOG_PAGE_PREFIX));
  return keys.map((key) => Number(key.slice(LOG_PAGE_PREFIX.length))).sort((a, b) => a - b);
}

async function read(pages: number[]): Promise<Pages> {
  const stored = await chrome.storage.local.get<Record<string, StoredEntry[]>>(pages.map(keyOf));
  return new Map(pages.map((page) => [page, stored[keyOf(page)] ?? []]));
}

export class LogPages {
  readonly #settings: StoredSettings;
  #recent: Pages = new Map();
  #nextId = 1;
  readonly #dirty = new Set<number>();
  /** Reading a page and writing it back must not overlap with another such change. */
  #changes: Promise<unknown> = Promise.resolve();
  #erasedAt = 0;

  private constructor(settings: StoredSettings) {
    this.#settings = settings;
  }

  static async load(settings: StoredSettings): Promise<LogPages> {
    const pages = new LogPages(settings);
    pages.#recent = await read((await storedPages()).slice(-1 - LIMITS.readLogEntries / PAGE_SIZE));
    pages.#nextId = (pages.recent.at(-1)?.id ?? 0) + 1;
    return pages;
  }

  get recent(): StoredEntry[] {
    return [...this.#recent.values()].flat();
  }

  add(fields: Omit<StoredEntry, "id">): StoredEntry {
    const entry = { id: this.#nextId++, ...fields };
    const page = pageOf(entry.id);
    const entries = this.#recent.get(page) ?? [];
    if (entries.push(entry) === 1) this.#begin(page, entries);
    this.noteChanged(entry);
    return entry;
  }

  noteChanged({ id }: StoredEntry): void {
    if (this.#dirty.size === 0) setTimeout(() => this.#inTurn(() => this.#write()), WRITE_DELAY_MS);
    this.#dirty.add(pageOf(id));
  }

  /** Erases the names that are older than the person allows. Unless the setting is new, it looks once an hour. */
  eraseOldNames(isSettingNew: boolean): void {
    if (!isSettingNew && Date.now() < this.#erasedAt + HOUR_MS) return;
    this.#erasedAt = Date.now();
    // Whatever is stored, the popup names what an agent has just done.
    for (const entry of this.recent) if (this.#isOld(entry, HOUR_MS)) entry.names = undefined;
    void this.#inTurn(async () => {
      const { [NAMES_FROM]: first = 0 } = await chrome.storage.local.get<Record<string, number>>(NAMES_FROM);
      const pages = (await storedPages()).filter((page) => page >= first);
      // Mostly there is nothing to do, which the first page tells.
      for (let count = 1; pages.length > 0; count = Math.min(count * 4, PAGES_AT_ONCE)) {
        const some = [...(await read(pages.splice(0, count)))];
        const [newer] = some.find(([, entries]) => !entries.every((entry) => this.#isOld(entry))) ?? [];
        await this.#store(
          new Map(some.filter(([, entries]) => entries.some((entry) => entry.names && this.#isOld(entry)))),
        );
        await chrome.storage.local.set({ [NAMES_FROM]: newer ?? some.at(-1)?.[0] });
        if (newer !== undefined) return;
      }
    });
  }

  /** Gives a function that puts all back. */
  clear(): Promise<() => Promise<void>> {
    return this.#inTurn(async () => {
      const [recent, stored] = [this.#recent, await read(await storedPages())];
      this.#recent = new Map();
      // The entries to come then share no page with those that may be put back.
      this.#nextId = (pageOf(this.#nextId) + 1) * PAGE_SIZE;
      await chrome.storage.local.remove([...stored.keys()].map(keyOf).concat(NAMES_FROM));
      return () =>
        this.#inTurn(async () => {
          this.#recent = new Map([...recent, ...this.#recent]);
          await chrome.storage.local.remove(NAMES_FROM);
          await this.#store(new Map([...stored, ...recent]));
        });
    });
  }

  #begin(page: number, entries: StoredEntry[]): void {
    this.#recent.set(page, entries);
    void this.#inTurn(async () => {
      await this.#write();
      for (const old of [...this.#recent.keys()].slice(0, -1 - LIMITS.readLogEntries / PAGE_SIZE))
        this.#recent.delete(old);
      await chrome.storage.local.remove((await storedPages()).slice(0, -1 - LIMITS.logEntries / PAGE_SIZE).map(keyOf));
    });
  }

  #write(): Promise<void> {
    const pages = new Map([...this.#recent].filter(([page]) => this.#dirty.has(page)));
    this.#dirty.clear();
    return this.#store(pages);
  }

  #store(pages: Pages): Promise<void> {
    return chrome.storage.local.set(
      Object.fromEntries([...pages].map(([page, entries]) => [keyOf(page), this.#withoutOldNames(entries)])),
    );
  }

  #withoutOldNames(entries: StoredEntry[]): StoredEntry[] {
    return entries.map((entry) => (entry.names && this.#isOld(entry) ? { ...entry, names: undefined } : entry));
  }

  #isOld({ at }: StoredEntry, atLeastMs: number = 0): boolean {
    return Date.parse(at) <= Date.now() - Math.max(atLeastMs, this.#settings.current.nameDays * 24 * HOUR_MS);
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => {});
    return done;
  }
}
