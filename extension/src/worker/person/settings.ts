import type { Settings } from "../../common/ui-messages.ts";
import { stateChanged } from "../changes.ts";

const DEFAULTS: Settings = { enabled: true, disabledProfiles: [], defaultRule: "act", sites: [] };

/** The person's settings. Only the extension's own pages lead to `change`. */
export class StoredSettings {
  #now: Settings;

  constructor(settings: Settings) {
    this.#now = settings;
  }

  static async load(): Promise<StoredSettings> {
    const { settings } = await chrome.storage.local.get<{ settings?: Settings }>("settings");
    return new StoredSettings({ ...DEFAULTS, ...settings });
  }

  get now(): Readonly<Settings> {
    return this.#now;
  }

  change(changes: Partial<Settings>): void {
    this.#now = { ...this.#now, ...changes };
    void chrome.storage.local.set({ settings: this.#now });
    stateChanged();
  }

  /** Without a rule, the site goes back to the default. */
  setRule(site: string, rule: Settings["defaultRule"] | undefined): void {
    const others = this.#now.sites.filter((entry) => entry.site !== site);
    this.change({ sites: (rule ? [...others, { site, rule }] : others).sort((a, b) => a.site.localeCompare(b.site)) });
  }
}
