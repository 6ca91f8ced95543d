import { onStateChange } from "../base/state-changes.ts";
import type { WhenReady } from "../base/when-ready.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";

const NO_WINDOW = chrome.windows.WINDOW_ID_NONE;

/** A popup takes the focus a moment after it is made. */
const POPUP_MS = 700;

const CHECK_MS = 200;

const IS_LINUX = /Linux/.test(navigator.userAgent) && !/Headless/.test(navigator.userAgent);

/** Keeps the keyboard with the person: an agent's tab is in front only while they are in its window. */
export class Focus {
  /** For each window, the tab that was active before the one that is now. */
  readonly #activeTabs = new Map<number, { before?: number; now?: number }>();
  #focused: { before: number; now: number; since: number } = { before: NO_WINDOW, now: NO_WINDOW, since: 0 };
  /** For each window that a popup is about to bring forward, what undoes that. */
  readonly #undo = new Map<number, () => Promise<void>>();
  #nextCheck: ReturnType<typeof setTimeout> | undefined;

  constructor(whenReady: WhenReady<{ sessions: Sessions }>) {
    void chrome.tabs.query({ active: true }).then((tabs) => {
      for (const { windowId, id } of tabs)
        if (!this.#activeTabs.has(windowId)) this.#activeTabs.set(windowId, { now: id });
    });
    chrome.tabs.onActivated.addListener(({ windowId, tabId }) =>
      this.#activeTabs.set(windowId, { before: this.#activeTabs.get(windowId)?.now, now: tabId }),
    );
    chrome.windows.onRemoved.addListener((windowId) => this.#activeTabs.delete(windowId));
    const check = (): void => whenReady(({ sessions }) => this.#check(sessions));
    chrome.windows.onFocusChanged.addListener(check);
    if (IS_LINUX) onStateChange(CHECK_MS, check);
    check();
    whenReady(({ sessions }) => sessions.events.on("hold", (session) => void showRightTab(session)));
  }

  /**
   * On Linux the browser may report "no window" just after a window has got the focus, and then says nothing when
   * that window loses it. So an event is only a reason to ask, and it is asked again while a window has the focus.
   */
  async #check(list: Sessions): Promise<void> {
    const { id = NO_WINDOW, focused } = (await chrome.windows.getLastFocused().catch(() => undefined)) ?? {};
    const windowId = focused ? id : NO_WINDOW;
    const sessions = list.all;
    clearTimeout(this.#nextCheck);
    if (IS_LINUX && focused && sessions.length > 0) this.#nextCheck = setTimeout(() => this.#check(list), CHECK_MS);
    const { before, now, since } = this.#focused;
    if (windowId === now) return;
    // No window has the focus for a moment between any two.
    const isPassing = now === NO_WINDOW && Date.now() - since < 100;
    this.#focused = { before: isPassing ? before : now, now: windowId, since: Date.now() };
    const undo = this.#undo.get(windowId);
    if (undo) return undo();
    for (const session of sessions) void showRightTab(session, windowId);
    if (focused && !sessions.some(({ record }) => record.window?.id === windowId))
      void chrome.storage.session.set({ lastWindowId: windowId });
  }

  /** Puts a tab that an agent's page has opened into the background, and the focus back where it was. */
  async restoreAfterPopup({ id, windowId }: chrome.tabs.Tab, session: Session): Promise<void> {
    const { before, now } = this.#activeTabs.get(windowId) ?? {};
    const front = now === id ? before : now;
    if (front !== undefined) await chrome.tabs.update(front, { active: true }).catch(() => {});
    const hadFocus =
      Date.now() - this.#focused.since < POPUP_MS && this.#focused.now === windowId
        ? this.#focused.before
        : this.#focused.now;
    if (hadFocus === windowId) return;
    const undo = async (): Promise<void> => {
      // On Linux, a window that is told to give up the focus only sinks, and keeps the keyboard.
      // An attached tab is the active one, so the agent's next click would bring its window back.
      const away =
        IS_LINUX && session.record.mode !== "attach" ? ({ state: "minimized" } as const) : { focused: false };
      await (hadFocus === NO_WINDOW
        ? chrome.windows.update(windowId, away)
        : chrome.windows.update(hadFocus, { focused: true })
      ).catch(() => {});
      await showRightTab(session, hadFocus);
    };
    this.#undo.set(windowId, undo);
    setTimeout(() => this.#undo.get(windowId) === undo && this.#undo.delete(windowId), POPUP_MS);
    if (this.#focused.now === windowId) await undo();
  }
}

/** In an Agent Window: the agent's current tab while the person is there, and our own page otherwise. */
export async function showRightTab(
  { record: { window, current }, leases, hold }: Session,
  focusedWindowId?: number,
): Promise<void> {
  // The person may be looking something up elsewhere, and expects to find the tab as they left it.
  if (!window || hold.kind) return;
  const isWatched =
    focusedWindowId === undefined
      ? (await chrome.windows.get(window.id).catch(() => undefined))?.focused
      : focusedWindowId === window.id;
  await chrome.tabs
    .update(isWatched && current && leases.has(current.tabId) ? current.tabId : window.pageTabId, { active: true })
    .catch(() => {});
}
