import { formatDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Timing } from "#protocol/messages.ts";
import type { Target } from "#protocol/target.ts";
import type { NotYet } from "../../common/page-api.ts";
import type { FormSurvey } from "../../common/sending.ts";

const FAILED_CHECKS: Record<NotYet["notYet"], string> = {
  locator_not_found: "attached",
  element_not_visible: "visible",
  element_not_stable: "stable",
  element_disabled: "enabled",
  element_not_editable: "editable",
  element_obscured: "receives_events",
  element_not_focusable: "focusable",
};

/** How a request has ended. */
export type Outcome = ({ result: unknown } | { error: TabreinError }) & { timing: Timing };

/** A session, as the log needs to know it. */
export interface Task {
  id: string;
  startedAt: number;
  /** What its agent says that it is for. */
  task?: string;
}

/** What a request has done and is waiting for. All parts of a request share one. */
export class RequestState {
  readonly #startedAt = performance.now();
  queueMs: number | undefined;
  /** The sum of all CDP calls, which is more than the time that they took when they were pipelined. */
  cdpMs = 0;
  #cdpBusyMs = 0;
  #firstCdpAt: number | undefined;
  #lastCdpAt = 0;
  actedAt: number | undefined;
  /** The session that it runs in. */
  task: Task | undefined;
  /** The name of the element that it uses, for the person. */
  control: string | undefined;
  /** The host of the page that it works in. */
  site: string | undefined;
  /** How many of its parts are waiting for the person. */
  waitsForPerson = 0;
  /** Added to the data of any error that the request ends with. */
  errorData: Record<string, unknown> = {};
  /** How long it has waited for them. */
  personMs = 0;
  /** It is one of several, and its agent reads no reply before the next. */
  isStep = false;
  /** For a `do` and its steps, which pass through screens unseen: whether the last click or key met an open dialog, and whether `confirm` follows it. */
  passage: { wasInDialog: boolean; confirms: boolean } | undefined;
  /** For a step of a recipe: the only site that it may use. */
  onlySite: string | undefined;
  /** In a flow or a script, the time that the person takes does not count towards any timeout. */
  pausesForPerson = false;
  /** Its session outlives its failure, and with that an open question. */
  canBeRepeated = true;
  /** It types or chooses, and neither clicks nor presses Enter. */
  isEdit = false;
  /** The page just before its input, where the person may be asked about what that sends. */
  scene: { forms?: FormSurvey; picture?: string } | undefined;
  /** Nobody has said how long it should wait. */
  mayGiveUpEarly = false;
  /** What the request is waiting for, as the end of "timed out while …". */
  activity = "waiting for the page";
  /** The search for an element, as it last stood. */
  search: { target: Target; attempts: number; matchCount: number; notYet?: NotYet } | undefined;
  /** It checks something about the page, so its failure gets evidence even without a search. */
  isAssertion = false;
  /** A better error for a timeout than what the fields above give. */
  timeoutError: (() => TabreinError) | undefined;

  /** Something was sent to the page that cannot be taken back, so the request must not be run again. */
  get hasActed(): boolean {
    return this.actedAt !== undefined;
  }

  set hasActed(hasActed: boolean) {
    this.actedAt = hasActed ? (this.actedAt ?? Date.now()) : undefined;
  }

  addCdpCall(sentAt: number): void {
    const now = performance.now();
    this.cdpMs += now - sentAt;
    this.#cdpBusyMs += now - Math.max(sentAt, this.#lastCdpAt);
    this.#firstCdpAt = Math.min(this.#firstCdpAt ?? sentAt, sentAt);
    this.#lastCdpAt = now;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  get timing(): Timing {
    const micros = (ms: number): number => Math.max(0, Math.round(ms * 1000));
    const { queueMs, cdpMs } = this;
    const extensionMs = performance.now() - this.#startedAt - (queueMs ?? 0);
    return {
      ...(queueMs !== undefined && { queue_us: micros(queueMs) }),
      ...(this.personMs > 0 && { person_us: micros(this.personMs) }),
      extension_us: micros(extensionMs),
      extension_non_cdp_us: micros(extensionMs - this.#cdpBusyMs),
      ...(this.#firstCdpAt !== undefined && {
        cdp_us: micros(cdpMs),
        cdp_span_us: micros(this.#lastCdpAt - this.#firstCdpAt),
      }),
    };
  }

  timedOut(timeoutMs: number): TabreinError {
    const { timeoutError, search, hasActed, activity, elapsedMs } = this;
    if (timeoutError) return timeoutError();
    const waited = formatDuration(timeoutMs);
    if (search?.notYet && !hasActed) {
      const { notYet: reason, message, hint } = search.notYet;
      return new TabreinError("timeout", `${message} (waited ${waited})`, hint, {
        reason,
        failed_check: FAILED_CHECKS[reason],
        elapsed_ms: elapsedMs,
        last_state: message,
      });
    }
    const hint = hasActed
      ? "the action may have run: take a snapshot before you repeat it"
      : "try again with a longer --timeout; if the page is stuck, close its tab";
    return new TabreinError("timeout", `timed out after ${waited} while ${activity}`, hint, {
      elapsed_ms: elapsedMs,
      last_state: activity,
    });
  }
}
