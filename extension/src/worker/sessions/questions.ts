import type { Answer, NewQuestion, Question } from "../../common/ui-messages.ts";
import { randomHex } from "../base/ids.ts";
import { stateChanged } from "../base/state-changes.ts";

const ASK_PAGE = chrome.runtime.getURL("src/ui/ask/index.html");
/** With room for the title bar and the debugging banner, which every window has. */
const SIZE = { width: 440, height: 440 };
const LARGE = { width: 520, height: 760 };

export interface OpenQuestion {
  question: Question;
  answer: Promise<Answer>;
  windowId?: number;
  /** Opens its window, or brings that forward. */
  show(): Promise<void>;
  /** The first answer counts, and closes the window. */
  settle(answer: Answer): void;
}

/** What agents are waiting to hear from the person. Each question has a window of ours, which no session can lease. */
export class Questions {
  readonly #open = new Map<string, OpenQuestion>();

  get all(): OpenQuestion[] {
    return [...this.#open.values()];
  }

  /** Closes the windows that a stopped worker has left. */
  static async closeStrayWindows(): Promise<void> {
    const strays = await chrome.tabs.query({ url: `${ASK_PAGE}*` });
    await chrome.tabs.remove(strays.flatMap(({ id }) => id ?? [])).catch(() => {});
  }

  open(asked: NewQuestion): OpenQuestion {
    const question = { ...asked, id: randomHex(8) };
    const { promise: answer, resolve } = Promise.withResolvers<Answer>();
    const closeWindow = (): void =>
      void (open.windowId !== undefined && chrome.windows.remove(open.windowId).catch(() => {}));
    const open: OpenQuestion = {
      question,
      answer,
      show: async () => {
        if (open.windowId !== undefined) await chrome.windows.update(open.windowId, { focused: true }).catch(() => {});
        else
          open.windowId = await openWindow(
            question.id,
            /^(?:send|site|script|secret)$/.test(question.kind) ? LARGE : SIZE,
          );
        if (!this.#open.has(question.id)) closeWindow();
      },
      settle: (given) => {
        if (!this.#open.delete(question.id)) return;
        resolve(given);
        closeWindow();
        void chrome.notifications.clear(question.id);
        stateChanged();
      },
    };
    this.#open.set(question.id, open);
    stateChanged();
    return open;
  }

  get(id: string): OpenQuestion | undefined {
    return this.#open.get(id);
  }

  helpIn(tabId: number): OpenQuestion | undefined {
    return this.all.find(({ question }) => question.kind === "help" && question.tabId === tabId);
  }

  /** Closing a question counts as Deny. A request for help stays on the overlay. */
  windowClosed(windowId: number): void {
    const open = this.#open.values().find((candidate) => candidate.windowId === windowId);
    if (!open) return;
    open.windowId = undefined;
    if (open.question.kind !== "help") open.settle({ allow: false });
  }
}

async function openWindow(questionId: string, size: typeof SIZE): Promise<number | undefined> {
  const {
    left = 0,
    top = 0,
    width = size.width,
  } = (await chrome.windows.getLastFocused().catch(() => undefined)) ?? {};
  const options = { url: `${ASK_PAGE}#${questionId}`, type: "popup", focused: true, ...size } as const;
  // The browser refuses a place that is mostly off the screen.
  const place = { left: left + width - size.width - 24, top: top + 96 };
  const window = await chrome.windows.create({ ...options, ...place }).catch(() => chrome.windows.create(options));
  // A browser that was started with --window-size gives that size to every new window.
  if (window?.id !== undefined && (window.width ?? 0) > size.width * 1.5)
    await chrome.windows.update(window.id, { ...size, ...place }).catch(() => {});
  return window?.id;
}
