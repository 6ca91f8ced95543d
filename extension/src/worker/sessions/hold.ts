import { TabreinError } from "#protocol/errors.ts";
import type { HoldKind } from "../../common/ui-messages.ts";

/** How long after the person's last click or key the agent goes on. */
const QUIET_MS = 10_000;

/** A hold began during a request. A request that has not acted yet starts again when the hold is over. */
export class Interrupted extends TabreinError {
  /** The session that the person holds, if it is another. */
  readonly sessionId: string | undefined;

  constructor(sessionId?: string) {
    super(
      "user_in_control",
      "the person took over while this was under way, and the rest of it was not sent",
      "wait for them, then take a snapshot: a part of it may have happened",
      { partly_done: true },
    );
    this.sessionId = sessionId;
  }
}

export interface HoldRecord {
  kind: HoldKind;
  /** The tabs that the person has used during it, or was asked to use. */
  tabIds: number[];
  /** The one of them that they were asked to use, for as long as they have not. */
  unusedTabId?: number;
  /** The tabs that they have opened from there, such as one to sign in. */
  popups?: { tabId: number; site?: string }[];
}

/** The person's hold on a session. While it lasts, the agent neither acts nor looks in any tab. */
export class Hold {
  readonly #record: { hold?: HoldRecord };
  readonly #sessionEnded: AbortSignal;
  readonly #onChange: (before: HoldRecord | undefined) => void;
  /** The tabs that show a dialog which is the person's to close. */
  readonly #tabsWithDialog = new Set<number>();
  readonly #notes: string[] = [];
  #lastInputAt = 0;
  #nextBegins = new AbortController();
  #ends = Promise.withResolvers<void>();
  #quietTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    record: { hold?: HoldRecord },
    sessionEnded: AbortSignal,
    onChange: (before: HoldRecord | undefined) => void,
  ) {
    this.#record = record;
    this.#sessionEnded = sessionEnded;
    this.#onChange = onChange;
    // Other sessions may be waiting for it.
    sessionEnded.addEventListener("abort", () => this.#ends.resolve());
    if (!record.hold || record.hold.kind === "taken") return;
    // A request for help does not outlive the worker, but the person may still be working on it.
    record.hold.kind = "input";
    this.#endAfter(QUIET_MS);
  }

  get kind(): HoldKind | undefined {
    return this.#record.hold?.kind;
  }

  /** Aborted, with `Interrupted`, when the next hold begins. */
  get nextBegins(): AbortSignal {
    return this.#nextBegins.signal;
  }

  /** Resolves when there is no hold. */
  async ended(): Promise<void> {
    if (this.kind) await this.#ends.promise;
  }

  /** Whether a tab is the person's for now. After Take over, all are. */
  includes(tabId: number): boolean {
    return this.kind === "taken" || this.#record.hold?.tabIds.includes(tabId) === true;
  }

  /** Whether the person has used a tab or taken it over, and was not only asked to. */
  hasUsed(tabId: number): boolean {
    return this.includes(tabId) && this.#record.hold?.unusedTabId !== tabId;
  }

  /** For how long the person has done nothing in the session's tabs. An open dialog of theirs counts as doing something. */
  get quietForMs(): number {
    return this.#hasDialog ? 0 : Date.now() - this.#lastInputAt;
  }

  /** The person has clicked or typed in a tab, or used the browser's toolbar there. */
  noteInput(tabId: number): void {
    this.#lastInputAt = Date.now();
    this.#set(this.kind ?? "input", tabId, true);
  }

  get popupSites(): string[] {
    return this.#record.hold?.popups?.flatMap(({ site }) => site ?? []) ?? [];
  }

  hasPopup(tabId: number): boolean {
    return this.#record.hold?.popups?.some((popup) => popup.tabId === tabId) === true;
  }

  notePopup(tabId: number, site: string | undefined): void {
    const { hold } = this.#record;
    if (hold) hold.popups = [...(hold.popups ?? []), { tabId, site }];
  }

  /** A dialog has opened in a tab that is the person's. */
  noteDialogOpened(tabId: number): void {
    this.#tabsWithDialog.add(tabId);
  }

  noteDialogClosed(tabId: number): void {
    if (this.#tabsWithDialog.delete(tabId)) this.noteInput(tabId);
  }

  /** Keeps something that the person has said for the session's next reply, whichever tab that is about. */
  addNote(note: string): void {
    this.#notes.push(note);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }

  /** Goes on as a hold for input, which ends when the person has been quiet. With `fromNow`, as if they had just typed. */
  endWhenQuiet(fromNow: boolean): void {
    if (fromNow) this.#lastInputAt = Date.now();
    if (this.quietForMs < QUIET_MS) this.begin("input");
    else this.end();
  }

  /** Begins a hold, or changes the kind of the present one. */
  begin(kind: HoldKind, tabId?: number): void {
    this.#set(kind, tabId, kind !== "help");
  }

  end(): void {
    const before = this.#record.hold;
    if (!before || this.#sessionEnded.aborted) return;
    clearTimeout(this.#quietTimer);
    this.#tabsWithDialog.clear();
    this.#lastInputAt = 0;
    this.#record.hold = undefined;
    this.#ends.resolve();
    this.#ends = Promise.withResolvers();
    this.#onChange(before);
  }

  /** A dialog in a tab that nobody has come to is the page's own, and nobody would close it. */
  get #hasDialog(): boolean {
    return this.#tabsWithDialog.values().some((tabId) => this.hasUsed(tabId));
  }

  #set(kind: HoldKind, tabId: number | undefined, isUse: boolean): void {
    if (this.#sessionEnded.aborted) return;
    const before = this.#record.hold;
    clearTimeout(this.#quietTimer);
    if (kind === "input") this.#endAfter(this.#lastInputAt + QUIET_MS - Date.now());
    const tabIds = [...new Set([...(before?.tabIds ?? []), ...(tabId === undefined ? [] : [tabId])])];
    const wasUnused = before ? before.unusedTabId : tabId;
    const unusedTabId = kind === "taken" || (isUse && tabId === wasUnused) ? undefined : wasUnused;
    if (kind === before?.kind && tabIds.length === before.tabIds.length && unusedTabId === before.unusedTabId) return;
    this.#record.hold = { kind, tabIds, unusedTabId, popups: before?.popups };
    if (!before) {
      this.#nextBegins.abort(new Interrupted());
      this.#nextBegins = new AbortController();
    }
    this.#onChange(before);
  }

  /** Closing a dialog counts as input, which sets this timer again. Input in a popup is not seen, so one in front counts. */
  #endAfter(ms: number): void {
    const timer = setTimeout(async () => {
      const popups = this.#record.hold?.popups ?? [];
      const tabs = await Promise.all(popups.map(({ tabId }) => chrome.tabs.get(tabId).catch(() => undefined)));
      if (this.#quietTimer !== timer || this.kind !== "input" || this.#hasDialog || this.#sessionEnded.aborted) return;
      if (tabs.some((tab) => tab?.active)) this.#endAfter(QUIET_MS / 2);
      else this.end();
    }, ms);
    this.#quietTimer = timer;
  }
}
