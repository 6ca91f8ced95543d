import { stateChanged } from "../../base/state-changes.ts";
import { hostOf, originOf } from "../../policy/session-limits.ts";
import type { Lease } from "../../sessions/lease.ts";
import { storedState } from "../../sessions/stored-state.ts";
import type { LeasedTab } from "../tab-feature.ts";

/** A page sends its last requests up to this long after the next one has arrived. */
const LEAVING_MS = 1500;

/** A request that comes this soon after the person's click or key is theirs. */
const AFTER_PRESS_MS = 2000;

/** While a script of the agent's may be running: the hosts that the page had used before it. */
const scriptOf = storedState<string[]>("hostsBeforeScript");

const MAX_HOSTS = 200;

/** Who has done what in a tab's current document, from which follows whose a request is. */
export class DocumentUse {
  /** The agent has sent it input or a script. Where that is not known, it has. */
  hasInput: boolean;
  readonly #leased: LeasedTab;
  readonly #onScriptChange: () => void;
  #leftUsedAt = 0;
  #personPressedAt: number | undefined;
  /** A page that comes back from the browser's cache may be the one in which a script ran. */
  #hadScript: boolean;
  readonly #hosts = new Set<string>();
  #formTo: string | undefined;

  constructor(leased: LeasedTab, onScriptChange: () => void) {
    const { lease, tab } = leased;
    this.#leased = leased;
    this.#onScriptChange = onScriptChange;
    // A blank popup is written by its opener.
    this.hasInput = lease.record.owner === "agent" || leased.isRestored;
    this.#hadScript = scriptOf.get(lease) !== undefined;
    tab.events.on("message", (message) => {
      if (message.type === "acting") this.hasInput = true;
      else if (message.type === "press" && !message.onOverlay && lease.isHeld) this.#personPressedAt = Date.now();
    });
    lease.onHeldChange((isHeld) => {
      if (!isHeld) this.#personPressedAt = undefined;
    });
    tab.cdp.on("Network.responseReceived", ({ response }) => {
      const host = URL.parse(response.url)?.host;
      if (host && this.#hosts.size < MAX_HOSTS) this.#hosts.add(host);
    });
    tab.cdp.on("Page.frameRequestedNavigation", ({ reason, url }) => {
      this.#formTo = reason === "formSubmissionGet" ? url.replace(/#.*/s, "") : undefined;
    });
    tab.cdp.on("Page.frameNavigated", ({ frame, type }, child) => {
      if (child || frame.parentId) return;
      this.#hosts.clear();
      const isBack = type === "BackForwardCacheRestore";
      if (this.hasInput && tab.navigation.previousUrl.startsWith("http")) this.#leftUsedAt = Date.now();
      this.hasInput = isBack || !frame.url.startsWith("http");
      // A blob's page, or a blank one, is written by the page before.
      if (frame.url.startsWith("http")) this.#setScript(isBack && this.#hadScript);
    });
  }

  /** A script of the agent's has run in it, and may have left a timer or a listener. */
  get hasScript(): boolean {
    return this.hostsBeforeScript !== undefined;
  }

  /** A request to another host may be the script's. */
  get hostsBeforeScript(): string[] | undefined {
    const { session, lease, tab } = this.#leased;
    // A script can use a window that its page has opened, or that has opened its page.
    const reaches = (other: Lease): boolean =>
      !tab.url.startsWith("http") || originOf(other.tab.url) === originOf(tab.url);
    return [lease, ...session.leases.values().filter(reaches)].map(scriptOf.get).find(Boolean);
  }

  /** Whether a form that uses GET is being sent there. */
  isFormTo(url: string): boolean {
    return this.#formTo === url;
  }

  get isLeavingUsedPage(): boolean {
    const isLeaving = this.hasInput && this.#leased.tab.navigation.pendingUrl !== undefined;
    return isLeaving || Date.now() - this.#leftUsedAt < LEAVING_MS;
  }

  noteScript(): void {
    this.hasInput = this.#hadScript = true;
    this.#setScript(true);
  }

  /**
   * Holding a tab does not make all its requests the person's: the agent's last click may send something seconds later,
   * and a page may try again what they have refused.
   */
  isPersons({ isVisit, wasKeptBack }: { isVisit: boolean; wasKeptBack: boolean }): boolean {
    if (!this.#leased.lease.isHeld || this.hasScript) return false;
    if (isVisit || !this.hasInput) return true;
    return this.#personPressedAt !== undefined && (!wasKeptBack || Date.now() - this.#personPressedAt < AFTER_PRESS_MS);
  }

  #setScript(hasScript: boolean): void {
    if (hasScript === (scriptOf.get(this.#leased.lease) !== undefined)) return;
    const own = hostOf(this.#leased.tab.url) || [];
    scriptOf.set(this.#leased.lease, hasScript ? [...this.#hosts].concat(own) : undefined);
    this.#onScriptChange();
    stateChanged();
  }
}
