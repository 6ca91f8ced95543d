import { quote } from "#protocol/text.ts";
import { agentName } from "../../../common/agent-name.ts";
import { stateChanged } from "../../base/state-changes.ts";
import type { OpenQuestion } from "../../sessions/questions.ts";
import { sendComments } from "../comments/sending.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { showsOverlay } from "./error-page-overlay.ts";
import { bringForward } from "./in-front.ts";
import { showNotification } from "./notifications.ts";

/** A request that has outlasted its command is withdrawn when the person has done nothing for this long. */
const ABANDONED_MS = 5 * 60_000;

interface Asked {
  prompt: string;
  title?: string;
  pick: boolean;
}

/** One request for help, and the hold that goes with it. It can stay open after the agent's command has returned. */
export class HelpRequest {
  readonly prompt: string;
  /** Resolves when the person has answered, or the request was withdrawn. */
  readonly closed: Promise<void>;
  answer: { outcome: "continued" | "cancelled"; at: number } | undefined;
  readonly #leased: LeasedTab;
  readonly #open: OpenQuestion;
  #isWithdrawn = false;
  #hasOpenedNote = false;
  #sentNote: string | undefined;
  /** The note as the agent has it. */
  #toldNote: string | null = null;

  constructor(leased: LeasedTab, { prompt, title, pick: isPick }: Asked) {
    const { services, session, lease, tab } = leased;
    const agent = session.record.clientName;
    this.prompt = prompt;
    this.#leased = leased;
    session.hold.begin("help", tab.id);
    this.#open = services.questions.open({ kind: "help", agent, title, prompt, tabId: tab.id, isPick });
    const startedAt = Date.now();
    if (isPick) void services.pointing.start(tab.id);
    showNotification(this.#open.question.id, title ?? chrome.i18n.getMessage("helpTitle", agentName(agent)), prompt);
    // The keyboard has to stay in the page: a code that is typed into the note would go to the agent.
    void bringForward(tab.id)
      .then(() => (showsOverlay(lease) ? undefined : this.#open.show()))
      .catch(() => {});
    this.closed = this.#open.answer.then(({ allow, note }) => {
      if (isPick) services.pointing.stop(tab.id);
      if (this.#isWithdrawn) return;
      if (isPick && allow) sendComments(tab.id, session.id, services, startedAt);
      else if (isPick)
        services.comments.remove(({ tabId, at, isSent }) => tabId === tab.id && at >= startedAt && !isSent);
      this.#sentNote = note;
      this.answer = { outcome: allow ? "continued" : "cancelled", at: Date.now() };
      services.log.addDecision(allow ? "continue" : "cancel", { task: session.record });
      session.hold.end();
    });
  }

  /** What the person has written so far. */
  get note(): string | null {
    const { question } = this.#open;
    return this.#sentNote?.trim() || (question.kind === "help" && question.note?.trim()) || null;
  }

  /** Whether anyone has come: they have used one of the session's tabs, taken over, or begun a note. */
  get hasPersonCome(): boolean {
    const { hold, leases } = this.#leased.session;
    return this.#hasOpenedNote || this.note !== null || leases.keys().some((tabId) => hold.hasUsed(tabId));
  }

  /** The window for a note is open, so ending the request would cut that short. */
  get isWriting(): boolean {
    return this.#hasOpenedNote && this.#open.windowId !== undefined && !this.answer;
  }

  askForNote(): void {
    if (this.answer || this.#isWithdrawn) return;
    this.#hasOpenedNote = true;
    Object.assign(this.#open.question, { wantsNote: true });
    stateChanged();
    void this.#open.show();
  }

  /** The note, for a reply that is about to go. */
  tellNote(): string | null {
    this.#toldNote = this.note;
    return this.#toldNote;
  }

  /** The person may still be working in the tab, so it stays theirs until they are quiet. */
  withdraw(asIfJustUsed: boolean = false): void {
    const { hold } = this.#leased.session;
    if (this.answer || this.#isWithdrawn) return;
    this.#isWithdrawn = true;
    this.#open.settle({ allow: false });
    this.#tellInNextReply();
    if (hold.kind === "help") hold.endWhenQuiet(asIfJustUsed);
  }

  /** Leaves it open for the person, though the agent no longer waits for it. Their answer goes into its next reply. */
  keepOpen(): void {
    const { session, lease } = this.#leased;
    const withdraw = (): void => this.withdraw();
    const withdrawIfAbandoned = (): void => {
      const leftMs = ABANDONED_MS - session.hold.quietForMs;
      if (leftMs > 0) timer = setTimeout(withdrawIfAbandoned, leftMs);
      else withdraw();
    };
    let timer = setTimeout(withdrawIfAbandoned, ABANDONED_MS);
    lease.signal.addEventListener("abort", withdraw);
    void this.closed.then(() => {
      clearTimeout(timer);
      lease.signal.removeEventListener("abort", withdraw);
      this.#tellInNextReply();
    });
  }

  #tellInNextReply(): void {
    const { hold } = this.#leased.session;
    if (this.answer?.outcome === "cancelled") hold.addNote("the person has cancelled the request for help");
    const told = this.#toldNote;
    const note = this.tellNote();
    if (note !== null && note !== told) hold.addNote(`the person's note on the request for help: ${quote(note, 4000)}`);
  }
}

/** A tab's requests for help. */
class Help {
  latest: HelpRequest | undefined;
  readonly #leased: LeasedTab;

  constructor(leased: LeasedTab) {
    this.#leased = leased;
  }

  ask(asked: Asked): HelpRequest {
    this.latest = new HelpRequest(this.#leased, asked);
    return this.latest;
  }
}

export const help = tabFeature((leased) => new Help(leased));
