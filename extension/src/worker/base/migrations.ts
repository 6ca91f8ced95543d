import type { Permission } from "#protocol/site-rules.ts";
import type { Settings } from "../../common/ui-messages.ts";

const RULES_1 = {
  block: { level: "block" },
  read: { level: "read" },
  ask: { level: "undecided" },
  confirm: { level: "confirm" },
  "ask-scripts": { level: "act" },
  act: { level: "act", scripts: true },
} satisfies Record<string, Permission>;

export interface Settings1
  extends Partial<Pick<Settings, "enabled" | "disabledProfiles" | "alwaysSent" | "hasChosen">> {
  defaultRule?: keyof typeof RULES_1;
  sites?: { site: string; rule: keyof typeof RULES_1 }[];
}

/** Never gives an agent more than it had. In format 1, Act on all other sites was also what nobody had chosen. */
export function settingsFrom1({ defaultRule = "act", sites = [], ...kept }: Settings1): Partial<Settings> {
  const hasChosen = kept.hasChosen === true || defaultRule !== "act";
  return {
    ...kept,
    hasChosen,
    sites: sites.map(({ site, rule }) => ({ site, isWide: true, ...RULES_1[rule] })),
    otherSites: hasChosen ? RULES_1[defaultRule] : { level: "undecided" },
    allowsProxy: hasChosen && [defaultRule, ...sites.map(({ rule }) => rule)].every((rule) => rule === "act"),
  };
}
