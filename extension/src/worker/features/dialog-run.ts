import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { Progress } from "../base/progress.ts";
import type { TabDebugger } from "../cdp/debugger.ts";

/** Dialogs are a run when each follows the last within this time. */
const GAP_MS = 500;

/** A run counts as endless after this many dialogs, or after fewer if the same question was dismissed each time. */
const ENDLESS = { dialogs: 200, sameQuestion: 25 };

/** How long a script is given to end. */
const BREAK_OFF_MS = 2000;

/** The dialogs that a page has opened one right after the other. While they last, it does nothing else. */
export class DialogRun {
  #dialogs = 0;
  #sameQuestion = 0;
  #last: { message: string; at: number; sessionId: string | undefined } | undefined;

  get goesOn(): boolean {
    return this.#dialogs > 1 && this.#isRecent;
  }

  get isEndless(): boolean {
    return this.goesOn && (this.#dialogs >= ENDLESS.dialogs || this.#sameQuestion >= ENDLESS.sameQuestion);
  }

  add(message: string, wasAccepted: boolean, sessionId: string | undefined): void {
    if (!this.#isRecent) this.end();
    this.#dialogs++;
    this.#sameQuestion = wasAccepted ? 0 : message === this.#last?.message ? this.#sameQuestion + 1 : 1;
    this.#last = { message, at: Date.now(), sessionId };
  }

  end(): void {
    this.#dialogs = 0;
    this.#last = undefined;
  }

  /**
   * Ends the script that opens them, which would keep the tab from ever getting its next page. An extension cannot
   * terminate a script, so scripts are switched off for a moment, and `main-world/prompts.ts` throws at the next dialog.
   */
  async breakOff(cdp: TabDebugger, answerOpenDialog: () => void, progress: Progress): Promise<void> {
    const sessionId = this.#last?.sessionId;
    const switchOff = (value: boolean): Promise<unknown> =>
      cdp.post("Emulation.setScriptExecutionDisabled", { value }, sessionId).catch(() => {});
    this.end();
    void switchOff(true);
    answerOpenDialog();
    // The page's main thread answers this one only when the script has ended.
    const ended = cdp.post("Page.getFrameTree", undefined, sessionId).catch(() => {});
    let switchedOn: Promise<unknown>;
    try {
      await progress.withTimeout(BREAK_OFF_MS, (limited) => limited.race(ended));
    } finally {
      switchedOn = switchOff(false);
    }
    // The next page takes the setting over from what the browser has heard by then.
    await progress.withTimeout(BREAK_OFF_MS, (limited) => limited.race(switchedOn));
  }

  get #isRecent(): boolean {
    return this.#last !== undefined && Date.now() - this.#last.at <= GAP_MS;
  }
}

/** `message` is left out for a dialog that the session may not see. */
export function endlessError(type: string, message: string | undefined): TabreinError {
  const accept = type === "alert" ? "" : "`press Shift --dialog accept` accepts it, and ";
  return new TabreinError(
    "cdp_failed",
    `the page opens the ${type} dialog${message ? ` ${quote(message, 200)}` : ""} again and again, and does nothing else`,
    `${accept}\`navigate\` or \`reload\` leaves the page`,
    { reason: "endless_dialogs" },
  );
}
