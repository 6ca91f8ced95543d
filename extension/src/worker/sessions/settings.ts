import type { SiteRule } from "#protocol/site-rules.ts";
import { NAME_DAYS } from "../../common/log-rows.ts";
import { isSameKind, type RequestKind } from "../../common/sending.ts";
import type { Settings } from "../../common/ui-messages.ts";
import { stateChanged } from "../base/state-changes.ts";
import { domainOf } from "../policy/domains.ts";

const DEFAULTS: Settings = {
  enabled: true,
  sites: [],
  otherSites: { level: "undecided" },
  allowsProxy: false,
  secrets: [],
  disabledProfiles: [],
  alwaysSent: [],
  nameDays: NAME_DAYS[0],
};

/** Block is meant for all that belongs to a site, wherever in it the person happens to be. */
export function withItsReach(rule: SiteRule): SiteRule {
  return rule.level === "block" ? { site: domainOf(rule.site), level: "block", isWide: true } : rule;
}

/** The person's settings. Only the extension's own pages lead to `change`. */
export class StoredSettings {
  #current: Settings;

  constructor(settings: Settings) {
    this.#current = settings;
  }

  static async load(): Promise<StoredSettings> {
    const { settings } = await chrome.storage.local.get<{ settings?: Settings }>("settings");
    return new StoredSettings({ ...DEFAULTS, ...settings });
  }

  get current(): Readonly<Settings> {
    return this.#current;
  }

  change(changes: Partial<Settings>): void {
    this.#current = { ...this.#current, ...changes };
    void chrome.storage.local.set({ settings: this.#current });
    stateChanged();
  }

  setAlwaysSent(kind: RequestKind, isAlwaysSent: boolean): void {
    const others = this.#current.alwaysSent.filter((other) => !isSameKind(other, kind));
    this.change({ alwaysSent: isAlwaysSent ? [...others, kind] : others });
  }

  /** Adds a rule in place of `old`, and of one that covers the very same. */
  setRule(given: SiteRule | undefined, old?: SiteRule): void {
    const rule = given && withItsReach(given);
    const stays = ({ site, isWide }: SiteRule): boolean =>
      ![rule, old].some((other) => other?.site === site && !other.isWide === !isWide);
    const sites = [...this.#current.sites.filter(stays), ...(rule ? [rule] : [])];
    this.change({ sites: sites.sort((a, b) => a.site.localeCompare(b.site)) });
  }

  /** For a profile that `tabrein launch` has made, which has none of the person's logins. */
  startAsAgentsOwn(): void {
    if (!this.#current.hasChosen)
      this.change({ otherSites: { level: "act", scripts: true }, allowsProxy: true, secrets: "any", hasChosen: true });
  }
}
