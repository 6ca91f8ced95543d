import { TabreinError } from "#protocol/errors.ts";
import type { HoldKind } from "../../common/ui-messages.ts";
import type { Tab } from "../browser/tab.ts";
import type { Progress } from "../pipeline/progress.ts";

/** How long after the person's last click or key the agent goes on. */
const QUIET_MS = 10_000;

/** A hold began under a request. One that has not acted yet starts afresh when the hold is over. */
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

/** The person's hold on one tab. While it lasts, the agent neither acts nor looks. */
export class Hold {
  readonly #tab: Tab;
  /** When the holds so far began and ended. What the page logged then is the person's business. */
  readonly #spans: { from: number; to: number }[] = [];
  #lastInputAt = 0;
  #next = new AbortController();
  #quiet: ReturnType<typeof setTimeout> | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    const { lease } = tab;
    if (!lease.hold) return;
    this.#spans.push({ from: 0, to: Number.POSITIVE_INFINITY });
    // A request for help does not outlive the worker, but the person may still be at it.
    if (lease.hold === "taken") return;
    lease.hold = "input";
    this.#quiet = setTimeout(() => this.end(), QUIET_MS);
  }

  get kind(): HoldKind | undefined {
    return this.#tab.lease.hold;
  }

  /** Aborted when the next hold begins. */
  get next(): AbortSignal {
    return this.#next.signal;
  }

  covers(time: number): boolean {
    return this.#spans.some(({ from, to }) => time >= from && time <= to);
  }

  check(): void {
    if (this.kind) throw new Interrupted();
  }

  /** The person has clicked or typed. */
  noteInput(): void {
    this.#lastInputAt = Date.now();
    if (this.kind === undefined || this.kind === "input") this.begin("input");
  }

  /** Ends the hold, but not before the person has been quiet for a while. */
  fade(): void {
    if (Date.now() - this.#lastInputAt < QUIET_MS) this.begin("input");
    else this.end();
  }

  /** Leaves the tab with the person as if they had just used it. */
  linger(): void {
    this.#lastInputAt = Date.now();
    this.begin("input");
  }

  begin(kind: HoldKind): void {
    const before = this.kind;
    clearTimeout(this.#quiet);
    if (kind === "input") this.#quiet = setTimeout(() => this.end(), this.#lastInputAt + QUIET_MS - Date.now());
    this.#tab.lease.hold = kind;
    if (!before) {
      this.#spans.splice(0, this.#spans.length - 100);
      this.#spans.push({ from: Date.now(), to: Number.POSITIVE_INFINITY });
      this.#next.abort(new Interrupted());
      this.#next = new AbortController();
    }
    if (before !== kind) this.#tab.holdChanged(before);
  }

  end(): void {
    const before = this.kind;
    if (!before || this.#tab.closed.aborted) return;
    clearTimeout(this.#quiet);
    Object.assign(this.#spans.at(-1) ?? {}, { to: Date.now() });
    this.#tab.lease.hold = undefined;
    this.#tab.holdChanged(before);
  }

  /** Resolves when the agent has the tab. */
  async over(progress: Progress): Promise<void> {
    if (!this.kind) return;
    const { trail } = progress;
    const { explain } = trail;
    const hint = trail.committed
      ? "what was asked has been done; wait for them, then take a snapshot"
      : "nothing was done; wait, then try again";
    trail.explain = (): TabreinError =>
      new TabreinError("user_in_control", `the person is using tab ${this.#tab.id}`, hint, {
        hold: this.kind,
        elapsed_ms: trail.elapsedMs,
      });
    await progress.waitForPerson(this.#tab.until(() => !this.kind, progress));
    trail.explain = explain;
  }
}
