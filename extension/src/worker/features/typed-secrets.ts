import { loadEncrypted, saveEncrypted } from "../base/encrypted-storage.ts";
import { MIN_SECRET_LENGTH, type SecretPattern, secretPatterns } from "../policy/secret-patterns.ts";
import type { Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";

/** A session keeps its latest ones. */
const MAX_PER_SESSION = 100;

/** A longer one is masked only until the worker restarts, since a page could fill the storage with it. */
const MAX_STORED_LENGTH = 8192;

const STORAGE_KEY = "secrets";

interface Entry {
  value: string;
  sessionId: string;
  tabId: number;
}

/**
 * What was typed into secret fields of leased tabs, or given as a secret, so that every reply can be masked. Each is kept
 * until its session has ended and its tab is closed, since a page may still show it in its address.
 */
export class TypedSecrets {
  readonly #sessions: Sessions;
  #entries: Entry[];
  #patterns: SecretPattern[] | undefined;

  constructor(sessions: Sessions, entries: Entry[]) {
    this.#sessions = sessions;
    this.#entries = entries;
    sessions.events.on("lease", (lease, session) =>
      lease.tab.events.on("message", (message) => {
        if (message.type === "secret") this.add(session, lease, message.value, message.replaces);
      }),
    );
    sessions.events.on("ended", () => void this.#forgetUnneeded());
    chrome.tabs.onRemoved.addListener(() => void this.#forgetUnneeded());
  }

  static async load(sessions: Sessions): Promise<TypedSecrets> {
    return new TypedSecrets(sessions, (await loadEncrypted<Entry[]>(STORAGE_KEY)) ?? []);
  }

  /** It is another array whenever the secrets have changed. */
  get patterns(): readonly SecretPattern[] {
    this.#patterns ??= secretPatterns(this.#entries.map(({ value }) => value));
    return this.#patterns;
  }

  /** `replaces` is an earlier state of the same secret, which was still being typed. */
  add({ id: sessionId }: Session, { tab: { id: tabId } }: Lease, value: string, replaces?: string): void {
    const isOutdated = (entry: Entry): boolean =>
      entry.sessionId === sessionId &&
      entry.tabId === tabId &&
      entry.value === replaces &&
      entry === this.#entries.at(-1);
    const kept = this.#entries.filter((entry) => !isOutdated(entry));
    const own = kept.filter((entry) => entry.sessionId === sessionId);
    const isNew =
      value.length >= MIN_SECRET_LENGTH && !own.some((entry) => entry.tabId === tabId && entry.value === value);
    const oldest = isNew ? own.at(-MAX_PER_SESSION) : undefined;
    if (isNew || kept.length < this.#entries.length)
      this.#set([...kept.filter((entry) => entry !== oldest), ...(isNew ? [{ value, sessionId, tabId }] : [])]);
  }

  async #forgetUnneeded(): Promise<void> {
    if (this.#entries.length === 0) return;
    const open = new Set((await chrome.tabs.query({})).map(({ id }) => id));
    const needed = this.#entries.filter(({ sessionId, tabId }) => this.#sessions.live(sessionId) || open.has(tabId));
    if (needed.length < this.#entries.length) this.#set(needed);
  }

  #set(entries: Entry[]): void {
    this.#entries = entries;
    this.#patterns = undefined;
    saveEncrypted(
      STORAGE_KEY,
      entries.filter(({ value }) => value.length <= MAX_STORED_LENGTH),
    );
  }
}
