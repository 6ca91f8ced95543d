import { TabreinError } from "#protocol/errors.ts";
import type { Prompt } from "#protocol/schemas.ts";
import type { AskedFor } from "../../common/page-messages.ts";
import { reportPrompts } from "../../page/main-world/prompts.ts";
import type { Frame } from "../cdp/frame.ts";
import { ASK_OR_LEAVE } from "../cdp/load-failures.ts";
import { MainWorldScript } from "../cdp/main-world-script.ts";
import { canSee, hostOf } from "../policy/session-limits.ts";
import { type LeasedTab, tabFeature } from "./tab-feature.ts";

const PRINT: Prompt = {
  kind: "print",
  message: "the page asked to print, and the browser's dialog was held back",
  hint: "`pdf` saves the page; for paper, `request-help` hands the tab to the person",
};

/** Names what the browser itself is asking the person. It never answers for them. */
class Prompts {
  readonly #leased: LeasedTab;
  readonly #asked = new Map<Frame, AskedFor[]>();
  /** The addresses of requests for which the browser has shown its sign-in box. */
  readonly #challenged = new Set<string>();

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { session, lease, tab } = leased;
    tab.events.on("message", (message, frame) => {
      if (!canSee(session.limits, frame.site)) return;
      if (message.type === "printed") lease.report("prompts", PRINT);
      else if (message.type === "asking") this.#asked.set(frame, message.asked);
    });

    const script = new MainWorldScript(tab, tab.frames.sourceOf("prompts", reportPrompts));
    script.want(!lease.isHeld);
    tab.events.on("frame", (frame) => lease.isHeld && frame.post({ type: "hold", isHeld: true }));
    lease.onHeldChange((isHeld) => {
      for (const frame of tab.frames.connected) frame.post({ type: "hold", isHeld });
      // A page that the person opens may print as it loads.
      script.want(!isHeld);
    });

    // CDP tells nothing of a request that waits for a login, unless it intercepts them all.
    const onChallenge = ({ url }: { url: string }): undefined => void this.#challenged.add(url.replace(/#.*/s, ""));
    chrome.webRequest.onAuthRequired.addListener(onChallenge, { urls: ["<all_urls>"], tabId: tab.id });
    lease.signal.addEventListener("abort", () => chrome.webRequest.onAuthRequired.removeListener(onChallenge));
  }

  /** Hands those that are open to the lease, for the reply that is about to go. */
  report(): void {
    const { session, lease, tab } = this.#leased;
    if (!canSee(session.limits, tab.url)) return;
    for (const prompt of [tab.navigation.prompt, this.#signInBox, ...this.#permissions])
      if (prompt) lease.report("prompts", prompt);
  }

  /** The browser drops all input to a page while its sign-in box is open. */
  explain(error: TabreinError): TabreinError {
    const box = error.data.reason === "input_unconfirmed" && this.#signInBox;
    return box ? new TabreinError(error.code, `${error.message}: ${box.message}`, box.hint, error.data) : error;
  }

  get #signInBox(): Prompt | undefined {
    const { session, tab } = this.#leased;
    for (const url of this.#challenged) if (!tab.requests.awaitsAnswerFrom(url)) this.#challenged.delete(url);
    const [url] = this.#challenged;
    if (url === undefined) return undefined;
    const who = canSee(session.limits, url) ? hostOf(url) : "a site";
    return {
      kind: "login",
      message: `${who} wants a login, and the browser's sign-in box blocks the page`,
      hint: ASK_OR_LEAVE,
    };
  }

  get #permissions(): Prompt[] {
    for (const frame of this.#asked.keys()) if (frame.gone) this.#asked.delete(frame);
    const hint = "only they can answer; use `request-help` if the task needs it";
    return [...new Set([...this.#asked.values()].flat())].map((asked) =>
      asked === "passkey"
        ? { kind: "login", message: "the browser is asking the person for a passkey", hint }
        : { kind: "permission", message: `the browser is asking the person to allow ${asked}`, hint },
    );
  }
}

export const prompts = tabFeature((leased) => new Prompts(leased));
