import { TabreinError } from "#protocol/errors.ts";
import { profileAllows } from "#protocol/profiles.ts";
import type { ActionParams } from "#protocol/schemas.ts";
import { clip } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { isWebUrl } from "#protocol/url.ts";
import type { Progress } from "../base/progress.ts";
import type { CdpEvent } from "../cdp/debugger.ts";
import { canSee, isReadOnly } from "../policy/session-limits.ts";
import { DialogRun, endlessError } from "./dialog-run.ts";
import { isRecording } from "./flows/recording.ts";
import { toolbar } from "./person/toolbar.ts";
import { type LeasedTab, tabFeature } from "./tab-feature.ts";

/** An endless run is answered slowly, and a command that has got nowhere during it is given up. */
const ENDLESS_PAUSE_MS = 100;
const STUCK_MS = 300;

interface DialogAnswer {
  accept: boolean;
  text: string | undefined;
  /** It does not apply in a later document. */
  documents: number;
  endedAt: number;
  wasUsed: boolean;
  /** It is a yes to one question, and gives no text. */
  isPlainYes: boolean;
}

type Dialog = CdpEvent<"Page.javascriptDialogOpening">;

/** Answers the page's dialogs at once, since each blocks the page until then. */
class Dialogs {
  readonly #leased: LeasedTab;
  #answer: DialogAnswer | undefined;
  #open: { dialog: Dialog; sessionId: string | undefined } | undefined;
  #lastCommandEndedAt = 0;
  #command: { progress: Progress; startedAt: number } | undefined;
  readonly #run = new DialogRun();

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { session, lease, tab } = leased;
    tab.cdp.on("Page.javascriptDialogOpening", (dialog, sessionId) => {
      this.#open = { dialog, sessionId };
      // It may be the person who is leaving the page, with the browser's toolbar.
      const checking = dialog.type === "beforeunload" ? toolbar.of(lease).checkLeaving() : undefined;
      if (checking) void checking.then(() => this.#open?.dialog === dialog && this.#onOpened(dialog));
      else this.#onOpened(dialog);
    });
    tab.cdp.on("Page.javascriptDialogClosed", () => {
      this.#open = undefined;
      session.hold.noteDialogClosed(tab.id);
    });
    // From then on, nothing would tell that it has closed.
    tab.cdp.whenDetached(() => session.hold.noteDialogClosed(tab.id));
    lease.onHeldChange((isHeld) => {
      // What the person has caused is not accepted for them.
      this.#answer = undefined;
      if (!isHeld) this.#answerOpenDialog();
    });
  }

  /**
   * Runs a command with the answer that it gives. An earlier command's answer goes on waiting for its dialog through a
   * command that gives none, and through one that presses nothing and so is unlikely to be the cause of that dialog.
   */
  async during<T>(
    { dialog, dialog_text: text }: Partial<ActionParams>,
    isLeaving: boolean,
    progress: Progress,
    work: () => Promise<T>,
  ): Promise<T> {
    const { cdp, presses, navigation } = this.#leased.tab;
    const [earlier, pressesBefore] = [this.#answer, presses.count];
    const own: DialogAnswer | undefined = dialog && {
      accept: dialog === "accept",
      text,
      documents: navigation.documents,
      endedAt: Number.POSITIVE_INFINITY,
      wasUsed: false,
      isPlainYes: progress.request.passage?.confirms === true,
    };
    this.#answer = own ?? earlier;
    this.#lastCommandEndedAt = Number.POSITIVE_INFINITY;
    this.#command = { progress, startedAt: Date.now() };
    try {
      if (isLeaving && this.#run.goesOn) await this.#run.breakOff(cdp, () => this.#answerOpenDialog(), progress);
      const result = await work();
      // The page has taken input to its end, so the dialogs before were no loop.
      if (presses.count > pressesBefore) this.#run.end();
      return result;
    } finally {
      this.#command = undefined;
      this.#lastCommandEndedAt = Date.now();
      if (own && this.#answer === own) {
        Object.assign(own, { endedAt: Date.now(), documents: navigation.documents });
        if (!own.accept && !own.wasUsed && presses.count === pressesBefore) this.#answer = earlier;
      }
    }
  }

  /** The answer that applies right now. */
  get #current(): DialogAnswer | undefined {
    const answer = this.#answer;
    if (!answer || answer.endedAt === Number.POSITIVE_INFINITY) return answer;
    const age = Date.now() - answer.endedAt;
    const isSameDocument = answer.documents === this.#leased.tab.navigation.documents;
    // A page may ask only once its server has answered. A used answer applies only to a dialog that follows at once.
    return age < (answer.wasUsed || !isSameDocument ? TIMES.debounce : TIMES.stalled) ? answer : undefined;
  }

  #onOpened(dialog: Dialog): void {
    const { session, lease, tab } = this.#leased;
    // While the person has the tab, or is recording in it by themselves, dialogs are theirs.
    if (lease.isHeld) session.hold.noteDialogOpened(tab.id);
    else if (isRecording(lease) && Date.now() > this.#lastCommandEndedAt + TIMES.debounce) return;
    else if (this.#run.isEndless) this.#onEndless(dialog);
    else this.#answerOpenDialog();
  }

  #onEndless(dialog: Dialog): void {
    const { session, lease } = this.#leased;
    setTimeout(() => this.#open?.dialog === dialog && !lease.isHeld && this.#answerOpenDialog(), ENDLESS_PAUSE_MS);
    if (!this.#command || Date.now() - this.#command.startedAt < STUCK_MS) return;
    this.#command.progress.abort(
      endlessError(dialog.type, canSee(session.limits, dialog.url) ? dialog.message : undefined),
    );
  }

  #answerOpenDialog(): void {
    if (!this.#open) return;
    const { session, lease, tab } = this.#leased;
    const { dialog, sessionId } = this.#open;
    const { type, message, defaultPrompt, url } = dialog;
    this.#open = undefined;
    const given = type === "alert" ? undefined : this.#current;
    const answer = given?.isPlainYes && (given.wasUsed || type === "prompt") ? undefined : given;
    if (answer) answer.wasUsed = true;
    const isRefused = answer?.accept === true && !this.#mayAccept(dialog);
    const accepted = type === "alert" || (answer?.accept === true && !isRefused);
    this.#run.add(message, accepted, sessionId);
    if (canSee(session.limits, url)) lease.report("dialogs", { type, message: clip(message, 2000), accepted });
    tab.cdp
      .post("Page.handleJavaScriptDialog", { accept: accepted, promptText: answer?.text ?? defaultPrompt }, sessionId)
      .catch(() => {
        // The browser takes no answer once the next page is about to arrive, which then waits for the dialog.
        if (tab.navigation.pendingUrl !== undefined)
          lease.report("notes", "the page opened a dialog as it was being left; if it stays stuck, close its tab");
      });
    if (!isRefused) return;
    const error = readOnlyError(type);
    if (this.#command && answer.endedAt === Number.POSITIVE_INFINITY) this.#command.progress.abort(error);
    else lease.report("notes", error.message);
  }

  /** Accepting is acting on the page: it can delete something, or discard what the person has typed. */
  #mayAccept({ type, url }: Dialog): boolean {
    const { session, tab } = this.#leased;
    const { limits } = session;
    const sites = type === "beforeunload" || !isWebUrl(url) ? [tab.url, url].filter(isWebUrl) : [url];
    const mayAct = (site: string): boolean => canSee(limits, site) && !isReadOnly(limits, site);
    return profileAllows(limits.profile, "interact") && sites.every(mayAct);
  }
}

function readOnlyError(type: Dialog["type"]): TabreinError {
  const isLeaving = type === "beforeunload";
  return new TabreinError(
    "permission_denied",
    `this session may only read here, so the page's ${isLeaving ? "warning of unsaved changes" : `${type} dialog`} was dismissed and not accepted`,
    `${isLeaving ? "the tab stays where it was; use another with `tab create`, or " : ""}ask the person with \`request-help\``,
    { reason: "dialog_read_only" },
  );
}

export const dialogs = tabFeature((leased) => new Dialogs(leased));
