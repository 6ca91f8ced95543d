import { z } from "zod";
import { defineCommand } from "../command.ts";
import { orElse } from "../print.ts";
import { ClosingEvents, TabEvents } from "../schemas.ts";
import { OwnText } from "../secrecy.ts";
import { plural, quote } from "../text.ts";
import { Url } from "./navigation.ts";

const TabId = z
  .union([z.int(), z.string().min(1).max(64)])
  .meta({ kind: "id" })
  .describe("A tab id or a target id.");
const TabPlace = z.object({ tab_id: z.int(), window_id: z.int() });

export const TabInfo = z.object({
  tab_id: z.int(),
  target_id: OwnText,
  title: z.string(),
  url: z.string(),
  window_id: z.int(),
  active: z.boolean().describe("For an agent's tab: it is the session's current one."),
  scope: z.enum(["user", "agent"]),
  session_id: OwnText.optional(),
  browser_instance_id: OwnText,
});
export type TabInfo = z.output<typeof TabInfo>;

export const tabList = defineCommand({
  name: "tab list",
  summary: "List the session's tabs and the person's.",
  verb: "tabs",
  scope: "either",
  effect: "observe",
  params: { scope: z.enum(["user", "agent", "all"]).default("all").describe("Whose tabs.") },
  result: z.object({
    tabs: z.array(TabInfo),
    undecided: z.int().optional().describe("How many of the person's tabs are on sites that they have not given."),
  }),
  send: async (params, wire) => {
    const each = (params.session_id === undefined ? await wire.sendToAll(params) : []) as {
      tabs: TabInfo[];
      undecided?: number;
    }[];
    const undecided = each.reduce((sum, listed) => sum + (listed.undecided ?? 0), 0) || undefined;
    return each.length > 0 ? { tabs: each.flatMap(({ tabs }) => tabs), undecided } : wire.send(params);
  },
  print: ({ tabs, undecided }) => {
    const spansBrowsers = new Set(tabs.map((tab) => tab.browser_instance_id)).size > 1;
    const line = ({ browser_instance_id: browser, tab_id: id, scope, active, title, url }: TabInfo): string =>
      `${spansBrowsers ? `${browser} ` : ""}${id} ${scope}${active ? " active" : ""} ${quote(title, 80)} ${url}`;
    const more = undecided
      ? [`${plural(undecided, "tab")} on sites that were not given; \`ask-sites\` asks for one`]
      : [];
    return orElse([...tabs.map(line), ...more], "no tabs");
  },
  mcp: { everyday: [], session: "optional" },
});

export const tabCreate = defineCommand({
  name: "tab create",
  aliases: ["new", "open"],
  summary: "Open a background tab in the session.",
  scope: "session",
  effect: "navigate",
  params: {
    url: Url.optional(),
    active: z.boolean().default(true).describe("Make it the session's current tab."),
    index: z.int().min(0).optional().describe("Its position among the session's tabs."),
  },
  moreArgs: ["url"],
  result: TabPlace.extend({ url: z.string(), ...TabEvents.shape }),
  mcp: { everyday: ["url"], harmless: true },
});

export const tabSelect = defineCommand({
  name: "tab select",
  aliases: ["switch"],
  summary: "Make one of the session's tabs its current one.",
  verb: "tabs",
  scope: "session",
  effect: "navigate",
  params: { tab_id: TabId },
  args: ["tab_id"],
  result: TabPlace,
  mcp: { everyday: ["tab_id"], harmless: true },
});

export const tabClose = defineCommand({
  name: "tab close",
  summary: "Close one of the session's tabs, by default the current one.",
  verb: "tabs",
  scope: "session",
  effect: "navigate",
  params: { tab_id: TabId.optional() },
  args: ["tab_id"],
  result: TabPlace.extend(ClosingEvents.shape),
  mcp: { everyday: ["tab_id"] },
});

export const tabBorrow = defineCommand({
  name: "tab borrow",
  aliases: ["adopt"],
  summary:
    "Take one of the person's tabs into the session, as its current one. They are asked unless it is active or shared.",
  scope: "session",
  effect: "adopt",
  params: { tab_id: TabId.describe("A tab id, a target id, or `active`.") },
  args: ["tab_id"],
  result: TabPlace,
});

export const tabReturn = defineCommand({
  name: "tab return",
  summary: "Give a borrowed tab back to the person.",
  verb: "tabs",
  scope: "session",
  effect: "none",
  params: { tab_id: TabId.optional() },
  args: ["tab_id"],
  result: TabPlace.extend(ClosingEvents.shape),
});

export const tabGroup = defineCommand({
  name: "tab group",
  summary: "Put one of the session's tabs into a tab group.",
  scope: "session",
  effect: "browser",
  params: {
    tab_id: TabId.optional(),
    title: z
      .string()
      .min(1)
      .max(100)
      .optional()
      .describe("The group's title. Tabs that are given the same one share a group."),
    color: z
      .enum(["grey", "blue", "red", "yellow", "green", "pink", "purple", "cyan", "orange"])
      .optional()
      .describe("The group's colour."),
  },
  args: ["tab_id"],
  result: TabPlace.extend({ group_id: z.int() }),
});

export const tabUngroup = defineCommand({
  name: "tab ungroup",
  summary: "Take one of the session's tabs out of its tab group.",
  scope: "session",
  effect: "browser",
  params: { tab_id: TabId.optional() },
  args: ["tab_id"],
  result: TabPlace,
});
