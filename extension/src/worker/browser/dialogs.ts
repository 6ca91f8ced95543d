import { clip } from "../../protocol/text.ts";
import type { Tab } from "./tab.ts";

/** A dialog that opens this soon after an action is that action's. */
const AFTERGLOW_MS = 2000;

/** Answers the page's dialogs at once, since each blocks the page until then. */
export class Dialogs {
  lastType: string | undefined;
  /** How many requests to leave the page were turned down. */
  stays = 0;
  #answer = { accept: false, text: undefined as string | undefined, until: 0 };

  constructor(tab: Tab) {
    tab.debuggee.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }, child) => {
      const { accept, text, until } = this.#answer;
      const accepted = type === "alert" || (accept && Date.now() < until);
      this.lastType = type;
      if (type === "beforeunload" && !accepted) this.stays++;
      tab.report("dialogs", { type, message: clip(message, 2000), accepted });
      tab.debuggee
        .post("Page.handleJavaScriptDialog", { accept: accepted, promptText: text ?? defaultPrompt }, child)
        .catch(() => {});
    });
  }

  answerWith(accept: boolean, text: string | undefined): void {
    this.#answer = { accept, text, until: Number.POSITIVE_INFINITY };
  }

  actionIsOver(): void {
    this.#answer.until = Date.now() + AFTERGLOW_MS;
  }
}
