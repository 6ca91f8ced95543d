import type { UiState } from "../../../common/ui-messages.ts";
import { stateChanged } from "../../base/state-changes.ts";
import type { Services } from "../services.ts";
import { windowState } from "./views.ts";

/** Drawing a log takes the CPU from the agent, and an Agent Window shows its own only while the person is elsewhere. */
const WINDOW_LOG_MS = 1000;

/** One of our pages. An Agent Window is told only of its own session. */
export class Viewer {
  readonly #port: chrome.runtime.Port;
  /** For an Agent Window. */
  readonly #sessionId: string | undefined;
  readonly #hasLog: boolean;
  #shown = { log: "", rest: "", at: 0 };
  #reminder: ReturnType<typeof setTimeout> | undefined;

  constructor(port: chrome.runtime.Port) {
    const { pathname, hash } = new URL(port.sender?.url ?? location.href);
    this.#port = port;
    this.#sessionId = pathname.includes("/agent-window/") ? decodeURIComponent(hash.slice(1)) : undefined;
    this.#hasLog = this.#sessionId !== undefined || pathname.includes("/popup/");
  }

  show(whole: UiState, services: Services): void {
    const own = this.#sessionId === undefined ? whole : windowState(this.#sessionId, whole, services);
    const state = this.#hasLog ? own : { ...own, log: [] };
    const [log, rest] = [JSON.stringify(state.log), JSON.stringify({ ...state, log: [] })];
    const waitMs = this.#shown.at + WINDOW_LOG_MS - Date.now();
    clearTimeout(this.#reminder);
    if (rest === this.#shown.rest) {
      if (log === this.#shown.log) return;
      if (this.#sessionId !== undefined && waitMs > 0) {
        this.#reminder = setTimeout(stateChanged, waitMs);
        return;
      }
    }
    this.#shown = { log, rest, at: Date.now() };
    this.#port.postMessage(state);
  }
}
