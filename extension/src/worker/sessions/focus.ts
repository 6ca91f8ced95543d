import type { WithCore } from "./browser-events.ts";
import type { Session } from "./session.ts";

const NO_WINDOW = chrome.windows.WINDOW_ID_NONE;

/** A popup takes the focus a moment after it is made. */
const POPUP_MS = 700;

/** Keeps the keyboard with the person: an agent's tab is in front only while they are in its window. */
export class Focus {
  /** For each window, the tab that was active before the one that is now. */
  readonly #activeTabs = new Map<number, { before?: number; now?: number }>();
  #focused: { before: number; now: number; since: number } = { before: NO_WINDOW, now: NO_WINDOW, since: 0 };

  constructor(withCore: WithCore) {
    void chrome.tabs.query({ active: true }).then((tabs) => {
      for (const { windowId, id } of tabs)
        if (!this.#activeTabs.has(windowId)) this.#activeTabs.set(windowId, { now: id });
    });
    void chrome.windows.getLastFocused().then(
      ({ id = NO_WINDOW, focused }) => {
        if (focused && this.#focused.since === 0) this.#focused.now = id;
      },
      () => {},
    );
    chrome.tabs.onActivated.addListener(({ windowId, tabId }) =>
      this.#activeTabs.set(windowId, { before: this.#activeTabs.get(windowId)?.now, now: tabId }),
    );
    chrome.windows.onRemoved.addListener((windowId) => this.#activeTabs.delete(windowId));
    chrome.windows.onFocusChanged.addListener((windowId) => {
      // On Linux, no window has the focus for a moment between any two.
      const isPassing = this.#focused.now === NO_WINDOW && Date.now() - this.#focused.since < 100;
      this.#focused = {
        before: isPassing ? this.#focused.before : this.#focused.now,
        now: windowId,
        since: Date.now(),
      };
      withCore(({ sessions }) => {
        for (const session of sessions.all) void showRightTab(session, windowId);
        if (windowId !== NO_WINDOW && !sessions.all.some(({ record }) => record.window?.id === windowId))
          void chrome.storage.session.set({ lastWindowId: windowId });
      });
    });
  }

  /** Puts a tab that an agent's page has opened into the background, and the focus back where it was. */
  async giveBack({ id, windowId }: chrome.tabs.Tab, session: Session): Promise<void> {
    const { before, now } = this.#activeTabs.get(windowId) ?? {};
    const front = now === id ? before : now;
    if (front !== undefined) await chrome.tabs.update(front, { active: true }).catch(() => {});
    const hadFocus =
      Date.now() - this.#focused.since < POPUP_MS && this.#focused.now === windowId
        ? this.#focused.before
        : this.#focused.now;
    if (hadFocus === windowId) return;
    const restore = async (): Promise<void> => {
      if (this.#focused.now !== windowId) return;
      await (hadFocus === NO_WINDOW
        ? chrome.windows.update(windowId, { focused: false })
        : chrome.windows.update(hadFocus, { focused: true })
      ).catch(() => {});
      await showRightTab(session, hadFocus);
    };
    await restore();
    setTimeout(restore, POPUP_MS / 2);
  }
}

/** In an Agent Window: the agent's current tab while the person is there, and our own page otherwise. */
export async function showRightTab(
  { record: { window, current }, tabs }: Session,
  focusedWindowId?: number,
): Promise<void> {
  // The person may be looking something up elsewhere, and expects to find the tab as they left it.
  if (!window || tabs.values().some(({ hold }) => hold.kind)) return;
  const isWatched =
    focusedWindowId === undefined
      ? (await chrome.windows.get(window.id).catch(() => undefined))?.focused
      : focusedWindowId === window.id;
  await chrome.tabs
    .update(isWatched && current && tabs.has(current.tabId) ? current.tabId : window.pageTabId, { active: true })
    .catch(() => {});
}
