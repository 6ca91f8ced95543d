import { onStateChange } from "../base/state-changes.ts";
import type { WhenReady } from "../base/when-ready.ts";
import {
  activate,
  coverAgentTab,
  coverUnwatchedTabs,
  forgetCovers,
  NO_WINDOW,
  showCurrentTab,
  windowInUse,
} from "./front-tab.ts";
import type { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";

/** A popup takes the focus a moment after it is made. */
const POPUP_MS = 700;

const CHECK_MS = 200;

const IS_LINUX = /Linux/.test(navigator.userAgent) && !/Headless/.test(navigator.userAgent);

/** Follows the person from window to window, and keeps the keyboard with them. */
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
    const cover = (): void => whenReady(({ sessions }) => sessions.all.length > 0 && coverUnwatchedTabs(sessions.all));
    // The browser may put an agent's tab in the place of one that leaves.
    chrome.tabs.onRemoved.addListener(cover);
    chrome.tabs.onDetached.addListener(cover);
    whenReady(({ sessions }) => sessions.events.on("hold", cover));
    cover();
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) =>
      whenReady(({ sessions }) => sessions.leaseOf(sourceTabId)?.lease.isHeld === false && this.#sendBack(tabId)),
    );
  }

  /** The browser shows a tab that a page has opened, and gives it the person's keys until this is done. */
  async #sendBack(tabId: number): Promise<void> {
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    if (!tab?.active) return;
    const { before, now } = this.#activeTabs.get(tab.windowId) ?? {};
    const front = now === tabId ? before : now;
    if (front !== undefined) await activate(front);
  }

  /**
   * On Linux the browser may report "no window" just after a window has got the focus, and then says nothing when
   * that window loses it. So an event is only a reason to ask, and it is asked again while a window has the focus.
   */
  async #check(list: Sessions): Promise<void> {
    const { windowId, hasPopup } = await windowInUse();
    const sessions = list.all;
    clearTimeout(this.#nextCheck);
    if ((IS_LINUX || hasPopup) && windowId !== NO_WINDOW && sessions.length > 0)
      this.#nextCheck = setTimeout(() => this.#check(list), CHECK_MS);
    const { before, now, since } = this.#focused;
    if (windowId === now) return;
    // No window has the focus for a moment between any two.
    const isPassing = now === NO_WINDOW && Date.now() - since < 100;
    this.#focused = { before: isPassing ? before : now, now: windowId, since: Date.now() };
    const undo = this.#undo.get(windowId);
    if (undo) return undo();
    if (now !== NO_WINDOW) void coverAgentTab(sessions, now);
    if (windowId === NO_WINDOW) return;
    const entered = sessions.find(({ record }) => record.window?.id === windowId);
    if (entered) return showCurrentTab(entered);
    void chrome.storage.session.set({ lastWindowId: windowId });
    // Until then it may be a popup that has brought the window forward, and not the person.
    const visit = this.#focused;
    setTimeout(() => this.#focused === visit && forgetCovers(list.all, windowId), POPUP_MS);
  }

  /** Puts the focus back where it was before an agent's page opened a tab, after an action that began at `actionAt`. */
  async restoreAfterPopup({ windowId }: chrome.tabs.Tab, session: Session, actionAt: number): Promise<void> {
    const { before, now, since } = this.#focused;
    // If the window had the focus before the action, and not from an earlier popup, the person has come there.
    const isByPopup =
      now === windowId && Date.now() - since < POPUP_MS && (since >= actionAt || this.#undo.has(windowId));
    const hadFocus = isByPopup ? before : now;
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
      await coverAgentTab([session], windowId, true);
    };
    this.#undo.set(windowId, undo);
    setTimeout(() => this.#undo.get(windowId) === undo && this.#undo.delete(windowId), POPUP_MS);
    if (this.#focused.now === windowId) await undo();
  }
}
