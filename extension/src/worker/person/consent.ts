import { TabreinError } from "#protocol/errors.ts";
import type { Answer } from "../../common/ui-messages.ts";
import { stateChanged } from "../changes.ts";
import type { Progress } from "../pipeline/progress.ts";
import type { NewQuestion, Questions } from "./questions.ts";

/** After a Deny, so that an agent cannot wear the person down. */
const QUIET_MS = 60_000;

/** A question that nobody answers is not left standing, however long its request would wait. */
const PATIENCE_MS = 120_000;

interface Standing {
  /** Stop was pressed: no new session until one Allow. */
  latched: boolean;
  deniedAt: number;
  /** Tabs that the person has shared, each with the origin that it had then. */
  shared: Record<number, string>;
  /** Tabs that the person held when their session ended. */
  held: number[];
}

/** What the person has allowed and refused, until the browser closes. Whatever goes wrong here is a no. */
export class Consent {
  /** The browser was launched without a window, so there is nobody to ask. */
  unattended = false;
  readonly #questions: Questions;
  #standing: Standing;

  constructor(questions: Questions, standing: Standing) {
    this.#questions = questions;
    this.#standing = standing;
  }

  static async load(questions: Questions): Promise<Consent> {
    const { standing } = await chrome.storage.session.get<{ standing?: Standing }>("standing");
    return new Consent(questions, standing ?? { latched: false, deniedAt: 0, shared: {}, held: [] });
  }

  get standing(): Readonly<Standing> {
    return this.#standing;
  }

  latch(): void {
    this.#change({ latched: true });
  }

  share(tabId: number, origin: string | undefined): void {
    const { [tabId]: _, ...others } = this.#standing.shared;
    this.#change({ shared: origin === undefined ? others : { ...others, [tabId]: origin } });
    if (origin !== undefined) this.markHeld(tabId, false);
  }

  isShared({ id = -1, url = "" }: chrome.tabs.Tab): boolean {
    return id in this.#standing.shared && this.#standing.shared[id] === URL.parse(url)?.origin;
  }

  markHeld(tabId: number, held: boolean): void {
    this.#change({ held: [...this.#standing.held.filter((id) => id !== tabId), ...(held ? [tabId] : [])] });
  }

  forgetTab(tabId: number): void {
    if (tabId in this.#standing.shared) this.share(tabId, undefined);
    if (this.#standing.held.includes(tabId)) this.markHeld(tabId, false);
  }

  /** Resolves only on Allow. `what` completes "the person did not allow …". */
  async ask(asked: NewQuestion, what: string, progress: Progress): Promise<Answer> {
    const refusal = (why: string, reason: string): TabreinError =>
      new TabreinError(
        asked.kind === "resume" ? "user_aborted" : "permission_denied",
        `${what} needs the person's consent, and ${why}`,
        "do not ask again by yourself; tell them what you need",
        { reason },
      );
    if (this.unattended) throw refusal("this browser runs unattended", "unattended");
    if (Date.now() - this.#standing.deniedAt < QUIET_MS) throw refusal("they have just said no", "denied_recently");
    const open = this.#questions.put(asked);
    const { trail } = progress;
    const { explain } = trail;
    const unanswered = (): TabreinError => refusal("they did not answer", "no_answer");
    const patience = Promise.withResolvers<never>();
    const timer = setTimeout(() => patience.reject(unanswered()), PATIENCE_MS);
    trail.explain = unanswered;
    try {
      const answer = await progress.waitForPerson(
        Promise.race([open.show().then(() => open.answer), patience.promise]),
      );
      const alike = this.#questions.all.filter(({ question }) =>
        answer.allow ? question.kind === "resume" && asked.kind === "resume" : question.kind !== "help",
      );
      for (const other of alike) other.settle(answer);
      if (answer.allow && asked.kind === "resume") this.#change({ latched: false });
      if (answer.allow) return answer;
      this.#change({ deniedAt: Date.now() });
      throw refusal("they said no", "denied");
    } finally {
      clearTimeout(timer);
      trail.explain = explain;
      open.settle({ allow: false });
    }
  }

  #change(changes: Partial<Standing>): void {
    this.#standing = { ...this.#standing, ...changes };
    void chrome.storage.session.set({ standing: this.#standing });
    stateChanged();
  }
}
