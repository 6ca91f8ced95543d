import { limitsRequests } from "../../policy/judge-request.ts";
import { hostsOf, type LimitedTab, networkRules, type Rule } from "../../policy/network-rules.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import { TabAddresses } from "./tab-addresses.ts";

/** A leased tab, or one whose lease has only just ended. */
export interface FilteredTab {
  /** Undefined while no rule applies to it. */
  readonly limited: LimitedTab | undefined;
  /** The rules are about to change. `otherHosts` are those of the tabs that they are not for. */
  update(otherHosts: string[]): void;
}

/** Keeps the browser's request filter in step with the sessions and the person's rules. */
export class NetworkRules {
  readonly #sessions: Sessions;
  readonly #addresses: TabAddresses;
  readonly #tabs = new Map<number, FilteredTab>();
  #wanted: { rules: Rule[]; json: string } | undefined;
  #idsInForce: number[] | undefined;
  #inForce: Promise<void> = Promise.resolve();
  #isQueued = false;
  #wasNeeded = true;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
    this.#addresses = new TabAddresses({
      onChange: () => void this.sync().catch(() => {}),
      onFirstLoadBlocked: (tabId) => void this.#loadIfNotAgents(tabId).catch(() => {}),
    });
  }

  /** It has to have resolved before the first `sync`. */
  get ready(): Promise<void> {
    return this.#addresses.ready;
  }

  /** Returns the function that takes it out again. */
  add(tabId: number, tab: FilteredTab): () => void {
    this.#tabs.set(tabId, tab);
    return () => {
      if (this.#tabs.get(tabId) === tab) this.#tabs.delete(tabId);
      this.sync().catch(() => {});
    };
  }

  /** Resolves when the rules for the present state are in force. If they cannot be, it rejects, and the request with it. */
  sync(): Promise<void> {
    const isNeeded = this.#sessions.all.some(({ limits }) => limitsRequests(limits));
    if (!isNeeded && !this.#wasNeeded) return this.#inForce;
    const tabs = [...this.#tabs.values()].flatMap(({ limited }) => limited ?? []);
    const others = new Map(this.#addresses.urls);
    for (const id of [...tabs.map(({ id }) => id), ...this.#sessions.newPopups]) others.delete(id);
    const otherHosts = hostsOf([...others.values()]);
    for (const tab of this.#tabs.values()) tab.update(otherHosts);
    this.#wasNeeded = isNeeded || tabs.length > 0;
    const rules = networkRules(tabs, others);
    const json = JSON.stringify(rules);
    const isNew = json !== this.#wanted?.json;
    this.#wanted = { rules, json };
    if (isNew && !this.#isQueued) {
      this.#isQueued = true;
      this.#inForce = this.#inForce.catch(() => {}).then(() => this.#apply());
    }
    return this.#inForce;
  }

  async #apply(): Promise<void> {
    this.#idsInForce ??= (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
    this.#isQueued = false;
    const addRules = (this.#wanted?.rules ?? []).map((rule, index) => ({ ...rule, id: index + 1 }));
    try {
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: this.#idsInForce, addRules });
    } catch (error) {
      // The next `sync` tries again.
      if (this.#wanted) this.#wanted.json = "";
      this.#wasNeeded = true;
      throw error;
    }
    this.#idsInForce = addRules.map(({ id }) => id);
  }

  /** The filter cannot tell which of two tabs on one site has opened a new one. */
  async #loadIfNotAgents(tabId: number): Promise<void> {
    const isAgents = this.#sessions.newPopups.has(tabId) || this.#tabs.get(tabId)?.limited !== undefined;
    if (isAgents || !this.#wanted?.rules.length) return;
    await this.sync();
    await chrome.tabs.reload(tabId);
  }
}
