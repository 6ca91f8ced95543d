import { z } from "zod";
import { defineCommand } from "../command.ts";
import { Url } from "./navigation.ts";

const TabId = z
  .union([z.int(), z.string().min(1).max(64)])
  .meta({ kind: "id" })
  .describe("A tab id or a target id.");
const TabPlace = z.object({ tab_id: z.int(), window_id: z.int() });

export const TabInfo = z.object({
  tab_id: z.int(),
  target_id: z.string(),
  title: z.string(),
  url: z.string(),
  window_id: z.int(),
  active: z.boolean().describe("For an agent's tab: it is the session's current one."),
  scope: z.enum(["user", "agent"]),
  session_id: z.string().optional(),
  browser_instance_id: z.string(),
});
export type TabInfo = z.output<typeof TabInfo>;

export const tabList = defineCommand({
  name: "tab list",
  summary: "List the session's tabs and the person's.",
  scope: "either",
  effect: "observe",
  params: { scope: z.enum(["user", "agent", "all"]).default("all").describe("Whose tabs.") },
  everyday: [],
  result: z.object({ tabs: z.array(TabInfo) }),
});

export const tabCreate = defineCommand({
  name: "tab create",
  summary: "Open a background tab in the session.",
  scope: "session",
  effect: "navigate",
  params: {
    url: Url.optional(),
    active: z.boolean().default(true).describe("Make it the session's current tab."),
    index: z.int().min(0).optional().describe("Its position among the session's tabs."),
  },
  everyday: ["url"],
  result: TabPlace.extend({ url: z.string() }),
});

export const tabSelect = defineCommand({
  name: "tab select",
  summary: "Make one of the session's tabs its current one.",
  scope: "session",
  effect: "navigate",
  params: { tab_id: TabId },
  args: ["tab_id"],
  everyday: ["tab_id"],
  result: TabPlace,
});

export const tabClose = defineCommand({
  name: "tab close",
  summary: "Close one of the session's tabs, by default the current one.",
  scope: "session",
  effect: "navigate",
  params: { tab_id: TabId.optional() },
  args: ["tab_id"],
  everyday: ["tab_id"],
  result: TabPlace,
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
  summary: "Give a borrowed tab back to its window and position.",
  scope: "session",
  effect: "none",
  params: { tab_id: TabId.optional() },
  args: ["tab_id"],
  result: TabPlace,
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
