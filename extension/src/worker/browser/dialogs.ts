import { clip } from "#protocol/text.ts";
import { takeAcceptedDialog } from "../flows/recording.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import type { CdpEvent } from "./debuggee.ts";
import type { Tab } from "./tab.ts";

/** A dialog that opens this soon after an action is that action's. */
const FOLLOW_UP_MS = 2000;

/** Answers the page's dialogs at once, since each blocks the page until then. */
export class Dialogs {
  lastType: string | undefined;
  /** How many requests to leave the page were turned down. */
  stays = 0;
  #answer = { accept: false, text: undefined as string | undefined, until: 0 };

  readonly #tab: Tab;
  #open: { dialog: CdpEvent<"Page.javascriptDialogOpening">; sessionId: string | undefined } | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.debuggee.on("Page.javascriptDialogOpening", (dialog, sessionId) => {
      this.#open = { dialog, sessionId };
      this.lastType = dialog.type;
      // While the person has the tab, or is recording in it by themselves, dialogs are theirs.
      if (!tab.hold.kind && !(tab.lease.recording && Date.now() > this.#answer.until)) this.answerOpenOne();
    });
    tab.debuggee.on("Page.javascriptDialogClosed", ({ result, userInput }) => {
      if (result && this.lastType !== "alert") takeAcceptedDialog(tab, this.lastType === "prompt" && userInput !== "");
      this.#open = undefined;
    });
  }

  answerOpenOne(): void {
    if (!this.#open) return;
    const { dialog, sessionId } = this.#open;
    const { type, message, defaultPrompt } = dialog;
    const { accept, text, until } = this.#answer;
    const accepted = type === "alert" || (accept && Date.now() < until);
    this.#open = undefined;
    if (type === "beforeunload" && !accepted) this.stays++;
    if (!whyUnseeable(this.#tab.session, dialog.url))
      this.#tab.report("dialogs", { type, message: clip(message, 2000), accepted });
    this.#tab.debuggee
      .post("Page.handleJavaScriptDialog", { accept: accepted, promptText: text ?? defaultPrompt }, sessionId)
      .catch(() => {});
  }

  answerWith(accept: boolean, text: string | undefined): void {
    this.#answer = { accept, text, until: Number.POSITIVE_INFINITY };
  }

  actionIsOver(): void {
    this.#answer.until = Date.now() + FOLLOW_UP_MS;
  }
}
