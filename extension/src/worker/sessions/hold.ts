import { TabreinError } from "#protocol/errors.ts";
import type { HoldKind } from "../../common/ui-messages.ts";

/** How long after the person's last click or key the agent goes on. */
const QUIET_MS = 10_000;

/** A hold began during a request. A request that has not acted yet starts again when the hold is over. */
export class Interrupted extends TabreinError {
  constructor() {
    super(
      "user_in_control",
      "the person took over while this was under way, and the rest of it was not sent",
      "wait for them, then take a snapshot: a part of it may have happened",
      { partly_done: true },
    );
  }
}

export interface HoldRecord {
  kind: HoldKind;
  /** The tabs that the person has used during it, or was asked to use. */
  tabIds: number[];
}

/** The person's hold on a session. While it lasts, the agent neither acts nor looks in any tab. */
export class Hold {
  readonly #record: { hold?: HoldRecord };
  readonly #sessionEnded: AbortSignal;
  readonly #onChange: (before: HoldRecord | undefined) => void;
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
    if (!record.hold || record.hold.kind === "taken") return;
    // A request for help does not outlive the worker, but the person may still be working on it.
    record.hold.kind = "input";
    this.#quietTimer = setTimeout(() => this.end(), QUIET_MS);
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

  /** The person has clicked or typed in a tab. */
  noteInput(tabId: number): void {
    this.#lastInputAt = Date.now();
    this.begin(this.kind ?? "input", tabId);
  }

  /** Goes on as a hold for input, which ends when the person has been quiet. With `fromNow`, as if they had just typed. */
  endWhenQuiet(fromNow: boolean): void {
    if (fromNow) this.#lastInputAt = Date.now();
    if (Date.now() - this.#lastInputAt < QUIET_MS) this.begin("input");
    else this.end();
  }

  /** Begins a hold, or changes the kind of the present one. */
  begin(kind: HoldKind, tabId?: number): void {
    if (this.#sessionEnded.aborted) return;
    const before = this.#record.hold;
    clearTimeout(this.#quietTimer);
    if (kind === "input") this.#quietTimer = setTimeout(() => this.end(), this.#lastInputAt + QUIET_MS - Date.now());
    const tabIds = [...new Set([...(before?.tabIds ?? []), ...(tabId === undefined ? [] : [tabId])])];
    if (kind === before?.kind && tabIds.length === before.tabIds.length) return;
    this.#record.hold = { kind, tabIds };
    if (!before) {
      this.#nextBegins.abort(new Interrupted());
      this.#nextBegins = new AbortController();
    }
    this.#onChange(before);
  }

  end(): void {
    const before = this.#record.hold;
    if (!before || this.#sessionEnded.aborted) return;
    clearTimeout(this.#quietTimer);
    this.#record.hold = undefined;
    this.#ends.resolve();
    this.#ends = Promise.withResolvers();
    this.#onChange(before);
  }
}
