import { TabreinError } from "#protocol/errors.ts";
import { hasNetworkRules, networkRules } from "../policy/network-rules.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { StoredSettings } from "../sessions/settings.ts";

/** Keeps the browser's request filter in step with the sessions and the person's rules. */
export class NetworkRules {
  readonly #sessions: Sessions;
  readonly #settings: StoredSettings;
  #wanted: string | undefined;
  #inForce: Promise<void> = Promise.resolve();

  constructor(sessions: Sessions, settings: StoredSettings) {
    this.#sessions = sessions;
    this.#settings = settings;
    sessions.events.on("lease", ({ tab }, session) => {
      tab.navigation.explainBlock = (): TabreinError | undefined =>
        hasNetworkRules(session.limits) ? blocked() : undefined;
    });
  }

  /** Resolves when the rules for the present state are in force. If they cannot be, it rejects, and the request with it. */
  sync(): Promise<void> {
    const tabs = this.#sessions.all.flatMap(({ limits, leases }) =>
      // While the person holds a tab, it goes wherever they like.
      hasNetworkRules(limits) ? [...leases].flatMap(([id, { isHeld }]) => (isHeld ? [] : { id, limits })) : [],
    );
    const rules = networkRules(this.#settings.current, tabs);
    const wanted = JSON.stringify(rules);
    if (wanted === this.#wanted) return this.#inForce;
    this.#wanted = wanted;
    this.#inForce = this.#inForce
      .catch(() => {})
      .then(async () => {
        const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
        const addRules = rules.map((rule, index) => ({ ...rule, id: index + 1 }));
        await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
      });
    return this.#inForce;
  }
}

function blocked(): TabreinError {
  return new TabreinError(
    "permission_denied",
    "the page led to an address that this session may not open",
    "the person's site rules or the session's profile keep it out",
  );
}
